//! The telling lines of a stack, a server's output or a framework's debug page.

use std::collections::{HashMap, HashSet};

use super::{
    json_excerpt,
    pattern::Pattern,
    tokens::{fit, tokens_in},
};

const OWN_FRAMES: usize = 3;
const LINE_TOKENS: usize = 110;
/// So many lines at the top of an error page say what it is about, where it names no exception.
const OPENING_LINES: usize = 8;
const SEPARATOR: &str = " | ";

static FRAME: Pattern = Pattern::any_of(&[
    // V8, Java and .NET; Firefox and Safari
    r"^at .*(:\d+|:line \d+|\))\)?( \{)?$|^at .*<anonymous>|^\S*@\S+:\d+:\d+$",
    // Python, and Django's page
    r#"^File ".+", line \d+|^(Exception Location: )?\S+\.py, line \d+"#,
    // Ruby, PHP, Elixir and Go
    r"^(#?\d+ |from |\(\S+ \S+\) |\S+ \(\d\S*\) )?\S+\.[a-z]{1,5}( ?:\d+|\(\d+\))(:|\s|$)",
]);
static PYTHON_FRAME: Pattern = Pattern::any_of(&[r#"\.py"?, line \d+|^File ""#]);
static LIBRARY: Pattern = Pattern::any_of(&[
    r"node_modules|\bnode:|<anonymous>\)?$|\((index \d+|native)\)|\.vite/deps|next[/_]dist|-extension://|/aiti-\w+\.js",
    r"(site|dist)-packages|[/\\][Ll]ib[/\\]python\d|<frozen |\bvendor[/\\]|/gems/|/lib/ruby/|^\S+ \(\d\S*\) |<internal:",
    r"^\((phoenix|plug|ecto|elixir|stdlib|bandit|cowboy|telemetry|thousand_island|db_connection)\w* |^deps/",
    r"^at (java|jdk|jakarta|javax|sun|org\.(apache|springframework|hibernate)|System|Microsoft)\.|/go/(pkg|src)/",
]);
static EXCEPTION: Pattern = Pattern::any_of(&[
    r"^(\W+|Uncaught |Caused by:? )?[\w.:\\]*(Error|Exception|NotFound|DoesNotExist|Invalid|Missing)( \[\w+\])?(:|\)| at | in | \(|$)",
    r"^[A-Z]\w*(::\w+)+( in | \(|$)|^Exception Value:|^panic:|^In template .*error at line|^Showing .* where line",
]);
static TROUBLE: Pattern = Pattern::any_of(&[
    r"(?i)error|exception|\bfail|fatal|panic|\bwarn|denied|refused|reject|forbidden|unauthori[sz]ed|unpermitted|invalid",
    r"(?i)timed? ?out|not found|missing|cannot|can't|could not|unable|violat|deadlock|rollback",
    r"\bE[A-Z]{5,}\b|错误|失败|异常|⨯",
]);
static FILLER: Pattern = Pattern::any_of(&[
    r"^Traceback \(most recent|^During handling of|^The above exception|^(Request (Method|URL)|Django Version|Exception Type):",
    r"^Python (Executable|Version|Path):|^at /[^\s:]*$",
    r"^(Error|Action Controller: Exception caught|Exception:)$|^\.\.\. \d+ |^// Werkzeug Debugger$",
]);
/// What Foreman, Docker Compose, concurrently and Turborepo put before each line.
static RUNNER_PREFIX: Pattern =
    Pattern::any_of(&[r"^((\d\d:\d\d:\d\d )?[a-z][\w.-]* +\||\[[a-z\d][\w:@/.-]*\]|\S+:(dev|start|serve):)( +|$)"]);
static NOISE_IN_PLACE: Pattern = Pattern::any_of(&[r"file://|webpack-internal:///(\([\w-]+\)/)?(\./)?|\?[tv]=\w+"]);

/// How much a line tells, the most first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    Exception,
    InnermostFrame,
    Trouble,
    OuterFrame,
    Other,
}

impl Worth {
    fn is_frame(self) -> bool {
        matches!(self, Self::InnermostFrame | Self::OuterFrame)
    }
}

/// Lines in their order, from which the most telling are taken first.
#[derive(Default)]
pub struct Digest(Vec<(Worth, String)>);

/// What an agent in the project need not read in a path: the root folder and the page's origin.
#[derive(Default)]
pub struct Prefixes(pub Vec<String>);

impl Prefixes {
    fn strip(&self, line: &str) -> String {
        let line = NOISE_IN_PLACE.replace(line, "");
        self.0.iter().fold(line, |line, prefix| line.replace(prefix, ""))
    }
}

pub fn has_frames(text: &str) -> bool {
    text.lines().skip(1).any(|line| FRAME.is_in(line.trim()))
}

pub fn tells_of_trouble(text: &str) -> bool {
    TROUBLE.is_in(text)
}

fn has_words(line: &&str) -> bool {
    line.chars().any(char::is_alphanumeric) && !FILLER.is_in(line)
}

/// A structured log has a whole trace in one line of JSON. That stands as its message and the lines of its stack.
fn unfold_record(line: &str) -> Vec<String> {
    let unfolded = || {
        let record = json_excerpt::parse(Some(line).filter(|line| line.contains("\\n"))?)?;
        let places = ["/err/stack", "/error/stack", "/stack", "/exception", "/exc_info", "/stack_trace"];
        let stack = places.into_iter().find_map(|place| record.pointer(place)?.as_str())?;
        let message = ["msg", "message", "event"].into_iter().find_map(|name| record[name].as_str());
        Some(message.into_iter().chain(stack.lines()).map(String::from).collect())
    };
    unfolded().unwrap_or_else(|| vec![line.into()])
}

/// The innermost frames of the user's own code, or the innermost of all where there is none.
fn telling_frames(frames: &[String], prefixes: &Prefixes) -> Vec<(Worth, String)> {
    let mut innermost_first: Vec<_> = frames.iter().collect();
    if frames.first().is_some_and(|frame| PYTHON_FRAME.is_in(frame)) {
        innermost_first.reverse();
    }
    let mut own: Vec<_> = innermost_first.iter().filter(|frame| !LIBRARY.is_in(frame)).collect();
    own.dedup();
    if own.is_empty() {
        own.extend(innermost_first.iter().find(|frame| frame.contains(['/', '\\']) && !frame.contains("node:")));
    }
    let worths = [Worth::InnermostFrame].into_iter().chain([Worth::OuterFrame; OWN_FRAMES - 1]);
    worths.zip(own).map(|(worth, frame)| (worth, prefixes.strip(frame))).collect()
}

/// Ordinary lines that differ only in their digits, as the queries of a loop do, stand as the last and a count.
fn without_repeats(lines: Vec<(Worth, String)>) -> Vec<(Worth, String)> {
    let sort_of = |(worth, line): &(Worth, String)| match worth {
        Worth::Other => line.replace(|letter: char| letter.is_ascii_digit(), ""),
        _ => line.clone(),
    };
    let mut sorts: HashMap<_, Vec<_>> = HashMap::new();
    lines.iter().enumerate().for_each(|(index, line)| sorts.entry(sort_of(line)).or_default().push(index));
    let told = |(index, line): (usize, &(Worth, String))| match (line, &sorts[&sort_of(line)][..]) {
        ((Worth::Other, _), [_] | [_, _] | [_, _, _]) => Some(line.clone()),
        ((Worth::Other, text), all) => {
            (all.last() == Some(&index)).then(|| (Worth::Other, format!("({} like this) {text}", all.len())))
        }
        (_, all) => (all[0] == index).then(|| line.clone()),
    };
    lines.iter().enumerate().filter_map(told).collect()
}

impl Digest {
    /// Of what a program printed.
    pub fn of_output<'a>(lines: impl Iterator<Item = &'a str>, prefixes: &Prefixes) -> Self {
        let (mut kept, mut frames) = (Vec::new(), Vec::<String>::new());
        let mut awaits_code = false;
        for printed in lines.flat_map(unfold_record) {
            let bare = RUNNER_PREFIX.replace(printed.trim(), "");
            let Some(line) = Some(bare.as_str()).filter(has_words) else { continue };
            if FRAME.is_in(line) {
                awaits_code = line.starts_with("File \"");
                frames.push(line.into());
                continue;
            }
            let is_exception = EXCEPTION.is_in(line);
            if std::mem::take(&mut awaits_code)
                && !is_exception
                && let Some(frame) = frames.last_mut()
            {
                *frame += &format!(": {line}");
                continue;
            }
            let ends_traceback = frames.last().is_some_and(|frame| PYTHON_FRAME.is_in(frame));
            kept.extend(telling_frames(&std::mem::take(&mut frames), prefixes));
            let worth = match kept.last() {
                _ if is_exception || ends_traceback => Worth::Exception,
                Some((Worth::Exception, _)) => Worth::Trouble,
                _ if TROUBLE.is_in(&printed) => Worth::Trouble,
                _ => Worth::Other,
            };
            kept.push((worth, prefixes.strip(printed.trim())));
        }
        kept.extend(telling_frames(&frames, prefixes));
        // Of chained exceptions, one may lie wholly in a library.
        if kept.iter().any(|(worth, line)| worth.is_frame() && !LIBRARY.is_in(line)) {
            kept.retain(|(worth, line)| !(worth.is_frame() && LIBRARY.is_in(line)));
        }
        Self(without_repeats(kept))
    }

    /// Of a console row of several lines. The first says what is wrong, and the last often where, as React's do.
    pub fn of_message(text: &str, prefixes: &Prefixes) -> Self {
        let mut digest = Self::of_output(text.lines(), prefixes);
        for (index, (worth, line)) in digest.0.iter_mut().enumerate() {
            match index {
                0 => *worth = Worth::Exception,
                _ if line.starts_with("- ") && *worth == Worth::Trouble => *worth = Worth::Other,
                _ => {}
            }
        }
        digest
    }

    /// Of an error's stack, whose message is told apart from it.
    pub fn of_stack(stack: &str, prefixes: &Prefixes) -> Self {
        let lines = stack.lines().filter(|line| FRAME.is_in(line.trim()) || line.starts_with("Caused by"));
        Self::of_output(lines, prefixes)
    }

    /// Of an error page's text. Most of a debug page is source code, variables and settings, and none of that is taken.
    pub fn of_page(text: &str, prefixes: &Prefixes) -> Self {
        let lines: Vec<_> = text.lines().map(str::trim).filter(has_words).collect();
        let (frames, prose): (Vec<&str>, Vec<&str>) = lines.iter().partition(|line| FRAME.is_in(line));
        let exceptions: Vec<_> = (0..prose.len()).filter(|index| EXCEPTION.is_in(prose[*index])).take(5).collect();
        let is_debug_page = !exceptions.is_empty() || !frames.is_empty();
        let worth_of = |index: usize, line: &str| match index {
            _ if exceptions.contains(&index) => Some(Worth::Exception),
            // The message stands below the exception's name, which the title may have too.
            1.. if exceptions.iter().take(2).any(|name| *name == index - 1) => Some(Worth::Trouble),
            ..3 if is_debug_page => Some(Worth::Trouble),
            _ if is_debug_page => None,
            ..200 if TROUBLE.is_in(line) => Some(Worth::Trouble),
            ..OPENING_LINES => Some(Worth::Other),
            _ => None,
        };
        let mut kept: Vec<(Worth, String)> = Vec::new();
        for (index, line) in prose.iter().enumerate() {
            let Some(worth) = worth_of(index, line) else { continue };
            let line = prefixes.strip(line);
            let line =
                line.strip_prefix("Exception Value:").map_or(&*line, |value| value.trim_start_matches([':', ' ']));
            if !kept.iter().any(|(_, earlier)| earlier.contains(line)) {
                kept.push((worth, line.into()));
            }
        }
        // A plain traceback has each frame's code, and repeats the frames that the page lists above it.
        let traceback = lines.iter().position(|line| line.starts_with("File \"") && FRAME.is_in(line));
        let frames = match traceback {
            Some(start) => Self::of_output(lines[start..].iter().copied(), prefixes).0,
            None => {
                let mut seen = HashSet::new();
                let distinct = frames.into_iter().filter(|frame| seen.insert(*frame));
                telling_frames(&distinct.map(String::from).collect::<Vec<_>>(), prefixes)
            }
        };
        kept.extend(frames.into_iter().filter(|(worth, _)| worth.is_frame()));
        Self(kept)
    }

    /// Leaves out the lines that `told` has already.
    pub fn without(mut self, told: &str) -> Self {
        self.0.retain(|(_, line)| !told.contains(line.as_str()));
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn tells_of_trouble(&self) -> bool {
        self.0.iter().any(|(worth, _)| *worth != Worth::Other)
    }

    pub fn print(&self, tokens: usize) -> String {
        let mut by_worth: Vec<_> = self.0.iter().enumerate().collect();
        // Of ordinary output, the last lines are the nearest to what went wrong.
        by_worth.sort_by_key(|(index, (worth, _))| (*worth, if *worth == Worth::Other { !*index } else { *index }));
        let (mut chosen, mut room) = (Vec::new(), tokens.saturating_sub(2));
        for (index, (_, line)) in by_worth.into_iter().take(100) {
            let longest = if self.0.len() == 1 { room } else { LINE_TOKENS.min(tokens * 2 / 3) };
            let line = fit(line, longest.saturating_sub(2));
            if let Some(rest) = room.checked_sub(tokens_in(&line) + 2) {
                room = rest;
                chosen.push((index, line));
            }
        }
        chosen.sort();
        let cut = (chosen.len() < self.0.len()).then(|| "…".to_owned());
        chosen.into_iter().map(|(_, line)| line).chain(cut).collect::<Vec<_>>().join(SEPARATOR)
    }
}
