//! An agent's process and its one session, held from turn to turn.

use std::{path::Path, sync::Arc, time::Duration};

use agent_client_protocol::{Error, v1::schema::InitializeResponse};
use tokio::sync::mpsc;

use super::{
    AgentChoice, Events, Installation, PromptPart,
    agent_process::AgentProcess,
    client::{Connection, Session, SessionSetup},
    conversation_setup,
    failures::Blame,
    lines::OtherOutput,
    quirks,
};
use crate::{
    agents::PageTools,
    process::Environment,
    protocol::{AgentFailure, AgentFailureKind, AgentSetting},
};

/// A first start may have plugins or a package to fetch.
const START_TIMEOUT: Duration = Duration::from_secs(90);
const SETTING_TIMEOUT: Duration = Duration::from_secs(30);
const EXIT_CODE_OF_MISSING_INTERPRETER: i32 = 127;

pub struct Start<'a> {
    pub installation: &'a Installation,
    pub choice: &'a AgentChoice,
    pub root: &'a Path,
    pub page_tools: &'a PageTools,
    pub earlier_session: Option<&'a str>,
}

impl Start<'_> {
    /// The login shell's, with the variables that the chosen command sets.
    pub(super) fn environment(&self) -> Environment {
        let mut variables = self.installation.environment.0.clone();
        variables.extend(self.choice.variables().into_iter().map(|(name, value)| (name.into(), value.into())));
        Environment(variables)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Continuity {
    New,
    Resumed,
    /// The agent could neither resume nor load its earlier session.
    Afresh,
}

/// Dropping it ends the process, and all that the process started.
pub struct RunningAgent {
    process: AgentProcess,
    opened: Opened,
    blame: Blame,
}

struct Opened {
    session: Session,
    continuity: Continuity,
    takes_images: bool,
}

/// Why a start came to nothing.
enum NoSession {
    /// The process ended.
    Lost,
    NotAcp(Error),
    Refused(Error),
}

impl RunningAgent {
    pub async fn start(start: Start<'_>) -> Result<(Self, Events), AgentFailure> {
        let blame = Blame { title: start.choice.title().into(), known: start.choice.known() };
        let ((sender, events), other_output) = (mpsc::unbounded_channel(), Arc::new(OtherOutput::default()));
        let (process, connected) = AgentProcess::start(&start, &blame, sender, other_output.clone())?;
        let opening = async { open(&connected.await.or(Err(NoSession::Lost))?, &start).await };
        let unopened = match tokio::time::timeout(START_TIMEOUT, opening).await {
            Ok(Ok(opened)) => return Ok((Self { process, opened, blame }, events)),
            Ok(Err(cause)) => Some(cause),
            Err(_) => None,
        };
        let exit = process.end().await;
        let output = format!("{}{}", other_output.tail.lock(), exit.last_output);
        let failure = match unopened {
            None => blame.for_silence(START_TIMEOUT.as_secs(), &output),
            Some(NoSession::Lost) if exit.code == 0 => blame.for_no_acp(&output),
            Some(NoSession::Lost) => blame.for_crash(exit).with_output(&output),
            Some(NoSession::NotAcp(error)) => blame.for_no_acp(&error.to_string()),
            Some(NoSession::Refused(error)) => blame.for_error(&error),
        };
        // A command of the user's may bring its own Node.
        if start.choice.command.is_some() || failure.kind == AgentFailureKind::SignInNeeded {
            return Err(failure);
        }
        match start.installation.node_version().await {
            // The user's copy of the agent may be a native program.
            None if exit.code != EXIT_CODE_OF_MISSING_INTERPRETER => Err(failure),
            found => Err(blame.unless_old_node(failure, found)),
        }
    }

    pub fn session_id(&self) -> &str {
        &self.opened.session.id
    }

    pub fn continuity(&self) -> Continuity {
        self.opened.continuity
    }

    pub fn takes_images(&self) -> bool {
        self.opened.takes_images
    }

    pub fn settings(&self) -> Vec<AgentSetting> {
        self.opened.session.settings()
    }

    /// Of the supervisor, whose child the agent is.
    pub fn pid(&self) -> Option<u32> {
        self.process.pid()
    }

    /// Returns at once. The turn ends with `Event::TurnEnded` or `Event::Exited`.
    pub fn prompt(&self, parts: Vec<PromptPart>) {
        self.opened.session.prompt(parts, self.blame.clone());
    }

    /// Asks the agent to end its turn, and withdraws its open requests for permission.
    pub fn cancel(&self) {
        self.opened.session.cancel();
    }

    /// An `Event::Settings` follows.
    pub async fn change_setting(&self, id: &str, value: &str) -> Result<(), AgentFailure> {
        let changed = tokio::time::timeout(SETTING_TIMEOUT, self.opened.session.change_setting(id, value)).await;
        let changed = changed.map_err(|_| self.blame.for_silence(SETTING_TIMEOUT.as_secs(), ""))?;
        changed.map_err(|error| self.blame.for_error(&error))
    }

    /// Returns when every process is gone.
    pub async fn end(&self) {
        self.process.end().await;
    }
}

async fn open(connection: &Connection, start: &Start<'_>) -> Result<Opened, NoSession> {
    let unless_lost =
        |error, cause: fn(Error) -> NoSession| if connection.is_lost(&error) { NoSession::Lost } else { cause(error) };
    let greeting = connection.greet().await.map_err(|error| unless_lost(error, NoSession::NotAcp))?;
    open_session(connection, &greeting, start).await.map_err(|error| unless_lost(error, NoSession::Refused))
}

async fn open_session(
    connection: &Connection,
    greeting: &InitializeResponse,
    start: &Start<'_>,
) -> Result<Opened, Error> {
    let (can, name) =
        (&greeting.agent_capabilities, greeting.agent_info.as_ref().map_or(&start.choice.name, |info| &info.name));
    let server = conversation_setup::page_server(name, start.page_tools, can.mcp_capabilities.http)
        .map_err(Error::into_internal_error)?;
    let setup = SessionSetup {
        cwd: start.root,
        mcp_servers: vec![server],
        meta: conversation_setup::session_meta(name, start),
    };
    let mut resumed = None;
    if let Some(id) = start.earlier_session {
        if can.session_capabilities.resume.is_some() {
            resumed = connection.resume_session(id, &setup).await.ok();
        }
        if can.load_session && resumed.is_none() {
            resumed = connection.load_session(id, &setup).await.ok();
        }
    }
    let (session, continuity) = match (resumed, start.earlier_session) {
        (Some(session), _) => (session, Continuity::Resumed),
        (None, Some(_)) => (connection.new_session(&setup).await?, Continuity::Afresh),
        (None, None) => (connection.new_session(&setup).await?, Continuity::New),
    };
    quirks::enter_asking_mode(&session, name).await?;
    Ok(Opened { session, continuity, takes_images: can.prompt_capabilities.image })
}
