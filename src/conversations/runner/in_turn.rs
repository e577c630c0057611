//! A runner's states in a turn: preparing, working, and stopping.

use std::{pin::pin, sync::Arc, time::Duration};

use tokio::time::{Instant, sleep_until};

use super::{Ending, Order, Request, Runner, State, between_turns::after_exit};
use crate::{
    agents::acp::AgentChoice,
    conversations::{
        changes::{self, TurnRecording},
        live_turn::LiveTurn,
        prompt::{self, Circumstances},
        session::Session,
    },
    fault::{Fallible, Kind},
    protocol::{AgentFailureKind, ConversationState, Message, PageToolsState, StopReason, Turn, TurnOutcome},
    secret,
    time::now_ms,
};

/// How long an agent has to end a cancelled turn before it is killed.
const STOP_TIME: Duration = Duration::from_secs(4);
/// Some agents connect to their MCP servers only at the first prompt.
const TOOLS_TIME: Duration = Duration::from_secs(10);

fn refuse_in_turn(request: Request) {
    request.answer(Err(Kind::Conflict.because("The agent is working. Wait for it, or press Stop first.")));
}

fn outcome_of(reason: StopReason) -> TurnOutcome {
    match reason {
        StopReason::EndTurn => TurnOutcome::Done,
        StopReason::Cancelled => TurnOutcome::Stopped,
        StopReason::Refusal => TurnOutcome::Refused,
        StopReason::MaxTokens | StopReason::MaxTurnRequests => TurnOutcome::LimitReached,
    }
}

impl Runner {
    fn new_turn(&self, message: &Message) -> Turn {
        let now = now_ms();
        Turn {
            id: secret::id(),
            project: self.project.clone(),
            conversation_id: self.conversation_id.clone(),
            message_id: message.id.clone(),
            agent_title: self.choice.as_ref().map(AgentChoice::title).unwrap_or_default().into(),
            started_at: now,
            updated_at: now,
            ended_at: None,
            outcome: TurnOutcome::Running,
            afresh: false,
            tools_missing: false,
            images_left_out: 0,
            truncated: false,
            has_changes: false,
            usage: None,
        }
    }

    /// Stop before the agent had the message. It becomes a stopped turn, which the human can send again.
    pub(super) async fn stop_next_message(&self) {
        let stopped: Fallible<()> = async {
            let Some(message) = self.shared.hub.next_for_turn(&self.key).await? else { return Ok(()) };
            let turn = self.new_turn(&message);
            if self.shared.hub.begin_turn(turn.clone(), message).await? {
                LiveTurn::open(&self.shared, turn, None).0.end(TurnOutcome::Stopped, false).await;
            }
            Ok(())
        }
        .await;
        stopped.unwrap_or_else(|fault| tracing::warn!("{fault}"));
    }

    pub(super) async fn prepare(&mut self, mut session: Session, message: Message) -> State {
        let turn = self.new_turn(&message);
        let (shared, project, choice, id) =
            (self.shared.clone(), self.project.clone(), session.choice.clone(), turn.id.clone());
        let show_wait = || shared.board.change_view(&project, |view| view.state = ConversationState::WaitingForTree);
        let mut begun = pin!(changes::begin(&shared.hub.data, project.root(), &choice, &id, show_wait));
        let mut queued = *self.queue_length.borrow();
        loop {
            tokio::select! {
                biased;
                recording = &mut begun => {
                    return match self.send_prompt(&mut session, turn, message, &recording).await {
                        Ok(true) => State::Working(session),
                        Ok(false) => State::Ready(session),
                        Err(fault) => State::after_fault(fault),
                    };
                }
                Ok(()) = self.queue_length.changed() => {
                    let before = std::mem::replace(&mut queued, *self.queue_length.borrow());
                    // The one that was withdrawn may be this one.
                    if queued < before {
                        return State::Ready(session);
                    }
                }
                Some(request) = self.requests.recv() => {
                    let Some(request) = self.obey_in_passing(request, Some(&session)).await else { continue };
                    match request.order {
                        Order::StopTurn => {
                            self.stop_next_message().await;
                            self.obeyed.push(request);
                            return State::Ready(session);
                        }
                        Order::EndAgent | Order::Close => {
                            session.end().await;
                            return self.obey_at_rest(request, State::Idle).await;
                        }
                        _ => refuse_in_turn(request),
                    }
                }
                event = session.events.recv() => {
                    if let Some(Ending::Process(failure)) = self.take_event(&session, event) {
                        return after_exit(session, failure).await;
                    }
                }
            }
        }
    }

