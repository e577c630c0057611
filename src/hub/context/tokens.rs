//! What a text costs a model, without a tokenizer's tables. The estimate is above the count of common tokenizers for
//! prose, code, JSON, random ids and Chinese.

/// Costs are in tenths of a token.
const TOKEN: usize = 10;
const CUT_MARK: char = '…';

fn is_consonant(letter: char) -> bool {
    letter.is_ascii_lowercase() && !"aeiouy".contains(letter)
}

/// What `letter` adds after the two characters before it.
fn cost(second_last: char, last: char, letter: char) -> usize {
    match letter {
        'a'..='z' if !last.is_ascii_alphabetic() || (last.is_ascii_uppercase() && second_last.is_ascii_uppercase()) => {
            TOKEN
        }
        // Words seldom have three consonants in a row, and random ids often do.
        'a'..='z' if [second_last.to_ascii_lowercase(), last, letter].into_iter().all(is_consonant) => TOKEN + 1,
        'a'..='z' => 1,
        'A'..='Z' if last.is_ascii_uppercase() => 7,
        'A'..='Z' if last.is_ascii_alphanumeric() => TOKEN + 3,
        '0'..='9' if last.is_ascii_digit() => 4,
        // A space joins a word or a sign that follows it, but no digit.
        '0'..='9' if last == ' ' => 2 * TOKEN,
        ' ' if last == ' ' => 5,
        ' ' => 0,
        _ if letter.is_ascii_punctuation() && last.is_ascii_punctuation() => 6,
        _ if letter.is_ascii() || matches!(letter, CUT_MARK | '→') => TOKEN,
        _ => [TOKEN, 24, 3 * TOKEN][letter.len_utf8() - 2] + if last == ' ' { TOKEN / 2 } else { 0 },
    }
}

/// Each character's start, and the cost of the text up to its end.
fn running_costs(text: &str) -> impl Iterator<Item = (usize, usize)> {
    text.char_indices().scan((' ', '\n', 0), |(second_last, last, sum), (start, letter)| {
        (*second_last, *last, *sum) = (*last, letter, *sum + cost(*second_last, *last, letter));
        // Some tokenizers give a token for less than four bytes of any text.
        Some((start, (*sum).max((start + 1) * TOKEN * 4 / 15)))
    })
}

pub fn tokens_in(text: &str) -> usize {
    running_costs(text).last().map_or(0, |(_, cost)| cost.div_ceil(TOKEN))
}

pub fn fits(text: &str, tokens: usize) -> bool {
    running_costs(text).all(|(_, cost)| cost <= tokens * TOKEN)
}

/// The start of a text on one line, so that a page's words cannot pass for aiti's or the human's. A cut is marked.
pub fn fit(text: &str, tokens: usize) -> String {
    let start = &text[..text.floor_char_boundary(tokens * 40)];
    let words = start.split(|letter: char| letter.is_whitespace() || letter.is_control());
    let mut line = crate::text::printable(&words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "));
    if start.len() < text.len() || !fits(&line, tokens) {
        let end = running_costs(&line).find(|(_, cost)| cost + TOKEN > tokens * TOKEN);
        line.truncate(end.map_or(line.len(), |(start, _)| start));
        line.push(CUT_MARK);
    }
    line
}
