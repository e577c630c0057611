//! The log of tool calls. It is written in batches, so that no call waits for the disk.

use std::{sync::Arc, time::Duration};

use super::{Hub, inbox::new_message};
use crate::{
    fault::Fallible,
    protocol::{Message, Status},
    store::{self, Db, messages},
    text::clip,
};

const BATCH_DELAY: Duration = Duration::from_millis(200);
/// How the keys of `aiti doctor` begin.
const DOCTOR: &str = "aside-aiti-doctor/";
const DETAIL_CHARS: usize = 4000;

impl Hub {
    pub fn log_tool_call(self: &Arc<Self>, key: &str, summary: &str, detail: &str, failed: bool) {
        // Its checks are no part of the conversation, and would replace a new user's welcome.
        if key.starts_with(DOCTOR) {
            return;
        }
        let row = Message {
            detail: Some(clip(detail, DETAIL_CHARS)),
            status: if failed { Status::Error } else { Status::Ok },
            ..new_message("agent_tool", "agent", Some(key), clip(summary, 200))
        };
        let mut unsaved = self.unsaved_activity.lock();
        unsaved.push(row);
        if unsaved.len() == 1 {
            let hub = self.clone();
            tokio::spawn(async move {
                tokio::time::sleep(BATCH_DELAY).await;
                hub.later(|hub, db| hub.save_activity(db));
            });
        }
    }

    /// Also runs ahead of a message, so that history keeps the order of events.
    pub(super) fn save_activity(&self, db: &Db) -> Fallible<()> {
        let rows = std::mem::take(&mut *self.unsaved_activity.lock());
        if !rows.is_empty() {
            let saved: Vec<_> =
                store::atomically(db, || rows.into_iter().map(|row| messages::insert(db, row)).collect())?;
            saved.iter().for_each(|row| self.cockpits.show(row));
        }
        Ok(())
    }

    /// Returns once everything accepted so far is on disk. A full disk costs the log of tool calls, and no more.
    pub async fn flush(self: &Arc<Self>) {
        self.serially(|hub, db| hub.save_activity(db)).await.unwrap_or_else(|fault| tracing::warn!("{fault}"));
    }
}
