//! Which agents the user has, and installing an adapter. An agent is looked for on the PATH, and never run to find out.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use super::{AgentChoice, KnownAgent, command_line::CommandLine, known_agent::AcpEntry};
use crate::{
    files,
    process::{Environment, Exit, Runner, StopOnDrop, Stopped, login_shell},
    protocol::{
        AgentAvailability, AgentFailure,
        AgentFailureKind::{AdapterMissing, InstallFailed, NotInstalled},
    },
    secret,
    text::explain,
};

const INSTALL_TIMEOUT: Duration = Duration::from_secs(15 * 60);
const VERSION_TIMEOUT: Duration = Duration::from_secs(5);

/// The programs of the user's login shell, as they were when this was made.
#[derive(Clone)]
pub struct Installation {
    pub(super) environment: Arc<Environment>,
    data_dir: PathBuf,
}

impl Installation {
    pub async fn find(data_dir: &Path) -> Result<Self, AgentFailure> {
        let environment = login_shell::environment().await.map_err(|error| NotInstalled.because(explain(&error)))?;
        Ok(Self { environment: Arc::new(environment), data_dir: data_dir.into() })
    }

    /// A relative folder on the PATH starts at the data directory, so that no file of a project passes for an agent.
    fn find_program(&self, program: &str) -> Option<PathBuf> {
        self.environment.find_program(program, &self.data_dir)
    }

    pub(super) fn own_program(&self, agent: KnownAgent) -> Option<PathBuf> {
        // Cursor's program is also called `agent`, as are those of others.
        let is_cursors = |path: &PathBuf| files::real_path(path).to_string_lossy().contains("cursor");
        let under_short_name = || self.find_program("agent").filter(is_cursors);
        self.find_program(agent.facts().program).or_else(|| (agent == KnownAgent::Cursor).then(under_short_name)?)
    }

    /// Needs no root, and leaves the user's global packages alone.
    fn adapter_folder(&self, agent: KnownAgent) -> PathBuf {
        self.data_dir.join("adapters").join(agent.name())
    }

    fn npm_arguments(&self, agent: KnownAgent, package: &str) -> [String; 4] {
        ["install", "--prefix", &self.adapter_folder(agent).to_string_lossy(), package].map(str::to_owned)
    }

    /// The program that speaks ACP and its arguments, or what is missing.
    fn acp_command(&self, agent: KnownAgent) -> Result<(PathBuf, Vec<String>), AgentFailure> {
        let (facts, title) = (agent.facts(), agent.title());
        let own = self.own_program(agent).ok_or_else(|| {
            NotInstalled
                .because(format!("{title} is not on the PATH of your login shell. Install it, then try again."))
                .with_command(Some(facts.install))
        });
        match facts.acp {
            AcpEntry::Argument(argument) => Ok((own?, vec![argument.into()])),
            AcpEntry::Adapter { program, package } => {
                let installed = self.adapter_folder(agent).join("node_modules").join(".bin").join(program);
                let adapter = self.find_program(program).or_else(|| self.find_program(installed.to_str()?));
                // The other adapters bring a copy of their agent.
                if adapter.is_none() || agent == KnownAgent::Pi {
                    own?;
                }
                let arguments = self.npm_arguments(agent, package);
                let command = shlex::try_join(["npm"].into_iter().chain(arguments.iter().map(String::as_str)));
                let missing = AdapterMissing
                    .because(format!("{title} needs its ACP adapter. Install that, then try again."))
                    .with_command(command.ok());
                Ok((adapter.ok_or(missing)?, Vec::new()))
            }
        }
    }

    pub fn availability(&self, agent: KnownAgent) -> AgentAvailability {
        match self.acp_command(agent).map_err(|missing| (missing.kind, missing.command.unwrap_or_default())) {
            Ok(_) => AgentAvailability::Installed,
            Err((AdapterMissing, install_command)) => AgentAvailability::AdapterMissing { install_command },
            Err((_, install_command)) => AgentAvailability::Absent { install_command },
        }
    }

