//! `aiti generate`: what `scripts/generate` writes, and tests compare.

use std::process::ExitCode;

use crate::{
    conversations::changes,
    protocol,
    server::routes,
    tasks,
    tools::{self, reference},
};

#[derive(clap::Args)]
pub struct Args {
    what: Generated,
}

#[derive(Clone, clap::ValueEnum)]
enum Generated {
    Types,
    Tools,
    Routes,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let text = match args.what {
        Generated::Types => {
            protocol::typescript() + &tools::command_types() + &tasks::cockpit::typescript() + &changes::typescript()
        }
        Generated::Tools => reference::markdown(),
        Generated::Routes => routes::listing().to_string(),
    };
    super::say(text.trim_end());
    Ok(ExitCode::SUCCESS)
}
