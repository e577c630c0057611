//! Reading a project's conversations back.

use super::stored_form;
use crate::{
    fault::{Fallible, Fault, Kind},
    hub::{Hub, turns::conversation_key},
    project::Project,
    protocol::{ConversationList, HistoryPage, StoredTurn, TurnList},
    store::{
        conversations::{self, Spans},
        turns,
    },
};

const MOST_TURNS: usize = 200;

pub(super) fn unknown_conversation() -> Fault {
    Kind::NotFound.because("This project has no such conversation. Choose one from its list.")
}

pub async fn list(hub: &Hub, project: Project, words: String) -> Fallible<ConversationList> {
    let in_project = hub.conversation_filter(Some(project.clone()));
    let found = hub.store.scan(move |db| conversations::list(db, &Spans::of(db, &project)?, in_project, &words));
    Ok(ConversationList { conversations: found.await? })
}

/// Without an id, of the current conversation.
pub async fn page(hub: &Hub, project: Project, id: Option<String>, before: i64, limit: u32) -> Fallible<HistoryPage> {
    let in_project = hub.conversation_filter(Some(project.clone()));
    let read = hub.store.scan(move |db| {
        let spans = Spans::of(db, &project)?;
        let id = id.unwrap_or_else(|| spans.current().into());
        if !spans.has(&id) {
            return Err(unknown_conversation());
        }
        conversations::page(db, (spans, id), in_project, before, limit)
    });
    read.await.map(|(messages, more)| HistoryPage { messages, more })
}

pub async fn turns_of(hub: &Hub, message_ids: Vec<String>) -> Fallible<TurnList> {
    if message_ids.len() > MOST_TURNS {
        return Err(Kind::TooLarge.because(format!("`messages` may name {MOST_TURNS} at most. Ask in parts.")));
    }
    let read = hub.store.scan(move |db| {
        let mut turns = turns::of_messages(db, &message_ids)?;
        for StoredTurn { turn, items } in &mut turns {
            stored_form::fill_page_calls(items, &turns::logged_calls(db, &conversation_key(&turn.project), turn)?);
        }
        Ok(TurnList { turns })
    });
    read.await
}
