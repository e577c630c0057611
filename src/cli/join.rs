//! `aiti join`: how a dev server's plugin gets a bridge.

use std::{path::PathBuf, process::ExitCode};

use serde_json::json;

use crate::client::{BridgeLocator, ProjectClaim};

#[derive(clap::Args)]
pub struct Args {
    /// An origin at which the project's pages are served
    #[arg(long)]
    origin: Vec<String>,
    /// The project's folder
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
}

pub async fn run(args: Args, locator: BridgeLocator) -> anyhow::Result<ExitCode> {
    let (root, bridge) = (super::project(args.root)?, locator.join_or_start().await?);
    for origin in args.origin {
        let claim = ProjectClaim { locator: locator.clone(), origin, root: root.clone() };
        let made = claim.make().await?;
        tokio::spawn(claim.keep(Some(made)));
    }
    let tell = |url: &str| super::say(json!({ "url": url }).to_string());
    tell(&bridge.url);
    let (mut input, mut nowhere) = (tokio::io::stdin(), tokio::io::sink());
    tokio::select! {
        never = locator.keep_running(bridge, tell) => match never {},
        _ = tokio::io::copy(&mut input, &mut nowhere) => Ok(ExitCode::SUCCESS),
    }
}
