//! `aiti open`

use std::process::ExitCode;

use reqwest::Method;
use serde_json::json;

use super::say;
use crate::client::{self, Place};

#[derive(clap::Args)]
pub struct Args {
    /// The short code that a signed-out cockpit shows
    code: Option<String>,
    /// Print the single-use link without opening it
    #[arg(long)]
    print: bool,
}

pub fn browse(link: &str) {
    if webbrowser::open(link).is_err() {
        eprintln!("No browser could be opened. Open the link above yourself.");
    }
}

pub async fn run(args: Args, place: Place) -> anyhow::Result<ExitCode> {
    let bridge = place.join_or_start().await?;
    if let Some(code) = args.code {
        client::json(bridge.owner(Method::POST, "/bridge/pair/confirm").json(&json!({ "code": code }))).await?;
        say("That cockpit is signed in.");
        return Ok(ExitCode::SUCCESS);
    }
    let answer = client::json(bridge.owner(Method::POST, "/bridge/login/code")).await?;
    let link = answer["link"].as_str().unwrap_or_default();
    say(link);
    if !args.print {
        browse(link);
    }
    Ok(ExitCode::SUCCESS)
}
