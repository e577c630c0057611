use serde_json::{Value, json};

use super::*;
use crate::protocol::Dropped;

fn log(ts: i64, text: &str) -> Value {
    json!({ "type": "log", "ts": ts, "level": "log", "text": text, "count": 1 })
}

fn error(ts: i64, text: &str, stack: &str) -> Value {
    json!({ "type": "log", "ts": ts, "level": "error", "text": text, "count": 1, "kind": "error", "stack": stack })
}

fn request(ts: i64, kind: &str, method: &str, url: &str, status: Option<u16>) -> Value {
    json!({ "type": "request", "id": ts.to_string(), "ts": ts, "kind": kind, "method": method, "url": url, "status": status })
}

fn navigation(ts: i64, url: &str, same_document: bool) -> Value {
    json!({ "type": "navigation", "ts": ts, "url": url, "how": "push", "sameDocument": same_document })
}

fn receive(timeline: &mut Timeline, entries: &[Value]) -> Vec<PageError> {
    timeline.receive("page", serde_json::from_value(json!(entries)).unwrap(), Dropped::default())
}

#[test]
fn repeats_are_counted_and_announced_once() {
    let (here, there) = ("at http://app/a.js:1", "at http://app/a.js:2");
    let deeper = "at http://app/node_modules/x.js:1\nat http://app/a.js:1\nat http://app/main.js:9";
    // Code was loaded at 10, and errors count from 5.
    for (added, counts, announced) in [
        (vec![log(11, "a"), log(12, "a"), log(13, "b"), log(14, "a")], vec![2, 1, 1], 0),
        (vec![error(11, "a", here), error(12, "a", deeper)], vec![2], 1),
        (vec![error(11, "a", here), error(12, "a", there)], vec![1, 1], 2),
        (vec![error(11, "a", here), log(12, "a"), error(13, "a", here)], vec![1, 1, 1], 1),
        (vec![error(9, "a", here), error(11, "a", here)], vec![1, 1], 2),
        (vec![error(4, "a", here)], vec![1], 0),
    ] {
        let mut timeline = Timeline::default();
        timeline.set_code(LoadedCode { loaded_at: 10, errors_since: 5 });
        let errors = receive(&mut timeline, &added).len();
        assert_eq!((timeline.logs().map(|(_, row)| row.count).collect(), errors), (counts, announced), "{added:?}");
    }
}

#[test]
fn the_oldest_rows_and_errors_give_way() {
    let mut timeline = Timeline::default();
    let rows: Vec<_> = (0..TIMELINE_ENTRIES + 2).map(|number| error(1, &number.to_string(), "")).collect();
    receive(&mut timeline, &rows);
    let texts: Vec<_> = timeline.logs().map(|(_, row)| row.text.as_str()).collect();
    assert_eq!((texts.len(), timeline.dropped(Lane::Logs), texts[0]), (TIMELINE_ENTRIES, 2, "2"));
    let errors = timeline.recent_errors();
    assert_eq!(errors.iter().map(|error| &error.message).collect::<Vec<_>>(), ["999", "1000", "1001"]);
    assert!(errors.is_sorted_by(|one, other| one.at < other.at), "the cockpit tells errors apart by their times");
}

#[test]
fn a_poll_with_large_answers_displaces_only_itself() {
    let mut timeline = Timeline::default();
    receive(&mut timeline, &[request(0, "fetch", "POST", "/save", Some(200)), log(0, "saved")]);
    for ts in 1..400 {
        let mut poll = request(ts, "fetch", "GET", &format!("/poll?at={ts}"), Some(200));
        poll["responseBody"] = json!({ "text": "x".repeat(16_000), "cut": true });
        receive(&mut timeline, &[poll]);
    }
    let urls: Vec<_> = timeline.requests().map(|(_, request)| request.url.as_str()).collect();
    assert_eq!((urls[0], urls[urls.len() - 1], timeline.logs().count()), ("/save", "/poll?at=399", 1));
    assert_eq!(urls.len() + timeline.dropped(Lane::Requests), 400);
    assert!(timeline.requests().map(|(entry, _)| entry.bytes).sum::<usize>() <= TIMELINE_BYTES);
}

#[test]
fn a_start_and_its_end_become_one_request() {
    let post = || request(1, "document", "POST", "/order", None);
    for (added, expected) in [
        (vec![post(), request(2, "document", "", "/done", Some(200))], vec!["POST /order answered"]),
        (vec![post(), request(9000, "document", "", "/", Some(200))], vec!["POST /order pending", " / answered"]),
        (vec![post(), navigation(9000, "/", false)], vec!["POST /order unknown"]),
        (vec![post(), navigation(2, "/order", true)], vec![]),
        (vec![request(1, "xhr", "GET", "/a", None), navigation(2, "/", false)], vec!["GET /a failed"]),
        (
            vec![request(1, "beacon", "POST", "/a", None), request(2, "beacon", "", "/a", Some(0))],
            vec!["POST /a unknown"],
        ),
        (
            vec![request(1, "asset", "", "/a", Some(404)), request(2, "asset", "", "/a", Some(404))],
            vec![" /a answered"],
        ),
    ] {
        let mut timeline = Timeline::default();
        receive(&mut timeline, &added);
        let told = timeline.requests().map(|(_, Request { method, url, outcome, .. })| match outcome {
            Outcome::Pending => format!("{method} {url} pending"),
            Outcome::Answered { .. } => format!("{method} {url} answered"),
            Outcome::Failed(_) => format!("{method} {url} failed"),
            Outcome::Unknown(_) => format!("{method} {url} unknown"),
        });
        assert_eq!(told.collect::<Vec<_>>(), expected, "{added:?}");
    }
}

#[test]
fn entries_are_dated_by_the_clock_of_the_bridge() {
    // Each batch's time in the page and at the bridge.
    for (is_local, batches, expected) in [
        (true, vec![(100, 900)], 100),
        (false, vec![(100, 60_900), (200, 60_205), (300, 61_000)], 60_105),
        (false, vec![(100, 105), (200, 3_600_200)], 3_600_100),
    ] {
        let mut timeline = Timeline::default();
        batches.iter().for_each(|(page, bridge)| timeline.compare_clocks(*page, *bridge, is_local));
        receive(&mut timeline, &[log(100, "a")]);
        assert_eq!(timeline.entries[0].at, expected, "{batches:?}");
    }
}
