//! Starting a task's program under a supervisor, and following it to its end.

use std::{fmt, process::Stdio};

use anyhow::Context;
use parking_lot::Mutex;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{ChildStdin, ChildStdout, Command},
    sync::SetOnce,
};

use super::{runtimes::Job, supervisor, task::Reason};

/// A longer line is passed on in pieces, so that no program can make the controller's memory grow.
const LONGEST_LINE: u64 = 8 << 20;
const LAST_WORDS: usize = 2000;
/// How long to wait for output once the program has gone. Only a process outside the task can still hold the pipe.
const DRAIN: std::time::Duration = std::time::Duration::from_secs(5);

/// Set when an attempt must stop early.
pub type Halt = SetOnce<Halted>;

#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Halted {
    pub reason: Option<Reason>,
    pub message: String,
}

pub struct Ended {
    pub code: i32,
    pub last_words: String,
}

impl fmt::Display for Ended {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.last_words.trim() {
            "" => write!(out, "It exited with code {}.", self.code),
            words => write!(out, "It exited with code {}:\n{words}", self.code),
        }
    }
}

/// The end of a text that may grow without bound; a cut is marked.
pub fn keep_tail(tail: &mut String, more: &str, limit: usize) {
    tail.push_str(more);
    if tail.len() > limit {
        tail.replace_range(..tail.ceil_char_boundary(tail.len() - limit / 2), "[earlier output cut]\n");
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

pub async fn each_line(source: impl AsyncRead + Unpin, mut take: impl FnMut(&str)) {
    let (mut source, mut line) = (BufReader::new(source), Vec::new());
    while (&mut source).take(LONGEST_LINE).read_until(b'\n', &mut line).await.is_ok_and(|length| length > 0) {
        take(&String::from_utf8_lossy(&line));
        line.clear();
    }
}

impl Job<'_> {
    /// A command to which the program's own arguments can be added.
    pub fn command(&self, program: &str) -> anyhow::Result<Command> {
        let found = which::which_in(program, std::env::var_os("PATH"), self.folder).ok();
        let found = found
            .with_context(|| format!("`{program}` was not found on PATH. Install it, or choose another --runtime."))?;
        let mut command = this_program()?;
        command.args(["task", "supervise", &std::process::id().to_string(), "--"]).arg(found);
        // opencode trusts PWD over the real working directory.
        command.current_dir(self.folder).env("PWD", self.folder);
        command.env("AITI_TASK_ID", &self.task.id).env(supervisor::MARKER, self.run_id);
        for name in super::tree::GIT_LOCATION_VARIABLES {
            command.env_remove(name);
        }
        Ok(command)
    }

    /// Runs the program with `input` on its standard input, which is then closed.
    pub async fn feed(&self, command: Command, input: &str, take_line: impl FnMut(&str)) -> anyhow::Result<Ended> {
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
        mut command: Command,
        talk: impl AsyncFnOnce(ChildStdin, ChildStdout) -> Afterwards,
    ) -> anyhow::Result<Ended> {
        self.check_halt()?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().context("Cannot start the task's process")?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((stdin, stdout), stderr) = pipes.context("The task's process has no pipes")?;
        let (last_words, unwanted, gone) = (Mutex::new(String::new()), SetOnce::new(), SetOnce::new());
        let listen = async {
            let talk = async {
                if let Afterwards::End = talk(stdin, stdout).await {
                    let _ = unwanted.set(());
                }
            };
            let complaints = each_line(stderr, |line| {
                self.log.line(line);
                keep_tail(&mut last_words.lock(), line, LAST_WORDS);
            });
            tokio::select! {
                _ = async { tokio::join!(talk, complaints) } => {}
                () = async { gone.wait().await; tokio::time::sleep(DRAIN).await } => {}
            }
        };
        let wait = async {
            let status = tokio::select! {
                status = child.wait() => status.ok(),
                _ = self.halt.wait() => None,
                _ = unwanted.wait() => None,
            };
            let code = match status {
                Some(status) => status.code(),
                None => supervisor::stop(&mut child).await,
            };
            // Without a code the supervisor itself was killed, and could not clear up.
            if code.is_none() {
                supervisor::end_processes(self.run_id);
            }
            let _ = gone.set(());
            code.unwrap_or(-1)
        };
        let ((), code) = tokio::join!(listen, wait);
        self.check_halt()?;
        Ok(Ended { code, last_words: last_words.into_inner() })
    }

    fn check_halt(&self) -> Result<(), Halted> {
        self.halt.get().cloned().map_or(Ok(()), Err)
    }
}

/// What becomes of a program once the conversation with it is over.
pub enum Afterwards {
    Wait,
    End,
}
