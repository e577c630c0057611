//! Finds a check that expects only absences of a page that it never saw, as when a sign-in page came in its place.

use url::Url;

use super::Check;
use crate::{
    protocol::{Action, Step},
    text::{clip, quoted},
};

/// Whether the step would pass on any page at all.
fn passes_anywhere(Step { r#do, target, gone, expectation, .. }: &Step) -> bool {
    let has_target = [&target.selector, &target.text, &target.role, &target.name].into_iter().any(Option::is_some);
    let needs_element = has_target && *gone != Some(true) && expectation.count != Some(0);
    matches!(r#do, Action::Expect | Action::Wait | Action::Resize | Action::Scroll | Action::Navigate)
        && !needs_element
        && expectation.url.is_none()
        && expectation.request.is_none()
}

/// With a router's `#/…`.
fn place_of(url: &Url) -> String {
    let route = url.fragment().filter(|fragment| fragment.starts_with(['/', '!'])).and_then(|it| it.split('?').next());
    [url.path(), route.unwrap_or_default()].map(|part| part.trim_end_matches('/')).concat()
}

/// Why a pass proves nothing, for a check that ended at `address`.
pub(super) fn reason(check: &Check, address: &str) -> Option<String> {
    let mut asked = Some(check.path.as_str());
    for step in check.steps.iter().map(|each| &each.step) {
        let path = step.value.as_ref().and_then(|value| value.as_str());
        asked = match step.r#do {
            Action::Navigate if path != Some("reload") => path.filter(|path| path.starts_with('/')),
            _ => asked.filter(|_| passes_anywhere(step)),
        };
    }
    let (asked, shown) = (asked?, Url::parse(address).ok()?);
    (place_of(&shown.join(asked).ok()?) != place_of(&shown)).then(|| {
        format!(
            "It asked for {} and came to {}, so what that page lacks proves nothing. Give the check a `signIn`, or \
             first expect the `url` or something that should be there.",
            quoted(&clip(asked, 200)),
            quoted(&clip(&place_of(&shown), 200))
        )
    })
}
