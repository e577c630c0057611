//! A shell command. The prompt, if there is one, is its standard input.

use anyhow::ensure;

use super::Attempt;
use crate::{
    agents::Log,
    limits,
    process::{Exit, keep_tail},
    tasks::Report,
};

pub async fn run(attempt: &Attempt<'_>, command: &str, report: &mut Report) -> anyhow::Result<()> {
    report.reported_edits.note_unseen_writer();
    let exit = execute(attempt, command, attempt.prompt, &mut report.output).await?;
    report.exit_code = Some(exit.code);
    ensure!(exit.code == 0, "The command failed. {exit}");
    Ok(())
}

pub async fn execute(attempt: &Attempt<'_>, line: &str, input: &str, output: &mut String) -> anyhow::Result<Exit> {
    let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("/bin/sh", "-c") };
    let mut command = attempt.runner.command(shell)?;
    command.args([flag, line]);
    let take_line = |line: &str| {
        attempt.log.stream(line);
        keep_tail(output, line, limits::MESSAGE_BYTES);
    };
    let mut exit = attempt.runner.feed(command, input, take_line).await?;
    // Test runners explain a failure on standard output.
    let last_printed = &output[output.ceil_char_boundary(output.len().saturating_sub(1500))..];
    exit.last_output.insert_str(0, last_printed);
    Ok(exit)
}
