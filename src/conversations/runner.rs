//! A project's conversation as a state machine. One task owns it, so orders, messages and the agent's events are
//! taken one at a time. Each state is a function that returns the next.

mod between_turns;
mod in_turn;
mod orders;

use std::sync::Arc;

use orders::Request;
pub(super) use orders::{Order, RunnerHandle, stopping};
use tokio::sync::{mpsc, watch};

use super::{
    Shared,
    permissions::{self, Asker},
    session::{Session, SessionRecord},
};
use crate::{
    agents::acp::{AgentChoice, Event, KnownAgent},
    fault::{Fallible, Fault},
    hub::{agent_state::ConnectionKind, agents::ConnectionGuard, turns::conversation_key},
    project::Project,
    protocol::{
        AgentFailure, AgentFailureKind, ChosenAgent, ConversationState, ConversationView, Message, PageToolsState,
        StopReason,
    },
    store::conversations::{self, Spans},
};

enum State {
    /// No process runs. A queued message starts one.
    Idle,
    /// After `aiti agent stop`: the queue waits until another message joins it.
    Paused,
    /// The queue waits likewise, since another try would fail the same way.
    Failed(AgentFailure),
    Installing(KnownAgent),
    Starting,
    Ready(Session),
    /// The files are being recorded, or a task is writing them. The message can still be withdrawn.
    Preparing(Session, Box<Message>),
    /// The session's latest turn runs.
    Working(Session),
    /// That turn is cancelled, and the agent has a moment to end it.
    Stopping(Session),
    Closed,
}

impl State {
    fn shown(&self) -> ConversationState {
        match self {
            Self::Idle | Self::Paused | Self::Closed => ConversationState::Idle,
            Self::Failed(failure) => ConversationState::Failed { failure: failure.clone() },
            Self::Installing(_) => ConversationState::Installing,
            Self::Starting => ConversationState::Starting,
            Self::Ready(_) => ConversationState::Ready,
            Self::Preparing(..) | Self::Working(_) => ConversationState::Working,
            Self::Stopping(_) => ConversationState::Stopping,
        }
    }

    fn session(&self) -> Option<&Session> {
        match self {
            Self::Ready(session) | Self::Preparing(session, _) | Self::Working(session) | Self::Stopping(session) => {
                Some(session)
            }
            _ => None,
        }
    }

    /// The bridge's own fault, such as a full disk, keeps the queue waiting as the agent's would.
    fn after_fault(fault: Fault) -> Self {
        let kind = AgentFailureKind::AgentError;
        Self::Failed(AgentFailure { kind, message: fault.message, output: String::new(), command: None })
    }
}

/// The events that change a runner's state.
enum Ending {
    Turn(Result<StopReason, AgentFailure>),
    Process(AgentFailure),
}

struct Runner {
    shared: Arc<Shared>,
    project: Project,
    key: String,
    choice: Option<AgentChoice>,
    conversation_id: String,
    record: SessionRecord,
    requests: mpsc::UnboundedReceiver<Request>,
    /// Answered once the state that they led to is shown.
    obeyed: Vec<Request>,
    queue_length: watch::Receiver<usize>,
    /// Keeps a background bridge from ending as idle while the agent runs.
    connection: Option<ConnectionGuard>,
}

impl Runner {
    async fn new(shared: Arc<Shared>, project: Project, requests: mpsc::UnboundedReceiver<Request>) -> Fallible<Self> {
        let owned = project.clone();
        let current = shared.hub.store.run(move |db| {
            let id = Spans::of(db, &owned)?.current().to_owned();
            Ok((conversations::session(db, &id)?.unwrap_or_default(), id))
        });
        let (record, conversation_id) = current.await?;
        let key = conversation_key(&project);
        shared.board.add_view(ConversationView {
            project: project.clone(),
            conversation_id: conversation_id.clone(),
            agent_key: key.clone(),
            agent: None,
            state: ConversationState::Idle,
            pid: None,
            tools: PageToolsState::Unknown,
            settings: Vec::new(),
            commands: Vec::new(),
        });
        let queue_length = shared.hub.queue_length(&key);
        let (choice, obeyed, connection) = Default::default();
        Ok(Self { shared, project, key, choice, conversation_id, record, requests, obeyed, queue_length, connection })
    }

