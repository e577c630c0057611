//! `aiti status`

use std::process::ExitCode;

use reqwest::Method;
use serde_json::json;

use super::{say, tell};
use crate::{
    client::{self, BridgeLocator, Unresponsive},
    protocol::{AgentKind, BridgeStatus},
};

#[derive(clap::Args)]
pub struct Args {
    /// Print the state as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args, locator: BridgeLocator) -> anyhow::Result<ExitCode> {
    let found = locator.find().await;
    if let Some(unresponsive) = found.as_ref().err().and_then(|error| error.downcast_ref::<Unresponsive>()) {
        let suspended = matches!(unresponsive, Unresponsive::Suspended { .. });
        let facts = json!({ "running": true, "answering": false, "suspended": suspended, "pid": unresponsive.pid() });
        tell(&unresponsive.to_string(), &facts, args.json);
        return Ok(ExitCode::FAILURE);
    }
    let Some(bridge) = found? else {
        tell("No bridge is running. Start one with `aiti serve`.", &json!({ "running": false }), args.json);
        return Ok(ExitCode::FAILURE);
    };
    let mut status = client::json(bridge.owner(Method::GET, "/bridge/status")).await?;
    status["running"] = json!(true);
    if args.json {
        say(status.to_string());
        return Ok(ExitCode::SUCCESS);
    }
    let BridgeStatus { version, pid, data_dir, mut pages, mut agents, open_questions, .. } =
        serde_json::from_value(status)?;
    pages.retain(|page| page.active);
    agents.retain(|agent| agent.present);
    let line = |text: String| say(text.replace('\n', " "));
    line(format!("aiti {version} at {} (pid {pid}), data in {data_dir}", bridge.url));
    say(format!("\nPages: {}", pages.len()));
    for page in pages {
        line(format!("  {}  {}  {}  {}", page.page_id, page.url, json!(page.title), page.device_label));
    }
    say(format!("Agents: {}", agents.len()));
    for agent in agents {
        let state = match agent.kind {
            AgentKind::Conversation if agent.online => "running",
            AgentKind::Conversation => "starts on Send",
            _ if agent.listening => "listening",
            _ => "not listening",
        };
        let cwd = agent.cwd.as_deref().unwrap_or("-");
        line(format!("  {}  {cwd}  {state}, {} open", agent.agent_key, agent.inbox_pending));
    }
    say(format!("Open questions: {open_questions}"));
    Ok(ExitCode::SUCCESS)
}
