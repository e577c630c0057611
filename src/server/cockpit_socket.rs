//! A cockpit's WebSocket. One that falls behind is closed, and reads the state afresh when it reconnects.

use std::time::Duration;

use axum::{
    Extension,
    extract::{
        State, WebSocketUpgrade,
        ws::{CloseFrame, Message, WebSocket},
    },
    response::Response,
};
use tokio::time::{Instant, interval_at, sleep_until, timeout};

use super::{
    App,
    page_socket::{PING, bounded, frame},
};
use crate::{
    hub::{auth::Caller, cockpits::Cockpit},
    protocol::ToCockpit,
    time::now_ms,
};

const REVOKED: u16 = 4401;
const ROSTER_GAP: Duration = Duration::from_millis(100);
const SEND_TIME: Duration = Duration::from_secs(20);

pub async fn open(State(app): State<App>, Extension(caller): Extension<Caller>, upgrade: WebSocketUpgrade) -> Response {
    // Joined before the handshake ends, so that nothing is missed by a cockpit that reads history once it is open.
    let cockpit = Cockpit::join(&app.hub);
    bounded(upgrade).protocols(["aiti"]).on_upgrade(|socket| serve(app, caller, cockpit, socket))
}

async fn serve(app: App, caller: Caller, mut cockpit: Cockpit, mut socket: WebSocket) {
    let (mut next_roster, mut ping) = (Instant::now(), interval_at(Instant::now() + PING, PING));
    let roster_due = async |roster: &mut tokio::sync::watch::Receiver<()>, at: Instant| {
        if at > Instant::now() {
            sleep_until(at).await;
        }
        roster.changed().await
    };
    // The roster's errors change a pop-out's tags, so it must have its window's tags before them.
    let shared = frame(&ToCockpit::Shared { values: app.hub.cockpits.shared.all() });
    if !matches!(timeout(SEND_TIME, socket.send(shared)).await, Ok(Ok(()))) {
        return;
    }
    let mut conversations = app.conversations.feed();
    loop {
        let message = tokio::select! {
            biased;
            () = caller.revoked.cancelled() => Message::Close(Some(CloseFrame { code: REVOKED, reason: "Signed out".into() })),
            _ = roster_due(&mut cockpit.roster, next_roster) => {
                next_roster = Instant::now() + ROSTER_GAP;
                frame(&cockpit.roster())
            }
            _ = cockpit.questions.changed() => frame(&ToCockpit::Questions { questions: app.hub.questions.list(), now: now_ms() }),
            Some(event) = cockpit.direct.recv() => frame(&event),
            received = socket.recv() => {
                let Some(Ok(received)) = received else { return };
                if let Some(parsed) = received.to_text().ok().and_then(|text| serde_json::from_str(text).ok()) {
                    cockpit.receive(parsed);
                }
                continue;
            }
            event = cockpit.events.recv() => match event {
                Ok(event) => frame(&*event),
                Err(_) => return,
            },
            Some(change) = conversations.next() => frame(&change),
            _ = ping.tick() => Message::Ping(Default::default()),
        };
        let last = matches!(message, Message::Close(_));
        if !matches!(timeout(SEND_TIME, socket.send(message)).await, Ok(Ok(()))) || last {
            return;
        }
    }
}
