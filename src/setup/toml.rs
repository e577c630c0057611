//! TOML, as Codex keeps its config.

use std::fmt;

use anyhow::{Context, Result, anyhow, bail};
use serde_json::Value;
use toml_edit::{DocumentMut, InlineTable, Item, Table};

use super::document::Document;

pub struct Toml(DocumentMut);

impl Toml {
    pub fn parse(text: &str) -> Result<Self> {
        // The library's own message quotes the line, which may hold a key.
        text.parse().map(Self).map_err(|error: toml_edit::TomlError| {
            let line = text[..error.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
            anyhow!("it is not valid TOML: {} on line {line}", error.message())
        })
    }

    fn item(&mut self, keys: &[&str]) -> Option<&mut Item> {
        keys.iter().try_fold(self.0.as_item_mut(), |item, key| item.as_table_like_mut()?.get_mut(key))
    }

    /// Comments at the end of the file stay above a new table, with the settings that they follow.
    fn new_table(&mut self, fields: InlineTable) -> Table {
        let mut table = fields.into_table();
        let comments = self.0.trailing().as_str().unwrap_or_default().to_owned();
        if comments.contains('#') {
            table.decor_mut().set_prefix(format!("{comments}\n"));
            table.set_position(Some(isize::MAX));
            self.0.set_trailing("");
        }
        table
    }
}

impl Document for Toml {
    fn get(&self, keys: &[&str]) -> Result<Option<Value>> {
        let found = keys.iter().try_fold(self.0.as_item(), |item, key| item.get(key));
        Ok(found.and_then(|item| item.clone().into_value().ok()).as_ref().map(to_json))
    }

    fn set(&mut self, keys: &[&str], value: &Value) -> Result<()> {
        let Some((name, parents)) = keys.split_last() else { return Ok(()) };
        let inline = self.item(parents).is_some_and(|parent| parent.is_inline_table());
        let mut new = match from_json(value)? {
            toml_edit::Value::InlineTable(fields) if !inline => Item::Table(self.new_table(fields)),
            value => Item::Value(value),
        };
        let mut parent = self.0.as_table_mut() as &mut dyn toml_edit::TableLike;
        for key in parents {
            let mut unwritten = Table::new();
            unwritten.set_implicit(true);
            let item = parent.entry(key).or_insert(Item::Table(unwritten));
            parent = item.as_table_like_mut().with_context(|| format!("its `{key}` is not a table"))?;
        }
        let slot = parent.entry(name).or_insert(Item::None);
        if let (Some(old), Some(new)) = (slot.as_value(), new.as_value_mut()) {
            *new.decor_mut() = old.decor().clone();
        }
        *slot = new;
        Ok(())
    }

    fn remove(&mut self, keys: &[&str]) {
        let Some((name, parents)) = keys.split_last() else { return };
        let removed = self.item(parents).and_then(|parent| parent.as_table_like_mut()?.remove(name));
        // The parser gives a table the comments above it, which may be about something else.
        let above = removed.as_ref().and_then(|item| item.as_table()?.decor().prefix()?.as_str());
        if let Some(comments) = above.filter(|above| above.contains('#')) {
            let trailing = self.0.trailing().as_str().unwrap_or_default();
            self.0.set_trailing(format!("{}\n{trailing}", comments.trim_end()));
        }
    }
}

impl fmt::Display for Toml {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

fn from_json(value: &Value) -> Result<toml_edit::Value> {
    Ok(match value {
        Value::Null => bail!("TOML has no null"),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number.to_string().parse()?,
        Value::String(text) => text.into(),
        Value::Array(items) => items.iter().map(from_json).collect::<Result<_>>()?,
        Value::Object(fields) => {
            fields.iter().map(|(name, value)| Ok((name, from_json(value)?))).collect::<Result<_>>()?
        }
    })
}

fn to_json(value: &toml_edit::Value) -> Value {
    use toml_edit::Value as Toml;
    match value {
        Toml::String(text) => text.value().as_str().into(),
        Toml::Integer(number) => (*number.value()).into(),
        Toml::Float(number) => (*number.value()).into(),
        Toml::Boolean(flag) => (*flag.value()).into(),
        Toml::Datetime(time) => time.value().to_string().into(),
        Toml::Array(items) => items.iter().map(to_json).collect(),
        Toml::InlineTable(fields) => fields.iter().map(|(name, value)| (name, to_json(value))).collect(),
    }
}
