//! Starting a program under a supervisor, and following it to its end.

use std::{fmt, path::Path, process::Stdio, sync::Arc, time::Duration};

use anyhow::Context;
use parking_lot::Mutex;
use tokio::{
    io::AsyncWriteExt,
    process::{Child, ChildStdin, ChildStdout, Command},
    sync::SetOnce,
};

use super::{Environment, each_line, git::GIT_LOCATION_VARIABLES, keep_tail, supervisor};

const STDERR_TAIL_BYTES: usize = 2000;
/// How long to wait for output once the program has gone. Only a process outside the run can still hold the pipe.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(5);

/// Starts the programs of one run, one at a time.
#[derive(Clone, Copy)]
pub struct Runner<'a> {
    /// Marks every process of the run, so that `supervisor::end_processes` finds them after a crash.
    pub run_id: &'a str,
    pub folder: &'a Path,
    pub environment: &'a Environment,
    pub stop: &'a StopRequest,
    pub on_stderr_line: &'a (dyn Fn(&str) + Sync),
}

/// Setting it ends the running program, and lets no other start.
pub type StopRequest = SetOnce<Stopped>;

/// Owns the stop request of a program that another async task follows, so that the program ends with its owner.
#[derive(Default)]
pub struct StopOnDrop(Arc<StopRequest>);

impl StopOnDrop {
    pub fn request(&self) -> Arc<StopRequest> {
        self.0.clone()
    }

    pub fn stop(&self) {
        let _ = self.0.set(Stopped("aiti ended it.".into()));
    }
}

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.stop();
    }
}

/// The error of a program that was told to stop, with the reason in words.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct Stopped(pub String);

#[derive(Debug, thiserror::Error)]
#[error("`{0}` was not found on PATH.")]
pub struct NotOnPath(pub(super) String);

pub struct Exit {
    pub code: i32,
    pub last_output: String,
}

impl fmt::Display for Exit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.last_output.trim() {
            "" => write!(out, "It exited with code {}.", self.code),
            words => write!(out, "It exited with code {}:\n{words}", self.code),
        }
    }
}

/// aiti itself, even if it was started under another name or its file has since been replaced.
pub fn this_program() -> anyhow::Result<Command> {
    let path = if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut command = Command::new(path);
    #[cfg(unix)]
    command.arg0("aiti");
    Ok(command)
}

/// The path by which another program starts aiti for as long as this process runs.
pub fn this_program_path() -> std::io::Result<std::path::PathBuf> {
    let path = std::env::current_exe()?;
    // Linux names a file that has been replaced `aiti (deleted)`.
    Ok(if cfg!(target_os = "linux") && !path.exists() {
        format!("/proc/{}/exe", std::process::id()).into()
    } else {
        path
    })
}

impl Runner<'_> {
    /// A command to which the program's own arguments can be added.
    pub fn command(&self, program: &str) -> anyhow::Result<Command> {
        let found = self.environment.find_program(program, self.folder).ok_or_else(|| NotOnPath(program.into()))?;
        self.supervised(&found, &[])
    }

    /// Like `command`, for a Chromium whose DevTools pipe takes the place of its standard input and output.
    pub fn browser_command(&self, program: &Path) -> anyhow::Result<Command> {
        self.supervised(program, &["--devtools-pipe"])
    }

    fn supervised(&self, program: &Path, options: &[&str]) -> anyhow::Result<Command> {
        let mut command = this_program()?;
        command.args(["task", "supervise"]).args(options).args([&std::process::id().to_string(), "--"]).arg(program);
        command.env_clear().envs(&self.environment.0).env(supervisor::MARKER, self.run_id);
        // Some programs trust PWD over the real working directory.
        command.current_dir(self.folder).env("PWD", self.folder);
        for name in GIT_LOCATION_VARIABLES {
            command.env_remove(name);
        }
        Ok(command)
    }

    /// Runs the program with `input` on its standard input, which is then closed.
    pub async fn feed(&self, command: Command, input: &str, take_line: impl FnMut(&str)) -> anyhow::Result<Exit> {
        self.converse(command, async |mut stdin, stdout| {
            // A program may well exit without reading its input.
            let write = async move { drop(stdin.write_all(input.as_bytes()).await) };
            tokio::join!(write, each_line(stdout, take_line));
            Afterwards::Wait
        })
        .await
    }

    /// Returns only when the program and every process that it started have ended.
    pub async fn converse(
        &self,
        command: Command,
        talk: impl AsyncFnOnce(ChildStdin, ChildStdout) -> Afterwards,
    ) -> anyhow::Result<Exit> {
        self.check_not_stopped()?;
        let exit = self.follow(Self::spawn(command)?, talk).await?;
        self.check_not_stopped()?;
        Ok(exit)
    }

    pub fn spawn(mut command: Command) -> anyhow::Result<Child> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.spawn().context("Cannot start the process")
    }

    /// The second half of `converse`, for a caller that needs the process's id, or its last output after a stop.
    pub async fn follow(
        &self,
        mut child: Child,
        talk: impl AsyncFnOnce(ChildStdin, ChildStdout) -> Afterwards,
    ) -> anyhow::Result<Exit> {
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((stdin, stdout), stderr) = pipes.context("The process has no pipes")?;
        let (last_output, unwanted, gone) = (Mutex::new(String::new()), SetOnce::new(), SetOnce::new());
        let listen = async {
            let talk = async {
                if let Afterwards::End = talk(stdin, stdout).await {
                    let _ = unwanted.set(());
                }
            };
            let read_stderr = each_line(stderr, |line| {
                (self.on_stderr_line)(line);
                keep_tail(&mut last_output.lock(), line, STDERR_TAIL_BYTES);
            });
            tokio::select! {
                _ = async { tokio::join!(talk, read_stderr) } => {}
                () = async { gone.wait().await; tokio::time::sleep(DRAIN_TIMEOUT).await } => {}
            }
        };
        let wait = async {
            let status = tokio::select! {
                status = child.wait() => status.ok(),
                _ = self.stop.wait() => None,
                _ = unwanted.wait() => None,
            };
            let code = match status {
                Some(status) => status.code(),
                None => supervisor::stop(&mut child).await,
            };
            // Without a code the supervisor itself was killed, and could not clear up.
            if code.is_none() {
                let run_id = self.run_id.to_owned();
                let _ = tokio::task::spawn_blocking(move || supervisor::end_processes(&run_id)).await;
            }
            let _ = gone.set(());
            code.unwrap_or(-1)
        };
        let ((), code) = tokio::join!(listen, wait);
        Ok(Exit { code, last_output: last_output.into_inner() })
    }

    fn check_not_stopped(&self) -> Result<(), Stopped> {
        self.stop.get().cloned().map_or(Ok(()), Err)
    }
}

/// What becomes of a program once the conversation with it is over.
pub enum Afterwards {
    Wait,
    End,
}
