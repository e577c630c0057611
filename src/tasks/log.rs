//! `logs/<id>.log`: what a task says and does, as plain text, while it happens.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom, Write},
};

use parking_lot::Mutex;

use super::{Queue, Report, Task};
use crate::{
    agents::{Log, PageTools},
    files::lock::open_to_append,
    redact::mask_patterns,
    text::clip,
};

const LARGEST_LOG: usize = 16 << 20;

/// Whoever watches the run.
pub trait Progress: Sync {
    fn started(&self, task: &Task);
    fn output(&self, id: &str, text: &str);
    fn ended(&self, report: &Report);
    /// A fault of the queue that a polling controller outlives.
    fn trouble(&self, error: &anyhow::Error);
}

pub struct TaskLog<'a> {
    queue: &'a Queue,
    id: &'a str,
    progress: &'a dyn Progress,
    token: Option<String>,
    sink: Mutex<Sink>,
}

struct Sink {
    file: File,
    written: usize,
    mid_line: bool,
}

impl TaskLog<'_> {
    pub fn redact(&self, text: &str) -> String {
        self.token.as_ref().map_or_else(|| text.to_owned(), |token| text.replace(token, "[token]"))
    }

    /// The controller's own words.
    pub fn note(&self, text: &str) {
        self.line(&format!("aiti: {text}"));
    }
}

impl Log for TaskLog<'_> {
    fn stream(&self, text: &str) {
        let mut sink = self.sink.lock();
        if text.is_empty() || sink.written > LARGEST_LOG {
            return;
        }
        let mut text = self.redact(text);
        sink.written += text.len();
        if sink.written > LARGEST_LOG {
            text = "\naiti: The log is cut here, at its limit of 16 MiB. The task goes on.\n".into();
        }
        sink.mid_line = !text.ends_with('\n');
        // A full disk is reported when the result is written.
        let _ = sink.file.write_all(text.as_bytes());
        self.progress.output(self.id, &text);
    }

    fn line(&self, text: &str) {
        let gap = if self.sink.lock().mid_line { "\n" } else { "" };
        self.stream(&format!("{gap}{}\n", text.trim_end()));
    }

    /// Masked, since a shell command may hold a header or a key.
    fn action(&self, text: &str) {
        self.line(&format!("> {}", clip(&mask_patterns(&self.redact(text)), 300)));
    }
}

impl Drop for TaskLog<'_> {
    fn drop(&mut self) {
        if let Some(backup) = self.queue.backup() {
            // A full disk is reported when the result is written.
            let _ = backup.complete_log(&self.queue.log_path(self.id), &self.sink.get_mut().file);
        }
    }
}

impl Queue {
    pub(super) fn open_log<'a>(
        &'a self,
        id: &'a str,
        progress: &'a dyn Progress,
        tools: Option<&PageTools>,
    ) -> anyhow::Result<TaskLog<'a>> {
        let path = self.log_path(id);
        let sink = Mutex::new(Sink { file: open_to_append(&path)?, written: 0, mid_line: false });
        self.backup().inspect(|backup| backup.save(&path));
        Ok(TaskLog { queue: self, id, progress, token: tools.map(|tools| tools.token.clone()), sink })
    }

    /// The last `limit` bytes of a task's log; a cut is marked.
    pub fn log_tail(&self, id: &str, limit: u64) -> String {
        let read = || {
            let path =
                Some(self.log_path(id)).filter(|path| path.symlink_metadata().is_ok_and(|facts| facts.is_file()))?;
            let mut file = File::open(path).ok()?;
            let start = file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(limit))).ok()?;
            let mut bytes = Vec::new();
            file.take(limit).read_to_end(&mut bytes).ok()?;
            let cut = if start > 0 { format!("[cut, {start} earlier bytes]\n") } else { String::new() };
            Some(cut + &String::from_utf8_lossy(&bytes))
        };
        read().unwrap_or_default()
    }
}
