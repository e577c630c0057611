use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, duplex, split};

use super::*;

struct FixedAnswer {
    permits: bool,
    heard: Mutex<String>,
}

impl Listener for FixedAnswer {
    fn update(&self, update: Update) {
        if let Update::Text(piece) = update {
            self.heard.lock().push_str(piece);
        }
    }

    async fn permits(&self, _: &Value, _: bool) -> bool {
        tokio::task::yield_now().await;
        self.permits
    }
}

/// Asks for a permission on each prompt, then says the answer that it got.
async fn scripted_agent(stream: DuplexStream) {
    let (input, mut output) = split(stream);
    let (mut lines, mut prompt_id) = (BufReader::new(input).lines(), Value::Null);
    while let Some(line) = lines.next_line().await.unwrap() {
        let message: Value = serde_json::from_str(&line).unwrap();
        let replies = match text(&message["method"]) {
            "initialize" => vec![json!({ "id": message["id"], "result": { "protocolVersion": 1 } })],
            "session/new" => vec![json!({ "id": message["id"], "result": { "sessionId": "s" } })],
            "session/prompt" => {
                prompt_id = message["id"].clone();
                let options =
                    ["allow_once", "reject_once"].map(|kind| json!({ "optionId": kind, "name": kind, "kind": kind }));
                let params = json!({ "sessionId": "s", "toolCall": { "toolCallId": "1" }, "options": options });
                vec![json!({ "id": "ask", "method": "session/request_permission", "params": params })]
            }
            _ => {
                let content = json!({ "type": "text", "text": message["result"]["outcome"]["optionId"] });
                let update = json!({ "sessionUpdate": "agent_message_chunk", "content": content });
                vec![
                    json!({ "method": "session/update", "params": { "sessionId": "s", "update": update } }),
                    json!({ "id": prompt_id, "result": { "stopReason": "end_turn" } }),
                ]
            }
        };
        for mut reply in replies {
            reply["jsonrpc"] = "2.0".into();
            output.write_all(format!("{reply}\n").as_bytes()).await.unwrap();
        }
    }
}

async fn prompt_twice(permits: bool) -> String {
    let (ours, theirs) = duplex(4096);
    tokio::spawn(scripted_agent(theirs));
    let (from_agent, to_agent) = split(ours);
    let listener = FixedAnswer { permits, heard: Mutex::default() };
    let talk = async |connection: Connection| {
        let session = connection.new_session(Path::new("/"), None).await?;
        Ok([session.prompt("one".into()).await?, session.prompt("two".into()).await?])
    };
    assert_eq!(connect(to_agent, from_agent, &listener, talk).await.unwrap(), [StopReason::EndTurn; 2]);
    listener.heard.into_inner()
}

#[tokio::test]
async fn one_process_holds_several_sessions_of_several_turns() {
    let [allowing, rejecting] = [true, false].map(|permits| tokio::spawn(prompt_twice(permits)));
    assert_eq!(allowing.await.unwrap(), "allow_once".repeat(2));
    assert_eq!(rejecting.await.unwrap(), "reject_once".repeat(2));
}
