//! Outcomes as JUnit XML, for a CI's view of tests. A `fail` is a failure there, and an `unknown` an error.

use super::{Outcome, Verdict};
use crate::text::printable;

/// XML 1.0 cannot hold control characters, even as references.
fn escaped(text: &str) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn seconds(ms: u64) -> f64 {
    ms as f64 / 1000.0
}

fn case(outcome: &Outcome) -> String {
    let (message, details) = (escaped(outcome.reason.as_deref().unwrap_or_default()), escaped(&outcome.details()));
    let problem = match outcome.verdict {
        Verdict::Pass => String::new(),
        Verdict::Fail => format!("      <failure message=\"{message}\">{details}</failure>\n"),
        Verdict::Unknown => format!("      <error message=\"{message}\">{details}</error>\n"),
    };
    // Jenkins and GitLab show a file that is named so.
    let picture = outcome.picture.iter().map(|path| format!("\n[[ATTACHMENT|{}]]", path.display())).collect::<String>();
    format!(
        "    <testcase name=\"{}\" classname=\"aiti.checks\" time=\"{}\">\n{problem}      <system-out>{}</system-out>\n    </testcase>\n",
        escaped(&outcome.name),
        seconds(outcome.duration_ms),
        escaped(&format!("{}{picture}", outcome.title)),
    )
}

pub fn report(outcomes: &[Outcome], duration_ms: u64) -> String {
    let count = |verdict| outcomes.iter().filter(|outcome| outcome.verdict == verdict).count();
    let totals = format!(
        r#"name="aiti checks" tests="{}" failures="{}" errors="{}" time="{}""#,
        outcomes.len(),
        count(Verdict::Fail),
        count(Verdict::Unknown),
        seconds(duration_ms),
    );
    let cases: String = outcomes.iter().map(case).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  <testsuite {totals}>\n{cases}  </testsuite>\n</testsuites>\n"
    )
}
