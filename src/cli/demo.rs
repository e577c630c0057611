//! `aiti demo`

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::Context;
use etcetera::BaseStrategy;

use super::say;
use crate::{
    agents::acp::{Installation, KnownAgent},
    client::BridgeLocator,
    hub::projects::Term,
    project::Project,
    protocol::AgentAvailability,
    server::demo,
    text::advice,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    serve: super::serve::Args,
    /// The demo app's port; 0 takes any free one
    #[arg(long, value_name = "PORT", default_value_t = 0)]
    demo_port: u16,
    /// Where to keep the app's files [default: aiti-demo in your data folder, such as ~/.local/share]
    #[arg(long)]
    dir: Option<PathBuf>,
}

pub async fn run(args: Args, locator: BridgeLocator) -> anyhow::Result<ExitCode> {
    let data_dir = locator.data.path().to_owned();
    let Some(server) = args.serve.start(locator).await? else { return Ok(ExitCode::SUCCESS) };
    let folder = args.dir.clone().map_or_else(default_folder, Ok)?;
    let app = demo::start(&server.app, &folder, args.demo_port).await?;
    let root = super::project(Some(folder))?;
    // A diff and an undo need a repository. Without git the rest of the demo still works.
    // The default folder gets its own, since a repository around it would be the user's dotfiles.
    let repository = if args.dir.is_some() { crate::files::project_root(root.as_ref()) } else { PathBuf::from(&root) };
    if !repository.join(".git").exists() {
        let _ = std::process::Command::new("git").args(["init", "--quiet"]).current_dir(&root).output();
    }
    let origins = [app.clone(), app.replace("127.0.0.1", "localhost")];
    for origin in origins {
        server.app.hub.claim_origin(&origin, Project::new(&root), Term::UntilReplaced, None);
    }
    let next: String = url::form_urlencoded::byte_serialize(format!("{app}/").as_bytes()).collect();
    let link = format!("{}&next={next}", server.app.sign_in_link());
    say(format!(
        "aiti is running at {}\n\n  Open      {link}\n  App       {app}/\n  Files     {root}\n\n\
         In the shop, press the aiti button, pick the total, say what is wrong, and press Send.",
        server.app.url,
    ));
    // The login shell may be slow, and the shop does not wait for it.
    tokio::spawn(async move { say(agents_in_words(&data_dir).await) });
    args.serve.open(&link);
    server.run().await?;
    Ok(ExitCode::SUCCESS)
}

/// The same at each start, so that the demo's agent and its waiting messages stay in one project. It is not under the
/// bridge's data directory: an agent works in this folder, and the credentials are there.
fn default_folder() -> anyhow::Result<PathBuf> {
    let folders = etcetera::choose_base_strategy().context(advice("There is no home directory", "Pass --dir"))?;
    Ok(folders.data_dir().join("aiti-demo"))
}

/// Which agents Send can start, or what to install.
async fn agents_in_words(data_dir: &Path) -> String {
    let installation = match Installation::find(data_dir).await {
        Ok(installation) => installation,
        Err(failure) => return failure.message,
    };
    let (mut found, mut commands) = (Vec::new(), String::new());
    for agent in KnownAgent::ALL {
        match installation.availability(agent) {
            AgentAvailability::Absent { install_command } => {
                commands += &format!("  {:<13}{install_command}\n", agent.title());
            }
            _ => found.push(agent.title()),
        }
    }
    if found.is_empty() {
        return format!(
            "Send needs a coding agent, and none is installed. Install one, and sign in to it:\n\n{commands}"
        );
    }
    format!("Send offers to start one of your coding agents: {}.", found.join(", "))
}
