//! Serves an editable copy of the demo app.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Context;
use axum::{
    Router,
    extract::State,
    http::{HeaderMap, StatusCode, Uri},
    response::{IntoResponse, Response},
};

use super::{guard::header, statics::content_type};
use crate::{assets, files, limits, net, secret, text::advice};

struct Demo {
    folder: PathBuf,
    launcher: String,
    public_host: Option<String>,
}

/// Copies the app into `folder` unless it is there, and returns its address.
pub async fn start(app: &super::App, folder: &Path, port: u16) -> anyhow::Result<String> {
    if !folder.join("index.html").exists() {
        assets::check_vacant("demo", folder, "--dir")?;
        assets::extract("demo", folder)
            .with_context(|| advice(format!("Cannot write the demo to {}", folder.display()), "Pass another --dir"))?;
    }
    let listener = net::listen("127.0.0.1", port, "--demo-port").await?;
    let url = format!("http://{}", listener.local_addr()?);
    let demo = Demo {
        folder: folder.to_owned(),
        launcher: format!("{}/aiti/aiti-launcher.js", app.browser_url()),
        public_host: app.public_url.as_ref().and_then(|url| url.host_str()).map(Into::into),
    };
    super::serve(listener, Router::new().fallback(file).with_state(Arc::new(demo)));
    Ok(url)
}

/// Changes when any file does, so that the page can reload itself.
fn version(folder: &Path) -> String {
    let entries = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut stamps: Vec<_> = entries
        .filter_map(|entry| {
            let found = entry.metadata().ok()?;
            Some(if found.is_dir() {
                version(&entry.path())
            } else {
                format!("{:?} {}", found.modified().ok()?, found.len())
            })
        })
        .collect();
    stamps.sort();
    secret::digest(&[&stamps.concat()])
}

async fn file(State(demo): State<Arc<Demo>>, headers: HeaderMap, uri: Uri) -> Response {
    let host = header(&headers, "host").and_then(|host| net::web_url(&format!("http://{host}")).ok());
    if !host.is_some_and(|host| net::is_loopback(&host) || host.host_str() == demo.public_host.as_deref()) {
        return (StatusCode::FORBIDDEN, "The demo does not answer to this host name.").into_response();
    }
    let name = match uri.path().trim_start_matches("/aiti-demo").trim_start_matches('/') {
        "version" => return ([("cache-control", "no-store")], version(&demo.folder)).into_response(),
        "" => "index.html",
        name => name,
    };
    let path =
        files::inside(&demo.folder, Path::new(name)).filter(|_| !name.split('/').any(|part| part.starts_with('.')));
    let Some(mut contents) = path.and_then(|path| files::read_bounded(&path, limits::BODY_BYTES).ok()?) else {
        return (StatusCode::NOT_FOUND, "Not found").into_response();
    };
    if name.ends_with(".html") {
        contents = String::from_utf8_lossy(&contents).replace("%AITI_LAUNCHER%", &demo.launcher).into();
    }
    ([("content-type", content_type(name)), ("cache-control", "no-store".into())], contents).into_response()
}
