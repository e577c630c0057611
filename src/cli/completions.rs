//! `aiti completions`

use std::process::ExitCode;

use clap_complete::Shell;

#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
    /// Print {"shell", "script"}
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::command(), "aiti", &mut script);
    let script = String::from_utf8(script)?;
    let report = serde_json::json!({ "shell": args.shell.to_string(), "script": script });
    super::say(if args.json { report.to_string() } else { script });
    Ok(ExitCode::SUCCESS)
}
