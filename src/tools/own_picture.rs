//! A screenshot in aiti's browser: of the viewport, an element or the whole page.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{context::Body, picture};
use crate::{
    browser::{Coverage, Tab},
    fault::{Fallible, Kind},
    protocol::{PictureArea, ShotOptions},
};

/// What is to be in the picture, if not the viewport.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Subject {
    r#ref: Option<String>,
    selector: Option<String>,
    xpath: Option<String>,
    #[serde(default)]
    full_page: bool,
    #[serde(default)]
    top: u32,
}

impl Subject {
    pub fn is_viewport(&self) -> Fallible<bool> {
        let is_element = self.r#ref.is_some() || self.selector.is_some() || self.xpath.is_some();
        match (is_element, self.full_page, self.top) {
            (true, true, _) => Err(Kind::Invalid.because("Give a screenshot an element or `fullPage`, not both.")),
            (false, false, 1..) => Err(Kind::Invalid.because("`top` needs an element or `fullPage`.")),
            _ => Ok(!is_element && !self.full_page),
        }
    }
}

pub(super) async fn take(tab: &Tab, subject: &Subject, options: &ShotOptions) -> Fallible<Body> {
    if subject.is_viewport()? {
        return picture::result(tab.screenshot(options, picture::LONGEST_SIDE).await?, None);
    }
    let (shot, coverage) = tab.screenshot_of(json!(subject), options, picture::LONGEST_SIDE).await?;
    let notes = notes(&coverage, subject.top.into(), shot.width.into());
    let mut body = picture::result(shot, None)?;
    if let (Body::Picture(facts, _), false) = (&mut body, notes.is_empty()) {
        facts["note"] = json!(notes.join(" "));
    }
    Ok(body)
}

fn notes(coverage: &Coverage, top: f64, picture_width: f64) -> Vec<String> {
    let &Coverage { area: PictureArea { x, y, width, height }, full_width, full_height, has_more, scrolls_inside } =
        coverage;
    let (right, bottom) = (x + width, y + height);
    let lacks_part = width + 1.0 < full_width || y > top + 1.0 || (!has_more && bottom + 1.0 < full_height);
    let notes = [
        (picture_width + 1.0 < width).then(|| format!("Scaled down from {width:.0}x{height:.0} px.")),
        (lacks_part || has_more || top > 0.0).then(|| {
            format!(
                "It shows x {x:.0} to {right:.0} and y {y:.0} to {bottom:.0} of {full_width:.0}x{full_height:.0} px."
            )
        }),
        lacks_part.then(|| "The rest is clipped, or beyond a picture's width.".into()),
        has_more.then(|| format!("Pass top: {bottom:.0} for the next part.")),
        scrolls_inside
            .then(|| "A box scrolls inside it. For all of that box's content, name the element that it holds.".into()),
    ];
    notes.into_iter().flatten().collect()
}
