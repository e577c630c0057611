//! The command line: a file per command.

mod agent;
mod call;
mod check;
mod completions;
mod demo;
mod dev;
mod doctor;
mod generate;
mod history;
mod hook;
mod join;
mod mcp;
mod open;
mod proxy;
mod register;
mod revoke;
mod serve;
mod setup;
mod status;
mod stop;
mod task;
mod url;

use std::{
    ffi::OsString,
    fmt::Display,
    io::Write,
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, error::ErrorKind, parser::ValueSource};

use crate::{
    client::BridgeLocator,
    data_dir::DataDir,
    text::{explain, printable},
};

#[derive(Parser)]
#[command(name = "aiti", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Args,
    /// The bridge's port; 0 takes any free one
    #[arg(long, global = true, env = "AITI_BRIDGE_PORT", default_value_t = BridgeLocator::DEFAULT_PORT, help_heading = "Bridge")]
    port: u16,
    /// The address on which the bridge listens
    #[arg(long, global = true, env = "AITI_BRIDGE_HOST", default_value = BridgeLocator::DEFAULT_HOST, help_heading = "Bridge")]
    host: String,
    /// Where the bridge keeps its data [default: ~/.aiti]
    #[arg(long, global = true, env = "AITI_BRIDGE_DATA_DIR", value_name = "DIR", help_heading = "Bridge")]
    data_dir: Option<PathBuf>,
    #[command(flatten)]
    register: register::Flags,
}

#[derive(Subcommand)]
enum Command {
    /// Run the bridge (the default)
    Serve(serve::Args),
    /// Run the bridge and a small app with bugs to fix
    Demo(demo::Args),
    /// Start a dev server, serve it with the launcher in its pages, and keep its output for agents
    Dev(dev::Args),
    /// Serve any dev server with the launcher in its pages
    Proxy(proxy::Args),
    /// Choose, list or stop the agent that Send starts
    Agent(agent::Args),
    /// Connect agents, or write a plugin's files
    Setup(setup::Args),
    /// Prove a round trip from an agent to a page, or name the broken link
    Doctor(doctor::Args),
    /// Speak MCP on stdio; joins the running bridge or starts one
    Mcp(mcp::Args),
    /// Call a tool from a shell
    Call(call::Args),
    /// Sign in to the cockpit
    Open(open::Args),
    /// Print the agents' base URL, token included
    Url(url::Args),
    /// Show the bridge, its pages and its agents
    Status(status::Args),
    /// Stop the bridge
    Stop(stop::Args),
    /// Queue and run tasks for coding agents
    Task(task::Args),
    /// Replay, list or export the project's checks
    Check(check::Args),
    /// Void sign-ins, or the agent token
    Revoke(revoke::Args),
    /// Search, export or delete past messages
    History(history::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Print the unread cockpit messages for an agent's next prompt
    #[command(hide = true)]
    Hook(hook::Args),
    /// Keep a bridge running for a dev server, until stdin closes
    #[command(hide = true)]
    Join(join::Args),
    /// Print a generated file
    #[command(hide = true)]
    Generate(generate::Args),
}

fn command() -> clap::Command {
    Cli::command()
}

pub fn main() -> ExitCode {
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("aiti: internal error, please report it: {}", printable(&panic.to_string()))
    }));
    // Standard output belongs to MCP and to results.
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_max_level(tracing::Level::WARN).with_ansi(false).init();
    crate::client::program::remember();
    let arguments = arguments();
    let cli = match parse(&arguments) {
        Ok(cli) => cli,
        // Agents take a hook's status 2, which is clap's, as an order to block the user's prompt.
        Err(error) if error.use_stderr() && arguments.get(1).is_some_and(|word| word == "hook") => {
            let _ = error.print();
            return ExitCode::FAILURE;
        }
        Err(error) => error.exit(),
    };
    let mut builder = match cli.command {
        Some(Command::Mcp(_) | Command::Call(_)) => tokio::runtime::Builder::new_current_thread(),
        _ => tokio::runtime::Builder::new_multi_thread(),
    };
    let outcome = builder.worker_threads(2).enable_all().build().map_err(Into::into).and_then(|runtime| {
        let outcome = runtime.block_on(run(cli));
        // A read of stdin cannot be interrupted, so nothing is waited for.
        runtime.shutdown_background();
        outcome
    });
    outcome.unwrap_or_else(|error| {
        eprintln!("aiti: {}", printable(&explain(&error)));
        ExitCode::FAILURE
    })
}

