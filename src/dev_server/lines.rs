//! Turns the bytes that a program writes to a terminal into lines of plain text.

use std::io::BufRead;

use anstyle_parse::{DefaultCharAccumulator, Params, Parser, Perform};

/// Of one line, with its escapes. It leaves room to recognise a secret that the later cut would halve.
const LINE_BYTES: usize = 16 << 10;

#[derive(Default)]
pub struct LineSplitter {
    unfinished: Vec<u8>,
}

impl LineSplitter {
    /// Gives each line that the bytes finish, unless it is blank.
    pub fn split(&mut self, mut bytes: &[u8], mut take: impl FnMut(String)) {
        while !bytes.is_empty() {
            let rest = bytes;
            let piece = &rest[..bytes.skip_until(b'\n').expect("a slice can be read")];
            self.append(piece);
            if piece.ends_with(b"\n") {
                self.unfinished_text().map(&mut take);
                self.unfinished.clear();
            }
        }
    }

    pub fn unfinished_text(&self) -> Option<String> {
        if let Some(text) = plain(self.unfinished.trim_ascii_end()) {
            return (!text.is_empty()).then(|| text.to_owned());
        }
        // Each line is parsed alone, so an escape that never ends swallows no other.
        let (mut parser, mut screen) = (Parser::<DefaultCharAccumulator>::new(), Row::default());
        String::from_utf8_lossy(&self.unfinished).bytes().for_each(|byte| parser.advance(&mut screen, byte));
        Some(screen.text.trim_end().to_owned()).filter(|text| !text.is_empty())
    }

    fn append(&mut self, mut piece: &[u8]) {
        // A progress bar may draw itself over and over in one line, and only its last state shows.
        if self.unfinished.len() + piece.len() > LINE_BYTES
            && let Some(redraw) = piece.trim_ascii_end().iter().rposition(|byte| *byte == b'\r')
        {
            self.unfinished.clear();
            piece = &piece[redraw..];
        }
        self.unfinished.extend_from_slice(&piece[..piece.len().min(LINE_BYTES - self.unfinished.len())]);
    }
}

/// Most lines of a flood are printable ASCII, and the server waits while a line is parsed.
fn plain(line: &[u8]) -> Option<&str> {
    let mut rest = line;
    while let [b' '..=b'~', after @ ..] = rest {
        rest = after;
    }
    if rest.is_empty() { str::from_utf8(line).ok() } else { None }
}

#[derive(Default)]
struct Row {
    text: String,
    /// The cursor is back at the start, so the next text replaces this.
    returned: bool,
}

impl Perform for Row {
    fn print(&mut self, letter: char) {
        if std::mem::take(&mut self.returned) {
            self.text.clear();
        }
        if letter == '\t' || !letter.is_control() {
            self.text.push(letter);
        }
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\t' => self.print('\t'),
            b'\r' => self.returned = true,
            0x08 => drop(self.text.pop()),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &Params, _: &[u8], _: bool, action: u8) {
        let column = params.iter().flatten().next().copied().unwrap_or(0);
        match action {
            b'G' if column <= 1 => self.returned = true,
            b'G' | b'C' => self.print(' '),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_plain_however_the_bytes_are_cut() {
        let redraws = format!("{}\rdone\r\n", "\r12%".repeat(LINE_BYTES));
        let long = format!("{}\nnext\n", "x".repeat(LINE_BYTES * 3));
        let cases: [(&[u8], &[&str]); 9] = [
            (b"one\r\n\r\n\ttwo\n", &["one", "\ttwo"]),
            (b"\x1b[36mhttp://localhost:\x1b[1m5173\x1b[22m/\x1b[39m\n", &["http://localhost:5173/"]),
            (b"\x1b]8;;http://localhost/\x07link\x1b]8;;\x1b\\\n", &["link"]),
            (b"10%\r100%\r\n-\x1b[1G\x1b[0Kready\n", &["100%", "ready"]),
            (b"\x1b]0;never ended\nnext\n", &["next"]),
            (b"bad \xff\0\nab\x08c\n", &["bad \u{fffd}", "ac"]),
            ("价格 é\n".as_bytes(), &["价格 é"]),
            (redraws.as_bytes(), &["done"]),
            (long.as_bytes(), &[&long[..LINE_BYTES], "next"]),
        ];
        for (bytes, expected) in cases {
            for size in [7, 4096] {
                let (mut splitter, mut lines) = (LineSplitter::default(), Vec::new());
                bytes.chunks(size).for_each(|chunk| splitter.split(chunk, |line| lines.push(line)));
                assert_eq!(lines, expected, "in chunks of {size}");
            }
        }
    }
}
