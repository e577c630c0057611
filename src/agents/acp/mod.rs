//! The Agent Client Protocol. `client` speaks it with any agent, and `quirks` holds what particular agents need.

mod calls;
mod client;
mod quirks;
mod single_turn;

pub use single_turn::{AcpAgent, run};
