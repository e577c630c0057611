//! The tags of the human's draft, for hosts that expand them in their own chat.
//! They live in memory: the cockpit owns the draft and offers them again when it connects.

use std::collections::{BTreeSet, HashMap};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use super::tags::canonical;

pub const EVERYONE: &str = "__all__";

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Candidate {
    pub tag: String,
    pub describe: String,
    pub page_id: Option<String>,
    /// The agents that have used it, and so no longer see it.
    #[serde(skip)]
    pub used_by: BTreeSet<String>,
}

#[derive(Default)]
pub struct Picks(Mutex<HashMap<String, Vec<Candidate>>>, watch::Sender<()>);

impl Picks {
    /// Fires at once, and then on each change.
    pub fn changes(&self) -> watch::Receiver<()> {
        let mut changes = self.1.subscribe();
        changes.mark_changed();
        changes
    }

    pub fn offer(&self, to: &str, mut candidates: Vec<Candidate>) {
        let mut lists = self.0.lock();
        self.1.send_replace(());
        for old in lists.remove(to).unwrap_or_default() {
            if let Some(same) = candidates.iter_mut().find(|new| new.tag == old.tag && new.describe == old.describe) {
                same.used_by = old.used_by;
            }
        }
        if !candidates.is_empty() {
            lists.insert(to.into(), candidates);
        }
    }

    /// The list that an agent reads, and its key: its own, else everyone's.
    pub fn offered(&self, agent: &str) -> (String, Vec<Candidate>) {
        let lists = self.0.lock();
        let key = if lists.contains_key(agent) { agent } else { EVERYONE };
        let unused = lists
            .get(key)
            .into_iter()
            .flatten()
            .filter(|candidate| ![agent, EVERYONE].iter().any(|user| candidate.used_by.contains(*user)));
        (key.into(), unused.cloned().collect())
    }

    /// Hides the tags, or all of them, from this agent alone, or as `EVERYONE` the shared ones from all.
    /// Returns those that it had.
    pub fn consume(&self, agent: &str, tags: Option<&[String]>) -> Vec<String> {
        let mut lists = self.0.lock();
        self.1.send_replace(());
        let key = if lists.contains_key(agent) { agent } else { EVERYONE };
        let named = |tag: &str| tags.is_none_or(|tags| tags.iter().any(|wanted| canonical(wanted) == canonical(tag)));
        let chosen = lists.get_mut(key).into_iter().flatten().filter(|candidate| named(&candidate.tag));
        chosen.filter_map(|candidate| candidate.used_by.insert(agent.into()).then(|| candidate.tag.clone())).collect()
    }
}
