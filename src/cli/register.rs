//! The `--register-*` flags: other spellings of `aiti setup`.

use std::process::ExitCode;

use anyhow::{Context, Result};

use super::setup::EntryFlags;
use crate::{
    client::BridgeLocator,
    setup::{agents::Agent, connect},
};

#[derive(clap::Args)]
#[command(next_help_heading = "Other spellings of `aiti setup`")]
#[command(group(clap::ArgGroup::new("registration")))]
pub struct Flags {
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

impl Flags {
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
        !self.given() && (self.entry.any_for_agents() || self.entry.dry_run || self.entry.json)
    }
}

pub fn run(flags: Flags, locator: BridgeLocator) -> Result<ExitCode> {
    let (agents, name, remove) = flags.wanted().context("Pass --register-mcp or --register-shim.")?;
    let json = flags.entry.json;
    let report = connect::run(&flags.entry.request(agents, name, remove), &locator)?;
    super::show(&report, json, report.ok)
}
