//! `aiti proxy`: any dev server, with the launcher in its pages.

use std::{
    convert::Infallible,
    env,
    io::{self, BufRead, IsTerminal},
    net::{IpAddr, Ipv4Addr},
    path::PathBuf,
    process::ExitCode,
    sync::Arc,
    thread,
};

use anyhow::{Context, bail, ensure};
use qrcode::{EcLevel, QrCode, render::unicode::Dense1x2};
use tokio::net::TcpListener;
use url::Url;

use super::{open::browse, say};
use crate::{
    client::BridgeLocator,
    dev_server::{Collector, LogFile},
    net,
    project::Project,
    proxy::{
        BridgeClient, Proxy, Upstream,
        lan::{self, Lan},
    },
    text::{advice, printable},
};

/// Added to the dev server's port, and again for the bridge's door on the LAN. The same port each time keeps the app's
/// storage, and this one is far from those that dev servers move on to.
const PORT_STEP: u16 = 10_000;

#[derive(clap::Args)]
pub struct Args {
    /// The dev server: a URL, host:port, or a port on this machine
    #[arg(value_name = "URL", value_parser = Upstream::parse_url)]
    upstream: Url,
    #[command(flatten)]
    options: Options,
}

/// What `aiti dev` takes too.
#[derive(Clone, clap::Args)]
pub struct Options {
    /// The port to serve the app on; 0 for any [default: the dev server's plus 10000, if free]
    #[arg(long, value_name = "PORT")]
    listen: Option<u16>,
    /// Also serve the app and the bridge on the local network, to devices that scan the QR code
    #[arg(long, value_name = "ADDRESS", require_equals = true)]
    lan: Option<Option<IpAddr>>,
    /// Reach the bridge through the proxy's port too, so that one forwarded port is enough
    #[arg(long)]
    one_port: bool,
    /// Also answer to this host name, or with a leading dot to all names under it; may be repeated
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// Always pass Host, Origin and Referer on unchanged
    #[arg(long)]
    keep_host: bool,
    /// Accept any certificate from a dev server on another machine
    #[arg(long)]
    insecure: bool,
    /// Follow this log file, and keep its new lines for agents; may be repeated
    #[arg(long, value_name = "FILE", alias = "log-file")]
    log: Vec<PathBuf>,
    /// Do not open the browser
    #[arg(long)]
    no_open: bool,
}

/// All that can fail before the dev server's address is known.
pub struct Prepared {
    pub options: Options,
    pub root: String,
    pub bridge: Arc<BridgeClient>,
    /// The port of `--listen`.
    listener: Option<TcpListener>,
    logs: Vec<LogFile>,
}

/// A proxy that holds its ports and has printed its address.
pub struct Open {
    pub proxy: Arc<Proxy>,
    listener: TcpListener,
    lan_doors: Option<(TcpListener, TcpListener)>,
}

pub async fn run(Args { upstream, options }: Args, locator: BridgeLocator) -> anyhow::Result<ExitCode> {
    let upstream = options.upstream(upstream)?;
    options.check_port(&upstream)?;
    let mut prepared = options.prepare(locator.clone()).await?;
    if !prepared.logs.is_empty() {
        prepared.follow_logs(&Collector::start(locator, Project::new(&prepared.root)));
    }
    let open = prepared.open(upstream).await?;
    let (upstream, bridge) = (open.proxy.upstream(), open.proxy.bridge.clone());
    if !upstream.is_up().await {
        eprintln!("Nothing answers at {} yet. Start your dev server; the app's page waits for it.", upstream.origin());
    }
    tokio::select! {
        failure = open.serve(enter_presses()) => match failure? {},
        never = bridge.keep_running() => match never {},
    }
}

impl Options {
    pub fn upstream(&self, url: Url) -> anyhow::Result<Upstream> {
        Upstream::new(url, self.keep_host, self.insecure)
    }

    pub fn check_port(&self, upstream: &Upstream) -> anyhow::Result<()> {
        let port = upstream.port();
        ensure!(
            !upstream.is_local() || self.listen != Some(port),
            "--listen {port} is the dev server's own port. Choose another"
        );
        Ok(())
    }

    pub async fn prepare(self, locator: BridgeLocator) -> anyhow::Result<Prepared> {
        let listener = match self.listen {
            Some(port) => Some(net::listen(&Ipv4Addr::LOCALHOST.to_string(), port, "--listen").await?),
            None => None,
        };
        self.lan.map(lan_address).transpose()?;
        let logs = self.log.iter().map(|path| LogFile::open(path)).collect::<anyhow::Result<Vec<_>>>()?;
        for (path, _) in self.log.iter().zip(&logs).filter(|(_, log)| !log.exists()) {
            eprintln!("There is no {} yet. It is followed once it appears.", printable(&path.to_string_lossy()));
        }
        // Not the repository's root: in a monorepo, the app names its source files from its own folder.
        let root = super::project(Some(".".into()))?;
        let bridge = Arc::new(BridgeClient::join(locator, root.clone()).await?);
        Ok(Prepared { options: self, root, bridge, listener, logs })
    }
}

