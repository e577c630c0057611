//! Adds aiti to agents' configs or takes it out, and reports each change.

use std::{fmt, path::PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;

use super::{
    agents::Agent,
    edit::Edit,
    launch::{self, Launch},
};
use crate::client::BridgeLocator;

pub struct SetupRequest {
    /// None means every installed agent.
    pub agents: Vec<Agent>,
    /// Edit this file alone.
    pub file: Option<PathBuf>,
    pub name: String,
    pub hooks: bool,
    pub remove: bool,
    pub dry_run: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SetupReport {
    pub ok: bool,
    dry_run: bool,
    /// Where the binary was copied to, out of a package manager's reach.
    copied_to: Option<PathBuf>,
    files: Vec<FileReport>,
    next_steps: Vec<&'static str>,
}

#[derive(Serialize)]
struct FileReport {
    agent: String,
    path: PathBuf,
    changes: Vec<String>,
    /// Why the file was left alone.
    error: Option<String>,
}

pub fn run(request: &SetupRequest, locator: &BridgeLocator) -> Result<SetupReport> {
    let plain = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_');
    ensure!(!request.name.is_empty() && request.name.chars().all(plain), "--name takes letters, digits, - and _ only.");
    let file = request.file.as_deref().map(std::path::absolute).transpose()?;
    let agents = match (&request.agents[..], &file) {
        ([], Some(file)) => vec![Agent::reading(file)],
        ([], None) => Agent::installed(),
        (named, _) => named.to_vec(),
    };
    ensure!(file.is_none() || agents.len() == 1, "--mcp-config is one agent's file. Name only that agent.");
    ensure!(
        request.remove || !agents.is_empty(),
        "No agent was found. Name one, as in `aiti setup codex`, or name its config file with --mcp-config."
    );

    let launch = Launch::new(locator)?;
    let installs = !request.remove && !request.dry_run;
    if installs {
        launch::stable_program(&locator.data)?;
    }
    let copied_to = (launch::needs_copy() && !request.remove).then(|| launch.program.clone());
    let mut report =
        SetupReport { ok: true, dry_run: request.dry_run, copied_to, files: Vec::new(), next_steps: Vec::new() };
    for agent in agents {
        let edits = match &file {
            Some(file) => vec![agent.server(file, &request.name, &launch)],
            None => user_edits(agent, request, &launch)?,
        };
        let hooked = request.hooks && file.is_none();
        if report.apply(agent, &edits, request) && installs && hooked {
            report.next_steps.extend(agent.next_step());
        }
    }
    if installs && report.files.iter().any(|file| !file.changes.is_empty()) {
        report.next_steps.push("Restart the agent, open your app, and check with `aiti doctor`.");
    }
    Ok(report)
}

fn user_edits(agent: Agent, request: &SetupRequest, launch: &Launch) -> Result<Vec<Edit>> {
    let found = agent.location()?;
    // Entries of all names share the one hook.
    let others = || agent.our_entries(&found.servers).is_ok_and(|ours| ours.keys().any(|name| *name != request.name));
    let hooks = request.hooks && !(request.remove && others());
    let mut edits = vec![agent.server(&found.servers, &request.name, launch)];
    edits.extend(agent.permission(&found.folder, &request.name));
    edits.extend(agent.prompt_hook(&found.folder, launch).filter(|_| hooks));
    Ok(edits)
}

impl SetupReport {
    /// Stops at the agent's first failure, so that no hook is added without its server. True if anything changed.
    fn apply(&mut self, agent: Agent, edits: &[Edit], request: &SetupRequest) -> bool {
        let mut changed = false;
        for edit in edits {
            let earlier = self.files.pop_if(|file| file.path == edit.path);
            let mut changes = earlier.map(|file| file.changes).unwrap_or_default();
            let error = edit.run(request.remove, request.dry_run).map(|made| changes.extend(made)).err();
            let failed = error.is_some();
            changed |= !changes.is_empty();
            let error = error.map(|error| format!("{error:#}"));
            self.files.push(FileReport { agent: agent.to_string(), path: edit.path.clone(), changes, error });
            if failed {
                self.ok = false;
                return false;
            }
        }
        changed
    }
}

impl fmt::Display for SetupReport {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.files.is_empty() {
            writeln!(out, "No agent was found, so there is nothing to remove.")?;
        }
        for FileReport { agent, path, changes, error } in &self.files {
            let idle = if changes.is_empty() && error.is_none() { " (nothing to change)" } else { "" };
            writeln!(out, "{agent}: {}{idle}", path.display())?;
            changes.iter().try_for_each(|change| writeln!(out, "  {change}"))?;
            if let Some(error) = error {
                writeln!(out, "  Left alone: {}. Fix that, then run this again.", error.trim_end_matches('.'))?;
            }
        }
        if let Some(copy) = &self.copied_to {
            writeln!(out, "\nAgents run a copy of aiti, {}. Run setup again after an update.", copy.display())?;
        }
        if self.dry_run {
            writeln!(out, "\nThis was a dry run: nothing was written.")?;
        }
        if !self.next_steps.is_empty() {
            writeln!(out, "\n{}", self.next_steps.join("\n"))?;
        }
        Ok(())
    }
}
