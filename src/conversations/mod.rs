//! Conversations: each project's own coding agent, which the bridge starts for a message and holds between turns.
//!
//! To the hub it is an agent with an inbox. A project's `runner` takes one message at a time from there, and all that
//! the human asks of it goes to that runner as an order.

pub mod changes;
mod feed;
pub mod history;
mod live_turn;
mod permissions;
mod prompt;
mod runner;
mod session;
mod shown_call;
mod stored_form;
mod transcript;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
    time::Duration,
};

use feed::Board;
pub use feed::Feed;
use futures_util::future::join_all;
use runner::{Order, RunnerHandle};
use tokio::sync::Mutex;

use crate::{
    agents::{
        acp::{AgentChoice, Installation, KnownAgent},
        choices,
    },
    fault::{Fallible, Kind},
    files,
    hub::{Hub, turns::conversation_key},
    project::Project,
    protocol::{AgentOffer, ConversationState, ConversationView, OfferedAgent},
    text::{clip, quoted},
};

/// The roster changes with every wait of every agent, and new projects are rare.
const ROSTER_GAP: Duration = Duration::from_millis(100);

/// What all runners have in common.
struct Shared {
    hub: Arc<Hub>,
    /// Where an agent finds aiti's tools.
    tools_url: String,
    tool_names: Arc<[&'static str]>,
    board: Board,
}

fn choice_of(agent: KnownAgent) -> AgentChoice {
    AgentChoice { name: agent.name().into(), command: None }
}

fn repository_of(project: &Project) -> Project {
    Project::new(files::project_root(project.root()).display().to_string())
}

#[derive(Default)]
struct Registry {
    choices: BTreeMap<Project, AgentChoice>,
    runners: HashMap<Project, RunnerHandle>,
    closed: bool,
}

impl Registry {
    /// A repository's choice also serves the apps inside it.
    fn choice_for(&self, project: &Project) -> Option<AgentChoice> {
        self.choices.get(project).or_else(|| self.choices.get(&repository_of(project))).cloned()
    }

    async fn runner(&mut self, shared: &Arc<Shared>, project: &Project) -> Fallible<RunnerHandle> {
        if self.closed {
            return Err(runner::stopping());
        }
        if !self.runners.contains_key(project) {
            let runner = RunnerHandle::spawn(shared.clone(), project.clone(), self.choice_for(project)).await?;
            self.runners.insert(project.clone(), runner);
        }
        Ok(self.runners[project].clone())
    }

