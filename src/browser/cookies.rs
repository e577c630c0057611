//! Works out the cookies of the human's tab. A request carries only names and values, so a cookie's path is the
//! shortest at which the tab sent it, and it is HttpOnly unless the page is known to see it.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use url::Url;

/// A `Set-Cookie` line without its value.
#[derive(Clone, Default)]
pub struct Attributes {
    name: String,
    path: String,
    domain: Option<String>,
    same_site: Option<&'static str>,
    secure: bool,
    http_only: bool,
}

impl Attributes {
    pub fn parse(line: &str) -> Self {
        let mut parts = line.split(';');
        let mut read = Self { name: parts.next().unwrap_or_default().trim().into(), ..Self::default() };
        for part in parts {
            let (name, value) = part.split_once('=').unwrap_or((part, ""));
            let value = value.trim();
            match name.trim().to_ascii_lowercase().as_str() {
                "path" => read.path = value.into(),
                "domain" => read.domain = Some(value.trim_start_matches('.').to_ascii_lowercase()),
                "samesite" => {
                    read.same_site = ["Strict", "Lax", "None"].into_iter().find(|one| one.eq_ignore_ascii_case(value));
                }
                "secure" => read.secure = true,
                "httponly" => read.http_only = true,
                _ => {}
            }
        }
        read
    }

    /// For a line that the page made, which must not be able to uncover a cookie.
    pub fn from_page(line: &str) -> Self {
        Self { http_only: true, ..Self::parse(line) }
    }

    /// Its path without a last slash, so the root is empty.
    pub fn folder(&self) -> &str {
        self.path.trim_end_matches('/')
    }
}

fn pairs(header: &str) -> impl Iterator<Item = (&str, &str)> {
    let cookies = header.split(';').map(str::trim).filter(|cookie| !cookie.is_empty());
    cookies.map(|cookie| cookie.split_once('=').unwrap_or(("", cookie)))
}

/// RFC 6265's path-match.
fn covers(cookie_path: &str, path: &str) -> bool {
    let rest = path.strip_prefix(cookie_path);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/') || cookie_path.ends_with('/'))
}

/// All that is known of a tab's cookies.
pub struct Evidence<'a> {
    /// Where the copy opens.
    pub url: &'a Url,
    /// `document.cookie`.
    pub visible: &'a str,
    /// The Cookie header that the tab sent under each folder. Empty if nothing saw its requests.
    pub sent: &'a BTreeMap<String, String>,
    /// Of several for one cookie, the last counts.
    pub attributes: &'a [Attributes],
}

