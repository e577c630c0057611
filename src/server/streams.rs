//! The agents' event streams.

use std::{collections::VecDeque, time::Duration};

use axum::{
    Extension,
    extract::State,
    response::{
        IntoResponse, Response, Sse,
        sse::{Event, KeepAlive},
    },
};
use futures_util::{Stream, StreamExt, stream};
use serde::Deserialize;

use super::{App, json::Params};
use crate::{
    fault::{Fallible, Kind},
    hub::{
        agent_state::ConnectionKind,
        agents::{self, ConnectionGuard, Profile},
        auth::Caller,
    },
    protocol::{
        Message,
        compat::{EVERYONE, OfferedTag, StreamEvent},
    },
};

pub const PING: Duration = Duration::from_secs(15);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Subscription {
    agent_key: String,
    /// `open` also replays what was delivered and not consumed.
    replay: Option<String>,
    /// Adds `picked` events, which other clients of the protocol would take for messages.
    #[serde(default)]
    picks: bool,
}

struct Feed {
    app: App,
    held: ConnectionGuard,
    delivers: bool,
    delivered_too: bool,
    after: i64,
    queue: VecDeque<Message>,
    /// Marked only when the connection asks for more, which shows that it took this one.
    sent: Option<String>,
    tells_picks: bool,
    picks: tokio::sync::watch::Receiver<()>,
    told_picks: Vec<OfferedTag>,
}

impl Feed {
    fn new(app: App, held: ConnectionGuard, delivers: bool, delivered_too: bool) -> Self {
        let picks = app.hub.picks.changes();
        Self {
            app,
            held,
            delivers,
            delivered_too,
            after: 0,
            queue: VecDeque::new(),
            sent: None,
            tells_picks: false,
            picks,
            told_picks: Vec::new(),
        }
    }

    async fn next(&mut self) -> Fallible<StreamEvent> {
        let hub = &self.app.hub;
        if let Some(id) = self.sent.take().filter(|_| self.delivers) {
            hub.mark_delivered(&self.held.key, vec![id]).await?;
        }
        loop {
            if let Some(message) = self.queue.pop_front() {
                (self.after, self.sent) = (message.seq, Some(message.id.clone()));
                let images = if self.delivers { hub.images_of(&message).await? } else { Vec::new() };
                return Ok(StreamEvent::push(message, images));
            }
            self.held.unread.mark_unchanged();
            self.queue = hub.peek(&self.held.key, self.after, self.delivered_too).await?.into();
            if self.queue.is_empty() {
                self.delivered_too = false;
                // An adopted message is older than those sent so far.
                if self.delivers && self.after > 0 && *self.held.unread.borrow() > 0 {
                    self.after = 0;
                    continue;
                }
                tokio::select! {
                    _ = self.held.unread.changed() => {}
                    Ok(event) = self.held.page_events.recv(), if self.delivers => return Ok(event),
                    _ = self.picks.changed(), if self.tells_picks => {
                        let candidates = hub.picks.offered(&self.held.key).1;
                        if candidates != self.told_picks {
                            self.told_picks.clone_from(&candidates);
                            return Ok(StreamEvent::Picked { candidates });
                        }
                    }
                }
            }
        }
    }

    fn events(self) -> impl Stream<Item = StreamEvent> {
        stream::unfold(self, |mut feed| async move { Some((feed.next().await.ok()?, feed)) })
    }
}

fn respond(caller: Caller, events: impl Stream<Item = StreamEvent> + Send + 'static) -> Response {
    event_stream(events.take_until(caller.revoked.cancelled_owned()))
}

/// A stream without events, which keeps `guard` until the client goes away.
pub fn holding(guard: impl Send + 'static) -> Response {
    event_stream(stream::once(async move {
        let _guard = guard;
        std::future::pending().await
    }))
}

fn event_stream(events: impl Stream<Item = StreamEvent> + Send + 'static) -> Response {
    let events = events.map(|event| Event::default().json_data(event));
    // A first comment, so that proxies pass the headers on at once.
    let events = stream::iter([Ok(Event::default().comment("ping"))]).chain(events);
    let sse = Sse::new(events).keep_alive(KeepAlive::new().interval(PING).text("ping"));
    ([("x-accel-buffering", "no")], sse).into_response()
}

pub async fn messages(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Params(wanted): Params<Subscription>,
) -> Fallible<Response> {
    let key = caller.only_agent.clone().map_or_else(|| agents::parse_key(&wanted.agent_key), Ok)?;
    let held =
        app.hub.hold(&key, ConnectionKind::Stream).ok_or_else(|| Kind::Conflict.because("The stream is taken."))?;
    app.hub.register(&key, Profile::default()).await?;
    let feed = Feed::new(app, held, true, wanted.replay.as_deref() == Some("open"));
    Ok(respond(caller, Feed { tells_picks: wanted.picks, ..feed }.events()))
}

/// The tags offered to everyone, now and after each change, for a host whose conversation is not an agent yet.
pub async fn picks(State(app): State<App>, Extension(caller): Extension<Caller>) -> Response {
    let changes = app.hub.picks.changes();
    let events = stream::unfold((app, changes), |(app, mut changes)| async move {
        changes.changed().await.ok()?;
        Some((StreamEvent::Picked { candidates: app.hub.picks.offered(EVERYONE).1 }, (app, changes)))
    });
    respond(caller, events)
}

/// The id of each undelivered message. It delivers none, and holds the agent's connection until it is dropped.
pub fn doorbell(app: App, held: ConnectionGuard) -> impl Stream<Item = String> {
    Feed::new(app, held, false, false).events().filter_map(async |event| match event {
        StreamEvent::AgentPush { id, .. } => Some(id),
        _ => None,
    })
}
