//! MCP's lines on stdio. Tokio's own stdio hands each read, write and flush to another thread, which a page call would
//! feel. And rmcp drops a line that it cannot parse, which leaves the client waiting, so a request that breaks a limit
//! is answered here.

use std::{
    io::{self, BufRead, Cursor, Read, Write},
    pin::Pin,
    task::{Context, Poll},
};

use futures_util::stream;
use rmcp::{
    ErrorData, RoleServer,
    model::{RequestId, ServerJsonRpcMessage},
    transport::{Transport, async_rw::AsyncRwTransport},
};
use serde::Deserialize;
use serde_json::json;
use tokio::{io::AsyncWrite, sync::mpsc};
use tokio_util::{io::StreamReader, sync::CancellationToken};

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
    loop {
        let mut line = Vec::new();
        if io::stdin().lock().take(HELD_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        mend_surrogates(&mut line);
        match refusal(&line) {
            Some(refusal) => io::stdout().write_all(format!("{}\n", json!(refusal)).as_bytes())?,
            None => lines.blocking_send(Ok(Cursor::new(line)))?,
        }
    }
}

fn refusal(line: &[u8]) -> Option<ServerJsonRpcMessage> {
    #[derive(Deserialize)]
    struct Request {
        id: RequestId,
    }
    let fault = parse(line).err()?;
    // Fields that are skipped have no limit on nesting.
    let Request { id } = serde_json::from_slice(line).ok()?;
    Some(ServerJsonRpcMessage::error(ErrorData::invalid_request(fault.message, None), Some(id)))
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
