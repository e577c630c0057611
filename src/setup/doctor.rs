//! Walks the chain from an agent's config to a page, and names the link that is broken. It reads no inbox.

use std::{
    fmt,
    path::{Path, PathBuf},
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::json;

use super::{
    agents::Agent,
    launch::Launch,
    probe::{Invocation, Probe},
};
use crate::{
    VERSION,
    client::{self, Bridge, BridgeLocator},
};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Ok,
    Note,
    Skipped,
    Broken,
}

#[derive(Serialize)]
struct Check {
    link: &'static str,
    status: Verdict,
    detail: String,
}

#[derive(Default, Serialize)]
pub struct Diagnosis {
    pub ok: bool,
    /// The first link that failed.
    broken: Option<&'static str>,
    checks: Vec<Check>,
}

/// An agent's list of servers.
struct ServerList {
    agent: Agent,
    path: PathBuf,
    /// The command that writes its entry.
    setup: String,
}

/// A project's own file is tried only when named, since a cloned repository may bring any command.
fn configs(file: Option<PathBuf>) -> Result<Vec<ServerList>> {
    let own =
        |agent: Agent| Ok(ServerList { agent, path: agent.location()?.servers, setup: format!("aiti setup {agent}") });
    let Some(path) = file else { return Agent::installed().into_iter().map(own).collect() };
    let setup = format!("aiti setup --mcp-config {}", path.display());
    ensure!(path.exists(), "There is no file {}. `{setup}` writes it.", path.display());
    Ok(vec![ServerList { agent: Agent::reading(&std::path::absolute(&path)?), path, setup }])
}

pub async fn examine(locator: &BridgeLocator, file: Option<PathBuf>) -> Result<Diagnosis> {
    let configs = configs(file)?;
    let mut report = Diagnosis::default();
    let bridge = report.bridge(locator).await;
    let probe = report.agents(configs, locator, bridge.as_ref()).await;
    let page = match &bridge {
        Some(bridge) => report.page(bridge).await,
        None => report.add("page", Verdict::Skipped, "It needs the bridge."),
    };
    match page {
        Some(page) => report.outcome("tool call", call_page(probe, locator, &page).await),
        None => report.add("tool call", Verdict::Skipped, "It needs a page."),
    };
    report.ok = report.broken.is_none();
    Ok(report)
}

impl Diagnosis {
    /// Gives `None`, for a check that has nothing to hand to the next.
    fn add<T>(&mut self, link: &'static str, status: Verdict, detail: impl Into<String>) -> Option<T> {
        self.broken = self.broken.or((status == Verdict::Broken).then_some(link));
        self.checks.push(Check { link, status, detail: detail.into() });
        None
    }

    fn outcome<T>(&mut self, link: &'static str, outcome: Result<(T, String)>) -> Option<T> {
        match outcome {
            Ok((found, detail)) => self.add(link, Verdict::Ok, detail).or(Some(found)),
            Err(error) => self.add(link, Verdict::Broken, format!("{error:#}")),
        }
    }

    async fn bridge(&mut self, locator: &BridgeLocator) -> Option<Bridge> {
        let found = async {
            let absent = || format!("None runs for {}. Start it with `aiti`.", locator.data.path().display());
            let bridge = locator.find().await?.with_context(absent)?;
            bridge.open_pages().await?;
            let detail = format!("{} answers and takes the agent token.", bridge.url);
            Ok((bridge, detail))
        };
        let found = found.await;
        self.outcome("bridge", found)
    }

