//! The tags of the human's draft, for hosts that expand them in their own chat.
//! They live in memory: the cockpit owns the draft and offers them again when it connects.

use std::collections::{BTreeSet, HashMap};

use parking_lot::Mutex;
use tokio::sync::watch;

use super::tags::canonical;
use crate::protocol::compat::{EVERYONE, OfferedTag};

struct Entry {
    offer: OfferedTag,
    /// The agents that have used it, and so no longer see it.
    used_by: BTreeSet<String>,
}

#[derive(Default)]
pub struct Picks(Mutex<HashMap<String, Vec<Entry>>>, watch::Sender<()>);

impl Picks {
    /// Fires at once, and then on each change.
    pub fn changes(&self) -> watch::Receiver<()> {
        let mut changes = self.1.subscribe();
        changes.mark_changed();
        changes
    }

    /// Replaces the list. A tag that stays as it was remains hidden from those who used it.
    pub fn offer(&self, to: &str, offers: Vec<OfferedTag>) {
        let mut lists = self.0.lock();
        self.1.send_replace(());
        let mut entries: Vec<_> = offers.into_iter().map(|offer| Entry { offer, used_by: BTreeSet::new() }).collect();
        for Entry { offer: old, used_by } in lists.remove(to).unwrap_or_default() {
            if let Some(same) =
                entries.iter_mut().find(|new| new.offer.tag == old.tag && new.offer.describe == old.describe)
            {
                same.used_by = used_by;
            }
        }
        if !entries.is_empty() {
            lists.insert(to.into(), entries);
        }
    }

    /// The list that an agent reads, and its key: its own, else everyone's.
    pub fn offered(&self, agent: &str) -> (String, Vec<OfferedTag>) {
        let lists = self.0.lock();
        let key = if lists.contains_key(agent) { agent } else { EVERYONE };
        let is_unused = |entry: &&Entry| !entry.used_by.contains(agent) && !entry.used_by.contains(EVERYONE);
        (key.into(), lists.get(key).into_iter().flatten().filter(is_unused).map(|entry| entry.offer.clone()).collect())
    }

    /// Hides the tags, or all of them, from this agent alone, or as `EVERYONE` the shared ones from all.
    /// Returns those that it had.
    pub fn consume(&self, agent: &str, tags: Option<&[String]>) -> Vec<String> {
        let mut lists = self.0.lock();
        self.1.send_replace(());
        let key = if lists.contains_key(agent) { agent } else { EVERYONE };
        let named = |tag: &str| tags.is_none_or(|tags| tags.iter().any(|wanted| canonical(wanted) == canonical(tag)));
        let chosen = lists.get_mut(key).into_iter().flatten().filter(|entry| named(&entry.offer.tag));
        chosen.filter_map(|entry| entry.used_by.insert(agent.into()).then(|| entry.offer.tag.clone())).collect()
    }
}
