//! All agents: their keys, what they say about themselves, and their connections.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
    sync::Arc,
};

use parking_lot::Mutex;
use serde::Deserialize;
use tokio::sync::{broadcast, watch};

use super::{
    Hub,
    agent_state::{Agent, AgentRecord, ConnectionKind, Standing},
};
use crate::{
    fault::{Fallible, Kind},
    project::Project,
    protocol::{AgentKind, AgentView, compat},
    secret,
    store::{self, Db, records},
    text::clip,
    time::now_ms,
};

/// Only this file changes an agent. The rest of the hub reads them through `any` and `select`.
#[derive(Default)]
pub(super) struct Agents {
    by_key: Mutex<HashMap<String, Agent>>,
    /// The keys whose records have changed since they were written.
    unsaved: Mutex<HashSet<String>>,
}

impl Agents {
    /// Makes the agent if it is new.
    fn change<T>(&self, key: &str, work: impl FnOnce(&mut Agent) -> T) -> T {
        work(self.by_key.lock().entry(key.to_owned()).or_insert_with(|| Agent::new(AgentRecord::default())))
    }

    /// An unknown agent gives the default.
    fn read<T: Default>(&self, key: &str, work: impl FnOnce(&Agent) -> T) -> T {
        self.by_key.lock().get(key).map(work).unwrap_or_default()
    }

    pub fn any(&self, test: impl Fn(&Agent) -> bool) -> bool {
        self.by_key.lock().values().any(test)
    }

    pub fn select<T>(&self, pick: impl Fn(&str, &Agent) -> Option<T>) -> Vec<T> {
        self.by_key.lock().iter().filter_map(|(key, agent)| pick(key, agent)).collect()
    }

    pub fn kind(&self, key: &str) -> AgentKind {
        self.read(key, |agent| agent.record.kind)
    }

    pub fn holds(&self, key: &str, kind: ConnectionKind) -> bool {
        self.read(key, |agent| agent.holds(kind))
    }

    pub fn starts_on_demand(&self, key: &str) -> bool {
        self.read(key, Agent::starts_on_demand)
    }

    pub fn is_listening(&self, key: &str) -> bool {
        self.read(key, Agent::listening)
    }

    /// The agents that have stopped listening since this was last asked.
    pub fn take_former_listeners(&self) -> Vec<String> {
        let mut agents = self.by_key.lock();
        let former = agents.iter_mut().filter(|(_, agent)| agent.listened_at.is_some() && !agent.attends());
        former.filter_map(|(key, agent)| agent.listened_at.take().map(|_| key.clone())).collect()
    }

    pub fn unconsumed(&self, key: &str) -> usize {
        self.read(key, |agent| agent.unconsumed)
    }

    pub fn watch_unread(&self, key: &str) -> watch::Receiver<usize> {
        self.change(key, |agent| agent.unread.subscribe())
    }