    /// Gives the connection of the first config that works.
    async fn agents(
        &mut self,
        configs: Vec<ServerList>,
        locator: &BridgeLocator,
        bridge: Option<&Bridge>,
    ) -> Option<Probe> {
        let (mut working, mut configured) = (None, false);
        for ServerList { agent, path, setup } in configs {
            let (status, detail) = match try_config(agent, &path, locator, bridge).await {
                Ok(Tried::Absent) => (Verdict::Note, format!("{agent} is not set up. `{setup}` does that.")),
                Ok(Tried::Off) => (Verdict::Note, format!("{agent} has an entry, but it is switched off there.")),
                Ok(Tried::Untried(why)) => (Verdict::Skipped, format!("{agent} has an entry, but {why}.")),
                Ok(Tried::Works(probe)) if probe.version != VERSION => {
                    let found = format!("{agent} runs aiti {}, not {VERSION}. `{setup}` updates it.", probe.version);
                    configured = true;
                    working.get_or_insert(*probe);
                    (Verdict::Note, found)
                }
                Ok(Tried::Works(probe)) => {
                    working.get_or_insert(*probe);
                    (Verdict::Ok, format!("{agent}: its command starts and reaches the bridge."))
                }
                Err(error) => (Verdict::Broken, format!("{agent}: {error:#}. Run `{setup}`.")),
            };
            configured |= status != Verdict::Note;
            self.add::<()>("agent config", status, detail);
        }
        if !configured {
            let connected = connected_agent(bridge).await.context("No agent is set up. Run `aiti setup`.");
            self.outcome("agent config", connected.map(|key| ((), format!("{key} is connected in another way."))));
        }
        working
    }

    async fn page(&mut self, bridge: &Bridge) -> Option<String> {
        let found = async {
            let page = bridge.open_pages().await?.into_iter().max_by_key(|page| (page.is_self, !page.hidden));
            let page =
                page.context("None is connected. Open your app through `aiti proxy URL`, or try `aiti demo`.")?;
            Ok((page.page_id.clone(), format!("{} is connected: {}", page.page_id, page.url)))
        };
        let found = found.await;
        self.outcome("page", found)
    }
}

enum Tried {
    Absent,
    Off,
    Untried(&'static str),
    Works(Box<Probe>),
}

async fn try_config(agent: Agent, path: &Path, locator: &BridgeLocator, bridge: Option<&Bridge>) -> Result<Tried> {
    let entries = agent.our_entries(path).with_context(|| format!("{} needs fixing first", path.display()))?;
    let Some(entry) = entries.get("aiti").or(entries.values().next()) else { return Ok(Tried::Absent) };
    if entry["enabled"] == false || entry["disabled"] == true {
        return Ok(Tried::Off);
    }
    let Some(invocation) = Invocation::of(entry) else { return Ok(Tried::Untried("it is a URL, which is not tried")) };
    which::which(&invocation.argv[0]).ok().with_context(|| format!("{} is gone", invocation.argv[0]))?;
    let data = invocation.data_dir()?;
    let same = data.path() == locator.data.path() || invocation.env.contains_key("AITI_BRIDGE_URL");
    ensure!(same, "it uses another bridge, that of {}", data.path().display());
    if bridge.is_none() {
        return Ok(Tried::Untried("trying it needs the bridge"));
    }
    let mut probe = Probe::start(&invocation).await?;
    probe.call("bridge_status", json!({})).await?;
    Ok(Tried::Works(Box::new(probe)))
}

async fn connected_agent(bridge: Option<&Bridge>) -> Option<String> {
    let agents = bridge?.agents().await.ok()?;
    agents.into_iter().find(|agent| agent.present && agent.registered).map(|agent| agent.agent_key)
}

/// Through an agent's own command where one works, else through this binary.
async fn call_page(probe: Option<Probe>, locator: &BridgeLocator, page: &str) -> Result<((), String)> {
    let mut probe = match probe {
        Some(probe) => probe,
        None => {
            let mut argv = Launch::new(locator)?.argv(&["mcp"]);
            argv[0] = client::program::running()?.display().to_string();
            let env = std::env::vars().filter(|(name, _)| name.starts_with("AITI_BRIDGE_")).collect();
            Probe::start(&Invocation { argv, env }).await?
        }
    };
    let start = Instant::now();
    probe.call("page_snapshot", json!({ "pageId": page, "maxTokens": 200 })).await?;
    Ok(((), format!("page_snapshot went over MCP to {page} and back in {} ms.", start.elapsed().as_millis())))
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for Check { link, status, detail } in &self.checks {
            let mark = match status {
                Verdict::Ok => "ok",
                Verdict::Note => "note",
                Verdict::Skipped => "skipped",
                Verdict::Broken => "BROKEN",
            };
            writeln!(out, "{mark:8}{link:14}{detail}")?;
        }
        match self.broken {
            Some(link) => writeln!(out, "\nThe first broken link: {link}."),
            None => writeln!(out, "\nThe round trip works."),
        }
    }
}
