//! Tells pages of the open cards, so that the human sees that a question waits.
//!
//! A card counts on the page that it is about. While that page is closed, or if there is none, the card counts on every
//! open page of the agent's project.

use std::sync::Arc;

use crate::{
    hub::{Hub, page::Page},
    project::Project,
    protocol::{Card, Question, ToPage},
    text::clip,
};

impl Hub {
    /// Call after a page has come or gone: its cards then move from, or to, the other pages.
    pub fn show_cards(&self, page_id: &str, show: bool) {
        let open = self.questions.list();
        let has_cards = open.iter().any(|question| question.page_id.as_deref() == Some(page_id));
        let pages = if has_cards { self.pages.of_human() } else { Vec::from_iter(self.page(page_id)) };
        pages.iter().for_each(|page| self.send_cards(page, &open, show && page.id == page_id));
    }

    /// `show` opens the window, on one page only.
    pub(super) fn show_change_of(&self, question: &Question, show: bool) {
        let open = self.questions.list();
        if let Some(page) = self.open_page_of(question) {
            return self.send_cards(&page, &open, show);
        }
        let last_used_first = self.page_views().into_iter().filter_map(|view| self.page(&view.page_id));
        for (rank, page) in last_used_first.filter(|page| page.live() && self.counts_on(question, page)).enumerate() {
            self.send_cards(&page, &open, show && rank == 0);
        }
    }

    /// A page arms its picker once per question, so one that the human cancelled is withdrawn first.
    pub fn rearm_picker(&self, page_id: &str, question: &Question) {
        let Some(page) = self.page(page_id) else { return };
        let count = self.count_on(&page, &self.questions.list());
        send(&page, count, false, None);
        send(&page, count, false, Some(question));
    }

    fn open_page_of(&self, question: &Question) -> Option<Arc<Page>> {
        self.page(question.page_id.as_ref()?).filter(|page| page.live())
    }

    fn counts_on(&self, question: &Question, page: &Page) -> bool {
        match (self.open_page_of(question), &question.agent_key) {
            (Some(own), _) => own.id == page.id,
            (None, Some(key)) => Project::may_overlap(self.project_of(page).as_ref(), self.agent(key).cwd.as_deref()),
            (None, None) => false,
        }
    }

    fn count_on(&self, page: &Page, open: &[Question]) -> usize {
        open.iter().filter(|question| self.counts_on(question, page)).count()
    }

    /// Also arms the page's picker, for the first of its own cards that wants a pick.
    fn send_cards(&self, page: &Page, open: &[Question], show: bool) {
        let pick =
            open.iter().find(|question| question.card == Card::Pick && question.page_id.as_ref() == Some(&page.id));
        send(page, self.count_on(page, open), show && pick.is_none(), pick);
    }
}

fn send(page: &Page, count: usize, show: bool, pick: Option<&Question>) {
    if let Some(to_page) = page.sender() {
        let pick = pick.map(|question| (question.id.clone(), clip(&question.prompt, 200)));
        to_page.send(ToPage::Cards { count, show, pick });
    }
}
