//! What opencode may do in a confined task. The last rule that matches decides.

use std::path::Path;

use anyhow::Context;
use jsonc_parser::cst::CstRootNode;
use serde_json::{Map, Value, json};

use super::AgentOptions;
use crate::{
    files::{self, read_bounded, real_path},
    limits,
    process::Git,
    text::advice,
};

pub const PROJECT_SETTINGS: [&str; 4] =
    ["opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"];

/// The value of `OPENCODE_PERMISSION`.
pub fn permissions(options: &AgentOptions) -> anyhow::Result<Value> {
    let mut rules = Map::from_iter([("edit".to_owned(), json!({ "*": "allow" }))]);
    for folder in options.project_folders() {
        for path in PROJECT_SETTINGS.map(|name| options.project_file(folder, name)) {
            add_denials(&mut rules, &rules_in(&path)?);
        }
    }
    for pattern in protected_patterns(options) {
        set_last(&mut rules, "edit", &pattern, "deny");
    }
    // Undo's copies of the project's files lie there, out of reach of the rules that name those files.
    set_last(&mut rules, "read", "*.git/aiti/*", "deny");
    for tool in ["bash", "webfetch", "websearch", "external_directory"] {
        rules.insert(tool.into(), "deny".into());
    }
    Ok(rules.into())
}

/// The `permission` of one of opencode's settings files.
pub fn rules_in(settings_file: &Path) -> anyhow::Result<Value> {
    let invalid =
        || advice(format!("{} is not valid, so its rules cannot be kept", settings_file.display()), "Mend it");
    let Some(bytes) = read_bounded(settings_file, limits::MESSAGE_BYTES)? else { return Ok(Value::Null) };
    let text = String::from_utf8_lossy(&bytes);
    let settings = CstRootNode::parse(text.trim_start_matches('\u{feff}'), &Default::default());
    Ok(settings.with_context(invalid)?.to_serde_value().unwrap_or_default()["permission"].clone())
}

/// The project's settings are shut out, since they could lift the confinement. What they deny still counts, with the
/// exceptions that follow a denial.
fn add_denials(rules: &mut Map<String, Value>, permission: &Value) {
    for (tool, rule) in permission.as_object().into_iter().flatten().filter(|(tool, _)| *tool != "*") {
        let by_pattern = rule.as_object().cloned().unwrap_or_else(|| Map::from_iter([("*".into(), rule.clone())]));
        for (pattern, action) in by_pattern.iter().skip_while(|(_, action)| *action != "deny") {
            set_last(rules, tool, pattern, if action == "allow" { "allow" } else { "deny" });
        }
    }
}

pub fn set_last(rules: &mut Map<String, Value>, tool: &str, pattern: &str, action: &str) {
    if let Value::Object(by_pattern) = rules.entry(tool).or_insert(json!({})) {
        by_pattern.shift_remove(pattern);
        by_pattern.insert(pattern.into(), action.into());
    }
}

/// opencode compares the text of a path, from the top of the repository, and has no wildcard but `*` and `?`.
fn protected_patterns(options: &AgentOptions) -> Vec<String> {
    let mut patterns = vec!["*~1/*".to_owned()];
    patterns.extend(in_every_case(".git").iter().flat_map(|name| [format!("*{name}/*"), format!("*{name}")]));
    patterns.extend(in_every_case(".mosaic").iter().map(|name| format!("*{name}/*")));
    let bounds = options.bounds();
    let top = real_path(&files::project_root(options.runner.folder));
    let listed =
        Git::at(options.runner.folder).args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).bytes();
    let listed = String::from_utf8_lossy(&listed.unwrap_or_default()).into_owned();
    let names = listed.split('\0').map(|name| bounds.workspace.join(name));
    let links_out = names.filter(|path| path.is_symlink() && !bounds.allows_change(path));
    for path in links_out.chain(bounds.protected_folders.iter().cloned()) {
        let name = path.strip_prefix(&top).map(Path::to_string_lossy).unwrap_or_default().into_owned();
        patterns.extend([format!("{name}/*"), name]);
    }
    patterns
}

fn in_every_case(name: &str) -> Vec<String> {
    name.chars().fold(vec![String::new()], |starts, letter| {
        let mut cases = vec![letter, letter.to_ascii_uppercase()];
        cases.dedup();
        starts.iter().flat_map(|start| cases.iter().map(move |case| format!("{start}{case}"))).collect()
    })
}
