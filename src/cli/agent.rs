//! `aiti agent`

use std::{path::PathBuf, process::ExitCode};

use anyhow::{anyhow, ensure};
use reqwest::Method;
use serde::Serialize;
use serde_json::json;

use super::{say, tell};
use crate::{
    agents::{
        acp::{AgentChoice, Installation, KnownAgent},
        choices,
    },
    client::{self, BridgeLocator},
    project::Project,
    protocol::{AgentAvailability, AgentFailure, AgentFailureKind, ConversationState, ConversationViews},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// The project's folder [default: the repository around the working directory]
    #[arg(long, global = true, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Print the result as JSON
    // Under the name `json`, clap would also hand it to the option of that name at the top.
    #[arg(long = "json", global = true)]
    as_json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Choose the agent that Send starts in this project
    Use {
        /// claude, codex, gemini, opencode, pi, copilot or cursor; with --command, any name
        #[arg(required_unless_present = "command")]
        name: Option<String>,
        /// A command line that starts any ACP agent. It runs in the project's root, without a shell
        #[arg(long, value_name = "CMD")]
        command: Option<String>,
    },
    /// Show the installed agents, this project's choice, and the agents that run
    List,
    /// End this project's agent; the next message resumes its conversation
    Stop,
}

pub async fn run(args: Args, locator: BridgeLocator) -> anyhow::Result<ExitCode> {
    let project = Project::new(super::project(args.project)?);
    match args.command {
        Command::Use { name, command } => {
            let choice = AgentChoice::new(name.as_deref(), command.as_deref())?;
            choose(&locator, &project, choice, args.as_json).await?;
        }
        Command::List => list(&locator, &project, args.as_json).await?,
        Command::Stop => stop(&locator, &project, args.as_json).await?,
    }
    Ok(ExitCode::SUCCESS)
}

fn in_words(failure: &AgentFailure) -> String {
    let command = failure.command.as_ref().map(|command| format!("\n\n  {command}"));
    format!("{}{}", failure.message, command.unwrap_or_default())
}

async fn installation(locator: &BridgeLocator) -> anyhow::Result<Installation> {
    Installation::find(locator.data.path()).await.map_err(|failure| anyhow!(in_words(&failure)))
}

async fn choose(locator: &BridgeLocator, project: &Project, choice: AgentChoice, json: bool) -> anyhow::Result<()> {
    ensure!(
        !super::mcp::is_anywhere(project.root()),
        "{project} is no project. Run this in your project's folder, or name that with --project."
    );
    let installation = installation(locator).await?;
    let choice = installation.with_whole_path_if_needed(choice, project.root());
    let adapter_command = match installation.command(&choice, project.root()) {
        Ok(_) => None,
        Err(failure) if failure.kind == AgentFailureKind::AdapterMissing => failure.command,
        Err(failure) => return Err(anyhow!(in_words(&failure))),
    };
    locator.data.create()?;
    choices::write(locator.data.path(), project, &choice)?;
    if let Some(bridge) = locator.find().await? {
        client::json(bridge.owner(Method::POST, "/bridge/conversations/reload").json(&json!({}))).await?;
    }
    let mut words = format!("Send starts {} in {project}.", described(&choice));
    if let Some(command) = &adapter_command {
        words += &format!("\nIt needs its ACP adapter first. The cockpit offers to install it, or run:\n\n  {command}");
    }
    tell(&words, &json!({ "project": project, "agent": choice, "installCommand": adapter_command }), json);
    Ok(())
}

fn described(choice: &AgentChoice) -> String {
    let command = choice.command.as_ref().map(|command| format!(" (`{command}`)"));
    format!("{}{}", choice.title(), command.unwrap_or_default())
}

#[derive(Serialize)]
struct ListedAgent {
    name: &'static str,
    title: &'static str,
    availability: AgentAvailability,
}

async fn list(locator: &BridgeLocator, project: &Project, json: bool) -> anyhow::Result<()> {
    let installation = installation(locator).await?;
    let agents = KnownAgent::ALL.map(|agent| ListedAgent {
        name: agent.name(),
        title: agent.title(),
        availability: installation.availability(agent),
    });
    let all_choices = choices::read_all(locator.data.path())?;
    let chosen = project.root().ancestors().find_map(|root| all_choices.get(&Project::new(root.to_string_lossy())));
    let running = running(locator).await?;
    if json {
        say(json!({ "project": project, "chosen": chosen, "agents": agents, "running": running }).to_string());
        return Ok(());
    }
    for ListedAgent { name, title, availability } in agents {
        let state = match availability {
            AgentAvailability::Installed => "installed".into(),
            AgentAvailability::AdapterMissing { install_command } => format!("needs its adapter: {install_command}"),
            AgentAvailability::Absent { .. } => "not found".into(),
        };
        say(format!("{name:<9} {title:<12} {state}"));
    }
    say(match chosen {
        Some(choice) => format!("\nSend starts {} in {project}.", described(choice)),
        None => {
            format!("\nNo agent is chosen for {project}. Send offers the installed ones, or run `aiti agent use NAME`.")
        }
    });
    for RunningRow { project, name, pid, .. } in running {
        say(format!("{name} runs in {project}, as process {pid}."));
    }
    Ok(())
}

#[derive(Serialize)]
struct RunningRow {
    project: Project,
    name: String,
    pid: u32,
    state: ConversationState,
}

async fn running(locator: &BridgeLocator) -> anyhow::Result<Vec<RunningRow>> {
    let Some(bridge) = locator.find().await? else { return Ok(Vec::new()) };
    let views: ConversationViews =
        serde_json::from_value(client::json(bridge.owner(Method::GET, "/bridge/conversations")).await?)?;
    let rows = views.conversations.into_iter().filter_map(|view| {
        Some(RunningRow { project: view.project, name: view.agent?.name, pid: view.pid?, state: view.state })
    });
    Ok(rows.collect())
}

async fn stop(locator: &BridgeLocator, project: &Project, json: bool) -> anyhow::Result<()> {
    let stopped = match locator.find().await? {
        Some(bridge) => {
            let request = bridge.owner(Method::POST, "/bridge/conversations/end").json(&json!({ "project": project }));
            client::json(request).await?["ended"] != 0
        }
        None => false,
    };
    let words =
        if stopped { format!("The agent of {project} has stopped.") } else { format!("No agent runs in {project}.") };
    tell(&words, &json!({ "stopped": stopped }), json);
    Ok(())
}
