//! `aiti setup`

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Context, Result, ensure};
use clap::{
    ValueEnum,
    builder::{PossibleValue, PossibleValuesParser},
};
use serde_json::json;

use crate::{
    client::BridgeLocator,
    setup::{
        agents::Agent,
        connect::{self, SetupRequest},
        files::{self, FileSet},
        openclaw::{self, Plugin},
    },
};

#[derive(clap::Args)]
pub struct Args {
    /// Agents to connect, or one target whose files to write [default: every installed agent]
    #[arg(value_name = "TARGET", value_delimiter = ',', value_parser = targets())]
    targets: Vec<String>,
    /// Write the target's ready-to-load files into this folder, and change no config
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Take out what setup added
    #[arg(long, conflicts_with = "out")]
    remove: bool,
    /// Leave out the hook that attaches cockpit messages to the next prompt
    #[arg(long)]
    no_hooks: bool,
    #[command(flatten)]
    entry: EntryFlags,
}

#[derive(clap::Args)]
pub struct EntryFlags {
    /// Edit this config file alone
    #[arg(long, value_name = "PATH")]
    mcp_config: Option<PathBuf>,
    /// The name of the server's entry
    #[arg(long)]
    name: Option<String>,
    /// Show the changes and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Report as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Bundle {
    Openclaw,
    OpenclawMacp,
    Extension,
    Static,
    Vite,
}

fn targets() -> PossibleValuesParser {
    let agents = Agent::value_variants().iter().filter_map(ValueEnum::to_possible_value);
    let bundles = Bundle::value_variants().iter().filter_map(ValueEnum::to_possible_value);
    PossibleValuesParser::new(agents.chain(bundles).collect::<Vec<PossibleValue>>())
}

pub async fn run(args: Args, locator: BridgeLocator) -> Result<ExitCode> {
    if let Some(bundle) = args.targets.iter().find_map(|target| Bundle::from_str(target, false).ok()) {
        ensure!(args.targets.len() == 1, "openclaw, openclaw-macp, extension, static and vite are each set up alone.");
        return write_bundle(bundle, args, locator).await;
    }
    ensure!(args.out.is_none(), "--out needs one of these targets: openclaw, openclaw-macp, extension, static, vite.");
    let agents = args.targets.iter().filter_map(|target| Agent::from_str(target, false).ok()).collect();
    let json = args.entry.json;
    let request = SetupRequest { hooks: !args.no_hooks, ..args.entry.request(agents, "aiti", args.remove) };
    let report = connect::run(&request, &locator)?;
    super::show(&report, json, report.ok)
}

async fn write_bundle(bundle: Bundle, args: Args, locator: BridgeLocator) -> Result<ExitCode> {
    let Args { targets, out, remove, entry, .. } = args;
    let target = &targets[0];
    ensure!(!entry.any_for_agents(), "--mcp-config and --name are for agents' configs. Leave them out for `{target}`.");
    let files = |kind| {
        let out =
            out.as_ref().with_context(|| format!("`aiti setup {target}` only writes files. Give it --out DIR."))?;
        if entry.dry_run {
            return Ok(format!("Would write the {target} files to {}.", out.display()));
        }
        files::write(kind, out)
    };
    let options = || {
        let tools = crate::tools::definitions();
        openclaw::Options { out: out.clone(), dry_run: entry.dry_run, remove, data: locator.data.clone(), tools }
    };
    let message = match bundle {
        Bundle::Openclaw => openclaw::run(Plugin::Adapter, &options()).await?,
        Bundle::OpenclawMacp => openclaw::run(Plugin::Macp, &options()).await?,
        Bundle::Extension => files(FileSet::Extension)?,
        Bundle::Static => files(FileSet::Static)?,
        Bundle::Vite => files(FileSet::Vite)?,
    };
    super::tell(&message, &json!({ "ok": true, "dryRun": entry.dry_run, "message": message }), entry.json);
    Ok(ExitCode::SUCCESS)
}

impl EntryFlags {
    pub fn any_for_agents(&self) -> bool {
        self.mcp_config.is_some() || self.name.is_some()
    }

    pub fn request(self, agents: Vec<Agent>, default_name: &str, remove: bool) -> SetupRequest {
        let name = self.name.unwrap_or_else(|| default_name.into());
        SetupRequest { agents, file: self.mcp_config, name, hooks: true, remove, dry_run: self.dry_run }
    }
}
