//! What a page's window and its pop-out hold in common. Over an app on another site, browsers keep the storage of the
//! two apart, so the bridge carries it between them. It stays in memory: each cockpit has a copy, and offers it again.

use std::collections::VecDeque;

use parking_lot::Mutex;

use crate::protocol::SharedValue;

const MOST_VALUES: usize = 200;
const MOST_BYTES: usize = 4 << 20;

/// The value that changed last comes last.
#[derive(Default)]
pub struct SharedValues(Mutex<VecDeque<SharedValue>>);

impl SharedValues {
    pub fn all(&self) -> Vec<SharedValue> {
        self.0.lock().iter().cloned().collect()
    }

    /// Keeps the value if it is newer than the one held, and says whether the cockpits should hear of it.
    pub(super) fn offer(&self, value: &SharedValue) -> bool {
        let size = |value: &SharedValue| value.key.len() + value.json.len();
        let mut held = self.0.lock();
        if held.iter().any(|other| other.key == value.key && other.version >= value.version) {
            return false;
        }
        held.retain(|other| other.key != value.key);
        if size(value) > MOST_BYTES {
            return false;
        }
        held.push_back(value.clone());
        while held.len() > MOST_VALUES || held.iter().map(size).sum::<usize>() > MOST_BYTES {
            held.pop_front();
        }
        true
    }
}