    /// False if the message was withdrawn meanwhile.
    async fn send_prompt(
        &mut self,
        session: &mut Session,
        turn: Turn,
        message: Message,
        recording: &Arc<TurnRecording>,
    ) -> Fallible<bool> {
        let hub = self.shared.hub.clone();
        let (images, takes_images) = (hub.images_of(&message).await?, session.agent.takes_images());
        let turn = Turn {
            agent_title: session.choice.title().into(),
            afresh: session.afresh,
            images_left_out: if takes_images { 0 } else { images.len() },
            ..turn
        };
        let command = prompt::as_slash_command(&message, &self.record.commands);
        let briefs = command.is_none();
        // A notice that is not asked for waits for the next turn.
        let notice = briefs.then(|| recording.notice()).flatten();
        let circumstances = Circumstances { briefed: session.briefed || !briefs, takes_images, notice };
        let parts = prompt::compose(command.unwrap_or(&message.text), images, circumstances);
        if !hub.begin_turn(turn.clone(), message).await? {
            return Ok(false);
        }
        let session_id =
            Some(session.agent.session_id().to_owned()).filter(|_| self.choice == Some(session.choice.clone()));
        self.remember(|record| (record.session_id, record.has_turns) = (session_id, true));
        (session.afresh, session.briefed) = (false, session.briefed || briefs);
        session.latest_turn = Some(LiveTurn::open(&self.shared, turn, Some(recording.clone())));
        session.agent.prompt(parts);
        Ok(true)
    }

    /// Follows the turn to its end. `is_stopping` if it has been cancelled.
    pub(super) async fn work(&mut self, mut session: Session, is_stopping: bool) -> State {
        let begun = Instant::now();
        let mut tools_checked = is_stopping;
        loop {
            tokio::select! {
                biased;
                Some(request) = self.requests.recv() => {
                    let Some(request) = self.obey_in_passing(request, Some(&session)).await else { continue };
                    match request.order {
                        Order::StopTurn if is_stopping => request.answer(Ok(())),
                        Order::StopTurn => {
                            session.agent.cancel();
                            self.obeyed.push(request);
                            return State::Stopping(session);
                        }
                        Order::EndAgent | Order::Close => {
                            let is_cut_off = matches!(request.order, Order::Close) && !is_stopping;
                            self.end_with_turn(session, if is_cut_off { TurnOutcome::CutOff } else { TurnOutcome::Stopped }).await;
                            return self.obey_at_rest(request, State::Idle).await;
                        }
                        _ => refuse_in_turn(request),
                    }
                }
                () = sleep_until(begun + STOP_TIME), if is_stopping => {
                    self.end_with_turn(session, TurnOutcome::Stopped).await;
                    return State::Starting;
                }
                () = sleep_until(begun + TOOLS_TIME), if !tools_checked => {
                    tools_checked = true;
                    self.check_tools(&session);
                }
                event = session.events.recv() => {
                    if let Some(ending) = self.take_event(&session, event) {
                        return self.after_ending(session, ending, is_stopping).await;
                    }
                }
            }
        }
    }

    async fn after_ending(&mut self, session: Session, ending: Ending, is_stopping: bool) -> State {
        let (result, keeps_process) = match ending {
            // A process that lacked a sign-in may not notice the one that follows.
            Ending::Turn(Err(failure)) if failure.kind == AgentFailureKind::SignInNeeded => (Err(failure), false),
            Ending::Turn(result) => (result, true),
            Ending::Process(failure) => (Err(failure), false),
        };
        // Agents answer a cancel in many ways, errors among them.
        let outcome = match result {
            _ if is_stopping => TurnOutcome::Stopped,
            Ok(reason) => outcome_of(reason),
            Err(failure) => TurnOutcome::Failed { failure },
        };
        if !keeps_process {
            self.end_with_turn(session, outcome).await;
            return State::Idle;
        }
        let tools_missing = outcome == TurnOutcome::Done && !self.check_tools(&session);
        if let Some(turn) = &session.latest_turn {
            turn.0.end(outcome, tools_missing).await;
        }
        State::Ready(session)
    }

    /// The process ends first, so that nothing writes files after their recording has ended.
    async fn end_with_turn(&self, mut session: Session, outcome: TurnOutcome) {
        session.end().await;
        if let Some(turn) = &session.latest_turn {
            turn.0.end(outcome, false).await;
        }
    }

    /// Whether the agent has used its token, which only a connection to aiti's tools does.
    fn check_tools(&self, session: &Session) -> bool {
        let is_connected = || session.token_used.is_cancelled();
        self.show(|view| view.tools = if is_connected() { PageToolsState::Connected } else { PageToolsState::Missing });
        is_connected()
    }
}
