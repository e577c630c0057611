//! What the database may hold of a tool call or a card. Agents and the human get the whole; only the copy is redacted.
//! Also the masking of headers and bodies, which follows the page's own.

mod authored;
mod call;
pub mod card;
mod entered;
mod server_lines;
mod text;
mod traffic;

pub use authored::mask_credentials;
pub use call::{Redactor, ToolCall};
pub use entered::mask_entered;
pub use server_lines::LineMasker;
pub use text::{mask_patterns, mentions_secret};
pub use traffic::{mask_body, mask_header};
