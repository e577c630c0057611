//! What a server prints whatever the human does, such as a worker's polling. No request is blamed for it.

use std::{
    collections::{HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
    ops::RangeInclusive,
};

use crate::protocol::{LineLevel, ServerLine};

/// The lines of a trace come together.
pub const SAME_PASSAGE_MS: i64 = 50;
const FEWEST_REPEATS: usize = 3;
/// Repeats that come closer together are one burst.
const SHORTEST_SPREAD_MS: i64 = 200;

/// Next.js prints the page's console rows, which the timeline has already.
pub fn is_from_browser(line: &ServerLine) -> bool {
    line.text.trim_start().starts_with("[browser] ")
}

/// Each ordinary line alone, and the lines of each trace or warning together.
pub fn passages(lines: &[ServerLine]) -> impl DoubleEndedIterator<Item = &[ServerLine]> {
    lines.chunk_by(|one, next| {
        let follows = one.number + 1 == next.number && next.at - one.at <= SAME_PASSAGE_MS;
        follows && one.level == next.level && one.level != LineLevel::Log && !is_from_browser(next)
    })
}

/// The same for passages that differ only in their numbers and ids.
fn sort_of(passage: &[ServerLine]) -> u64 {
    let mut hasher = DefaultHasher::new();
    let words = passage.iter().flat_map(|line| line.text.split(|letter: char| !letter.is_alphanumeric()));
    let is_plain = |word: &&str| !word.is_empty() && !word.contains(|letter: char| letter.is_ascii_digit());
    words.filter(is_plain).for_each(|word| word.hash(&mut hasher));
    hasher.finish()
}

/// A line's number alone starts again with each source.
pub fn key_of(line: &ServerLine) -> (u64, i64) {
    (line.number, line.at)
}

/// The keys of the lines whose like keeps appearing outside the `prompted` spans. Those are known from `watched_since`
/// on, so one of the repeats must be that late.
pub fn find(lines: &[ServerLine], mut prompted: Vec<RangeInclusive<i64>>, watched_since: i64) -> HashSet<(u64, i64)> {
    prompted.sort_by_key(|span| *span.start());
    let reach = |end: &mut i64, span: &RangeInclusive<i64>| {
        *end = (*end).max(*span.end());
        Some(*end)
    };
    let reaches: Vec<_> = prompted.iter().scan(i64::MIN, reach).collect();
    let is_prompted = |at: i64| {
        let begun = prompted.partition_point(|span| *span.start() <= at);
        reaches[..begun].last().is_some_and(|end| at <= *end)
    };
    let sorted: Vec<_> = passages(lines).map(|passage| (sort_of(passage), passage)).collect();
    let mut unprompted: HashMap<u64, Vec<i64>> = HashMap::new();
    for (sort, passage) in sorted.iter().filter(|(_, passage)| !is_prompted(passage[0].at)) {
        unprompted.entry(*sort).or_default().push(passage[0].at);
    }
    unprompted.retain(|_, times| {
        let (first, last) = (times[0], times[times.len() - 1]);
        times.len() >= FEWEST_REPEATS && last - first >= SHORTEST_SPREAD_MS && last >= watched_since
    });
    let recurring = sorted.into_iter().filter(|(sort, _)| unprompted.contains_key(sort));
    recurring.flat_map(|(_, passage)| passage).map(key_of).collect()
}

#[cfg(test)]
mod tests {
    use super::{LineLevel::*, *};

    #[test]
    fn only_what_recurs_with_no_step_or_request_before_it_is_background() {
        let printed = [
            (100, Log, "poll 1 took 3ms", true),
            (150, Log, "earlier", false),
            (450, Log, "earlier", false),
            (750, Log, "earlier", false),
            (800, Error, "Error: no redis", true),
            (800, Error, "  at connect (db.js:1:1)", true),
            (1100, Log, "poll 2 took 14ms", true),
            (1500, Error, "Error: no redis", true),
            (1500, Error, "  at connect (db.js:1:1)", true),
            (2000, Log, "saved 0 rows", false),
            (2100, Log, "poll 3 took 2ms", true),
            (2200, Error, "Error: no such table", false),
            (2200, Error, "  at connect (db.js:1:1)", false),
            (2300, Log, "saved 0 rows", false),
            (2900, Log, "saved 0 rows", false),
            (3100, Log, "poll 4 took 2ms", true),
            (3200, Error, "Error: no redis", true),
            (3200, Error, "  at connect (db.js:1:1)", true),
            (3300, Log, "burst", false),
            (3301, Log, "burst", false),
            (3302, Log, "burst", false),
        ];
        let line = |(number, (at, level, text, _)): (u64, (_, _, &str, _))| ServerLine {
            number,
            at,
            level,
            text: text.into(),
        };
        let lines: Vec<_> = (1..).zip(printed).map(line).collect();
        let found = find(&lines, vec![2050..=2060, 2000..=3000], 1000);
        for (line, (.., is_background)) in lines.iter().zip(printed) {
            assert_eq!(found.contains(&key_of(line)), is_background, "{line:?}");
        }
    }
}
