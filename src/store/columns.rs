//! How the protocol's types are spelled in the database. The spellings are written out here, apart from those on the
//! wire, so that either can change alone. A released spelling never does; queries also name some of them.
//!
//! Each `Stored…` type is a serde `remote` of a protocol type, so it stops compiling when that type changes. Follow a
//! renamed field with `#[serde(rename = "…")]`, and give a new one a default.

use rusqlite::{
    ToSql,
    types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    read_json,
    turn_columns::{StoredContent, StoredHeader},
    write_json,
};
use crate::protocol::{
    AskedCall, Capability, Card, Clock, HeldCall, MessageKind, Question, Reply, Sender, ShotOptions, Status, Turn,
    TurnContent,
};

/// A column that holds one word for each variant. The variant after `else` holds any other word.
macro_rules! word_column {
    ($type:ty { $($variant:ident = $word:literal),* } $(else $other:ident)?) => {
        impl ToSql for $type {
            fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
                Ok(match self {
                    $(Self::$variant => $word.into(),)*
                    $(Self::$other(word) => word.as_str().into(),)?
                })
            }
        }

        impl FromSql for $type {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                match value.as_str()? {
                    $($word => Ok(Self::$variant),)*
                    _other => Err(FromSqlError::InvalidType)$(.or(Ok(Self::$other(_other.into()))))?,
                }
            }
        }
    };
}

macro_rules! json_column {
    ($type:ty, $stored:ty) => {
        impl ToSql for $type {
            fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
                write_json(|writer| <$stored>::serialize(self, writer))
            }
        }

        impl FromSql for $type {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                read_json(value, |reader| <$stored>::deserialize(reader))
            }
        }
    };
}

word_column!(Status {
    Pending = "pending", Delivered = "delivered", Consumed = "consumed", Ok = "ok", Error = "error",
    Cancelled = "cancelled"
});
word_column!(Sender { Window = "window", Agent = "agent", Page = "page" });
word_column!(MessageKind {
    UserMessage = "user_message", UserAnswer = "user_answer", PageError = "page_error", AgentAnswer = "agent_answer",
    AgentSummary = "agent_summary", AgentError = "agent_error", AgentNotice = "agent_notice", AgentTool = "agent_tool"
} else Other);
json_column!(Question, StoredQuestion);
json_column!(Reply, StoredReply);
json_column!(Turn, StoredHeader);
json_column!(TurnContent, StoredContent);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Question", rename_all = "camelCase")]
struct StoredQuestion {
    id: String,
    #[serde(with = "StoredCard")]
    card: Card,
    prompt: String,
    rejectable: bool,
    agent_key: Option<String>,
    page_id: Option<String>,
    origin: Option<String>,
    asked_at: i64,
    timeout_ms: Option<i64>,
    #[serde(with = "StoredClock")]
    clock: Clock,
    #[serde(default, serialize_with = "write_held_call", deserialize_with = "read_held_call")]
    held_call: Option<HeldCall>,
    #[serde(default)]
    awaited: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredCall {
    tool: String,
    #[serde(skip_serializing_if = "Value::is_null")]
    args: Value,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    withheld: bool,
}

fn write_held_call<S: serde::Serializer>(call: &Option<HeldCall>, serializer: S) -> Result<S::Ok, S::Error> {
    call.clone().map(|HeldCall { tool, args, withheld }| StoredCall { tool, args, withheld }).serialize(serializer)
}

fn read_held_call<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<HeldCall>, D::Error> {
    Ok(Option::deserialize(deserializer)?.map(|StoredCall { tool, args, withheld }| HeldCall { tool, args, withheld }))
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Card", tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum StoredCard {
    Confirm,
    Choose {
        choices: Vec<String>,
        multiple: bool,
    },
    Input {
        default_value: String,
    },
    Presence,
    Pick,
    Notice {
        title: String,
    },
    Grant {
        #[serde(with = "StoredCapability")]
        capability: Capability,
    },
    Gesture {
        cmd: String,
        args: Value,
    },
    Screenshot {
        #[serde(with = "StoredShotOptions")]
        options: ShotOptions,
    },
    /// The card ends with its bridge, so the call is not needed again.
    Permission {
        #[serde(skip)]
        call: Box<AskedCall>,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Capability", rename_all = "lowercase")]
pub(super) enum StoredCapability {
    Connect,
    Control,
    Screenshot,
    Storage,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ShotOptions", rename_all = "camelCase")]
struct StoredShotOptions {
    max_width: u32,
    format: String,
    quality: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Clock", tag = "state", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum StoredClock {
    Unlimited,
    Running { ends_at: i64 },
    Paused { left_ms: i64 },
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Reply", tag = "status", rename_all = "camelCase")]
enum StoredReply {
    Answered { value: Value },
    Rejected { reason: String },
    Timeout,
    Cancelled,
}

#[cfg(test)]
mod tests;