impl Prepared {
    pub fn follow_logs(&mut self, collector: &Collector) {
        self.logs.drain(..).for_each(|log| log.follow(collector.intake()));
    }

    pub async fn open(self, upstream: Upstream) -> anyhow::Result<Open> {
        let Self { options, root, bridge, listener, .. } = self;
        let listener = match listener {
            Some(listener) => listener,
            None => listen(Ipv4Addr::LOCALHOST.into(), upstream.port().checked_add(PORT_STEP)).await?,
        };
        let port = listener.local_addr()?.port();
        let lan_doors = match options.lan.map(lan_address).transpose()? {
            Some(address) => {
                Some((listen(address, Some(port)).await?, listen(address, port.checked_add(PORT_STEP)).await?))
            }
            None => None,
        };

        // Cookies ignore ports, so under the dev server's own name the user stays logged in to the app.
        let name = upstream.url.domain().filter(|_| upstream.is_local()).unwrap_or("127.0.0.1");
        let origin = format!("http://{name}:{port}");
        let app = upstream.start_page(&origin);
        bridge.register_origin(&origin, upstream.local_port()).await;
        let (server, bridge_origin) = (upstream.origin(), bridge.origin());
        say(format!(
            "App:      {app}\nServer:   {server}\nBridge:   {bridge_origin} (`aiti open` signs in)\nProject:  {root}"
        ));
        // Output that goes elsewhere may be a log, or an agent's. With one port, the cockpit's frame signs in by its code.
        if io::stdout().is_terminal() && !options.one_port {
            let link = bridge.sign_in_link(&bridge_origin, &app).await?;
            say(format!("Open:     {link} (signs in, once)"));
            if !options.no_open && env::var_os("SSH_CONNECTION").is_none() {
                thread::spawn(move || browse(&link));
            }
        }
        let upstream = Arc::new(upstream).into();
        let proxy = Proxy {
            upstream,
            bridge,
            allowed_hosts: options.allow_host,
            port,
            one_port: options.one_port,
            cookie_attributes: Default::default(),
        };
        Ok(Open { proxy: Arc::new(proxy), listener, lan_doors })
    }
}

impl Open {
    /// `enter_presses` is read only with `--lan`, on a thread of its own.
    pub async fn serve(self, enter_presses: impl Iterator<Item = ()> + Send + 'static) -> anyhow::Result<Infallible> {
        let on_lan = async {
            let Some((app, bridge)) = self.lan_doors else { return std::future::pending().await };
            let lan = Lan::new(self.proxy.clone(), app.local_addr()?, bridge.local_addr()?);
            offer_links(lan.clone(), enter_presses);
            lan.serve(app, bridge).await
        };
        tokio::select! {
            ended = self.proxy.clone().serve(self.listener) => ended?,
            ended = on_lan => ended?,
        }
        bail!("The proxy has stopped listening. Start it again")
    }
}

/// Listens on the `preferred` port or any other.
async fn listen(address: IpAddr, preferred: Option<u16>) -> anyhow::Result<TcpListener> {
    let listener = match TcpListener::bind((address, preferred.unwrap_or(0))).await {
        Err(_) => TcpListener::bind((address, 0)).await,
        bound => bound,
    };
    listener.with_context(|| {
        advice(format!("Could not listen on {address}"), "Check that it is an address of this machine")
    })
}

fn lan_address(address: Option<IpAddr>) -> anyhow::Result<IpAddr> {
    let address = address.map_or_else(|| lan::find_address().map(IpAddr::from), Ok)?;
    let reachable = !address.is_loopback() && !address.is_unspecified();
    ensure!(
        reachable,
        "Another device cannot reach {address}. Give this machine's address on the network, or just --lan"
    );
    Ok(address)
}

/// Prints a link now, and another for each press of Enter.
fn offer_links(lan: Arc<Lan>, enter_presses: impl Iterator<Item = ()> + Send + 'static) {
    let offer = move || {
        let link = lan.new_link();
        let code = QrCode::with_error_correction_level(&link, EcLevel::L).expect("a link fits in a QR code");
        let picture = code.render::<Dense1x2>().build();
        // A camera wants dark on light, whatever the terminal's colours.
        let (paint, reset) = if io::stdout().is_terminal() { ("\x1b[30;107m", "\x1b[0m") } else { ("", "") };
        println!("\n{}", picture.lines().map(|line| format!("{paint}{line}{reset}\n")).collect::<String>());
        println!("Phone:    {link}");
        println!("It works once, for 10 minutes, and signs that device in as you. Press Enter for another.");
        println!("Ports {} and {} are plain HTTP: use a network that you trust.", lan.app.port(), lan.bridge.port());
    };
    thread::spawn(move || std::iter::once(()).chain(enter_presses).for_each(|()| offer()));
}

fn enter_presses() -> impl Iterator<Item = ()> {
    // A background job that reads its terminal would be stopped; this makes the read fail instead.
    #[cfg(unix)]
    // SAFETY: ignoring a signal installs no handler.
    unsafe {
        libc::signal(libc::SIGTTIN, libc::SIG_IGN);
    }
    std::iter::from_fn(|| io::stdin().lock().skip_until(b'\n').is_ok_and(|length| length > 0).then_some(()))
}
