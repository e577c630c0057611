//! A conversation's agent as a supervised process.

use std::{path::PathBuf, sync::Arc};

use tokio::sync::{SetOnce, oneshot};

use super::{
    Event, Start, client::Connection, conversation_setup, event::EventSender, failures::Blame, lines::OtherOutput,
};
use crate::{
    process::{Afterwards, Exit, Runner, StopOnDrop, StopRequest},
    protocol::{AgentFailure, AgentFailureKind},
    secret,
    text::explain,
};

/// Dropping it ends the process.
pub struct AgentProcess {
    stopper: StopOnDrop,
    pid: Arc<SetOnce<u32>>,
    /// Set once every process is gone.
    exit: Arc<SetOnce<Exit>>,
}

impl AgentProcess {
    /// The connection comes once the process runs.
    pub fn start(
        start: &Start,
        blame: &Blame,
        events: EventSender,
        other_output: Arc<OtherOutput>,
    ) -> Result<(Self, oneshot::Receiver<Connection>), AgentFailure> {
        let (program, arguments) = start.installation.command(start.choice, start.root)?;
        let prepared = conversation_setup::prepare(start)
            .map_err(|error| AgentFailureKind::AgentError.because(explain(&error)))?;
        let process = Self { stopper: StopOnDrop::default(), pid: Arc::default(), exit: Arc::default() };
        let (hand_over, connected) = oneshot::channel();
        let launch = Launch {
            program,
            arguments,
            root: start.root.into(),
            prepared,
            stop: process.stopper.request(),
            pid: process.pid.clone(),
        };
        let (exit, blame) = (process.exit.clone(), blame.clone());
        tokio::spawn(async move {
            let ended = launch.run(events.clone(), other_output, hand_over).await;
            let ended = ended.unwrap_or_else(|error| Exit { code: -1, last_output: explain(&error) });
            if launch.stop.get().is_none() {
                let _ = events.send(Event::Exited(blame.for_crash(&ended)));
            }
            drop(launch);
            let _ = exit.set(ended);
        });
        Ok((process, connected))
    }

    pub fn pid(&self) -> Option<u32> {
        self.pid.get().copied()
    }

    pub async fn end(&self) -> &Exit {
        self.stopper.stop();
        self.exit.wait().await
    }
}

struct Launch {
    program: PathBuf,
    arguments: Vec<String>,
    root: PathBuf,
    prepared: conversation_setup::Prepared,
    stop: Arc<StopRequest>,
    pid: Arc<SetOnce<u32>>,
}

impl Launch {
    async fn run(
        &self,
        events: EventSender,
        other_output: Arc<OtherOutput>,
        hand_over: oneshot::Sender<Connection>,
    ) -> anyhow::Result<Exit> {
        let (run_id, environment) = (secret::id(), &self.prepared.environment);
        let runner =
            Runner { run_id: &run_id, folder: &self.root, environment, stop: &self.stop, on_stderr_line: &|_| {} };
        let mut command = runner.command(&self.program.to_string_lossy())?;
        command.args(&self.arguments);
        let child = Runner::spawn(command)?;
        if let Some(pid) = child.id() {
            let _ = self.pid.set(pid);
        }
        let talk = async move |stdin, stdout| {
            if let Ok(connection) = Connection::open(stdin, stdout, events, other_output).await {
                let _ = hand_over.send(connection.clone());
                connection.closed().await;
            }
            Afterwards::End
        };
        runner.follow(child, talk).await
    }
}
