//! Which agent the user wants for a project.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{KnownAgent, command_line::CommandLine};
use crate::fault::{Fallible, Kind};

const LONGEST_NAME: usize = 60;

/// It is stored, so its fields keep their names.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AgentChoice {
    /// Without a command, the name of a `KnownAgent`.
    pub name: String,
    /// A command line that starts an ACP agent. It is split into words as a shell would, but no shell runs it.
    pub command: Option<String>,
}

impl AgentChoice {
    /// A command without a name is named after its program.
    pub fn new(name: Option<&str>, command: Option<&str>) -> Fallible<Self> {
        let line = command.map(CommandLine::parse).transpose()?;
        if let Some(operator) = line.as_ref().and_then(CommandLine::shell_operator) {
            return Err(Kind::Invalid.because(format!(
                "No shell runs the command, so `{operator}` would be an argument. Put it in a script, or in `sh -c '…'`."
            )));
        }
        let program_name = line.as_ref().and_then(|line| Path::new(&line.program).file_stem()?.to_str());
        let name = name.or(program_name).unwrap_or_default().trim();
        let known = KnownAgent::named(name);
        if known.is_none() && command.is_none() {
            let names = KnownAgent::ALL.map(KnownAgent::name).join(", ");
            return Err(Kind::Invalid.because(format!(
                "aiti knows no agent named `{name}`. Choose one of {names}, or give any ACP agent with `aiti agent use --command`."
            )));
        }
        if !(1..=LONGEST_NAME).contains(&name.chars().count()) || name.contains(char::is_control) {
            return Err(
                Kind::Invalid.because(format!("Give the agent a name of 1 to {LONGEST_NAME} characters, on one line."))
            );
        }
        Ok(Self { name: known.map_or(name, |agent| agent.name()).into(), command: command.map(str::to_owned) })
    }

    /// The environment variables that its command sets.
    pub(super) fn variables(&self) -> Vec<(String, String)> {
        self.command.iter().flat_map(|line| CommandLine::parse(line)).flat_map(|line| line.variables).collect()
    }

    pub fn known(&self) -> Option<KnownAgent> {
        KnownAgent::named(&self.name)
    }

    pub fn title(&self) -> &str {
        self.known().map_or(&self.name, |agent| agent.title())
    }
}
