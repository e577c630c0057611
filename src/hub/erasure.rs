//! Taking things off the disk: history that the owner deletes, and private replies that nobody collected.

use std::{sync::Arc, time::Duration};

use super::Hub;
use crate::{
    fault::{Fallible, Kind},
    protocol::ToCockpit,
    store::{
        self,
        deletion::{self, Deleted, Selection},
        private,
    },
};

const SWEEP_INTERVAL: Duration = Duration::from_secs(10);

impl Hub {
    pub async fn delete_history(self: &Arc<Self>, selection: Selection, dry_run: bool) -> Fallible<Deleted> {
        self.on_db_thread(move |hub, db| {
            hub.save_activity(db)?;
            let deleted = deletion::delete(db, &selection, dry_run)?;
            if dry_run {
                return Ok(deleted);
            }
            deleted.inboxes.iter().try_for_each(|key| hub.recount(db, key))?;
            hub.cockpits.announce(ToCockpit::HistoryDeleted);
            // Also when nothing was selected, so that the same command finishes what a full disk interrupted.
            store::compact(db).map_err(|fault| {
                Kind::Unavailable.because(format!(
                    "The history was deleted, but may still be in the database's file. Run the command again. {fault}"
                ))
            })?;
            Ok(deleted)
        })
        .await
    }

    pub(super) async fn erase_expired_replies(self: Arc<Self>) {
        loop {
            self.spawn_on_db_thread(|_, db| private::erase_expired(db));
            tokio::time::sleep(SWEEP_INTERVAL).await;
        }
    }
}
