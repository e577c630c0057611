//! A tab's WebSocket.

use std::time::Duration;

use axum::{
    Extension,
    extract::{
        State, WebSocketUpgrade,
        ws::{CloseFrame, Message, WebSocket, close_code},
    },
    response::Response,
};
use futures_util::{SinkExt, StreamExt, stream::SplitStream};
use serde::Serialize;
use tokio::{
    sync::mpsc,
    task::JoinSet,
    time::{Instant, sleep, sleep_until, timeout},
};
use tokio_util::sync::CancellationToken;

use super::{App, guard::Visitor};
use crate::{
    fault::{Fallible, Kind},
    hub::page::{Page, PageSender},
    limits,
    protocol::{Capability, FromPage, ToPage},
};

const HELLO_TIME: Duration = Duration::from_secs(30);
/// Keeps proxies from closing a quiet socket.
pub const PING: Duration = Duration::from_secs(25);
const QUEUED_FRAMES: usize = 256;
const ALARMS: usize = 64;

pub fn frame(value: &impl Serialize) -> Message {
    Message::text(serde_json::to_string(value).unwrap_or_default())
}

/// Small buffers, since a bridge may hold a thousand sockets.
pub fn bounded(upgrade: WebSocketUpgrade) -> WebSocketUpgrade {
    upgrade
        .read_buffer_size(8 << 10)
        .write_buffer_size(0)
        .max_message_size(limits::BODY_BYTES)
        .max_frame_size(limits::BODY_BYTES)
}

pub async fn open(
    State(app): State<App>,
    Extension(visitor): Extension<Visitor>,
    upgrade: WebSocketUpgrade,
) -> Response {
    bounded(upgrade).on_upgrade(|socket| serve(app, visitor, socket))
}

async fn serve(app: App, visitor: Visitor, socket: WebSocket) {
    let (mut sink, mut incoming) = socket.split();
    let (frames, mut outgoing) = mpsc::channel(QUEUED_FRAMES);
    let (pings, mut pinged_calls) = mpsc::channel::<u64>(QUEUED_FRAMES);
    let to_page = PageSender { frames, pings, closed: CancellationToken::new(), epoch: 0 };
    let mut joined = None;
    let read = async {
        let hello = timeout(HELLO_TIME, receive(&mut incoming, None))
            .await
            .map_err(|_| Kind::Invalid.because("No hello came."))??
            .0;
        admit(&app, &visitor, &to_page, &mut incoming).await?;
        let page = joined.insert(app.hub.join_page(&visitor.origin, visitor.local, hello, to_page.clone())?);
        listen(&app, page, &to_page, &mut incoming).await
    };
    let write = async {
        loop {
            let message = tokio::select! {
                // A call's ping must not overtake the call.
                biased;
                Some(next) = outgoing.recv() => frame(&next),
                Some(id) = pinged_calls.recv() => Message::Ping(id.to_be_bytes().to_vec().into()),
                () = sleep(PING) => Message::Ping(Default::default()),
            };
            if sink.send(message).await.is_err() {
                break;
            }
        }
    };
    let ended: Fallible<()> = tokio::select! {
        ended = read => ended,
        () = write => Ok(()),
        () = to_page.closed.cancelled() => Ok(()),
    };
    if let Some(page) = joined {
        app.hub.leave_page(&page, &to_page);
    }
    if let Err(fault) = ended {
        let code = if fault.kind == Kind::TooLarge { close_code::SIZE } else { close_code::POLICY };
        let reason = &fault.message[..fault.message.floor_char_boundary(120)];
        let _ = timeout(
            Duration::from_secs(1),
            sink.send(Message::Close(Some(CloseFrame { code, reason: reason.into() }))),
        )
        .await;
    }
}

/// The next frame and its size. The answer to a call's ping goes to `page`.
async fn receive(incoming: &mut SplitStream<WebSocket>, page: Option<&Page>) -> Fallible<(FromPage, usize)> {
    loop {
        match incoming.next().await {
            Some(Ok(Message::Text(text))) => {
                let parsed = serde_json::from_str(&text)
                    .map_err(|error| Kind::Invalid.because(format!("Bad frame: {error}")))?;
                return Ok((parsed, text.len()));
            }
            Some(Ok(Message::Pong(payload))) => {
                if let (Some(page), Ok(id)) = (page, <[u8; 8]>::try_from(&payload[..])) {
                    page.receive_pong(u64::from_be_bytes(id));
                }
            }
            Some(Ok(_)) => {}
            Some(Err(_)) => return Err(Kind::TooLarge.because("A frame was broken, or larger than 16 MiB.")),
            None => return Err(Kind::Unavailable.because("Closed.")),
        }
    }
}

async fn admit(
    app: &App,
    visitor: &Visitor,
    to_page: &PageSender,
    incoming: &mut SplitStream<WebSocket>,
) -> Fallible<()> {
    if visitor.local || app.hub.granted(&visitor.origin, Capability::Connect) {
        return Ok(());
    }
    to_page.send(ToPage::Unadmitted);
    let decided = async {
        // After a refusal the socket stays open and idle, so that the page does not ask again and again.
        if !app.hub.admit(&visitor.origin).await? {
            std::future::pending::<()>().await;
        }
        Ok(())
    };
    let left = async {
        loop {
            receive(incoming, None).await?;
        }
    };
    tokio::select! { decided = decided => decided, left = left => left }
}

async fn listen(app: &App, page: &Page, to_page: &PageSender, incoming: &mut SplitStream<WebSocket>) -> Fallible<()> {
    let (mut alarms, mut pace) = (JoinSet::new(), Pace(Instant::now()));
    loop {
        let (frame, bytes) = receive(incoming, Some(page)).await?;
        let asked_for = matches!(frame, FromPage::Started { id } | FromPage::Done { id, .. } | FromPage::Failed { id, .. } if page.awaits(id));
        match frame {
            FromPage::Alarm { id, ms } => {
                while alarms.try_join_next().is_some() {}
                if alarms.len() < ALARMS {
                    let to_page = to_page.clone();
                    alarms.spawn(async move {
                        sleep(Duration::from_millis(ms.into())).await;
                        to_page.send(ToPage::Wake { id });
                    });
                }
            }
            frame => app.hub.receive_from_page(page, frame),
        }
        if !asked_for {
            pace.spend(bytes).await;
        }
    }
}

/// Holds what a page sends unasked to about 2 MB or 2,000 frames a second, after a burst, so that it slows only itself.
struct Pace(Instant);

impl Pace {
    async fn spend(&mut self, bytes: usize) {
        const BURST: Duration = Duration::from_secs(1);
        let now = Instant::now();
        self.0 = self.0.max(now) + Duration::from_micros(500 + bytes as u64 / 2);
        if self.0 > now + BURST {
            sleep_until(self.0 - BURST).await;
        }
    }
}
