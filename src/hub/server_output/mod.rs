//! Each project's dev server lines. They are in memory only, and never go to a page.

mod readers;
mod tying;

use std::{
    collections::{HashMap, VecDeque},
    ops::RangeInclusive,
    sync::Arc,
};

use parking_lot::Mutex;
pub use readers::no_server_output;
pub use tying::RequestSpans;

use super::{Hub, page::Page};
use crate::{
    line_buffer::LineBuffer,
    project::Project,
    protocol::{OutputSource, ServerLine},
    time,
};

const MOST_PROJECTS: usize = 30;
const MOST_SOURCES: usize = 20;

/// A project's lines outlive its dev server, since the last ones say why that ended.
#[derive(Default)]
pub(super) struct ServerOutput {
    by_project: Mutex<HashMap<Project, ProjectOutput>>,
    /// By a page's id: the project that it was of when that one's server ended.
    former_projects: Mutex<HashMap<String, Project>>,
}

#[derive(Default)]
struct ProjectOutput {
    lines: LineBuffer,
    /// Each source's id, and the number of its last line that is here.
    sources: VecDeque<(String, u64)>,
    heard_at: i64,
}

pub struct KeptLines {
    pub matching: Vec<ServerLine>,
    pub kept: usize,
    pub dropped: usize,
}

impl RequestSpans {
    /// Those of the lines that appeared during a request, or just after its response.
    pub fn lines_during(&self, page_id: &str, id: &str, lines: &[ServerLine]) -> Vec<ServerLine> {
        let Some(own) = self.find(page_id, id) else { return Vec::new() };
        let near = lines.iter().filter(|line| (own.from..=own.last_line_at()).contains(&line.at));
        let mut tied = HashMap::new();
        let is_own = |at| self.at(at).into_iter().any(|span| std::ptr::eq(span, own));
        near.filter(|line| *tied.entry(line.at).or_insert_with(|| is_own(line.at))).cloned().collect()
    }
}

impl Hub {
    /// Without a line, it only makes the source known.
    pub fn receive_server_line(&self, source: &OutputSource, line: Option<ServerLine>) {
        let mut projects = self.server_output.by_project.lock();
        if !projects.contains_key(&source.root) && projects.len() >= MOST_PROJECTS {
            let oldest = projects.values().map(|output| output.heard_at).min();
            projects.retain(|_, output| Some(output.heard_at) != oldest);
        }
        let output = projects.entry(source.root.clone()).or_default();
        output.heard_at = time::now_ms();
        let known = output.sources.iter().position(|(id, _)| *id == source.id);
        let (id, mut last) = known.and_then(|index| output.sources.remove(index)).unwrap_or((source.id.clone(), 0));
        if let Some(line) = line.filter(|line| line.number > last) {
            output.lines.skip(line.number - last - 1);
            output.lines.add(line.at, line.level, line.text);
            last = line.number;
        }
        output.sources.push_front((id, last));
        output.sources.truncate(MOST_SOURCES);
    }

    pub fn has_server_output(&self, project: &Project) -> bool {
        self.server_output.by_project.lock().contains_key(project)
    }

    /// The project whose server the page talks to, or talked to until it ended: a crash is what its lines explain.
    fn server_project(&self, page: &Page) -> Option<Project> {
        self.project_of(page).or_else(|| self.server_output.former_projects.lock().get(&page.id).cloned())
    }

    /// Call before origins lose their project.
    pub(super) fn remember_server_projects(&self) {
        let pages = self.pages.all();
        let known = pages.iter().filter_map(|page| Some((page.id.clone(), self.server_project(page)?))).collect();
        *self.server_output.former_projects.lock() = known;
    }

    pub fn kept_server_lines(&self, project: &Project, wanted: impl Fn(&ServerLine) -> bool) -> Option<KeptLines> {
        let projects = self.server_output.by_project.lock();
        let lines = &projects.get(project)?.lines;
        Some(KeptLines { matching: lines.select(wanted), kept: lines.kept(), dropped: lines.dropped() })
    }

    /// Oldest first.
    pub fn server_lines(&self, project: &Project, times: RangeInclusive<i64>) -> Vec<ServerLine> {
        self.kept_server_lines(project, |line| times.contains(&line.at)).map(|kept| kept.matching).unwrap_or_default()
    }

    pub fn pages_of_project(&self, project: &Project) -> Vec<Arc<Page>> {
        let mut pages = self.pages.all();
        pages.retain(|page| self.server_project(page).as_ref() == Some(project));
        pages
    }

    /// Locks the timelines of the project's pages, so the caller must hold none.
    pub fn request_spans(&self, project: &Project) -> RequestSpans {
        RequestSpans::of(&self.pages_of_project(project))
    }
}
