//! What a task takes from its controller's environment.

use crate::{agents::PageTools, process::Environment};

pub const UNCONFINED_VARIABLE: &str = "AITI_TASK_UNCONFINED";
/// Set by a bridge that lends the task its page's tools.
pub const PAGE_TOOLS_URL_VARIABLE: &str = "AITI_TASK_MCP_URL";

pub struct Settings {
    /// What the task's programs get.
    pub environment: Environment,
    /// Only the user's environment can lift the confinement; nothing in the repository can.
    pub confined: bool,
    pub page_tools: Option<PageTools>,
    /// What the agent is told about tools that the controller has borrowed.
    pub tool_instructions: Option<String>,
}

impl Settings {
    pub fn for_task(id: &str) -> Self {
        let mut environment = Environment::of_this_process();
        environment.0.insert("AITI_TASK_ID".into(), id.into());
        let token = environment.text(PageTools::TOKEN_VARIABLE).filter(|token| !token.is_empty());
        let lent = environment.text(PAGE_TOOLS_URL_VARIABLE).zip(token);
        let page_tools = lent.map(|(url, token)| PageTools { url: url.into(), token: token.into() });
        Self {
            confined: environment.text(UNCONFINED_VARIABLE) != Some("1"),
            page_tools,
            tool_instructions: None,
            environment,
        }
    }
}
