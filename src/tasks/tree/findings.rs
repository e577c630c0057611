//! What a task's result says about its record: the changed files, and all that undo cannot cover.

use std::fmt::Display;

use crate::{
    tasks::{Report, warning::Warning},
    text::clip,
    worktree::{Doubt, Record},
};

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
        let mut warn = |names: String, warning: fn(String) -> Warning| {
            if !names.is_empty() {
                self.metadata.warn(warning(names));
            }
        };
        warn(listed(unrecorded.map(|change| &change.path)), |names| Warning::Unrecorded { names });
        warn(listed(&summary.removed_unwatched), |names| Warning::RemovedUnwatched { names });
        warn(listed(moved_in.map(|change| &change.path)), |names| Warning::MovedIn { names });
        warn(listed(&summary.new_repositories), |names| Warning::InnerRepositories { names });
    }

    pub(super) fn note_moved_head(&mut self, record: &Record) {
        if let (Some(start), Some(end)) = (&record.summary.head_at_start, &record.summary.position_at_end)
            && *start != end.head
        {
            self.metadata.warn(Warning::HeadMoved { from: start.to_string(), to: end.head.to_string() });
        }
    }
}
