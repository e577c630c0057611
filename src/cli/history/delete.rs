//! `aiti history --delete`

use std::process::ExitCode;

use anyhow::{Result, bail};
use jiff::{Span, ZonedDateTime};
use reqwest::Method;
use serde_json::json;

use crate::{
    cli::tell,
    client::{self, BridgeLocator},
    store::deletion::Deleted,
    time,
};

#[derive(clap::Args)]
#[group(id = "deletion")]
#[command(next_help_heading = "Deleting")]
pub struct Args {
    /// Delete, for good, the messages, tool calls and answers that TEXT, --agent and the options below select
    #[arg(long, conflicts_with_all = ["limit", "format", "tools"])]
    pub delete: bool,
    /// The whole history
    #[arg(long, requires = "delete", conflicts_with_all = ["words", "agent", "older_than", "before"])]
    all: bool,
    /// Only what is older than this, such as 30d, 12h or 6mo
    #[arg(long, requires = "delete", value_name = "AGE", value_parser = time_ago)]
    older_than: Option<i64>,
    /// Only what is from before this date or time, such as 2027-01-05 (UTC)
    #[arg(long, requires = "delete", conflicts_with = "older_than", value_name = "TIME", value_parser = time::parse_ms)]
    before: Option<i64>,
    /// Only tool calls and closed questions
    #[arg(long, requires = "delete")]
    keep_messages: bool,
    /// Count, and delete nothing
    #[arg(long, requires = "delete")]
    dry_run: bool,
}

fn time_ago(age: &str) -> Result<i64, String> {
    if age.ends_with(['m', 'M']) {
        return Err("Write mo for months, or min for minutes.".into());
    }
    let span = age.parse::<Span>().ok().filter(|span| !span.is_negative());
    let then = span.and_then(|span| ZonedDateTime::now().checked_sub(span).ok());
    then.map(|then| then.timestamp().as_millisecond()).ok_or_else(|| "Write an age like 30d, 12h or 6mo.".into())
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub async fn run(args: &super::Args, locator: BridgeLocator) -> Result<ExitCode> {
    let Args { all, older_than, before, keep_messages, dry_run, .. } = args.deletion;
    let text = (!args.words.is_empty()).then(|| args.words.join(" "));
    let before = older_than.or(before).map(time::iso);
    if !all && text.is_none() && before.is_none() && args.agent.is_none() {
        bail!("Nothing was deleted. Say what to delete: a text, --older-than, --before, --agent or --all.");
    }
    let body = json!({
        "all": all, "text": text, "before": before, "agent": args.agent, "keepMessages": keep_messages, "dryRun": dry_run,
    });
    let request = locator.join_or_start().await?.owner(Method::POST, "/bridge/history/delete").json(&body);
    let deleted: Deleted = client::answer(request).await?;

    let mut words = format!(
        "{} {}, {} and {}.",
        if dry_run { "Would delete" } else { "Deleted" },
        counted(deleted.messages, "message"),
        counted(deleted.tool_calls, "tool call"),
        counted(deleted.questions, "closed question")
    );
    if deleted.unhandled > 0 {
        words += &format!("\nNo agent had handled {} of the messages.", deleted.unhandled);
    }
    if deleted.open_questions > 0 {
        let open = counted(deleted.open_questions, "open question");
        words += &format!("\nNot deleted: {open}. Answer or reject each in the cockpit, then run this again.");
    }
    tell(&words, &json!(deleted), args.json);
    // Whoever deletes a text must not take it for gone while a card holds it.
    Ok(if text.is_some() && deleted.open_questions > 0 && !dry_run { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
