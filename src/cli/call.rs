//! `aiti call`

use std::{io::Read, process::ExitCode};

use anyhow::{Context, ensure};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    client::{self, Place},
    hub::agents::slot_key,
    limits,
    text::mended_json,
};

#[derive(clap::Args)]
pub struct Args {
    /// Such as page_snapshot; an unknown name lists them all
    tool: String,
    /// The arguments as a JSON object; - reads them from stdin
    #[arg(value_name = "JSON", default_value = "{}")]
    arguments: String,
}

pub async fn run(args: Args, place: Place) -> anyhow::Result<ExitCode> {
    let text = if args.arguments == "-" { read_input()? } else { args.arguments.into_bytes() };
    let arguments: Value = serde_json::from_slice(&mended_json(&text)).context(
        r#"The arguments are not JSON of at most 128 levels. Quote them for your shell, like '{"query":"total"}'"#,
    )?;
    let (bridge, project) = (place.join_or_start().await?, super::project(None)?);
    let body = json!({ "agentKey": slot_key("shell", Some(&project), 1), "cwd": project, "tool": args.tool, "args": arguments });
    let answer = client::json(bridge.agent(Method::POST, "/bridge/agent/tools/call").json(&body)).await?;
    super::say(answer["result"].as_str().unwrap_or_default());
    Ok(if answer["isError"] == true { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn read_input() -> anyhow::Result<Vec<u8>> {
    let mut input = Vec::new();
    std::io::stdin().take(limits::BODY_BYTES as u64 + 1).read_to_end(&mut input).context("Cannot read the input")?;
    ensure!(input.len() <= limits::BODY_BYTES, "A request may have at most 16 MiB. Send less at a time.");
    Ok(input)
}
