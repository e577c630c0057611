//! Files for an `upload` step. The bridge reads only inside the project, so that a confined agent stays confined.

use std::path::{Path, PathBuf};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::Tab;
use crate::{
    fault::{Fallible, Kind},
    files,
    hub::Hub,
};

/// Turns a path or a list of paths into `[{id, name, type, base64}]`. `room` is the bytes that the call may still send.
/// `tab` is the page's, if that is in aiti's browser.
pub async fn read_upload(
    hub: &Hub,
    root: &Path,
    tab: Option<&Tab>,
    value: Option<Value>,
    room: &mut u64,
) -> Fallible<Value> {
    let paths: Vec<PathBuf> = match value {
        Some(Value::String(path)) => vec![path.into()],
        other => serde_json::from_value(other.unwrap_or_default())
            .map_err(|_| Kind::Invalid.because("An upload step needs `value`: a file's path, or a list of paths."))?,
    };
    let mut files = Vec::new();
    for path in paths {
        let shown = path.display();
        let real = files::inside(root, &path)
            .filter(|real| real.is_file() && files::inside(hub.data.path(), real).is_none())
            .ok_or_else(|| {
                Kind::Invalid
                    .because(format!("{shown} is not a file inside {}. Put the file there first.", root.display()))
            })?;
        let unreadable = |cause| Kind::Invalid.because(format!("Cannot read {shown}: {cause}."));
        *room = room.checked_sub(real.metadata().map_err(unreadable)?.len()).ok_or_else(|| {
            Kind::TooLarge.because("One call uploads at most 10 MiB. Ask the human to choose the file.")
        })?;
        let (name, bytes) = (path.file_name().unwrap_or_default(), tokio::fs::read(real).await.map_err(unreadable)?);
        let id = tab.map(|tab| tab.keep_upload(name, &bytes)).transpose().map_err(|cause| {
            Kind::Unavailable
                .because(format!("Cannot copy {shown} for aiti's browser ({cause}). Check the free space."))
        })?;
        files.push(json!({
            "id": id,
            "name": name.to_string_lossy(),
            "type": mime_guess::from_path(&path).first_raw().unwrap_or_default(),
            "base64": BASE64_STANDARD.encode(bytes),
        }));
    }
    Ok(files.into())
}
