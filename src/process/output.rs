//! Reading what a program prints, in bounded memory.

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

/// A longer line is passed on in pieces.
const LONGEST_LINE: u64 = 8 << 20;

pub async fn each_line(source: impl AsyncRead + Unpin, mut take: impl FnMut(&str)) {
    let (mut source, mut line) = (BufReader::new(source), Vec::new());
    while (&mut source).take(LONGEST_LINE).read_until(b'\n', &mut line).await.is_ok_and(|length| length > 0) {
        take(&String::from_utf8_lossy(&line));
        line.clear();
    }
}

/// The end of a text that may grow without bound; a cut is marked.
pub fn keep_tail(tail: &mut String, more: &str, limit: usize) {
    tail.push_str(more);
    if tail.len() > limit {
        tail.replace_range(..tail.ceil_char_boundary(tail.len() - limit / 2), "[earlier output cut]\n");
    }
}
