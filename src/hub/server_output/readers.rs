//! Who may read a project's server lines: the agents that its messages go to.

use std::sync::Arc;

use crate::{
    fault::{Fallible, Fault, Kind},
    hub::{Hub, page::Page, routing::SentFrom},
    project::Project,
    protocol::{Message, Route, Sender},
};

const OF_ANOTHER_PROJECT: &str = "That page is of another project, and a server's lines go only to its own project's \
    agents. Pass the pageId of a page of this project.";
const WITHOUT_FOLDER: &str = "A server's lines go only to its own project's agents, and you have named no project. If \
    you work in that one, call aiti_hello with its folder as `cwd`. Otherwise ask the human to send you a message from \
    its page.";

impl Hub {
    /// An agent of unknown folder reads the lines of the project whose message it was handed last, and of one that has
    /// no agent of its own.
    fn may_read_lines(&self, agent_key: &str, project: &Project) -> bool {
        let agent = self.agent(agent_key);
        let stands_in = || self.may_take(Some(project), None) && self.conversation_of(Some(project)).is_none();
        match &agent.cwd {
            Some(folder) => project.overlaps(folder),
            None => agent.handed_project.as_ref() == Some(project) || stands_in(),
        }
    }

    pub(in crate::hub) fn note_handed(self: &Arc<Self>, agent_key: &str, messages: &[Message]) {
        let project = messages.iter().rev().filter(|message| message.from == Sender::Window).find_map(Message::project);
        if project.is_some() && self.agent(agent_key).cwd.is_none() {
            self.update_agent(agent_key, |record| record.handed_project = project);
        }
    }

    /// The project whose lines an agent means: that of the page, else the only one that it may read.
    pub fn project_for_server_lines(&self, agent_key: &str, page: Option<&Page>) -> Fallible<Project> {
        let folder = self.agent(agent_key).cwd;
        let refusal = || Kind::Forbidden.because(if folder.is_some() { OF_ANOTHER_PROJECT } else { WITHOUT_FOLDER });
        if let Some(project) = page.and_then(|page| self.project_of(page)) {
            return Some(project).filter(|project| self.may_read_lines(agent_key, project)).ok_or_else(refusal);
        }
        let all: Vec<_> = self.server_output.by_project.lock().keys().cloned().collect();
        let fitting: Vec<_> = all.iter().filter(|project| self.may_read_lines(agent_key, project)).collect();
        let former = page.and_then(|page| self.server_project(page));
        let find = |root: Option<&str>| fitting.iter().find(|project| Some(project.as_str()) == root);
        match (find(former.as_ref().map(Project::as_str)).or(find(folder.as_deref())), fitting.as_slice()) {
            (Some(project), _) | (_, [project]) => Ok((*project).clone()),
            (_, []) if folder.is_none() && !all.is_empty() => Err(refusal()),
            (_, []) => Err(no_server_output()),
            _ => Err(Kind::Invalid
                .because("Several projects' servers run here. Call bridge_status, and pass the pageId of one's page.")),
        }
    }

    /// The project whose lines the report of an agent's steps may have.
    pub fn project_for_report(&self, agent_key: &str, page: &Page) -> Option<Project> {
        self.server_project(page)
            .filter(|project| self.has_server_output(project) && self.may_read_lines(agent_key, project))
    }

    /// The project whose lines a message from the page may have. Once its server has ended, the message is of no
    /// project, so it has them only if it cannot go to another project's agent unasked.
    pub fn project_for_message(&self, page: &Page) -> Option<Project> {
        let project = self.server_project(page).filter(|project| self.has_server_output(project))?;
        let is_foreign = |folder: &Option<String>| !Project::may_overlap(Some(&project), folder.as_deref());
        let stays_in_project = self.project_of(page).is_some()
            || match self.route(None, SentFrom { page_id: Some(&page.id), project: None }, true).ok()? {
                Route::Agents { keys } => keys.iter().all(|key| self.may_read_lines(key, &project)),
                Route::Waits { .. } => !self.agents.any(|agent| is_foreign(&agent.record.cwd)),
                Route::Asks => true,
            };
        stays_in_project.then_some(project)
    }
}

pub fn no_server_output() -> Fault {
    Kind::NotFound.because(
        "aiti does not get this project's server output. Ask the human to start the server with \
         `aiti dev -- COMMAND`, or to give `aiti proxy` its log with `--log FILE`.",
    )
}