fn parse(arguments: &[OsString]) -> Result<Cli, clap::Error> {
    // Shells and Compose files export empty variables, which mean nothing.
    let empty = |name| std::env::var_os(name).is_some_and(|value| value.is_empty());
    let mut command = command().mut_args(|option| {
        if option.get_env().is_some_and(|name| empty(name.to_owned())) { option.env(None) } else { option }
    });
    let matches = command.try_get_matches_from_mut(arguments)?;
    let cli = Cli::from_arg_matches(&matches)?;
    let given = |option: &&clap::Arg| matches.value_source(option.get_id().as_str()) == Some(ValueSource::CommandLine);
    let own = command.get_arguments().filter(|option| !option.is_global_set()).find(given);
    let complaint = match (own.and_then(clap::Arg::get_long), matches.subcommand_name()) {
        (Some(flag), Some(name)) => format!("--{flag} cannot come before `{name}`. A command's options go after it."),
        _ if cli.register.lacks_action() => "These options need a command, as in `aiti setup --dry-run`.".into(),
        _ => return Ok(cli),
    };
    Err(command.error(ErrorKind::ArgumentConflict, complaint))
}

/// Under the name `mosaic-orchestrator-run`, the binary is `aiti task run`.
fn arguments() -> Vec<OsString> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    if arguments
        .first()
        .and_then(|name| Path::new(name).file_stem())
        .is_some_and(|name| name == "mosaic-orchestrator-run")
    {
        arguments.splice(1..1, ["task".into(), "run".into()]);
    }
    arguments
}

async fn run(cli: Cli) -> anyhow::Result<ExitCode> {
    let url = std::env::var("AITI_BRIDGE_URL").ok().filter(|url| !url.is_empty());
    let locator = BridgeLocator { data: DataDir::new(cli.data_dir)?, host: cli.host, port: cli.port, url };
    if cli.register.given() {
        return register::run(cli.register, locator);
    }
    match cli.command.unwrap_or(Command::Serve(cli.serve)) {
        Command::Serve(args) => serve::run(args, locator).await,
        Command::Demo(args) => demo::run(args, locator).await,
        Command::Dev(args) => dev::run(args, locator).await,
        Command::Proxy(args) => proxy::run(args, locator).await,
        Command::Agent(args) => agent::run(args, locator).await,
        Command::Setup(args) => setup::run(args, locator).await,
        Command::Doctor(args) => doctor::run(args, locator).await,
        Command::Mcp(args) => mcp::run(args, locator).await,
        Command::Call(args) => call::run(args, locator).await,
        Command::Open(args) => open::run(args, locator).await,
        Command::Url(args) => url::run(args, locator).await,
        Command::Status(args) => status::run(args, locator).await,
        Command::Stop(args) => stop::run(args, locator).await,
        Command::Task(args) => task::run(args, locator).await,
        Command::Check(args) => check::run(args, locator).await,
        Command::Revoke(args) => revoke::run(args, locator).await,
        Command::History(args) => history::run(args, locator).await,
        Command::Completions(args) => completions::run(args),
        Command::Hook(args) => hook::run(args, locator).await,
        Command::Join(args) => join::run(args, locator).await,
        Command::Generate(args) => generate::run(args),
    }
}

/// Prints a line that may hold other parties' text. A closed pipe is no error.
fn say(text: impl AsRef<str>) {
    let _ = writeln!(std::io::stdout(), "{}", printable(text.as_ref()));
}

/// Prints an outcome in words, or with `--json` its facts.
fn tell(words: &str, facts: &serde_json::Value, json: bool) {
    if json { say(facts.to_string()) } else { say(words) }
}

/// Prints a report in words or as JSON, and exits by its verdict.
fn show(report: &(impl Display + serde::Serialize), json: bool, ok: bool) -> anyhow::Result<ExitCode> {
    say(if json { serde_json::to_string_pretty(report)? } else { report.to_string() }.trim_end());
    Ok(if ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The folder that `--project` or the like names, else the repository around the working directory.
fn project(chosen: Option<PathBuf>) -> anyhow::Result<String> {
    let root = match chosen {
        Some(folder) => dunce::canonicalize(&folder)
            .map_err(|cause| anyhow::anyhow!("Cannot use the folder {}: {cause}", folder.display()))?,
        None => crate::files::project_root(&std::env::current_dir()?),
    };
    Ok(root.display().to_string())
}
