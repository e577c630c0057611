//! `aiti join`: how a dev server's plugin gets a bridge.

use std::{path::PathBuf, process::ExitCode, time::Duration};

use reqwest::Method;
use serde_json::json;

use crate::client::{self, Place};

const CHECK: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Args {
    /// An origin at which the project's pages are served
    #[arg(long)]
    origin: Vec<String>,
    /// The project's folder
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
}

pub async fn run(args: Args, mut place: Place) -> anyhow::Result<ExitCode> {
    let (root, bridge) = (super::project(args.root)?, place.join_or_start().await?);
    for origin in args.origin {
        client::json(bridge.owner(Method::POST, "/bridge/sites/project").json(&json!({ "origin": origin, "root": root }))).await?;
    }
    super::say(json!({ "url": bridge.url }).to_string());
    // The pages have this port in their script tag.
    place.port = url::Url::parse(&bridge.url)?.port().unwrap_or(place.port);
    let keep = async {
        loop {
            tokio::time::sleep(CHECK).await;
            if let Err(error) = place.join_or_start().await {
                break error;
            }
        }
    };
    let (mut input, mut nowhere) = (tokio::io::stdin(), tokio::io::sink());
    tokio::select! { error = keep => Err(error), _ = tokio::io::copy(&mut input, &mut nowhere) => Ok(ExitCode::SUCCESS) }
}
