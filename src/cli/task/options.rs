//! The options of `aiti task add` and `aiti task run`.

use std::{path::PathBuf, time::Duration};

use clap::builder::PossibleValue;

use crate::tasks::{Dispatch, NewTask, controller::RunPlan};

#[derive(clap::Args)]
pub struct AddOptions {
    /// What the agent should do; `-` reads it from standard input
    prompt: Option<String>,
    /// A file that holds the prompt, read when the task starts
    #[arg(long, value_name = "FILE")]
    brief: Option<PathBuf>,
    /// The task's name in the queue [default: a random one]
    #[arg(long)]
    id: Option<String>,
    /// A line for lists [default: the start of the prompt]
    #[arg(long)]
    title: Option<String>,
    /// codex, claude, pi, opencode or exec [default: codex]
    #[arg(long)]
    runtime: Option<String>,
    /// How the runtime is driven [default: yolo, or exec with --command]
    #[arg(long)]
    dispatch: Option<Dispatch>,
    /// The shell command to run; with --dispatch acp, the agent's command line
    #[arg(long, value_name = "CMD")]
    command: Option<String>,
    /// The model, as the runtime names it
    #[arg(long)]
    model: Option<String>,
    /// Standing instructions for the agent
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    system_prompt: Option<String>,
    /// The deadline of each attempt, gates included [default: 1800]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u32>,
    /// How often to try [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_attempts: Option<u32>,
    /// A shell command that must succeed afterwards; may be repeated
    #[arg(long = "gate", value_name = "CMD")]
    gates: Vec<String>,
    /// A task that must complete first; may be repeated
    #[arg(long, value_name = "ID")]
    depends_on: Vec<String>,
    /// Run in a git worktree of its own, and keep the work on the branch aiti/<id>
    #[arg(long)]
    worktree: bool,
    /// Like --worktree, on this branch
    #[arg(long)]
    branch: Option<String>,
}

impl From<AddOptions> for NewTask {
    #[rustfmt::skip]
    fn from(options: AddOptions) -> Self {
        let AddOptions { prompt, brief, id, title, runtime, dispatch, command, model, system_prompt, timeout,
            max_attempts, gates, depends_on, worktree, branch } = options;
        Self { prompt, brief, id, title, runtime, dispatch, command, model, system_prompt, timeout,
            max_attempts, gates, depends_on, worktree, branch }
    }
}

impl clap::ValueEnum for Dispatch {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Yolo, Self::Acp, Self::Exec, Self::Pi]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let (name, help) = match self {
            Self::Yolo => ("yolo", "The runtime's own command line, confined, never stopping to ask"),
            Self::Acp => ("acp", "An agent that speaks the Agent Client Protocol"),
            Self::Exec => ("exec", "A shell command"),
            Self::Pi => ("pi", "The same as --runtime pi"),
        };
        Some(PossibleValue::new(name).help(help))
    }
}

#[derive(clap::Args)]
pub struct RunOptions {
    /// Run one task, then exit
    #[arg(long)]
    once: bool,
    /// Run this task and no other
    #[arg(long)]
    id: Option<String>,
    /// Keep going when the queue is empty, and look for new tasks this often
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    poll_sec: Option<Duration>,
    /// How many tasks may run at once, each in a different working tree
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..))]
    jobs: u16,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let valid = text.parse().ok().filter(|seconds| (0.01..=86_400.0).contains(seconds));
    valid.map(Duration::from_secs_f64).ok_or("give a number from 0.01 to 86400")
}

impl From<RunOptions> for RunPlan {
    fn from(RunOptions { once, id, poll_sec, jobs }: RunOptions) -> Self {
        Self { once, id, poll_interval: poll_sec, jobs }
    }
}