    async fn run(mut self) {
        let mut state = State::Idle;
        loop {
            self.enter(&state);
            state = match state {
                State::Idle | State::Paused | State::Failed(_) => self.rest(state).await,
                State::Installing(agent) => self.install(agent).await,
                State::Starting => self.start().await,
                State::Ready(session) => self.await_message(session).await,
                State::Preparing(session, message) => self.prepare(session, *message).await,
                State::Working(session) => self.work(session, false).await,
                State::Stopping(session) => self.work(session, true).await,
                State::Closed => return,
            };
        }
    }

    fn enter(&mut self, state: &State) {
        let shown = state.shown();
        if matches!(shown, ConversationState::Idle | ConversationState::Failed { .. }) {
            self.connection = None;
        } else if self.connection.is_none() {
            self.connection = self.shared.hub.hold(&self.key, ConnectionKind::Stream);
        }
        self.show(|view| {
            (view.state, view.pid) = (shown, state.session().and_then(|session| session.agent.pid()));
            if state.session().is_none() {
                view.tools = PageToolsState::Unknown;
            }
        });
        self.obeyed.drain(..).for_each(|request| request.answer(Ok(())));
    }

    /// Shows the change, together with whatever else has changed.
    fn show(&self, change: impl FnOnce(&mut ConversationView)) {
        self.shared.board.change_view(&self.project, |view| {
            view.conversation_id.clone_from(&self.conversation_id);
            view.agent = self
                .choice
                .as_ref()
                .map(|choice| ChosenAgent { name: choice.name.clone(), title: choice.title().into() });
            view.settings.clone_from(&self.record.settings);
            view.commands.clone_from(&self.record.commands);
            change(view);
        });
    }

    /// The write is queued ahead of any turn that follows.
    fn remember(&mut self, change: impl FnOnce(&mut SessionRecord)) {
        let before = self.record.clone();
        change(&mut self.record);
        if self.record != before {
            let (id, record) = (self.conversation_id.clone(), self.record.clone());
            drop(self.shared.hub.store.run(move |db| {
                conversations::put_session(db, &id, &record).inspect_err(|fault| tracing::warn!("{fault}"))
            }));
            self.show(|_| {});
        }
    }

    /// `None` is the end of the agent's events.
    fn take_event(&mut self, session: &Session, event: Option<Event>) -> Option<Ending> {
        // After another agent was chosen, the record is that one's.
        let is_chosen = self.choice.as_ref() == Some(&session.choice);
        match event {
            None => return Some(Ending::Process(vanished())),
            Some(Event::Exited(failure)) => return Some(Ending::Process(failure)),
            Some(Event::TurnEnded(result)) => return Some(Ending::Turn(result)),
            Some(Event::Settings(settings)) if is_chosen => self.remember(|record| record.settings = settings),
            Some(Event::Commands(commands)) if is_chosen => self.remember(|record| record.commands = commands),
            Some(Event::Permission(request)) => {
                let hub = self.shared.hub.clone();
                let asker = Asker {
                    page_id: hub.agent(&self.key).bound_page,
                    hub,
                    agent_key: self.key.clone(),
                    own_tools: self.shared.tool_names.clone(),
                    recording: session.latest_turn.as_ref().and_then(|turn| turn.0.running_recording()),
                };
                tokio::spawn(permissions::answer(asker, request));
            }
            Some(event) => session.add_to_turn(event),
        }
        None
    }
}

fn vanished() -> AgentFailure {
    let message = "The agent ended without a word. Send the message again.".into();
    AgentFailure { kind: AgentFailureKind::Crashed, message, output: String::new(), command: None }
}
