//! Chooses among the tags that fit an element. A wrong line is worse than none, so one tag must clearly beat all others.

use std::cmp::Reverse;

use crate::protocol::FileLine;

/// The element may come from a library, a script or the database, so a bare tag that fits proves nothing.
pub const EVIDENCE_IN_PROJECT: i32 = 3;
pub const EVIDENCE_IN_NAMED_FILE: i32 = 0;
const LEAD: i32 = 2;
const MOST_CANDIDATES: usize = 5;

#[derive(Clone, Copy)]
pub struct Clue {
    pub evidence: i32,
    /// The template's code may have written what the clue is about, so a rival that spells it out is no likelier.
    pub is_open: bool,
}

pub struct Candidate {
    pub place: FileLine,
    /// The evidence of its attributes and text.
    pub marks: i32,
    /// The part of `marks` that its classes give.
    pub classes: Clue,
    pub descendants: Clue,
    /// The sibling before it.
    pub previous: Clue,
    /// That of its order among its siblings, and of the page's address.
    pub placement: i32,
    /// That of each ancestor, nearest first.
    pub ancestors: Vec<i32>,
    /// No ancestor contradicts it, and another template may supply further ones.
    pub is_partial: bool,
    /// The page's address is that of its file.
    pub is_served: bool,
    /// Only a script can have given the element some of its classes.
    pub lacks_classes: bool,
    /// Code beside it may have written the element, whose ancestors would then be the same.
    pub has_foreign_siblings: bool,
}

pub enum Choice {
    One(FileLine),
    Several(Vec<FileLine>),
    Nothing,
}

impl Clue {
    /// What it would gain if its code wrote what `other` spells out.
    fn allowance(self, other: Self) -> i32 {
        if self.is_open { (other.evidence - self.evidence).max(0) } else { 0 }
    }
}

impl Candidate {
    fn own(&self) -> i32 {
        self.marks + self.descendants.evidence
    }

    fn evidence_within(&self, levels: usize) -> i32 {
        self.own() + self.previous.evidence + self.placement + self.ancestors.iter().take(levels).sum::<i32>()
    }

    fn evidence(&self) -> i32 {
        self.evidence_within(usize::MAX)
    }

    fn suffices(&self, needed: i32) -> bool {
        let has_own_marks = self.evidence_within(0) >= 2;
        // Another page's template often has the same form, in other surroundings.
        let is_in_place = self.is_partial || self.is_served || needed == EVIDENCE_IN_NAMED_FILE;
        let is_placed_by_ancestors = !self.has_foreign_siblings && self.ancestors.iter().sum::<i32>() >= needed;
        self.own() >= 0 && self.evidence() >= needed && is_in_place && (has_own_marks || is_placed_by_ancestors)
    }

    fn beats(&self, rival: &Self) -> bool {
        if self.place == rival.place {
            return true;
        }
        if self.lacks_classes && !rival.lacks_classes && rival.is_partial && rival.marks >= self.marks.max(1) {
            return false;
        }
        let classes = rival.classes.allowance(self.classes);
        // A partial that fits as well may be included at just such a place.
        let may_stand_here =
            rival.is_partial && (rival.marks.max(rival.own()) + classes >= 2 || self.has_foreign_siblings);
        let levels = if may_stand_here { rival.ancestors.len() } else { usize::MAX };
        let allowance =
            classes + rival.descendants.allowance(self.descendants) + rival.previous.allowance(self.previous);
        self.evidence_within(levels) >= rival.evidence() + allowance + LEAD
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
