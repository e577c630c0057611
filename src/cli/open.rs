//! `aiti open`

use std::process::ExitCode;

use reqwest::Method;
use serde_json::json;

use super::tell;
use crate::{
    client::{self, BridgeLocator},
    protocol::SignInCode,
};

#[derive(clap::Args)]
pub struct Args {
    /// The short code that a signed-out cockpit shows
    code: Option<String>,
    /// Print the single-use link without opening it
    #[arg(long)]
    print: bool,
    /// Print {link} without opening it, or {signedIn} for a code
    #[arg(long)]
    json: bool,
}

pub fn browse(link: &str) {
    if webbrowser::open(link).is_err() {
        eprintln!("No browser could be opened. Open the link above yourself.");
    }
}

pub async fn run(args: Args, locator: BridgeLocator) -> anyhow::Result<ExitCode> {
    let bridge = locator.join_or_start().await?;
    if let Some(code) = args.code {
        client::json(bridge.owner(Method::POST, "/bridge/pair/confirm").json(&json!({ "code": code }))).await?;
        tell("That cockpit is signed in.", &json!({ "signedIn": true }), args.json);
        return Ok(ExitCode::SUCCESS);
    }
    let SignInCode { link, .. } = client::answer(bridge.owner(Method::POST, "/bridge/login/code")).await?;
    tell(&link, &json!({ "link": link }), args.json);
    if !args.print && !args.json {
        browse(&link);
    }
    Ok(ExitCode::SUCCESS)
}
