//! `aiti mcp`

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use crate::{client::BridgeLocator, server::mcp::stdio};

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder [default: the repository around the working directory]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// A bridge that runs elsewhere, as AITI_BRIDGE_URL names one
    #[arg(long)]
    url: Option<String>,
}

pub async fn run(args: Args, locator: BridgeLocator) -> anyhow::Result<ExitCode> {
    // An editor with no folder open passes its placeholder unexpanded, or starts us in the home folder.
    let root = super::project(args.project.filter(|folder| folder.is_dir()))?;
    let anywhere = is_anywhere(root.as_ref());
    stdio::serve(BridgeLocator { url: args.url.or(locator.url.clone()), ..locator }, (!anywhere).then_some(root))
        .await?;
    Ok(ExitCode::SUCCESS)
}

/// The top of the disk and the home folder are no project.
pub fn is_anywhere(folder: &Path) -> bool {
    folder.parent().is_none() || etcetera::home_dir().is_ok_and(|home| home == folder)
}
