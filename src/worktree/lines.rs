//! Taking one party's edit out of a text that another party has edited since.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline};

/// A larger file is neither merged nor shown in a diff, since both take all of it into memory.
pub const LARGEST_TEXT: u64 = 16 << 20;
/// Past this limit the comparison gets coarser, which can only make a refusal more likely.
const COMPARISON_TIME_LIMIT: Duration = Duration::from_secs(5);

pub fn is_binary(text: &[u8]) -> bool {
    text.contains(&0)
}

pub fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|byte| *byte == b'\n').collect()
}

pub fn compare(old: &[&[u8]], new: &[&[u8]]) -> Vec<DiffOp> {
    capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + COMPARISON_TIME_LIMIT))
}

/// `now` without the edit from `before` to `after`; `None` if lines of that edit have changed since.
///
/// Unlike git's merge, this accepts a later edit on the very next line.
pub fn revert(before: &[u8], after: &[u8], now: &[u8]) -> Option<Vec<u8>> {
    if [before, after, now].into_iter().any(is_binary) {
        return None;
    }
    revert_exactly(before, after, now).or_else(|| {
        // A stash or a checkout may have converted the file's line ends since, which is no edit of its lines.
        let after = with_line_ends_of(after, now);
        let before = with_line_ends_of(before, &after);
        (before != after).then(|| revert_exactly(&before, &after, now))?
    })
}

/// Whether two texts differ in nothing but LF and CRLF.
pub fn same_but_for_line_ends(one: &[u8], other: &[u8]) -> bool {
    !is_binary(one) && without_ends(&lines(one)) == without_ends(&lines(other))
}

fn without_ends<'a>(lines: &[&'a [u8]]) -> Vec<&'a [u8]> {
    let bare = |line: &&'a [u8]| line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line);
    lines.iter().map(bare).collect()
}

/// Each line of `text` ends as the line in its place in `model` does.
fn with_line_ends_of(text: &[u8], model: &[u8]) -> Vec<u8> {
    let (text, model) = (lines(text), lines(model));
    let bare = without_ends(&text);
    let mut converted = Vec::new();
    for run in compare(&bare, &without_ends(&model)) {
        for (offset, at) in run.old_range().enumerate() {
            converted.extend_from_slice(bare[at]);
            if text[at].ends_with(b"\n") {
                let nearest = model.iter().take(run.new_range().start + offset + 1).rfind(|line| line.ends_with(b"\n"));
                let crlf = nearest.unwrap_or(&text[at]).ends_with(b"\r\n");
                converted.extend_from_slice(if crlf { b"\r\n" } else { b"\n" });
            }
        }
    }
    converted
}

fn revert_exactly(before: &[u8], after: &[u8], now: &[u8]) -> Option<Vec<u8>> {
    let (before, after, now) = (lines(before), lines(after), lines(now));
    let later = compare(&after, &now);
    let (mut reverted, mut copied) = (Vec::new(), 0);
    for edit in compare(&after, &before).iter().filter(|edit| edit.tag() != DiffTag::Equal) {
        let edited = edit.old_range();
        let mut untouched = later.iter().filter(|run| run.tag() == DiffTag::Equal);
        let run = untouched.find(|run| run.old_range().start <= edited.start && edited.end <= run.old_range().end)?;
        let start = run.new_range().start + edited.start - run.old_range().start;
        // Where the edit only deleted lines and others now stand in the gap, their order would be a guess.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn revert_takes_out_the_edit_and_keeps_later_ones() {
        for (case, before, after, now, expected) in [
            ("no later edit", "a\nb\n", "a\nB\n", "a\nB\n", Some("a\nb\n")),
            ("later edit on the next line", "a\nb\n", "A\nb\n", "A\nB\n", Some("a\nB\n")),
            ("lines added above", "a\nb\n", "a\nB\n", "x\na\nB\n", Some("x\na\nb\n")),
            ("deleted line", "a\nb\nc\n", "a\nc\n", "a\nc\nd\n", Some("a\nb\nc\nd\n")),
            ("line ends converted since", "a\nb\n", "a\nB\n", "a\r\nB\r\n", Some("a\r\nb\r\n")),
            ("same line edited again", "a\nb\n", "a\nB\n", "a\nC\n", None),
            ("new line in a deletion's gap", "a\nb\nc\n", "a\nc\n", "a\nx\nc\n", None),
            ("restored line would run into a later one", "a\nb", "a\nB\n", "a\nB\nc\n", None),
            ("binary", "a\n\0\n", "b\n\0\n", "b\n\0\n", None),
        ] {
            let reverted = revert(before.as_bytes(), after.as_bytes(), now.as_bytes());
            assert_eq!(reverted.as_deref(), expected.map(str::as_bytes), "{case}");
        }
    }
}
