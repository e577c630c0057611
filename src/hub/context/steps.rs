//! The lines that tell of steps, navigations and socket frames.

use serde::Serialize;
use serde_json::json;

use super::{
    account::{Sources, line},
    episode::{Episode, SocketFrame},
    excerpt::Excerpt,
    layout::{Layout, Line, Topic},
    moments::Timed,
    tokens::fit,
};
use crate::{
    hub::timeline::FrameKind,
    protocol::{Action, Actor, NavigationRow, Notice, NoticeKind, StepRow},
    text::quoted,
};

fn word(name: impl Serialize) -> String {
    json!(name).as_str().unwrap_or_default().to_owned()
}

fn action_of(StepRow { by, step, element, .. }: &StepRow) -> String {
    let parts = [
        (*by == Actor::Agent).then(|| "(agent)".into()),
        step.modifiers.as_ref().map(|keys| fit(keys, 8)),
        step.button.map(word),
        Some(word(step.r#do)),
        Some(fit(element, 36)).filter(|element| !element.is_empty()),
        // A value right after a bare role would read as the name.
        (step.value.is_some() && !element.is_empty() && !element.contains(' ')).then(|| "(unnamed)".into()),
        step.value.as_ref().map(|value| {
            value.as_str().map_or_else(
                || fit(&value.to_string(), 30),
                |text| {
                    // Quoted before it is cut, so that spaces at its ends show.
                    fit(&quoted(text), 36)
                },
            )
        }),
        step.to.as_ref().map(|target| format!("to {}", fit(&json!(target).to_string(), 30))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn effect_of(row: &StepRow, left_page: bool) -> String {
    let told = |Notice { kind, text, .. }: &Notice| match kind {
        NoticeKind::Status | NoticeKind::Text => quoted(&fit(text, 40)),
        NoticeKind::Dialog => format!("dialog {}", quoted(&fit(text, 40))),
        NoticeKind::Invalid => format!("the browser refused the form: {}", fit(text, 40)),
        NoticeKind::Disabled => "it is disabled".into(),
    };
    let mut notices: Vec<_> = row.notices.iter().collect();
    notices.sort_by_key(|notice| notice.kind == NoticeKind::Text);
    let is_press = matches!(row.step.r#do, Action::Click | Action::Dblclick | Action::Press | Action::Drag);
    match notices.first().map(|first| first.kind) {
        None if is_press && !left_page && row.changed_page == Some(false) => "no visible change".into(),
        None => String::new(),
        Some(first) => {
            let verb = if matches!(first, NoticeKind::Status | NoticeKind::Text) { "showed " } else { "" };
            format!("{verb}{}", notices.into_iter().map(told).collect::<Vec<_>>().join(", "))
        }
    }
}

pub fn add_step(layout: &mut Layout, step: &Timed<StepRow>, episode: &Episode) {
    let left_page = episode.navigations.iter().any(|one| one.age == step.age && !one.item.same_document);
    let effect = effect_of(&step.item, left_page);
    let label = format!("- {}{}", action_of(&step.item), if effect.is_empty() { "" } else { " → " });
    let share = if step.age == 0 { (50, 80) } else { (20, 40) };
    layout.add(Line { at: step.at, share, ..line(Topic::Step, 2 + 3 * step.age, label, Excerpt::Text(effect)) });
}

pub fn add_navigation(layout: &mut Layout, navigation: &Timed<NavigationRow>, sources: &Sources) {
    let label = if navigation.item.same_document { "  address became " } else { "  loaded " };
    let address = Excerpt::Text(sources.path_of(&navigation.item.url).into());
    layout.add(Line {
        at: navigation.at,
        share: (30, 50),
        ..line(Topic::Navigation, 7 + 3 * navigation.age, label, address)
    });
}

pub fn add_frame(layout: &mut Layout, timed: &Timed<SocketFrame>, sources: &Sources) {
    let SocketFrame { frame, url, is_trouble } = &timed.item;
    let what = match frame.kind {
        FrameKind::Unsent => "was not open, and did not send".into(),
        FrameKind::Closed => format!("closed with code {}", frame.close_code.unwrap_or_default()),
        kind => word(kind),
    };
    let event = frame.event.as_ref().map(|name| format!(" event {}", quoted(&fit(name, 12)))).unwrap_or_default();
    let colon = if frame.text.is_empty() { "" } else { ": " };
    let label = format!("  {} {what}{event}{colon}", fit(sources.path_of(url), 20));
    let rank = match frame.kind {
        _ if *is_trouble => 5 + timed.age.min(12),
        FrameKind::Sent => 11 + 2 * timed.age.min(12),
        _ => 15 + 2 * timed.age.min(12),
    };
    layout.add(Line {
        at: timed.at,
        share: (50, 110),
        ..line(Topic::Frame, rank, label, Excerpt::of_data(&frame.text))
    });
}
