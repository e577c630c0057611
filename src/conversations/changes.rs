//! What each turn changed in its project's files: recording it, showing it, undo and redo.

mod calls;
mod deletion;
mod index;
mod notice;
mod recording;
mod undo;
mod view;

pub use deletion::delete_history;
pub use recording::{TurnRecording, begin, recover};
pub use undo::reverse;
pub use view::show;

use crate::fault::{Fallible, Kind};

/// Git and the files are read off the bridge's async threads.
async fn on_disk_thread<T: Send + 'static>(work: impl FnOnce() -> Fallible<T> + Send + 'static) -> Fallible<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Kind::Unavailable.because(error.to_string()))?
}

/// Follows `protocol::typescript` in the generated file.
pub fn typescript() -> String {
    format!("\nexport {}\n", <view::TurnChanges as ts_rs::TS>::decl(&ts_rs::Config::new()))
}
