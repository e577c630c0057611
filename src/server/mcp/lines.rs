//! MCP's lines on stdio. rmcp drops a line that it cannot parse, which leaves the client waiting, so a request that
//! breaks a limit is answered here.

use std::io::{self, Cursor};

use futures_util::stream;
use rmcp::{
    ErrorData, RoleServer,
    model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage},
    transport::{Transport, async_rw::AsyncRwTransport},
};
use serde::Deserialize;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader, Stdout},
    sync::mpsc,
};
use tokio_util::{io::StreamReader, sync::CancellationToken};

use crate::{limits, server::json};

/// A line longer than this is never held whole. It goes on in pieces, and rmcp refuses it as invalid.
const HELD_BYTES: u64 = 4 * limits::BODY_BYTES as u64;

pub struct Lines {
    inner: AsyncRwTransport<RoleServer, Box<dyn AsyncRead + Send + Unpin>, Stdout>,
    refusals: mpsc::UnboundedReceiver<ServerJsonRpcMessage>,
}

fn refusal(line: &[u8]) -> Option<ServerJsonRpcMessage> {
    #[derive(Deserialize)]
    struct Request {
        id: RequestId,
    }
    let fault = json::parse(line).err()?;
    // Fields that are skipped have no limit on nesting.
    let Request { id } = serde_json::from_slice(line).ok()?;
    Some(ServerJsonRpcMessage::error(ErrorData::invalid_request(fault.message, None), Some(id)))
}

impl Lines {
    /// `ended` fires when the client closes standard input.
    pub fn stdio(ended: CancellationToken) -> Self {
        let (refuse, refusals) = mpsc::unbounded_channel();
        let state = (BufReader::new(tokio::io::stdin()), refuse, ended.drop_guard());
        let passed = stream::try_unfold(state, |mut state| async move {
            let mut line = Vec::new();
            if (&mut state.0).take(HELD_BYTES).read_until(b'\n', &mut line).await? == 0 {
                return io::Result::Ok(None);
            }
            json::mend_surrogates(&mut line);
            if let Some(refusal) = refusal(&line) {
                let _ = state.1.send(refusal);
                line = b"\n".into();
            }
            Ok(Some((Cursor::new(line), state)))
        });
        let input: Box<dyn AsyncRead + Send + Unpin> = Box::new(StreamReader::new(Box::pin(passed)));
        let inner = AsyncRwTransport::new(input, tokio::io::stdout()).with_max_line_length(limits::BODY_BYTES);
        Self { inner, refusals }
    }
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.inner.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            tokio::select! {
                biased;
                Some(refusal) = self.refusals.recv() => drop(tokio::spawn(self.inner.send(refusal))),
                message = self.inner.receive() => return message,
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.inner.close().await
    }
}
