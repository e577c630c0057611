//! Running a coding agent for a task, and judging the task by the agent's turn.

use std::{net::TcpStream, time::Duration};

use anyhow::bail;

use super::Attempt;
use crate::{
    agents::{AgentOptions, PageTools, Turn},
    limits,
    process::Exit,
    tasks::{Report, settings::UNCONFINED_VARIABLE, task::given},
    text::clip,
};

pub async fn run(
    attempt: &Attempt<'_>,
    report: &mut Report,
    run_agent: impl AsyncFnOnce(&AgentOptions, &mut Turn) -> anyhow::Result<Exit>,
) -> anyhow::Result<()> {
    let Attempt { queue, task, runner, .. } = *attempt;
    let git_folder = queue.repository().and_then(|repository| repository.index.parent());
    let instructions = [given(&task.system_prompt), attempt.settings.tool_instructions.as_deref()];
    let system_prompt = Vec::from_iter(instructions.into_iter().flatten()).join("\n\n");
    let options = AgentOptions {
        runner,
        project: queue.root(),
        scratch: attempt.scratch,
        title: &task.id,
        model: given(&task.model),
        system_prompt: Some(system_prompt.as_str()).filter(|prompt| !prompt.is_empty()),
        page_tools: reachable_page_tools(attempt),
        confined: attempt.settings.confined,
        protected_folders: &Vec::from_iter(git_folder.into_iter().chain([queue.folder()])),
        undo_folder: queue.repository().map(|repository| repository.private.as_path()),
        log: attempt.log,
    };
    let mut turn = Turn::default();
    let exit = run_agent(&options, &mut turn).await;
    for effect in turn.calls.effects().chain(turn.transcript_calls.effects()) {
        report.reported_edits.add(runner.folder, effect);
    }
    report.blocked = turn.stopped_by_sandbox.as_ref().map(|what| refusal("codex", what));
    judge(turn, &exit?, queue.repository().is_some(), report)
}

/// The lent tools, unless their bridge has stopped while the task waited. The task then runs without them.
fn reachable_page_tools<'a>(attempt: &Attempt<'a>) -> Option<&'a PageTools> {
    let tools = attempt.settings.page_tools.as_ref()?;
    let addresses = url::Url::parse(&tools.url).ok().and_then(|url| url.socket_addrs(|| None).ok());
    let answers = |address| TcpStream::connect_timeout(address, Duration::from_secs(2)).is_ok();
    if !addresses.iter().flatten().any(answers) {
        attempt.log.note("The bridge is not running, so the agent cannot see the page.");
        return None;
    }
    Some(tools)
}

fn judge(turn: Turn, exit: &Exit, is_in_repository: bool, report: &mut Report) -> anyhow::Result<()> {
    let agent = &turn.agent;
    report.exit_code = Some(exit.code);
    report.output = clip(turn.answer.trim(), limits::MESSAGE_BYTES);
    if let Some(what) = &turn.refused {
        let went_on = turn.finished && turn.error.is_none() && !report.output.is_empty();
        // Outside a repository, only the agent's events can show that it got any work done.
        if !went_on || (!is_in_repository && !turn.calls.has_edits()) {
            bail!(turn.error.iter().fold(refusal(agent, what), |refusal, error| format!("{refusal}\n{error}")));
        }
        report.blocked = Some(refusal(agent, what));
    }
    match turn.error {
        Some(error) => bail!("{agent} failed: {error}"),
        None if turn.finished => Ok(()),
        None => bail!("{agent} did not finish its turn. {exit}"),
    }
}

fn refusal(agent: &str, what: &str) -> String {
    let how_to_lift = format!("Tasks are confined; {UNCONFINED_VARIABLE}=1 in your environment lifts that.");
    format!("{agent} was refused a permission: {}\n{how_to_lift}", clip(what, 500))
}
