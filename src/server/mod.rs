//! Routes, the guard, sockets and MCP: all that knows HTTP or rmcp.

mod agent;
mod app;
mod browser_tabs;
mod cockpit_socket;
mod conversations;
pub mod demo;
mod editor;
mod guard;
mod history;
mod human;
mod images;
mod json;
pub mod mcp;
mod owner;
mod page_socket;
mod relay_socket;
mod route;
pub mod routes;
mod server_output;
mod sign_in;
mod statics;
mod streams;
mod tasks;
mod turn_changes;

use std::{
    fs::File,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use anyhow::Context;
pub use app::App;
use app::State;
use axum::{Router, middleware, serve::ListenerExt};
use parking_lot::Mutex;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::{
    browser::{BridgeAddresses, Browser},
    conversations::Conversations,
    data_dir::DataDir,
    hub::Hub,
    net, tools,
};

const IDLE_TIME: Duration = Duration::from_secs(15 * 60);

pub struct Options {
    pub data: DataDir,
    pub host: String,
    pub port: u16,
    pub public_url: Option<Url>,
    /// A client started it, so it exits when idle and gives way to a newer binary.
    pub background: bool,
}

pub struct Server {
    pub app: App,
    lock: File,
}

impl Server {
    /// `lock` is the data directory's. Once this returns, the bridge answers and `bridge.json` names it.
    pub async fn start(options: Options, lock: File) -> anyhow::Result<Self> {
        let first = net::listen(&options.host, options.port, "--port (or AITI_BRIDGE_PORT)").await?;
        let hub = Hub::open(options.data).await?;
        let bound = first.local_addr()?;
        let reachable = if bound.ip().is_unspecified() { (Ipv4Addr::LOCALHOST, bound.port()).into() } else { bound };
        let url = format!("http://{reachable}");
        let mut listeners = vec![first];
        let mut loopback_origins = Vec::new();
        if reachable.ip() == Ipv4Addr::LOCALHOST {
            // Browsers try ::1 first for `localhost`. Holding it keeps another program from answering in our name.
            let twin = TcpListener::bind((Ipv6Addr::LOCALHOST, bound.port())).await;
            loopback_origins.push(url.clone());
            if bound.is_ipv6() || !twin.as_ref().is_err_and(|cause| cause.kind() == std::io::ErrorKind::AddrInUse) {
                loopback_origins.push(format!("http://localhost:{}", bound.port()));
            }
            listeners.extend(twin);
        }
        let conversations = Conversations::open(hub.clone(), format!("{url}/mcp"), tools::names()).await?;
        let addresses = BridgeAddresses { port: Some(bound.port()), public_url: options.public_url.clone() };
        let browser = Browser::new(hub.clone(), hub.data.path().join("browser"), addresses);
        let app = Arc::new(State {
            browser,
            hub,
            conversations,
            url,
            loopback_origins,
            beyond_loopback: !bound.ip().is_loopback(),
            public_url: options.public_url,
            background: options.background,
            build: crate::client::Build::current(),
            cancellable: Mutex::default(),
            stop: CancellationToken::new(),
        });
        app.publish().with_context(|| app.hub.data.unwritable())?;
        crate::tasks::cockpit::lend_tokens_again(&app.hub);
        let router = router(&app);
        listeners.into_iter().for_each(|listener| serve(listener, router.clone()));
        Ok(Self { app, lock })
    }

    /// Returns when the bridge is told to stop, or is idle in the background. Fails if its database is deleted.
    pub async fn run(self) -> anyhow::Result<()> {
        let app = &self.app;
        let idle = async {
            loop {
                tokio::time::sleep(IDLE_TIME).await;
                if app.background && !app.hub.in_use(IDLE_TIME.as_millis() as i64) {
                    break;
                }
            }
        };
        tokio::select! {
            _ = app.stop.run_until_cancelled(idle) => {}
            // `bridge.json` is not withdrawn, since by now it may be another bridge's.
            lost = app.watch_data() => return Err(lost.into()),
        }
        tokio::join!(app.conversations.close(), app.browser.close());
        app.hub.data.withdraw();
        app.hub.flush().await;
        // The lock ends with the process, as the sockets do. Else `aiti stop` would return while a call can still be
        // sent, whose result would be unknown.
        std::mem::forget(self.lock);
        Ok(())
    }
}

/// The guard wraps the whole router, so it sees each request before any routing.
fn router(app: &App) -> Router {
    let routes = routes::table();
    let routed = routes.iter().fold(Router::new(), |router, route| router.route(route.path, route.handler.clone()));
    let routed = routed.fallback(statics::file).with_state(app.clone());
    Router::new()
        .fallback_service(routed)
        .layer(middleware::from_fn_with_state(Arc::new(guard::Rules { app: app.clone(), routes }), guard::guard))
}

fn serve(listener: TcpListener, router: Router) {
    // Calls are small and answered at once, so waiting to fill a packet only adds delay.
    let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
    tokio::spawn(axum::serve(listener, router.into_make_service_with_connect_info::<SocketAddr>()).into_future());
}
