//! A reverse proxy that adds the launcher to a dev server's documents and leaves all else as it is.

mod addresses;
mod bridge_client;
mod cookies;
mod csp;
mod dead_end;
mod document;
mod host_choice;
mod inject;
pub mod lan;
mod notice;
mod own_files;
pub mod relay;
mod routes;
mod service_worker;
mod unpack;
mod upstream;
mod visit;

use std::{io, net::SocketAddr, sync::Arc};

use axum::{
    Router,
    extract::{Request, State},
    response::Response,
    serve::ListenerExt,
};
pub use bridge_client::BridgeClient;
pub use cookies::CookieAttributes;
use parking_lot::Mutex;
use tokio::net::TcpListener;
pub use upstream::Upstream;

pub struct Proxy {
    /// Replaced when the dev server moves to another port.
    pub upstream: Mutex<Arc<Upstream>>,
    pub bridge: Arc<BridgeClient>,
    /// Names besides the loopback ones under which the app may be visited.
    pub allowed_hosts: Vec<String>,
    /// The port on loopback. A visitor who names another came through a forwarded port.
    pub port: u16,
    /// Whether the bridge is always reached through the proxy's port, even if that port's number is unchanged.
    pub one_port: bool,
    pub cookie_attributes: CookieAttributes,
}

impl Proxy {
    pub fn upstream(&self) -> Arc<Upstream> {
        self.upstream.lock().clone()
    }

    pub fn set_upstream(&self, upstream: Upstream) {
        *self.upstream.lock() = Arc::new(upstream);
    }

    /// Serves the app to this machine.
    pub async fn serve(self: Arc<Self>, listener: TcpListener) -> io::Result<()> {
        let handler = async |State(proxy): State<Arc<Self>>, request: Request| -> Response {
            routes::on_loopback(&proxy, request).await
        };
        run(listener, Router::new().fallback(handler).with_state(self)).await
    }
}

async fn run(listener: TcpListener, router: Router) -> io::Result<()> {
    // Small frames, such as a hot update, must not wait for more to follow.
    let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
    axum::serve(listener, router.into_make_service_with_connect_info::<SocketAddr>()).await
}
