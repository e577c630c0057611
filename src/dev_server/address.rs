//! Finds where a command serves its pages, among the ports on which its processes listen and those that it prints.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use tokio::{
    net::TcpStream,
    task::{JoinHandle, spawn_blocking},
    time::{Instant, sleep, timeout},
};
use url::Url;

use super::{
    PrintedAddresses,
    printed_address::Printed,
    probe::{Rank, probe},
};
use crate::process::sockets::{self, Listening};

/// Looking at every process's sockets is not free, so it slows down and then stops while nothing happens.
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
const WATCH_TIME: Duration = Duration::from_secs(10);
/// A port that was not printed may be a debugger's, so a printed one gets the first chance.
const UNPRINTED_DELAY: Duration = Duration::from_millis(500);
const FIRST_RETRY: Duration = Duration::from_millis(500);
const LONGEST_RETRY: Duration = Duration::from_secs(5);

/// How long a better server may still come up, before the first choice is made.
fn patience(rank: Rank) -> Duration {
    Duration::from_millis(match rank {
        Rank::Api => 4000,
        Rank::Doubtful => 1500,
        Rank::Page => 700,
        Rank::Announced | Rank::DevServer => 0,
    })
}

struct Candidate {
    url: Url,
    printed: Option<Printed>,
    since: Instant,
    rank: Option<Rank>,
    probing: Option<JoinHandle<Option<(Url, Rank)>>>,
    next_probe: Option<Instant>,
}

impl Candidate {
    fn new(url: Url, printed: Option<Printed>) -> Self {
        let since = Instant::now();
        let delay = if printed.is_some() { Duration::ZERO } else { UNPRINTED_DELAY };
        let rank = printed.as_ref().filter(|printed| printed.is_announced).map(|_| Rank::Announced);
        Self { url, printed, since, rank, probing: None, next_probe: Some(since + delay) }
    }

    async fn advance(&mut self, may_probe: bool) {
        if let Some(probing) = self.probing.take_if(|probing| probing.is_finished()) {
            match probing.await.ok().flatten() {
                Some((url, rank)) => (self.url, self.rank) = (url, Some(rank)),
                None => self.next_probe = Some(Instant::now() + self.since.elapsed().clamp(FIRST_RETRY, LONGEST_RETRY)),
            }
        }
        if may_probe && self.next_probe.take_if(|due| *due <= Instant::now()).is_some() {
            let is_announced = self.printed.as_ref().is_some_and(|printed| printed.is_announced);
            self.probing = Some(tokio::spawn(probe(self.url.clone(), is_announced)));
        }
    }
}

struct Choice {
    port: u16,
    url: Url,
    rank: Rank,
    at: Instant,
}

pub struct AddressFinder {
    run_id: String,
    printed: Arc<PrintedAddresses>,
    /// Other programs' ports. The command may name one, as the API that it calls or a port that it found taken.
    taken_before: HashSet<u16>,
    candidates: HashMap<u16, Candidate>,
    chosen: Option<Choice>,
}

fn url_of(socket: SocketAddr) -> Url {
    let host = if socket.ip().is_unspecified() { format!("localhost:{}", socket.port()) } else { socket.to_string() };
    Url::parse(&format!("http://{host}")).expect("a socket's address is a host and a port")
}

impl AddressFinder {
    /// Call before the command starts.
    pub fn new(run_id: &str, printed: Arc<PrintedAddresses>) -> Self {
        let taken_before = sockets::listening(run_id).iter().map(|socket| socket.address.port()).collect();
        Self { run_id: run_id.into(), printed, taken_before, candidates: HashMap::new(), chosen: None }
    }

    /// The first address, and on later calls each one that replaces it. `missed` resolves when the present one
    /// refuses a connection.
    pub async fn next(&mut self, missed: impl AsyncFn()) -> Url {
        let mut began = Instant::now();
        loop {
            self.look().await;
            if let Some(url) = self.choose() {
                return url;
            }
            let is_sure = self
                .chosen
                .as_ref()
                .is_some_and(|chosen| chosen.rank > Rank::Api && self.candidates.contains_key(&chosen.port));
            let is_resting = is_sure && began.elapsed() > WATCH_TIME;
            tokio::select! {
                () = sleep((began.elapsed() / 10).clamp(FIRST_PAUSE, LONGEST_PAUSE)), if !is_resting => {}
                () = self.printed.added.notified() => began = Instant::now(),
                () = missed() => began = Instant::now(),
            }
        }
    }

    async fn look(&mut self) {
        let run_id = self.run_id.clone();
        let mut listening = spawn_blocking(move || sockets::listening(&run_id)).await.unwrap_or_default();
        let printed = self.printed.all();
        if !listening.iter().any(|socket| socket.is_of_run) {
            // Docker holds its ports as another user, whose sockets are not listed.
            for port in printed.keys().filter(|port| !self.taken_before.contains(port)) {
                let address = SocketAddr::from((Ipv4Addr::LOCALHOST, *port));
                if timeout(FIRST_PAUSE, TcpStream::connect(address)).await.is_ok_and(|socket| socket.is_ok()) {
                    listening.push(Listening { address, is_of_run: false });
                }
            }
        }
        let mut present = HashMap::new();
        for socket in &listening {
            let port = socket.address.port();
            let printed = printed.get(&port).cloned();
            // A container's port is not held by a process of the command.
            if socket.is_of_run || (printed.is_some() && !self.taken_before.contains(&port)) {
                let url = printed.as_ref().map_or_else(|| url_of(socket.address), |printed| printed.url.clone());
                let known = self.candidates.remove(&port).filter(|known| known.printed == printed);
                present.entry(port).or_insert_with(|| known.unwrap_or_else(|| Candidate::new(url, printed)));
            }
        }
        self.candidates = present;
        let has_dev_server = self.candidates.values().any(|candidate| candidate.rank >= Some(Rank::Announced));
        for candidate in self.candidates.values_mut() {
            candidate.advance(candidate.printed.is_some() || !has_dev_server).await;
        }
    }

    fn choose(&mut self) -> Option<Url> {
        if let Some(chosen) = &mut self.chosen {
            chosen.rank = self.candidates.get(&chosen.port).and_then(|present| present.rank).unwrap_or(chosen.rank);
        }
        let ranked = self.candidates.iter().filter_map(|(port, candidate)| Some((*port, candidate, candidate.rank?)));
        // Of two dev servers, the chosen one stays.
        let (port, best, rank) = ranked.max_by_key(|(port, candidate, rank)| {
            let is_chosen = self.chosen.as_ref().is_some_and(|chosen| chosen.port == *port);
            ((*rank).min(Rank::Announced), is_chosen, *rank, candidate.printed.is_some(), Reverse(*port))
        })?;
        let takes_over = match &self.chosen {
            None => best.since.elapsed() >= patience(rank),
            Some(chosen) if self.candidates.contains_key(&chosen.port) => match chosen.port == port {
                true => chosen.url != best.url,
                false => rank > chosen.rank,
            },
            // A server has moved if its like is new. One that ran beside it must not take its place during a restart.
            Some(chosen) => rank >= chosen.rank.min(Rank::Announced) && best.since > chosen.at,
        };
        let url = takes_over.then(|| best.url.clone())?;
        self.chosen = Some(Choice { port, url: url.clone(), rank, at: Instant::now() });
        Some(url)
    }
}
