//! A shell command. The prompt, if there is one, is its standard input.

use anyhow::{Context, ensure};

use super::{Job, template};
use crate::{
    limits,
    tasks::{
        Report,
        process::{Ended, keep_tail},
        reported_edits::UnseenWriter,
        task::given,
    },
};

pub async fn run(job: &Job<'_>, report: &mut Report) -> anyhow::Result<()> {
    let command = match given(&job.task.command) {
        Some(command) => command.to_owned(),
        None => template::fill(&template::configured(job.queue)?.context("An exec task needs a `command`.")?, job)?,
    };
    report.reported_edits.note_unseen(UnseenWriter::ShellCommand);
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
