//! Writes the two OpenClaw plugins, and installs them through OpenClaw's own command line.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Stdio,
};

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use tokio::{io::AsyncWriteExt, process::Command};

use super::config_file::ConfigFile;
use crate::{
    VERSION, assets,
    data_dir::DataDir,
    protocol::ToolDefinition,
    text::{advice, printable},
};

/// OpenClaw spawns only agents that its config names. `macp` stands for any other runtime.
const WORKERS: [&str; 5] = ["macp", "codex", "claude", "pi", "opencode"];
const PATCH_ARGUMENTS: [&str; 3] = ["config", "patch", "--stdin"];

#[derive(Clone, Copy, PartialEq)]
pub enum Plugin {
    Adapter,
    Macp,
}

pub struct Options {
    pub out: Option<PathBuf>,
    pub dry_run: bool,
    pub remove: bool,
    pub data: DataDir,
    pub tools: Vec<ToolDefinition>,
}

fn name_in_openclaw(tool: &ToolDefinition) -> String {
    format!("aiti_{}", tool.name.trim_start_matches("aiti_"))
}

impl Plugin {
    fn id(self) -> &'static str {
        match self {
            Self::Adapter => "aiti-devtools",
            Self::Macp => "macp",
        }
    }

    /// Also its folder in the build.
    fn target(self) -> &'static str {
        match self {
            Self::Adapter => "openclaw",
            Self::Macp => "openclaw-macp",
        }
    }

    fn permission(self) -> &'static str {
        match self {
            Self::Adapter => {
                "Permission asked for: hooks.allowConversationAccess. It lets the plugin read each prompt, to expand \
                 tags such as [element1] and to match a turn with the cockpit message that started it."
            }
            Self::Macp => {
                "Permission asked for: none. OpenClaw's agents can now start coding agents through sessions_spawn."
            }
        }
    }
}

/// Returns what there is to tell the user.
pub async fn run(plugin: Plugin, options: &Options) -> anyhow::Result<String> {
    let id = plugin.id();
    let installed = options.data.path().join("plugins").join(id);
    let folder = std::path::absolute(options.out.as_ref().unwrap_or(&installed))?;
    let shown = folder.display();
    Ok(match (options.out.is_some(), options.remove, options.dry_run) {
        (true, _, true) => format!("Would write the OpenClaw plugin {id} to {shown}."),
        (true, _, false) => {
            write(plugin, options, &folder)?;
            format!("Wrote the OpenClaw plugin {id} to {shown}.\n{}", how_to_load(plugin, &folder)?)
        }
        (false, true, true) => format!("Would uninstall {id} from OpenClaw and delete {shown}."),
        (false, true, false) => remove(plugin, &folder).await?,
        (false, false, true) => format!(
            "Would write {shown} and install it in OpenClaw, with these settings:\n{:#}\n{}",
            settings(plugin, &Value::Null),
            plugin.permission()
        ),
        (false, false, false) => install(plugin, options, &folder).await?,
    })
}

fn link_arguments(folder: &Path) -> anyhow::Result<[&str; 6]> {
    let path = folder.to_str().context("OpenClaw needs a path in UTF-8. Choose another folder.")?;
    Ok(["plugins", "install", "--link", path, "--force", "--accept-capabilities"])
}

/// Commands, not config to paste: as agents are added, only OpenClaw keeps `main` its workspace and its duties.
fn how_to_load(plugin: Plugin, folder: &Path) -> anyhow::Result<String> {
    let caveat = if plugin == Plugin::Macp { ", without any agent that you have already" } else { "" };
    Ok(format!(
        "{}\nTo load it, run these{caveat}, then restart the gateway:\n\nopenclaw {}\nopenclaw {} <<'END'\n{:#}\nEND",
        plugin.permission(),
        shlex::try_join(link_arguments(folder)?)?,
        PATCH_ARGUMENTS.join(" "),
        settings(plugin, &Value::Null)
    ))
}

fn write(plugin: Plugin, options: &Options, folder: &Path) -> anyhow::Result<()> {
    let manifest_path = folder.join("openclaw.plugin.json");
    let ours = read_json(&manifest_path).is_some_and(|manifest| manifest["id"] == plugin.id());
    ensure!(
        ours || !["package.json", "index.js"].iter().any(|name| folder.join(name).exists()),
        "{} holds another package, which this would overwrite. Give --out an empty folder.",
        folder.display()
    );
    let unwritable =
        || advice(format!("Cannot write the plugin to {}", folder.display()), "Choose a folder that you own");
    assets::extract(plugin.target(), folder).with_context(unwritable)?;

    let mut manifest = read_json(&manifest_path).with_context(unwritable)?;
    manifest["version"] = json!(VERSION);
    let generated = match plugin {
        Plugin::Adapter => declare_tools(options, &mut manifest)?,
        Plugin::Macp => json!({ "binary": super::launch::stable_program(&options.data)? }),
    };
    let package = json!({
        "name": format!("aiti-{}", plugin.target()),
        "version": VERSION,
        "private": true,
        "type": "module",
        "license": env!("CARGO_PKG_LICENSE"),
        "openclaw": { "extensions": ["./index.js"] },
    });
    for (name, value) in [("openclaw.plugin.json", manifest), ("package.json", package), ("aiti.json", generated)] {
        fs::write(folder.join(name), format!("{value:#}\n")).with_context(unwritable)?;
    }
    Ok(())
}

