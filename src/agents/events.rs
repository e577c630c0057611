//! Following an agent by its events. Its exit code is not enough, since several agents exit 0 on failure.

use serde_json::Value;
use tokio::process::Command;

use super::{AgentOptions, Log, tool_calls::ToolCalls};
use crate::{
    process::{Exit, Stopped},
    text::{clip, mended_json},
};

/// opencode asks again without end, and each request is paid for.
const MOST_BROKEN_STEPS: u32 = 5;

/// What an agent's events say about its work on one prompt.
#[derive(Default)]
pub struct Turn {
    /// The agent's name in messages.
    pub agent: String,
    /// The last event said that the turn ended well.
    pub finished: bool,
    pub error: Option<String>,
    /// A call for which the agent was refused permission.
    pub refused: Option<String>,
    /// The first thing that codex's sandbox stopped.
    pub stopped_by_sandbox: Option<String>,
    pub answer: String,
    pub calls: ToolCalls,
    /// The calls as the agent's own transcript has them, which may say more than its events.
    pub transcript_calls: ToolCalls,
    /// Answers of the model that broke off, in a row.
    pub(super) broken_steps: u32,
}

/// A field of an event; empty if it is missing or no string.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Runs an agent that takes `--model`, reads its prompt from standard input and prints an event a line.
pub async fn follow_events(
    options: &AgentOptions<'_>,
    agent: &str,
    mut command: Command,
    prompt: &str,
    turn: &mut Turn,
    mut read_event: impl FnMut(&Value, &mut Turn, &dyn Log),
) -> anyhow::Result<Exit> {
    turn.agent = agent.into();
    if let Some(model) = options.model {
        anyhow::ensure!(!model.starts_with('-'), "`{model}` is not the name of a model.");
        command.args(["--model", model]);
    }
    let take_line = |line: &str| {
        match serde_json::from_slice(&mended_json(line.as_bytes())) {
            Ok(event @ Value::Object(_)) => read_event(&event, turn, options.log),
            _ => {
                // An event that is cut, or too long to be read as one line.
                if line.starts_with('{') {
                    turn.calls.note_gap();
                }
                options.log.line(&clip(line, 2000));
            }
        }
        if turn.broken_steps >= MOST_BROKEN_STEPS {
            let message = format!("{agent} failed: the model's answer broke off {MOST_BROKEN_STEPS} times in a row.");
            let _ = options.runner.stop.set(Stopped(message));
        }
    };
    let exit = options.runner.feed(command, prompt, take_line).await?;
    turn.finished &= exit.code == 0;
    Ok(exit)
}
