//! Refs such as `f2e5`, which lie in a frame of another origin in aiti's browser.

use std::sync::Arc;

use serde_json::json;

use super::context::{Context, EarlyEnd};
use crate::{fault::Kind, hub::page::Page};

/// The frame of a ref. `f2` alone is that frame's whole document.
pub(super) fn number_in(r#ref: &str) -> Option<u32> {
    r#ref.strip_prefix('f')?.split('e').next()?.parse().ok()
}

/// Returns once the agent may read the frame, or act in it. An approval without "always" holds for this one tab.
pub(super) async fn require(
    context: &mut Context,
    page: &Page,
    frame: u32,
    acts: bool,
    what: &str,
) -> Result<(), EarlyEnd> {
    let Some(tab) = context.browser.tab(&page.id) else { return Ok(()) };
    while let Some(origin) = tab.ungranted_origin_around(frame, acts) {
        if context.allowed_origin.as_ref() != Some(&origin) {
            context.call.args["pageId"] = json!(page.id);
            context.require_origin(origin.clone(), &format!("In a frame of {}: {what}", page.origin())).await?;
        }
        tab.grant_frames_of(origin);
    }
    Ok(())
}

/// Where a call about that ref goes: to the page itself, or to one of its frames.
pub(super) async fn holder_of(
    context: &mut Context,
    page: &Arc<Page>,
    r#ref: Option<&str>,
    what: &str,
) -> Result<Arc<Page>, EarlyEnd> {
    let Some((frame, tab)) = r#ref.and_then(number_in).zip(context.browser.tab(&page.id)) else {
        return Ok(page.clone());
    };
    require(context, page, frame, true, what).await?;
    let gone = || Kind::Invalid.because(format!("The page has no frame f{frame}. Take a new snapshot.")).into();
    tab.page_of_frame(frame).ok_or_else(gone)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ref_names_its_frame() {
        for (r#ref, frame) in [("f2e5", Some(2)), ("f12", Some(12)), ("e5", None), ("fe5", None), ("form", None)] {
            assert_eq!(number_in(r#ref), frame, "{ref}");
        }
    }
}
