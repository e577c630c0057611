//! Reads a check's file as editors save it. Each complaint names its line and column.

use std::collections::HashSet;

use jsonc_parser::{
    CollectOptions,
    ast::{self, Object},
    common::Ranged,
    parse_to_ast,
};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{
    Check, CheckStep, FORMAT,
    rules::{self, Place},
};
use crate::{
    protocol::{Step, Target},
    setup::jsonc,
    text::{clip, quoted},
};

const KEYS: [&str; 6] = ["format", "title", "path", "viewport", "signIn", "steps"];
const SHAPE: &str = r#"A check is an object such as {"format": 1, "title": "…", "path": "/", "steps": […]}."#;

/// A complaint, and the byte of the text that it is about.
struct Flaw(usize, String);

fn flaw(at: &impl Ranged, complaint: impl Into<String>) -> Flaw {
    Flaw(at.start(), complaint.into())
}

/// The error is `LINE:COLUMN: complaint`, to follow the file's name.
pub fn parse(bytes: &[u8]) -> Result<Check, String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let malformed = || Flaw(text.find('\u{fffd}').unwrap_or(0), "This is not UTF-8. Save the file as UTF-8.".into());
    let checked = if is_malformed { Err(malformed()) } else { parse_text(&text) };
    checked.map_err(|Flaw(at, complaint)| {
        let before = text[..text.floor_char_boundary(at)].replace("\r\n", "\n");
        let lines: Vec<_> = before.split(['\n', '\r']).collect();
        format!("{}:{}: {complaint}", lines.len(), lines.last().map_or(0, |line| line.chars().count()) + 1)
    })
}

/// For a check that has no file yet, and so no lines to name.
pub fn parse_value(fields: &Value) -> Result<Check, String> {
    parse_text(&fields.to_string()).map_err(|Flaw(_, complaint)| complaint)
}

fn parse_text(text: &str) -> Result<Check, Flaw> {
    let parsed = parse_to_ast(text, &CollectOptions::default(), &jsonc::SYNTAX)
        .map_err(|error| Flaw(error.range().start, format!("{}. Correct the JSON there.", error.kind())))?;
    let top = parsed.value.as_ref().and_then(ast::Value::as_object).ok_or_else(|| Flaw(0, SHAPE.into()))?;
    // A newer format may have any other key, so this comes first.
    check_format(top)?;
    check_keys(top, "A check", &KEYS.map(String::from))?;
    let steps = top.get_array("steps").ok_or_else(|| {
        Flaw(top.get("steps").map_or(top.start(), Ranged::start), format!("`steps` must be a list. {SHAPE}"))
    })?;
    let check = Check {
        format: FORMAT,
        title: text_at(top, "title")?.ok_or_else(|| flaw(top, "It needs a `title`: what should be true."))?,
        path: text_at(top, "path")?.ok_or_else(|| flaw(top, r#"It needs a `path` to start at, such as "/cart"."#))?,
        viewport: text_at(top, "viewport")?,
        sign_in: text_at(top, "signIn")?,
        steps: steps.elements.iter().map(parse_step).collect::<Result<_, _>>()?,
    };
    rules::check(&check).map_err(|(place, complaint)| match place {
        Place::Key(key) => Flaw(top.get(key).map_or(top.start(), Ranged::start), complaint),
        Place::Step(index) => flaw(&steps.elements[index], complaint),
    })?;
    Ok(check)
}

fn check_format(top: &Object) -> Result<(), Flaw> {
    let given = top.get("format").ok_or_else(|| flaw(top, r#"It needs "format": 1."#))?;
    match Value::from(given.value.clone()).as_f64() {
        Some(format) if format == FORMAT as f64 => Ok(()),
        Some(format) if format > FORMAT as f64 => Err(flaw(
            given,
            format!(
                "Its format is {format}, and this aiti reads format {FORMAT}. Upgrade aiti. The file is untouched."
            ),
        )),
        _ => Err(flaw(given, "`format` must be the number 1.")),
    }
}

fn keys_of<Shape: JsonSchema>() -> Vec<String> {
    let schema = schemars::schema_for!(Shape);
    schema.get("properties").and_then(Value::as_object).into_iter().flat_map(|known| known.keys().cloned()).collect()
}

/// A key that is misspelt, null or given twice would drop a part of an expectation in silence.
fn check_keys(object: &Object, owner: &str, known: &[String]) -> Result<(), Flaw> {
    let mut seen = HashSet::new();
    for property in &object.properties {
        let key = property.name.as_str();
        if !known.iter().any(|known| known == key) {
            let near =
                known.iter().find(|known| strsim::damerau_levenshtein(&key.to_lowercase(), &known.to_lowercase()) <= 1);
            let advice = near
                .map_or_else(|| format!("It takes {}.", known.join(", ")), |near| format!("Did you mean `{near}`?"));
            return Err(flaw(property, format!("{owner} has no {}. {advice}", quoted(&clip(key, 60)))));
        }
        if !seen.insert(key) {
            return Err(flaw(property, format!("`{key}` is given twice. Keep one.")));
        }
        if property.value.as_null_keyword().is_some() {
            return Err(flaw(&property.value, format!("`{key}` is null. Give it a value, or leave it out.")));
        }
    }
    Ok(())
}

fn read<Shape: DeserializeOwned>(value: Value, at: &impl Ranged, key: &str) -> Result<Shape, Flaw> {
    serde_json::from_value(value).map_err(|error| flaw(at, format!("`{key}`: {}.", clip(&error.to_string(), 400))))
}

fn text_at(object: &Object, key: &str) -> Result<Option<String>, Flaw> {
    object.get(key).map_or(Ok(None), |property| read(property.value.clone().into(), &property.value, key))
}

fn parse_step(node: &ast::Value) -> Result<CheckStep, Flaw> {
    let object = node.as_object().filter(|object| object.get("do").is_some());
    let object = object
        .ok_or_else(|| flaw(node, r#"A step is an object with `do`, such as {"do": "click", "text": "Save"}."#))?;
    check_keys(object, "A step", &[keys_of::<Step>(), vec!["secret".into()]].concat())?;
    if let Some(destination) = object.get_object("to") {
        check_keys(destination, "`to`", &keys_of::<Target>())?;
    }
    // serde does not say which field of a flattened struct is wrong, so each is first read alone.
    for property in &object.properties {
        let (key, mut alone) = (property.name.as_str(), json!({ "do": "wait" }));
        alone[key] = property.value.clone().into();
        read::<CheckStep>(alone, &property.value, key)?;
    }
    read(node.clone().into(), node, "steps")
}

impl Check {
    /// A line for each step, so that a diff shows which one changed.
    pub(super) fn to_text(&self) -> String {
        let mut lines = Vec::new();
        for (key, value) in json!(self).as_object().into_iter().flatten() {
            let value = match value.as_array() {
                Some(steps) => {
                    let steps: Vec<_> = steps.iter().map(|step| format!("    {step}")).collect();
                    format!("[\n{}\n  ]", steps.join(",\n"))
                }
                None => value.to_string(),
            };
            lines.push(format!("  \"{key}\": {value}"));
        }
        format!("{{\n{}\n}}\n", lines.join(",\n"))
    }
}
