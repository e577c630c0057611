//! `aiti serve`

use std::{io::IsTerminal, process::ExitCode, time::Duration};

use anyhow::bail;
use url::Url;

use super::say;
use crate::{
    client::{Bridge, BridgeLocator},
    net,
    server::{Options, Server},
};

#[derive(clap::Args)]
#[group(id = "serving")]
pub struct Args {
    /// Where browsers reach the bridge through a reverse proxy
    #[arg(long, value_name = "URL", value_parser = net::web_url)]
    public_url: Option<Url>,
    /// Print the sign-in link without opening it
    #[arg(long)]
    no_open: bool,
    #[arg(long, hide = true)]
    background: bool,
}

impl Args {
    /// Only for a person at a terminal.
    pub fn open(&self, link: &str) {
        if !self.no_open && std::io::stdout().is_terminal() {
            super::open::browse(link);
        }
    }

    /// `None` if a client's bridge finds that another client was quicker.
    pub async fn start(&self, locator: BridgeLocator) -> anyhow::Result<Option<Server>> {
        let locator = BridgeLocator { url: None, ..locator };
        // The holder of the lock may be a bridge that is still starting or stopping.
        for _ in 0..200 {
            if let Some(lock) = locator.data.lock()? {
                prepare_process();
                let BridgeLocator { data, host, port, .. } = locator;
                let options =
                    Options { data, host, port, public_url: self.public_url.clone(), background: self.background };
                let server = Server::start(options, lock).await?;
                let (signalled, stop) = (signal()?, server.app.stop.clone());
                tokio::spawn(async move {
                    signalled.await;
                    stop.cancel();
                });
                return Ok(Some(server));
            }
            match locator.find().await? {
                Some(_) if self.background => return Ok(None),
                Some(bridge) if bridge.background() => {
                    await_turns(&bridge).await;
                    locator.stop(&bridge).await?;
                }
                Some(bridge) => bail!(
                    "A bridge is running already at {}. `aiti open` signs you in, and `aiti stop` ends it.",
                    bridge.url
                ),
                None => tokio::time::sleep(Duration::from_millis(50)).await,
            }
        }
        bail!(
            "Another bridge holds {} and does not answer. End it, or pass another --data-dir.",
            locator.data.path().display()
        )
    }
}

pub async fn run(args: Args, locator: BridgeLocator) -> anyhow::Result<ExitCode> {
    let Some(server) = args.start(locator).await? else { return Ok(ExitCode::SUCCESS) };
    if !args.background {
        let (url, link) = (server.app.browser_url(), server.app.sign_in_link());
        say(format!(
            "aiti is running at {url}\n\n  Cockpit   {link}\n  Your app  aiti proxy http://localhost:3000, or add\n            \
             <script src=\"{url}/aiti/aiti-launcher.js\"></script>\n  Agents    aiti setup\n"
        ));
        args.open(&link);
    }
    server.run().await?;
    Ok(ExitCode::SUCCESS)
}

/// Taking the bridge's place would cut them off.
async fn await_turns(bridge: &Bridge) {
    if bridge.runs_turn().await {
        eprintln!("aiti: An agent is working in the running bridge. Waiting for it; `aiti stop` would cut it off.");
    }
    while bridge.runs_turn().await {
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
}

fn signal() -> std::io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let mut ended = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut ended = tokio::signal::windows::ctrl_close()?;
    Ok(async move {
        tokio::select! { _ = tokio::signal::ctrl_c() => {}, _ = ended.recv() => {} }
    })
}

fn prepare_process() {
    // A thousand pages need more sockets than the usual soft limit allows.
    #[cfg(unix)]
    // SAFETY: both calls only read or write the struct that they are given.
    unsafe {
        let mut files = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        if libc::getrlimit(libc::RLIMIT_NOFILE, &mut files) == 0 {
            files.rlim_cur = files.rlim_max.min(10_240).max(files.rlim_cur);
            libc::setrlimit(libc::RLIMIT_NOFILE, &files);
        }
    }
    // Otherwise glibc keeps the memory of one large snapshot for good, once for each thread.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` takes plain numbers.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 256 << 10);
    }
}
