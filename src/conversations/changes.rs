//! What each turn changed in its project's files. Nothing is recorded, so no turn has changes to show.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{
    agents::acp::{AgentChoice, ToolCall},
    data_dir::DataDir,
};

pub struct TurnRecording(PathBuf);

pub async fn begin(_: &DataDir, root: &Path, _: &AgentChoice, _: &str, _: impl FnOnce()) -> Arc<TurnRecording> {
    Arc::new(TurnRecording(root.into()))
}

pub async fn recover(_: &DataDir, _: &str) -> bool {
    false
}

impl TurnRecording {
    pub fn root(&self) -> &Path {
        &self.0
    }

    pub fn notice(&self) -> Option<&str> {
        None
    }

    pub fn note_call(&self, _: &ToolCall) {}

    pub fn hides_text(&self, path: &Path) -> bool {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".env"))
    }

    pub async fn finish(&self) -> bool {
        false
    }
}
