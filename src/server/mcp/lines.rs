//! MCP's lines on stdio. Tokio's own stdio hands each read, write and flush to another thread, which a page call would
//! feel. And rmcp drops a line that it cannot parse, which leaves the client waiting, so a line that is not JSON, or
//! breaks a limit, is answered here.

use std::{
    io::{self, BufRead, Cursor, Read, Write},
    pin::Pin,
    task::{Context, Poll},
};

use futures_util::stream;
use rmcp::{
    ErrorData, RoleServer,
    model::RequestId,
    transport::{Transport, async_rw::AsyncRwTransport},
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{io::AsyncWrite, sync::mpsc};
use tokio_util::{io::StreamReader, sync::CancellationToken};

use super::complete;
use crate::{limits, server::json::parse, text::mend_surrogates};

/// A line longer than this is never held whole. It goes on in pieces, and rmcp refuses it as invalid.
const HELD_BYTES: u64 = 2 * limits::BODY_BYTES as u64;

/// `ended` fires when the client closes standard input.
pub fn stdio(ended: CancellationToken) -> impl Transport<RoleServer, Error = io::Error> {
    let (lines, mut received) = mpsc::channel(1);
    std::thread::spawn(move || {
        let _ = read_lines(lines);
        ended.cancel();
    });
    let input = StreamReader::new(stream::poll_fn(move |context| received.poll_recv(context)));
    AsyncRwTransport::new(input, Output).with_max_line_length(limits::BODY_BYTES)
}

fn read_lines(lines: mpsc::Sender<io::Result<Cursor<Vec<u8>>>>) -> anyhow::Result<()> {
    let mut within_long_line = false;
    loop {
        let mut line = Vec::new();
        if io::stdin().lock().take(HELD_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let goes_on = line.len() as u64 == HELD_BYTES && !line.ends_with(b"\n");
        let is_piece = std::mem::replace(&mut within_long_line, goes_on) || goes_on;
        match if is_piece || line.trim_ascii().is_empty() { Ok(line) } else { vetted(line) } {
            Ok(line) => lines.blocking_send(Ok(Cursor::new(line)))?,
            Err(refusal) => io::stdout().write_all(format!("{refusal}\n").as_bytes())?,
        }
    }
}

/// The line as rmcp is to read it, or the answer that refuses it.
fn vetted(mut line: Vec<u8>) -> Result<Vec<u8>, Value> {
    #[derive(Deserialize)]
    struct Request {
        id: Option<RequestId>,
    }
    mend_surrogates(&mut line);
    let mut message = parse(&line).map_err(|fault| {
        // Fields that are skipped have no limit on nesting.
        let (id, error) = match serde_json::from_slice(&line) {
            Ok(Request { id }) => (id, ErrorData::invalid_request(fault.message, None)),
            Err(_) => (None, ErrorData::parse_error(fault.message, None)),
        };
        json!({ "jsonrpc": "2.0", "id": id, "error": error })
    })?;
    complete(&mut message);
    Ok(format!("{message}\n").into_bytes())
}

/// Writes each message whole, so that a refusal never lands inside one.
struct Output;

impl AsyncWrite for Output {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Poll::Ready(io::stdout().write_all(bytes).map(|()| bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(io::stdout().flush())
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.poll_flush(context)
    }
}
