//! What a task's result says about its record: the changed files, and all that undo cannot cover.

use std::fmt::Display;

use crate::{
    tasks::Report,
    text::clip,
    worktree::{Doubt, Record},
};

const UNRECORDED: &str = "These files were too large to record, or unreadable, so undo cannot restore them";
const REMOVED_UNWATCHED: &str = "These folders are gone, and were not recorded, so undo cannot restore them";
const MOVED_IN: &str = "Undo keeps the files that were moved here from an ignored or outside place";
const REPOSITORIES: &str = "The diff and undo leave out the contents of inner repositories";
const MOST_UNWATCHED_NAMED: usize = 100;

/// Fit for one line of a message, however many they are.
pub fn listed(names: impl IntoIterator<Item = impl Display>) -> String {
    clip(&names.into_iter().map(|name| name.to_string()).collect::<Vec<_>>().join(", "), 500)
}

impl Report {
    pub(super) fn note_record(&mut self, id: &str, record: &Record) {
        let summary = &record.summary;
        let (others, own): (Vec<_>, Vec<_>) =
            summary.changes.iter().partition(|change| change.doubt == Some(Doubt::SomeoneElses));
        self.files_changed = own.iter().map(|change| change.path.to_string()).collect();
        self.metadata.record = Some(id.into());
        self.metadata.changed_by_others = others.iter().map(|change| change.path.to_string()).collect();
        let mut unwatched: Vec<_> = summary.unwatched.iter().map(|path| format!("{path}/")).collect();
        unwatched.sort_by_key(|path| path.matches('/').count());
        if unwatched.len() > MOST_UNWATCHED_NAMED {
            unwatched.splice(MOST_UNWATCHED_NAMED.., ["…".into()]);
        }
        self.metadata.unwatched = unwatched;
        // A dev server writes ignored files all the time, so they show no work unless the agent named them.
        let is_named = |path: &str| self.reported_edits.includes(&record.top().join(path));
        self.changed_nothing = own.iter().all(|change| change.ignored && !is_named(&change.path.to_string()));

        let unrecorded = own.iter().filter(|change| !change.is_recorded() && change.before.is_some());
        let moved_in = own.iter().filter(|change| change.doubt == Some(Doubt::MovedIn));
        for (what, names) in [
            (UNRECORDED, listed(unrecorded.map(|change| &change.path))),
            (REMOVED_UNWATCHED, listed(&summary.removed_unwatched)),
            (MOVED_IN, listed(moved_in.map(|change| &change.path))),
            (REPOSITORIES, listed(&summary.new_repositories)),
        ] {
            if !names.is_empty() {
                self.metadata.warnings.push(format!("{what}: {names}."));
            }
        }
    }

    pub(super) fn note_moved_head(&mut self, record: &Record) {
        if let (Some(start), Some(end)) = (&record.summary.head_at_start, &record.summary.position_at_end)
            && *start != end.head
        {
            self.metadata.warnings.push(format!(
                "HEAD moved while the task ran, from {start} to {}. Undo restores files only, and leaves HEAD there.",
                end.head
            ));
        }
    }
}
