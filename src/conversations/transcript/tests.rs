use super::*;
use crate::{
    project::Project,
    protocol::{ToolKind, ToolStatus, TurnOutcome},
};

fn transcript() -> Transcript {
    Transcript::new(Turn {
        id: "turn".into(),
        project: Project::new("/shop"),
        conversation_id: "conversation".into(),
        message_id: "message".into(),
        agent_title: "Agent".into(),
        started_at: 0,
        updated_at: 0,
        ended_at: None,
        outcome: TurnOutcome::Running,
        afresh: false,
        tools_missing: false,
        images_left_out: 0,
        truncated: false,
        has_changes: false,
        usage: None,
    })
}

fn call(status: ToolStatus, output: String) -> TurnCall {
    let (title, page_tool, input, locations, edits) = Default::default();
    TurnCall { title, tool_kind: ToolKind::Other, status, page_tool, input, output, locations, edits }
}

fn apply(copy: &mut Vec<TurnContent>, update: TurnUpdate) {
    for TurnAppend { id, text: more } in update.appends {
        let (TurnContent::Text { text } | TurnContent::Thought { text }) = &mut copy[id] else { panic!("no text") };
        text.push_str(&more);
    }
    for TurnItem { id, content } in update.items {
        if id == copy.len() { copy.push(content) } else { copy[id] = content }
    }
}

#[test]
fn a_reader_has_the_same_items_however_seldom_it_looks() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut transcript, mut cursor, mut copy) = (transcript(), Cursor::default(), Vec::new());
        for step in 0..60 {
            match random.u8(..8) {
                0..3 => transcript.add_chunk(Voice::Words, format!("字{step} ")),
                3 => transcript.add_chunk(Voice::Thought, format!("é{step} ")),
                4 => transcript.set_call(random.u8(..3).to_string(), call(ToolStatus::Pending, step.to_string())),
                5 => transcript.set_plan(Vec::new()),
                6 => transcript.end_paragraph(),
                _ => {
                    transcript.update_for(&mut cursor).into_iter().for_each(|update| apply(&mut copy, update));
                    assert!(transcript.contents().eq(&copy), "seed {seed}");
                    assert!(transcript.update_for(&mut cursor).is_none(), "seed {seed}");
                }
            }
        }
    }
}

#[test]
fn a_full_turn_still_ends_its_calls_and_takes_the_answer() {
    let mut transcript = transcript();
    transcript.set_call("first".into(), call(ToolStatus::InProgress, String::new()));
    transcript.add_chunk(Voice::Thought, "x".repeat(OTHER_BYTES));
    transcript.set_call("second".into(), call(ToolStatus::InProgress, String::new()));
    transcript.set_call("first".into(), call(ToolStatus::Completed, "long".into()));
    transcript.add_chunk(Voice::Words, "Done.".into());
    let expected =
        [TurnContent::Call(call(ToolStatus::Completed, String::new())), TurnContent::Text { text: "Done.".into() }];
    assert!(transcript.turn.truncated && transcript.contents().eq(&expected));
}
