//! The one place that reads a task's `dispatch`, `runtime` and `command` together.

use super::template;
use crate::{
    agents::{CodingAgent, acp::AcpAgent},
    tasks::{Dispatch, Queue, Task, task::given},
};

pub const DEFAULT_AGENT: &str = CodingAgent::Codex.name();

#[derive(Debug, PartialEq)]
pub enum Runtime {
    /// The task's own shell command.
    Shell(String),
    /// The queue's `command_template`, still to be filled in.
    Template(String),
    Agent(CodingAgent),
    Acp(AcpAgent),
    /// The task is claimed all the same, and fails with this reason.
    Unusable {
        name: String,
        why: String,
    },
}

impl Runtime {
    /// Fails only if the task needs `config.json`, and that is broken.
    pub fn of(task: &Task, queue: &Queue) -> anyhow::Result<Self> {
        let name = given(&task.runtime);
        Ok(match (task.dispatch, name, given(&task.command)) {
            (Some(Dispatch::Acp), _, command) => {
                let program = name.unwrap_or(DEFAULT_AGENT);
                let usual = CodingAgent::named(program).and_then(CodingAgent::acp_command_line);
                let command_line = command.or(usual).unwrap_or(program).into();
                Self::Acp(AcpAgent { command_line, presumed_name: name.unwrap_or_default().into() })
            }
            (Some(Dispatch::Pi), ..) => Self::Agent(CodingAgent::Pi),
            (None | Some(Dispatch::Exec), _, Some(command)) | (_, None | Some("exec"), Some(command)) => {
                Self::Shell(command.into())
            }
            (Some(Dispatch::Exec), ..) | (_, Some("exec"), _) => match template::configured(queue)? {
                Some(template) => Self::Template(template),
                None => Self::Unusable { name: "exec".into(), why: "An exec task needs a `command`.".into() },
            },
            (None, ..) => template::configured(queue)?.map_or_else(|| Self::agent(name), Self::Template),
            (Some(Dispatch::Yolo), ..) => Self::agent(name),
        })
    }

    fn agent(name: Option<&str>) -> Self {
        let name = name.unwrap_or(DEFAULT_AGENT);
        CodingAgent::named(name).map_or_else(|| Self::Unusable { name: name.into(), why: unknown(name) }, Self::Agent)
    }

    /// The `runtime` of the task's result. With ACP, the task's own stands.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Shell(_) | Self::Template(_) => Some("exec"),
            Self::Agent(agent) => Some(agent.name()),
            Self::Acp(_) => None,
            Self::Unusable { name, .. } => Some(name),
        }
    }
}

/// Why a task with this runtime would fail here, if it would.
pub fn objection(name: &str) -> Option<String> {
    (name != "exec" && CodingAgent::named(name).is_none()).then(|| unknown(name))
}

fn unknown(name: &str) -> String {
    let known = CodingAgent::ALL.map(CodingAgent::name).join(", ");
    format!("There is no runtime `{name}`. Use {known} or exec, or the dispatch acp for another agent.")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn dispatch_runtime_and_command_resolve_to_one_runtime() {
        let acp =
            |line: &str, name: &str| Runtime::Acp(AcpAgent { command_line: line.into(), presumed_name: name.into() });
        let (shell, template) = (|| Runtime::Shell("ls".into()), || Runtime::Template("work".into()));
        for (mut fields, has_template, expected) in [
            (json!({}), false, Runtime::Agent(CodingAgent::Codex)),
            (json!({ "runtime": "claude", "command": " " }), false, Runtime::Agent(CodingAgent::Claude)),
            (json!({ "runtime": "claude" }), true, template()),
            (json!({ "runtime": "claude", "command": "ls" }), true, shell()),
            (json!({ "dispatch": "exec" }), true, template()),
            (json!({ "dispatch": "yolo", "command": "ls" }), false, shell()),
            (json!({ "dispatch": "yolo", "runtime": "pi", "command": "ls" }), true, Runtime::Agent(CodingAgent::Pi)),
            (json!({ "dispatch": "pi", "runtime": "exec", "command": "ls" }), false, Runtime::Agent(CodingAgent::Pi)),
            (json!({ "dispatch": "acp" }), true, acp("codex-acp", "")),
            (json!({ "dispatch": "acp", "runtime": "other" }), false, acp("other", "other")),
            (json!({ "dispatch": "acp", "runtime": "claude", "command": "ls" }), false, acp("ls", "claude")),
            (json!({ "runtime": "other" }), false, Runtime::Unusable { name: "other".into(), why: unknown("other") }),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let config = json!({ "worker": { "command_template": has_template.then_some("work") } });
            std::fs::write(folder.path().join("config.json"), config.to_string()).unwrap();
            let queue = Queue::new(folder.path(), Some(folder.path())).unwrap();
            fields["id"] = "t".into();
            assert_eq!(
                Runtime::of(&serde_json::from_value(fields.clone()).unwrap(), &queue).unwrap(),
                expected,
                "{fields}"
            );
        }
    }
}
