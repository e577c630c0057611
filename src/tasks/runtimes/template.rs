//! MACP's `worker.command_template`: the shell command of a task that has none of its own.

use anyhow::Context;
use serde::Deserialize;
use serde_json::json;

use super::Attempt;
use crate::{
    files::{self, parse_json, read_bounded},
    limits,
    tasks::{
        Queue,
        layout::{CONFIG, unwritable},
        task::given,
    },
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
    let config: Config = parse_json(&bytes).with_context(|| format!("{} is not valid", path.display()))?;
    Ok(config.worker.and_then(|worker| given(&worker.command_template).map(str::to_owned)))
}

/// The template's command for this task.
pub fn command(template: &str, attempt: &Attempt<'_>) -> anyhow::Result<String> {
    let (task, file) = (attempt.task, attempt.scratch.join("task.json"));
    let described = json!({ "id": task.id, "title": task.title(), "description": attempt.prompt });
    files::write_private(&file, described.to_string().as_bytes()).with_context(|| unwritable(&file))?;
    fill(template, &[("task_id", &task.id), ("task_title", task.title()), ("task_file", &file.to_string_lossy())])
}

/// Each placeholder becomes a shell variable, so a value is never read as code, whatever quotes stand around it.
fn fill(template: &str, values: &[(&str, &str)]) -> anyhow::Result<String> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(unix)]
    fn a_value_reaches_the_command_as_text_whatever_quotes_surround_it() {
        let templates = [
            ("printf %s {title}", "@"),
            (r#"printf %s "a {title}b""#, "a @b"),
            ("printf %s 'a {title}b'", "a @b"),
            (r#"printf %s "it's {title}""#, "it's @"),
            (r#"printf %s '"'{title}"#, "\"@"),
            (r#"printf %s \"{title}\'"#, "\"@'"),
            (r"printf %s '\'{title}", r"\@"),
            ("printf %s {title}{other}{title}", "@{other}@"),
        ];
        for value in ["two  words", "it's \"so\"", "$(echo ran) `echo ran`; *", "a\\\nb", "{title}", ""] {
            for (template, printed) in templates {
                let command = fill(template, &[("title", value)]).unwrap();
                let output = std::process::Command::new("/bin/sh").args(["-c", &command]).output().unwrap();
                assert_eq!(String::from_utf8_lossy(&output.stdout), printed.replace('@', value), "{command}");
            }
        }
    }
}
