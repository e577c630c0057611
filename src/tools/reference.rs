//! The tools as people read about them: `docs/tools.md` and `aiti call TOOL --help`.
//!
//! Names and types come from the tool table. Descriptions and examples come from `reference.toml` and
//! `commands.toml`, and stay out of the schemas because each word of those costs an agent tokens in every
//! conversation.

use std::sync::LazyLock;

use serde_json::Value;
use toml_edit::DocumentMut;

use super::{
    commands::{self, COMMANDS, Command, Needs},
    table::{self, TOOLS, Tool},
};
use crate::fault::Fallible;

const INTRODUCTION: &str = include_str!("reference.md");
static TEXTS: LazyLock<DocumentMut> =
    LazyLock::new(|| include_str!("reference.toml").parse().expect("reference.toml is valid"));
static COMMAND_TEXTS: LazyLock<DocumentMut> =
    LazyLock::new(|| include_str!("commands.toml").parse().expect("commands.toml is valid"));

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

/// The arguments of a command of `page_exec`, each with its description.
fn command_arguments(command: &Command) -> impl Iterator<Item = (String, &'static str)> {
    command.all_args().map(|name| {
        let description =
            [command.name, "shared"].iter().find_map(|table| COMMAND_TEXTS.get(table)?.get(name)?.as_str());
        (name.replace('|', " or "), description.unwrap_or_default())
    })
}

fn command_row(command: &Command) -> String {
    let asks = match command.needs {
        Needs::Control | Needs::OwnTab => "",
        Needs::Storage => "a grant",
        Needs::Gesture => "a click",
        Needs::Screenshot => "the picture",
    };
    let describe = |(name, description): (String, _)| format!("`{}`: {description}", name.replace(" or ", "` or `"));
    let arguments: Vec<_> = command_arguments(command).map(describe).collect();
    format!("| `{}` | {} | {asks} |\n", command.name, arguments.join("<br>"))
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
    page.extend(COMMANDS.iter().map(command_row));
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
        for command in COMMANDS {
            help += &format!("  {}\n", command.name);
            help.extend(command_arguments(command).map(|(name, description)| format!("      {name}: {description}\n")));
        }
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
    fn the_arguments_of_commands_and_their_descriptions_match() {
        for command in COMMANDS {
            for (name, description) in command_arguments(command) {
                assert!(!description.is_empty(), "Describe `{name}` under [{:?}] in commands.toml.", command.name);
            }
        }
        for (section, entries) in COMMAND_TEXTS.iter() {
            let commands = COMMANDS.iter().filter(|command| section == "shared" || section == command.name);
            let known: Vec<_> = commands.flat_map(Command::all_args).collect();
            for (key, _) in entries.as_table().unwrap() {
                assert!(known.contains(&key), "[{section}] has no argument `{key}`.");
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
