//! Any agent that speaks the Agent Client Protocol on its standard streams.

use std::{
    collections::{HashMap, HashSet},
    io,
};

use agent_client_protocol::{
    Agent, Client, Lines, UntypedMessage, on_receive_notification, on_receive_request,
    schema::ProtocolVersion,
    v1::{
        ConnectionTo,
        schema::{
            ContentBlock, Implementation, InitializeRequest, NewSessionRequest, PermissionOptionKind, PromptRequest,
            RequestPermissionOutcome, RequestPermissionRequest, RequestPermissionResponse, SelectedPermissionOutcome,
            SetSessionConfigOptionRequest, SetSessionModeRequest, StopReason, TextContent,
        },
    },
};
use anyhow::Context;
use futures_util::{SinkExt, TryStreamExt};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::process::{ChildStdin, ChildStdout};
use tokio_util::codec::{FramedRead, FramedWrite, LinesCodec};

use super::{DEFAULT, Job, Verdict, acp_calls, bounds::Bounds, claude, codex, confined, opencode, text};
use crate::{
    VERSION, limits,
    tasks::{
        Report,
        process::{Afterwards, keep_tail},
        task::given,
    },
    text::mended_json,
};

/// What the agent has said so far.
#[derive(Default)]
struct Turn {
    verdict: Verdict,
    /// The open tool calls by id. An update or a request for permission carries only the fields that changed.
    calls: HashMap<String, Value>,
    refused_calls: HashSet<String>,
    /// codex-acp's session, which is a thread of codex.
    codex_thread: Option<String>,
}

pub async fn run(job: &Job<'_>, report: &mut Report) -> anyhow::Result<()> {
    let line = given(&job.task.command).unwrap_or(match given(&job.task.runtime).unwrap_or(DEFAULT) {
        "codex" => "codex-acp",
        "claude" => "claude-agent-acp",
        "opencode" => "opencode acp",
        other => other,
    });
    let words = shlex::split(line).unwrap_or_default();
    let (program, args) =
        words.split_first().with_context(|| format!("`{line}` is not a command line. Check its quotes."))?;
    let mut command = job.command(program)?;
    command.args(args);
    // The protocol cannot confine an agent that does not ask. These are the settings of two that we know.
    // In `workspace-write`, codex-acp would write anywhere under /tmp unasked; in `read-only` it asks for each edit.
    command.env("INITIAL_AGENT_MODE", if confined() { "read-only" } else { "agent-full-access" });
    opencode::configure(job, &mut command)?;
    let turn = Mutex::new(Turn::default());
    let talk = async |stdin, stdout| {
        let outcome = converse(job, &turn, stdin, stdout).await;
        let verdict = &mut turn.lock().verdict;
        match outcome {
            Ok(StopReason::EndTurn) => verdict.finished = true,
            Ok(other) => verdict.error = Some(format!("it stopped for the reason {}", json!(other))),
            Err(error) => verdict.error = Some(error.to_string()),
        }
        Afterwards::End
    };
    let ended = job.converse(command, talk).await;
    let mut turn = turn.into_inner();
    turn.count_open_calls();
    let Turn { mut verdict, codex_thread, .. } = turn;
    verdict.calls.report(job.folder, &mut report.reported_edits);
    codex::read_transcript(job, codex_thread.as_deref(), report).await;
    let ended = ended?;
    if let Some(error) = &mut verdict.error {
        // Some agents give the cause only as their last message.
        *error = [error, &verdict.answer, &ended.last_words].map(|part| part.trim()).join("\n").trim().into();
    }
    verdict.judge(job, program, report, ended)
}

async fn converse(
    job: &Job<'_>,
    turn: &Mutex<Turn>,
    stdin: ChildStdin,
    stdout: ChildStdout,
) -> anyhow::Result<StopReason> {
    let outgoing = SinkExt::<String>::sink_map_err(FramedWrite::new(stdin, LinesCodec::new()), io::Error::other);
    let incoming =
        FramedRead::new(stdout, LinesCodec::new_with_max_length(limits::BODY_BYTES)).map_err(io::Error::other);
    // Launchers and shims print a banner now and then.
    let incoming = incoming.try_filter(|line| std::future::ready(line.trim_start().starts_with('{')));
    let incoming = incoming.map_ok(|line| String::from_utf8_lossy(&mended_json(line.as_bytes())).into_owned());
    Client
        .v1()
        .on_receive_notification(
            // Untyped, since agents add kinds of update that the crate does not know.
            async |notification: UntypedMessage, _| {
                turn.lock().read_update(job, &notification.params["update"]);
                Ok(())
            },
            on_receive_notification!(),
        )
        .on_receive_request(
            async |request: RequestPermissionRequest, responder, _| {
                responder.respond(RequestPermissionResponse::new(turn.lock().decide(job, &request)))
            },
            on_receive_request!(),
        )
        .connect_with(Lines::new(outgoing, incoming), async |agent: ConnectionTo<Agent>| {
            Ok(prompt(job, turn, &agent).await)
        })
        .await?
}

