//! MACP's `worker.command_template`: the shell command of a task that has none of its own.

use anyhow::Context;
use serde::Deserialize;
use serde_json::json;

use super::Job;
use crate::{
    files::read_bounded,
    limits,
    tasks::{Queue, document, queue::CONFIG, task::given},
};

#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct Config {
    worker: Option<Worker>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a `command_template`")]
struct Worker {
    command_template: Option<String>,
}

pub fn configured(queue: &Queue) -> anyhow::Result<Option<String>> {
    let path = queue.folder().join(CONFIG);
    let Some(bytes) = read_bounded(&path, limits::MESSAGE_BYTES)? else { return Ok(None) };
    let config: Config = document::parse(&bytes).with_context(|| format!("{} is not valid", path.display()))?;
    Ok(config.worker.and_then(|worker| given(&worker.command_template).map(str::to_owned)))
}

/// Each placeholder becomes a shell variable, so a value is never read as code, whatever quotes stand around it.
pub fn fill(template: &str, job: &Job<'_>) -> anyhow::Result<String> {
    let task = job.task;
    let described = json!({ "id": task.id, "title": task.title(), "description": job.prompt });
    let file = job.private_file("task.json", &described.to_string())?;
    let values = [("task_id", task.id.as_str()), ("task_title", task.title()), ("task_file", &file.to_string_lossy())];
    let (mut command, mut rest, mut open_quote) = (String::new(), template.chars(), None);
    for (name, value) in values {
        command += &format!("{name}={}; ", shlex::try_quote(value)?);
    }
    loop {
        let after = |name: &str| rest.as_str().strip_prefix(&format!("{{{name}}}"));
        if let Some((name, after)) = values.iter().find_map(|(name, _)| Some((name, after(name)?))) {
            command += &match open_quote {
                None => format!(r#""${name}""#),
                Some('"') => format!("${{{name}}}"),
                Some(_) => format!(r#"'"${name}"'"#),
            };
            rest = after.chars();
            continue;
        }
        let Some(letter) = rest.next() else { return Ok(command) };
        command.push(letter);
        match (letter, open_quote) {
            ('\\', None | Some('"')) => command.extend(rest.next()),
            ('"' | '\'', None) => open_quote = Some(letter),
            _ if open_quote == Some(letter) => open_quote = None,
            _ => {}
        }
    }
}
