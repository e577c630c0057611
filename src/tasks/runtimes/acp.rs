//! Any agent that speaks the Agent Client Protocol on its standard streams.

use std::path::{Component, Path};

use agent_client_protocol::{
    Agent, ByteStreams, Client, on_receive_notification, on_receive_request,
    schema::ProtocolVersion,
    v1::{
        ConnectionTo,
        schema::{
            ContentBlock, HttpHeader, InitializeRequest, McpServer, McpServerHttp, NewSessionRequest,
            PermissionOptionKind, PromptRequest, RequestPermissionOutcome, RequestPermissionRequest,
            RequestPermissionResponse, SelectedPermissionOutcome, SessionNotification, SetSessionConfigOptionRequest,
            StopReason, TextContent,
        },
    },
};
use anyhow::Context;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::process::{ChildStdin, ChildStdout};
use tokio_util::compat::{TokioAsyncReadCompatExt, TokioAsyncWriteCompatExt};

use super::{DEFAULT, Job, PageTools, Verdict, confined, opencode, text};
use crate::{
    files, limits,
    tasks::{
        Report,
        process::{Afterwards, keep_tail},
        task::given,
    },
};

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
    command.env("INITIAL_AGENT_MODE", if confined() { "workspace-write" } else { "agent-full-access" });
    if confined() {
        opencode::confine(&mut command);
    }
    let verdict = Mutex::new(Verdict::default());
    let talk = async |stdin, stdout| {
        let outcome = converse(job, &verdict, stdin, stdout).await;
        let mut verdict = verdict.lock();
        match outcome {
            Ok(StopReason::EndTurn) => verdict.finished = true,
            Ok(other) => verdict.error = Some(format!("it stopped for the reason {}", json!(other))),
            Err(error) => verdict.error = Some(error.to_string()),
        }
        Afterwards::End
    };
    let ended = job.converse(command, talk).await?;
    let mut verdict = verdict.into_inner();
    if let Some(error) = &mut verdict.error {
        *error = format!("{error}\n{}", ended.last_words).trim().into();
    }
    verdict.judge(program, report, ended)
}

async fn converse(
    job: &Job<'_>,
    verdict: &Mutex<Verdict>,
    stdin: ChildStdin,
    stdout: ChildStdout,
) -> Result<StopReason, agent_client_protocol::Error> {
    let servers = PageTools::lent().map(|tools| {
        let headers = vec![HttpHeader::new("Authorization", format!("Bearer {}", tools.token))];
        McpServer::Http(McpServerHttp::new(PageTools::SERVER, tools.url).headers(headers))
    });
    Client
        .v1()
        .on_receive_notification(
            async |notification: SessionNotification, _| {
                read_update(job, &json!(notification.update), &mut verdict.lock());
                Ok(())
            },
            on_receive_notification!(),
        )
        .on_receive_request(
            async |request: RequestPermissionRequest, responder, _| {
                responder.respond(RequestPermissionResponse::new(decide(job, &request, &mut verdict.lock())))
            },
            on_receive_request!(),
        )
        .connect_with(ByteStreams::new(stdin.compat_write(), stdout.compat()), async |agent: ConnectionTo<Agent>| {
            agent.send_request(InitializeRequest::new(ProtocolVersion::V1)).block_task().await?;
            let opening = NewSessionRequest::new(job.folder).mcp_servers(servers.into_iter().collect());
            let session = agent.send_request(opening).block_task().await?.session_id;
            if let Some(model) = given(&job.task.model) {
                agent
                    .send_request(SetSessionConfigOptionRequest::new(session.clone(), "model", model))
                    .block_task()
                    .await?;
            }
            let prompt = vec![ContentBlock::Text(TextContent::new(job.prompt_with_instructions()))];
            Ok(agent.send_request(PromptRequest::new(session, prompt)).block_task().await?.stop_reason)
        })
        .await
}

fn read_update(job: &Job, update: &Value, verdict: &mut Verdict) {
    match text(&update["sessionUpdate"]) {
        "agent_message_chunk" => {
            job.log.stream(text(&update["content"]["text"]));
            keep_tail(&mut verdict.answer, text(&update["content"]["text"]), limits::MESSAGE_BYTES);
        }
        "tool_call" => {
            job.log.action(text(&update["title"]));
            verdict.answer.clear();
        }
        "tool_call_update" if update["status"] == "failed" && opencode::is_refusal(&update["content"].to_string()) => {
            verdict
                .refused
                .get_or_insert_with(|| format!("{} {}", text(&update["title"]), text(&update["rawInput"]["filePath"])));
        }
        // codex-acp ends a turn normally after a model error, and says so only here.
        "session_info_update" if update["_meta"]["codex"]["threadStatus"]["type"] == "systemError" => {
            verdict.error = Some("the model returned an error; the log has it".into());
        }
        _ => {}
    }
}

fn decide(job: &Job, request: &RequestPermissionRequest, verdict: &mut Verdict) -> RequestPermissionOutcome {
    let call = json!(request.tool_call);
    let kinds = if !confined() || is_within_bounds(job.folder, &call) {
        [PermissionOptionKind::AllowOnce, PermissionOptionKind::AllowAlways]
    } else {
        verdict.refused = Some(text(&call["title"]).into());
        [PermissionOptionKind::RejectOnce, PermissionOptionKind::RejectAlways]
    };
    let option = kinds.iter().find_map(|kind| request.options.iter().find(|option| option.kind == *kind));
    option.map_or(RequestPermissionOutcome::Cancelled, |option| {
        RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id.clone()))
    })
}

/// Work on the workspace's files, or a call of one of the page's tools.
fn is_within_bounds(folder: &Path, call: &Value) -> bool {
    let inside = |path: &Value| {
        let path = folder.join(text(path));
        let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok());
        !path.components().any(|part| part == Component::ParentDir)
            && existing.is_some_and(|part| files::inside(folder, part).is_some())
    };
    let places = [&call["locations"], &call["content"]].into_iter().filter_map(Value::as_array).flatten();
    let on_files = ["read", "edit", "delete", "move", "search", "think"].contains(&text(&call["kind"]));
    // One word, since the title of a shell command is the model's own text.
    let title = text(&call["title"]);
    let is_page_tool = title.contains(PageTools::SERVER)
        && title.chars().all(|letter| letter.is_ascii_alphanumeric() || "_.".contains(letter));
    (on_files && places.filter_map(|place| place.get("path")).all(inside)) || is_page_tool
}
