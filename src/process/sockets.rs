//! The TCP ports on which this machine's programs listen.

use std::net::SocketAddr;

use listeners::{Protocol, SocketState};

use super::supervisor;

pub struct Listening {
    pub address: SocketAddr,
    /// A process of the run holds it.
    pub is_of_run: bool,
}

/// Those of another user's programs may be missing.
pub fn listening(run_id: &str) -> Vec<Listening> {
    let (all, of_run) = (listeners::get_all().unwrap_or_default(), supervisor::processes_of(run_id));
    let tcp = all.into_iter().filter(|found| found.protocol == Protocol::TCP && found.state == SocketState::Listen);
    tcp.map(|found| Listening { address: found.socket, is_of_run: of_run.contains(&found.process.pid) }).collect()
}
