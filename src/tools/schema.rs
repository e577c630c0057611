//! Tool arguments: their schemas, and reading what a model sent.

use schemars::{JsonSchema, generate::SchemaSettings};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::table::Tool;
use crate::{
    fault::{Fallible, Fault, Kind},
    text::clip,
};

/// Other names for an argument. They hold only for a tool that takes the second name and not the first.
const SPELLINGS: [(&str, &str); 4] = [("cmd", "cmd"), ("command", "cmd"), ("pageId", "pageId"), ("target", "pageId")];

/// The arguments for which `""` is a value. For all others it means that the argument is absent.
const EMPTY_IS_A_VALUE: [(&str, &str); 7] = [
    ("page_act.steps", "value"),
    ("form_fill.fields", "value"),
    ("user_confirm", "prompt"),
    ("user_choose", "prompt"),
    ("user_input", "prompt"),
    ("user_pick_element", "prompt"),
    ("user_notify", "body"),
];

/// The arguments that are absent also when they are 0, false, `[]`, or an object of nothing else.
const ZERO_IS_ABSENT: [(&str, &str); 7] = [
    ("page_snapshot", "maxTokens"),
    ("page_inspect", "maxTokens"),
    ("page_act.steps", "to"),
    ("page_logs", "limit"),
    ("page_network", "limit"),
    ("page_network", "status"),
    ("aiti_inbox", "ack"),
];

/// Flat and short: some clients refuse `$ref` and type lists, and each word costs tokens in every conversation.
pub(super) fn of<Args: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<Args>().to_value();
    compact(&mut schema);
    if let Some(fields) = schema.as_object_mut() {
        fields.entry("properties").or_insert(json!({}));
        // A call that resumes a question has `questionId` and nothing else.
        if fields["properties"].get("questionId").is_some() {
            fields.remove("required");
        }
    }
    schema
}

fn compact(schema: &mut Value) {
    let Some(fields) = schema.as_object_mut() else { return };
    fields.retain(|name, _| {
        matches!(name.as_str(), "type" | "properties" | "items" | "enum" | "required" | "description")
    });
    if let Some(Value::Array(types)) = fields.get("type") {
        fields["type"] = types[0].clone();
    }
    fields.get_mut("items").into_iter().for_each(compact);
    fields.get_mut("properties").and_then(Value::as_object_mut).into_iter().flat_map(Map::values_mut).for_each(compact);
}

/// Models send objects, lists, numbers and booleans as JSON text now and then.
pub(super) fn unwrap_text(value: &mut Value) {
    if let Some(parsed) = value.as_str().and_then(|text| serde_json::from_str(text).ok()) {
        *value = parsed;
    }
}

fn unwrap_by_type(schema: &Value, value: &mut Value) {
    if matches!(schema["type"].as_str(), Some("object" | "array" | "integer" | "number" | "boolean")) {
        unwrap_text(value);
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| unwrap_by_type(&schema["items"], item)),
        Value::Object(given) => {
            given.iter_mut().for_each(|(name, field)| unwrap_by_type(&schema["properties"][name], field))
        }
        _ => {}
    }
}

/// Accepts the spellings that the protocol tolerates, and refuses an unknown name rather than ignore it.
pub(super) fn tidy(tool: &Tool, mut args: Value) -> Fallible<Value> {
    unwrap_by_type(&tool.schema, &mut args);
    let mut fields = match args {
        Value::Null => Map::new(),
        Value::Object(fields) => fields,
        _ => return Err(Kind::Invalid.because(format!("The arguments of {} must be a JSON object.", tool.name))),
    };
    let takes = |name: &str| tool.schema["properties"].get(name).is_some();
    fields.retain(|name, value| !value.is_null() && (name != "token" || takes(name)));
    // An object under `target` is an element's target, whose fields belong among the other arguments.
    if takes("selector")
        && let Some(Value::Object(target)) = fields.get("target").cloned()
    {
        fields.remove("target");
        fields.extend(target);
    }
    for (spelling, name) in SPELLINGS {
        if !takes(name) || (spelling != name && takes(spelling)) {
            continue;
        }
        let inner = fields.get_mut("args").and_then(Value::as_object_mut).and_then(|inner| inner.remove(spelling));
        if let Some(value) = fields.remove(spelling).or(inner) {
            fields.entry(name).or_insert(value);
        }
    }
    let mut args = Value::Object(fields);
    drop_blanks_and_check(tool.name, &tool.schema, &mut args)?;
    Ok(args)
}

