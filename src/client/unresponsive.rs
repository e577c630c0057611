//! A bridge that runs and does not answer, as after Ctrl-Z. It is not a missing one: no other can start in its place.

use std::time::Duration;

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

use super::BridgeLocator;

/// A bridge that runs answers well within this, so its process is looked at only when something is wrong.
const CHECK_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Debug, Clone, Copy, thiserror::Error)]
pub enum Unresponsive {
    #[error(
        "The bridge (pid {pid}) is suspended, as by Ctrl-Z. Resume it with `fg` in its terminal or \
         `kill -CONT {pid}`, or end it with `aiti stop`."
    )]
    Suspended { pid: u32 },
    #[error("The bridge (pid {pid}) is running but does not answer. Try again, or end that process.")]
    Silent { pid: u32 },
}

impl Unresponsive {
    pub fn pid(self) -> u32 {
        let (Self::Suspended { pid } | Self::Silent { pid }) = self;
        pid
    }
}

impl BridgeLocator {
    /// The process of the bridge that holds the data directory. `bridge.json` alone may be left from a crash.
    pub(super) fn holder(&self) -> Option<u32> {
        let address = self.data.address().filter(|address| self.names(&address.url))?;
        matches!(self.data.lock(), Ok(None)).then_some(address.pid)
    }

    fn names(&self, url: &str) -> bool {
        self.url.as_ref().is_none_or(|given| super::split_url(given).0 == url)
    }

    /// Returns once the bridge's process is suspended. It is meant to race a request to that bridge.
    pub(super) async fn suspension(&self) -> Unresponsive {
        loop {
            tokio::time::sleep(CHECK_INTERVAL).await;
            // The lock is tried last: trying it makes the directory, and holds up a bridge that is starting.
            if self.data.address().is_some_and(|address| is_suspended(address.pid))
                && let Some(pid) = self.holder()
            {
                return Unresponsive::Suspended { pid };
            }
        }
    }

    /// Lets a suspended bridge run on, so that it can be asked to stop.
    pub fn resume(&self) {
        #[cfg(unix)]
        if let Some(pid) = self.holder().filter(|pid| is_suspended(*pid)) {
            // SAFETY: `kill` takes plain numbers.
            unsafe { libc::kill(pid as libc::pid_t, libc::SIGCONT) };
        }
    }
}

fn is_suspended(pid: u32) -> bool {
    let Ok(mut system) = System::new() else { return false };
    let pid = Pid::from_u32(pid);
    let facts = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, facts);
    system.process(pid).is_some_and(|process| process.status() == ProcessStatus::Stop)
}
