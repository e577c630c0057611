//! Copying a tab into aiti's browser. These types hold a sign-in, so none of them implements `Debug`.

use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use super::{ExecRequest, Operation, PageRequest};

/// The proxy and the Vite plugin answer a POST to this path under any folder, since a cookie may be for one alone.
pub const COOKIE_PATH: &str = "/__aiti/cookies";

#[derive(Serialize, TS)]
pub struct ReadTabRequest {
    /// Lets a proxy or plugin tell the bridge the cookies that the tab sends it.
    pub ticket: Option<String>,
}

/// The command as which that request travels. `page_exec` does not offer it.
pub const READ_TAB: &str = "readTab";

impl From<ReadTabRequest> for PageRequest {
    fn from(request: ReadTabRequest) -> Self {
        ExecRequest { cmd: READ_TAB.into(), args: json!(request) }.into()
    }
}

impl Operation for ReadTabRequest {
    type Response = TabState;
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TabState {
    pub url: String,
    /// `document.cookie`.
    pub cookies: String,
    /// A `Set-Cookie` line without its value, for each of those whose attributes the browser tells.
    pub cookie_attributes: Vec<String>,
    /// JSON that the bridge passes on unread, since stored text need not be valid Unicode.
    pub storage: String,
}

/// What a proxy or plugin saw of one request to [`COOKIE_PATH`].
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CookieReport {
    pub ticket: String,
    /// The request's Host header.
    pub host: String,
    /// The request's path ahead of [`COOKIE_PATH`].
    pub folder: String,
    /// The request's Cookie header.
    pub cookies: String,
    /// The `Set-Cookie` lines that the server has sent, without their values and with a `Path`.
    pub attributes: Vec<String>,
    /// The app's origin on this machine, if the tab has another: a phone's, or a forwarded port.
    pub local_origin: Option<String>,
}

/// The answer to a [`CookieReport`], which the page gets.
#[derive(Serialize, TS)]
pub struct CookieFolders {
    /// Where the server has set cookies, each without a last slash.
    pub folders: Vec<String>,
}

/// What a copy holds: the numbers of cookies, keys and records.
#[derive(Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Restored {
    pub local_storage: u32,
    pub session_storage: u32,
    #[serde(rename = "indexedDB")]
    pub indexed_db: u32,
    /// Each names something that was left out, and why.
    pub not_copied: Vec<String>,
}