    async fn open_if_chosen(&mut self, shared: &Arc<Shared>, project: &Project) -> Fallible<()> {
        if project.root().is_dir() && self.choice_for(project).is_some() {
            self.runner(shared, project).await?;
        }
        Ok(())
    }
}

pub struct Conversations {
    shared: Arc<Shared>,
    registry: Mutex<Registry>,
}

impl Conversations {
    /// Ends the turns that the last bridge left running. Messages that were queued behind them go on.
    pub async fn open(hub: Arc<Hub>, tools_url: String, tool_names: Arc<[&'static str]>) -> Fallible<Arc<Self>> {
        live_turn::end_cut_off(&hub).await?;
        let shared = Arc::new(Shared { hub, tools_url, tool_names, board: Board::default() });
        let conversations = Arc::new(Self { shared, registry: Mutex::default() });
        conversations.read_choices().await.unwrap_or_else(|fault| tracing::warn!("{fault}"));
        tokio::spawn(conversations.shared.hub.clone().hand_over_from_former_listeners());
        tokio::spawn(conversations.clone().follow_new_projects());
        Ok(conversations)
    }

    fn served_projects(&self) -> BTreeSet<Project> {
        self.shared.hub.sites().into_iter().filter_map(|site| site.project).collect()
    }

    /// An app inside a repository with a choice is known only once its proxy or plugin runs.
    async fn follow_new_projects(self: Arc<Self>) {
        let (mut roster, mut known) = (self.shared.hub.cockpits.roster_changes(), BTreeSet::new());
        loop {
            let served = self.served_projects();
            for project in served.difference(&known) {
                let opened = self.registry.lock().await.open_if_chosen(&self.shared, project).await;
                opened.unwrap_or_else(|fault| tracing::warn!("{fault}"));
            }
            known = served;
            tokio::time::sleep(ROSTER_GAP).await;
            if roster.changed().await.is_err() {
                return;
            }
        }
    }

    /// After `aiti agent use`. An agent that failed to start for a message is tried again.
    pub async fn reload_choices(&self) -> Fallible<()> {
        self.read_choices().await?;
        for view in self.views() {
            let has_queue = *self.shared.hub.queue_length(&view.agent_key).borrow() > 0;
            if has_queue && view.agent.is_some() && matches!(view.state, ConversationState::Failed { .. }) {
                self.start(&view.project).await?;
            }
        }
        Ok(())
    }

    async fn read_choices(&self) -> Fallible<()> {
        let mut registry = self.registry.lock().await;
        registry.choices = choices::read_all(self.shared.hub.data.path())?;
        for (project, runner) in &registry.runners {
            runner.order(Order::Choose(registry.choice_for(project))).await?;
        }
        let mut projects = self.served_projects();
        projects.extend(registry.choices.keys().cloned());
        for project in projects {
            registry.open_if_chosen(&self.shared, &project).await?;
        }
        Ok(())
    }

    /// A request cannot name just any folder: the owner has claimed an origin for it, or chosen its agent.
    async fn runner(&self, project: &Project) -> Fallible<RunnerHandle> {
        let mut registry = self.registry.lock().await;
        if !registry.runners.contains_key(project) && !self.served_projects().contains(project) {
            return Err(Kind::NotFound.because(format!(
                "{} is no project that this bridge serves. Run `aiti proxy` or the Vite plugin in its folder.",
                quoted(&clip(project.as_str(), 300))
            )));
        }
        registry.runner(&self.shared, project).await
    }

    pub fn views(&self) -> Vec<ConversationView> {
        self.shared.board.views()
    }

    pub fn feed(&self) -> Feed {
        self.shared.board.feed()
    }

    pub async fn offer(&self) -> Fallible<AgentOffer> {
        let installation = Installation::find(self.shared.hub.data.path()).await;
        let installation = installation.map_err(|failure| Kind::Unavailable.because(failure.message))?;
        let offered = |agent: KnownAgent| OfferedAgent {
            name: agent.name().into(),
            title: agent.title().into(),
            availability: installation.availability(agent),
        };
        Ok(AgentOffer { agents: KnownAgent::ALL.into_iter().map(offered).collect() })
    }

    /// Remembers an agent of the table for the project and starts it. Returns the key of its inbox.
    pub async fn choose(&self, project: &Project, name: &str, install_adapter: bool) -> Fallible<String> {
        let agent = KnownAgent::named(name).ok_or_else(|| {
            let names = KnownAgent::ALL.map(KnownAgent::name).join(", ");
            Kind::Invalid.because(format!("`agent` is one of {names}. For another, run `aiti agent use --command`."))
        })?;
        let runner = self.runner(project).await?;
        // Ahead of the choice, which would start the agent without its adapter.
        if install_adapter {
            runner.order(Order::Install(agent)).await?;
        }
        choices::write(self.shared.hub.data.path(), project, &choice_of(agent))?;
        self.read_choices().await?;
        if !install_adapter {
            runner.order(Order::Start).await?;
        }
        Ok(conversation_key(project))
    }

    /// Starts the agent ahead of a message, or tries again after a failure.
    pub async fn start(&self, project: &Project) -> Fallible<()> {
        self.runner(project).await?.order(Order::Start).await
    }

    pub async fn stop_turn(&self, project: &Project) -> Fallible<()> {
        self.runner(project).await?.order(Order::StopTurn).await
    }

    /// Makes an earlier conversation the current one, or without an id a new one.
    pub async fn switch(&self, project: &Project, id: Option<String>) -> Fallible<()> {
        self.runner(project).await?.order(Order::Switch(id)).await
    }

    pub async fn change_setting(&self, project: &Project, id: String, value: String) -> Fallible<()> {
        self.runner(project).await?.order(Order::ChangeSetting { id, value }).await
    }

    /// Ends the agents of the project and of the apps inside it, and returns how many were running.
    pub async fn end_agents(&self, project: &Project) -> Fallible<usize> {
        let mut running = self.views();
        running.retain(|view| {
            (view.project == *project || repository_of(&view.project) == *project)
                && !matches!(view.state, ConversationState::Idle | ConversationState::Failed { .. })
        });
        for view in &running {
            self.runner(&view.project).await?.order(Order::EndAgent).await?;
        }
        Ok(running.len())
    }

    /// Returns once every agent has ended, and each turn that ran is stored as cut off.
    pub async fn close(&self) {
        let mut registry = self.registry.lock().await;
        registry.closed = true;
        join_all(registry.runners.values().map(|runner| runner.order(Order::Close))).await;
    }
}
