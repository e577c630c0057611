//! `aiti revoke`

use std::process::ExitCode;

use reqwest::Method;
use serde_json::json;

use super::tell;
use crate::{
    client::{self, BridgeLocator},
    protocol::SignInsRevoked,
};

#[derive(clap::Args)]
pub struct Args {
    /// What to void [default: both]
    what: Option<Credentials>,
    /// Print {signInsRevoked, agentTokenReplaced}
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Credentials {
    /// Every cockpit's sign-in, and every unused link
    SignIns,
    /// The agent token, which is replaced
    AgentToken,
}

pub async fn run(args: Args, locator: BridgeLocator) -> anyhow::Result<ExitCode> {
    let bridge = locator.join_or_start().await?;
    let (mut words, mut facts) = (Vec::new(), json!({ "signInsRevoked": 0, "agentTokenReplaced": false }));
    if args.what != Some(Credentials::AgentToken) {
        let SignInsRevoked { revoked } = client::answer(bridge.owner(Method::POST, "/bridge/sign-ins/revoke")).await?;
        facts["signInsRevoked"] = revoked.into();
        words.push(format!("Sign-ins revoked: {revoked}. `aiti open` signs you in again."));
    }
    if args.what != Some(Credentials::SignIns) {
        client::json(bridge.owner(Method::POST, "/bridge/rotate")).await?;
        facts["agentTokenReplaced"] = true.into();
        words.push(
            "The agent token is replaced. `aiti mcp` follows by itself; give HTTP clients the new `aiti url`.".into(),
        );
    }
    tell(&words.join("\n"), &facts, args.json);
    Ok(ExitCode::SUCCESS)
}
