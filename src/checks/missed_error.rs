//! Holds `errors: 0` against what the steps could not watch: a document that redirected as it loaded, or a hidden frame.

use crate::{
    browser::Tab,
    hub::{page::Page, timeline::FrameKind},
    protocol::{Action, Actor, Step},
    text::clip,
};

/// The last step of a call that expects no errors.
pub struct NoErrors {
    /// From 1.
    pub step: usize,
    inputs_before: usize,
}

impl NoErrors {
    pub fn among(steps: &[Step]) -> Option<Self> {
        let index = steps.iter().rposition(|step| step.r#do == Action::Expect && step.expectation.errors.is_some())?;
        Some(Self { step: index + 1, inputs_before: steps[..index].iter().filter(|step| step.sends_input()).count() })
    }

    /// Why it does not hold after all. Call once every step has passed, and the page has caught up. Errors count
    /// from `since`, and the steps began at `began_at`.
    pub fn missed(&self, page: &Page, tab: Option<&Tab>, since: i64, began_at: i64) -> Option<String> {
        let text = self.first_error(page, tab, since, began_at)?;
        Some(format!("Expected no errors, but the page had: {}", clip(&page.mask_entered(&text), 300)))
    }

    fn first_error(&self, page: &Page, tab: Option<&Tab>, since: i64, began_at: i64) -> Option<String> {
        let timeline = page.timeline.lock();
        let mut inputs = timeline.steps().filter(|(entry, row)| entry.at >= began_at && row.by == Actor::Agent);
        // What a later step causes is none of this expectation's.
        let until = inputs.nth(self.inputs_before).map_or(i64::MAX, |(entry, _)| entry.at);
        let logged =
            timeline.logs().filter(|(_, row)| row.level == "error").map(|(entry, row)| (entry.at, row.text.clone()));
        let told = tab.into_iter().flat_map(Tab::exceptions).map(|exception| (exception.at, exception.text));
        // The browser's console shows this as an error, of which no script hears.
        let unsent = timeline.frames().filter(|(_, frame)| frame.kind == FrameKind::Unsent);
        let unsent = unsent.map(|(entry, _)| (entry.at, "a message sent on a WebSocket that was not open".into()));
        logged.chain(told).chain(unsent).find(|(at, _)| (since..until).contains(at)).map(|(_, text)| text)
    }
}
