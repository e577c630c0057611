//! Completes what a page says of an element's source from the files of its project.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Hub, page::Page};
use crate::{
    fault::Fallible,
    project::Project,
    protocol::{PageRequest, Picked, Pointed, Source, SourceLines},
    templates,
};

/// Without a project, the sources stay as the page gave them. Clear their `markup` before an agent gets them.
pub async fn complete_sources(project: Option<Project>, sources: Vec<&mut Source>) {
    let Some(project) = project else { return };
    let mut copies: Vec<_> = sources.iter().map(|source| (**source).clone()).collect();
    let completing = tokio::task::spawn_blocking(move || {
        templates::complete(project.root(), copies.iter_mut().collect());
        copies
    });
    for (source, completed) in sources.into_iter().zip(completing.await.unwrap_or_default()) {
        *source = completed;
    }
}

pub(super) async fn complete_picks(project: Option<Project>, picks: &mut [Picked]) {
    let sources = picks.iter_mut().flat_map(|pick| [Some(&mut pick.source), pick.used_at.as_mut()]).flatten();
    complete_sources(project, sources.collect()).await;
}

impl Hub {
    /// Runs a cockpit's request in its page, and completes the sources in the response.
    pub async fn assist(&self, page: &Page, request: PageRequest, limit: Duration) -> Fallible<Value> {
        let project = self.project_of(page);
        match request {
            PageRequest::Pick(request) => {
                let mut pointed = page.call(request, limit).await?;
                match &mut pointed {
                    Some(Pointed::Area(area)) => complete_picks(project, &mut area.elements).await,
                    Some(Pointed::Element(pick)) => complete_picks(project, std::slice::from_mut(pick)).await,
                    None => {}
                }
                Ok(json!(pointed))
            }
            PageRequest::Relocate(request) => {
                // The project's files answer for an element of a template, also when its page is gone.
                let in_template = request.picked.source.markup.is_some() && project.is_some();
                let mut lines = match in_template {
                    true => SourceLines { source: request.picked.source, used_at: request.picked.used_at },
                    false => page.call(request, limit).await?,
                };
                let sources = [Some(&mut lines.source), lines.used_at.as_mut()];
                complete_sources(project, sources.into_iter().flatten().collect()).await;
                Ok(json!(lines))
            }
            request => page.relay(request, limit).await,
        }
    }
}
