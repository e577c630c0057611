//! Streamable HTTP. The bridge keeps no sessions: the URL names the agent, and failing that the client's own name,
//! which an older client repeats in the session id that we hand it.

use std::sync::{Arc, OnceLock};

use axum::{
    Extension,
    body::Body,
    extract::{Request, State},
    http::{
        HeaderValue,
        header::{ACCEPT, CONTENT_TYPE},
        request::Parts,
    },
    response::Response,
};
use rmcp::{
    RoleServer,
    model::RequestId,
    service::RequestContext,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
    },
};
use serde::Deserialize;
use serde_json::Value;

use super::{Handler, Transport, client_name, complete};
use crate::{
    hub::{
        agents::{self, Profile},
        auth::Caller,
    },
    limits,
    protocol::Output,
    secret,
    server::{
        App,
        agent::run_tool,
        guard::header,
        json::{Input, Params},
    },
    tools::{Context, MAX_HUMAN_WAIT},
};

const SESSION: &str = "mcp-session-id";

#[derive(Deserialize)]
pub struct Identity {
    agent: Option<String>,
    project: Option<String>,
    slot: Option<u32>,
}

struct Exchange {
    app: App,
    caller: Caller,
    identity: Identity,
    /// `<client>.<random>`
    session: OnceLock<String>,
}

impl Exchange {
    fn key(&self, client: Option<&str>) -> String {
        let Identity { agent, project, slot } = &self.identity;
        let remembered = self.session.get().and_then(|session| session.split_once('.')).map(|(client, _)| client);
        let name = agent.as_deref().or(remembered).or(client).unwrap_or("agent");
        self.caller.only_agent.clone().unwrap_or_else(|| agents::slot_key(name, project.as_deref(), slot.unwrap_or(1)))
    }

    fn profile(&self) -> Profile {
        Profile { cwd: self.identity.project.clone(), source: Some("mcp".into()), ..Profile::default() }
    }

    fn call_name(&self, request: &RequestId) -> Option<String> {
        self.session.get().map(|session| format!("mcp {session} {request}"))
    }

    /// Without sessions of its own, rmcp drops every notification.
    fn cancel(&self, notice: &Value) -> Option<()> {
        let request = RequestId::deserialize(&notice["params"]["requestId"]).ok()?;
        self.app.cancellable.lock().get(&self.call_name(&request)?).map(|call| call.cancelled.cancel())
    }
}

impl Transport for Arc<Exchange> {
    const RINGS: bool = false;

    async fn greet(&self, client: &str, context: &RequestContext<RoleServer>) {
        let key = self.key(Some(client));
        if context.meta.protocol_version().is_none() {
            self.session.get_or_init(|| format!("{}.{}", key.split('/').next().unwrap_or_default(), secret::id()));
        }
        if let Err(fault) = self.app.hub.register(&key, self.profile()).await {
            tracing::warn!("{fault}");
        }
    }

    async fn call(&self, tool: &str, args: Value, context: &RequestContext<RoleServer>) -> Output {
        // Only the newest revision names the client in each request.
        let client = client_name(context).filter(|_| context.meta.protocol_version().is_some());
        let (hub, key) = (&self.app.hub, self.key(client.as_deref()));
        hub.update_agent(&key, |record| self.profile().apply(record));
        let call = Context::new(hub.clone(), self.app.browser.clone(), key, Some(MAX_HUMAN_WAIT));
        run_tool(&self.app, &self.caller, self.call_name(&context.id), call, tool, args).await
    }
}

pub async fn handle(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Params(identity): Params<Identity>,
    mut head: Parts,
    Input(mut message): Input<Value>,
) -> Response {
    complete(&mut message);
    // A hand-written client need not send these either.
    head.headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
    head.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    let session = header(&head.headers, SESSION).map_or_else(OnceLock::new, |session| session.to_owned().into());
    let exchange = Arc::new(Exchange { app, caller, identity, session });
    if message["method"] == "notifications/cancelled" {
        exchange.cancel(&message);
    }
    // The guard has checked Host and Origin, by the rules of the whole bridge.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(limits::BODY_BYTES);
    let handler = exchange.clone();
    let service = StreamableHttpService::new(
        move || Ok(Handler(handler.clone())),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    let request = Request::from_parts(head, Body::from(message.to_string()));
    let mut response = service.handle(request).await.map(Body::new);
    if let Some(session) = exchange.session.get().and_then(|session| session.parse().ok()) {
        response.headers_mut().insert(SESSION, session);
    }
    response
}
