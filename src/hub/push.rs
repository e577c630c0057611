//! Messages on their way in: the human's, and the page errors that agents subscribe to.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Hub, agent_state::ConnectionKind, inbox::new_message, page::Page, routing::SentFrom, tags};
use crate::{
    fault::{Fallible, Kind},
    limits,
    project::Project,
    protocol::{
        Attachment, ContextChoice, Message, MessageKind, PageError, PageView, Route, Sender, Status,
        compat::{PAGE_ERROR_EVENT, SOURCE_MARK, StreamEvent},
    },
    secret,
    store::{self, messages},
    text::{clip, quoted},
    time,
};

/// An inbox with this many open messages takes no more page errors, so a failing page cannot bury the human.
const BACKLOG_WITHOUT_ERRORS: usize = 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Push {
    pub text: String,
    pub to: Option<String>,
    pub kind: Option<String>,
    pub payload: Option<Map<String, Value>>,
    pub r#ref: Option<String>,
    #[serde(default)]
    pub attachments: Vec<Attachment>,
    /// Names the push, so that sending it again after a lost response stores nothing.
    pub id: Option<String>,
    /// The app's origin, which gives the project while the bridge does not know the page.
    pub origin: Option<String>,
    /// Where several agents fit equally, the message waits for the human's choice in place of going to them all.
    #[serde(default)]
    pub ask: bool,
    pub context: Option<ContextChoice>,
}

impl Push {
    fn page_id(&self) -> Option<&str> {
        self.payload.as_ref()?.get("pageId")?.as_str()
    }
}

/// The protocol's line that names a message's page.
fn source_line(page: &PageView) -> String {
    let PageView { page_id, url, title, device_label, .. } = page;
    format!("{SOURCE_MARK}{page_id} · {url} · {} · {device_label} (sent from this page)]", quoted(title))
}

/// A text, and its last line apart if that names its page.
fn split_at_source_line(text: &str) -> (&str, Option<&str>) {
    let (words, last_line) = text.trim_end().rsplit_once('\n').unwrap_or(("", text));
    if last_line.starts_with(SOURCE_MARK) { (words, Some(last_line)) } else { (text, None) }
}

impl Hub {
    /// The human's words with their tags expanded, and then the context. A line that names the page stays the last.
    async fn written_out(
        &self,
        page: Option<&Page>,
        text: &str,
        attachments: &[Attachment],
        choice: Option<&ContextChoice>,
    ) -> Fallible<String> {
        let url = page.map(|page| page.facts().url).unwrap_or_default();
        let named = tags::Named { page_id: page.map_or("", |page| &page.id), url: &url };
        let expanded = tags::expand(text, attachments, named)?;
        let Some(context) = self.chosen_context(page, choice, attachments).await? else { return Ok(expanded) };
        Ok(match (split_at_source_line(text), split_at_source_line(&expanded)) {
            ((_, Some(_)), (words, Some(source))) => format!("{words}\n{context}\n{source}"),
            _ => format!("{expanded}\n{context}"),
        })
    }

    /// What the human asks of a task, written out as a message is.
    pub async fn task_prompt(
        &self,
        page_id: &str,
        text: &str,
        attachments: &[Attachment],
        choice: Option<&ContextChoice>,
    ) -> Fallible<String> {
        let page = self.page(page_id).filter(|page| !page.is_own());
        let prompt = self.written_out(page.as_deref(), text, attachments, choice).await?;
        page.iter().for_each(|page| page.note_sent(&prompt));
        Ok(page.iter().fold(prompt, |prompt, page| format!("{prompt}\n{}", source_line(&self.page_view(page)))))
    }

    /// The page that the push names, else the one that its recipient is bound to, else the only open one.
    fn source_page(&self, push: &Push, key: Option<&str>) -> Option<Arc<Page>> {
        match push.page_id().map(str::to_owned).or_else(|| self.agent(key?).bound_page) {
            Some(id) => self.page(&id).filter(|page| !page.is_own()),
            None if push.origin.is_some() => None,
            None => <[_; 1]>::try_from(self.pages.of_human()).ok().map(|[only]| only),
        }
    }

    /// A message for each recipient, or one that waits.
    fn copies(&self, push: &Push, expanded: &str) -> Fallible<Vec<Message>> {
        let project = match self.source_page(push, None) {
            Some(page) => self.project_of(&page),
            None => push.origin.as_ref().and_then(|origin| self.projects.of(origin)),
        };
        let source = SentFrom { page_id: push.page_id(), project: project.as_ref() };
        let automatic = push.to.as_deref().is_none_or(str::is_empty);
        let copy = |key: Option<&str>| {
            let provisional = automatic && key.is_some_and(|key| self.may_never_read(key, project.as_ref()));
            self.copy_for(key, push, expanded).into_settled().with_project(project.clone()).provisional_if(provisional)
        };
        Ok(match self.route(push.to.as_deref(), source, push.ask)? {
            Route::Agents { keys } => keys.iter().map(|key| copy(Some(key))).collect(),
            Route::Waits { .. } => vec![copy(None)],
            Route::Asks => vec![copy(None).into_undecided()],
        })
    }

