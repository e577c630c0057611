//! Credentials. The role comes from the credential alone.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use anyhow::Context;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::{sync::watch, time::Instant};
use tokio_util::sync::CancellationToken;

use super::Hub;
use crate::{
    data_dir::{Credential, DataDir},
    fault::{Fallible, Kind},
    project::Project,
    protocol::{AgentKind, SignIn},
    secret::{self, digest},
    store::{Db, records},
    text::clip,
    time,
};

const CODE_LIFE: Duration = Duration::from_secs(10 * 60);
const OPEN_PAIRINGS: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Owner,
    Human,
    Agent,
}

#[derive(Clone)]
pub struct Caller {
    pub role: Role,
    /// A task's or a conversation's token speaks for this agent alone.
    pub only_agent: Option<String>,
    pub sign_in: Option<SignIn>,
    /// Fires when the credential stops being valid, to end what it opened.
    pub revoked: CancellationToken,
    /// For a conversation's token: fires when it is first presented.
    first_use: Option<CancellationToken>,
}

impl Caller {
    fn new(role: Role) -> Self {
        Self { role, only_agent: None, sign_in: None, revoked: CancellationToken::new(), first_use: None }
    }

    pub fn is_conversation(&self) -> bool {
        self.first_use.is_some()
    }
}

/// What an unused sign-in link allows.
struct Code {
    expires: Instant,
    /// A browser holds a token for each loopback name. They share one sign-in, so signing out ends them all.
    joins: Option<SignIn>,
}

/// A signed-out cockpit that shows `code`, for the human to confirm elsewhere.
struct Pairing {
    code: String,
    expires: Instant,
    confirmed: watch::Sender<bool>,
}

pub struct Auth {
    owner_key: String,
    agent_token: Mutex<String>,
    /// By the token's digest, so that neither the database nor a lookup's timing gives a token away.
    callers: Mutex<HashMap<String, Caller>>,
    codes: Mutex<HashMap<String, Code>>,
    pairings: Mutex<HashMap<String, Pairing>>,
}

impl Auth {
    pub(super) fn open(data: &DataDir) -> anyhow::Result<Self> {
        let read =
            |which| data.credential(which).map_or_else(|| data.renew(which), Ok).with_context(|| data.unwritable());
        let (owner_key, agent_token) = (read(Credential::Owner)?, read(Credential::Agent)?);
        let callers = [(&owner_key, Role::Owner), (&agent_token, Role::Agent)];
        Ok(Self {
            callers: Mutex::new(callers.map(|(token, role)| (digest(&[token]), Caller::new(role))).into()),
            owner_key,
            agent_token: Mutex::new(agent_token),
            codes: Default::default(),
            pairings: Default::default(),
        })
    }

    pub(super) fn load(&self, db: &Db) -> Fallible<()> {
        for (hash, sign_in) in records::sign_ins(db)? {
            self.callers.lock().insert(hash, Caller { sign_in: Some(sign_in), ..Caller::new(Role::Human) });
        }
        Ok(())
    }

    pub fn identify(&self, token: &str) -> Option<Caller> {
        let caller = self.callers.lock().get(&digest(&[token])).cloned()?;
        caller.first_use.iter().for_each(CancellationToken::cancel);
        Some(caller)
    }

    pub fn agent_token(&self) -> String {
        self.agent_token.lock().clone()
    }

    /// A value that only this data directory can make, and makes again after a restart.
    pub fn seal(&self, purpose: &str, subject: &str) -> String {
        digest(&[purpose, subject, &self.owner_key])
    }

    fn forget(&self, hash: &str) {
        if let Some(caller) = self.callers.lock().remove(hash) {
            caller.revoked.cancel();
        }
    }

    pub fn replace_agent_token(&self, token: String) {
        self.callers.lock().insert(digest(&[&token]), Caller::new(Role::Agent));
        let old = std::mem::replace(&mut *self.agent_token.lock(), token);
        self.forget(&digest(&[&old]));
    }

