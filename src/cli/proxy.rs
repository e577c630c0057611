//! `aiti proxy`: any dev server, with the launcher in its pages.

use std::{
    env,
    io::{self, BufRead, IsTerminal},
    net::{IpAddr, Ipv4Addr},
    process::ExitCode,
    sync::Arc,
    thread,
};

use anyhow::{Context, ensure};
use qrcode::{EcLevel, QrCode, render::unicode::Dense1x2};
use tokio::net::TcpListener;
use url::Url;

use super::{open::browse, say};
use crate::{
    client::BridgeLocator,
    net,
    proxy::{
        BridgeClient, Proxy, Upstream,
        lan::{self, Lan},
    },
    text::advice,
};

/// Added to the dev server's port, and again for the bridge's door on the LAN. The same port each time keeps the app's
/// storage, and this one is far from those that dev servers move on to.
const PORT_STEP: u16 = 10_000;

#[derive(clap::Args)]
pub struct Args {
    /// The dev server: a URL, host:port, or a port on this machine
    #[arg(value_name = "URL", value_parser = Upstream::parse_url)]
    upstream: Url,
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
    /// Do not open the browser
    #[arg(long)]
    no_open: bool,
}

pub async fn run(args: Args, locator: BridgeLocator) -> anyhow::Result<ExitCode> {
    let upstream = Upstream::new(args.upstream, args.keep_host, args.insecure)?;
    let listener = listen(Ipv4Addr::LOCALHOST.into(), args.listen, upstream.port().checked_add(PORT_STEP)).await?;
    let port = listener.local_addr()?.port();
    ensure!(
        !upstream.is_local() || port != upstream.port(),
        "--listen {port} is the dev server's own port. Choose another"
    );
    let doors = match args.lan {
        Some(address) => Some(open_lan_doors(address, port).await?),
        None => None,
    };

    // Not the repository's root: in a monorepo, the app names its source files from its own folder.
    let root = super::project(Some(".".into()))?;
    let bridge = BridgeClient::join(locator, root.clone()).await?;
    let proxy = Arc::new(Proxy { upstream, bridge, allowed_hosts: args.allow_host, port, one_port: args.one_port });

    // Cookies ignore ports, so under the dev server's own name the user stays logged in to the app.
    let name = proxy.upstream.url.domain().filter(|_| proxy.upstream.is_local()).unwrap_or("127.0.0.1");
    let origin = format!("http://{name}:{port}");
    let app = proxy.upstream.start_page(&origin);
    proxy.bridge.register_origin(&origin).await;
    let (server, bridge) = (proxy.upstream.origin(), proxy.bridge.origin());
    say(format!("App:      {app}\nServer:   {server}\nBridge:   {bridge} (`aiti open` signs in)\nProject:  {root}"));
    if !proxy.upstream.is_up().await {
        eprintln!("Nothing answers at {server} yet. Start your dev server; the app's page waits for it.");
    }
    // Output that goes elsewhere may be a log, or an agent's. With one port, the cockpit's frame signs in by its code.
    if io::stdout().is_terminal() && !args.one_port {
        let link = proxy.bridge.sign_in_link(&bridge, &app).await?;
        say(format!("Open:     {link} (signs in, once)"));
        if !args.no_open && env::var_os("SSH_CONNECTION").is_none() {
            thread::spawn(move || browse(&link));
        }
    }

    let on_lan = async {
        let Some((app, bridge)) = doors else { return std::future::pending().await };
        let lan = Lan::new(proxy.clone(), app.local_addr()?, bridge.local_addr()?);
        offer_links(lan.clone());
        lan.serve(app, bridge).await
    };
    tokio::select! {
        ended = proxy.clone().serve(listener) => ended?,
        ended = on_lan => ended?,
        never = proxy.bridge.keep_running() => match never {},
    }
    Ok(ExitCode::SUCCESS)
}

/// Listens on the `chosen` port or fails; without one, on the `preferred` port or any other.
async fn listen(address: IpAddr, chosen: Option<u16>, preferred: Option<u16>) -> anyhow::Result<TcpListener> {
    if let Some(port) = chosen {
        return net::listen(&address.to_string(), port, "--listen").await;
    }
    let listener = match TcpListener::bind((address, preferred.unwrap_or(0))).await {
        Err(_) => TcpListener::bind((address, 0)).await,
        bound => bound,
    };
    listener.with_context(|| {
        advice(format!("Could not listen on {address}"), "Check that it is an address of this machine")
    })
}

async fn open_lan_doors(address: Option<IpAddr>, port: u16) -> anyhow::Result<(TcpListener, TcpListener)> {
    let address = address.map_or_else(|| lan::find_address().map(IpAddr::from), Ok)?;
    let reachable = !address.is_loopback() && !address.is_unspecified();
    ensure!(
        reachable,
        "Another device cannot reach {address}. Give this machine's address on the network, or just --lan"
    );
    Ok((listen(address, None, Some(port)).await?, listen(address, None, port.checked_add(PORT_STEP)).await?))
}

/// Prints a link now, and another for each line of input.
fn offer_links(lan: Arc<Lan>) {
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
    // A background job that reads its terminal would be stopped; this makes the read fail instead.
    #[cfg(unix)]
    // SAFETY: ignoring a signal installs no handler.
    unsafe {
        libc::signal(libc::SIGTTIN, libc::SIG_IGN);
    }
    thread::spawn(move || {
        offer();
        let mut input = io::stdin().lock();
        while input.skip_until(b'\n').is_ok_and(|length| length > 0) {
            offer();
        }
    });
}
