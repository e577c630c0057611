//! What the bridge can ask of a page, and what the page answers. Whatever stands behind a `Page` implements this.

use std::time::Duration;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use ts_rs::TS;

use super::{
    ActResult, Fingerprint, InFrameRequest, PageArea, Picked, Replay, Shot, ShotOptions, Source, Step, Target,
};
use crate::limits;

/// The payload of a request, tied to the type of its response.
pub trait Operation: Into<PageRequest> {
    type Response: DeserializeOwned;
}

macro_rules! operations {
    ($($(#[$doc:meta])* $op:ident($request:ty) -> $response:ty,)*) => {
        #[derive(Debug, Clone, Serialize, Deserialize, TS)]
        #[serde(tag = "op", content = "args", rename_all = "camelCase")]
        pub enum PageRequest { $($(#[$doc])* $op($request),)* }

        /// Gives TypeScript each request's response. The socket carries `value` alone, since the call's id implies `op`.
        #[derive(TS)]
        #[ts(tag = "op", content = "value", rename_all = "camelCase")]
        #[expect(dead_code, reason = "Rust reads a response as `Operation::Response`")]
        pub enum PageResponse { $($op($response),)* }

        $(impl Operation for $request { type Response = $response; })*
        $(impl From<$request> for PageRequest { fn from(request: $request) -> Self { Self::$op(request) } })*
    };
}

operations! {
    /// Sends the timeline's entries that the page still holds, and gives the fingerprints of what was entered in secret.
    Flush(FlushRequest) -> Option<Vec<Fingerprint>>,
    Snapshot(SnapshotRequest) -> PageText,
    Inspect(InspectRequest) -> Inspection,
    /// Says for each edited file, in their order, whether the page has loaded it since.
    CompareEdits(CompareEditsRequest) -> Vec<EditState>,
    Dialogs(DialogsRequest) -> OpenDialogs,
    /// Rewrites a stack's frames through the page's source maps.
    MapStack(MapStackRequest) -> String,
    /// Finds the lines of an earlier pick in the code as it is.
    Relocate(RelocateRequest) -> SourceLines,
    /// For a frame in aiti's browser. A new document may get it again, since a step begins anew there or has ended.
    InFrame(InFrameRequest) -> Value,
    Redraw(ShotOptions) -> Shot,
    Exec(ExecRequest) -> Value,
    Act(ActRequest) -> ActResult,
    FillForm(FillFormRequest) -> FormResult,
    /// Lets the human point at an element or an area. There is none if they cancel.
    Pick(PickRequest) -> Option<Pointed>,
}

impl PageRequest {
    /// Whether running it twice does no harm.
    pub fn repeatable(&self) -> bool {
        match self {
            Self::Exec(request) => request.cmd == super::READ_TAB,
            _ => !matches!(self, Self::Act(_) | Self::FillForm(_) | Self::Pick(_)),
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct FlushRequest;

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct CompareEditsRequest {
    pub edits: Vec<EditedFile>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct EditedFile {
    /// From the project's root.
    pub file: String,
    /// An age, since the page may have another clock.
    pub age_ms: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum EditState {
    Current,
    Older,
    /// The page has not loaded it by its name. It may be in a bundle, or none of the page's.
    Unknown,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct DialogsRequest {}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct PickRequest {
    /// Without one, the human picks an element.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<PickerMode>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum PickerMode {
    Area,
    /// Numbers these elements in place of those numbered before, and asks nothing of the human.
    ShowPins(Vec<Pin>),
}

/// A pinned element. Its note stays in the cockpit, where the page cannot read it.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Pin {
    pub number: u32,
    pub picked: Picked,
}

#[derive(Serialize, Deserialize, TS)]
#[serde(untagged)]
pub enum Pointed {
    Area(Box<PageArea>),
    Element(Box<Picked>),
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct SnapshotRequest {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r#ref: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selector: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct InspectRequest {
    pub target: Target,
    /// One part of the report, such as `Cart.props.items` or `css.width`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    pub max_tokens: u32,
    /// Whether the agent may read props, state and stores.
    pub with_state: bool,
}

/// The bridge completes the source from the project's files, and prints it between the title and the details.
#[derive(Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Inspection {
    pub title: String,
    pub source: Option<Source>,
    pub used_at: Option<Source>,
    pub details: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct ActRequest {
    pub steps: Vec<Step>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay: Option<Replay>,
}

impl ActRequest {
    /// How long the bridge waits for the result.
    pub fn time_limit(&self) -> Duration {
        const STEP_TIME_MS: u32 = 10_000;
        let waits = self.steps.iter().map(|step| u64::from(step.waits_ms().max(STEP_TIME_MS))).sum();
        limits::CALL_TIME + Duration::from_millis(waits)
    }
}

/// `CommandArguments` names the commands and the arguments of each.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct ExecRequest {
    pub cmd: String,
    #[ts(type = "Record<string, unknown>")]
    pub args: Value,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct MapStackRequest {
    pub stack: String,
    /// When the stack was taken, as an ISO time. Code that came later does not map it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct RelocateRequest {
    pub picked: Box<Picked>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct FillFormRequest {
    /// A dialog's text or index.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialog: Option<Value>,
    pub fields: Vec<FormEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub button: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, schemars::JsonSchema, TS)]
#[ts(optional_fields)]
pub struct FormEntry {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selector: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[schemars(with = "String")]
    pub value: Value,
}

/// An outline or a report, for the agent to read. Any other value that a page sends is shown as its JSON.
#[derive(Deserialize, TS)]
#[serde(from = "Value")]
pub struct PageText(pub String);

impl From<Value> for PageText {
    fn from(value: Value) -> Self {
        Self(if let Value::String(text) = value { text } else { value.to_string() })
    }
}

#[derive(Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct SourceLines {
    #[serde(flatten)]
    pub source: Source,
    pub used_at: Option<Source>,
}

#[derive(Serialize, Deserialize, TS)]
pub struct OpenDialogs {
    pub dialogs: Vec<OpenDialog>,
}

#[derive(Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct OpenDialog {
    pub title: String,
    pub fields: Vec<DialogField>,
    pub buttons: Vec<String>,
    /// How many fields and buttons are left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more: Option<u32>,
}

#[derive(Serialize, Deserialize, TS)]
pub struct DialogField {
    pub label: String,
    pub selector: String,
    pub r#ref: String,
    pub r#type: String,
    /// The field's text, or its `checked`, which a custom element may set to anything.
    #[serde(default)]
    #[ts(type = "unknown")]
    pub value: Value,
}

#[derive(Default, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct FormResult {
    /// Why a field was missed or the button was not clicked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub found_dialog: bool,
    pub title: String,
    pub filled: u32,
    pub missed: u32,
    pub clicked: bool,
    /// The fields for which the browser refused to send the form.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invalid: Option<Vec<String>>,
    /// A sentence for each `alert`, `confirm` or `prompt` that was accepted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialogs: Option<Vec<String>>,
    /// What else the click did that the page does not show: a download, a new tab, an error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notes: Option<Vec<String>>,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::protocol::ToPage;

    /// A tab that was opened before an upgrade still reads these frames.
    #[test]
    fn a_call_is_flat_on_the_socket() {
        for (op, args, repeatable) in [
            ("flush", "null", true),
            ("dialogs", "{}", true),
            ("snapshot", r#"{"ref":"e1","maxTokens":9}"#, true),
            ("mapStack", r#"{"stack":"at f"}"#, true),
            ("redraw", r#"{"maxWidth":9,"format":"png","quality":0.5}"#, true),
            ("exec", r#"{"cmd":"Page.reload","args":{}}"#, false),
            ("act", r#"{"steps":[{"do":"click","ref":"e1"}]}"#, false),
            ("fillForm", r#"{"dialog":0,"fields":[{"label":"Gift","value":true}]}"#, false),
            ("pick", "{}", false),
        ] {
            let request: PageRequest = serde_json::from_str(&format!(r#"{{"op":"{op}","args":{args}}}"#)).unwrap();
            assert_eq!(request.repeatable(), repeatable, "{op}");
            assert_eq!(
                json!(ToPage::Call { id: 1, request, now: 2, limit_ms: 3 }).to_string(),
                format!(r#"{{"type":"call","id":1,"op":"{op}","args":{args},"now":2,"limitMs":3}}"#)
            );
        }
    }
}