    pub fn set_inbox_counts(&self, key: &str, unread: usize, unconsumed: usize) {
        self.change(key, |agent| {
            // A listener that has just answered waits again next.
            if unconsumed < agent.unconsumed && agent.listened_at.is_some() {
                agent.listened_at = Some(now_ms());
            }
            agent.unconsumed = unconsumed;
            agent.unread.send_replace(unread);
        });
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
    pub fn apply(self, record: &mut AgentRecord) {
        // The bridge has said all there is about an agent that it started.
        if record.kind == AgentKind::Conversation {
            return;
        }
        let set = |field: &mut Option<String>, value: Option<String>, limit| {
            if let Some(value) = value {
                *field = Some(clip(&value, limit)).filter(|text| !text.is_empty());
            }
        };
        set(&mut record.name, self.name, 100);
        set(&mut record.device, self.device, 100);
        // A task's folder is what confines its uploads, so it cannot name another.
        let cwd = self.cwd.filter(|cwd| record.kind == AgentKind::Interactive && record.cwd.as_ref() != Some(cwd));
        set(&mut record.cwd, cwd.map(|cwd| Project::resolved(cwd).into()), 4096);
        set(&mut record.bound_page, self.page_id, 100);
        if let Some(source) = self.source {
            record.source = Some(compat::agent_source(Some(&source)).into());
        }
        if let Some(events) = self.sub_events {
            record.sub_events = events.iter().take(16).map(|event| clip(event, 48)).collect();
        }
    }
}

/// One half of a key, in the letters that a key may have.
fn key_half(text: &str) -> String {
    text.chars()
        .take(48)
        .map(|letter| if letter.is_ascii_alphanumeric() || letter == '-' { letter } else { '_' })
        .collect()
}

pub fn key(agent_id: &str, session_id: &str) -> String {
    format!("{}/{}", key_half(agent_id), key_half(session_id))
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

/// Counts as a connection of the agent until it is dropped, so a cancelled call leaves nothing held.
pub struct ConnectionGuard {
    hub: Arc<Hub>,
    pub key: String,
    kind: ConnectionKind,
    pub unread: watch::Receiver<usize>,
    pub page_events: broadcast::Receiver<compat::StreamEvent>,
}

impl Drop for ConnectionGuard {
    fn drop(&mut self) {
        self.hub.agents.change(&self.key, |agent| {
            agent.connections[self.kind as usize] -= 1;
            agent.record.last_seen = now_ms();
            if self.kind == ConnectionKind::Wait {
                agent.listened_at = Some(now_ms());
            }
        });
        self.hub.cockpits.roster_changed();
    }
}

impl Hub {
    pub(super) fn load_agents(&self, db: &Db) -> Fallible<()> {
        for (key, record) in records::all::<AgentRecord>(db, records::AGENTS)? {
            self.agents.by_key.lock().insert(key.clone(), Agent::new(record));
            self.recount(db, &key)?;
        }
        Ok(())
    }

    pub(super) fn save_agent(&self, db: &Db, key: &str) -> Fallible<()> {
        records::put(db, records::AGENTS, key, &self.agent(key))
    }

    /// Notes a sign of life, making the agent if it is new.
    pub fn update_agent(self: &Arc<Self>, key: &str, change: impl FnOnce(&mut AgentRecord)) {
        let changed = self.agents.change(key, |agent| {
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
        let mut unsaved = self.agents.unsaved.lock();
        if unsaved.is_empty() {
            self.spawn_on_db_thread(|hub, db| {
                let keys = std::mem::take(&mut *hub.agents.unsaved.lock());
                store::atomically(db, || keys.iter().try_for_each(|key| hub.save_agent(db, key)))
            });
        }
        unsaved.insert(key.to_owned());
    }

    fn mark_present(self: &Arc<Self>, key: &str, change: impl FnOnce(&mut AgentRecord)) {
        let connected = self.agents.change(key, |agent| agent.connected());
        self.update_agent(key, |record| {
            change(record);
            // One that calls without its former connection is judged by its calls.
            record.last_connection = record.last_connection.filter(|_| connected);
        });
    }

    /// An agent that calls a tool takes messages. The call waits for the disk only if one is waiting for that agent.
    pub async fn note_tool_call(self: &Arc<Self>, key: &str) {
        let AgentRecord { kind, cwd, .. } = self.agent(key);
        if kind != AgentKind::Interactive {
            return;
        }
        self.mark_present(key, |record| record.standing = record.standing.after_tool_call());
        if self.awaited(cwd.as_deref()) {
            let key = key.to_owned();
            let adopted = self.on_db_thread(move |hub, db| hub.adopt_waiting(db, &key)).await;
            adopted.unwrap_or_else(|fault| tracing::warn!("{fault}"));
        }
    }

    /// From now on the agent takes messages, beginning with those that waited for one.
    pub async fn register(self: &Arc<Self>, key: &str, profile: Profile) -> Fallible<AgentView> {
        if self.agents.kind(key) == AgentKind::Conversation {
            return Ok(self.agents.change(key, |agent| agent.view(key)));
        }
        let bound = profile.page_id.as_ref().and_then(|id| self.page(id));
        self.mark_present(key, |record| {
            profile.apply(record);
            record.standing = Standing::Registered;
        });
        bound.inspect(|page| self.note_visit(key, page));
        let key = key.to_owned();
        self.on_db_thread(move |hub, db| {
            hub.adopt_waiting(db, &key)?;
            hub.take_over_provisional(db, &key)?;
            Ok(hub.agents.change(&key, |agent| agent.view(&key)))
        })
        .await
    }

    /// `None` if the connection is a slot and another process holds it.
    pub fn hold(self: &Arc<Self>, key: &str, kind: ConnectionKind) -> Option<ConnectionGuard> {
        let held = self.agents.change(key, |agent| {
            if kind == ConnectionKind::Slot && agent.holds(kind) {
                return None;
            }
            agent.connections[kind as usize] += 1;
            let (unread, page_events) = (agent.unread.subscribe(), agent.page_events.subscribe());
            Some(ConnectionGuard { hub: self.clone(), key: key.to_owned(), kind, unread, page_events })
        })?;
        self.update_agent(key, |record| {
            record.last_connection = Some(kind).filter(|kind| *kind != ConnectionKind::Wait).or(record.last_connection);
        });
        self.cockpits.roster_changed();
        Some(held)
    }

    pub fn agent(&self, key: &str) -> AgentRecord {
        self.agents.read(key, |agent| agent.record.clone())
    }

    /// A conversation's messages reach its agent as prompts, and in no other way.
    pub(super) fn reads_inbox(&self, key: &str) -> bool {
        self.agents.kind(key) != AgentKind::Conversation
    }

    /// How many messages the agent could read.
    pub fn unread(&self, key: &str) -> usize {
        self.agents
            .read(key, |agent| if agent.record.kind == AgentKind::Conversation { 0 } else { *agent.unread.borrow() })
    }

    /// Newest first.
    pub fn agents(&self) -> Vec<AgentView> {
        let mut views = self.agents.select(|key, agent| agent.listed().then(|| agent.view(key)));
        views.sort_by_key(|view| -view.last_seen);
        views
    }

    /// The agents that this one may know of. A conversation's agent knows those of its project.
    pub fn agents_for(&self, key: &str) -> Vec<AgentView> {
        let mut views = self.agents();
        if let AgentRecord { kind: AgentKind::Conversation, cwd: Some(root), .. } = self.agent(key) {
            let project = Project::new(root);
            views.retain(|view| view.cwd.as_ref().is_some_and(|cwd| project.overlaps(cwd)));
        }
        views
    }

    /// A full key, or the most recently seen session of an agent id.
    pub fn find_agent(&self, wanted: &str) -> Fallible<AgentView> {
        let sessions = self.agents.select(|key, agent| named(key, wanted).then(|| agent.view(key)));
        sessions.into_iter().max_by_key(|view| (view.present, view.last_seen)).ok_or_else(|| {
            Kind::NotFound
                .because(format!("No agent is called `{}`. GET /bridge/agents lists them.", clip(wanted, 100)))
        })
    }
}

pub(super) fn named(key: &str, wanted: &str) -> bool {
    key == wanted || key.split_once('/').is_some_and(|(id, _)| id == wanted)
}
