//! `aiti demo`

use std::{path::PathBuf, process::ExitCode};

use anyhow::Context;
use etcetera::BaseStrategy;

use super::say;
use crate::{client::BridgeLocator, hub::projects::Term, project::Project, server::demo, text::advice};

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
    let settings: String =
        locator.data.client_environment().iter().map(|(name, value)| format!("{name}={} ", word(value))).collect();
    let Some(server) = args.serve.start(locator).await? else { return Ok(ExitCode::SUCCESS) };
    let folder = args.dir.clone().map_or_else(default_folder, Ok)?;
    let app = demo::start(&server.app, &folder, args.demo_port).await?;
    let root = super::project(Some(folder))?;
    // A task's diff and undo need a repository. Without git the rest of the demo still works.
    // The default folder gets its own, since a repository around it would be the user's dotfiles.
    let repository = if args.dir.is_some() { crate::files::project_root(root.as_ref()) } else { PathBuf::from(&root) };
    if !repository.join(".git").exists() {
        let _ = std::process::Command::new("git").args(["init", "--quiet"]).current_dir(&root).output();
    }
    let origins = [app.clone(), app.replace("127.0.0.1", "localhost")];
    for origin in origins {
        server.app.hub.claim_origin(&origin, Project::new(&root), Term::UntilReplaced);
    }
    let next: String = url::form_urlencoded::byte_serialize(format!("{app}/").as_bytes()).collect();
    let link = format!("{}&next={next}", server.app.sign_in_link());
    let aiti = word(&std::env::current_exe()?.display().to_string());
    say(format!(
        "aiti is running at {}\n\n  Open      {link}\n  App       {app}/\n  Files     {root}\n\n\
         Connect an agent, in another terminal:\n\n  {settings}{aiti} setup\n  cd {}\n\n\
         Start your agent there, and tell it: {}\n",
        server.app.url,
        word(&root),
        crate::tools::LISTEN_PROMPT,
    ));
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

fn word(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into()
}