/// Lists the tools in the manifest, and returns what the adapter reads when it loads.
fn declare_tools(options: &Options, manifest: &mut Value) -> anyhow::Result<Value> {
    let tools = &options.tools;
    manifest["contracts"] = json!({ "tools": tools.iter().map(name_in_openclaw).collect::<Vec<_>>() });
    let metadata = |tool: &ToolDefinition| json!({ "profiles": ["coding"], "sideEffecting": !tool.read_only });
    manifest["toolMetadata"] = tools.iter().map(|tool| (name_in_openclaw(tool), metadata(tool))).collect();
    let definition = |tool: &ToolDefinition| json!({ "name": name_in_openclaw(tool), "tool": tool.name, "description": tool.description, "parameters": tool.input_schema });
    // The default is left out, so that the same files work for another user.
    Ok(json!({
        "dataDir": options.data.unless_default(),
        "tools": tools.iter().map(definition).collect::<Vec<_>>(),
    }))
}

fn read_json(path: &Path) -> Option<Value> {
    serde_json::from_str(&ConfigFile::read(path).ok()?.text).ok()
}

/// What the plugin needs in OpenClaw's config. An agent that is there already is left as it is.
fn settings(plugin: Plugin, agents: &Value) -> Value {
    let mut config = json!({ "plugins": { "entries": { plugin.id(): { "enabled": true } } } });
    match plugin {
        Plugin::Adapter => {
            config["plugins"]["entries"][plugin.id()]["hooks"] = json!({ "allowConversationAccess": true });
        }
        Plugin::Macp => {
            let missing = WORKERS.into_iter().filter(|name| agents.get(name).is_none());
            config["agents"] = json!({ "entries": missing.map(|name| (name, worker())).collect::<Value>() });
        }
    }
    config
}

fn worker() -> Value {
    json!({ "runtime": { "type": "acp", "acp": { "backend": "macp" } } })
}

async fn install(plugin: Plugin, options: &Options, folder: &Path) -> anyhow::Result<String> {
    let host = OpenClawCommand::find(plugin)?;
    options.data.create()?;
    write(plugin, options, folder)?;
    eprintln!("Installing {} in OpenClaw. This can take a minute.", plugin.id());
    host.run(&link_arguments(folder)?, "").await?;
    let agents = if plugin == Plugin::Macp { host.agents().await? } else { Value::Null };
    host.patch(&settings(plugin, &agents)).await?;
    let mut told =
        format!("Installed and enabled {}, from {}.\n{}\n", plugin.id(), folder.display(), plugin.permission());
    for name in WORKERS.iter().filter(|_| plugin == Plugin::Macp) {
        match agents.get(name) {
            None => told += &format!("Added the agent {name}.\n"),
            Some(agent) if agent["runtime"] == worker()["runtime"] => {}
            Some(_) => told += &format!("Kept your own agent {name} as it is.\n"),
        }
    }
    Ok(told + "Restart the gateway to load it: openclaw gateway restart")
}

async fn remove(plugin: Plugin, folder: &Path) -> anyhow::Result<String> {
    if !folder.exists() {
        return Ok(format!("{} is not installed from {}. Nothing changed.", plugin.id(), folder.display()));
    }
    let host = OpenClawCommand::find(plugin)?;
    host.run(&["plugins", "uninstall", plugin.id(), "--force"], "").await?;
    fs::remove_dir_all(folder)
        .with_context(|| advice(format!("Cannot delete {}", folder.display()), "Delete it yourself"))?;
    let mut told = format!("Removed {} from OpenClaw.", plugin.id());
    if plugin == Plugin::Macp {
        // OpenClaw drops an agent only together with its files, and a task may have worked among them.
        let names = WORKERS.join(", ");
        told +=
            &format!("\nIts agents stay ({names}). `openclaw agents delete NAME` deletes one, and its workspace too.");
    }
    Ok(told)
}

/// The `openclaw` command. It alone edits its config, which may be JSON5 and spread over several files.
struct OpenClawCommand(PathBuf);

impl OpenClawCommand {
    fn find(plugin: Plugin) -> anyhow::Result<Self> {
        let target = plugin.target();
        which::which("openclaw").ok().map(Self).with_context(|| {
            format!("`openclaw` is not on PATH. Install it, or write the plugin with `aiti setup {target} --out DIR`.")
        })
    }

    async fn run(&self, arguments: &[&str], input: &str) -> anyhow::Result<String> {
        let shown = format!("openclaw {}", arguments.join(" "));
        let mut command = Command::new(&self.0);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.kill_on_drop(true).spawn().with_context(|| format!("Could not start `{shown}`"))?;
        if let Some(mut stdin) = child.stdin.take() {
            // A command that ends before it has read this explains itself below.
            let _ = stdin.write_all(input.as_bytes()).await;
        }
        let output = child.wait_with_output().await?;
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        let said = printable(format!("{stdout}{stderr}").trim());
        ensure!(output.status.success(), "`{shown}` failed. Fix what it reports, then run this again:\n{said}");
        Ok(stdout.into_owned())
    }

    async fn agents(&self) -> anyhow::Result<Value> {
        let printed = self.run(&["config", "get", "agents", "--json"], "").await?;
        let agents: Value = serde_json::from_str(&printed).context("OpenClaw did not print its agents as JSON")?;
        Ok(agents["entries"].clone())
    }

    async fn patch(&self, config: &Value) -> anyhow::Result<()> {
        self.run(&PATCH_ARGUMENTS, &config.to_string()).await.map(drop)
    }
}
