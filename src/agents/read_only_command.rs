//! Recognises the shell commands with which agents read a project. codex has no other way to read, so without this
//! none of its tasks could say which files it changed. Whatever is not recognised counts as a command that may write.

/// These write no file, whatever their arguments.
const READERS: [&str; 14] =
    ["cat", "cd", "cut", "echo", "grep", "head", "ls", "nl", "pwd", "sleep", "stat", "tail", "true", "wc"];
const GIT_READERS: [&str; 7] = ["blame", "diff", "log", "ls-files", "rev-parse", "show", "status"];

pub fn only_reads(script: &str) -> bool {
    let Some(commands) = simple_commands(&script.replace(" 2>/dev/null", " ").replace(" 2>&1", " ")) else {
        return false;
    };
    commands.iter().all(|command| shlex::split(command).is_some_and(|words| is_reader(&words)))
}

/// Splits at `;`, `|`, `&` and line ends. `None` if the script redirects, substitutes, groups or has a comment.
fn simple_commands(script: &str) -> Option<Vec<String>> {
    let (mut commands, mut open_quote) = (vec![String::new()], None);
    let mut letters = script.chars();
    while let Some(letter) = letters.next() {
        let command = commands.last_mut()?;
        match (letter, open_quote) {
            ('$' | '`', None | Some('"')) | ('<' | '>' | '(' | ')' | '{' | '}' | '#', None) => return None,
            (';' | '|' | '&' | '\n', None) => commands.push(String::new()),
            ('\\', None | Some('"')) => command.extend([letter, letters.next()?]),
            _ => {
                command.push(letter);
                if open_quote == Some(letter) {
                    open_quote = None;
                } else if open_quote.is_none() && matches!(letter, '"' | '\'') {
                    open_quote = Some(letter);
                }
            }
        }
    }
    Some(commands)
}

fn is_reader(words: &[String]) -> bool {
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let lacks = |options: &[&str]| !words.iter().any(|word| options.iter().any(|option| word.starts_with(option)));
    match words[..] {
        [] => true,
        [shell, "-c" | "-lc", script] if matches!(shell.rsplit('/').next(), Some("sh" | "bash" | "zsh")) => {
            only_reads(script)
        }
        ["sed", "-n", lines, ref files @ ..] => {
            lines.chars().all(|letter| letter.is_ascii_digit() || ",;$p".contains(letter))
                && !files.iter().any(|file| file.starts_with('-'))
        }
        ["rg", ..] => lacks(&["--pre", "--hostname-bin"]),
        ["find", ..] => lacks(&["-exec", "-ok", "-delete", "-fprint", "-fls"]),
        ["git", command, ..] => GIT_READERS.contains(&command) && lacks(&["--out", "--ext"]),
        [program, ..] => READERS.contains(&program),
    }
}
