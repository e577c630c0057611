//! JSON with comments and trailing commas.

use std::fmt;

use anyhow::{Context, Result, ensure};
use jsonc_parser::{
    ParseOptions,
    cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode},
};
use serde_json::Value;

use super::document::Document;

/// The parser's default also takes forms that no agent reads, such as a missing comma.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub struct Jsonc(CstRootNode);

impl Jsonc {
    pub fn parse(text: &str) -> Result<Self> {
        let root = CstRootNode::parse(text, &SYNTAX).context("it is not valid JSON")?;
        ensure!(root.value().is_none_or(|value| value.as_object().is_some()), "its top level is not an object");
        Ok(Self(root))
    }

    fn property(&self, keys: &[&str]) -> Result<Option<CstObjectProp>> {
        let Some((name, parents)) = keys.split_last() else { return Ok(None) };
        let object = match self.property(parents)? {
            Some(parent) => Some(parent.object_value().with_context(|| not_an("object", parents))?),
            None => self.0.object_value().filter(|_| parents.is_empty()),
        };
        let properties = object.iter().flat_map(CstObject::properties);
        let mut named: Vec<_> = properties.filter(|found| found.decoded_name().as_deref() == Some(name)).collect();
        ensure!(named.len() < 2, "it has `{}` twice", keys.join("."));
        Ok(named.pop())
    }

    pub fn list(&self, keys: &[&str]) -> Result<Option<CstArray>> {
        self.property(keys)?.map(|found| found.array_value().with_context(|| not_an("array", keys))).transpose()
    }

    /// Removes a list or an object that holds nothing, not even a comment.
    pub fn prune(&mut self, keys: &[&str]) {
        let Some(value) = self.property(keys).ok().flatten().and_then(|found| found.value()) else { return };
        let empty =
            value.children().iter().all(|child| child.is_token() || child.is_whitespace() || child.is_newline());
        // Some agents refuse a file that lacks its one top-level key.
        let alone = keys.len() == 1 && self.0.object_value().is_some_and(|top| top.properties().len() == 1);
        if empty && !alone {
            self.remove(keys);
        }
    }
}

impl Document for Jsonc {
    fn get(&self, keys: &[&str]) -> Result<Option<Value>> {
        Ok(self.property(keys)?.and_then(|found| found.value()).as_ref().and_then(CstNode::to_serde_value))
    }

    fn set(&mut self, keys: &[&str], value: &Value) -> Result<()> {
        if let Some(found) = self.property(keys)? {
            found.set_value(input(value));
        } else if let Some((name, parents)) = keys.split_last() {
            let parent =
                parents.iter().fold(self.0.object_value_or_set(), |object, key| object.object_value_or_set(key));
            parent.append(name, input(value));
        }
        Ok(())
    }

    fn remove(&mut self, keys: &[&str]) {
        if let Ok(Some(found)) = self.property(keys) {
            found.remove();
            self.prune(&keys[..keys.len() - 1]);
        }
    }
}

impl fmt::Display for Jsonc {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

fn not_an(kind: &str, keys: &[&str]) -> String {
    format!("its `{}` is not an {kind}", keys.join("."))
}

pub fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(name, value)| (name.clone(), input(value))).collect())
        }
    }
}
