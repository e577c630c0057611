//! aiti joins a live page, a human and any agent. `docs/architecture.md` maps the code.

mod agents;
mod assets;
mod browser;
mod checks;
pub mod cli;
mod client;
mod conversations;
mod data_dir;
mod dev_server;
mod fault;
mod files;
mod hub;
mod limits;
mod line_buffer;
mod net;
mod process;
mod project;
mod protocol;
mod proxy;
mod redact;
mod secret;
mod server;
mod setup;
mod store;
mod tasks;
mod templates;
mod text;
mod time;
mod tools;
mod worktree;

const VERSION: &str = env!("CARGO_PKG_VERSION");
