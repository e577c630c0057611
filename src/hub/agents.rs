//! Who the agents are, and how each is connected.

use std::{path::Path, sync::Arc};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::{broadcast, watch};

use super::Hub;
use crate::{
    fault::{Fallible, Kind},
    protocol::AgentView,
    secret,
    store::{self, Db, records},
    text::clip,
    time::now_ms,
};

const PRESENT_MS: i64 = 10 * 60_000;
const LISTED_MS: i64 = 60 * 60_000;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    pub name: Option<String>,
    pub cwd: Option<String>,
    pub device: Option<String>,
    pub source: Option<String>,
    pub bound_page: Option<String>,
    pub last_page: Option<String>,
    /// Another project, a page of which it asked for by id.
    pub visited_project: Option<String>,
    pub sub_events: Vec<String>,
    /// It takes messages: it registered, or called a tool.
    pub registered: bool,
    /// It has called tools, and has never registered or asked for its messages. It may be a single `aiti call`.
    pub calls_only: bool,
    /// It said goodbye, and is not listed until it registers or calls a tool again.
    pub left: bool,
    /// It runs a task, so it takes only what is addressed to it by key.
    pub task: bool,
    /// How it last held a connection, if it ever did.
    pub link: Option<Link>,
    pub last_seen: i64,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Link {
    /// `aiti mcp` holds its slot.
    Slot,
    /// A stream that delivers messages.
    Stream,
    /// A waiting `aiti_inbox`.
    Wait,
}

pub(super) struct Agent {
    pub record: Record,
    links: [usize; 3],
    /// The number of undelivered messages; it also rings for each new one.
    pub unread: watch::Sender<usize>,
    pub unconsumed: usize,
    pub page_events: broadcast::Sender<Value>,
}

impl Agent {
    fn new(record: Record) -> Self {
        Self {
            record,
            links: [0; 3],
            unread: watch::Sender::new(0),
            unconsumed: 0,
            page_events: broadcast::Sender::new(16),
        }
    }

    pub fn holds(&self, link: Link) -> bool {
        self.links[link as usize] > 0
    }

    pub fn connected(&self) -> bool {
        self.links != [0; 3]
    }

    pub fn seen_lately(&self) -> bool {
        now_ms() - self.record.last_seen < PRESENT_MS
    }

    pub fn present(&self) -> bool {
        self.connected() || (self.record.link.is_none() && self.seen_lately())
    }

    fn view(&self, key: &str) -> AgentView {
        let (id, session) = key.split_once('/').unwrap_or((key, ""));
        let record = self.record.clone();
        AgentView {
            agent_key: key.into(),
            agent_id: id.into(),
            session_id: session.into(),
            name: record.name.unwrap_or_else(|| id.into()),
            registered: record.registered,
            transport_kind: if record.link.is_some() { "streamable" } else { "stateless" },
            source: record.source.unwrap_or_else(|| "extension".into()),
            cwd: record.cwd,
            device: record.device,
            bound_page_id: record.bound_page,
            sub_events: record.sub_events,
            online: self.connected(),
            agent_stream: self.holds(Link::Stream),
            present: self.present(),
            listening: self.holds(Link::Stream) || self.holds(Link::Wait),
            task: record.task,
            offline_at: (record.link.is_some() && !self.connected()).then_some(record.last_seen),
            inbox_pending: self.unconsumed,
            last_seen: record.last_seen,
        }
    }
}

/// What an agent says about itself. Absent fields keep their value.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Profile {
    pub name: Option<String>,
    pub cwd: Option<String>,
    pub device: Option<String>,
    pub source: Option<String>,
    pub page_id: Option<String>,
    pub sub_events: Option<Vec<String>>,
}

