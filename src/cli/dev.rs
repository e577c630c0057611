//! `aiti dev`: starts a dev server, proxies it, and keeps its output for agents.

use std::{
    convert::Infallible,
    ffi::OsString,
    path::Path,
    process::ExitCode,
    sync::{Arc, mpsc},
    time::Duration,
};

use tokio::time::{sleep, timeout};
use url::Url;

use super::{
    proxy::{Options, Prepared},
    say,
};
use crate::{
    client::BridgeLocator,
    dev_server::{AddressFinder, Collector, PrintedAddresses, SERVER_VARIABLES},
    process::{NotOnPath, TerminalCommand},
    project::Project,
    proxy::Upstream,
    secret,
    text::{explain, printable},
};

const HINT_AFTER: Duration = Duration::from_secs(20);
/// How long the address of `--url` gets to come up before the app is offered anyway.
const START_TIME: Duration = Duration::from_secs(5);
const START_CHECK_INTERVAL: Duration = Duration::from_millis(50);
/// As a shell's.
const EXIT_CODE_WHEN_NOT_FOUND: u8 = 127;

#[derive(clap::Args)]
pub struct Args {
    /// The dev server's address [default: found from its output and its sockets]
    #[arg(long, value_parser = Upstream::parse_url)]
    url: Option<Url>,
    #[command(flatten)]
    options: Options,
    /// The command that starts the dev server, such as `npm run dev`
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub async fn run(Args { url, options, command }: Args, locator: BridgeLocator) -> anyhow::Result<ExitCode> {
    if let Some(url) = &url {
        options.check_port(&options.upstream(url.clone())?)?;
    }
    let mut prepared = options.prepare(locator.clone()).await?;
    let collector = Collector::start(locator, Project::new(&prepared.root));
    prepared.follow_logs(&collector);
    let (run_id, printed) = (secret::id(), Arc::<PrintedAddresses>::default());
    let finder = AddressFinder::new(&run_id, printed.clone());
    let (intake, (enter_pressed, enter_presses)) = (collector.intake(), mpsc::sync_channel(1));
    let running = TerminalCommand { words: &command, run_id: &run_id, defaults: &SERVER_VARIABLES }.run(
        move |output| intake.add_and_show(output, |line| printed.read(line)),
        move |keys| {
            if keys.contains(&b'\r') || keys.contains(&b'\n') {
                let _ = enter_pressed.try_send(());
            }
        },
    );
    let bridge = prepared.bridge.clone();
    // An early return ends this process, and with it the command's.
    let exit = tokio::select! {
        exit = running => exit,
        Err(error) = serve(prepared, url, finder, enter_presses) => Err(error),
        never = bridge.keep_running() => match never {},
    };
    collector.finish().await;
    match exit {
        Err(error) if error.is::<NotOnPath>() => {
            let advice = advice_when_not_found(&command[0].to_string_lossy());
            eprintln!("aiti: {} {advice}", printable(&explain(&error)));
            Ok(EXIT_CODE_WHEN_NOT_FOUND.into())
        }
        exit => Ok(exit?.into()),
    }
}

fn advice_when_not_found(program: &str) -> &'static str {
    if Path::new(program).is_file() {
        "A file of that name is here: give its interpreter first, or make it executable and give its path."
    } else if program.contains('=') {
        "Set variables before aiti, as in `PORT=3000 aiti dev -- npm run dev`."
    } else if program.contains(' ') {
        "Give the program and its arguments as separate words, as in `aiti dev -- npm run dev`."
    } else {
        "Install it, or start it through its package manager, as in `aiti dev -- npm run dev`."
    }
}

async fn serve(
    prepared: Prepared,
    given: Option<Url>,
    mut finder: AddressFinder,
    enter_presses: mpsc::Receiver<()>,
) -> anyhow::Result<Infallible> {
    let options = prepared.options.clone();
    let upstream = options.upstream(match given.clone() {
        Some(url) => url,
        None => first_address(&mut finder).await,
    })?;
    if given.is_some() {
        let comes_up = async {
            while !upstream.is_up().await {
                sleep(START_CHECK_INTERVAL).await;
            }
        };
        let _ = timeout(START_TIME, comes_up).await;
    }
    let open = prepared.open(upstream).await?;
    let proxy = open.proxy.clone();
    let follow_moves = async {
        loop {
            let present = proxy.upstream();
            let moved = options.upstream(finder.next(async || present.missed.notified().await).await)?;
            say(format!("Server:   {} (the app's address stays)", moved.origin()));
            proxy.set_upstream(moved);
        }
    };
    tokio::select! {
        failure = open.serve(enter_presses.into_iter()) => failure,
        failure = follow_moves, if given.is_none() => failure,
    }
}

async fn first_address(finder: &mut AddressFinder) -> Url {
    let mut found = std::pin::pin!(finder.next(async || std::future::pending().await));
    if let Ok(url) = timeout(HINT_AFTER, &mut found).await {
        return url;
    }
    eprintln!("aiti: The command serves nothing yet. If its server is up, name it with `aiti dev --url URL`.");
    found.await
}
