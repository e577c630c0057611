//! Finds what a page's secret fields have held in text that the page never sees. The search is that of
//! `web/launcher/core/secret-values.ts`, which makes the fingerprints.

use super::text::MASK;
use crate::protocol::Fingerprint;

const BASE: i32 = 0x2c92_77b5;

fn is_in_word(unit: Option<&u16>) -> bool {
    unit.is_some_and(|unit| u8::try_from(*unit).is_ok_and(|byte| byte.is_ascii_alphanumeric()))
}

fn mask_one(text: Vec<u16>, Fingerprint { length, hash, plain }: &Fingerprint) -> Vec<u16> {
    if !(1..=text.len()).contains(length) {
        return text;
    }
    let weight = BASE.wrapping_pow(*length as u32);
    let (mut masked, mut copied, mut rolling) = (Vec::new(), 0, 0i32);
    for (last, unit) in text.iter().enumerate() {
        let leaving = last.checked_sub(*length).map_or(0, |first| i32::from(text[first]).wrapping_mul(weight));
        rolling = rolling.wrapping_mul(BASE).wrapping_add(i32::from(*unit)).wrapping_sub(leaving);
        let Some(start) = (last + 1).checked_sub(*length).filter(|start| rolling == *hash && *start >= copied) else {
            continue;
        };
        if !plain || !(is_in_word(text[..start].last()) || is_in_word(text.get(last + 1))) {
            masked.extend(text[copied..start].iter().copied().chain(MASK.encode_utf16()));
            copied = last + 1;
        }
    }
    masked.extend(&text[copied..]);
    masked
}

pub fn mask_entered(text: &str, fingerprints: &[Fingerprint]) -> String {
    // One value may hold another.
    let mut longest_first: Vec<_> = fingerprints.iter().collect();
    longest_first.sort_by_key(|fingerprint| std::cmp::Reverse(fingerprint.length));
    String::from_utf16_lossy(&longest_first.into_iter().fold(text.encode_utf16().collect(), mask_one))
}
