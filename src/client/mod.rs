//! Finds, starts and calls the running bridge.

mod agent_connection;
mod launch;
pub mod program;
mod project_claim;
mod relay_socket;
mod unresponsive;

use std::{sync::LazyLock, time::Duration};

pub use agent_connection::AgentConnection;
use anyhow::{Context, anyhow, bail};
pub use program::Build;
pub use project_claim::ProjectClaim;
use reqwest::{Method, RequestBuilder, StatusCode};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
pub use unresponsive::Unresponsive;

use crate::{
    data_dir::{Credential, DataDir},
    limits,
    protocol::{AgentList, AgentView, ForAgent, PageView, ToolAnswer, ToolRequest},
    secret,
};

const PROBE_TIME: Duration = Duration::from_secs(10);

/// Where the bridge is, or is to be started.
#[derive(Clone)]
pub struct BridgeLocator {
    pub data: DataDir,
    pub host: String,
    pub port: u16,
    /// `AITI_BRIDGE_URL`: a bridge that someone else runs.
    pub url: Option<String>,
}

#[derive(Clone)]
pub struct Bridge {
    pub url: String,
    pub agent_token: String,
    owner_key: String,
    health: Health,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Health {
    name: String,
    proof: String,
    background: bool,
    build: Build,
}

/// Never through a system proxy or after a redirect, since requests carry tokens.
pub fn http() -> reqwest::ClientBuilder {
    #[expect(deprecated, reason = "ring lacks post-quantum ciphers, but needs no CMake; our peers are dev servers")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).tcp_nodelay(true)
}

fn request(method: Method, url: String) -> RequestBuilder {
    // Loading the system's certificates takes longer than a whole local call, so plain HTTP goes without.
    static PLAIN: LazyLock<reqwest::Client> =
        LazyLock::new(|| http().tls_certs_only([]).build().expect("a client without TLS"));
    static SECURE: LazyLock<reqwest::Client> = LazyLock::new(|| http().build().unwrap_or_else(|_| PLAIN.clone()));
    let client = if url.starts_with("https:") { &SECURE } else { &PLAIN };
    client.request(method, url)
}

/// The answer, or the bridge's own words for a refusal.
pub async fn json(request: RequestBuilder) -> anyhow::Result<Value> {
    answer(request).await
}

/// Like `json`, as the type that the route answers with.
pub async fn answer<T: DeserializeOwned>(request: RequestBuilder) -> anyhow::Result<T> {
    let response = accepted(request).await?;
    response.json().await.map_err(reqwest::Error::without_url).context("The bridge's answer cannot be read")
}

pub async fn accepted(request: RequestBuilder) -> anyhow::Result<reqwest::Response> {
    let response = request.send().await.map_err(reqwest::Error::without_url).context("The bridge did not answer")?;
    let status = response.status();
    if status.is_success() || status == StatusCode::SWITCHING_PROTOCOLS {
        return Ok(response);
    }
    let refusal: Value = short_json(response).await.unwrap_or_default();
    Err(refusal["error"].as_str().map_or_else(|| anyhow!("The bridge answered {status}."), |error| anyhow!("{error}")))
}

async fn health(probe: RequestBuilder) -> reqwest::Result<Health> {
    short_json(probe.send().await?).await
}

/// For an answer that may be another program's: one that is too long, or has another shape, counts as empty.
async fn short_json<T: DeserializeOwned + Default>(mut response: reqwest::Response) -> reqwest::Result<T> {
    let mut bytes = Vec::new();
    while bytes.len() <= limits::MESSAGE_BYTES
        && let Some(chunk) = response.chunk().await?
    {
        bytes.extend(chunk);
    }
    Ok(serde_json::from_slice(&bytes).unwrap_or_default())
}

impl Bridge {
    pub fn agent(&self, method: Method, path: &str) -> RequestBuilder {
        request(method, format!("{}/aiti{path}", self.url)).bearer_auth(&self.agent_token)
    }

    pub async fn agents(&self) -> anyhow::Result<Vec<AgentView>> {
        Ok(answer::<AgentList>(self.agent(Method::GET, "/bridge/agents")).await?.agents)
    }

    pub async fn open_pages(&self) -> anyhow::Result<Vec<PageView>> {
        answer(self.agent(Method::GET, "/bridge/sessions")).await
    }