    pub fn new_code(&self) -> String {
        self.new_code_joining(None)
    }

    pub fn new_code_joining(&self, joins: Option<SignIn>) -> String {
        let code = secret::token();
        let mut codes = self.codes.lock();
        codes.retain(|_, code| code.expires > Instant::now());
        codes.insert(digest(&[&code]), Code { expires: Instant::now() + CODE_LIFE, joins });
        code
    }

    fn spend_code(&self, code: &str) -> Fallible<Code> {
        self.codes.lock().remove(&digest(&[code])).filter(|code| code.expires > Instant::now()).ok_or_else(|| {
            Kind::SignInLinkSpent.because("This sign-in link is used or expired. Run `aiti open` for a new one.")
        })
    }

    /// Returns the short code to show, and the ticket with which to wait for its confirmation.
    pub fn start_pairing(&self) -> (String, String) {
        let code = format!("{}-{}", secret::random(4), secret::random(4)).to_uppercase();
        let ticket = secret::token();
        let mut pairings = self.pairings.lock();
        if pairings.len() >= OPEN_PAIRINGS {
            let oldest = pairings.values().map(|pairing| pairing.expires).min();
            pairings.retain(|_, pairing| Some(pairing.expires) != oldest);
        }
        let pairing =
            Pairing { code: code.clone(), expires: Instant::now() + CODE_LIFE, confirmed: watch::Sender::new(false) };
        pairings.insert(digest(&[&ticket]), pairing);
        (code, ticket)
    }

    pub fn confirm_pairing(&self, code: &str) -> Fallible<()> {
        let letters = |text: &str| text.to_uppercase().replace(|letter: char| !letter.is_alphanumeric(), "");
        let pairings = self.pairings.lock();
        let found = pairings
            .values()
            .find(|pairing| pairing.expires > Instant::now() && letters(&pairing.code) == letters(code));
        let pairing = found.ok_or_else(|| {
            Kind::UnknownPairingCode.because("No cockpit shows that code now. Type the code that it shows.")
        })?;
        pairing.confirmed.send_replace(true);
        Ok(())
    }

    /// A sign-in code, once the pairing is confirmed.
    pub async fn await_pairing(&self, ticket: &str, patience: Duration) -> Fallible<Option<String>> {
        let hash = digest(&[ticket]);
        let expired = || Kind::Unauthorized.because("This pairing has expired. Start another.");
        let mut confirmed = {
            let pairings = self.pairings.lock();
            pairings
                .get(&hash)
                .filter(|pairing| pairing.expires > Instant::now())
                .ok_or_else(expired)?
                .confirmed
                .subscribe()
        };
        if !matches!(tokio::time::timeout(patience, confirmed.wait_for(|yes| *yes)).await, Ok(Ok(_))) {
            return Ok(None);
        }
        self.pairings.lock().remove(&hash).ok_or_else(expired)?;
        Ok(Some(self.new_code()))
    }

    pub fn any_task(&self) -> bool {
        self.callers.lock().values().any(|caller| caller.only_agent.is_some() && !caller.is_conversation())
    }

    pub fn sign_ins(&self) -> Vec<SignIn> {
        let mut all: Vec<_> = self.callers.lock().values().filter_map(|caller| caller.sign_in.clone()).collect();
        all.sort_by(|one, other| (&one.at, &one.id).cmp(&(&other.at, &other.id)));
        all.dedup_by(|one, other| one.id == other.id);
        all
    }
}

/// An agent token that speaks for one task or conversation, and is void once dropped.
pub struct LentToken {
    hub: Arc<Hub>,
    /// The key of the agent that it speaks for.
    key: String,
    pub token: String,
}

impl Drop for LentToken {
    fn drop(&mut self) {
        self.hub.auth.forget(&digest(&[&self.token]));
        self.hub.close_pages_opened_by(&self.key, "the agent that opened it has ended");
    }
}

