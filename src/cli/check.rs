//! `aiti check`: replays, lists and exports a project's checks. It needs no running bridge.

mod app;
mod run;

use std::{
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, ensure};
use serde_json::json;

use super::say;
use crate::{
    checks::{Folder, playwright},
    client::BridgeLocator,
    text::{explain, printable},
};

/// Status 1 says that a check failed, so nothing else may end with it.
const EXIT_CODE_WHEN_UNKNOWN: u8 = 2;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// The folder that holds .aiti/checks [default: the nearest one, within the repository]
    #[arg(long, global = true, value_name = "DIR")]
    project: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Replay checks in aiti's browser; exits 0 if all pass, 1 if one fails, else 2
    Run(run::Args),
    /// Show the project's checks
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Write a check as a @playwright/test file
    Export {
        /// The check, as `aiti check list` names it
        name: String,
        /// The file to write, such as tests/cart.spec.ts
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        /// Replace a file that is there
        #[arg(long)]
        force: bool,
    },
}

pub async fn run(Args { command, project }: Args, locator: BridgeLocator) -> anyhow::Result<ExitCode> {
    let done = async {
        let folder = match project {
            Some(_) => Folder { root: super::project(project)?.into() },
            None => Folder::around(&std::env::current_dir()?),
        };
        match command {
            Command::Run(args) => run::run(args, &folder, &locator).await,
            Command::List { json } => Ok(list(&folder, json)),
            Command::Export { name, out, force } => export(&folder, &name, &out, force),
        }
    };
    Ok(done.await.unwrap_or_else(|error| {
        eprintln!("aiti: {}", printable(&explain(&error)));
        EXIT_CODE_WHEN_UNKNOWN.into()
    }))
}

fn no_checks(folder: &Folder) -> String {
    format!(
        "There are no checks in {}. Write one there as NAME.json, or have an agent call page_check.",
        folder.path().display()
    )
}

fn list(folder: &Folder, as_json: bool) -> ExitCode {
    let plans: Vec<_> = folder.names().into_iter().map(|name| (folder.plan(&name), name)).collect();
    if as_json {
        let rows = plans.iter().map(|(plan, name)| match plan {
            Ok(plan) => json!({ "name": name, "title": plan.check.title, "path": plan.check.path, "steps": plan.check.steps.len(), "digest": plan.digest() }),
            Err(fault) => json!({ "name": name, "error": fault.message }),
        });
        say(format!("{:#}", json!({ "checks": rows.collect::<Vec<_>>() })));
    } else if plans.is_empty() {
        say(no_checks(folder));
    } else {
        let width = plans.iter().map(|(_, name)| name.chars().count()).max().unwrap_or_default();
        for (plan, name) in &plans {
            say(match plan {
                Ok(plan) => format!("{name:width$}  {}  ({})", plan.check.title, plan.check.path),
                Err(fault) => format!("{name:width$}  broken: {fault}"),
            });
        }
    }
    if plans.iter().all(|(plan, _)| plan.is_ok()) { ExitCode::SUCCESS } else { EXIT_CODE_WHEN_UNKNOWN.into() }
}

fn export(folder: &Folder, name: &str, out: &Path, force: bool) -> anyhow::Result<ExitCode> {
    let typed =
        out.extension().is_some_and(|extension| matches!(extension.to_str(), Some("ts" | "mts" | "cts" | "tsx")));
    let code = playwright::export(&folder.plan(name)?, typed)?;
    let shown = out.display();
    let would_lose =
        out.is_file() && fs::read(out).is_ok_and(|present| !present.is_empty() && present != code.as_bytes());
    ensure!(force || !would_lose, "{shown} holds something else. Choose another file, or replace it with --force.");
    write_file(out, &code)?;
    say(format!("Wrote {shown}. Its URLs are relative, so set `use.baseURL` in Playwright's config."));
    Ok(ExitCode::SUCCESS)
}

fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> anyhow::Result<()> {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, contents));
    written.with_context(|| format!("Cannot write {}", path.display()))
}
