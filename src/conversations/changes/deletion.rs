//! Removing the records of turns that the history does not have.

use std::{collections::BTreeSet, fs, sync::Arc};

use super::{
    index::{self, IndexEntry},
    on_disk_thread,
};
use crate::{
    data_dir::DataDir,
    fault::Fallible,
    hub::Hub,
    store::{
        deletion::{Deleted, Selection},
        turns,
    },
};

/// Deletes from the history, and then the files' text that the deleted turns kept for Undo.
pub async fn delete_history(hub: &Arc<Hub>, selection: Selection, dry_run: bool) -> Fallible<Deleted> {
    let deleted = hub.delete_history(selection, dry_run).await?;
    if !dry_run {
        let data = hub.data.clone();
        let ids = index::turn_ids(&data);
        let is_gone = |db: &_, id: &str| matches!(turns::message_of(db, id), Ok(None));
        let gone =
            hub.store.run(move |db| Ok(ids.into_iter().filter(|id| is_gone(db, id)).collect::<Vec<_>>())).await?;
        on_disk_thread(move || {
            gone.iter().for_each(|id| remove_turn(&data, id));
            remove_unused_stand_ins(&data);
            Ok(())
        })
        .await?;
    }
    Ok(deleted)
}

fn remove_turn(data: &DataDir, turn_id: &str) {
    let Ok(entry) = IndexEntry::read(data, turn_id) else { return };
    match entry.record(turn_id) {
        Ok(record) => record.discard(),
        // The turn is running, or about to.
        Err(_) if entry.repository.as_ref().is_some_and(|repository| repository.private.exists()) => return,
        Err(_) => {}
    }
    IndexEntry::remove(data, turn_id);
}

/// Each holds a copy of a folder that is no repository.
fn remove_unused_stand_ins(data: &DataDir) {
    let entries = index::turn_ids(data).into_iter().filter_map(|id| IndexEntry::read(data, &id).ok());
    let used: BTreeSet<_> = entries.map(|entry| index::stand_in_of(data, &entry.root)).collect();
    for path in fs::read_dir(index::folder(data)).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if path.is_dir() && !used.contains(&path) {
            let _ = fs::remove_dir_all(path);
        }
    }
}
