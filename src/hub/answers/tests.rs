use super::*;
use crate::protocol::Capability;

fn choose(multiple: bool) -> Card {
    Card::Choose { choices: vec!["red".into(), "blue".into()], multiple }
}

#[test]
fn each_card_takes_its_own_shape_alone() {
    let grant = || Card::Grant { capability: Capability::Control };
    let input = || Card::Input { default_value: String::new() };
    let screenshot = || Card::Screenshot { options: Default::default() };
    for (card, value, valid) in [
        (Card::Confirm, json!({ "approved": false, "comment": 5, "extra": 1 }), true),
        (Card::Confirm, json!({ "approved": null, "custom": "later" }), true),
        (Card::Confirm, json!({ "approved": "yes" }), false),
        (Card::Confirm, json!([true, null, null]), false),
        (grant(), json!({ "approved": true }), true),
        (grant(), json!({ "approved": false, "always": true }), false),
        (input(), json!({ "text": "" }), true),
        (input(), json!({ "approved": true }), false),
        (Card::Presence, json!({ "present": false }), true),
        (Card::Pick, json!({ "selector": "b" }), true),
        (Card::Notice { title: String::new() }, json!({}), true),
        (Card::Gesture { cmd: String::new(), args: json!({}) }, json!({ "result": 1 }), true),
        (screenshot(), json!({ "dataUrl": "", "width": 1, "height": 1, "mode": "redraw" }), true),
        (screenshot(), json!({ "approved": true }), false),
        (choose(false), json!({ "index": 2 }), false),
        (choose(true), json!({ "indexes": [0, 2], "custom": "green" }), false),
    ] {
        let passed = checked(&card, value.clone()).ok().map(|(_, passed)| passed);
        assert_eq!(passed.as_ref(), valid.then_some(&value), "{card:?} with {value}");
    }
}

#[test]
fn a_choice_gains_its_labels() {
    for (multiple, value, passed) in [
        (false, json!({ "index": 1, "custom": false }), json!({ "index": 1, "custom": false, "label": "blue" })),
        (false, json!({ "index": -1, "custom": "green" }), json!({ "index": -1, "custom": true, "label": "green" })),
        (true, json!({ "indexes": [1, 0] }), json!({ "indexes": [1, 0], "labels": ["blue", "red"] })),
    ] {
        assert_eq!(checked(&choose(multiple), value).unwrap().1, passed);
    }
}
