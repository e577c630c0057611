//! What cockpits see of conversations. Each socket reads the changes at its own pace, so a flood of updates becomes a
//! few frames and no socket falls behind.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{
    sync::{mpsc, watch},
    time::{Instant, sleep_until},
};

use super::{live_turn::LiveTurn, transcript::Cursor};
use crate::{
    project::Project,
    protocol::{ConversationView, ToCockpit, TurnUpdate},
};

/// About one frame of a screen. The first change after a pause goes out at once.
const UPDATE_GAP: Duration = Duration::from_millis(16);

#[derive(Default)]
struct Turns {
    /// Those that can still change.
    open: Vec<Weak<LiveTurn>>,
    feeds: Vec<mpsc::UnboundedSender<Arc<LiveTurn>>>,
}

/// The present state of all conversations, which runners write and feeds read.
#[derive(Clone, Default)]
pub(super) struct Board {
    views: watch::Sender<BTreeMap<Project, ConversationView>>,
    turns: Arc<Mutex<Turns>>,
    turns_changed: watch::Sender<()>,
}

impl Board {
    pub fn views(&self) -> Vec<ConversationView> {
        self.views.borrow().values().cloned().collect()
    }

    pub fn add_view(&self, view: ConversationView) {
        self.views.send_modify(|views| drop(views.insert(view.project.clone(), view)));
    }

    pub fn change_view(&self, project: &Project, change: impl FnOnce(&mut ConversationView)) {
        self.views.send_if_modified(|views| {
            views.get_mut(project).is_some_and(|view| {
                let before = view.clone();
                change(view);
                *view != before
            })
        });
    }

    pub fn add_turn(&self, turn: &Arc<LiveTurn>) {
        let mut turns = self.turns.lock();
        turns.open.retain(|turn| turn.strong_count() > 0);
        turns.open.push(Arc::downgrade(turn));
        turns.feeds.retain(|feed| feed.send(turn.clone()).is_ok());
        self.note_turn_changed();
    }

    pub fn note_turn_changed(&self) {
        self.turns_changed.send_replace(());
    }

    pub fn feed(&self) -> Feed {
        let (mut views, mut turns_changed) = (self.views.subscribe(), self.turns_changed.subscribe());
        views.mark_changed();
        turns_changed.mark_changed();
        let (sender, begun) = mpsc::unbounded_channel();
        let mut turns = self.turns.lock();
        turns.feeds.retain(|feed| !feed.is_closed());
        turns.feeds.push(sender);
        let followed = turns.open.iter().filter_map(Weak::upgrade).map(|turn| {
            let header = turn.header();
            Followed { stored_as_of: header.ended_at.map(|_| header.updated_at), turn, cursor: Cursor::default() }
        });
        let followed = followed.collect();
        Feed { views, turns_changed, begun, followed, due: VecDeque::new(), next_update: Instant::now() }
    }
}

struct Followed {
    turn: Arc<LiveTurn>,
    cursor: Cursor,
    /// For a turn that had ended when the cockpit joined: the history has it, unless the agent adds to it.
    stored_as_of: Option<i64>,
}

/// One cockpit's frames.
pub struct Feed {
    views: watch::Receiver<BTreeMap<Project, ConversationView>>,
    turns_changed: watch::Receiver<()>,
    begun: mpsc::UnboundedReceiver<Arc<LiveTurn>>,
    followed: Vec<Followed>,
    due: VecDeque<TurnUpdate>,
    next_update: Instant,
}

impl Feed {
    /// Loses nothing when it is cancelled. `None` once the bridge has no conversations any more.
    pub async fn next(&mut self) -> Option<ToCockpit> {
        loop {
            if let Some(update) = self.due.pop_front() {
                return Some(ToCockpit::Turn { update: Box::new(update) });
            }
            let turns_changed = async {
                if self.next_update > Instant::now() {
                    sleep_until(self.next_update).await;
                }
                self.turns_changed.changed().await
            };
            tokio::select! {
                biased;
                changed = turns_changed => changed.ok().map(|()| self.collect_updates())?,
                changed = self.views.changed() => {
                    changed.ok()?;
                    let conversations = self.views.borrow_and_update().values().cloned().collect();
                    return Some(ToCockpit::Conversations { conversations });
                }
            }
        }
    }

    fn collect_updates(&mut self) {
        while let Ok(turn) = self.begun.try_recv() {
            self.followed.push(Followed { turn, cursor: Cursor::default(), stored_as_of: None });
        }
        self.followed.retain_mut(|Followed { turn, cursor, stored_as_of }| {
            // Asked first, so that a change just before the closing is still read.
            let is_closed = turn.is_closed();
            if *stored_as_of != Some(turn.header().updated_at) {
                self.due.extend(turn.update_for(cursor));
            }
            !is_closed
        });
        if !self.due.is_empty() {
            self.next_update = Instant::now() + UPDATE_GAP;
        }
    }
}