impl Evidence<'_> {
    /// The parameters of `Network.setCookie` for each cookie.
    pub fn cookies(&self) -> Vec<Value> {
        let found = if self.sent.is_empty() { self.visible_cookies() } else { self.sent_cookies() };
        found.iter().map(|(attributes, value)| self.parameters(attributes, value)).collect()
    }

    fn sent_cookies(&self) -> Vec<(Attributes, &str)> {
        let mut found: Vec<(Attributes, &str)> = Vec::new();
        // A folder sorts ahead of those in it, and a header has the cookies with longer paths first.
        for (folder, header) in self.sent {
            let mut new: Vec<_> = pairs(header).collect();
            for (outer, _) in found.iter().filter(|(outer, _)| covers(&outer.path, &format!("{folder}/"))) {
                new.iter().rposition(|(name, _)| *name == outer.name).map(|place| new.remove(place));
            }
            for (name, value) in new {
                let known = self.attributes.iter().rfind(|known| known.name == name && known.folder() == folder);
                let path = if folder.is_empty() { "/" } else { folder };
                let guessed =
                    Attributes { name: name.into(), path: path.into(), http_only: true, ..Default::default() };
                let mut attributes = known.cloned().unwrap_or(guessed);
                if covers(&attributes.path, self.url.path()) {
                    attributes.http_only = !pairs(self.visible).any(|seen| seen == (name, value));
                }
                found.push((attributes, value));
            }
        }
        found
    }

    fn visible_cookies(&self) -> Vec<(Attributes, &str)> {
        let mut unused = self.attributes.to_vec();
        unused.sort_by_key(|known| std::cmp::Reverse(known.path.len()));
        let mut attributes_of = |name: &str| match unused.iter().position(|known| known.name == name) {
            Some(place) => Attributes { http_only: false, ..unused.remove(place) },
            None => Attributes { name: name.into(), path: "/".into(), ..Default::default() },
        };
        pairs(self.visible).map(|(name, value)| (attributes_of(name), value)).collect()
    }

    fn parameters(
        &self,
        Attributes { name, path, domain, same_site, secure, http_only }: &Attributes,
        value: &str,
    ) -> Value {
        let secure =
            *secure || ["__secure-", "__host-", "__http-"].iter().any(|one| name.to_lowercase().starts_with(one));
        let mut cookie = json!({
            "url": crate::net::origin(self.url), "name": name, "value": value, "path": path,
            "secure": secure, "httpOnly": http_only,
        });
        let host = self.url.domain().map(|host| format!(".{host}")).unwrap_or_default();
        if let Some(domain) = domain.as_ref().map(|name| format!(".{name}")).filter(|domain| host.ends_with(domain)) {
            cookie["domain"] = json!(domain);
        }
        if let Some(same_site) = same_site.filter(|same_site| secure || *same_site != "None") {
            cookie["sameSite"] = json!(same_site);
        }
        cookie
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(visible: &str, sent: &[(&str, &str)], lines: &[&str], expected: &[&str]) {
        let url = &Url::parse("http://shop.localhost:3000/admin/users").unwrap();
        let sent = &sent.iter().map(|(folder, header)| (folder.to_string(), header.to_string())).collect();
        let attributes = &lines.iter().map(|line| Attributes::parse(line)).collect::<Vec<_>>();
        let describe = |cookie: &Value| {
            let texts = ["name", "value", "path", "domain", "sameSite"].map(|field| cookie[field].as_str());
            let flags = ["secure", "httpOnly"].map(|flag| (cookie[flag] == true).then_some(flag));
            texts.into_iter().chain(flags).flatten().collect::<Vec<_>>().join(" ")
        };
        let cookies = Evidence { url, visible, sent, attributes }.cookies();
        assert_eq!(cookies.iter().map(describe).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_cookie_is_http_only_unless_the_page_sees_it() {
        check("a=1", &[("", "a=1; b=x=y")], &[], &["a 1 /", "b x=y / httpOnly"]);
        check("a=guess", &[("", "a=1")], &["a; Path=/"], &["a 1 / httpOnly"]);
        check("", &[("", ""), ("/api", "a=1; b=2")], &["a; Path=/api"], &["a 1 /api", "b 2 /api httpOnly"]);
    }

    #[test]
    fn a_cookie_has_the_shortest_path_at_which_it_was_sent() {
        let sent = [("", "a=1"), ("/admin", "a=2; a=1"), ("/admin/users", "a=2; a=new"), ("/administer", "a=1")];
        check("a=2; a=1", &sent, &["a; Path=/admin/"], &["a 1 /", "a 2 /admin/"]);
    }

    #[test]
    fn known_attributes_are_kept_where_the_browser_takes_them() {
        let lines = ["a; path=/; Domain=.SHOP.localhost; samesite=strict", "b; Path=/; Domain=x.test; SameSite=None"];
        let expected = ["a 1 / .shop.localhost Strict httpOnly", "b 2 / httpOnly", "__Host-c 3 / secure httpOnly"];
        check("", &[("", "a=1; b=2; __Host-c=3")], &lines, &expected);
    }

    #[test]
    fn with_no_proxy_there_are_the_visible_cookies() {
        check("a=2; a=1; b=3", &[], &["a; Path=/", "a; Path=/admin"], &["a 2 /admin", "a 1 /", "b 3 /"]);
    }
}
