//! What does a task's work: a shell command, or a coding agent.

mod agent;
mod attempt;
mod runtime;
pub mod shell;
mod template;

pub use attempt::Attempt;
pub use runtime::{DEFAULT_AGENT, Runtime, objection};

use super::Report;
use crate::agents::acp;

pub async fn run(runtime: &Runtime, attempt: &Attempt<'_>, report: &mut Report) -> anyhow::Result<()> {
    if let Some(name) = runtime.name() {
        report.runtime = Some(name.into());
    }
    match runtime {
        Runtime::Shell(command) => shell::run(attempt, command, report).await,
        Runtime::Template(template) => shell::run(attempt, &template::command(template, attempt)?, report).await,
        Runtime::Agent(coding_agent) => {
            agent::run(attempt, report, async |options, turn| coding_agent.run(options, attempt.prompt, turn).await)
                .await
        }
        Runtime::Acp(acp_agent) => {
            let judged = agent::run(attempt, report, async |options, turn| {
                acp::run(acp_agent, options, attempt.prompt, turn).await
            })
            .await;
            // aiti itself ends an ACP agent, so its exit code says nothing.
            report.exit_code = None;
            judged
        }
        Runtime::Unusable { why, .. } => anyhow::bail!("{why}"),
    }
}