async fn prompt(job: &Job<'_>, turn: &Mutex<Turn>, agent: &ConnectionTo<Agent>) -> anyhow::Result<StopReason> {
    let greeting = InitializeRequest::new(ProtocolVersion::V1).client_info(Implementation::new("aiti", VERSION));
    let known_as = agent.send_request(greeting).block_task().await?.agent_info;
    let name = known_as.map_or_else(|| job.task.runtime.clone().unwrap_or_default(), |agent| agent.name);
    let is_confined_claude = confined() && name.contains("claude");
    let meta = is_confined_claude.then(|| claude::acp_session_meta(job)).transpose()?;
    let session = agent.send_request(NewSessionRequest::new(job.folder).meta(meta)).block_task().await?;
    if name.contains("codex") {
        turn.lock().codex_thread = Some(session.session_id.to_string());
    }
    // claude-agent-acp takes its first mode from the project's settings, and only in `default` does it ask.
    if is_confined_claude && session.modes.as_ref().is_some_and(|modes| json!(modes.current_mode_id) != "default") {
        agent.send_request(SetSessionModeRequest::new(session.session_id.clone(), "default")).block_task().await?;
    }
    if let Some(model) = given(&job.task.model) {
        let mut options = session.config_options.iter().flatten();
        let option = options.find(|option| json!(option.category) == "model" || json!(option.id) == "model");
        let option = option.context("it offers no choice of model. Leave out --model, and set it in the agent")?;
        let choice = SetSessionConfigOptionRequest::new(session.session_id.clone(), option.id.clone(), model);
        agent.send_request(choice).block_task().await?;
    }
    let prompt = vec![ContentBlock::Text(TextContent::new(job.prompt_with_instructions()))];
    Ok(agent.send_request(PromptRequest::new(session.session_id, prompt)).block_task().await?.stop_reason)
}

impl Turn {
    /// The call as it stands after these changes.
    fn call(&mut self, changes: &Value) -> Value {
        let id = text(&changes["toolCallId"]);
        let mut call = self.calls.remove(id).unwrap_or_default();
        for (key, value) in changes.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            call[key] = value.clone();
        }
        if ["completed", "failed"].contains(&text(&call["status"])) {
            self.count(&call);
        } else {
            self.calls.insert(id.into(), call.clone());
        }
        call
    }

    /// Notes what a call did to the files, once its description is as whole as it will get.
    fn count(&mut self, call: &Value) {
        let id = text(&call["toolCallId"]);
        if !self.refused_calls.remove(id) {
            self.verdict.calls.started(id, acp_calls::effect_of(call));
        }
        if call["status"] == "failed" {
            self.verdict.calls.failed(id);
        }
    }

    fn count_open_calls(&mut self) {
        std::mem::take(&mut self.calls).values().for_each(|call| self.count(call));
        // The protocol does not oblige an agent to report its calls, so silence proves nothing.
        if !self.verdict.calls.has_edits() {
            self.verdict.calls.note_gap();
        }
    }

    fn read_update(&mut self, job: &Job, update: &Value) {
        match text(&update["sessionUpdate"]) {
            "agent_message_chunk" => {
                job.log.stream(text(&update["content"]["text"]));
                keep_tail(&mut self.verdict.answer, text(&update["content"]["text"]), limits::MESSAGE_BYTES);
            }
            "tool_call" => {
                job.log.action(text(&self.call(update)["title"]));
                self.verdict.answer.clear();
            }
            "tool_call_update" => {
                let call = self.call(update);
                if call["status"] == "failed" && opencode::is_refusal(&call["content"].to_string()) {
                    let what = format!("{} {}", text(&call["title"]), text(&call["rawInput"]["filePath"]));
                    self.verdict.refused.get_or_insert(what);
                }
            }
            // codex-acp ends a turn normally after a model error, and says so only here.
            "session_info_update" if update["_meta"]["codex"]["threadStatus"]["type"] == "systemError" => {
                self.verdict.error = Some("the model returned an error".into());
            }
            _ => {}
        }
    }

    fn decide(&mut self, job: &Job, request: &RequestPermissionRequest) -> RequestPermissionOutcome {
        let call = self.call(&json!(request.tool_call));
        // After "always", the agent would not ask about the next call.
        let can_allow_once = request.options.iter().any(|option| option.kind == PermissionOptionKind::AllowOnce);
        let kinds = if !confined() || (can_allow_once && acp_calls::is_within(&Bounds::of(job), &call)) {
            [PermissionOptionKind::AllowOnce, PermissionOptionKind::AllowAlways]
        } else {
            self.refused_calls.insert(text(&call["toolCallId"]).into());
            let what: Vec<_> = [text(&call["title"])].into_iter().chain(acp_calls::paths_of(&call)).collect();
            self.verdict.refused = Some(what.join(" "));
            [PermissionOptionKind::RejectOnce, PermissionOptionKind::RejectAlways]
        };
        let option = kinds.iter().find_map(|kind| request.options.iter().find(|option| option.kind == *kind));
        option.map_or(RequestPermissionOutcome::Cancelled, |option| {
            RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id.clone()))
        })
    }
}
