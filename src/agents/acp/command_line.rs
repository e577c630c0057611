//! An agent's command line, read as a shell would read a simple command.

use crate::fault::{Fallible, Kind};

pub struct CommandLine {
    /// The `NAME=value` words ahead of the program.
    pub variables: Vec<(String, String)>,
    pub program: String,
    pub arguments: Vec<String>,
}

fn assignment(word: &str) -> Option<(String, String)> {
    let (name, value) = word.split_once('=')?;
    let is_name = !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    is_name.then(|| (name.into(), from_home(value.into())))
}

fn from_home(word: String) -> String {
    let rest = ["~/", "$HOME/"].iter().find_map(|start| word.strip_prefix(start));
    rest.and_then(|rest| Some(etcetera::home_dir().ok()?.join(rest).display().to_string())).unwrap_or(word)
}

impl CommandLine {
    pub fn parse(line: &str) -> Fallible<Self> {
        let words = shlex::split(line).unwrap_or_default();
        let variables: Vec<_> = words.iter().map_while(|word| assignment(word)).collect();
        let mut words = words.into_iter().skip(variables.len()).map(from_home);
        let program = words.next().filter(|program| !program.is_empty());
        let program = program
            .ok_or_else(|| Kind::Invalid.because(format!("`{line}` is not a command line. Check its quotes.")))?;
        Ok(Self { variables, program, arguments: words.collect() })
    }

    /// The first word that only a shell would understand.
    pub fn shell_operator(&self) -> Option<&String> {
        self.arguments.iter().find(|word| ["&&", "||", "|", ">"].contains(&word.as_str()) || word.starts_with("2>"))
    }
}
