//! `aiti hook`: an agent runs this before each prompt, and what it prints goes to the model.

use std::{
    env,
    io::{self, Read},
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use anyhow::Result;
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    client::{self, Bridge, BridgeLocator},
    files, limits,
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

/// It never fails and starts no bridge: the prompt matters more, and the messages stay in the inbox.
pub async fn run(args: Args, locator: BridgeLocator) -> Result<ExitCode> {
    let event = args.agent.prompt_event();
    let input =
        event.and_then(|_| io::read_to_string(io::stdin().take(limits::BODY_BYTES as u64)).ok()).unwrap_or_default();
    let input: Value = serde_json::from_slice(&mended_json(input.as_bytes())).unwrap_or_default();
    // Some editors run Claude Code's hooks too, under event names of their own, and drop the output.
    let foreign = event.is_some_and(|event| input["hook_event_name"] != event);
    if foreign || env::var_os("AITI_TASK_ID").is_some() {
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
    let listed = client::json(bridge.agent(Method::GET, "/bridge/agents")).await?;
    let mut sessions: Vec<&Value> = list(&listed["agents"])
        .filter(|session| session["registered"] == true && session["task"] != true)
        .filter(|session| {
            session["agentId"].as_str().is_some_and(|id| id.split(['-', '_']).any(|word| word == agent.to_string()))
        })
        .filter(|session| session["cwd"].as_str().and_then(|cwd| project_of(cwd.as_ref())) == project)
        .collect();
    if sessions.iter().any(|session| session["online"] == true) {
        sessions.retain(|session| session["online"] == true);
    } else {
        // The agent is still starting, and will take the lowest slot.
        sessions.sort_by_key(|session| session["agentKey"].as_str());
        sessions.truncate(1);
    }
    let mut unread = Vec::new();
    for session in &sessions {
        unread.extend(unread_ids(&bridge, session).await?);
    }
    Ok(match sessions[..] {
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

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

async fn unread_ids(bridge: &Bridge, session: &Value) -> Result<Vec<Value>> {
    let request = bridge.agent(Method::GET, "/bridge/inbox-status").query(&[("agentId", &session["agentKey"])]);
    let inbox = client::json(request).await?;
    Ok(list(&inbox["messages"])
        .filter(|message| message["status"] == "pending")
        .map(|message| message["id"].clone())
        .collect())
}

async fn take(bridge: &Bridge, session: &Value, unread: &[Value]) -> Result<String> {
    let call = json!({ "tool": "aiti_inbox", "agentKey": session["agentKey"] });
    let reply = client::json(bridge.agent(Method::POST, "/bridge/agent/tools/call").json(&call)).await?;
    let inbox: Value = serde_json::from_str(reply["result"].as_str().unwrap_or_default())?;
    let messages: Vec<String> = list(&inbox["messages"])
        .filter(|message| unread.contains(&message["id"]))
        .map(|message| {
            format!("{} {}:\n{}", message["kind"], message["id"], message["text"].as_str().unwrap_or_default())
        })
        .collect();
    let all = messages.join("\n\n");
    let whole = messages.len() == unread.len() && all.len() <= ROOM_BYTES;
    Ok(format!(
        "These messages came from the user's aiti cockpit. The user sees a reply to them once the aiti_inbox tool \
         is called with ack: {{ids, summary}}.{}\n\n{}",
        if whole { "" } else { " Not all of it fits here: aiti_inbox returns the rest." },
        &all[..all.floor_char_boundary(ROOM_BYTES)]
    ))
}
