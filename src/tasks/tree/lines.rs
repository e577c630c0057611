//! Taking one party's edit out of a text that another party has edited since.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline};

/// Past this the comparison gets coarser, which can only make a refusal more likely.
const PATIENCE: Duration = Duration::from_secs(5);

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|byte| *byte == b'\n').collect()
}

fn compare(old: &[&[u8]], new: &[&[u8]]) -> Vec<DiffOp> {
    capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + PATIENCE))
}

/// `now` without the edit from `before` to `after`; `None` if lines of that edit have changed since.
///
/// Unlike git's merge, this accepts a later edit on the very next line.
pub fn revert(before: &[u8], after: &[u8], now: &[u8]) -> Option<Vec<u8>> {
    if [before, after, now].iter().any(|text| text.contains(&0)) {
        return None;
    }
    let (before, after, now) = (lines(before), lines(after), lines(now));
    let later = compare(&after, &now);
    let (mut reverted, mut copied) = (Vec::new(), 0);
    for edit in compare(&after, &before).iter().filter(|edit| edit.tag() != DiffTag::Equal) {
        let edited = edit.old_range();
        let mut untouched = later.iter().filter(|run| run.tag() == DiffTag::Equal);
        let run = untouched.find(|run| run.old_range().start <= edited.start && edited.end <= run.old_range().end)?;
        let start = run.new_range().start + edited.start - run.old_range().start;
        // Where the task only deleted lines and others now stand in the gap, their order would be a guess.
        let borders = |other: &DiffOp| other.tag() == DiffTag::Insert && other.old_range().start == edited.start;
        if edited.is_empty() && later.iter().any(borders) {
            return None;
        }
        reverted.extend_from_slice(now.get(copied..start)?);
        reverted.extend_from_slice(&before[edit.new_range()]);
        copied = start + edited.len();
    }
    reverted.extend_from_slice(&now[copied..]);
    // A restored last line that had no line end would run into a line added since.
    reverted.iter().rev().skip(1).all(|line| line.ends_with(b"\n")).then(|| reverted.concat())
}
