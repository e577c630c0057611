//! Starts a config's command as an agent would, and calls tools through it.

use std::{collections::BTreeMap, env, process::Stdio, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use futures_util::TryStreamExt;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    process::{Child, ChildStdin, ChildStdout, Command},
    time::timeout,
};
use tokio_util::codec::{FramedRead, LinesCodec};

use crate::{VERSION, data_dir::DataDir, limits, protocol::DOCTOR_CLIENT, text::clip};

const MAX_REPLY_TIME: Duration = Duration::from_secs(30);
/// All that the strictest agent passes on.
const INHERITED: [&str; 4] = ["HOME", "PATH", "USERPROFILE", "SYSTEMROOT"];

pub struct Invocation {
    pub argv: Vec<String>,
    pub env: BTreeMap<String, String>,
}

impl Invocation {
    /// `None` for an entry that has a URL and no command.
    pub fn of(entry: &Value) -> Option<Self> {
        let words = |field: &str| match &entry[field] {
            Value::String(word) => vec![word.clone()],
            words => serde_json::from_value(words.clone()).unwrap_or_default(),
        };
        let env =
            entry.get("env").or(entry.get("environment")).and_then(|env| serde_json::from_value(env.clone()).ok());
        let argv = [words("command"), words("args")].concat();
        (!argv.is_empty()).then(|| Self { argv, env: env.unwrap_or_default() })
    }

    pub fn data_dir(&self) -> Result<DataDir> {
        let flag = self.argv.iter().skip_while(|word| *word != "--data-dir").nth(1);
        DataDir::new(flag.or(self.env.get("AITI_BRIDGE_DATA_DIR")).map(Into::into))
    }
}

pub struct Probe {
    child: Child,
    input: ChildStdin,
    output: FramedRead<ChildStdout, LinesCodec>,
    requests: u32,
    pub version: String,
}

impl Probe {
    pub async fn start(invocation: &Invocation) -> Result<Self> {
        let (program, args) = invocation.argv.split_first().context("its command is empty")?;
        let mut child = Command::new(program)
            .args(args)
            .env_clear()
            .envs(INHERITED.iter().filter_map(|name| Some((name, env::var_os(name)?))))
            .envs(&invocation.env)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .with_context(|| format!("{program} does not start"))?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).context("it has no pipes")?;
        let output = FramedRead::new(output, LinesCodec::new_with_max_length(limits::BODY_BYTES));
        let mut probe = Self { child, input, output, requests: 0, version: String::new() };
        let client = json!({ "name": DOCTOR_CLIENT, "version": VERSION });
        let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
        let welcome = probe.request("initialize", hello).await?;
        probe.version = welcome["serverInfo"]["version"].as_str().unwrap_or_default().into();
        probe.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })).await;
        Ok(probe)
    }

    pub async fn call(&mut self, tool: &str, arguments: Value) -> Result<()> {
        let result = self.request("tools/call", json!({ "name": tool, "arguments": arguments })).await?;
        let text = result["content"][0]["text"].as_str().unwrap_or_default();
        ensure!(result["isError"] != true, "{tool} failed: {}", clip(text, 400));
        Ok(())
    }

    async fn send(&mut self, message: Value) {
        // If it has exited, reading says why.
        let _ = self.input.write_all(format!("{message}\n").as_bytes()).await;
    }

    async fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.requests += 1;
        self.send(json!({ "jsonrpc": "2.0", "id": self.requests, "method": method, "params": params })).await;
        let reply = timeout(MAX_REPLY_TIME, self.reply()).await;
        reply.ok().with_context(|| format!("`{method}` got no answer in {} s", MAX_REPLY_TIME.as_secs()))?
    }

    async fn reply(&mut self) -> Result<Value> {
        while let Some(line) = self.output.try_next().await.context("its command does not speak MCP")? {
            let mut message: Value = serde_json::from_str(&line).ok().context("its command does not speak MCP")?;
            if message["id"] == self.requests {
                ensure!(message["error"].is_null(), "it refused: {}", message["error"]["message"]);
                return Ok(message["result"].take());
            }
        }
        let mut complaint = String::new();
        if let Some(errors) = self.child.stderr.take() {
            errors.take(4096).read_to_string(&mut complaint).await?;
        }
        bail!("its command exited at once: {}", clip(complaint.lines().next().unwrap_or("no reason given"), 400))
    }
}
