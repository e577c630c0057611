//! The messages among all that an agent prints.

use std::{io, sync::Arc};

use futures_util::{Stream, stream};
use parking_lot::Mutex;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader},
    sync::SetOnce,
};

use crate::{
    limits,
    process::keep_tail,
    text::{clip, mended_json},
};

const OTHER_OUTPUT_BYTES: usize = 2000;

/// What was no message: a launcher's banner, a log, or the usage text of a program that does not speak ACP.
#[derive(Default)]
pub struct OtherOutput {
    pub tail: Mutex<String>,
    /// Set once a line was skipped for its length.
    pub overlong_line: SetOnce<()>,
}

pub fn messages(
    source: impl AsyncRead + Send + Unpin,
    other: Arc<OtherOutput>,
) -> impl Stream<Item = io::Result<String>> + Send {
    stream::unfold((BufReader::new(source), other), |(mut source, other)| async move {
        let mut is_rest_of_long_line = false;
        loop {
            let mut bytes = Vec::new();
            let read = (&mut source).take(limits::BODY_BYTES as u64).read_until(b'\n', &mut bytes).await;
            let is_cut = read.ok().filter(|length| *length > 0)? == limits::BODY_BYTES && !bytes.ends_with(b"\n");
            if std::mem::replace(&mut is_rest_of_long_line, is_cut) || is_cut {
                let _ = other.overlong_line.set(());
                continue;
            }
            let line = String::from_utf8_lossy(&mended_json(&bytes)).into_owned();
            if line.trim_start().starts_with('{') && line.contains("\"jsonrpc\"") {
                return Some((Ok(line), (source, other)));
            }
            keep_tail(&mut other.tail.lock(), &clip(&line, OTHER_OUTPUT_BYTES / 4), OTHER_OUTPUT_BYTES);
        }
    })
}
