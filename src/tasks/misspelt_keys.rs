//! Finds a key of a task that was meant as one of ours. Other MACP tools add keys of their own, so being unknown is
//! no fault; but a task that ran without its gates, its order, its deadline or its worktree would pass for a success.

use serde_json::Value;

use super::document::Document;

/// Each key whose loss changes what a task does, with the other names that people give it.
const KEYS: [(&str, &[&str]); 12] = [
    ("quality_gates", &["gates", "gate", "gate_commands", "checks", "quality_checks"]),
    ("depends_on", &["depends", "dependencies", "deps", "needs", "blocked_by"]),
    ("timeout_seconds", &["timeout", "timeout_s", "timeout_secs", "timeout_ms", "timeout_minutes"]),
    ("max_attempts", &[]),
    ("worktree", &["worktree_path"]),
    ("branch", &["branch_name"]),
    ("description", &["prompt"]),
    ("brief_path", &["brief", "brief_file"]),
    ("system_prompt", &[]),
    ("command", &["cmd"]),
    ("dispatch", &[]),
    ("runtime", &[]),
];

pub struct Misspelling<'a> {
    pub written: &'a str,
    pub meant: &'static str,
}

pub fn find<'a>(document: &'a Document, id: &str) -> Option<Misspelling<'a>> {
    let task = document.entry(id).ok()?;
    let fields = task.as_object()?.iter();
    let mut unknown = fields.filter(|(key, value)| is_set(value) && !KEYS.iter().any(|(ours, _)| ours == key));
    unknown.find_map(|(written, value)| {
        let (meant, _) = KEYS.iter().find(|(ours, other_names)| {
            is_typo_of(written, ours) || other_names.iter().any(|name| is_other_name(written, value, name))
        })?;
        let names_task = |item: &Value| item.as_str().is_some_and(|id| document.task(id).is_ok());
        if *meant == "depends_on" && !listed(value).iter().any(names_task) && !is_typo_of(written, meant) {
            // Packages, or another tracker's tickets.
            return None;
        }
        // Beside our key, it is another tool's own, unless it lists gates or dependencies that ours lacks.
        let is_lost = match task[meant].as_array() {
            Some(ours) => listed(value).iter().any(|item| !ours.contains(item)),
            None => !is_set(&task[meant]),
        };
        is_lost.then_some(Misspelling { written, meant })
    })
}

fn is_set(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => false,
        Value::String(text) => !text.trim().is_empty(),
        Value::Array(items) => !items.is_empty(),
        _ => true,
    }
}

fn listed(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// `qualityGates`, `quality-gates` and `Quality Gates` are one spelling.
fn letters(key: &str) -> String {
    key.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// One slip in a short name and two in a long one, so that `comment` is not taken for `command`.
fn is_typo_of(written: &str, name: &str) -> bool {
    let name = letters(name);
    strsim::osa_distance(&letters(written), &name) <= if name.len() < 12 { 1 } else { 2 }
}

/// The other names are short, so a slip counts only for a list with the same first letter: not `gated`, not `dates`.
fn is_other_name(written: &str, value: &Value, name: &str) -> bool {
    let spelt = letters(written);
    spelt == letters(name) || (value.is_array() && spelt.get(..1) == name.get(..1) && is_typo_of(written, name))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_key_is_misspelt_only_if_the_task_would_lose_something() {
        for (mut task, meant) in [
            (json!({ "Quality Gates": ["false"] }), Some("quality_gates")),
            (json!({ "gatse": ["false"] }), Some("quality_gates")),
            (json!({ "quality_gates": ["true"], "gate": "false" }), Some("quality_gates")),
            (json!({ "needs": "first" }), Some("depends_on")),
            (json!({ "depend_on": ["no-such-task"] }), Some("depends_on")),
            (json!({ "timeout_ms": 5 }), Some("timeout_seconds")),
            (json!({ "comand": "true" }), Some("command")),
            (json!({ "quality_gates": ["true"], "gates": ["true"] }), None),
            (json!({ "timeout_seconds": 5, "timeout_ms": 5000 }), None),
            (json!({ "dependencies": ["lodash"] }), None),
            (json!({ "gates": [], "cmd": " ", "timeout": null }), None),
            (json!({ "comment": "soon", "gated": true, "dates": ["today"] }), None),
        ] {
            task["id"] = "t".into();
            let queue = json!([{ "id": "first" }, task]).to_string();
            let document = Document::read_file("tasks.json".as_ref(), queue.as_bytes()).unwrap();
            assert_eq!(find(&document, "t").map(|found| found.meant), meant, "{task}");
        }
    }
}
