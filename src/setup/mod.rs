//! Connects agents: their config files, and the doctor that checks them. A bridge is reached only through `client`.

pub mod agents;
mod config_file;
pub mod connect;
pub mod doctor;
mod document;
mod edit;
pub mod files;
pub mod jsonc;
pub mod launch;
mod locations;
pub mod openclaw;
mod probe;
mod toml;
