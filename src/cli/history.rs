//! `aiti history`: search, export and delete. Messages carry pages' text, so every format keeps it inert.

mod delete;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use reqwest::Method;

use crate::{
    client::{self, Bridge, BridgeLocator},
    protocol::{HistoryPage, Message, MessageKind, Sender},
    text::printable,
};

const PAGE: u32 = 200;
const SHOWN: u32 = 50;

#[derive(clap::Args)]
pub struct Args {
    /// Only messages that hold this text, in any case
    #[arg(value_name = "TEXT")]
    words: Vec<String>,
    /// Only this agent id or key
    #[arg(long)]
    agent: Option<String>,
    /// Include tool calls
    #[arg(long)]
    tools: bool,
    /// Only the last N [default: 50 as text, all in other formats]
    #[arg(long, short = 'n', value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    limit: Option<u32>,
    /// Any but text exports the whole history
    #[arg(long, visible_alias = "export", default_value = "text")]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    #[command(flatten)]
    deletion: delete::Args,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Jsonl,
    #[value(alias = "md")]
    Markdown,
}

pub async fn run(args: Args, locator: BridgeLocator) -> Result<ExitCode> {
    if args.deletion.delete {
        return delete::run(&args, locator).await;
    }
    match export(&args, &locator.join_or_start().await?).await {
        // The reader, such as `head`, has had enough.
        Err(error)
            if error.downcast_ref::<io::Error>().is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe) => {}
        exported => exported?,
    }
    Ok(ExitCode::SUCCESS)
}

/// A page at a time, so that any length of history fits in memory.
async fn export(args: &Args, bridge: &Bridge) -> Result<()> {
    let format = if args.json { Format::Json } else { args.format };
    let mut after = match args.limit.or((format == Format::Text).then_some(SHOWN)) {
        Some(limit) => start_of_last(limit, args, bridge).await?,
        None => 0,
    };
    let (cut, mut count) = (after > 0, 0);
    let (head, tail) = match format {
        Format::Json => ("[", "]\n"),
        Format::Markdown => ("# aiti history\n", ""),
        Format::Text | Format::Jsonl => ("", ""),
    };
    write(head)?;
    loop {
        let page = fetch(args, bridge, ("after", after), PAGE).await?;
        for message in &page.messages {
            write(&match format {
                Format::Text => as_text(message),
                Format::Json => format!("{}\n{}", if count == 0 { "" } else { "," }, serde_json::to_string(message)?),
                Format::Jsonl => serde_json::to_string(message)? + "\n",
                Format::Markdown => as_markdown(message),
            })?;
            (after, count) = (message.seq, count + 1);
        }
        if !page.more {
            break;
        }
    }
    match format {
        Format::Text if count == 0 => eprintln!("No messages were found."),
        Format::Text if cut => eprintln!("These are the last {count}. --limit shows more."),
        _ => {}
    }
    Ok(write(tail)?)
}

/// The `seq` that the last `limit` matches come after; 0 if there are no more than that.
async fn start_of_last(mut limit: u32, args: &Args, bridge: &Bridge) -> Result<i64> {
    let mut before = i64::MAX;
    while limit > 0 {
        let page = fetch(args, bridge, ("before", before), limit.min(PAGE)).await?;
        let Some(oldest) = page.messages.first().filter(|_| page.more) else { return Ok(0) };
        before = oldest.seq;
        limit = limit.saturating_sub(page.messages.len() as u32);
    }
    Ok(before - 1)
}

async fn fetch(args: &Args, bridge: &Bridge, bound: (&str, i64), limit: u32) -> Result<HistoryPage> {
    let request = bridge
        .owner(Method::GET, "/bridge/history")
        .query(&[("q", Some(args.words.join(" "))), ("agent", args.agent.clone())])
        .query(&[bound, ("limit", limit.into())])
        .query(&[("tools", args.tools), ("stored", true)]);
    client::answer(request).await
}

fn write(text: &str) -> io::Result<()> {
    io::stdout().write_all(printable(text).as_bytes())
}

/// Who spoke to whom. A kind is an agent's own word, so nothing but a plain name gets through.
fn heading(message: &Message) -> String {
    let agent = message.agent_key.as_deref().unwrap_or("(no agent yet)");
    let parties = match (message.from, &message.kind) {
        (Sender::Agent, _) => agent.to_owned(),
        (_, MessageKind::PageError) => format!("page → {agent}"),
        _ => format!("you → {agent}"),
    };
    let kind = message.kind.to_string().replace(|letter: char| !letter.is_alphanumeric() && letter != '_', "-");
    format!("{parties} · {kind} · {}", format!("{:?}", message.status).to_lowercase())
}

fn body(message: &Message) -> String {
    let parts = [Some(message.text.as_str()), message.detail.as_deref()];
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Indented, so that no line of a message can pass for the head of another.
fn as_text(message: &Message) -> String {
    let lines: String = body(message).lines().map(|line| format!("    {line}\n")).collect();
    format!("{} {}\n{lines}", message.at, heading(message))
}

fn as_markdown(message: &Message) -> String {
    let body = body(message);
    let longest = body.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("\n## {} `{}`\n\n{fence}text\n{body}\n{fence}\n", message.at, heading(message))
}
