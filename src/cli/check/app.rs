//! The app that `aiti check run -- COMMAND…` starts, and ends with the run.

use std::{collections::VecDeque, future::pending, sync::Arc, time::Duration};

use anyhow::{anyhow, ensure};
use parking_lot::Mutex;
use tokio::{
    sync::SetOnce,
    time::{sleep, timeout},
};
use url::Url;

use crate::{
    checks::is_up,
    dev_server::{AddressFinder, LineSplitter, PrintedAddresses, SERVER_VARIABLES},
    process::{Afterwards, Environment, Runner, StopRequest, each_line},
    redact::LineMasker,
    secret,
    text::clip,
};

const START_TIME: Duration = Duration::from_secs(120);
const START_CHECK_INTERVAL: Duration = Duration::from_millis(25);
const KEPT_LINES: usize = 20;

/// The last lines that the app has printed.
pub struct Output {
    lines: VecDeque<String>,
    masker: LineMasker,
}

impl Output {
    pub fn new() -> Mutex<Self> {
        let variables =
            std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Mutex::new(Self { lines: VecDeque::new(), masker: LineMasker::new(variables) })
    }

    fn add(&mut self, line: &str) {
        self.lines.push_back(clip(&self.masker.mask_next(line), 400));
        if self.lines.len() > KEPT_LINES {
            self.lines.pop_front();
        }
    }

    pub fn tail(&self) -> Option<String> {
        let lines: String = self.lines.iter().map(|line| format!("\n  {line}")).collect();
        (!lines.is_empty()).then(|| format!("The app's last lines:{lines}"))
    }
}

/// Runs `work` with the app's address once it serves, and returns when all its processes have ended.
pub async fn with_app<Done>(
    words: &[String],
    given: Option<Url>,
    output: &Mutex<Output>,
    work: impl AsyncFnOnce(Url) -> anyhow::Result<Done>,
) -> anyhow::Result<Done> {
    if let Some(url) = &given {
        // The verdicts would be of other code than the command's.
        ensure!(!is_up(url).await, "Something serves {url} already. Stop it, or leave the command out to check that.");
    }
    let (run_id, printed) = (secret::id(), Arc::<PrintedAddresses>::default());
    let mut finder = AddressFinder::new(&run_id, printed.clone());
    let take_line = |line: &str| {
        LineSplitter::default().split(format!("{line}\n").as_bytes(), |plain| {
            printed.read(&plain);
            output.lock().add(&plain);
        });
    };
    let (folder, mut environment, stop) =
        (std::env::current_dir()?, Environment::of_this_process(), StopRequest::new());
    for (name, value) in SERVER_VARIABLES {
        environment.0.entry(name.into()).or_insert(value.into());
    }
    let runner =
        Runner { run_id: &run_id, folder: &folder, environment: &environment, stop: &stop, on_stderr_line: &take_line };
    let mut command = runner.command(&words[0])?;
    command.args(&words[1..]);

    let (finished, exit_code) = (SetOnce::new(), SetOnce::new());
    let serve = async {
        // Vite exits at the end of its input, so that stays open.
        let exit = runner.converse(command, async |_stdin, stdout| {
            tokio::select! {
                () = each_line(stdout, &take_line) => {}
                _ = finished.wait() => {}
            }
            Afterwards::Wait
        });
        let _ = exit_code.set(exit.await.map_or(-1, |exit| exit.code));
    };
    let comes_up = async {
        let Some(url) = given else { return finder.next(async || pending().await).await };
        while !is_up(&url).await {
            sleep(START_CHECK_INTERVAL).await;
        }
        url
    };
    let check = async {
        let base = tokio::select! {
            base = timeout(START_TIME, comes_up) => base.map_err(|_| anyhow!("The command served nothing within 2 minutes. If its server was up, name it with --url.")),
            code = exit_code.wait() => Err(anyhow!("The command ended with status {code} before it served anything.")),
        };
        let done = match base {
            Ok(base) => work(base).await,
            Err(error) => Err(error),
        };
        let _ = (finished.set(()), stop.set(crate::process::Stopped("The checks have ended.".into())));
        done
    };
    tokio::join!(serve, check).1
}
