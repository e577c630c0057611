//! `aiti setup`, and the `--register-*` flags that do the same job.

use std::{fmt::Display, path::PathBuf, process::ExitCode};

use anyhow::{Context, Result, ensure};
use clap::{
    ValueEnum,
    builder::{PossibleValue, PossibleValuesParser},
};
use serde::Serialize;

use crate::{
    client::Place,
    setup::{
        agents::Agent,
        connect::{self, Request},
        files::{self, Target},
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
struct EntryFlags {
    /// Edit this config file alone
    #[arg(long, value_name = "PATH")]
    mcp_config: Option<PathBuf>,
    /// The name of the server's entry
    #[arg(long)]
    name: Option<String>,
    /// Show the changes and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Report as JSON
    #[arg(long)]
    json: bool,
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

pub async fn run(args: Args, place: Place) -> Result<ExitCode> {
    if let Some(bundle) = args.targets.iter().find_map(|target| Bundle::from_str(target, false).ok()) {
        ensure!(args.targets.len() == 1, "openclaw, openclaw-macp, extension, static and vite are each set up alone.");
        return write_bundle(bundle, args, place).await;
    }
    ensure!(args.out.is_none(), "--out needs one of these targets: openclaw, openclaw-macp, extension, static, vite.");
    let agents = args.targets.iter().filter_map(|target| Agent::from_str(target, false).ok()).collect();
    let json = args.entry.json;
    let request = Request { hooks: !args.no_hooks, ..args.entry.request(agents, "aiti", args.remove) };
    let report = connect::run(&request, &place)?;
    show(&report, json, report.ok)
}

async fn write_bundle(bundle: Bundle, args: Args, place: Place) -> Result<ExitCode> {
    let Args { targets, out, remove, entry, .. } = args;
    let target = &targets[0];
    let for_agents = entry.mcp_config.is_some() || entry.name.is_some() || entry.json;
    ensure!(!for_agents, "--mcp-config, --name and --json are for agents' configs. Leave them out for `{target}`.");
    let files = |kind| {
        let out =
            out.as_ref().with_context(|| format!("`aiti setup {target}` only writes files. Give it --out DIR."))?;
        if entry.dry_run {
            println!("Would write the {target} files to {}.", out.display());
            return Ok(());
        }
        files::write(kind, out)
    };
    let options = || {
        let tools = crate::tools::definitions();
        openclaw::Options { out: out.clone(), dry_run: entry.dry_run, remove, data: place.data.clone(), tools }
    };
    match bundle {
        Bundle::Openclaw => openclaw::run(Plugin::Adapter, &options()).await?,
        Bundle::OpenclawMacp => openclaw::run(Plugin::Macp, &options()).await?,
        Bundle::Extension => files(Target::Extension)?,
        Bundle::Static => files(Target::Static)?,
        Bundle::Vite => files(Target::Vite)?,
    }
    Ok(ExitCode::SUCCESS)
}

impl EntryFlags {
    fn request(self, agents: Vec<Agent>, default_name: &str, remove: bool) -> Request {
        let name = self.name.unwrap_or_else(|| default_name.into());
        Request { agents, file: self.mcp_config, name, hooks: true, remove, dry_run: self.dry_run }
    }
}

pub fn show(report: &(impl Display + Serialize), json: bool, ok: bool) -> Result<ExitCode> {
    super::say(if json { serde_json::to_string_pretty(report)? } else { report.to_string() }.trim_end());
    Ok(if ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

#[derive(clap::Args)]
#[command(next_help_heading = "Other spellings of `aiti setup`")]
#[command(group(clap::ArgGroup::new("registration")))]
pub struct RegisterFlags {
    /// Connect agents, with an entry named aiti-devtools
    #[arg(long, group = "registration", value_name = "AGENTS", num_args = 0..=1, value_delimiter = ',', hide_possible_values = true)]
    register_mcp: Option<Vec<Agent>>,
    /// Take that entry out
    #[arg(long, group = "registration", value_name = "AGENTS", num_args = 0..=1, value_delimiter = ',', hide_possible_values = true)]
    unregister_mcp: Option<Vec<Agent>>,
    /// Connect agents, with an entry named aiti
    #[arg(long, group = "registration", value_name = "AGENTS", num_args = 0..=1, value_delimiter = ',', hide_possible_values = true)]
    register_shim: Option<Vec<Agent>>,
    /// Take that entry out
    #[arg(long, group = "registration", value_name = "AGENTS", num_args = 0..=1, value_delimiter = ',', hide_possible_values = true)]
    unregister_shim: Option<Vec<Agent>>,
    #[command(flatten)]
    entry: EntryFlags,
}

impl RegisterFlags {
    /// The agents, the entry's name, and whether to remove it.
    fn wanted(&self) -> Option<(Vec<Agent>, &'static str, bool)> {
        let flags = [
            (&self.register_mcp, "aiti-devtools", false),
            (&self.unregister_mcp, "aiti-devtools", true),
            (&self.register_shim, "aiti", false),
            (&self.unregister_shim, "aiti", true),
        ];
        flags.into_iter().find_map(|(agents, name, remove)| Some((agents.clone()?, name, remove)))
    }

    pub fn given(&self) -> bool {
        self.wanted().is_some()
    }

    pub fn lacks_action(&self) -> bool {
        let EntryFlags { mcp_config, name, dry_run, json } = &self.entry;
        !self.given() && (mcp_config.is_some() || name.is_some() || *dry_run || *json)
    }
}

pub async fn register(flags: RegisterFlags, place: Place) -> Result<ExitCode> {
    let (agents, name, remove) = flags.wanted().context("Pass --register-mcp or --register-shim.")?;
    let json = flags.entry.json;
    let report = connect::run(&flags.entry.request(agents, name, remove), &place)?;
    show(&report, json, report.ok)
}