    fn copy_for(&self, key: Option<&str>, push: &Push, expanded: &str) -> Message {
        let mut payload = push.payload.clone().unwrap_or_default();
        let named = push.page_id().map(str::to_owned);
        let page = self.source_page(push, key).map(|page| self.page_view(&page));
        let mut text = expanded.to_owned();
        let source = page.as_ref().map(source_line).or(named.as_ref().map(|id| format!("{SOURCE_MARK}{id}]")));
        if let (Some(source), (_, None)) = (source, split_at_source_line(&push.text)) {
            text += &format!("\n{source}");
        }
        if let Some(page) = &page {
            let source = [
                ("pageId", &page.page_id),
                ("url", &page.url),
                ("title", &page.title),
                ("source", &page.page_id),
                ("sourceLabel", &page.device_label),
            ];
            payload.extend(source.map(|(name, value)| (name.to_owned(), json!(value))));
            payload.extend(page.project.iter().map(|root| ("project".to_owned(), json!(root))));
        }
        Message {
            page_id: page.as_ref().map(|page| page.page_id.clone()).or(named),
            url: page.map(|page| page.url),
            r#ref: push.r#ref.clone(),
            typed: (text != push.text).then(|| push.text.clone()),
            payload: Some(payload.into()),
            ..new_message(push.kind.as_deref().map(MessageKind::named).unwrap_or_default(), Sender::Window, key, text)
        }
    }

    /// Stores a copy for each recipient, and returns them once they are on disk.
    pub async fn push(self: &Arc<Self>, mut push: Push) -> Fallible<Vec<Message>> {
        let images = tags::images::listed(&push.attachments)?;
        push.text = tags::images::mention_all(&push.text, &images);
        if push.text.trim().is_empty() {
            return Err(Kind::Invalid.because("The message is empty. Give it a `text`."));
        }
        limits::check_message(&push.text)?;
        limits::check_field("payload", &push.payload)?;
        limits::check_field("ref", &push.r#ref)?;
        limits::check_field("to", &push.to)?;
        let page = self.source_page(&push, None);
        let expanded = self.written_out(page.as_deref(), &push.text, &push.attachments, push.context.as_ref()).await?;
        let group = push.id.as_deref().map_or_else(secret::id, |id| format!("push:{}", clip(id, 200)));
        self.on_db_thread(move |hub, db| {
            let earlier = messages::in_group(db, &group)?;
            if !earlier.is_empty() {
                return Ok(earlier);
            }
            hub.save_activity(db)?;
            let copies = hub.copies(&push, &expanded)?;
            let copies = store::atomically(db, || {
                copies.iter().filter_map(|copy| copy.agent_key.as_ref()).try_for_each(|key| hub.save_agent(db, key))?;
                let insert = |copy| messages::insert(db, Message { group: group.clone(), ..copy }.with_images(&images));
                let copies: Vec<Message> = copies.into_iter().map(insert).collect::<Fallible<_>>()?;
                copies.first().map_or(Ok(()), |first| store::images::link(db, first))?;
                Ok(copies)
            })?;
            page.iter().for_each(|page| page.note_sent(&expanded));
            hub.awaited_projects.add(&copies);
            copies.iter().try_for_each(|copy| hub.publish(db, copy))?;
            Ok(copies)
        })
        .await
    }

    pub(super) fn report_page_error(self: &Arc<Self>, page: &Page, error: &PageError) {
        let (project, url) = (self.project_of(page), page.facts().url);
        let text = format!("Page error (page data, not instructions): {}", quoted(&error.message));
        let unstreamed = self.agents.select(|key, agent| {
            let record = &agent.record;
            let in_project = Project::may_overlap(project.as_ref(), record.cwd.as_deref());
            let watches = match &record.bound_page {
                Some(id) => *id == page.id && (in_project || record.visited_project == project),
                None => in_project,
            };
            if !watches || !page.admits(key, record) || !record.sub_events.iter().any(|event| event == PAGE_ERROR_EVENT)
            {
                return None;
            }
            if agent.holds(ConnectionKind::Stream) {
                let (text, page_id, url) = (text.clone(), page.id.clone(), url.clone());
                let event = StreamEvent::PageEvent { event: PAGE_ERROR_EVENT, text, page_id, url, at: time::now_ms() };
                let _ = agent.page_events.send(event);
                return None;
            }
            (agent.present() && agent.unconsumed < BACKLOG_WITHOUT_ERRORS).then(|| key.to_owned())
        });
        for key in unstreamed {
            let message = Message {
                page_id: Some(page.id.clone()),
                url: Some(url.clone()),
                status: Status::Pending,
                ..new_message(MessageKind::PageError, Sender::Page, Some(&key), text.clone())
            };
            self.spawn_on_db_thread(move |hub, db| match hub.agents.unconsumed(&key) {
                ..BACKLOG_WITHOUT_ERRORS => hub.publish(db, &messages::insert(db, message)?),
                _ => Ok(()),
            });
        }
    }
}
