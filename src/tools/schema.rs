//! Tool arguments: their schemas, and reading what a model sent.

use schemars::{JsonSchema, generate::SchemaSettings};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::table::Tool;
use crate::{
    fault::{Fallible, Fault, Kind},
    text::clip,
};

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
fn unwrap_text(value: &mut Value) {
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
    fields.retain(|name, value| name != "token" && !value.is_null());
    for (spelling, name) in [("cmd", "cmd"), ("command", "cmd"), ("pageId", "pageId"), ("target", "pageId")] {
        let inner = fields.get_mut("args").and_then(Value::as_object_mut).and_then(|inner| inner.remove(spelling));
        if let Some(value) = fields.remove(spelling).or(inner) {
            fields.entry(name).or_insert(value);
        }
    }
    let mut args = Value::Object(fields);
    drop_blanks(&tool.schema, &mut args);
    check_names(tool.name, &tool.schema, &args)?;
    Ok(args)
}

/// Some models fill in every optional argument, with a blank where they mean nothing.
fn drop_blanks(schema: &Value, value: &mut Value) {
    match (value, schema["properties"].as_object()) {
        (Value::Array(items), _) => items.iter_mut().for_each(|item| drop_blanks(&schema["items"], item)),
        (Value::Object(given), Some(known)) => given.retain(|name, field| {
            known.get(name).into_iter().for_each(|inner| drop_blanks(inner, field));
            match name.as_str() {
                "value" | "prompt" | "body" => true,
                "limit" | "status" | "maxTokens" => *field != 0,
                "to" | "ack" => !is_blank(field),
                _ => !is_absent(field),
            }
        }),
        _ => {}
    }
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

fn check_names(place: &str, schema: &Value, value: &Value) -> Fallible<()> {
    if let Value::Array(items) = value {
        return items.iter().try_for_each(|item| check_names(place, &schema["items"], item));
    }
    let (Some(known), Some(given)) = (schema["properties"].as_object(), value.as_object()) else { return Ok(()) };
    given.iter().try_for_each(|(name, field)| match known.get(name) {
        Some(inner) => check_names(&format!("{place}.{name}"), inner, field),
        None => Err(unknown_argument(place, name, &known.keys().map(String::as_str).collect::<Vec<_>>())),
    })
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
