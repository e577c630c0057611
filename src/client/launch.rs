//! Starting a detached bridge, and stopping one.

use std::{
    convert::Infallible,
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, bail};
use reqwest::Method;

use super::{Bridge, BridgeLocator, Build, program};
use crate::{
    protocol::ConversationViews,
    text::{advice, printable},
};

const START_TIME: Duration = Duration::from_secs(30);
const KEEP_CHECK: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(15);

impl Bridge {
    pub fn port(&self) -> Option<u16> {
        url::Url::parse(&self.url).ok()?.port()
    }

    /// Whether a client started it, and it therefore gives way.
    pub fn background(&self) -> bool {
        self.health.background
    }

    /// Whether ending it would interrupt an agent that it started.
    pub async fn runs_turn(&self) -> bool {
        let answer = super::json(self.owner(Method::GET, "/bridge/conversations")).await;
        let views = answer.ok().and_then(|answer| serde_json::from_value::<ConversationViews>(answer).ok());
        views.is_some_and(|views| views.conversations.iter().any(|view| view.state.is_busy()))
    }
}

impl BridgeLocator {
    pub async fn join_or_start(&self) -> anyhow::Result<Bridge> {
        let mut port = self.port;
        if let Some(bridge) = self.find().await? {
            if self.url.is_some()
                || !bridge.background()
                || bridge.health.build >= Build::current()
                || self.busy(&bridge).await
            {
                return Ok(bridge);
            }
            // Open pages know the old one's port.
            port = bridge.port().unwrap_or(port);
            self.stop(&bridge).await?;
        }
        self.start(port).await
    }

    /// Starts the bridge again whenever it is gone, at the port that the pages know, and tells `moved` when the user
    /// has started it at another address. The app stays up without a bridge, so a failure is told and tried again.
    pub async fn keep_running(&self, mut bridge: Bridge, moved: impl Fn(&str)) -> Infallible {
        let mut told = String::new();
        loop {
            tokio::time::sleep(KEEP_CHECK).await;
            let locator = BridgeLocator { port: bridge.port().unwrap_or(self.port), ..self.clone() };
            match locator.join_or_start().await {
                Ok(found) => {
                    if found.url != bridge.url {
                        moved(&found.url);
                    }
                    (bridge, told) = (found, String::new());
                }
                Err(error) => {
                    let failure = printable(&format!("{error:#}"));
                    if failure != told {
                        eprintln!("aiti: {failure}");
                    }
                    told = failure;
                }
            }
        }
    }

    /// A bridge that runs a task or a turn is replaced later.
    async fn busy(&self, bridge: &Bridge) -> bool {
        let status = super::json(bridge.owner(Method::GET, "/bridge/status")).await;
        status.is_ok_and(|status| status["runsTasks"] == true) || bridge.runs_turn().await
    }

    /// Returns once that bridge has let go of the data directory.
    pub async fn stop(&self, bridge: &Bridge) -> anyhow::Result<()> {
        let pid = self.data.address().map(|address| address.pid);
        // It may close the connection before it answers.
        if let Err(error) = super::json(bridge.owner(Method::POST, "/bridge/stop")).await
            && error.downcast_ref::<reqwest::Error>().is_none()
        {
            return Err(error);
        }
        let begun = Instant::now();
        while self.data.lock()?.is_none() && self.data.address().is_none_or(|address| Some(address.pid) == pid) {
            if begun.elapsed() > START_TIME {
                bail!("The bridge has not stopped. End its process; `aiti status` gives the id.");
            }
            tokio::time::sleep(POLL).await;
        }
        Ok(())
    }

    async fn start(&self, port: u16) -> anyhow::Result<Bridge> {
        self.data.create()?;
        let log_path = self.data.path().join("bridge.log");
        let log = File::options().create(true).append(true).open(&log_path).with_context(|| self.data.unwritable())?;
        let logged = log.metadata()?.len();
        let mut command = Command::new(program::for_new_bridge());
        command
            .args(["serve", "--background", "--host", &self.host, "--port", &port.to_string(), "--data-dir"])
            .arg(self.data.path());
        command.current_dir(self.data.path()).stdin(Stdio::null()).stdout(Stdio::null()).stderr(log);
        detach(&mut command);
        let mut child = tokio::process::Command::from(command)
            .spawn()
            .context(advice("Cannot start the bridge", "Run `aiti serve` yourself"))?;
        let begun = Instant::now();
        loop {
            // One that lost the race to another client's exits with success.
            let exit = child.try_wait()?;
            // A loser that still ran could take the data directory later, and so undo an `aiti stop`.
            let is_decided = exit.is_some() || self.data.address().is_some_and(|own| Some(own.pid) == child.id());
            if is_decided && let Some(bridge) = self.find().await? {
                return Ok(bridge);
            }
            if exit.is_some_and(|status| !status.success()) || begun.elapsed() > START_TIME {
                let said = log_after(&log_path, logged).unwrap_or_default();
                let cause = said.lines().last().unwrap_or("Run `aiti serve` to see why.");
                bail!("The bridge did not start. {}", cause.trim_start_matches("aiti: "));
            }
            tokio::time::sleep(POLL).await;
        }
    }
}

fn log_after(path: &Path, offset: u64) -> std::io::Result<String> {
    let (mut log, mut bytes) = (File::open(path)?, Vec::new());
    log.seek(SeekFrom::Start(offset))?;
    log.take(64 << 10).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// So that the bridge outlives its client, and a Ctrl-C meant for that client.
fn detach(command: &mut Command) {
    #[cfg(unix)]
    // SAFETY: `setsid` is async-signal-safe, and the closure touches nothing else.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(command, || {
            libc::setsid();
            Ok(())
        });
    }
    #[cfg(windows)]
    {
        const DETACHED_IN_NEW_GROUP: u32 = 0x0000_0208;
        std::os::windows::process::CommandExt::creation_flags(command, DETACHED_IN_NEW_GROUP);
    }
}
