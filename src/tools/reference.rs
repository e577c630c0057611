//! The tools as people read about them: `docs/tools.md` and `aiti call TOOL --help`.
//!
//! Names and types come from the tool table. Descriptions and examples come from `reference.toml`, and stay out of the
//! schemas because each word of those costs an agent tokens in every conversation.

use std::sync::LazyLock;

use serde_json::Value;
use toml_edit::DocumentMut;

use super::{
    commands::{self, COMMANDS, Needs},
    table::{self, TOOLS, Tool},
};
use crate::fault::Fallible;

const INTRODUCTION: &str = include_str!("reference.md");
static TEXTS: LazyLock<DocumentMut> =
    LazyLock::new(|| include_str!("reference.toml").parse().expect("reference.toml is valid"));

struct Argument {
    /// A path such as `steps[].ref`.
    name: String,
    kind: String,
    description: &'static str,
}

fn text(table: &str, key: &str) -> Option<&'static str> {
    TEXTS.get(table)?.get(key)?.as_str().map(str::trim)
}

fn arguments(tool: &str, prefix: &str, schema: &Value) -> Vec<Argument> {
    let mut listed = Vec::new();
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let name = format!("{prefix}{name}");
        let choices = field["enum"].as_array().map(|names| names.iter().filter_map(Value::as_str).collect::<Vec<_>>());
        let kind = choices.map_or_else(|| field["type"].as_str().unwrap_or_default().into(), |names| names.join(", "));
        let description = text(tool, &name).or_else(|| text("shared", &name)).unwrap_or_default();
        listed.push(Argument { name: name.clone(), kind, description });
        // A drag's destination has the fields of a step's own target, which are listed already.
        if name != "steps[].to" {
            listed.extend(arguments(tool, &format!("{name}."), field));
            listed.extend(arguments(tool, &format!("{name}[]."), &field["items"]));
        }
    }
    listed
}

fn description(tool: &Tool) -> String {
    tool.description.replace(&commands::summary(), "The commands are listed below.")
}

fn example(tool: &Tool) -> &'static str {
    text(tool.name, "example").unwrap_or_default()
}

/// The name, the arguments and the card of each command of `page_exec`.
fn exec_commands() -> impl Iterator<Item = [String; 3]> {
    COMMANDS.iter().map(|command| {
        let asks = match command.needs {
            Needs::Control => "",
            Needs::Storage => "a grant",
            Needs::Gesture => "a click",
            Needs::Screenshot => "the picture",
        };
        [command.name.into(), command.all_args().replace('|', " or ").replace(',', ", "), asks.into()]
    })
}

pub fn markdown() -> String {
    let mut page = INTRODUCTION.to_owned();
    for tool in TOOLS.iter() {
        page += &format!("\n## {}\n\n{}\n", tool.name, description(tool).replace('|', "\\|"));
        let listed = arguments(tool.name, "", &tool.schema);
        if !listed.is_empty() {
            page += "\n| Argument | Type | Meaning |\n|---|---|---|\n";
        }
        for Argument { name, kind, description } in listed {
            page += &format!("| `{name}` | {kind} | {description} |\n");
        }
        page += &format!("\n```console\n{}\n```\n", example(tool));
    }
    page +=
        "\n## Commands of page_exec\n\n[The launcher](launcher.md#page_exec-commands) has their rules and limits.\n";
    page += "\n| Command | Arguments | Asks the human for |\n|---|---|---|\n";
    page.extend(exec_commands().map(|[name, arguments, asks]| format!("| `{name}` | {arguments} | {asks} |\n")));
    page
}

pub fn help(name: &str) -> Fallible<String> {
    let tool = table::find(name)?;
    let mut help = format!("{}\n\nUsage: aiti call {name} [JSON]\n", description(tool));
    let listed = arguments(name, "", &tool.schema);
    if !listed.is_empty() {
        help += "\nArguments:\n";
    }
    for Argument { name, kind, description } in listed {
        help += &format!("  {name} ({kind})\n      {description}\n");
    }
    if name == "page_exec" {
        help += "\nCommands:\n";
        help.extend(exec_commands().map(|[name, arguments, _]| format!("  {name}({arguments})\n")));
    }
    Ok(help + "\nExample:\n  " + &example(tool).replace('\n', "\n  "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_argument_has_a_description() {
        for tool in TOOLS.iter() {
            for Argument { name, description, .. } in arguments(tool.name, "", &tool.schema) {
                assert!(!description.is_empty(), "Describe `{name}` under [{}] in reference.toml.", tool.name);
            }
        }
    }

    #[test]
    fn every_description_has_an_argument() {
        for (section, entries) in TEXTS.iter() {
            let tools = TOOLS.iter().filter(|tool| section == "shared" || section == tool.name);
            let known: Vec<_> = tools.flat_map(|tool| arguments(tool.name, "", &tool.schema)).collect();
            for (key, _) in entries.as_table().unwrap().iter().filter(|(key, _)| *key != "example") {
                assert!(known.iter().any(|argument| argument.name == key), "[{section}] has no argument `{key}`.");
            }
        }
    }

    #[test]
    fn every_example_calls_its_tool_with_known_arguments() {
        for tool in TOOLS.iter() {
            let missing = || panic!("Give [{}] an example with a result in reference.toml.", tool.name);
            let (command, _result) = example(tool).split_once('\n').unwrap_or_else(missing);
            let words = shlex::split(command).unwrap();
            assert_eq!(words[..4], ["$", "aiti", "call", tool.name]);
            let given: Value = serde_json::from_str(words.get(4).map_or("{}", String::as_str)).unwrap();
            for name in given.as_object().unwrap().keys() {
                assert!(tool.schema["properties"].get(name).is_some(), "{} has no argument `{name}`.", tool.name);
            }
        }
    }
}
