//! The things that setup puts into a file, and how each is added and taken out again.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result, ensure};
use jsonc_parser::cst::{CstArray, CstNode};
use serde_json::{Value, json};

use super::{
    config_file::ConfigFile,
    document::{self, Document},
    jsonc::{self, Jsonc},
};

/// These follow the binary. Any other field of an entry is the user's to change.
const LAUNCH_FIELDS: [&str; 3] = ["type", "command", "args"];
const SCRIPT_MARK: &str = "// Written by `aiti setup`";

pub enum Addition {
    Server {
        under: &'static [&'static str],
        name: String,
        entry: Value,
    },
    /// A rule in `permissions.allow`.
    Permission(String),
    /// A command in `hooks.<event>`.
    Hook {
        event: &'static str,
        command: String,
        timeout: u32,
    },
    /// A whole file.
    Script(String),
}

pub struct Edit {
    pub path: PathBuf,
    pub addition: Addition,
}

/// Lines for the user. They never quote what the file held, which may be a credential.
type Changes = Vec<String>;

impl Edit {
    pub fn run(&self, remove: bool, dry_run: bool) -> Result<Changes> {
        let file = ConfigFile::read(&self.path)?;
        let (changes, text) = match &self.addition {
            Addition::Server { under, name, entry } => {
                let mut document = document::parse(&self.path, &file.text)?;
                let keys = [under, &[name.as_str()][..]].concat();
                (server(&mut *document, &keys, (!remove).then_some(entry))?, Some(document.to_string()))
            }
            Addition::Permission(rule) => {
                let mut document = Jsonc::parse(&file.text)?;
                (permission(&mut document, rule, remove)?, Some(document.to_string()))
            }
            Addition::Hook { event, command, timeout } => {
                let mut document = Jsonc::parse(&file.text)?;
                let wanted = json!({ "type": "command", "command": command, "timeout": timeout });
                (hook(&mut document, event, (!remove).then_some(&wanted))?, Some(document.to_string()))
            }
            Addition::Script(body) => script(&file.text, (!remove).then_some(body))?,
        };
        if changes.is_empty() {
            return Ok(changes);
        }
        file.check_writable()?;
        match text {
            _ if dry_run => {}
            Some(text) => file.write(&text)?,
            None => fs::remove_file(&self.path).context("it cannot be removed")?,
        }
        Ok(changes)
    }
}

/// Whether an entry starts aiti or points at it.
pub fn is_ours(name: &str, entry: &Value) -> bool {
    let words = ["command", "args"].iter().flat_map(|field| match &entry[field] {
        Value::Array(words) => words.iter().collect(),
        word => vec![word],
    });
    let mut programs = words.filter_map(Value::as_str).filter_map(|word| word.rsplit(['/', '\\']).next());
    matches!(name, "aiti" | "aiti-devtools") || programs.any(|program| matches!(program, "aiti" | "aiti.exe"))
}

fn server(document: &mut dyn Document, keys: &[&str], wanted: Option<&Value>) -> Result<Changes> {
    let (place, name) = (keys.join("."), keys[keys.len() - 1]);
    let present = document.get(keys)?;
    let foreign = present.as_ref().is_some_and(|entry| !is_ours(name, entry));
    ensure!(!foreign, "its `{place}` is another server, so choose another --name");
    let mut changes = Changes::new();
    match (present, wanted) {
        (None, None) => {}
        (Some(_), None) => {
            document.remove(keys);
            changes.push(format!("- {place}"));
        }
        (Some(present), Some(Value::Object(fields))) if present.get("command").is_some() => {
            for (field, value) in fields {
                if present.get(field).is_none_or(|old| old != value && LAUNCH_FIELDS.contains(&field.as_str())) {
                    document.set(&[keys, &[field]].concat(), value)?;
                    changes.push(format!("~ {place}.{field} = {value}"));
                }
            }
        }
        (present, Some(entry)) => {
            document.set(keys, entry)?;
            changes.push(format!("{} {place} = {entry}", if present.is_some() { '~' } else { '+' }));
        }
    }
    Ok(changes)
}

fn append(document: &mut Jsonc, keys: &[&str], item: Value) -> Result<Changes> {
    document.append(keys, &item)?;
    Ok(vec![format!("+ {}: {item}", keys.join("."))])
}

fn items(document: &Jsonc, keys: &[&str]) -> Result<Vec<CstNode>> {
    Ok(document.list(keys)?.iter().flat_map(CstArray::elements).collect())
}

fn permission(document: &mut Jsonc, rule: &str, remove: bool) -> Result<Changes> {
    let keys = ["permissions", "allow"];
    match items(document, &keys)?.into_iter().find(|item| item.to_serde_value().is_some_and(|item| item == rule)) {
        None if !remove => append(document, &keys, rule.into()),
        Some(item) if remove => {
            item.remove();
            document.prune(&keys);
            Ok(vec![format!("- {}: {}", keys.join("."), json!(rule))])
        }
        _ => Ok(Changes::new()),
    }
}

fn hook(document: &mut Jsonc, event: &str, wanted: Option<&Value>) -> Result<Changes> {
    let keys = ["hooks", event];
    let ours = regex::Regex::new(r#"(?-u:\b)aiti(\.exe)?['"]? hook "#)?;
    // Each group of the event holds handlers, and the user may have put others beside ours.
    let found = items(document, &keys)?.into_iter().find_map(|group| {
        let handlers = group.as_object()?.array_value("hooks")?.elements();
        let handler = handlers.iter().filter_map(CstNode::as_object).find(|handler| {
            handler.to_serde_value().is_some_and(|handler| ours.is_match(handler["command"].as_str().unwrap_or("")))
        })?;
        Some((group, handler, handlers.len() == 1))
    });
    match (found, wanted) {
        (None, None) => Ok(Changes::new()),
        (None, Some(wanted)) => append(document, &keys, json!({ "hooks": [wanted] })),
        (Some((group, handler, alone)), None) => {
            if alone {
                group.remove()
            } else {
                handler.remove()
            }
            document.prune(&keys);
            Ok(vec![format!("- hooks.{event}: aiti hook")])
        }
        (Some((_, handler, _)), Some(wanted)) => {
            let command = &wanted["command"];
            let stale = handler.get("command").filter(|old| old.to_serde_value().as_ref() != Some(command));
            let update = |old: jsonc_parser::cst::CstObjectProp| {
                old.set_value(jsonc::input(command));
                format!("~ hooks.{event}: {command}")
            };
            Ok(stale.map(update).into_iter().collect())
        }
    }
}

fn script(present: &str, wanted: Option<&String>) -> Result<(Changes, Option<String>)> {
    ensure!(present.is_empty() || present.starts_with(SCRIPT_MARK), "aiti did not write it, so give it another name");
    let text = wanted.map(|body| format!("{SCRIPT_MARK}, which also updates and removes it.\n{body}"));
    let change = match text.as_deref() {
        text if text.unwrap_or_default() == present => None,
        Some(_) => Some("+ a script that attaches cockpit messages to the next prompt"),
        None => Some("- the whole file"),
    };
    Ok((change.into_iter().map(Into::into).collect(), text))
}
