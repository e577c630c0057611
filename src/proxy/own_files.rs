//! The files under `/__aiti/`. The launcher's scripts come from the app's origin, where a phone's pass is sent with
//! them. The cockpit never does.

use std::time::Duration;

use axum::{
    body::{self, Bytes},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use tokio::time::timeout;

use super::{Proxy, notice};
use crate::{assets, limits};

/// The page stays blank until it has the launcher, so this is the most that a suspended bridge can cost it.
const BRIDGE_TIME: Duration = Duration::from_millis(500);

pub async fn serve(proxy: &Proxy, name: &str) -> Response {
    if name == "upstream" {
        return notice::plain(StatusCode::OK, if proxy.upstream().is_up().await { "up" } else { "down" });
    }
    if name == "aiti-launcher.map" {
        return ([(header::CONTENT_TYPE, "application/json")], asset("public/aiti-launcher.map")).into_response();
    }
    // `web/proxy/launcher.ts`: the core, behind the script that keeps a page inside the proxy.
    let name = if name == "aiti-launcher.js" { "aiti-proxied.js" } else { name };
    let Some(script) = launcher_script(proxy, name).await else {
        return notice::plain(StatusCode::NOT_FOUND, "aiti proxy has no such file.");
    };
    let headers = [
        (header::CONTENT_TYPE, "text/javascript; charset=utf-8"),
        (header::CACHE_CONTROL, "no-cache"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (headers, script).into_response()
}

/// The bridge's copy matches its protocol, even if it is of another version than the proxy. Without an answer, the
/// proxy's own copy lets the page load, and connect when the bridge is back.
async fn launcher_script(proxy: &Proxy, name: &str) -> Option<Bytes> {
    let part = name.strip_prefix("aiti-")?.strip_suffix(".js")?;
    if !part.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return None;
    }
    let from_bridge = async {
        let response = Some(proxy.bridge.public_file(name).await).filter(|response| response.status().is_success())?;
        body::to_bytes(response.into_body(), limits::BODY_BYTES).await.ok()
    };
    let own = || assets::get(&format!("public/{name}")).map(|script| script.into_owned().into());
    timeout(BRIDGE_TIME, from_bridge).await.ok().flatten().or_else(own)
}

pub fn asset(path: &str) -> Bytes {
    assets::get(path).expect("web/build.mjs makes this file").into_owned().into()
}
