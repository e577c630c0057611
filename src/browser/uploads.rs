//! Puts an agent's files into a file input, as the browser's chooser would.
//!
//! The browser reads a file whenever the page asks. So it gets a private copy, which nobody can swap for another file.

use std::{collections::HashMap, ffi::OsStr, fs, io, path::PathBuf};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{downloads::FOLDER_PREFIX, tab::Tab};
use crate::{
    fault::{Fallible, Kind},
    files, secret,
};

/// `web/launcher/engine/input/trusted/files.ts` puts the input under this name.
const INPUT: &str = "__aitiFileInput";

/// By id. A copy is removed with its entry.
pub(super) type Uploads = Mutex<HashMap<String, (TempDir, PathBuf)>>;

impl Tab {
    /// Keeps a copy for as long as the tab is open, and returns the id by which the launcher may ask for it.
    pub fn keep_upload(&self, name: &OsStr, bytes: &[u8]) -> io::Result<String> {
        let all = self.hub.data.path().join("uploads");
        files::private_folder().recursive(true).create(&all)?;
        let folder = TempDir::with_prefix_in(FOLDER_PREFIX, all)?;
        let (id, path) = (secret::id(), folder.path().join(name));
        fs::write(&path, bytes)?;
        // A popup may hand its file to its opener, and close.
        self.first().uploads.lock().insert(id.clone(), (folder, path));
        Ok(id)
    }

    pub(super) async fn choose_files(&self, ids: &[String]) -> Fallible<Value> {
        let path_of = |id| Some(self.first().uploads.lock().get(id)?.1.to_string_lossy().into_owned());
        let paths: Option<Vec<_>> = ids.iter().map(path_of).collect();
        let paths = paths.ok_or_else(|| Kind::Invalid.because("No upload step gave this tab such a file."))?;
        let input = self.send("Runtime.evaluate", json!({ "expression": INPUT })).await?;
        self.send("DOM.setFileInputFiles", json!({ "files": paths, "objectId": input["result"]["objectId"] })).await
    }
}
