use super::*;

fn log(ts: i64, text: &str) -> LogRow {
    LogRow { ts, level: "log".into(), text: text.into(), count: 1, kind: None, stack: None }
}

fn error(ts: i64, text: &str, stack: &str) -> LogRow {
    LogRow { level: "error".into(), kind: Some("error".into()), stack: Some(stack.into()), ..log(ts, text) }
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
        let mut rows = Rows::default();
        rows.set_code(LoadedCode { loaded_at: 10, errors_since: 5 });
        let errors = added.iter().filter_map(|row| rows.add_log("page", row.clone())).count();
        assert_eq!((rows.logs.iter().map(|row| row.count).collect(), errors), (counts, announced), "{added:?}");
    }
}

#[test]
fn the_oldest_rows_and_errors_give_way() {
    let mut rows = Rows::default();
    for number in 0..PAGE_ROWS + 2 {
        rows.add_log("page", error(1, &number.to_string(), ""));
    }
    assert_eq!((rows.logs.len(), rows.dropped_logs, rows.logs[0].text.as_str()), (PAGE_ROWS, 2, "2"));
    let errors = rows.recent_errors();
    assert_eq!(errors.iter().map(|error| &error.message).collect::<Vec<_>>(), ["999", "1000", "1001"]);
    assert!(errors.is_sorted_by(|one, other| one.at < other.at), "the cockpit tells errors apart by their times");
}
