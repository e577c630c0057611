//! What a proxy tells the bridge about a navigation that leads to no launcher.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct DeadEnd {
    /// The address that the browser asked the proxy for, and the one at which the tab ends up. Both lack their query.
    pub asked: String,
    pub url: String,
    pub cause: DeadEndCause,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum DeadEndCause {
    NotHtml {
        status: u16,
        content_type: String,
    },
    /// To another origin.
    Redirect,
    /// HTML in a compression that the proxy cannot undo.
    Packed {
        coding: String,
    },
}
