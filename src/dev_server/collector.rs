//! Keeps a dev server's newest lines, and streams them to the bridge. A bridge that restarts gets them all again.

use std::{convert::Infallible, sync::Arc, time::Duration};

use anyhow::Context;
use futures_util::{Stream, stream};
use parking_lot::Mutex;
use reqwest::{Body, Method};
use tokio::{
    sync::{Notify, SetOnce},
    task::JoinHandle,
    time::{sleep, timeout},
};

use super::{levels::Levels, lines::LineSplitter};
use crate::{
    client::{self, BridgeLocator},
    limits::SERVER_LINE_CHARS,
    line_buffer::LineBuffer,
    project::Project,
    protocol::{OutputSource, ServerLine},
    redact::LineMasker,
    secret,
    text::clip,
    time,
};

const RETRY: Duration = Duration::from_millis(250);
const SHORTEST_PAUSE: Duration = Duration::from_millis(10);
/// Masking is the costly part. In a flood, most lines are dropped here before it.
const SENT_BYTES_PER_MS: usize = 2000;
const FINISH_TIME: Duration = Duration::from_secs(3);
/// Lines with no more between them may be one trace.
const AT_ONCE_MS: i64 = 100;
/// A text with no end of line, such as a prompt, counts as a line after this.
const UNFINISHED_TIME: Duration = Duration::from_millis(500);

#[derive(Default)]
struct Shared {
    /// Not masked yet.
    lines: Mutex<LineBuffer>,
    added: Notify,
    finished: SetOnce<()>,
}

pub struct Collector {
    shared: Arc<Shared>,
    sending: JoinHandle<()>,
}

impl Collector {
    pub fn start(locator: BridgeLocator, root: Project) -> Self {
        let shared = Arc::<Shared>::default();
        let sending = tokio::spawn(keep_sending(shared.clone(), locator, OutputSource { root, id: secret::id() }));
        Self { shared, sending }
    }

    /// One for each stream of bytes.
    pub fn intake(&self) -> Intake {
        let stream = Arc::new(Mutex::new(ByteStream { shared: self.shared.clone(), ..Default::default() }));
        let watched = Arc::downgrade(&stream);
        tokio::spawn(async move {
            while let Some(()) = watched.upgrade().map(|stream| stream.lock().add_unfinished_if_idle()) {
                sleep(UNFINISHED_TIME).await;
            }
        });
        Intake(stream)
    }

    /// Sends what is left, which after a crash is what matters most.
    pub async fn finish(self) {
        let _ = self.shared.finished.set(());
        let _ = timeout(FINISH_TIME, self.sending).await;
    }
}

pub struct Intake(Arc<Mutex<ByteStream>>);

impl Intake {
    pub fn add(&self, bytes: &[u8]) {
        self.add_and_show(bytes, |_| {});
    }

    /// `show` gets each line before it is masked.
    pub fn add_and_show(&self, bytes: &[u8], show: impl FnMut(&str)) {
        self.0.lock().add(bytes, show);
    }
}

impl Drop for Intake {
    fn drop(&mut self) {
        self.add(b"\n");
    }
}

#[derive(Default)]
struct ByteStream {
    shared: Arc<Shared>,
    splitter: LineSplitter,
    levels: Levels,
    last_bytes_at: i64,
    /// The unfinished line, as it was when it was added.
    added_early: Option<String>,
}

impl ByteStream {
    fn add(&mut self, bytes: &[u8], mut show: impl FnMut(&str)) {
        let now = time::now_ms();
        let mut follows_at_once = now - std::mem::replace(&mut self.last_bytes_at, now) <= AT_ONCE_MS;
        self.splitter.split(bytes, |line| {
            show(&line);
            if self.added_early.take().as_ref() != Some(&line) {
                let level = self.levels.of_next(&line, follows_at_once);
                self.shared.lines.lock().add(now, level, line);
            }
            follows_at_once = true;
        });
        self.shared.added.notify_one();
    }

    fn add_unfinished_if_idle(&mut self) {
        let is_idle = time::now_ms() - self.last_bytes_at >= UNFINISHED_TIME.as_millis() as i64;
        if is_idle
            && self.added_early.is_none()
            && let Some(text) = self.splitter.unfinished_text()
        {
            self.shared.lines.lock().add(self.last_bytes_at, self.levels.of_next(&text, false), text.clone());
            self.shared.added.notify_one();
            self.added_early = Some(text);
        }
    }
}

async fn keep_sending(shared: Arc<Shared>, locator: BridgeLocator, source: OutputSource) {
    let variables =
        std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    let masker = LineMasker::new(variables);
    loop {
        let sent = async {
            let bridge = locator.find().await?.context("The bridge is not running")?;
            let body = Body::wrap_stream(batches(shared.clone(), masker.clone()));
            client::json(bridge.owner(Method::POST, "/bridge/server-output").query(&source).body(body)).await
        };
        if sent.await.is_ok() || shared.finished.initialized() {
            return;
        }
        sleep(RETRY).await;
    }
}

struct Progress {
    masker: LineMasker,
    last_sent: u64,
    pause: Duration,
}

/// From the oldest line that is kept. Nothing is taken while the bridge does not read.
fn batches(shared: Arc<Shared>, masker: LineMasker) -> impl Stream<Item = Result<Vec<u8>, Infallible>> {
    let start = Progress { masker, last_sent: 0, pause: Duration::ZERO };
    stream::unfold((shared, start), async |(shared, Progress { mut masker, last_sent, pause })| {
        let _ = timeout(pause, shared.finished.wait()).await;
        let lines = lines_after(&shared, last_sent).await;
        let last_sent = lines.last()?.number;
        let (bytes, masker) = tokio::task::spawn_blocking(move || (encode(lines, &mut masker), masker)).await.ok()?;
        let pause = SHORTEST_PAUSE.max(Duration::from_millis((bytes.len() / SENT_BYTES_PER_MS) as u64));
        Some((Ok(bytes), (shared, Progress { masker, last_sent, pause })))
    })
}

/// Waits for at least one, until the collector has finished.
async fn lines_after(shared: &Shared, number: u64) -> Vec<ServerLine> {
    loop {
        let is_finished = shared.finished.initialized();
        let lines = shared.lines.lock().select(|line| line.number > number);
        if is_finished || !lines.is_empty() {
            return lines;
        }
        tokio::select! { () = shared.added.notified() => {} _ = shared.finished.wait() => {} }
    }
}

fn encode(lines: Vec<ServerLine>, masker: &mut LineMasker) -> Vec<u8> {
    let mut bytes = Vec::new();
    for mut line in lines {
        line.text = clip(&masker.mask_next(&line.text), SERVER_LINE_CHARS);
        serde_json::to_writer(&mut bytes, &line).expect("a line has only numbers and texts");
        bytes.push(b'\n');
    }
    bytes
}
