//! A record as a patch in git's format.

use std::{
    collections::{HashMap, HashSet},
    fmt::Write,
    io,
    ops::Range,
};

use similar::{DiffTag, group_diff_ops};

use super::{
    disk::Kind,
    doubt::Doubt,
    lines::{self, LARGEST_TEXT},
    path::TreePath,
    record::{Change, Record, Version},
};

const CONTEXT_LINES: usize = 3;
const SHOWN_BYTES: usize = 200_000;

impl Record {
    /// Leaves out other parties' changes, and the text of ignored files, which is where secrets are kept.
    pub fn patch(&self) -> io::Result<String> {
        self.patch_until(usize::MAX)
    }

    /// As much of the patch as a screen can take, and whether there is more.
    pub fn patch_to_show(&self) -> io::Result<(String, bool)> {
        let mut patch = self.patch_until(SHOWN_BYTES)?;
        let is_cut = patch.len() > SHOWN_BYTES;
        patch.truncate(patch.floor_char_boundary(SHOWN_BYTES));
        Ok((patch, is_cut))
    }

    /// Begins no further file once the patch is longer than `bytes`.
    fn patch_until(&self, bytes: usize) -> io::Result<String> {
        let own: Vec<_> =
            self.summary.changes.iter().filter(|change| change.doubt != Some(Doubt::SomeoneElses)).collect();
        let renames = self.renames(&own)?;
        let renamed: HashSet<_> = renames.iter().flat_map(|(old, new)| [*old, *new]).collect();
        let mut patch = String::new();
        for (old, new) in renames {
            let _ = writeln!(patch, "diff --git {} {}\nsimilarity index 100%", name("a/", old), name("b/", new));
            let _ = writeln!(patch, "rename from {}\nrename to {}", name("", old), name("", new));
        }
        for change in own.iter().filter(|change| !renamed.contains(&change.path)) {
            match (change.before, change.after) {
                _ if patch.len() > bytes => break,
                (Some(before), Some(after)) if before.kind != after.kind => {
                    self.write_file(&mut patch, change, change.before, None)?;
                    self.write_file(&mut patch, change, None, change.after)?;
                }
                (before, after) => self.write_file(&mut patch, change, before, after)?,
            }
        }
        Ok(patch)
    }

    /// Pairs each deleted file with an added one of the same bytes and mode.
    fn renames<'a>(&self, changes: &[&'a Change]) -> io::Result<Vec<(&'a TreePath, &'a TreePath)>> {
        let key = |version: Option<Version>| {
            let span = version?.contents.filter(|span| (1..=LARGEST_TEXT).contains(&span.length))?;
            Some(((span.length, git_mode(version?)), span))
        };
        let mut deleted = HashMap::<_, Vec<_>>::new();
        for change in changes.iter().rev().filter(|change| change.after.is_none()) {
            if let Some((key, span)) = key(change.before) {
                deleted.entry(key).or_default().push((&change.path, span));
            }
        }
        let (pack, mut renames) = (self.pack(), Vec::new());
        for change in changes.iter().filter(|change| change.before.is_none()) {
            // A moved folder's files come in the same order on both sides, so one candidate is enough.
            if let Some((key, span)) = key(change.after)
                && let Some(candidates) = deleted.get_mut(&key)
                && let Some(&(old, old_span)) = candidates.last()
                && pack.holds(old_span, pack.open(span)?)?
            {
                candidates.pop();
                renames.push((old, &change.path));
            }
        }
        Ok(renames)
    }

    fn write_file(
        &self,
        patch: &mut String,
        change: &Change,
        old: Option<Version>,
        new: Option<Version>,
    ) -> io::Result<()> {
        let _ = writeln!(patch, "diff --git {} {}", name("a/", &change.path), name("b/", &change.path));
        let _ = match (old.map(git_mode), new.map(git_mode)) {
            (None, Some(mode)) => writeln!(patch, "new file mode {mode:o}"),
            (Some(mode), None) => writeln!(patch, "deleted file mode {mode:o}"),
            (Some(old), Some(new)) if old != new => writeln!(patch, "old mode {old:o}\nnew mode {new:o}"),
            _ => Ok(()),
        };
        if change.ignored {
            patch.push_str("Ignored by git, so its text is not shown\n");
            return Ok(());
        }
        if let Some(original) = &change.copy_of {
            let _ = writeln!(patch, "A copy of {}, which git ignores, so its text is not shown", name("", original));
            return Ok(());
        }
        let text = |version: Option<Version>| match version {
            None => Ok(Some(Vec::new())),
            Some(version) => {
                let span = version.contents.filter(|span| span.length <= LARGEST_TEXT);
                span.map(|span| self.pack().read(span)).transpose()
            }
        };
        let label = |side, version: Option<Version>| version.map_or("/dev/null".into(), |_| name(side, &change.path));
        let (old_label, new_label) = (label("a/", old), label("b/", new));
        match (text(old)?, text(new)?) {
            (Some(old), Some(new)) if old == new => {}
            (Some(old), Some(new)) if !lines::is_binary(&old) && !lines::is_binary(&new) => {
                let _ = writeln!(patch, "--- {old_label}\n+++ {new_label}");
                write_hunks(patch, &old, &new);
            }
            _ => patch.push_str(&format!("Binary files {old_label} and {new_label} differ\n")),
        }
        Ok(())
    }
}

