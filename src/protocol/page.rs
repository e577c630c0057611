//! The socket between a tab and the bridge.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{Dropped, Expectation, PageEntry, PageRequest, Picked};

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
pub struct Device {
    pub user_agent: String,
    pub screen: String,
    pub viewport: String,
    pub dpr: f64,
    pub touch: bool,
    pub online: bool,
    pub cores: u32,
    pub mem: Option<f64>,
    pub lang: String,
    pub tz: String,
    pub webdriver: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
pub struct PageFacts {
    pub url: String,
    pub title: String,
    pub hidden: bool,
    pub focused: bool,
    pub framed: bool,
    pub frameworks: Vec<String>,
    pub device: Device,
    #[ts(optional, inline)]
    pub code: Option<LoadedCode>,
}

/// When a page last got new code, by a new document or a hot update. Both times are of the page's clock.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct LoadedCode {
    pub loaded_at: i64,
    /// Earlier errors are of code that may have been fixed.
    pub errors_since: i64,
}

/// A tab's right to its id.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Claim {
    pub page_id: String,
    pub secret: String,
}

#[derive(Debug, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum FromPage {
    /// `epoch` grows with each connection of a tab, which tells a successor from a duplicate.
    /// `last_call` is the newest call that reached the tab, and `running` are those it will still answer.
    Hello {
        claim: Option<Claim>,
        epoch: u32,
        last_call: u64,
        running: Vec<u64>,
        facts: PageFacts,
    },
    Facts {
        facts: PageFacts,
    },
    /// `now` is the page's clock as it sends this.
    Timeline {
        entries: Vec<PageEntry>,
        #[serde(default)]
        #[ts(type = "Partial<Dropped>")]
        dropped: Dropped,
        now: Option<f64>,
    },
    Started {
        id: u64,
    },
    /// What to report if the tab leaves and never comes back.
    Progress {
        id: u64,
        text: String,
    },
    Done {
        id: u64,
        value: Value,
    },
    Failed {
        id: u64,
        error: String,
    },
    Picked {
        question_id: String,
        element: Box<Picked>,
    },
    /// A hidden tab's timers are throttled, so it asks the bridge to wake it.
    Alarm {
        id: u32,
        ms: u32,
    },
    /// An agent's text went into a field that is not secret, so the history may keep it.
    PlainEntry {
        text: String,
    },
    Frozen,
    /// The tab has begun to load another document.
    Heading {
        url: String,
    },
}

#[derive(Debug, Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ToPage {
    /// The human has yet to admit this origin.
    Unadmitted,
    Welcome {
        claim: Claim,
        awaited: Vec<u64>,
        ai_url: Option<String>,
        now: i64,
    },
    Call {
        id: u64,
        #[serde(flatten)]
        request: PageRequest,
        now: i64,
        /// The bridge waits this long for the result. The page then stops the call, even if no `Cancel` gets through.
        limit_ms: u64,
    },
    Cancel {
        id: u64,
    },
    Wake {
        id: u32,
    },
    /// The open cards about this page, whether the window should open for them, and the one that wants a pick.
    Cards {
        count: usize,
        show: bool,
        pick: Option<(String, String)>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Click,
    Dblclick,
    Hover,
    Fill,
    Type,
    Press,
    Select,
    Check,
    Uncheck,
    Drag,
    Scroll,
    Upload,
    Navigate,
    Resize,
    Wait,
    Expect,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct Target {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r#ref: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selector: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nth: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exact: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "lowercase")]
pub enum MouseButton {
    Left,
    Right,
    Middle,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct Step {
    pub r#do: Action,
    #[serde(flatten)]
    pub target: Target,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub value: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<Target>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(inline)]
    pub button: Option<MouseButton>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub modifiers: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gone: Option<bool>,
    #[serde(flatten)]
    pub expectation: Expectation,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<u32>,
    /// How to answer a confirm or prompt that the step raises: "accept" (default), "dismiss", or the text to enter
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialog: Option<String>,
}

impl Step {
    /// With no target.
    pub fn bare(action: Action, value: Option<&str>) -> Self {
        Self {
            r#do: action,
            target: Target::default(),
            value: value.map(Into::into),
            to: None,
            button: None,
            modifiers: None,
            gone: None,
            expectation: Default::default(),
            timeout: None,
            dialog: None,
        }
    }

    pub fn sends_input(&self) -> bool {
        !matches!(self.r#do, Action::Wait | Action::Expect)
    }

    /// The longest that the step says it may wait: its `timeout`, and the time that a `wait` has as its value.
    pub fn waits_ms(&self) -> u32 {
        let pause = match (&self.r#do, &self.value) {
            (Action::Wait, Some(Value::Number(ms))) => ms.as_f64(),
            (Action::Wait, Some(Value::String(ms))) => ms.trim().parse().ok(),
            _ => None,
        };
        self.timeout.unwrap_or(0).saturating_add(pause.unwrap_or(0.0) as u32)
    }
}
