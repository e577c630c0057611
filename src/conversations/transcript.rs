//! A turn's items in memory, bounded, and what has changed in them since a reader last looked.

use std::collections::HashMap;

use crate::protocol::{PlanStep, Turn, TurnAppend, TurnCall, TurnContent, TurnItem, TurnUpdate};

/// The agent's words have limits of their own, so that its answer survives a flood of calls or thoughts.
const WORDS_BYTES: usize = 4 << 20;
const OTHER_BYTES: usize = 8 << 20;
/// What an item counts for beyond its text, which also bounds the number of items.
const ITEM_BYTES: usize = 400;

struct Entry {
    content: TurnContent,
    /// The transcript's revision when this last changed.
    revision: u64,
}

pub struct Transcript {
    pub turn: Turn,
    entries: Vec<Entry>,
    revision: u64,
    /// Each call's place in `entries`, by the agent's id for it.
    calls: HashMap<String, usize>,
    plan: Option<usize>,
    /// The next chunk starts an item of its own.
    paragraph_ended: bool,
    words_bytes: usize,
    other_bytes: usize,
}

/// How much of a transcript a reader has.
#[derive(Default)]
pub struct Cursor {
    turn: Option<Turn>,
    revision: u64,
    items: usize,
    /// Of its last item, which is the only one that text is ever appended to.
    last_text_bytes: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Voice {
    Words,
    Thought,
}

fn text_of(content: &TurnContent) -> Option<&str> {
    match content {
        TurnContent::Text { text } | TurnContent::Thought { text } => Some(text),
        TurnContent::Plan { .. } | TurnContent::Call(_) => None,
    }
}

fn size(content: &TurnContent) -> usize {
    serde_json::to_vec(content).map_or(0, |json| json.len()) + ITEM_BYTES
}

impl Transcript {
    pub fn new(turn: Turn) -> Self {
        Self {
            turn,
            entries: Vec::new(),
            revision: 0,
            calls: HashMap::new(),
            plan: None,
            paragraph_ended: false,
            words_bytes: 0,
            other_bytes: 0,
        }
    }

    pub fn add_chunk(&mut self, voice: Voice, chunk: String) {
        let continued = match (voice, self.entries.last_mut().filter(|_| !self.paragraph_ended)) {
            (Voice::Words, Some(Entry { content: TurnContent::Text { text }, revision }))
            | (Voice::Thought, Some(Entry { content: TurnContent::Thought { text }, revision })) => {
                Some((text, revision))
            }
            _ if chunk.is_empty() => return,
            _ => None,
        };
        let (used, limit) = match voice {
            Voice::Words => (&mut self.words_bytes, WORDS_BYTES),
            Voice::Thought => (&mut self.other_bytes, OTHER_BYTES),
        };
        // Counted even when it is dropped, so that a later, shorter chunk does not follow a gap.
        *used += chunk.len() + if continued.is_some() { 0 } else { ITEM_BYTES };
        if *used > limit {
            self.turn.truncated = true;
            return;
        }
        self.revision += 1;
        match (continued, voice) {
            (Some((text, revision)), _) => {
                text.push_str(&chunk);
                *revision = self.revision;
            }
            (None, Voice::Words) => self.push(TurnContent::Text { text: chunk }),
            (None, Voice::Thought) => self.push(TurnContent::Thought { text: chunk }),
        }
    }

    pub fn end_paragraph(&mut self) {
        self.paragraph_ended = true;
    }

    pub fn set_plan(&mut self, steps: Vec<PlanStep>) {
        self.plan = self.put(self.plan, TurnContent::Plan { steps });
    }

    pub fn set_call(&mut self, id: String, mut call: TurnCall) {
        let place = self.calls.get(&id).copied();
        // A call that is shown must still come to its end.
        if place.is_some() && self.other_bytes + size(&TurnContent::Call(call.clone())) > OTHER_BYTES {
            (call.input, call.output, call.edits) = Default::default();
            self.turn.truncated = true;
        }
        if let Some(place) = self.put(place, TurnContent::Call(call)) {
            self.calls.insert(id, place);
        }
    }

    /// Replaces the item at `place`, or adds one. Returns its place, or `None` if there is no room to add it.
    fn put(&mut self, place: Option<usize>, content: TurnContent) -> Option<usize> {
        let former = place.map_or(0, |place| size(&self.entries[place].content));
        let used = self.other_bytes - former + size(&content);
        if place.is_none() && used > OTHER_BYTES {
            self.turn.truncated = true;
            return None;
        }
        (self.other_bytes, self.revision) = (used, self.revision + 1);
        match place {
            Some(place) => self.entries[place] = Entry { content, revision: self.revision },
            None => self.push(content),
        }
        Some(place.unwrap_or(self.entries.len() - 1))
    }

    fn push(&mut self, content: TurnContent) {
        self.entries.push(Entry { content, revision: self.revision });
        self.paragraph_ended = false;
    }

    pub fn contents(&self) -> impl Iterator<Item = &TurnContent> {
        self.entries.iter().map(|entry| &entry.content)
    }

    fn changed_since(&self, revision: u64) -> impl Iterator<Item = (usize, &TurnContent)> {
        let changed = self.entries.iter().enumerate().filter(move |(_, entry)| entry.revision > revision);
        changed.map(|(id, entry)| (id, &entry.content))
    }

    /// The items that changed after `revision`, each whole, and the present revision.
    pub fn items_since(&self, revision: u64) -> (Vec<TurnItem>, u64) {
        let items = self.changed_since(revision).map(|(id, content)| TurnItem { id, content: content.clone() });
        (items.collect(), self.revision)
    }

    /// What the reader lacks, however many changes that took; `None` if nothing. Moves the cursor to the present.
    pub fn update_for(&self, cursor: &mut Cursor) -> Option<TurnUpdate> {
        if cursor.revision == self.revision && cursor.turn.as_ref() == Some(&self.turn) {
            return None;
        }
        let (mut items, mut appends) = (Vec::new(), Vec::new());
        for (id, content) in self.changed_since(cursor.revision) {
            match text_of(content).filter(|_| id + 1 == cursor.items) {
                Some(text) => appends.push(TurnAppend { id, text: text[cursor.last_text_bytes..].to_owned() }),
                None => items.push(TurnItem { id, content: content.clone() }),
            }
        }
        let whole = cursor.turn.is_none();
        *cursor = Cursor {
            turn: Some(self.turn.clone()),
            revision: self.revision,
            items: self.entries.len(),
            last_text_bytes: self.contents().last().and_then(text_of).map_or(0, str::len),
        };
        Some(TurnUpdate { turn: self.turn.clone(), whole, items, appends })
    }
}

#[cfg(test)]
mod tests;
