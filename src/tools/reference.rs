//! `docs/tools.md`, from the tool table.

use serde_json::Value;

use super::{
    commands::{COMMANDS, Needs},
    table::TOOLS,
};

const INTRODUCTION: &str = include_str!("reference.md");

fn rows(prefix: &str, schema: &Value) -> String {
    let row = |(name, field): (&String, &Value)| {
        let kind =
            field.get("enum").map_or_else(|| field["type"].as_str().unwrap_or_default().to_owned(), Value::to_string);
        let note = field["description"].as_str().unwrap_or_default();
        let inner = rows(&format!("{prefix}{name}."), field) + &rows(&format!("{prefix}{name}[]."), &field["items"]);
        format!("| `{prefix}{name}` | {} | {note} |\n{inner}", kind.replace(['"', '[', ']'], "").replace(',', ", "))
    };
    schema["properties"].as_object().into_iter().flatten().map(row).collect()
}

pub fn markdown() -> String {
    let mut text = INTRODUCTION.to_owned();
    for tool in TOOLS.iter() {
        text += &format!(
            "\n## {}\n\n{}\n",
            tool.name,
            tool.description.replace(&super::commands::summary(), "The commands are listed below.")
        );
        let rows = rows("", &tool.schema);
        if !rows.is_empty() {
            text += &format!("\n| Argument | Type | Note |\n|---|---|---|\n{rows}");
        }
    }
    text += "\n## Commands of page_exec\n\n| Command | Arguments | Asks the human for |\n|---|---|---|\n";
    for command in COMMANDS {
        let asks = match command.needs {
            Needs::Control => "",
            Needs::Storage => "a grant",
            Needs::Gesture => "a click",
            Needs::Screenshot => "the picture",
        };
        text +=
            &format!("| `{}` | {} | {asks} |\n", command.name, command.args.replace('|', " or ").replace(',', ", "));
    }
    text
}