impl Profile {
    pub fn apply(self, record: &mut Record) {
        let set = |field: &mut Option<String>, value: Option<String>, limit| {
            if let Some(value) = value {
                *field = Some(clip(&value, limit)).filter(|text| !text.is_empty());
            }
        };
        set(&mut record.name, self.name, 100);
        set(&mut record.device, self.device, 100);
        // A task's folder is what confines its uploads, so it cannot name another.
        set(&mut record.cwd, self.cwd.filter(|_| !record.task), 4096);
        set(&mut record.bound_page, self.page_id, 100);
        if let Some(source) = self.source {
            record.source = Some(if source == "mcp" { source } else { "extension".into() });
        }
        if let Some(events) = self.sub_events {
            record.sub_events = events.iter().take(16).map(|event| clip(event, 48)).collect();
        }
    }
}

fn half(text: &str) -> String {
    text.chars()
        .take(48)
        .map(|letter| if letter.is_ascii_alphanumeric() || letter == '-' { letter } else { '_' })
        .collect()
}

pub fn key(agent_id: &str, session_id: &str) -> String {
    format!("{}/{}", half(agent_id), half(session_id))
}

pub fn parse_key(text: &str) -> Fallible<String> {
    let halves = text.split_once('/').filter(|(id, session)| !id.is_empty() && !session.is_empty());
    let (id, session) = halves.ok_or_else(|| {
        Kind::Invalid.because("An agentKey looks like agentId/sessionId. Use the one that registering gave.")
    })?;
    Ok(key(id, session))
}

/// An MCP agent's key. It does not change when the agent restarts.
pub fn slot_key(client: &str, project: Option<&str>, slot: u32) -> String {
    let place = project.map_or("default".into(), |root| {
        let folder: String =
            Path::new(root).file_name().unwrap_or_default().to_string_lossy().chars().take(24).collect();
        format!("{folder}-{}", &secret::digest(&[root])[..6])
    });
    key(client, &if slot == 1 { place } else { format!("{place}-{slot}") })
}

/// A connection of an agent; dropping it frees what it held.
pub struct Held {
    hub: Arc<Hub>,
    pub key: String,
    link: Link,
    pub unread: watch::Receiver<usize>,
    pub page_events: broadcast::Receiver<Value>,
}

impl Drop for Held {
    fn drop(&mut self) {
        self.hub.with_agent(&self.key, |agent| {
            agent.links[self.link as usize] -= 1;
            agent.record.last_seen = now_ms();
        });
        self.hub.cockpits.roster_changed();
    }
}

impl Hub {
    pub(super) fn load_agents(&self, db: &Db) -> Fallible<()> {
        for (key, record) in records::all(db, records::AGENTS)? {
            self.agents.lock().insert(key.clone(), Agent::new(record));
            self.recount(db, &key)?;
        }
        Ok(())
    }

    pub(super) fn with_agent<T>(&self, key: &str, work: impl FnOnce(&mut Agent) -> T) -> T {
        work(self.agents.lock().entry(key.to_owned()).or_insert_with(|| Agent::new(Record::default())))
    }

    pub(super) fn save_agent(&self, db: &Db, key: &str) -> Fallible<()> {
        records::put(db, records::AGENTS, key, &self.agent(key))
    }

    /// Notes a sign of life, making the agent if it is new.
    pub fn update_agent(self: &Arc<Self>, key: &str, change: impl FnOnce(&mut Record)) {
        let changed = self.with_agent(key, |agent| {
            let before = agent.record.clone();
            change(&mut agent.record);
            let changed = agent.record != before || !agent.seen_lately();
            agent.record.last_seen = now_ms();
            changed
        });
        if changed {
            self.save_agent_soon(key);
            self.cockpits.roster_changed();
        }
    }

    /// Changes that come faster than the disk share one write, so that they never pile up ahead of a message.
    fn save_agent_soon(self: &Arc<Self>, key: &str) {
        let mut unsaved = self.unsaved_agents.lock();
        if unsaved.is_empty() {
            self.later(|hub, db| {
                let keys = std::mem::take(&mut *hub.unsaved_agents.lock());
                store::atomically(db, || keys.iter().try_for_each(|key| hub.save_agent(db, key)))
            });
        }
        unsaved.insert(key.to_owned());
    }

