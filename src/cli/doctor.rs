//! `aiti doctor`

use std::{path::PathBuf, process::ExitCode};

use crate::{client::BridgeLocator, setup::doctor};

#[derive(clap::Args)]
pub struct Args {
    /// Try the command in this config file [default: in each installed agent's own]
    #[arg(long, value_name = "PATH")]
    mcp_config: Option<PathBuf>,
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args, locator: BridgeLocator) -> anyhow::Result<ExitCode> {
    let report = doctor::examine(&locator, args.mcp_config).await?;
    super::show(&report, args.json, report.ok)
}