impl Hub {
    pub fn lend_task_token(self: &Arc<Self>, task_id: &str, project: &Project, page_id: Option<&str>) -> LentToken {
        // The cockpit starts a task on a page, under an id of aiti's. Any other id may be another project's too.
        let own_name = || format!("{}-{task_id}", &digest(&[project.as_str(), task_id])[..8]);
        let key = super::agents::key("task", &page_id.map_or_else(own_name, |_| task_id.into()));
        // Derived, so that the next bridge can lend the same token to a task that outlives this one.
        let token = self.auth.seal("task token", &format!("{project}\n{task_id}"));
        self.update_agent(&key, |record| {
            record.kind = AgentKind::Task;
            (record.cwd, record.bound_page) = (Some(project.to_string()), page_id.map(Into::into));
            record.last_page = None;
        });
        self.auth
            .callers
            .lock()
            .insert(digest(&[&token]), Caller { only_agent: Some(key.clone()), ..Caller::new(Role::Agent) });
        LentToken { hub: self.clone(), key, token }
    }

    /// `first_use` fires when the token is first presented.
    pub fn lend_conversation_token(self: &Arc<Self>, key: String, first_use: CancellationToken) -> LentToken {
        let token = secret::token();
        let caller = Caller { only_agent: Some(key.clone()), first_use: Some(first_use), ..Caller::new(Role::Agent) };
        self.auth.callers.lock().insert(digest(&[&token]), caller);
        LentToken { hub: self.clone(), key, token }
    }

    pub async fn sign_in(self: &Arc<Self>, code: &str, user_agent: &str) -> Fallible<String> {
        let Code { joins, .. } = self.auth.spend_code(code)?;
        let token = secret::token();
        let hash = digest(&[&token]);
        let sign_in = joins.unwrap_or_else(|| SignIn {
            id: secret::id(),
            label: clip(&super::device::browser_label(user_agent), 100),
            at: time::now_iso(),
        });
        self.on_db_thread(move |hub, db| {
            records::put_sign_in(db, &hash, &sign_in)?;
            hub.auth.callers.lock().insert(hash, Caller { sign_in: Some(sign_in), ..Caller::new(Role::Human) });
            Ok(token)
        })
        .await
    }

    /// Spends a link in a cockpit that is signed in already, and so adds no sign-in.
    pub async fn keep_sign_in(self: &Arc<Self>, code: &str, held: SignIn) -> Fallible<()> {
        let Some(joined) = self.auth.spend_code(code)?.joins else { return Ok(()) };
        self.on_db_thread(move |hub, db| {
            let all = records::sign_ins(db)?;
            for (hash, _) in all.into_iter().filter(|(_, sign_in)| sign_in.id == held.id) {
                records::put_sign_in(db, &hash, &joined)?;
                hub.auth.callers.lock().entry(hash).and_modify(|caller| caller.sign_in = Some(joined.clone()));
            }
            Ok(())
        })
        .await
    }

    /// Revokes one sign-in, or all of them along with every unused link. Returns how many.
    pub async fn sign_out(self: &Arc<Self>, id: Option<String>) -> Fallible<usize> {
        self.on_db_thread(move |hub, db| {
            if id.is_none() {
                hub.auth.codes.lock().clear();
                hub.auth.pairings.lock().clear();
            }
            hub.auth.codes.lock().retain(|_, code| code.joins.as_ref().map(|sign_in| &sign_in.id) != id.as_ref());
            let mut chosen = records::sign_ins(db)?;
            chosen.retain(|(_, sign_in)| id.as_ref().is_none_or(|id| *id == sign_in.id));
            for (hash, _) in &chosen {
                records::delete_sign_in(db, hash)?;
                hub.auth.forget(hash);
            }
            Ok(chosen.iter().map(|(_, sign_in)| &sign_in.id).collect::<HashSet<_>>().len())
        })
        .await
    }
}
