//! JSON with comments and trailing commas.

use std::{fmt, iter};

use anyhow::{Context, Result, ensure};
use jsonc_parser::{
    ParseOptions,
    cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode},
};
use serde_json::{Value, json};

use super::document::Document;
use crate::text::{lone_surrogates, quoted};

/// The parser's default also takes forms that no agent reads, such as a missing comma.
pub const SYNTAX: ParseOptions = ParseOptions {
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

/// Stands for the backslash of a lone surrogate, which the parser refuses. Unicode keeps these two out of text.
const MASK: &str = "\u{fdd0}\u{ffff}";

pub struct Jsonc(CstRootNode);

impl Jsonc {
    pub fn parse(text: &str) -> Result<Self> {
        let mut masked = text.to_owned();
        for at in lone_surrogates(text.as_bytes()).into_iter().rev() {
            masked.replace_range(at..=at, MASK);
        }
        let root = CstRootNode::parse(&masked, &SYNTAX).context("it is not valid JSON")?;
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

    pub fn append(&mut self, keys: &[&str], item: &Value) -> Result<()> {
        let Some(list) = self.list(keys)? else { return self.set(keys, &json!([item])) };
        if !self.add_inline(&list.clone().into(), &item.to_string())? {
            list.append(input(item));
        }
        Ok(())
    }

    /// Adds to a list or an object that is written on one line, which the parser would spread over many for good.
    fn add_inline(&mut self, container: &CstNode, member: &str) -> Result<bool> {
        let is_one_line = |node: &CstNode| !node.to_string().contains('\n');
        let children = container.children();
        let last = children.iter().rfind(|child| !child.is_trivia() && !child.is_token());
        // An empty one follows the object that holds its key.
        let around = container.ancestors().nth(1).map(CstNode::from);
        let (after, comma) = match last {
            Some(last) if is_one_line(container) => (last, ", "),
            None if around.as_ref().is_some_and(is_one_line) => (&children[0], ""),
            _ => return Ok(false),
        };
        let nodes = iter::once(after.clone()).chain(after.ancestors().map(CstNode::from));
        let earlier = nodes.flat_map(|node| node.previous_siblings().collect::<Vec<_>>());
        let at = earlier.chain([after.clone()]).map(|node| node.to_string().len()).sum();
        let mut text = self.0.to_string();
        text.insert_str(at, &format!("{comma}{member}"));
        *self = Self::parse(&text)?;
        Ok(true)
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
        let Some((name, parents)) = keys.split_last() else { return Ok(()) };
        if let Some(found) = self.property(keys)? {
            found.set_value(input(value));
            return Ok(());
        }
        let parent = match self.property(parents)? {
            Some(parent) => parent.object_value_or_set(),
            None if parents.is_empty() => self.0.object_value_or_set(),
            None => return self.set(parents, &json!({ *name: value })),
        };
        if !self.add_inline(&parent.clone().into(), &format!("{}: {value}", quoted(name)))? {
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
        out.write_str(&self.0.to_string().replace(MASK, "\\"))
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
