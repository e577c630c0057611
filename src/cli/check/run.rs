//! `aiti check run`: replays checks side by side, in a browser and a hub that last as long as the command.

use std::{
    io::IsTerminal,
    path::{Path, PathBuf},
    process::ExitCode,
    time::Instant,
};

use anyhow::{Context, bail, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use crossterm::style::Stylize;
use futures_util::{StreamExt, stream};
use serde_json::json;
use url::Url;

use super::{EXIT_CODE_WHEN_UNKNOWN, app, no_checks, say, write_file};
use crate::{
    browser::{BridgeAddresses, Browser},
    checks::{Folder, Outcome, Plan, Replayer, Secrets, Verdict, junit},
    client::BridgeLocator,
    data_dir::DataDir,
    fault::Fallible,
    hub::{Hub, agent_state::ConnectionKind, agents},
    net, secret,
    text::printable,
};

/// The browser has 10 tabs, and a check's page may open one more.
const MOST_JOBS: u8 = 8;

#[derive(clap::Args)]
pub struct Args {
    /// The checks to run [default: all]
    names: Vec<String>,
    /// The app's address [default: that of COMMAND]
    #[arg(long, env = "AITI_CHECK_URL", value_name = "BASE", value_parser = net::web_url)]
    url: Option<Url>,
    /// Print the outcomes as JSON
    #[arg(long)]
    json: bool,
    /// Also write the outcomes as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Where pictures of failures go [default: a new temporary folder]
    #[arg(long, value_name = "DIR")]
    pictures: Option<PathBuf>,
    /// How many checks run at once [default: the number of cores, from 2 to 8]
    #[arg(long, short, value_parser = clap::value_parser!(u8).range(1..=i64::from(MOST_JOBS)))]
    jobs: Option<u8>,
    /// The command that starts the app, such as `npm run dev`
    #[arg(last = true)]
    command: Vec<String>,
}

pub async fn run(args: Args, folder: &Folder, locator: &BridgeLocator) -> anyhow::Result<ExitCode> {
    // A report of an earlier run must not stand for one that ends early.
    if let Some(path) = &args.junit {
        write_file(path, "")?;
    }
    let mut names = if args.names.is_empty() { folder.names() } else { args.names.clone() };
    names.sort();
    names.dedup();
    ensure!(!names.is_empty(), no_checks(folder));
    let plans: Vec<_> = names.into_iter().map(|name| (folder.plan(&name), name)).collect();
    let (secrets, output, began) = (Secrets::from_environment(), app::Output::new(), Instant::now());
    let replay = async |base: Url| replay_all(&plans, &base, &args, &secrets, locator).await;
    let outcomes = match (args.url.clone(), args.command.as_slice()) {
        (Some(url), []) => replay(url).await,
        (None, []) => {
            let advice = "Say where the app is: `--url http://localhost:3000`, or the command that starts it, as in `-- npm run dev`.";
            let broken = plans.iter().filter_map(|(plan, _)| Some(format!("{}\n", plan.as_ref().err()?)));
            bail!("{}{advice}", broken.collect::<String>())
        }
        (url, words) => app::with_app(words, url, &output, replay).await,
    };
    let all_pass = outcomes.as_ref().is_ok_and(|all| all.iter().all(|outcome| outcome.verdict == Verdict::Pass));
    if let Some(tail) = output.lock().tail().filter(|_| !all_pass) {
        eprintln!("\n{}", printable(&secrets.mask(&tail)));
    }
    conclude(outcomes?, &args, began.elapsed().as_millis() as u64)
}

async fn replay_all(
    plans: &[(Fallible<Plan>, String)],
    base: &Url,
    args: &Args,
    secrets: &Secrets,
    locator: &BridgeLocator,
) -> anyhow::Result<Vec<Outcome>> {
    let scratch = tempfile::Builder::new().prefix("aiti-check-").tempdir().context("Cannot make a temporary folder")?;
    let data = DataDir::new(Some(scratch.path().into()))?;
    let hub = Hub::open(data).await?;
    // The user's own bridge stays closed to this browser too.
    let port = locator.data.address().and_then(|address| Url::parse(&address.url).ok()?.port());
    let bridge = BridgeAddresses { port: port.filter(|port| Some(*port) != base.port()), public_url: None };
    let browser = Browser::new(hub.clone(), scratch.path().join("browser"), bridge);
    let opener = agents::key("aiti-check", "run");
    let _present = hub.hold(&opener, ConnectionKind::Slot);
    let replayer = Replayer { hub: &hub, browser: &browser, opener: &opener, base, copy: None, secrets };

    let cores = std::thread::available_parallelism().map_or(2, usize::from);
    let jobs = args.jobs.map_or(cores.clamp(2, MOST_JOBS.into()), usize::from);
    let pictures = args
        .pictures
        .clone()
        .unwrap_or_else(|| std::env::temp_dir().join(format!("aiti-pictures-{}", secret::random(8))));
    let replays = stream::iter(plans).map(async |(plan, name)| match plan {
        Ok(plan) => replayer.run(plan).await,
        Err(fault) => Outcome::unknown(name, &fault.message),
    });
    let reported = replays.buffer_unordered(jobs).enumerate().map(|(index, mut outcome)| {
        save_picture(&mut outcome, &pictures);
        tell_progress(&outcome, &format!("[{}/{}]", index + 1, plans.len()), args.json);
        outcome
    });
    let outcomes = tokio::select! {
        outcomes = reported.collect() => Some(outcomes),
        _ = tokio::signal::ctrl_c() => None,
    };
    browser.close().await;
    outcomes.context("The run was interrupted.")
}

fn save_picture(outcome: &mut Outcome, folder: &Path) {
    let data = outcome.shot.as_ref().and_then(|shot| BASE64_STANDARD.decode(shot.data_url.split_once(',')?.1).ok());
    let path = folder.join(format!("{}.png", outcome.name));
    match data.map(|bytes| write_file(&path, bytes)) {
        Some(Ok(())) => outcome.picture = Some(path),
        Some(Err(error)) => outcome.evidence.push(format!("{error:#}")),
        None => {}
    }
}

/// With `--json`, standard output holds the JSON alone.
fn tell_progress(outcome: &Outcome, counter: &str, as_json: bool) {
    let Outcome { verdict, name, title, duration_ms, writes, .. } = outcome;
    let word = format!("{verdict:7}");
    let rest = format!("{name}  {title}  ({duration_ms} ms{})", if *writes { ", writes" } else { "" });
    if as_json {
        return eprintln!("{counter} {word} {}", printable(&rest));
    }
    let word = match verdict {
        _ if !std::io::stdout().is_terminal() || std::env::var_os("NO_COLOR").is_some() => word,
        Verdict::Pass => word.green().to_string(),
        Verdict::Fail => word.red().to_string(),
        Verdict::Unknown => word.yellow().to_string(),
    };
    let details: String = outcome.details().lines().map(|line| format!("\n    {line}")).collect();
    let _ = std::io::Write::write_all(&mut std::io::stdout(), format!("{counter} {word} ").as_bytes());
    say(rest + &details);
}

fn conclude(mut outcomes: Vec<Outcome>, args: &Args, duration_ms: u64) -> anyhow::Result<ExitCode> {
    outcomes.sort_by(|one, other| one.name.cmp(&other.name));
    let count = |verdict| outcomes.iter().filter(|outcome| outcome.verdict == verdict).count();
    let (passed, failed, unknown) = (count(Verdict::Pass), count(Verdict::Fail), count(Verdict::Unknown));
    let (verdict, code) = match (failed, unknown) {
        (0, 0) => (Verdict::Pass, ExitCode::SUCCESS),
        (0, _) => (Verdict::Unknown, EXIT_CODE_WHEN_UNKNOWN.into()),
        _ => (Verdict::Fail, ExitCode::FAILURE),
    };
    say(if args.json {
        let totals = json!({
            "verdict": verdict, "passed": passed, "failed": failed, "unknown": unknown, "durationMs": duration_ms, "checks": outcomes,
        });
        format!("{totals:#}")
    } else {
        format!("\n{passed} passed, {failed} failed, {unknown} unknown in {:.1} s", duration_ms as f64 / 1000.0)
    });
    if let Some(path) = &args.junit {
        write_file(path, junit::report(&outcomes, duration_ms))?;
    }
    Ok(code)
}
