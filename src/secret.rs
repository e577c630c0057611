//! Random ids, credentials, and their comparison.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

/// 32 characters that cannot be mistaken for one another, five bits each.
const ALPHABET: &[u8; 32] = b"abcdefghijkmnpqrstuvwxyz23456789";

fn draw(alphabet: &[u8], length: usize) -> String {
    let mut bytes = vec![0; length];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes.iter().map(|byte| alphabet[usize::from(*byte) % alphabet.len()] as char).collect()
}

pub fn random(length: usize) -> String {
    draw(ALPHABET, length)
}

pub fn hex(length: usize) -> String {
    draw(b"0123456789abcdef", length)
}

pub fn id() -> String {
    random(12)
}

pub fn token() -> String {
    random(40)
}

/// SHA-256 of the parts, each followed by a line feed, as unpadded base64url.
pub fn digest(parts: &[&str]) -> String {
    let hash = parts.iter().fold(Sha256::new(), |hash, part| hash.chain_update(part).chain_update("\n"));
    BASE64_URL_SAFE_NO_PAD.encode(hash.finalize())
}

/// What a bridge answers to a challenge, to show that it issued the token before a client sends it.
pub fn proof(token: &str, challenge: &str) -> String {
    digest(&["proof", challenge, token])
}

pub fn same(one: &str, other: &str) -> bool {
    one.as_bytes().ct_eq(other.as_bytes()).into()
}
