//! A config's settings, addressed by key path whatever the syntax. What an edit does not touch stays as written.

use std::{fmt::Display, path::Path};

use anyhow::Result;
use serde_json::Value;

use super::{jsonc::Jsonc, toml::Toml};

pub trait Document: Display {
    fn get(&self, keys: &[&str]) -> Result<Option<Value>>;
    fn set(&mut self, keys: &[&str], value: &Value) -> Result<()>;
    /// Parents that this leaves empty go too.
    fn remove(&mut self, keys: &[&str]);
}

pub fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

pub fn parse(path: &Path, text: &str) -> Result<Box<dyn Document>> {
    Ok(if is_toml(path) { Box::new(Toml::parse(text)?) } else { Box::new(Jsonc::parse(text)?) })
}
