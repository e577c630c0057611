//! `aiti join`: how a dev server's plugin gets a bridge. Its standard input takes the server's output.

use std::{path::PathBuf, process::ExitCode};

use serde_json::json;

use tokio::io::AsyncReadExt;

use crate::{
    client::{BridgeLocator, ProjectClaim},
    dev_server::Collector,
    project::Project,
};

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
        let claim = ProjectClaim { locator: locator.clone(), origin, root: root.clone(), server_port: None };
        let made = claim.make().await?;
        tokio::spawn(claim.keep(Some(made)));
    }
    let tell = |url: &str| super::say(json!({ "url": url }).to_string());
    tell(&bridge.url);
    let collector = Collector::start(locator.clone(), Project::new(root));
    let read_output = async {
        let (intake, mut input, mut chunk) = (collector.intake(), tokio::io::stdin(), vec![0; 64 << 10]);
        while let Ok(length @ 1..) = input.read(&mut chunk).await {
            intake.add(&chunk[..length]);
        }
    };
    tokio::select! {
        never = locator.keep_running(bridge, tell) => match never {},
        () = read_output => {}
    }
    collector.finish().await;
    Ok(ExitCode::SUCCESS)
}
