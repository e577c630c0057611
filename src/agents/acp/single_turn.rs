//! One prompt to an ACP agent with nobody to ask: a permission is granted by the agent's bounds alone.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use anyhow::{Context, bail};
use serde_json::json;
use tokio::sync::mpsc;

use super::{
    Event, PermissionRequest, PromptPart, ToolCall, calls, client::Connection, command_line::CommandLine,
    failures::Blame, lines::OtherOutput, quirks,
};
use crate::{
    agents::{AgentOptions, Turn},
    limits,
    process::{Afterwards, Exit, keep_tail},
    protocol::{SettingCategory, StopReason, ToolStatus},
};

#[derive(Debug, PartialEq)]
pub struct AcpAgent {
    pub command_line: String,
    /// Stands in for the name that an agent need not give when it is greeted.
    pub presumed_name: String,
}

/// Starts the agent, and ends it when its turn is over. `turn` is filled in also when this fails.
pub async fn run(agent: &AcpAgent, options: &AgentOptions<'_>, prompt: &str, turn: &mut Turn) -> anyhow::Result<Exit> {
    let CommandLine { variables, program, arguments } = CommandLine::parse(&agent.command_line)?;
    turn.agent = program.clone();
    let mut command = options.runner.command(&program)?;
    command.args(arguments).envs(variables);
    quirks::configure_for_task(options, &mut command)?;
    let mut listener = TurnListener {
        options,
        turn,
        open_calls: HashMap::new(),
        logged_calls: HashSet::new(),
        refused_calls: HashSet::new(),
    };
    let mut name_and_session = None;
    let ((sender, mut events), other_output) = (mpsc::unbounded_channel(), Arc::new(OtherOutput::default()));
    let talk = async |stdin, stdout| {
        let ask = async {
            let connection = Connection::open(stdin, stdout, sender, other_output.clone()).await?;
            let name =
                connection.greet().await?.agent_info.map_or_else(|| agent.presumed_name.clone(), |info| info.name);
            let session = quirks::open_task_session(&connection, &name, options).await?;
            name_and_session = Some((name, session.id.clone()));
            if let Some(model) = options.model {
                let setting = session.setting(SettingCategory::Model);
                let setting =
                    setting.context("it offers no choice of model. Leave out --model, and set it in the agent")?;
                session.change_setting(&setting.id, model).await?;
            }
            session.prompt(vec![PromptPart::Text(options.with_system_prompt(prompt))], Blame::unknown("it"));
            loop {
                tokio::select! {
                    biased;
                    // The line may have reported an edit, which undo would then take for the user's.
                    _ = other_output.overlong_line.wait() => bail!("it exceeded the line length of 16 MiB"),
                    Some(event) = events.recv() => match event {
                        Event::TurnEnded(Ok(StopReason::EndTurn)) => return Ok(()),
                        Event::TurnEnded(Ok(other)) => bail!("it stopped for the reason {}", json!(other)),
                        Event::TurnEnded(Err(failure)) => bail!("{}\n{}", failure.message, failure.output),
                        other => listener.take(other),
                    },
                    () = connection.closed() => bail!("it ended before its turn did"),
                }
            }
        };
        let outcome: anyhow::Result<()> = ask.await;
        listener.turn.finished = outcome.is_ok();
        listener.turn.error = outcome.err().map(|error| error.to_string());
        Afterwards::End
    };
    let exit = options.runner.converse(command, talk).await;
    listener.count_open_calls();
    if let Some((name, session_id)) = name_and_session {
        quirks::read_transcript(&name, &session_id, options, turn).await;
    }
    let exit = exit?;
    if let Some(error) = &mut turn.error {
        // Some agents give the cause only as their last message.
        let answer = if error.contains(turn.answer.trim()) { "" } else { &turn.answer };
        *error = [error, answer, &exit.last_output].map(|part| part.trim()).join("\n").trim().into();
    }
    Ok(exit)
}

struct TurnListener<'a> {
    options: &'a AgentOptions<'a>,
    turn: &'a mut Turn,
    open_calls: HashMap<String, ToolCall>,
    logged_calls: HashSet<String>,
    refused_calls: HashSet<String>,
}

impl TurnListener<'_> {
    fn take(&mut self, event: Event) {
        match event {
            Event::Text(piece) => {
                self.options.log.stream(&piece);
                keep_tail(&mut self.turn.answer, &piece, limits::MESSAGE_BYTES);
            }
            Event::Call(call) => self.take_call(call),
            Event::Permission(request) => self.decide(request),
            _ => {}
        }
    }

    fn take_call(&mut self, call: ToolCall) {
        self.open_calls.remove(&call.id);
        if self.logged_calls.insert(call.id.clone()) {
            self.options.log.action(&call.title);
            self.turn.answer.clear();
        }
        if let Some(what) = quirks::refused_unasked(&call) {
            self.turn.refused.get_or_insert(what);
        }
        if call.is_over() {
            self.count(&call);
        } else {
            self.open_calls.insert(call.id.clone(), call);
        }
    }

    fn decide(&mut self, request: PermissionRequest) {
        let call = &request.call;
        if !self.options.confined || (request.can_allow_once && calls::is_within(&self.options.bounds(), call)) {
            return request.allow();
        }
        self.refused_calls.insert(call.id.clone());
        let what: Vec<_> = [call.title.as_str()].into_iter().chain(call.paths()).collect();
        self.turn.refused = Some(what.join(" "));
        request.reject();
    }

    /// Notes what a call did to the files, once its description is as whole as it will get.
    fn count(&mut self, call: &ToolCall) {
        if !self.refused_calls.remove(&call.id) {
            self.turn.calls.started(&call.id, calls::effect_of(call));
        }
        if call.status == ToolStatus::Failed {
            self.turn.calls.failed(&call.id);
        }
    }

    fn count_open_calls(mut self) {
        std::mem::take(&mut self.open_calls).values().for_each(|call| self.count(call));
        // The protocol does not oblige an agent to report its calls, so silence proves nothing.
        if !self.turn.calls.has_edits() {
            self.turn.calls.note_gap();
        }
    }
}
