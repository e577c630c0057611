//! `aiti doctor`

use std::process::ExitCode;

use crate::{client::Place, setup::doctor};

#[derive(clap::Args)]
pub struct Args {
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args, place: Place) -> anyhow::Result<ExitCode> {
    let report = doctor::examine(&place).await;
    super::setup::show(&report, args.json, report.ok)
}
