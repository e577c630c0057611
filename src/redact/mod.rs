//! What the database may hold of a tool call or a card. Agents and the human get the whole; only the copy is redacted.

mod call;
pub mod card;
mod text;

pub use call::{Redactor, ToolCall};
pub use text::mask_patterns;
