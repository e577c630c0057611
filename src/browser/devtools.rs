//! A client of the DevTools protocol, over the browser's pipe: JSON messages that each end with a NUL.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader},
    sync::{mpsc, oneshot},
};

use crate::{
    fault::{Fallible, Fault, Kind},
    text::mend_surrogates,
};

const ANSWER_TIME: Duration = Duration::from_secs(40);
/// The launcher records the console, and a page may log without end.
const UNREAD_EVENT: &[u8] = br#"{"method":"Runtime.consoleAPICalled""#;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Message {
    id: Option<u64>,
    result: Value,
    error: Option<Value>,
    pub method: String,
    pub params: Value,
    pub session_id: Option<String>,
}

impl Message {
    /// A text among an event's parameters, by its JSON pointer. A missing one is empty.
    pub fn text(&self, pointer: &str) -> &str {
        self.params.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
    }
}

struct Awaited {
    session: Option<String>,
    answer: oneshot::Sender<Message>,
}

#[derive(Default)]
struct Commands {
    last_id: u64,
    awaited: HashMap<u64, Awaited>,
}

/// Sends commands to the browser itself, or to one of its targets.
#[derive(Clone)]
pub struct Session {
    pub id: Option<String>,
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    commands: Arc<Mutex<Commands>>,
}

/// Carries the messages of every session. Once it is dropped, each command fails.
pub struct Connection {
    outgoing: mpsc::UnboundedReceiver<Vec<u8>>,
    commands: Arc<Mutex<Commands>>,
}

/// Commands wait in the connection until it is served.
pub fn connect() -> (Session, Connection) {
    let ((sender, outgoing), commands) = (mpsc::unbounded_channel(), Arc::<Mutex<Commands>>::default());
    (Session { id: None, outgoing: sender, commands: commands.clone() }, Connection { outgoing, commands })
}

impl Session {
    pub fn of_target(&self, id: &str) -> Self {
        Self { id: Some(id.into()), ..self.clone() }
    }

    /// The command is queued by this call, so commands keep their order however their answers are awaited.
    pub fn send(&self, method: &'static str, params: Value) -> impl Future<Output = Fallible<Value>> + use<> {
        let (answer, answered) = oneshot::channel();
        let mut commands = self.commands.lock();
        commands.last_id += 1;
        let id = commands.last_id;
        let mut message = json!({ "id": id, "method": method });
        message["params"] = params;
        if let Some(session) = &self.id {
            message["sessionId"] = json!(session);
        }
        if self.outgoing.send(format!("{message}\0").into_bytes()).is_ok() {
            commands.awaited.insert(id, Awaited { session: self.id.clone(), answer });
        }
        async move {
            let failed = |cause: &str| Kind::Unavailable.because(format!("aiti's browser {cause}."));
            match tokio::time::timeout(ANSWER_TIME, answered).await {
                Ok(Ok(Message { error: None, result, .. })) => Ok(result),
                Ok(Ok(Message { error: Some(error), .. })) => {
                    Err(failed(&format!("refused {method}: {}", error["message"].as_str().unwrap_or_default())))
                }
                Ok(Err(_)) => Err(closed()),
                Err(_) => Err(failed(&format!("did not answer {method}. The page is busy or still loading"))),
            }
        }
    }

    /// For a command whose answer nobody needs.
    pub fn tell(&self, method: &'static str, params: Value) {
        drop(self.send(method, params));
    }
}

pub fn closed() -> Fault {
    Kind::PageGone.because("The tab of aiti's browser has closed. Open another with page_open.")
}

impl Connection {
    /// Returns when the browser closes the pipe. `on_event` runs before any later answer is seen, and must not block.
    pub async fn serve(
        mut self,
        mut input: impl AsyncWrite + Unpin,
        output: impl AsyncRead + Unpin,
        mut on_event: impl FnMut(Message),
    ) {
        let write = async {
            while let Some(message) = self.outgoing.recv().await
                && input.write_all(&message).await.is_ok()
            {}
        };
        let read = async {
            let mut messages = BufReader::with_capacity(1 << 16, output).split(0);
            while let Ok(Some(mut bytes)) = messages.next_segment().await {
                if bytes.starts_with(UNREAD_EVENT) {
                    continue;
                }
                mend_surrogates(&mut bytes);
                let Ok(message) = serde_json::from_slice::<Message>(&bytes) else { continue };
                if let Some(id) = message.id {
                    if let Some(awaited) = self.commands.lock().awaited.remove(&id) {
                        let _ = awaited.answer.send(message);
                    }
                    continue;
                }
                if message.method == "Target.detachedFromTarget" {
                    let gone = Some(message.text("/sessionId"));
                    self.commands.lock().awaited.retain(|_, awaited| awaited.session.as_deref() != gone);
                }
                on_event(message);
            }
        };
        tokio::select! { () = write => {} () = read => {} }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.outgoing.close();
        self.commands.lock().awaited.clear();
    }
}
