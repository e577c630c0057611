//! What an agent's events add up to.

use std::fmt::Display;

use anyhow::bail;

use super::{Job, UNCONFINED, tool_calls::ToolCalls};
use crate::{limits, tasks::Report, text::clip};

#[derive(Default)]
pub struct Verdict {
    /// The last event said that the turn ended well.
    pub finished: bool,
    pub error: Option<String>,
    pub refused: Option<String>,
    pub answer: String,
    /// Answers of the model that broke off, in a row.
    pub broken_steps: u32,
    pub calls: ToolCalls,
}

impl Verdict {
    pub fn judge(self, job: &Job, agent: &str, report: &mut Report, otherwise: impl Display) -> anyhow::Result<()> {
        report.output = clip(self.answer.trim(), limits::MESSAGE_BYTES);
        if let Some(what) = &self.refused {
            let went_on = self.finished && self.error.is_none() && !report.output.is_empty();
            // Outside a repository, only the agent's events can show that it got any work done.
            if !went_on || (job.queue.repository().is_none() && !self.calls.has_edits()) {
                bail!(self.error.iter().fold(refusal(agent, what), |refusal, error| format!("{refusal}\n{error}")));
            }
            report.blocked = Some(refusal(agent, what));
        }
        match self.error {
            Some(error) => bail!("{agent} failed: {error}"),
            None if self.finished => Ok(()),
            None => bail!("{agent} did not finish its turn. {otherwise}"),
        }
    }
}

pub fn refusal(agent: &str, what: &str) -> String {
    let what = clip(what, 500);
    format!(
        "{agent} was refused a permission: {what}\nTasks are confined; {UNCONFINED}=1 in your environment lifts that."
    )
}
