//! The files that a tab and its popups download. They outlast the tab, in a private folder of the data directory.

use std::{
    collections::HashSet,
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{devtools::Message, instance::Instance, tab::Tab};
use crate::{files, secret};

/// For one tab with its popups, so that a page cannot fill the disk.
const MOST_BYTES: u64 = 500 << 20;
const MOST_FILES: usize = 100;
const OVER_LIMIT: &str = "a tab saves at most 100 files and 500 MiB";
const KEPT_TIME: Duration = Duration::from_hours(7 * 24);
pub(super) const FOLDER_PREFIX: &str = "tab-";
/// In bytes. A number may be added, and most file systems allow 255.
const LONGEST_NAME: usize = 120;

pub(super) struct Downloads {
    folder: PathBuf,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    all: Vec<Download>,
    /// A popup that is only a download may have closed before the browser tells of that.
    popup_frames: HashSet<String>,
}

struct Download {
    /// The browser's id, and the file's name until it is whole.
    guid: String,
    name: String,
    bytes: u64,
    /// In words.
    end: Option<String>,
    /// Whether a result has told of it as it now is.
    is_told: bool,
}

impl Downloads {
    pub fn new(data: &Path) -> Self {
        let folder = data.join("downloads").join(format!("{FOLDER_PREFIX}{}", secret::random(10)));
        Self { folder, state: Mutex::default() }
    }

    /// The parameters of `Browser.setDownloadBehavior`. The browser names each file by its id, never by the page's words.
    pub fn behavior(&self, context: &str) -> Value {
        let folder = self.folder.to_string_lossy();
        json!({ "behavior": "allowAndName", "downloadPath": folder, "browserContextId": context, "eventsEnabled": true })
    }

    pub fn admit_frame(&self, id: &str) {
        self.state.lock().popup_frames.insert(id.into());
    }

    /// Whether one is under way of which no result has told.
    pub fn has_new(&self) -> bool {
        self.state.lock().all.iter().any(|download| download.end.is_none() && !download.is_told)
    }

    /// False also before the first has begun.
    pub fn have_ended(&self) -> bool {
        let all = &self.state.lock().all;
        !all.is_empty() && all.iter().all(|download| download.end.is_some())
    }

    pub fn take_news(&self) -> Vec<String> {
        let mut state = self.state.lock();
        let tell = |download: &mut Download| {
            download.is_told = true;
            let name = &download.name;
            let under_way = || format!("The download of {name} is under way. A later result will give its path.");
            download.end.clone().unwrap_or_else(under_way)
        };
        state.all.iter_mut().filter(|download| !download.is_told).map(tell).collect()
    }

    /// For a tab that closes, which ends what it was downloading.
    pub fn abandon(&self) {
        for download in self.state.lock().all.iter_mut().filter(|download| download.end.is_none()) {
            self.fail(download, "its tab was closed");
        }
    }

    fn fail(&self, download: &mut Download, cause: &str) {
        for name in [download.guid.clone(), format!("{}.crdownload", download.guid)] {
            let _ = fs::remove_file(self.folder.join(name));
        }
        download.end = Some(format!("The download of {} failed, since {cause}. No file was saved.", download.name));
        (download.bytes, download.is_told) = (0, false);
    }

    /// False if it is one too many.
    fn begin(&self, guid: &str, suggested_name: &str) -> bool {
        let all = &mut self.state.lock().all;
        if all.is_empty() {
            let _ = files::private_folder().recursive(true).create(&self.folder);
        }
        let has_room = all.len() < MOST_FILES;
        if has_room {
            all.push(Download {
                guid: guid.into(),
                name: safe_name(suggested_name),
                bytes: 0,
                end: None,
                is_told: false,
            });
        }
        has_room
    }

    /// False if it is this tab's, and too large.
    fn advance(&self, progress: &Message) -> bool {
        let all = &mut self.state.lock().all;
        let is_it = |download: &Download| download.guid == progress.text("/guid") && download.end.is_none();
        let Some(place) = all.iter().position(is_it) else { return true };
        let count = |name: &str| progress.params[name].as_f64().unwrap_or_default() as u64;
        all[place].bytes = count("receivedBytes").max(count("totalBytes"));
        let fits = all.iter().fold(0, |sum, download| download.bytes.saturating_add(sum)) <= MOST_BYTES;
        let download = &mut all[place];
        match progress.text("/state") {
            _ if !fits => self.fail(download, OVER_LIMIT),
            "canceled" => self.fail(download, "the server refused it or broke off, or the disk is full"),
            "completed" => match give_name(&self.folder, &download.guid, &download.name) {
                Ok(path) => {
                    download.end =
                        Some(format!("Downloaded {} bytes to \"{}\".", count("receivedBytes"), path.display()));
                    download.is_told = false;
                }
                Err(cause) => self.fail(download, &format!("its file could not be named ({cause})")),
            },
            _ => {}
        }
        fits
    }
}

impl Tab {
    pub(super) fn downloads(&self) -> &Downloads {
        &self.first().downloads
    }

    fn cancel_download(&self, guid: &str) {
        let download = json!({ "guid": guid, "browserContextId": self.context_id() });
        self.instance.session.tell("Browser.cancelDownload", download);
    }
}

impl Instance {
    pub(super) fn on_download_begun(&self, event: &Message) {
        let (guid, frame) = (event.text("/guid"), event.text("/frameId"));
        let had_frame = |tab: &Tab| tab.has_frame(frame) || tab.downloads.state.lock().popup_frames.contains(frame);
        let Some(tab) = self.find_tab(had_frame) else {
            // No tab would watch its size, or tell of it.
            return self.first_tabs().for_each(|tab| tab.cancel_download(guid));
        };
        if !tab.downloads().begin(guid, event.text("/suggestedFilename")) {
            tab.cancel_download(guid);
            tab.notices().add(format!("A download was refused, since {OVER_LIMIT}."));
        }
        tab.notices().arrived();
    }

    pub(super) fn on_download_progress(&self, event: &Message) {
        for tab in self.first_tabs().filter(|tab| !tab.downloads.advance(event)) {
            tab.cancel_download(event.text("/guid"));
        }
    }

    fn first_tabs(&self) -> impl Iterator<Item = Arc<Tab>> {
        self.tabs().into_iter().filter(|tab| tab.opener.is_none())
    }
}

/// A name that is no path, no hidden file, no option and no device, and needs no quotes in a shell.
fn safe_name(suggested: &str) -> String {
    let keep = |c: char| if c.is_alphanumeric() || matches!(c, '.' | '-') { c } else { '_' };
    let name: String = suggested.chars().map(keep).collect();
    let name = Some(name.trim_matches(['.', '-', '_'])).filter(|name| !name.is_empty()).unwrap_or("download");
    let (stem, extension) = split_extension(name);
    let stem = &stem[..stem.floor_char_boundary(LONGEST_NAME - extension.len())];
    let first = stem.split('.').next().unwrap_or_default().to_ascii_uppercase();
    let is_device = matches!(first.trim_end_matches(char::is_numeric), "CON" | "PRN" | "AUX" | "NUL" | "COM" | "LPT");
    format!("{}{stem}{extension}", if is_device { "_" } else { "" })
}

fn split_extension(name: &str) -> (&str, &str) {
    name.split_at(name.rfind('.').filter(|dot| name.len() - dot <= 16).unwrap_or(name.len()))
}

/// Renames a whole file to `name`, with a number if that is taken.
fn give_name(folder: &Path, guid: &str, name: &str) -> io::Result<PathBuf> {
    let (stem, extension) = split_extension(name);
    let (mut path, mut number) = (folder.join(name), 1);
    while path.symlink_metadata().is_ok() {
        number += 1;
        path = folder.join(format!("{stem}-{number}{extension}"));
    }
    fs::rename(folder.join(guid), &path).map(|()| path)
}

/// Removes the tabs' folders in which nothing was saved for a week, and nothing else.
pub(super) fn remove_old_folders(data: &Path) {
    for entry in ["downloads", "uploads"].iter().flat_map(|name| fs::read_dir(data.join(name))).flatten().flatten() {
        let age = entry.metadata().and_then(|facts| facts.modified()).ok().and_then(|time| time.elapsed().ok());
        if entry.file_name().to_string_lossy().starts_with(FOLDER_PREFIX) && age.is_some_and(|age| age > KEPT_TIME) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_made_safe() {
        let (long, cut) = (format!("{}.csv", "名".repeat(99)), format!("{}.csv", "名".repeat(38)));
        for (suggested, name) in [
            ("report 2030.tar.gz", "report_2030.tar.gz"),
            ("../../.bashrc", "bashrc"),
            ("-rf $(x)\n].txt", "rf___x___.txt"),
            ("..", "download"),
            ("com1.txt", "_com1.txt"),
            (&long, &cut),
        ] {
            assert_eq!(safe_name(suggested), name);
        }
    }
}
