//! `aiti url`

use std::process::ExitCode;

use serde_json::json;

use crate::client::BridgeLocator;

#[derive(clap::Args)]
pub struct Args {
    /// Print {url, mcpUrl}
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args, locator: BridgeLocator) -> anyhow::Result<ExitCode> {
    let bridge = locator.join_or_start().await?;
    let url = format!("{}/t/{}", bridge.url, bridge.agent_token);
    super::tell(&url, &json!({ "url": url, "mcpUrl": format!("{url}/mcp") }), args.json);
    Ok(ExitCode::SUCCESS)
}
