use serde_json::json;

use super::*;

/// Reads the text as a `T` and writes it back.
fn assert_kept<T: FromSql + ToSql>(text: &str) {
    let db = crate::store::Db::open_in_memory().unwrap();
    let value: T = db.query_row("SELECT ?", [text], |row| row.get(0)).unwrap();
    assert_eq!(db.query_row("SELECT ?", [value], |row| row.get::<_, String>(0)).unwrap(), text);
}

#[test]
fn released_spellings_are_kept() {
    let cards = [
        json!({ "kind": "confirm" }),
        json!({ "kind": "choose", "choices": ["a"], "multiple": true }),
        json!({ "kind": "input", "defaultValue": "a" }),
        json!({ "kind": "presence" }),
        json!({ "kind": "pick" }),
        json!({ "kind": "notice", "title": "a" }),
        json!({ "kind": "grant", "capability": "storage" }),
        json!({ "kind": "gesture", "cmd": "Browser.paste", "args": {} }),
        json!({ "kind": "screenshot", "options": { "maxWidth": 16, "format": "png", "quality": 0.5 } }),
    ];
    let clocks = [
        json!({ "state": "unlimited" }),
        json!({ "state": "running", "endsAt": 2 }),
        json!({ "state": "paused", "leftMs": 1 }),
    ];
    for (card, clock) in cards.iter().zip(clocks.iter().cycle()) {
        let question = json!({
            "id": "q", "card": card, "prompt": "?", "rejectable": true, "agentKey": "a/b", "pageId": "p/host",
            "origin": "http://localhost", "askedAt": 1, "timeoutMs": 1, "clock": clock, "heldCall": { "tool": "page_act", "args": {} },
            "awaited": false,
        });
        assert_kept::<Question>(&question.to_string());
    }
    for reply in [
        json!({ "status": "answered", "value": { "text": "a" } }),
        json!({ "status": "rejected", "reason": "" }),
        json!({ "status": "timeout" }),
        json!({ "status": "cancelled" }),
    ] {
        assert_kept::<Reply>(&reply.to_string());
    }
}

#[test]
fn a_clients_own_kind_is_kept_and_shown_as_it_came() {
    for (name, is_open_to_agents) in
        [("progress", true), ("agent_summary", true), ("agent_tool", false), ("user_note", false), ("chat", false)]
    {
        assert_kept::<MessageKind>(name);
        let kind = MessageKind::named(name);
        assert_eq!(
            (json!(kind), kind.to_string(), kind.is_open_to_agents()),
            (json!(name), name.into(), is_open_to_agents)
        );
    }
}