    fn mark_present(self: &Arc<Self>, key: &str, change: impl FnOnce(&mut Record)) {
        let connected = self.with_agent(key, |agent| agent.connected());
        self.update_agent(key, |record| {
            change(record);
            // One that calls without its former connection is judged by its calls.
            record.link = record.link.filter(|_| connected);
            (record.registered, record.left) = (true, false);
        });
    }

    /// An agent that calls a tool takes messages. The call waits for the disk only if one is waiting for that agent.
    pub async fn note_tool_call(self: &Arc<Self>, key: &str) {
        let Record { task, cwd, .. } = self.agent(key);
        if task {
            return;
        }
        self.mark_present(key, |record| record.calls_only |= !record.registered && !record.left);
        if self.awaited(cwd.as_deref()) {
            let key = key.to_owned();
            let adopted = self.serially(move |hub, db| hub.adopt_waiting(db, &key)).await;
            adopted.unwrap_or_else(|fault| tracing::warn!("{fault}"));
        }
    }

    /// From now on the agent takes messages, beginning with those that waited for one.
    pub async fn register(self: &Arc<Self>, key: &str, profile: Profile) -> Fallible<AgentView> {
        let bound = profile.page_id.as_ref().and_then(|id| self.page(id));
        self.mark_present(key, |record| {
            profile.apply(record);
            record.calls_only = false;
        });
        bound.inspect(|page| self.note_visit(key, page));
        let key = key.to_owned();
        self.serially(move |hub, db| {
            hub.adopt_waiting(db, &key)?;
            hub.take_over_provisional(db, &key)?;
            Ok(hub.with_agent(&key, |agent| agent.view(&key)))
        })
        .await
    }

    /// `None` if the link is a slot and another process holds it.
    pub fn hold(self: &Arc<Self>, key: &str, link: Link) -> Option<Held> {
        let held = self.with_agent(key, |agent| {
            if link == Link::Slot && agent.holds(link) {
                return None;
            }
            agent.links[link as usize] += 1;
            let (unread, page_events) = (agent.unread.subscribe(), agent.page_events.subscribe());
            Some(Held { hub: self.clone(), key: key.to_owned(), link, unread, page_events })
        })?;
        self.update_agent(key, |record| record.link = Some(link).filter(|link| *link != Link::Wait).or(record.link));
        self.cockpits.roster_changed();
        Some(held)
    }

    pub fn agent(&self, key: &str) -> Record {
        self.agents.lock().get(key).map(|agent| agent.record.clone()).unwrap_or_default()
    }

    pub fn unread(&self, key: &str) -> usize {
        self.agents.lock().get(key).map_or(0, |agent| *agent.unread.borrow())
    }

    /// Newest first.
    pub fn agents(&self) -> Vec<AgentView> {
        let agents = self.agents.lock();
        let listed =
            |agent: &Agent| !agent.record.left && (agent.connected() || now_ms() - agent.record.last_seen < LISTED_MS);
        let mut views: Vec<_> =
            agents.iter().filter(|(_, agent)| listed(agent)).map(|(key, agent)| agent.view(key)).collect();
        views.sort_by_key(|view| -view.last_seen);
        views
    }

    /// A full key, or the most recently seen session of an agent id.
    pub fn find_agent(&self, wanted: &str) -> Fallible<AgentView> {
        let agents = self.agents.lock();
        agents
            .iter()
            .filter(|(key, _)| named(key, wanted))
            .max_by_key(|(_, agent)| (agent.present(), agent.record.last_seen))
            .map(|(key, agent)| agent.view(key))
            .ok_or_else(|| {
                Kind::NotFound
                    .because(format!("No agent is called `{}`. GET /bridge/agents lists them.", clip(wanted, 100)))
            })
    }
}

pub(super) fn named(key: &str, wanted: &str) -> bool {
    key == wanted || key.split_once('/').is_some_and(|(id, _)| id == wanted)
}