fn git_mode(version: Version) -> u32 {
    match version.kind {
        Kind::Link => 0o120000,
        Kind::File if version.mode & 0o100 == 0 => 0o100644,
        Kind::File => 0o100755,
    }
}

/// In quotes, as git has it, if the name could be taken for more than a name.
fn name(side: &str, path: &TreePath) -> String {
    let plain = str::from_utf8(path.bytes()).ok();
    if let Some(plain) =
        plain.filter(|text| !text.contains(|letter: char| letter.is_control() || "\"\\".contains(letter)))
    {
        return format!("{side}{plain}");
    }
    let escape = |byte: &u8| match byte {
        b'"' | b'\\' => format!("\\{}", char::from(*byte)),
        b' '..=b'~' => char::from(*byte).into(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{side}{}\"", path.bytes().iter().map(escape).collect::<String>())
}

fn write_hunks(patch: &mut String, old: &[u8], new: &[u8]) {
    let (old, new) = (lines::lines(old), lines::lines(new));
    let (mut old_end, mut new_end) = (0, 0);
    for hunk in group_diff_ops(lines::compare(&old, &new), CONTEXT_LINES) {
        // The lines between two hunks are the same on both sides.
        let skipped = hunk.first().map_or(0, |first| first.old_range().start - old_end);
        let (old_start, new_start) = (old_end + skipped, new_end + skipped);
        old_end = old_start + hunk.iter().map(|run| run.old_range().len()).sum::<usize>();
        new_end = new_start + hunk.iter().map(|run| run.new_range().len()).sum::<usize>();
        let _ = writeln!(patch, "@@ -{} +{} @@", range(old_start..old_end), range(new_start..new_end));
        for run in hunk {
            if run.tag() == DiffTag::Equal {
                write_lines(patch, ' ', &old[run.old_range()]);
            } else {
                write_lines(patch, '-', &old[run.old_range()]);
                write_lines(patch, '+', &new[run.new_range()]);
            }
        }
    }
}

fn range(lines: Range<usize>) -> String {
    match lines.len() {
        0 => format!("{},0", lines.start),
        1 => format!("{}", lines.start + 1),
        count => format!("{},{count}", lines.start + 1),
    }
}

fn write_lines(patch: &mut String, sign: char, lines: &[&[u8]]) {
    for line in lines {
        patch.push(sign);
        patch.push_str(&String::from_utf8_lossy(line));
        if !line.ends_with(b"\n") {
            patch.push_str("\n\\ No newline at end of file\n");
        }
    }
}
