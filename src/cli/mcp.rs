//! `aiti mcp`

use std::{path::PathBuf, process::ExitCode};

use crate::{client::Place, server::mcp::stdio};

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder [default: the repository around the working directory]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// A bridge that runs elsewhere, as AITI_BRIDGE_URL names one
    #[arg(long)]
    url: Option<String>,
}

pub async fn run(args: Args, place: Place) -> anyhow::Result<ExitCode> {
    stdio::serve(Place { url: args.url.or(place.url.clone()), ..place }, super::project(args.project)?).await?;
    Ok(ExitCode::SUCCESS)
}
