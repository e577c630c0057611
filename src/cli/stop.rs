//! `aiti stop`

use std::process::ExitCode;

use serde_json::json;

use crate::client::BridgeLocator;

#[derive(clap::Args)]
pub struct Args {
    /// Print {stopped}, which is false if no bridge was running
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args, locator: BridgeLocator) -> anyhow::Result<ExitCode> {
    locator.resume();
    let bridge = locator.find().await?;
    if let Some(bridge) = &bridge {
        locator.stop(bridge).await?;
    }
    let words = if bridge.is_some() { "The bridge has stopped." } else { "No bridge is running." };
    super::tell(words, &json!({ "stopped": bridge.is_some() }), args.json);
    Ok(ExitCode::SUCCESS)
}
