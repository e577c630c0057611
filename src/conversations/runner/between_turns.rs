//! A runner's states outside a turn: at rest, installing, starting, and ready.

use std::{pin::pin, sync::LazyLock, time::Duration};

use tokio::time::{Instant, sleep_until};

use super::{Ending, Order, Runner, State};
use crate::{
    agents::acp::{Installation, KnownAgent},
    conversations::session::Session,
    protocol::AgentFailure,
};

const IDLE_VARIABLE: &str = "AITI_AGENT_IDLE_SECONDS";

/// How long a process is kept after the last that it sent.
static IDLE_TIME: LazyLock<Duration> = LazyLock::new(|| {
    let Ok(given) = std::env::var(IDLE_VARIABLE) else { return Duration::from_secs(600) };
    let seconds = given.parse::<u32>().unwrap_or_else(|_| {
        tracing::warn!("{IDLE_VARIABLE} is not a whole number of seconds, so it is taken as 600.");
        600
    });
    Duration::from_secs(seconds.into())
});

impl Runner {
    pub(super) async fn rest(&mut self, state: State) -> State {
        let mut held_back = if matches!(state, State::Idle) { 0 } else { *self.queue_length.borrow() };
        loop {
            let queued = *self.queue_length.borrow_and_update();
            if queued > held_back && self.choice.is_some() {
                return State::Starting;
            }
            held_back = held_back.min(queued);
            tokio::select! {
                biased;
                Ok(()) = self.queue_length.changed() => {}
                request = self.requests.recv() => return match request {
                    Some(request) => self.obey_at_rest(request, state).await,
                    None => State::Closed,
                },
            }
        }
    }

    pub(super) async fn install(&mut self, agent: KnownAgent) -> State {
        let data = self.shared.hub.data.clone();
        let installed = async move { Installation::find(data.path()).await?.install_adapter(agent).await };
        self.await_launch(installed, false).await.map_or_else(|state| state, |()| State::Starting)
    }

    pub(super) async fn start(&mut self) -> State {
        let Some(choice) = self.choice.clone() else { return State::Idle };
        let started = Session::start(self.shared.clone(), self.project.clone(), choice, self.record.clone());
        self.await_launch(started, true).await.map_or_else(|state| state, State::Ready)
    }

    /// Waits for an installation or a start. An order that gives it up drops it, which ends its processes.
    async fn await_launch<T>(
        &mut self,
        launch: impl Future<Output = Result<T, AgentFailure>>,
        depends_on_choice: bool,
    ) -> Result<T, State> {
        let request = {
            let (mut launch, choice) = (pin!(launch), self.choice.clone());
            loop {
                let request = tokio::select! {
                    launched = &mut launch => return launched.map_err(State::Failed),
                    Some(request) = self.requests.recv() => request,
                };
                match self.obey_in_passing(request, None).await {
                    Some(request) => break request,
                    None if depends_on_choice && self.choice != choice => return Err(State::Starting),
                    None => {}
                }
            }
        };
        if matches!(request.order, Order::StopTurn) {
            self.stop_next_message().await;
        }
        Err(self.obey_at_rest(request, State::Idle).await)
    }

    pub(super) async fn await_message(&mut self, mut session: Session) -> State {
        let mut idle_at = Instant::now() + *IDLE_TIME;
        loop {
            if self.choice.as_ref() != Some(&session.choice) {
                session.end().await;
                return State::Idle;
            }
            // What the agent has sent comes first: it may list the command that the next message uses, or have ended.
            if session.events.is_empty() && *self.queue_length.borrow_and_update() > 0 {
                match self.shared.hub.next_for_turn(&self.key).await {
                    Ok(Some(message)) => return State::Preparing(session, Box::new(message)),
                    Ok(None) => {}
                    Err(fault) => return State::after_fault(fault),
                }
            }
            tokio::select! {
                biased;
                Ok(()) = self.queue_length.changed() => {}
                Some(request) = self.requests.recv() => {
                    let Some(request) = self.obey_in_passing(request, Some(&session)).await else { continue };
                    let refusal = match &request.order {
                        Order::StopTurn => Some(Ok(())),
                        Order::Switch(id) => self.check_switch(id.clone()).await.err().map(Err),
                        _ => None,
                    };
                    if let Some(result) = refusal {
                        request.answer(result);
                        continue;
                    }
                    session.end().await;
                    // After a switch the agent starts again at once, so that the first answer is no slower.
                    return self.obey_at_rest(request, State::Starting).await;
                }
                event = session.events.recv() => {
                    idle_at = Instant::now() + *IDLE_TIME;
                    if let Some(Ending::Process(failure)) = self.take_event(&session, event) {
                        return after_exit(session, failure).await;
                    }
                }
                () = sleep_until(idle_at) => {
                    session.end().await;
                    return State::Idle;
                }
            }
        }
    }
}

/// For an agent that ended outside a turn. One that never got to a turn would be started over and over.
pub(super) async fn after_exit(mut session: Session, failure: AgentFailure) -> State {
    session.end().await;
    if session.latest_turn.is_some() { State::Idle } else { State::Failed(failure) }
}
