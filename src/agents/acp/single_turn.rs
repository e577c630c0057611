//! One prompt to an ACP agent with nobody to ask: a permission is granted by the agent's bounds alone.

use std::collections::{HashMap, HashSet};

use agent_client_protocol::v1::schema::StopReason;
use anyhow::Context;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{
    calls,
    client::{self, Connection, Listener, Update},
    quirks,
};
use crate::{
    agents::{AgentOptions, Turn, events::text},
    limits,
    process::{Afterwards, Exit, keep_tail},
};

#[derive(Debug, PartialEq)]
pub struct AcpAgent {
    pub command_line: String,
    /// Stands in for the name that an agent need not give when it is greeted.
    pub presumed_name: String,
}

/// Starts the agent, and ends it when its turn is over. `turn` is filled in also when this fails.
pub async fn run(agent: &AcpAgent, options: &AgentOptions<'_>, prompt: &str, turn: &mut Turn) -> anyhow::Result<Exit> {
    let line = &agent.command_line;
    let words = shlex::split(line).unwrap_or_default();
    let (program, args) =
        words.split_first().with_context(|| format!("`{line}` is not a command line. Check its quotes."))?;
    turn.agent = program.clone();
    let mut command = options.runner.command(program)?;
    command.args(args);
    quirks::configure(options, &mut command)?;
    let listener = TurnListener {
        options,
        state: Mutex::new(TurnState { turn, open_calls: HashMap::new(), refused_calls: HashSet::new() }),
    };
    let mut name_and_session = None;
    let ask = async |connection: Connection| {
        let name = connection.agent_name.as_ref().unwrap_or(&agent.presumed_name);
        let session = quirks::open_session(&connection, name, options).await?;
        name_and_session = Some((name.clone(), session.id()));
        if let Some(model) = options.model {
            session.set_model(model).await?;
        }
        session.prompt(options.with_system_prompt(prompt)).await
    };
    let talk = async |stdin, stdout| {
        let stop_reason = client::connect(stdin, stdout, &listener, ask).await;
        let turn = &mut listener.state.lock().turn;
        match stop_reason {
            Ok(StopReason::EndTurn) => turn.finished = true,
            Ok(other) => turn.error = Some(format!("it stopped for the reason {}", json!(other))),
            Err(error) => turn.error = Some(error.to_string()),
        }
        Afterwards::End
    };
    let exit = options.runner.converse(command, talk).await;
    listener.state.into_inner().count_open_calls();
    if let Some((name, session_id)) = name_and_session {
        quirks::read_transcript(&name, &session_id, options, turn).await;
    }
    let exit = exit?;
    if let Some(error) = &mut turn.error {
        // Some agents give the cause only as their last message.
        *error = [error, &turn.answer, &exit.last_output].map(|part| part.trim()).join("\n").trim().into();
    }
    Ok(exit)
}

struct TurnListener<'a> {
    options: &'a AgentOptions<'a>,
    state: Mutex<TurnState<'a>>,
}

struct TurnState<'a> {
    turn: &'a mut Turn,
    /// By id. An update or a request for permission carries only the fields that changed.
    open_calls: HashMap<String, Value>,
    refused_calls: HashSet<String>,
}

impl Listener for TurnListener<'_> {
    fn update(&self, update: Update) {
        let mut state = self.state.lock();
        match update {
            Update::Text(piece) => {
                self.options.log.stream(piece);
                keep_tail(&mut state.turn.answer, piece, limits::MESSAGE_BYTES);
            }
            Update::CallStarted(call) => {
                self.options.log.action(text(&state.merge(call)["title"]));
                state.turn.answer.clear();
            }
            Update::CallChanged(changes) => {
                if let Some(what) = quirks::refused_unasked(&state.merge(changes)) {
                    state.turn.refused.get_or_insert(what);
                }
            }
            Update::Other(update) if quirks::is_model_error(update) => {
                state.turn.error = Some("the model returned an error".into());
            }
            Update::Other(_) => {}
        }
    }

    async fn permits(&self, changes: &Value, can_allow_once: bool) -> bool {
        let mut state = self.state.lock();
        let call = state.merge(changes);
        let is_permitted =
            !self.options.confined || (can_allow_once && calls::is_within(&self.options.bounds(), &call));
        if !is_permitted {
            state.refused_calls.insert(text(&call["toolCallId"]).into());
            let what: Vec<_> = [text(&call["title"])].into_iter().chain(calls::paths_of(&call)).collect();
            state.turn.refused = Some(what.join(" "));
        }
        is_permitted
    }
}

impl TurnState<'_> {
    /// Returns the call as it stands after these changes.
    fn merge(&mut self, changes: &Value) -> Value {
        let id = text(&changes["toolCallId"]);
        let mut call = self.open_calls.remove(id).unwrap_or_default();
        for (key, value) in changes.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            call[key] = value.clone();
        }
        if ["completed", "failed"].contains(&text(&call["status"])) {
            self.count(&call);
        } else {
            self.open_calls.insert(id.into(), call.clone());
        }
        call
    }

    /// Notes what a call did to the files, once its description is as whole as it will get.
    fn count(&mut self, call: &Value) {
        let id = text(&call["toolCallId"]);
        if !self.refused_calls.remove(id) {
            self.turn.calls.started(id, calls::effect_of(call));
        }
        if call["status"] == "failed" {
            self.turn.calls.failed(id);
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
