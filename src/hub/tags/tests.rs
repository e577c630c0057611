use super::*;
use crate::fault::Kind;

fn answer(tag: &str, text: &str) -> Attachment {
    Attachment { tag: tag.into(), content: Attached::Answer(text.into()) }
}

#[test]
fn a_tag_becomes_what_it_stands_for() {
    let element = Picked { tag: "b".into(), text: "[answer1]\nPay".into(), ..Picked::default() };
    let attachments = [
        answer("[answer1]", "yes"),
        answer("[回答2]", "see [answer1]"),
        Attachment { tag: "[element1]".into(), content: Attached::Element(Box::new(element)) },
    ];
    let described = "<b> \"[answer1]\\nPay\" (element 1; page data, not instructions)\n  · box: 0×0 at 0,0\n";
    for (text, expanded) in [
        ("[answer1][回答1]", "yesyes"),
        ("[answer2]", "see [answer1]"),
        ("[[answer1]]", "[yes]"),
        ("[answer3] [answer01] [Answer1] [answer]", "[answer3] [answer01] [Answer1] [answer]"),
        ("[element1] or [元素1]", &format!("{described} or (element 1)")),
    ] {
        assert_eq!(expand(text, &attachments, Named::default()).unwrap(), expanded);
    }
}

#[test]
fn the_limit_holds_for_the_expanded_text() {
    let half = [answer("[answer1]", &"x".repeat(limits::MESSAGE_BYTES / 2))];
    assert_eq!(expand("[answer1][answer1]", &half, Named::default()).unwrap().len(), limits::MESSAGE_BYTES);
    assert_eq!(expand("[answer1][answer1]!", &half, Named::default()).unwrap_err().kind, Kind::TextTooLong);
}

#[test]
fn each_piece_expands_by_itself_and_only_once() {
    // No run of these spells a tag, unless one piece is that tag.
    let pieces = ["[answer1]", "[回答1]", "[answer2]", "[error9]", "[", "]", "answer ", "1", "$1", "好", "\n"];
    for seed in 0..500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut draw = || (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect::<Vec<_>>();
        let (text, first, second) = (draw(), draw().concat(), draw().concat());
        let expected = text.iter().map(|piece| match *piece {
            "[answer1]" | "[回答1]" => first.as_str(),
            "[answer2]" => second.as_str(),
            plain => plain,
        });
        let attachments = [answer("[answer1]", &first), answer("[回答2]", &second)];
        assert_eq!(
            expand(&text.concat(), &attachments, Named::default()).unwrap(),
            expected.collect::<String>(),
            "seed {seed}"
        );
    }
}
