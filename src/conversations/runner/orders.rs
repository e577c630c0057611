//! What the human or the owner asks of a runner, and the orders that mean the same in every state.

use std::sync::Arc;

use tokio::sync::{mpsc, oneshot};

use super::{Runner, State};
use crate::{
    agents::acp::{AgentChoice, KnownAgent},
    conversations::{
        Shared, choice_of,
        history::unknown_conversation,
        session::{Session, SessionRecord, offers},
    },
    fault::{Fallible, Fault, Kind},
    project::Project,
    secret,
    store::conversations::{self, Spans},
};

#[derive(Clone)]
pub enum Order {
    /// It takes effect after the turn that runs.
    Choose(Option<AgentChoice>),
    ChangeSetting {
        id: String,
        value: String,
    },
    /// Chooses the agent too, and starts it once its adapter is there.
    Install(KnownAgent),
    Start,
    StopTurn,
    /// To an earlier conversation, or to a new one.
    Switch(Option<String>),
    EndAgent,
    /// The bridge is stopping.
    Close,
}

pub(super) struct Request {
    pub order: Order,
    done: oneshot::Sender<Fallible<()>>,
}

impl Request {
    pub fn answer(self, result: Fallible<()>) {
        // The caller may have stopped waiting.
        let _ = self.done.send(result);
    }
}

pub fn stopping() -> Fault {
    Kind::Unavailable.because("The bridge is stopping. Try again once it is back.")
}

#[derive(Clone)]
pub struct RunnerHandle(mpsc::UnboundedSender<Request>);

impl RunnerHandle {
    pub async fn spawn(shared: Arc<Shared>, project: Project, choice: Option<AgentChoice>) -> Fallible<Self> {
        let (sender, requests) = mpsc::unbounded_channel();
        let mut runner = Runner::new(shared, project, requests).await?;
        runner.choose(choice).await?;
        tokio::spawn(runner.run());
        Ok(Self(sender))
    }

    pub async fn order(&self, order: Order) -> Fallible<()> {
        let (done, result) = oneshot::channel();
        self.0.send(Request { order, done }).map_err(|_| stopping())?;
        result.await.unwrap_or_else(|_| Err(stopping()))
    }
}

impl Runner {
    /// Carries out an order that disturbs nothing that is under way, and returns any other.
    pub(super) async fn obey_in_passing(&mut self, request: Request, session: Option<&Session>) -> Option<Request> {
        match request.order.clone() {
            Order::Choose(choice) => request.answer(self.choose(choice).await),
            Order::ChangeSetting { id, value } => self.change_setting(request, id, value, session),
            Order::Start => request.answer(Ok(())),
            _ => return Some(request),
        }
        None
    }

    /// Carries out an order once no process runs. `unchanged` is the state to stay in if it changes nothing.
    pub(super) async fn obey_at_rest(&mut self, request: Request, unchanged: State) -> State {
        let next = match request.order.clone() {
            Order::Choose(choice) => {
                let is_new = choice != self.choice;
                self.choose(choice).await.map(|()| is_new.then_some(State::Idle))
            }
            Order::ChangeSetting { id, value } => {
                self.change_setting(request, id, value, None);
                return unchanged;
            }
            Order::Install(agent) => self.choose(Some(choice_of(agent))).await.map(|()| Some(State::Installing(agent))),
            Order::Start if self.choice.is_some() => Ok(Some(State::Starting)),
            Order::Start => Err(Kind::Conflict.because("This project has no agent yet. Choose one first.")),
            Order::StopTurn => Ok(None),
            Order::Switch(id) => self.switch(id).await.map(|()| None),
            Order::EndAgent => Ok(Some(State::Paused)),
            Order::Close => Ok(Some(State::Closed)),
        };
        match next {
            Ok(next) => {
                self.obeyed.push(request);
                next.unwrap_or(unchanged)
            }
            Err(fault) => {
                request.answer(Err(fault));
                unchanged
            }
        }
    }

    async fn choose(&mut self, choice: Option<AgentChoice>) -> Fallible<()> {
        if choice == self.choice {
            return Ok(());
        }
        match &choice {
            Some(choice) => {
                self.shared.hub.open_conversation_inbox(&self.project, choice.title().into()).await?;
                self.record = std::mem::take(&mut self.record).for_agent(choice);
            }
            None => self.shared.hub.update_agent(&self.key, |record| record.standing = record.standing.unlisted()),
        }
        self.choice = choice;
        self.show(|_| {});
        Ok(())
    }

    /// Without a session the value is kept for the next one.
    fn change_setting(&mut self, request: Request, id: String, value: String, session: Option<&Session>) {
        let Some(index) = self.record.settings.iter().position(|setting| setting.id == id && offers(setting, &value))
        else {
            return request.answer(Err(
                Kind::Invalid.because("The agent offers no such setting or value. Choose one that it lists.")
            ));
        };
        let Some(agent) = session.map(|session| session.agent.clone()) else {
            self.remember(|record| record.settings[index].value = value);
            return request.answer(Ok(()));
        };
        // On a task of its own, so that an agent which does not answer can still be stopped.
        tokio::spawn(async move {
            let changed = agent.change_setting(&id, &value).await;
            request.answer(changed.map_err(|failure| Kind::Conflict.because(failure.message)));
        });
    }

    /// Fails before anything is ended if the project has no such conversation.
    pub(super) async fn check_switch(&self, id: Option<String>) -> Fallible<()> {
        let project = self.project.clone();
        let spans = self.shared.hub.store.run(move |db| Spans::of(db, &project)).await?;
        if id.is_some_and(|id| !spans.has(&id)) { Err(unknown_conversation()) } else { Ok(()) }
    }

    async fn switch(&mut self, id: Option<String>) -> Fallible<()> {
        self.check_switch(id.clone()).await?;
        // So that the last tool calls stay in the conversation that made them.
        self.shared.hub.flush().await;
        let (project, id) = (self.project.clone(), id.unwrap_or_else(secret::id));
        let switched = self.shared.hub.store.run(move |db| {
            conversations::make_current(db, &project, &id)?;
            Ok((conversations::session::<SessionRecord>(db, &id)?.unwrap_or_default(), id))
        });
        let (record, id) = switched.await?;
        self.record = self.choice.iter().fold(record, SessionRecord::for_agent);
        self.conversation_id = id;
        Ok(())
    }
}
