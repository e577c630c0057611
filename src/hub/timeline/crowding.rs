//! Which entries give way when there is no room for all.

use std::{cmp::Reverse, collections::HashMap};

use super::Entry;

/// The indexes of `entries`, which come oldest first, in the order in which to drop them: the oldest of the largest
/// group until no group has more than `kept_alike`, and then the oldest of all. So a poll displaces only itself.
pub fn eviction_order<'a>(entries: impl Iterator<Item = &'a Entry>, kept_alike: usize) -> Vec<usize> {
    let groups: Vec<_> = entries.map(|entry| entry.group).collect();
    let mut sizes = HashMap::new();
    let mut order: Vec<_> = (groups.iter().enumerate().rev())
        .map(|(index, group)| {
            let place_from_newest = sizes.entry(group).and_modify(|size| *size += 1).or_insert(1);
            (Reverse(kept_alike.max(*place_from_newest)), index)
        })
        .collect();
    order.sort_unstable();
    order.into_iter().map(|(_, index)| index).collect()
}
