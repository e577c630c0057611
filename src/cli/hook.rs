//! `aiti hook`: an agent runs this before each prompt, and what it prints goes to the model.

use std::{
    io::{self, Read},
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use anyhow::Result;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    client::{self, Bridge, BridgeLocator},
    files, limits,
    protocol::{AgentView, InboxStatus, MessageKind, Status, ToolRequest},
    setup::agents::Agent,
    text::mended_json,
};

const MAX_LOOKUP_TIME: Duration = Duration::from_secs(5);
/// Claude Code swaps hook output of over 10,000 characters for a preview.
const ROOM_BYTES: usize = 8000;

#[derive(clap::Args)]
pub struct Args {
    agent: Agent,
}

/// What the hook reads of `aiti_inbox`'s result.
#[derive(Deserialize)]
struct InboxResult {
    #[serde(default)]
    messages: Vec<InboxMessage>,
}

#[derive(Deserialize)]
struct InboxMessage {
    id: String,
    kind: MessageKind,
    text: String,
}

/// It never fails and starts no bridge: the prompt matters more, and the messages stay in the inbox.
pub async fn run(args: Args, locator: BridgeLocator) -> Result<ExitCode> {
    let event = args.agent.prompt_event();
    let input =
        event.and_then(|_| io::read_to_string(io::stdin().take(limits::BODY_BYTES as u64)).ok()).unwrap_or_default();
    let input: Value = serde_json::from_slice(&mended_json(input.as_bytes())).unwrap_or_default();
    // Some editors run Claude Code's hooks too, under event names of their own, and drop the output.
    let foreign = event.is_some_and(|event| input["hook_event_name"] != event);
    if foreign || crate::agents::is_under_started_agent() {
        return Ok(ExitCode::SUCCESS);
    }
    let folder = input["cwd"].as_str().map(PathBuf::from);
    if let Ok(Ok(Some(text))) = tokio::time::timeout(MAX_LOOKUP_TIME, attachment(args.agent, folder, &locator)).await {
        match event {
            Some(event) => {
                println!("{}", json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": text } }));
            }
            None => println!("{text}"),
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn attachment(agent: Agent, folder: Option<PathBuf>, locator: &BridgeLocator) -> Result<Option<String>> {
    let Some(bridge) = locator.find().await? else { return Ok(None) };
    let project = project_of(&folder.unwrap_or_else(|| ".".into()));
    let mut sessions = bridge.agents().await?;
    sessions.retain(|session| {
        session.registered
            && !session.task
            && session.agent_id.split(['-', '_']).any(|word| word == agent.to_string())
            && session.cwd.as_ref().and_then(|cwd| project_of(cwd.as_ref())) == project
    });
    if sessions.iter().any(|session| session.online) {
        sessions.retain(|session| session.online);
    } else {
        // The agent is still starting, and will take the lowest slot.
        sessions.sort_by(|one, other| one.agent_key.cmp(&other.agent_key));
        sessions.truncate(1);
    }
    let mut unread = Vec::new();
    for session in &sessions {
        unread.extend(unread_ids(&bridge, session).await?);
    }
    Ok(match &sessions[..] {
        _ if unread.is_empty() => None,
        [session] => Some(take(&bridge, session, &unread).await?),
        // A hook cannot tell which session it serves; that session's own tool call can.
        _ => Some(
            "The user may have sent this session a message from the aiti cockpit. The aiti_inbox tool has it.".into(),
        ),
    })
}

/// As `aiti mcp` sees it: an agent that was started in the home folder has no project.
fn project_of(folder: &Path) -> Option<PathBuf> {
    let root = files::project_root(&dunce::canonicalize(folder).unwrap_or_else(|_| folder.into()));
    Some(root).filter(|root| !super::mcp::is_anywhere(root))
}

async fn unread_ids(bridge: &Bridge, session: &AgentView) -> Result<Vec<String>> {
    let request = bridge.agent(Method::GET, "/bridge/inbox-status").query(&[("agentId", &session.agent_key)]);
    let InboxStatus { messages, .. } = client::answer(request).await?;
    Ok(messages.into_iter().filter(|message| message.status == Status::Pending).map(|message| message.id).collect())
}

async fn take(bridge: &Bridge, session: &AgentView, unread: &[String]) -> Result<String> {
    let call = ToolRequest { tool: "aiti_inbox".into(), ..Default::default() };
    let answer = bridge.call_tool(session.agent_key.clone(), call).await?;
    let inbox: InboxResult = serde_json::from_str(&answer.result)?;
    let messages: Vec<String> = inbox
        .messages
        .iter()
        .filter(|message| unread.contains(&message.id))
        .map(|message| format!("{} {}:\n{}", json!(message.kind), json!(message.id), message.text))
        .collect();
    let all = messages.join("\n\n");
    let whole = messages.len() == unread.len() && all.len() <= ROOM_BYTES;
    Ok(format!(
        "These messages came from the user's aiti cockpit. The user sees a reply to them once the aiti_inbox tool \
         is called with ack: {{ids, summary}}.{}{}\n\n{}",
        if whole { "" } else { " Not all of it fits here: aiti_inbox returns the rest." },
        if answer.images.is_empty() { "" } else { " The images are not shown here: call aiti_inbox to see them." },
        &all[..all.floor_char_boundary(ROOM_BYTES)]
    ))
}
