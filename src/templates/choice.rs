//! Chooses among the tags that fit an element. A wrong line is worse than none, so one tag must clearly beat all others.

use std::cmp::Reverse;

use crate::protocol::FileLine;

/// The element may come from a library, a script or the database, so a bare tag that fits proves nothing.
pub const EVIDENCE_IN_PROJECT: i32 = 3;
pub const EVIDENCE_IN_NAMED_FILE: i32 = 0;
const LEAD: i32 = 2;
const MOST_CANDIDATES: usize = 5;

pub struct Candidate {
    pub place: FileLine,
    /// The evidence of its attributes, text and descendants.
    pub own: i32,
    /// That of its place among its siblings, and of the page's address.
    pub placement: i32,
    /// That of each ancestor, nearest first.
    pub ancestors: Vec<i32>,
    /// No ancestor contradicts it, and another template may supply further ones.
    pub is_partial: bool,
    /// Code beside it may have written the element, whose ancestors would then be the same.
    pub has_foreign_siblings: bool,
}

pub enum Choice {
    One(FileLine),
    Several(Vec<FileLine>),
    Nothing,
}

impl Candidate {
    fn evidence_within(&self, levels: usize) -> i32 {
        self.own + self.placement + self.ancestors.iter().take(levels).sum::<i32>()
    }

    fn evidence(&self) -> i32 {
        self.evidence_within(usize::MAX)
    }

    fn suffices(&self, needed: i32) -> bool {
        let has_own_marks = self.own + self.placement >= 2;
        self.own >= 0 && self.evidence() >= needed && (has_own_marks || !self.has_foreign_siblings)
    }

    fn beats(&self, rival: &Self) -> bool {
        // A partial that fits as well may be included at just such a place.
        let may_stand_here = rival.is_partial && (rival.own >= 2 || self.has_foreign_siblings);
        let levels = if may_stand_here { rival.ancestors.len() } else { usize::MAX };
        self.place == rival.place || self.evidence_within(levels) >= rival.evidence() + LEAD
    }
}

pub fn choose(mut found: Vec<Candidate>, needed: i32) -> Choice {
    found.sort_by_cached_key(|each| (Reverse(each.evidence()), each.place.file.clone(), each.place.line));
    let Some(best) = found.first().filter(|best| best.evidence() >= needed) else { return Choice::Nothing };
    let rivals = found.iter().filter(|rival| !best.beats(rival));
    let mut places: Vec<_> = [best].into_iter().chain(rivals).map(|each| each.place.clone()).collect();
    places.dedup();
    places.truncate(MOST_CANDIDATES);
    if places.len() == 1 && best.suffices(needed) { Choice::One(places.remove(0)) } else { Choice::Several(places) }
}
