//! MCP, for revisions 2024-11-05 to 2026-07-28. No identity rests on a session.

pub mod http;
mod lines;
pub mod stdio;

use rmcp::{ErrorData, RoleServer, ServerHandler, model::*, service::RequestContext};
use serde_json::{Value, json};

use crate::{
    VERSION,
    protocol::{Output, ToolDefinition},
    tools,
};

/// The lists change only with the binary.
const LIST_LIFE_MS: u64 = 60 * 60_000;

/// What differs between the transports.
trait Transport: Send + Sync + 'static {
    const RINGS: bool;

    /// The client has said who it is.
    fn greet(&self, client: &str, context: &RequestContext<RoleServer>) -> impl Future<Output = ()> + Send;

    fn call(
        &self,
        tool: &str,
        args: Value,
        context: &RequestContext<RoleServer>,
    ) -> impl Future<Output = Output> + Send;
}

fn client_name(context: &RequestContext<RoleServer>) -> Option<String> {
    context.client_info().map(|client| client.name).filter(|name| !name.is_empty())
}

/// Fills in what a hand-written client leaves out: the agent protocol asks less than rmcp does.
fn complete(message: &mut Value) {
    fn fill(given: &mut Value, defaults: Value) {
        match (given, defaults) {
            (given @ Value::Null, defaults) => *given = defaults,
            (Value::Object(given), Value::Object(defaults)) => {
                defaults.into_iter().for_each(|(name, inner)| fill(given.entry(name).or_insert(Value::Null), inner));
            }
            _ => {}
        }
    }
    let params = match message["method"].as_str() {
        Some("initialize") => {
            json!({ "protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": { "name": "agent", "version": "" } })
        }
        Some("tools/call") => json!({ "arguments": {} }),
        Some(_) if message.get("params").is_some() => json!({}),
        _ => return,
    };
    fill(&mut message["params"], params);
}

struct Handler<T>(T);

impl<T: Transport> ServerHandler for Handler<T> {
    fn get_info(&self) -> InitializeResult {
        let mut capabilities = ServerCapabilities::builder().enable_tools().enable_prompts().enable_resources().build();
        if T::RINGS {
            capabilities.experimental = Some([("claude/channel".to_owned(), JsonObject::new())].into());
        }
        InitializeResult::new(capabilities)
            .with_server_info(Implementation::new("aiti", VERSION))
            .with_instructions(tools::INSTRUCTIONS)
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        context.peer.set_peer_info(request.clone());
        self.0.greet(&request.client_info.name, &context).await;
        self.negotiate_initialize(&request)
    }

    async fn discover(&self, context: RequestContext<RoleServer>) -> Result<DiscoverResult, ErrorData> {
        if let Some(client) = client_name(&context) {
            self.0.greet(&client, &context).await;
        }
        Ok(DiscoverResult::from_server_info(self.supported_protocol_versions().into_owned(), self.get_info()))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let describe = |tool: ToolDefinition| {
            let listed =
                Tool::new(tool.name, tool.description, tool.input_schema.as_object().cloned().unwrap_or_default());
            if tool.read_only { listed.annotate(ToolAnnotations::new().read_only(true)) } else { listed }
        };
        let all = tools::definitions().into_iter().map(describe).collect();
        Ok(ListToolsResult::with_all_items(all).with_ttl_ms(LIST_LIFE_MS).with_cache_scope(CacheScope::Public))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let call = self.0.call(&request.name, request.arguments.unwrap_or_default().into(), &context);
        let output =
            context.ct.run_until_cancelled(call).await.unwrap_or_else(|| Output::failure("The call was cancelled."));
        let images = output
            .image
            .into_iter()
            .chain(output.attached)
            .map(|image| ContentBlock::image(image.data, image.mime_type));
        let content = [ContentBlock::text(output.text)].into_iter().chain(images).collect();
        Ok(if output.is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }.into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        let listen = Prompt::new("listen", Some("Listen to the aiti cockpit and reply there"), None);
        Ok(ListPromptsResult::with_all_items(vec![listen])
            .with_ttl_ms(LIST_LIFE_MS)
            .with_cache_scope(CacheScope::Public))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        if request.name != "listen" {
            return Err(ErrorData::invalid_params("The only prompt is `listen`.", None));
        }
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, tools::LISTEN_PROMPT)]).into())
    }
}
