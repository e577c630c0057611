use serde_json::json;

use super::{ConnectionKind::*, Standing::*, *};

#[test]
fn a_tool_call_makes_a_reader_only_of_an_agent_that_was_one() {
    for (before, after) in [
        (Unregistered, CallsOnly),
        (CallsOnly, CallsOnly),
        (Registered, Registered),
        (CallsOnly.unlisted(), CallsOnly),
        (Registered.unlisted(), Registered),
    ] {
        assert_eq!(before.after_tool_call(), after, "from {before:?}");
    }
}

#[test]
fn presence_follows_from_connections_and_the_clock() {
    for (last_connection, connected, silent_ms, presence) in [
        (Some(Slot), true, PRESENT_MS, Presence::Connected),
        (Some(Slot), false, 0, Presence::Away),
        (Some(Stream), false, 0, Presence::Returning),
        (Some(Stream), false, PRESENT_MS, Presence::Away),
        (None, false, 0, Presence::Calling),
        (None, false, PRESENT_MS, Presence::Away),
    ] {
        let mut agent =
            Agent::new(AgentRecord { last_connection, last_seen: now_ms() - silent_ms, ..AgentRecord::default() });
        agent.connections[Slot as usize] = connected.into();
        assert_eq!(agent.presence(), presence, "{last_connection:?}, silent for {silent_ms} ms");
    }
}

#[test]
fn a_record_keeps_its_stored_spelling() {
    for (registered, calls_only, left, standing) in [
        (false, false, false, Unregistered),
        (true, true, false, CallsOnly),
        (true, false, false, Registered),
        (false, true, true, Unlisted { was_calls_only: true }),
    ] {
        let stored = json!({
            "name": "pi", "cwd": "/app", "device": "desk", "source": "mcp", "boundPage": "a/host", "lastPage": "b/host",
            "visitedProject": "/other", "subEvents": ["page_error"], "registered": registered, "callsOnly": calls_only,
            "left": left, "task": true, "link": "stream", "lastSeen": 5,
        });
        let record = AgentRecord::deserialize(&stored).unwrap();
        assert_eq!((record.standing, record.kind), (standing, AgentKind::Task));
        assert_eq!(json!(record), stored);
    }
}

#[test]
fn a_listener_attends_between_its_waits_and_while_it_works() {
    const LATER: i64 = BETWEEN_WAITS_MS;
    for (connection, waited_ms_ago, silent_ms, owes_answer, attends) in [
        (Some(Wait), None, 0, false, true),
        (Some(Slot), None, 0, true, false),
        (Some(Slot), Some(0), 0, false, true),
        (Some(Slot), Some(LATER), 0, false, false),
        (Some(Slot), Some(LATER), LATER, true, true),
        (Some(Slot), Some(PRESENT_MS), 0, true, false),
        (None, Some(LATER), 0, true, true),
        (None, Some(LATER), LATER, true, false),
    ] {
        let record = AgentRecord { standing: Registered, last_seen: now_ms() - silent_ms, ..AgentRecord::default() };
        let listened_at = waited_ms_ago.map(|ms| now_ms() - ms);
        let mut agent = Agent { listened_at, unconsumed: owes_answer.into(), ..Agent::new(record) };
        connection.into_iter().for_each(|kind| agent.connections[kind as usize] = 1);
        assert_eq!(agent.attends(), attends, "{connection:?} {waited_ms_ago:?} {silent_ms} {owes_answer}");
    }
}
