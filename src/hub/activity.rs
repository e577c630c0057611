//! The log of tool calls. It is redacted and written in batches, so that no call waits for the disk.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;

use super::{Hub, inbox::new_message};
use crate::{
    fault::Fallible,
    protocol::{AgentKind, Message, MessageKind, Sender, Status},
    redact::{Redactor, ToolCall, mask_credentials},
    store::{self, Db, messages},
    text::clip,
};

const BATCH_DELAY: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(super) struct Activity {
    /// Each call with its row, which gets its `detail` once the call is redacted.
    unsaved: Mutex<Vec<(Message, ToolCall)>>,
    redactor: Mutex<Redactor>,
}

impl Hub {
    pub fn log_tool_call(self: &Arc<Self>, key: &str, call: ToolCall) {
        // `aiti doctor`'s calls are not logged, since any row would hide a new user's welcome screen.
        if self.agents.kind(key) == AgentKind::Probe {
            return;
        }
        let summary = format!("{} {}", call.tool, call.args["cmd"].as_str().unwrap_or_default());
        let row = Message {
            status: if call.failed { Status::Error } else { Status::Ok },
            ..new_message(MessageKind::AgentTool, Sender::Agent, Some(key), clip(summary.trim(), 200))
        };
        let mut unsaved = self.activity.unsaved.lock();
        unsaved.push((row, call));
        if unsaved.len() == 1 {
            let hub = self.clone();
            tokio::spawn(async move {
                tokio::time::sleep(BATCH_DELAY).await;
                hub.spawn_on_db_thread(|hub, db| hub.save_activity(db));
            });
        }
    }

    /// An agent's text without credentials, and without the secrets of recent tool calls.
    pub fn without_secrets(&self, text: &str) -> String {
        let text = self.activity.redactor.lock().mask_known(text);
        mask_credentials(&text)
    }

    pub(super) fn allow_in_history(&self, text: &str) {
        self.activity.redactor.lock().allow(text);
    }

    /// Also runs ahead of a message, so that history keeps the order of events.
    pub(super) fn save_activity(&self, db: &Db) -> Fallible<()> {
        let calls = std::mem::take(&mut *self.activity.unsaved.lock());
        let redacted = |(row, call)| Message { detail: Some(self.activity.redactor.lock().detail(call)), ..row };
        let rows: Vec<_> = calls.into_iter().map(redacted).collect();
        if !rows.is_empty() {
            let saved: Vec<_> =
                store::atomically(db, || rows.into_iter().map(|row| messages::insert(db, row)).collect())?;
            saved.iter().for_each(|row| self.cockpits.show(row));
        }
        Ok(())
    }

    /// Returns once everything accepted so far is on disk. A full disk costs the log of tool calls, and no more.
    pub async fn flush(self: &Arc<Self>) {
        self.on_db_thread(|hub, db| hub.save_activity(db)).await.unwrap_or_else(|fault| tracing::warn!("{fault}"));
    }
}