    /// The program that a choice starts in `root`, and its arguments.
    pub fn command(&self, choice: &AgentChoice, root: &Path) -> Result<(PathBuf, Vec<String>), AgentFailure> {
        let line = match (&choice.command, choice.known()) {
            (None, Some(agent)) => return self.acp_command(agent),
            (line, _) => line.as_ref().unwrap_or(&choice.name),
        };
        let CommandLine { program, arguments, .. } =
            CommandLine::parse(line).map_err(|fault| NotInstalled.because(fault.message))?;
        let found = self.environment.find_program(&program, root).ok_or_else(|| {
            NotInstalled.because(format!(
                "`{program}` is not on the PATH of your login shell. Install it, or give its whole path to `aiti agent use --command`."
            ))
        })?;
        Ok((found, arguments))
    }

    /// For a choice made in a terminal. If only that terminal finds its program, the choice gets the program's path.
    pub fn with_whole_path_if_needed(&self, choice: AgentChoice, root: &Path) -> AgentChoice {
        let pinned = || {
            self.command(&choice, root).err()?;
            let terminal =
                Self { environment: Arc::new(Environment::of_this_process()), data_dir: self.data_dir.clone() };
            let (program, arguments) = terminal.command(&choice, &std::env::current_dir().ok()?).ok()?;
            let mut words: Vec<_> = choice.variables().iter().map(|(name, value)| format!("{name}={value}")).collect();
            words.push(program.to_str()?.into());
            shlex::try_join(words.iter().chain(&arguments).map(String::as_str)).ok()
        };
        AgentChoice { command: pinned().or(choice.command), name: choice.name }
    }

    /// Runs the command that `availability` shows. Does nothing if the agent can start already.
    pub async fn install_adapter(&self, agent: KnownAgent) -> Result<(), AgentFailure> {
        let (missing, package) = match (self.acp_command(agent), agent.facts().acp) {
            (Err(missing), AcpEntry::Adapter { package, .. }) if missing.kind == AdapterMissing => (missing, package),
            (other, _) => return other.map(drop),
        };
        let output = match self.run("npm", self.npm_arguments(agent, package).into(), INSTALL_TIMEOUT).await {
            Ok((Exit { code: 0, .. }, _)) if self.acp_command(agent).is_ok() => return Ok(()),
            Ok((exit, _)) => exit.to_string(),
            Err(error) => explain(&error),
        };
        // npm links a package's programs before it has finished, so what is left could pass for an adapter.
        let _ = tokio::fs::remove_dir_all(self.adapter_folder(agent)).await;
        let message =
            format!("The adapter for {} could not be installed. Mend what npm names, then try again.", agent.title());
        Err(InstallFailed.because(message).with_output(&output).with_command(missing.command))
    }

    /// The major version of the login shell's Node.
    pub(super) async fn node_version(&self) -> Option<u32> {
        let (_, printed) = self.run("node", vec!["--version".into()], VERSION_TIMEOUT).await.ok()?;
        printed.strip_prefix('v')?.split('.').next()?.parse().ok()
    }

    /// Gives the last line that the program printed. It runs outside any project, whose `.npmrc` could name another
    /// registry, and ends if this future is dropped.
    async fn run(
        &self,
        program: &'static str,
        arguments: Vec<String>,
        limit: Duration,
    ) -> anyhow::Result<(Exit, String)> {
        let (this, stopper) = (self.clone(), StopOnDrop::default());
        let stop = stopper.request();
        let mut running = tokio::spawn(async move {
            let (run_id, mut last_line) = (secret::id(), String::new());
            let (folder, environment) = (&this.data_dir, &this.environment);
            let runner = Runner { run_id: &run_id, folder, environment, stop: &stop, on_stderr_line: &|_| {} };
            let mut command = runner.command(program)?;
            command.args(arguments);
            let exit = runner.feed(command, "", |line| last_line = line.into()).await?;
            anyhow::Ok((exit, last_line))
        });
        if let Ok(ended) = tokio::time::timeout(limit, &mut running).await {
            return ended?;
        }
        let _ = stopper.request().set(Stopped(format!("{program} had not finished after {} s.", limit.as_secs())));
        running.await?
    }
}
