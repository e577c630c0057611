//! `file_stat`. It tells nothing of a file outside the project, not even whether it exists.

use std::{fs, io, path::Path};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::context::{Body, Context, ToolResult};
use crate::{fault::Kind, files::follow_links, time};

#[derive(Deserialize, JsonSchema)]
pub(super) struct FileStat {
    path: String,
}

pub(super) async fn file_stat(context: &mut Context, FileStat { path }: FileStat) -> ToolResult {
    let hub = &context.hub;
    let of_page = || hub.project_of(&*hub.default_page(&context.key).ok()?).map(String::from);
    let root = hub.agent(&context.key).cwd.or_else(of_page).ok_or_else(|| {
        Kind::Invalid
            .because("Your project's folder is unknown, and file_stat looks only there. Give `cwd` to aiti_hello.")
    })?;
    let full = Path::new(&root).join(&path);
    let is_under = |real: &Path, folder: &Path| follow_links(folder).is_some_and(|folder| real.starts_with(folder));
    // A project such as the home folder holds aiti's own data.
    let data = follow_links(hub.data.path()).filter(|data| is_under(data, root.as_ref()));
    let is_private = |real: &Path| data.as_ref().is_some_and(|data| real.starts_with(data));
    let real =
        follow_links(&full).filter(|real| is_under(real, root.as_ref()) && !is_private(real)).ok_or_else(|| {
            Kind::Forbidden
                .because(format!("{path} does not lead to a place inside {root}. file_stat looks only there."))
        })?;
    let found = match tokio::fs::metadata(real).await {
        Ok(found) => Some(found),
        Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => None,
        Err(cause) => return Err(Kind::Invalid.because(format!("Cannot look at {path}: {cause}.")).into()),
    };
    let found = found.as_ref();
    let changed = found.and_then(|found| jiff::Timestamp::try_from(found.modified().ok()?).ok());
    Ok(Body::Json(json!({
        "path": full, "exists": found.is_some(), "isFile": found.is_some_and(fs::Metadata::is_file),
        "isDirectory": found.is_some_and(fs::Metadata::is_dir), "size": found.map(fs::Metadata::len),
        "mtime": changed.map(|at| time::iso(at.as_millisecond())),
    })))
}