    pub async fn call_tool(&self, agent_key: String, body: ToolRequest) -> anyhow::Result<ToolAnswer> {
        let call = ForAgent { agent_key: Some(agent_key), agent_id: None, session_id: None, body };
        answer(self.agent(Method::POST, "/bridge/agent/tools/call").json(&call)).await
    }

    pub fn owner(&self, method: Method, path: &str) -> RequestBuilder {
        request(method, format!("{}/aiti{path}", self.url)).bearer_auth(&self.owner_key)
    }
}

impl BridgeLocator {
    pub const DEFAULT_HOST: &str = "127.0.0.1";
    pub const DEFAULT_PORT: u16 = 8777;

    /// The running bridge. A stored credential goes only to a bridge that proves that it issued it.
    /// One that runs and does not answer is the error [`Unresponsive`].
    pub async fn find(&self) -> anyhow::Result<Option<Bridge>> {
        let stored = self.data.address();
        let (url, given_token) = match (&self.url, &stored) {
            (Some(url), _) => split_url(url),
            (None, Some(stored)) => (stored.url.clone(), None),
            (None, None) => return Ok(None),
        };
        let challenge = secret::id();
        let probe = request(Method::GET, format!("{url}/aiti/healthz?challenge={challenge}")).timeout(PROBE_TIME);
        let answer = tokio::select! {
            answer = health(probe) => answer,
            suspended = self.suspension() => return Err(suspended.into()),
        };
        if answer.as_ref().is_err_and(reqwest::Error::is_timeout)
            && let Some(pid) = self.holder()
        {
            return Err(Unresponsive::Silent { pid }.into());
        }
        let health = answer.unwrap_or_default();
        let own_token = stored
            .map(|stored| stored.agent_token)
            .filter(|token| secret::same(&secret::proof(token, &challenge), &health.proof));
        let owner_key = own_token.as_ref().and_then(|_| self.data.credential(Credential::Owner)).unwrap_or_default();
        match given_token.filter(|_| health.name == "aiti").or(own_token) {
            Some(agent_token) => Ok(Some(Bridge { url, agent_token, owner_key, health })),
            None if self.url.is_none() => Ok(None),
            None if health.name == "aiti" => bail!(
                "The bridge at {url} is not the one of {}. Set AITI_BRIDGE_URL to what `aiti url` prints on its machine.",
                self.data.path().display()
            ),
            None => {
                bail!("No aiti bridge answers at {url}. Start it there with `aiti serve`, or unset AITI_BRIDGE_URL.")
            }
        }
    }
}

/// The base of an address as users paste it, and the token that is in it or in `AITI_BRIDGE_TOKEN`.
fn split_url(url: &str) -> (String, Option<String>) {
    let (base, token) = match url.split_once("/t/") {
        Some((base, rest)) => (base, rest.split(['/', '?']).next().map(str::to_owned)),
        None => (url, std::env::var("AITI_BRIDGE_TOKEN").ok().filter(|token| !token.is_empty())),
    };
    let base = ["/", "/mcp", "/bridge", "/aiti"].iter().fold(base, |base, ending| base.trim_end_matches(ending));
    (base.to_owned(), token)
}

#[cfg(test)]
mod tests {
    use super::split_url;

    #[test]
    fn a_pasted_address_gives_its_base_and_token() {
        for (pasted, base) in [
            ("http://127.0.0.1:8777/aiti/t/abc", "http://127.0.0.1:8777"),
            ("http://127.0.0.1:8777/aiti/t/abc/mcp", "http://127.0.0.1:8777"),
            ("http://127.0.0.1:8777/aiti/t/abc?agent=pi", "http://127.0.0.1:8777"),
            ("https://localhost/tools/aiti/t/abc/bridge/", "https://localhost/tools"),
        ] {
            assert_eq!(split_url(pasted), (base.into(), Some("abc".into())), "{pasted}");
        }
    }

    #[test]
    fn an_address_without_a_token_loses_the_endings_that_aiti_adds() {
        for ending in ["", "/", "/aiti", "/aiti/", "/aiti/mcp", "/aiti/bridge/"] {
            assert_eq!(split_url(&format!("http://127.0.0.1:8777{ending}")).0, "http://127.0.0.1:8777", "{ending}");
        }
    }
}
