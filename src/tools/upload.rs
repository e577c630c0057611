//! The folder from which an agent's `upload` step takes its files.

use std::path::Path;

use serde_json::Value;

use super::context::Context;
use crate::{
    browser::read_upload,
    fault::{Fallible, Kind},
    hub::page::Page,
};

pub(super) async fn read(context: &Context, page: &Page, value: Option<Value>, room: &mut u64) -> Fallible<Value> {
    let hub = &context.hub;
    let root = hub.agent(&context.key).cwd.or(hub.site(&page.origin()).project.map(String::from)).ok_or_else(|| {
        Kind::Invalid
            .because("Your project's folder is unknown, and uploads come only from there. Give `cwd` to aiti_hello.")
    })?;
    read_upload(hub, Path::new(&root), context.tab.as_deref(), value, room).await
}
