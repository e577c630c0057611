//! What the bridge does for the cockpit's "Run as task" and its task panel.

mod bodies;
mod panel;
mod start;
mod token_loans;

pub use bodies::{StartTask, typescript};
pub use panel::{cancel, list, show, undo};
pub use start::{installed_runtimes, start};
pub use token_loans::{HeldLoan, lend_tokens_again};
