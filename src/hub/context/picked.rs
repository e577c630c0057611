//! Which response the picked element's text came from.

use std::collections::HashSet;

use super::{episode::Episode, exchange::Exchange};

const SHORTEST_WORD_BYTES: usize = 3;
const MOST_WORDS: usize = 60;

/// The index of the text that has most of the words, where a word that few texts have counts for more.
fn best_match(texts: &[String], picked: &str) -> Option<usize> {
    let picked = picked.to_lowercase();
    let words = picked.split(|letter: char| !letter.is_alphanumeric()).filter(|word| word.len() >= SHORTEST_WORD_BYTES);
    let mut scores = vec![0; texts.len()];
    for word in words.take(MOST_WORDS).collect::<HashSet<_>>() {
        let holders: Vec<_> = (0..texts.len()).filter(|index| texts[*index].contains(word)).collect();
        holders.iter().for_each(|index| scores[*index] += 100 * word.len() / holders.len());
    }
    scores.into_iter().enumerate().filter(|(_, score)| *score > 0).max_by_key(|(_, score)| *score).map(|best| best.0)
}

/// The index of that exchange.
pub fn source_of(picked: &str, episode: &Episode) -> Option<usize> {
    let text_of = |Exchange { request, .. }: &Exchange| {
        let name = request.address().rsplit('/').next().unwrap_or_default();
        request.received.body.as_ref().map(|body| format!("{name} {}", body.text).to_lowercase()).unwrap_or_default()
    };
    best_match(&episode.exchanges.iter().map(|exchange| text_of(&exchange.item)).collect::<Vec<_>>(), picked)
}
