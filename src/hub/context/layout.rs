//! Fits the lines of an account into a number of tokens.

use super::{excerpt::Excerpt, tokens::tokens_in};

/// Less room than this says nothing of a body.
const SMALLEST_EXCERPT: usize = 24;

/// What a line tells of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Warning,
    Step,
    Navigation,
    Request,
    FailedRequest,
    Frame,
    Error,
    Console,
    Server,
    Detail,
}

pub struct Line {
    pub topic: Topic,
    /// Lines are printed in this order. A detail has the time of its subject.
    pub at: i64,
    /// The lowest gets its room first.
    pub rank: usize,
    /// aiti's own words, which are never cut.
    pub label: String,
    pub excerpt: Excerpt,
    /// The tokens that the excerpt gets before any line of a higher rank, and those it may get of the rest.
    pub share: (usize, usize),
    /// Words by which the parts of its excerpt are chosen, beside the account's own.
    pub focus: String,
}

/// Lines, each with the index of the line that it is a detail of.
#[derive(Default)]
pub struct Layout(Vec<(Line, Option<usize>)>);

impl Layout {
    pub fn add(&mut self, line: Line) -> usize {
        self.0.push((line, None));
        self.0.len() - 1
    }

    /// It is printed only below its subject, which therefore ranks at least as well.
    pub fn add_detail(&mut self, subject: usize, line: Line) {
        let subject_line = &mut self.0[subject].0;
        subject_line.rank = subject_line.rank.min(line.rank);
        let at = subject_line.at;
        self.0.push((Line { at, ..line }, Some(subject)));
    }

    /// The lines that fit, in order. Each costs a token more, for its line break.
    pub fn print(&self, mut room: usize, focus: &str) -> Vec<(Topic, String)> {
        let mut by_rank: Vec<_> = (0..self.0.len()).collect();
        by_rank.sort_by_key(|index| self.0[*index].0.rank);
        let mut printed: Vec<Option<String>> = vec![None; self.0.len()];
        for grows in [false, true] {
            for &index in &by_rank {
                let (line, subject) = &self.0[index];
                if subject.is_some_and(|subject| printed[subject].is_none()) || grows != printed[index].is_some() {
                    continue;
                }
                let available = room + printed[index].as_deref().map_or(0, |text| tokens_in(text) + 1);
                let share = if grows { line.share.1 } else { line.share.0 };
                let tokens = share.min(available.saturating_sub(tokens_in(&line.label) + 3));
                if tokens < SMALLEST_EXCERPT.min(share) || (grows && tokens <= line.share.0) {
                    continue;
                }
                let text = format!("{}{}", line.label, line.excerpt.print(tokens, &format!("{focus}{}", line.focus)));
                if let Some(rest) = available.checked_sub(tokens_in(&text) + 1) {
                    (room, printed[index]) = (rest, Some(text));
                }
            }
        }
        let mut lines: Vec<_> =
            self.0.iter().zip(printed).filter_map(|((line, _), text)| Some((line, text?))).collect();
        lines.sort_by_key(|(line, _)| line.at);
        lines.into_iter().map(|(line, text)| (line.topic, text)).collect()
    }
}
