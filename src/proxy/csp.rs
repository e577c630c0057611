//! Widens a Content Security Policy by what the launcher needs, and by nothing else.

/// What one document must be allowed.
pub struct Needs {
    pub nonce: String,
    /// The folder that holds the launcher and its parts, as a URL.
    pub scripts: String,
    /// The bridge's origin, for the socket and the cockpit's frame.
    pub bridge: String,
    /// The dev server's origin and the proxy's. A policy that names the first means the second now.
    pub moved: (String, String),
    /// Off loopback the browser would ask the proxy for HTTPS, which it does not speak.
    pub plain_http: bool,
}

/// A header may hold several policies, and each of them is enforced.
pub fn widen_header(policies: &str, needs: &Needs) -> String {
    policies.split(',').map(|policy| widen(policy, needs)).collect::<Vec<_>>().join(", ")
}

pub fn widen(policy: &str, needs: &Needs) -> String {
    let mut policy = Policy::parse(policy);
    policy.follow_move(&needs.moved);

    if let Some(sources) = policy.governing(&["script-src-elem", "script-src", "default-src"], "script-src") {
        // A nonce would switch 'unsafe-inline' off, and with it the app's own inline scripts.
        let source = if allows_inline(sources) { needs.scripts.clone() } else { format!("'nonce-{}'", needs.nonce) };
        allow(sources, source);
    }
    if let Some(sources) = policy.governing(&["connect-src", "default-src"], "connect-src") {
        allow(sources, needs.bridge.clone());
        allow(sources, needs.bridge.replacen("http", "ws", 1));
    }
    if let Some(sources) = policy.governing(&["frame-src", "child-src", "default-src"], "frame-src") {
        allow(sources, needs.bridge.clone());
    }
    // A screenshot that is redrawn from the DOM passes through an image.
    if let Some(sources) = policy.governing(&["img-src", "default-src"], "img-src") {
        allow(sources, "data:".into());
    }
    if let Some(names) = policy.governing(&["trusted-types"], "trusted-types") {
        allow(names, "aiti".into());
    }
    if needs.plain_http {
        policy.directives.retain(|(name, _)| name != "upgrade-insecure-requests");
    }
    policy.serialize()
}

struct Policy {
    directives: Vec<(String, Vec<String>)>,
}

impl Policy {
    fn parse(text: &str) -> Self {
        let directive = |text: &str| {
            let mut words = text.split_ascii_whitespace();
            Some((words.next()?.to_ascii_lowercase(), words.map(String::from).collect()))
        };
        Self { directives: text.split(';').filter_map(directive).collect() }
    }

    /// The sources of the first directive of `fallbacks` that exists. One that governs other things too is copied to
    /// `specific` first, so that those stay as strict as they were.
    fn governing(&mut self, fallbacks: &[&str], specific: &str) -> Option<&mut Vec<String>> {
        let position = |wanted: &&str| self.directives.iter().position(|(name, _)| name == wanted);
        let mut index = fallbacks.iter().find_map(position)?;
        if matches!(self.directives[index].0.as_str(), "default-src" | "child-src") {
            self.directives.push((specific.into(), self.directives[index].1.clone()));
            index = self.directives.len() - 1;
        }
        Some(&mut self.directives[index].1)
    }

    fn follow_move(&mut self, (from, to): &(String, String)) {
        let as_socket = |origin: &str| origin.replacen("http", "ws", 1);
        let moves = [(from.clone(), to.clone()), (as_socket(from), as_socket(to))];
        for (_, sources) in self.directives.iter_mut().filter(|(name, _)| !name.starts_with("report-")) {
            for source in sources.clone() {
                for (from, to) in &moves {
                    if let Some(path) =
                        source.strip_prefix(from).filter(|path| path.is_empty() || path.starts_with('/'))
                    {
                        allow(sources, format!("{to}{path}"));
                    }
                }
            }
        }
    }

    fn serialize(&self) -> String {
        let directive =
            |(name, sources): &(String, Vec<String>)| format!("{name} {}", sources.join(" ")).trim().to_owned();
        self.directives.iter().map(directive).collect::<Vec<_>>().join("; ")
    }
}

fn allows_inline(sources: &[String]) -> bool {
    let has = |start: &str| sources.iter().any(|source| source.to_ascii_lowercase().starts_with(start));
    has("'unsafe-inline'") && !["'nonce-", "'sha256-", "'sha384-", "'sha512-", "'strict-dynamic'"].into_iter().any(has)
}

fn allow(sources: &mut Vec<String>, source: String) {
    sources.retain(|held| !held.eq_ignore_ascii_case("'none'"));
    if !sources.contains(&source) {
        sources.push(source);
    }
}

#[cfg(test)]
mod tests;
