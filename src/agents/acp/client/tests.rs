use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, duplex, split},
    sync::mpsc,
};

use super::*;
use crate::agents::{acp::PermissionRequest, events::text};

fn say(words: &str) -> Value {
    let update = json!({ "sessionUpdate": "agent_message_chunk", "content": { "type": "text", "text": words } });
    json!({ "method": "session/update", "params": { "sessionId": "s", "update": update } })
}

/// Asks for a permission on each prompt, says `asked` without waiting, and then says the answer that it got.
async fn scripted_agent(stream: DuplexStream) {
    let (input, mut output) = split(stream);
    let (mut lines, mut prompt_id) = (BufReader::new(input).lines(), Value::Null);
    output.write_all(b"\xff\xfe\n{\"level\": 1}\nWelcome\n").await.unwrap();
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
                vec![json!({ "id": "ask", "method": "session/request_permission", "params": params }), say("asked ")]
            }
            "session/load" => vec![say("replayed "), json!({ "id": message["id"], "result": null })],
            "session/cancel" => vec![],
            _ => {
                let outcome = &message["result"]["outcome"];
                vec![
                    say(outcome["optionId"].as_str().unwrap_or(text(&outcome["outcome"]))),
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

#[tokio::test]
async fn a_permission_gets_one_answer_and_holds_up_no_later_message() {
    let (ours, theirs) = duplex(4096);
    tokio::spawn(scripted_agent(theirs));
    let ((from_agent, to_agent), (sender, mut events)) = (split(ours), mpsc::unbounded_channel());
    let connection = Connection::open(to_agent, from_agent, sender, Arc::default()).await.unwrap();
    connection.greet().await.unwrap();
    let setup = SessionSetup { cwd: Path::new("/"), mcp_servers: Vec::new(), meta: None };
    let session = connection.load_session("s", &setup).await.unwrap();
    let cancel_then_allow = |request: PermissionRequest| {
        session.cancel();
        request.allow();
    };
    let cases: [(&dyn Fn(PermissionRequest), _); 4] = [
        (&PermissionRequest::allow, "asked allow_once"),
        (&cancel_then_allow, "asked cancelled"),
        (&PermissionRequest::reject, "asked reject_once"),
        (&drop, "asked cancelled"),
    ];
    for (decide, expected) in cases {
        session.prompt(vec![PromptPart::Text("go".into())], Blame::unknown("agent"));
        let (mut heard, mut open) = (String::new(), None);
        loop {
            match events.recv().await.unwrap() {
                Event::Permission(request) => open = Some(request),
                Event::Text(words) => {
                    heard += &words;
                    open.take().map(decide);
                }
                Event::TurnEnded(reason) => break assert_eq!(reason, Ok(StopReason::EndTurn)),
                _ => {}
            }
        }
        assert_eq!(heard, expected);
    }
}
