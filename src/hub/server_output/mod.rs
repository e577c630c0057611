//! Each project's dev server lines. They are in memory only, and never go to a page.

mod tying;

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use parking_lot::Mutex;
pub use tying::RequestSpans;

use super::{Hub, page::Page};
use crate::{
    fault::{Fallible, Fault, Kind},
    line_buffer::LineBuffer,
    project::Project,
    protocol::{OutputSource, ServerLine},
    time,
};

const MOST_PROJECTS: usize = 30;
const MOST_SOURCES: usize = 20;

/// A project's lines outlive its dev server, since the last ones say why that ended.
#[derive(Default)]
pub(super) struct ServerOutput(Mutex<HashMap<Project, ProjectOutput>>);

#[derive(Default)]
struct ProjectOutput {
    lines: LineBuffer,
    /// Each source's id, and the number of its last line that is here.
    sources: VecDeque<(String, u64)>,
    heard_at: i64,
}

/// The lines that appeared during a request, or just after its response.
#[derive(Default)]
pub struct RequestLines {
    pub lines: Vec<ServerLine>,
    /// Another request ran during some of them, so they may be that one's.
    pub overlapped: bool,
}

pub struct KeptLines {
    pub matching: Vec<ServerLine>,
    pub kept: usize,
    pub dropped: usize,
}

impl Hub {
    /// Without a line, it only makes the source known.
    pub fn receive_server_line(&self, source: &OutputSource, line: Option<ServerLine>) {
        let mut projects = self.server_output.0.lock();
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

    pub fn has_server_output(&self, page: &Page) -> bool {
        self.project_of(page).is_some_and(|project| self.server_output.0.lock().contains_key(&project))
    }

    pub fn kept_server_lines(&self, project: &Project, wanted: impl Fn(&ServerLine) -> bool) -> Option<KeptLines> {
        let projects = self.server_output.0.lock();
        let lines = &projects.get(project)?.lines;
        Some(KeptLines { matching: lines.select(wanted), kept: lines.kept(), dropped: lines.dropped() })
    }

    /// The lines of the page's project between two times, oldest first.
    pub fn server_lines(&self, page: &Page, from: i64, to: i64) -> Vec<ServerLine> {
        let kept = |project| self.kept_server_lines(&project, |line| (from..=to).contains(&line.at));
        self.project_of(page).and_then(kept).map(|kept| kept.matching).unwrap_or_default()
    }

    pub fn pages_of_project(&self, project: &Project) -> Vec<Arc<Page>> {
        let mut pages = self.pages.all();
        pages.retain(|page| self.project_of(page).as_ref() == Some(project));
        pages
    }

    /// Locks the timelines of the project's pages, so the caller must hold none.
    pub fn request_spans(&self, project: &Project) -> RequestSpans {
        RequestSpans::of(&self.pages_of_project(project))
    }

    /// Locks the timelines of the project's pages, so the caller must hold none.
    pub fn server_lines_during(&self, page: &Page, request_id: &str) -> RequestLines {
        let Some(project) = self.project_of(page).filter(|_| self.has_server_output(page)) else {
            return RequestLines::default();
        };
        let spans = self.request_spans(&project);
        let Some(own) = spans.find(&page.id, request_id) else { return RequestLines::default() };
        let (mut lines, mut overlapped) = (self.server_lines(page, own.from, own.last_line_at()), false);
        let mut tied = HashMap::new();
        lines.retain(|line| {
            let requests = tied.entry(line.at).or_insert_with(|| spans.at(line.at));
            let is_own = requests.iter().any(|request| std::ptr::eq(*request, own));
            overlapped |= is_own && requests.len() > 1;
            is_own
        });
        RequestLines { lines, overlapped }
    }

    /// The project whose lines an agent means: that of the page, else the only one that its folder overlaps.
    pub fn project_for_server_lines(&self, agent_key: &str, page: Option<&Page>) -> Fallible<Project> {
        let folder = self.agent(agent_key).cwd;
        let is_agents = |project: &Project| Project::may_overlap(Some(project), folder.as_deref());
        if let Some(project) = page.and_then(|page| self.project_of(page)) {
            return Some(project).filter(is_agents).ok_or_else(|| {
                Kind::Forbidden.because(
                    "That page is of another project, and a server's lines go only to its own project's agents. \
                     Pass the pageId of a page of this project.",
                )
            });
        }
        let mut fitting: Vec<_> = self.server_output.0.lock().keys().filter(|root| is_agents(root)).cloned().collect();
        if let Some(own) = fitting.iter().find(|root| Some(root.as_str()) == folder.as_deref()) {
            return Ok(own.clone());
        }
        match (fitting.pop(), fitting.is_empty()) {
            (Some(only), true) => Ok(only),
            (Some(_), false) => Err(Kind::Invalid
                .because("Several projects' servers run here. Call bridge_status, and pass the pageId of one's page.")),
            (None, _) => Err(no_server_output()),
        }
    }
}

pub fn no_server_output() -> Fault {
    Kind::NotFound.because(
        "aiti does not get this project's server output. Ask the human to start the server with \
         `aiti dev -- COMMAND`, or to give `aiti proxy` its log with `--log FILE`.",
    )
}
