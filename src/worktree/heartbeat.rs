//! Tells when a recording's process died, so that what changed afterwards is not taken for part of its run.

use std::{
    fs::File,
    io,
    path::Path,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, SystemTime},
};

use super::disk::{FileFacts, FileTime};

const FILE: &str = "heartbeat";
const INTERVAL: Duration = Duration::from_millis(40);

/// Holds and touches a file in the recording's folder until it is dropped.
pub struct Heartbeat {
    _stop: mpsc::Sender<()>,
}

impl Heartbeat {
    pub fn start(folder: &Path) -> io::Result<Self> {
        let (file, (stop, stopped)) = (File::create(folder.join(FILE))?, mpsc::channel());
        file.try_lock()?;
        thread::Builder::new().spawn(move || {
            while stopped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let _ = file.set_modified(SystemTime::now());
            }
        })?;
        Ok(Self { _stop: stop })
    }

    pub fn is_beating(folder: &Path) -> bool {
        File::open(folder.join(FILE)).is_ok_and(|file| file.try_lock_shared().is_err())
    }

    /// The latest moment at which the process can have been alive. `None` if the recording has no heartbeat.
    pub fn ended_by(folder: &Path) -> Option<FileTime> {
        // The second interval allows for a beat that was late.
        FileFacts::at(&folder.join(FILE)).map(|facts| facts.stamp.changed + 2 * INTERVAL)
    }
}
