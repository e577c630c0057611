//! A shell command. The prompt, if there is one, is its standard input.

use anyhow::{Context, ensure};
use regex_lite::{Captures, Regex};
use serde_json::{Value, json};

use super::Job;
use crate::{
    limits,
    tasks::{
        Report, document,
        process::{Ended, keep_tail},
        queue::read_bounded,
        task::given,
    },
};

pub async fn run(job: &Job<'_>, report: &mut Report) -> anyhow::Result<()> {
    let command = command_of(job)?.context("An exec task needs a `command`.")?;
    let ended = shell(job, &command, job.prompt, &mut report.output).await?;
    report.exit_code = Some(ended.code);
    ensure!(ended.code == 0, "The command failed. {ended}");
    Ok(())
}

pub async fn shell(job: &Job<'_>, line: &str, input: &str, output: &mut String) -> anyhow::Result<Ended> {
    let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("/bin/sh", "-c") };
    let mut command = job.command(shell)?;
    command.args([flag, line]);
    let take_line = |line: &str| {
        job.log.stream(line);
        keep_tail(output, line, limits::MESSAGE_BYTES);
    };
    let mut ended = job.feed(command, input, take_line).await?;
    // Test runners explain a failure on standard output.
    let last_printed = &output[output.ceil_char_boundary(output.len().saturating_sub(1500))..];
    ended.last_words.insert_str(0, last_printed);
    Ok(ended)
}

/// The task's own command, else MACP's `worker.command_template`.
pub fn command_of(job: &Job<'_>) -> anyhow::Result<Option<String>> {
    let task = job.task;
    if let Some(command) = given(&task.command) {
        return Ok(Some(command.into()));
    }
    let path = job.queue.folder().join("config.json");
    let Some(bytes) = read_bounded(&path, limits::MESSAGE_BYTES)? else { return Ok(None) };
    let config: Value = document::parse(&bytes).with_context(|| format!("{} is not valid", path.display()))?;
    let Some(template) = config["worker"]["command_template"].as_str().filter(|template| !template.is_empty()) else {
        return Ok(None);
    };
    let described = json!({ "id": task.id, "title": task.title(), "description": job.prompt });
    let file = job.private_file("task.json", &described.to_string())?;
    // Quotes that the template puts around a placeholder give way to our own.
    let placeholder = Regex::new(r#""\{task_(id|title|file)\}"|'\{task_(id|title|file)\}'|\{task_(id|title|file)\}"#)?;
    let fill = |found: &Captures| {
        let value = match found.iter().skip(1).flatten().next().map(|name| name.as_str()) {
            Some("id") => task.id.clone(),
            Some("title") => task.title().to_owned(),
            _ => file.to_string_lossy().into_owned(),
        };
        shlex::try_quote(&value).unwrap_or_default().into_owned()
    };
    Ok(Some(placeholder.replace_all(template, fill).into_owned()))
}
