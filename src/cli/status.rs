//! `aiti status`

use std::process::ExitCode;

use reqwest::Method;
use serde_json::{Value, json};

use super::{say, tell};
use crate::client::{self, BridgeLocator, Unresponsive};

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
    let text = |value: &Value| value.as_str().unwrap_or("-").replace('\n', " ");
    let rows = |list: &str, flag: &'static str| {
        status[list].as_array().into_iter().flatten().filter(move |row| row[flag] == true)
    };
    say(format!(
        "aiti {} at {} (pid {}), data in {}",
        text(&status["version"]),
        bridge.url,
        status["pid"],
        text(&status["dataDir"])
    ));
    say(format!("\nPages: {}", rows("pages", "active").count()));
    for page in rows("pages", "active") {
        say(format!(
            "  {}  {}  {}  {}",
            text(&page["pageId"]),
            text(&page["url"]),
            page["title"],
            text(&page["deviceLabel"])
        ));
    }
    say(format!("Agents: {}", rows("agents", "present").count()));
    for agent in rows("agents", "present") {
        let listening = if agent["listening"] == true { "listening" } else { "not listening" };
        say(format!(
            "  {}  {}  {listening}, {} open",
            text(&agent["agentKey"]),
            text(&agent["cwd"]),
            agent["inboxPending"]
        ));
    }
    say(format!("Open questions: {}", status["openQuestions"]));
    Ok(ExitCode::SUCCESS)
}
