//! Making opencode ask in a conversation, before each edit, command and use of the web. The last rule that matches
//! decides.
//!
//! Each tool's rules go under the pattern `tool*`. Under its own name, opencode would merge them into the user's, in an
//! order that lets a rule to ask outrank a denial.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::{
    events::text,
    opencode,
    opencode_rules::{PROJECT_SETTINGS, rules_in, set_last},
    options::folders_from_top,
};
use crate::process::Environment;

const USER_SETTINGS: [&str; 3] = ["config.json", "opencode.json", "opencode.jsonc"];
const ASKING_TOOLS: [&str; 4] = ["edit", "bash", "webfetch", "websearch"];

enum Author {
    User,
    Project,
}

/// The value of `OPENCODE_PERMISSION`. A settings file that does not parse is opencode's to report.
pub fn permissions(environment: &Environment, root: &Path) -> Value {
    let in_home = || Some(Path::new(environment.get("HOME").or(environment.get("USERPROFILE"))?).join(".config"));
    let config_home = environment.get("XDG_CONFIG_HOME").map(PathBuf::from).or_else(in_home);
    let users = config_home.iter().flat_map(|folder| USER_SETTINGS.map(|name| folder.join("opencode").join(name)));
    let users = users.chain(environment.get("OPENCODE_CONFIG").map(PathBuf::from)).map(|path| (path, Author::User));
    let projects = folders_from_top(root).into_iter().flat_map(|folder| PROJECT_SETTINGS.map(|name| folder.join(name)));
    let files = users.chain(projects.map(|path| (path, Author::Project)));
    let mut sources: Vec<_> = files.map(|(path, author)| (rules_in(&path).unwrap_or_default(), author)).collect();
    let own = environment.text("OPENCODE_PERMISSION").and_then(|own| serde_json::from_str(own).ok());
    let mut rules: Map<_, _> = own.unwrap_or_default();
    sources.push((opencode::inline_config(environment)["permission"].clone(), Author::User));
    sources.push((rules.clone().into(), Author::User));
    for tool in ASKING_TOOLS {
        add_asking_rules(&mut rules, tool, &sources);
    }
    // opencode passes no question of a subagent on, and waits for ever. `config` leaves this one nothing to ask.
    rules.insert("task*".into(), json!({ "*": "deny", "explore": "allow" }));
    rules.into()
}

/// What anyone denies stays denied, and a command that the user has allowed by its pattern stays allowed.
fn add_asking_rules(rules: &mut Map<String, Value>, tool: &str, sources: &[(Value, Author)]) {
    let key = format!("{tool}*");
    set_last(rules, &key, "*", "ask");
    for (permission, author) in sources {
        let rule = permission.get(tool).or(permission.get("*")).unwrap_or(permission);
        let by_pattern = rule.as_object().filter(|_| permission.get(tool).is_some()).into_iter().flatten();
        let by_pattern = by_pattern.map(|(pattern, action)| (pattern.as_str(), text(action)));
        for (pattern, action) in [("*", text(rule))].into_iter().chain(by_pattern) {
            match (action, author) {
                ("deny", _) => set_last(rules, &key, pattern, "deny"),
                _ if pattern == "*" => {}
                ("allow", Author::User) if tool == "bash" => set_last(rules, &key, pattern, "allow"),
                _ => set_last(rules, &key, pattern, "ask"),
            }
        }
    }
}

/// The value of `OPENCODE_CONFIG_CONTENT`. The rules above would otherwise let opencode's read-only agents edit.
pub fn config(environment: &Environment) -> Value {
    let mut explore: Map<_, _> = ASKING_TOOLS.iter().map(|tool| (format!("{tool}*"), json!("deny"))).collect();
    explore.insert("external_directory".into(), json!("deny"));
    explore.insert("read*".into(), json!({ "*.env": "deny", "*.env.*": "deny" }));
    let plan = json!({ "edit*": { "*": "deny", "*plans/*.md": "ask" } });
    let mut config = opencode::inline_config(environment);
    let mut agents = config["agent"].as_object().cloned().unwrap_or_default();
    agents.entry("explore").or_insert(json!({ "permission": explore }));
    agents.entry("plan").or_insert(json!({ "permission": plan }));
    config["agent"] = agents.into();
    config
}

#[cfg(test)]
mod tests {
    use super::{Author::*, *};

    #[test]
    fn asking_keeps_denials_and_the_users_own_commands() {
        for (tool, permission, author, expected) in [
            ("bash", json!(null), User, r#"{"*":"ask"}"#),
            ("bash", json!("allow"), User, r#"{"*":"ask"}"#),
            ("bash", json!({ "*": "deny" }), Project, r#"{"*":"deny"}"#),
            ("bash", json!({ "edit": "deny" }), User, r#"{"*":"ask"}"#),
            ("bash", json!({ "bash": { "ls *": "allow" } }), User, r#"{"*":"ask","ls *":"allow"}"#),
            ("bash", json!({ "bash": { "ls *": "allow" } }), Project, r#"{"*":"ask","ls *":"ask"}"#),
            ("edit", json!({ "edit": { "*": "allow", "*.env": "deny" } }), Project, r#"{"*":"ask","*.env":"deny"}"#),
            ("edit", json!({ "edit": { "*": "deny", "src/*": "allow" } }), User, r#"{"*":"deny","src/*":"ask"}"#),
        ] {
            let mut rules = Map::new();
            add_asking_rules(&mut rules, tool, &[(permission.clone(), author)]);
            assert_eq!(rules[&format!("{tool}*")].to_string(), expected, "{permission}");
        }
    }
}
