//! Putting an agent's failure into words: its cause, and the next step.

use agent_client_protocol::Error;

use super::KnownAgent;
use crate::{
    process::Exit,
    protocol::{
        AgentFailure,
        AgentFailureKind::{AgentError, Crashed, NodeTooOld, NotAcp, SignInNeeded, Unresponsive},
    },
    text::clip,
};

const ERROR_CHARACTERS: usize = 4000;

/// The agent that a failure is about.
#[derive(Clone)]
pub struct Blame {
    pub title: String,
    pub known: Option<KnownAgent>,
}

impl Blame {
    pub fn unknown(title: &str) -> Self {
        Self { title: title.into(), known: None }
    }

    /// An error with which the agent answered a request.
    pub fn for_error(&self, error: &Error) -> AgentFailure {
        let title = &self.title;
        let details = error.data.as_ref().filter(|data| !data.is_null());
        let details = details.map(|data| data.as_str().map_or_else(|| data.to_string(), str::to_owned));
        let words = clip(&format!("{}\n{}", error.message, details.unwrap_or_default()), ERROR_CHARACTERS);
        let failure = if error.code == Error::auth_required().code {
            SignInNeeded
                .because(format!("{title} needs you to sign in. Do that in a terminal, then try again."))
                .with_command(self.known.map(|agent| agent.facts().sign_in))
        } else {
            AgentError.because(format!("{title} answered with an error. Mend what it names, then try again."))
        };
        failure.with_output(&words)
    }

    pub fn for_model_error(&self, last_words: &str) -> AgentFailure {
        let message = format!(
            "{} says that the model returned an error. Check its model and its sign-in, then try again.",
            self.title
        );
        AgentError.because(message).with_output(last_words)
    }

    pub fn for_unknown_ending(&self, answer: &str) -> AgentFailure {
        let message = format!(
            "{} ended the turn without a `stopReason` that aiti knows, so it may not have finished. Check its work.",
            self.title
        );
        AgentError.because(message).with_output(&clip(answer, ERROR_CHARACTERS))
    }

    pub fn for_crash(&self, exit: &Exit) -> AgentFailure {
        let message =
            format!("{} exited with code {}. Mend what its output names, then try again.", self.title, exit.code);
        Crashed.because(message).with_output(&exit.last_output)
    }

    pub fn for_no_acp(&self, output: &str) -> AgentFailure {
        let message = format!(
            "{} did not answer in version 1 of the Agent Client Protocol. Update it, or check its command with `aiti agent list`.",
            self.title
        );
        NotAcp.because(message).with_output(output)
    }

    pub fn for_silence(&self, seconds: u64, output: &str) -> AgentFailure {
        let message = format!(
            "{} did not answer within {seconds} s. Check that it runs in a terminal without asking anything, then try again.",
            self.title
        );
        Unresponsive.because(message).with_output(output)
    }

    /// Replaces the failure of a start, if the login shell's Node explains it. `found` is its major version.
    pub fn unless_old_node(&self, failure: AgentFailure, found: Option<u32>) -> AgentFailure {
        let Some(needed) = self.known.and_then(|agent| agent.facts().node).filter(|needed| found < Some(*needed))
        else {
            return failure;
        };
        let found = found.map_or("none".into(), |major| format!("Node {major}"));
        let message = format!(
            "{} needs Node {needed} or later, and your login shell has {found}. Make a newer one its default, then try again.",
            self.title
        );
        NodeTooOld.because(message).with_output(&failure.output)
    }
}