/// Some models fill in every optional argument, with a blank where they mean nothing.
fn drop_blanks_and_check(place: &str, schema: &Value, value: &mut Value) -> Fallible<()> {
    if let Value::Array(items) = value {
        return items.iter_mut().try_for_each(|item| drop_blanks_and_check(place, &schema["items"], item));
    }
    let (Some(known), Some(given)) = (schema["properties"].as_object(), value.as_object_mut()) else { return Ok(()) };
    given.retain(|name, field| {
        let argument = (place, name.as_str());
        let is_unmeant = if ZERO_IS_ABSENT.contains(&argument) { is_blank(field) } else { is_absent(field) };
        !is_unmeant || EMPTY_IS_A_VALUE.contains(&argument)
    });
    given.iter_mut().try_for_each(|(name, field)| match known.get(name) {
        Some(inner) => drop_blanks_and_check(&format!("{place}.{name}"), inner, field),
        None => Err(unknown_argument(place, name, &known.keys().map(String::as_str).collect::<Vec<_>>())),
    })
}

pub(super) fn is_absent(value: &Value) -> bool {
    value.is_null() || *value == ""
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields.values().all(is_blank),
        other => is_absent(other) || *other == 0 || *other == false || *other == json!([]),
    }
}

pub(super) fn unknown_argument(place: &str, name: &str, known: &[&str]) -> Fault {
    let takes = if known.is_empty() { "no arguments".into() } else { known.join(", ") };
    Kind::Invalid.because(format!("{place} has no `{}`. It takes {takes}.", clip(name, 60)))
}

pub(super) fn parse<Args: DeserializeOwned>(tool: &str, args: Value) -> Fallible<Args> {
    serde_path_to_error::deserialize(args).map_err(|error| {
        Kind::Invalid.because(format!(
            "Wrong arguments for {tool}: {}. Correct them and call again.",
            clip(&error.to_string(), 400)
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::{super::table, *};

    fn tidied(tool: &str, args: Value) -> Result<Value, String> {
        table::find(tool).and_then(|tool| tidy(tool, args)).map_err(|fault| fault.message)
    }

    #[test]
    fn loose_spellings_become_the_declared_ones() {
        let click = json!({ "steps": [{ "do": "click", "nth": 0, "exact": true }] });
        for (tool, given, expected) in [
            ("page_logs", json!(null), json!({})),
            ("page_logs", json!(r#"{"limit":"5"}"#), json!({ "limit": 5 })),
            ("page_logs", json!({ "limit": 0, "level": "", "since": null, "token": "t", "other": "" }), json!({})),
            ("page_logs", json!({ "target": "p1" }), json!({ "pageId": "p1" })),
            ("page_logs", json!({ "target": "p1", "pageId": "p2" }), json!({ "pageId": "p2" })),
            ("page_inspect", json!({ "target": { "ref": "e1" } }), json!({ "ref": "e1" })),
            ("page_snapshot", json!({ "query": "12" }), json!({ "query": "12" })),
            ("page_act", json!({ "steps": r#"[{"do":"click","nth":"0","exact":"true"}]"# }), click),
            (
                "page_act",
                json!({ "steps": [{ "do": "fill", "value": "", "ref": "", "to": { "ref": "", "nth": 0 } }] }),
                json!({ "steps": [{ "do": "fill", "value": "" }] }),
            ),
            (
                "page_exec",
                json!({ "args": r#"{"command":"Input.type","target":"p1","text":""}"# }),
                json!({ "cmd": "Input.type", "pageId": "p1", "args": { "text": "" } }),
            ),
        ] {
            assert_eq!(tidied(tool, given.clone()).as_ref(), Ok(&expected), "{given}");
            assert_eq!(tidied(tool, expected.clone()), Ok(expected), "tidying twice changes nothing");
        }
    }

    #[test]
    fn each_rule_for_blanks_names_a_declared_argument() {
        for (place, name) in EMPTY_IS_A_VALUE.iter().chain(&ZERO_IS_ABSENT) {
            let mut path = place.split('.');
            let tool = table::find(path.next().unwrap()).unwrap();
            let schema = path.fold(&tool.schema, |schema, list| &schema["properties"][list]["items"]);
            assert!(schema["properties"].get(name).is_some(), "{place}.{name}");
        }
    }

    #[test]
    fn a_tool_keeps_its_own_arguments_whatever_their_names() {
        let schema = json!({ "properties": { "target": {}, "pageId": {}, "token": {}, "limit": {}, "command": {} } });
        let tool = Tool { name: "other", description: String::new(), schema, ..*table::find("page_logs").unwrap() };
        let args = json!({ "target": "a", "token": "b", "limit": 0, "command": "c" });
        assert_eq!(tidy(&tool, args.clone()).unwrap(), args);
    }

    #[test]
    fn a_refusal_names_the_place_and_what_it_takes() {
        for (tool, given, refusal) in [
            ("page_logs", json!([1]), "The arguments of page_logs must be a JSON object."),
            ("page_logs", json!("{broken"), "The arguments of page_logs must be a JSON object."),
            ("bridge_status", json!({ "all": true }), "bridge_status has no `all`. It takes no arguments."),
            (
                "form_fill",
                json!({ "fields": [{ "name": "a" }] }),
                "form_fill.fields has no `name`. It takes selector, label, value.",
            ),
        ] {
            assert_eq!(tidied(tool, given), Err(refusal.into()));
        }
    }
}
