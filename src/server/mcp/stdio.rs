//! `aiti mcp`: MCP on stdio, relayed to the bridge.

use std::{sync::OnceLock, time::Duration};

use rmcp::{
    RoleServer, ServiceExt,
    model::{CustomNotification, ServerNotification},
    service::RequestContext,
};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::{Handler, Transport, client_name, lines};
use crate::{
    client::{AgentConnection, BridgeLocator},
    protocol::Output,
};

/// A client gives its servers only a few seconds to start.
const GREETING_TIME: Duration = Duration::from_secs(3);

struct Relay {
    locator: BridgeLocator,
    project: Option<String>,
    connection: OnceLock<AgentConnection>,
    /// The client has closed standard input.
    ended: CancellationToken,
}

impl Relay {
    fn connection(&self, client: &str, context: &RequestContext<RoleServer>) -> &AgentConnection {
        self.connection.get_or_init(|| {
            let peer = context.peer.clone();
            AgentConnection::start(self.locator.clone(), client.into(), self.project.clone(), move |message_id| {
                // Claude Code's channel. It is never acknowledged, so the message stays in the inbox.
                let content = "A message from the aiti cockpit is waiting. Call aiti_inbox to read it, and ack it with your reply.";
                let params = json!({ "content": content, "meta": { "message_id": message_id } });
                let ring = ServerNotification::CustomNotification(CustomNotification::new("notifications/claude/channel", Some(params)));
                let peer = peer.clone();
                tokio::spawn(async move { peer.send_notification(ring).await });
            })
        })
    }
}

impl Transport for Relay {
    const RINGS: bool = true;

    async fn greet(&self, client: &str, context: &RequestContext<RoleServer>) {
        // With no bridge the tools are still listed, and each call says what is wrong.
        let _ = tokio::time::timeout(GREETING_TIME, self.connection(client, context).socket()).await;
    }

    async fn call(&self, tool: &str, args: Value, context: &RequestContext<RoleServer>) -> Output {
        let connection = self.connection(client_name(context).as_deref().unwrap_or("agent"), context);
        connection.call(tool, args, &self.ended).await.unwrap_or_else(|error| Output::failure(&format!("{error:#}")))
    }
}

/// Returns when the client is gone.
pub async fn serve(locator: BridgeLocator, project: Option<String>) -> anyhow::Result<()> {
    /// Lets the answers to a piped script out; a slow page does not hold the process.
    const LAST_ANSWERS: Duration = Duration::from_secs(3);
    let ended = CancellationToken::new();
    let handler = Handler(Relay { locator, project, connection: OnceLock::new(), ended: ended.clone() });
    let running = match handler.serve(lines::stdio(ended.clone())).await {
        Err(_) if ended.is_cancelled() => return Ok(()),
        started => started?,
    };
    let drained = async {
        ended.cancelled().await;
        tokio::time::sleep(LAST_ANSWERS).await;
    };
    tokio::select! { _ = running.waiting() => {}, () = drained => {}, () = orphaned() => {} }
    Ok(())
}

/// A client that is killed may leave the pipe open in another of its children.
async fn orphaned() {
    #[cfg(unix)]
    {
        let parent = std::os::unix::process::parent_id();
        while std::os::unix::process::parent_id() == parent {
            tokio::time::sleep(Duration::from_secs(2)).await;
        }
    }
    #[cfg(not(unix))]
    std::future::pending::<()>().await;
}
