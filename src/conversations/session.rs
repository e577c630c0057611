//! One process of a conversation's agent, and what is remembered of it for the next.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::{Shared, live_turn::OpenTurn};
use crate::{
    agents::{
        PageTools,
        acp::{AgentChoice, Continuity, Event, Events, Installation, RunningAgent, Start},
    },
    hub::{auth::LentToken, turns::conversation_key},
    project::Project,
    protocol::{AgentFailure, AgentSetting, PageToolsState, SlashCommand},
    secret,
    store::turn_columns,
};

/// Stored for each conversation, in this spelling.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct SessionRecord {
    /// A digest of the choice that the rest belongs to. The command itself may hold a key.
    agent: String,
    /// Of the last session that had a prompt. Some agents cannot reopen an empty one.
    pub session_id: Option<String>,
    pub has_turns: bool,
    #[serde(with = "turn_columns::settings")]
    pub settings: Vec<AgentSetting>,
    #[serde(with = "turn_columns::commands")]
    pub commands: Vec<SlashCommand>,
}

impl SessionRecord {
    /// One agent's session and settings mean nothing to another.
    pub fn for_agent(self, choice: &AgentChoice) -> Self {
        let agent = secret::digest(&[&choice.name, choice.command.as_deref().unwrap_or_default()]);
        if agent == self.agent { self } else { Self { agent, has_turns: self.has_turns, ..Self::default() } }
    }
}

/// Dropping it ends the process, and voids its token.
pub(super) struct Session {
    pub agent: Arc<RunningAgent>,
    pub events: Events,
    pub choice: AgentChoice,
    /// Fires when the agent first reaches aiti's tools.
    pub token_used: CancellationToken,
    /// The agent lacks the conversation's earlier turns, and no turn has said so yet.
    pub afresh: bool,
    pub briefed: bool,
    pub latest_turn: Option<OpenTurn>,
    _token: LentToken,
    _tools_watch: JoinSet<()>,
}

impl Session {
    pub async fn start(
        shared: Arc<Shared>,
        project: Project,
        choice: AgentChoice,
        record: SessionRecord,
    ) -> Result<Self, AgentFailure> {
        let token_used = CancellationToken::new();
        let token = shared.hub.lend_conversation_token(conversation_key(&project), token_used.clone());
        let (agent, events) = RunningAgent::start(Start {
            installation: &Installation::find(shared.hub.data.path()).await?,
            choice: &choice,
            root: project.root(),
            page_tools: &PageTools { url: shared.tools_url.clone(), token: token.token.clone() },
            earlier_session: record.session_id.as_deref(),
        })
        .await?;
        let (mut tools_watch, used) = (JoinSet::new(), token_used.clone());
        tools_watch.spawn(async move {
            used.cancelled().await;
            shared.board.change_view(&project, |view| view.tools = PageToolsState::Connected);
        });
        let resumed = matches!(agent.continuity(), Continuity::Resumed);
        let session = Self {
            agent: Arc::new(agent),
            events,
            choice,
            token_used,
            _token: token,
            afresh: record.has_turns && !resumed,
            briefed: resumed,
            latest_turn: None,
            _tools_watch: tools_watch,
        };
        session.restore_settings(&record.settings).await;
        Ok(session)
    }

    /// A new process starts with the agent's defaults. One that it refuses stays so, and the cockpit shows that.
    async fn restore_settings(&self, remembered: &[AgentSetting]) {
        let present = self.agent.settings();
        for AgentSetting { id, value, .. } in remembered {
            if present.iter().any(|setting| setting.id == *id && setting.value != *value && offers(setting, value))
                && let Err(failure) = self.agent.change_setting(id, value).await
            {
                tracing::warn!("{}", failure.message);
            }
        }
    }

    /// Returns once the agent and all that it started are gone. What it still said goes to its latest turn.
    pub async fn end(&mut self) {
        self.agent.end().await;
        while let Ok(event) = self.events.try_recv() {
            self.add_to_turn(event);
        }
    }

    /// Before the first turn there is nowhere to show it, and it is no answer to anything.
    pub fn add_to_turn(&self, event: Event) {
        if let Some(turn) = &self.latest_turn {
            turn.0.add(event);
        }
    }
}

pub(super) fn offers(setting: &AgentSetting, value: &str) -> bool {
    setting.choices.iter().any(|choice| choice.value == value)
}
