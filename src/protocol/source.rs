//! Where an element was written, and what the bridge needs to find that in a project's templates.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Where an element was written. A line with no `line_kind` is certain.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Source {
    pub framework: Option<String>,
    pub component: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line_kind: Option<LineKind>,
    /// The tags that may have made the element, likeliest first, where no single one stands out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub candidates: Option<Vec<FileLine>>,
    /// Asks the bridge to check the line, or to find one. It is not for agents.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub markup: Option<Box<Markup>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum LineKind {
    /// The bridge matched the element against the project's templates.
    Inferred,
    /// The line on which the element's component is declared.
    Component,
    /// The line on which the element's component is used.
    Use,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct FileLine {
    pub file: String,
    pub line: u32,
}

/// An element and its surroundings, with secrets masked.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Markup {
    pub element: MarkupNode,
    /// Nearest first, and without their children.
    pub ancestors: Vec<MarkupNode>,
    pub previous: Option<MarkupNode>,
    /// The path of the document's address.
    pub path: String,
    /// The file that the page names for the element.
    pub template: Option<String>,
    /// When that file had last changed at the pick, in ms. The page's line holds only for that version.
    pub modified: Option<u64>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
pub struct MarkupNode {
    pub tag: String,
    /// A value that was cut ends in `…`, and so does such a `text`.
    pub attributes: BTreeMap<String, String>,
    /// Its own text nodes, without those of its children.
    pub text: String,
    /// The first few of `child_count`.
    pub children: Vec<MarkupNode>,
    pub child_count: usize,
    /// How many of its parent's children have its tag, and which of them it is, from 0.
    pub alike: usize,
    pub position: usize,
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Some(candidates) = &self.candidates {
            let places: Vec<_> = candidates.iter().map(|FileLine { file, line }| format!("{file}:{line}")).collect();
            return write!(formatter, "unsure; candidates from the templates: {}", places.join(", "));
        }
        let Some(file) = &self.file else { return Ok(()) };
        let Some(line) = self.line else { return file.fmt(formatter) };
        let note = match self.line_kind {
            None => "",
            Some(LineKind::Inferred) => " (inferred from the templates)",
            Some(LineKind::Component) => " (the component's line; the element's is unknown)",
            Some(LineKind::Use) => " (where its component is used; the element's line is unknown)",
        };
        write!(formatter, "{file}:{line}{note}")
    }
}
