//! Reads a template as a tree of tags. An HTML parser would move and drop the tags of a fragment, and forget their lines.

use super::holes::{self, CONTROL, HOLES, OUTPUT};

const VOID: [&str; 13] =
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"];
const RAW_TEXT: [&str; 3] = ["script", "style", "textarea"];
/// A tag of a group ends an open one of the same group.
const SELF_ENDING: [&[&str]; 6] = [&["li"], &["p"], &["option"], &["dt", "dd"], &["td", "th"], &["tr"]];

/// Stands for an attribute that drops or repeats its tag.
const REPEATS: &str = "*";

pub struct Attribute {
    pub name: String,
    pub value: String,
    /// It follows code within its tag, which may be a condition.
    pub is_optional: bool,
}

#[derive(Default)]
pub struct Tag {
    /// As written, since a capital marks a component.
    pub name: String,
    pub line: u32,
    pub attributes: Vec<Attribute>,
    /// Code or a binding may give it further attributes.
    pub is_open_ended: bool,
    /// Its own text and holes, without white space.
    pub text: String,
    pub parent: Option<usize>,
    pub previous: Option<usize>,
    pub children: Vec<usize>,
}

impl Tag {
    pub fn is_named(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name) && !self.is_capitalized()
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    fn is_capitalized(&self) -> bool {
        self.name.starts_with(char::is_uppercase) && self.name.contains(char::is_lowercase)
    }

    /// It may stand for other tags than itself.
    pub fn is_component(&self) -> bool {
        self.is_capitalized() || self.name.contains(['-', '.', ':']) || self.name == "slot"
    }

    pub fn has_control(&self) -> bool {
        self.text.contains(CONTROL as char)
    }

    pub fn has_output(&self) -> bool {
        self.text.contains(OUTPUT as char)
    }

    /// Returns the child before the new one.
    fn adopt(&mut self, index: usize, child: &Tag) -> Option<usize> {
        if child.is_component() {
            self.text.push(OUTPUT.into());
        }
        if child.attribute(REPEATS).is_some() {
            self.text.push(CONTROL.into());
        }
        let previous = self.children.last().copied();
        self.children.push(index);
        previous
    }
}

pub struct Template {
    pub file: String,
    pub tags: Vec<Tag>,
    pub roots: Vec<usize>,
}

struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.at..).unwrap_or_default()
    }

    fn until(&mut self, ends: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().position(|byte| ends(*byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn take(&mut self, expected: &[u8]) -> bool {
        let is_there = self.rest().starts_with(expected);
        self.at += if is_there { expected.len() } else { 0 };
        is_there
    }

    fn skip_space(&mut self) {
        self.until(|byte| !byte.is_ascii_whitespace());
    }

    fn name(&mut self) -> String {
        string(self.until(|byte| byte <= b' ' || b"/>=".contains(&byte)))
    }

    fn value(&mut self) -> String {
        self.skip_space();
        let Some(quote) = [b'"', b'\''].into_iter().find(|quote| self.take(&[*quote])) else {
            return string(self.until(|byte| byte.is_ascii_whitespace() || byte == b'>'));
        };
        let value = string(self.until(|byte| byte == quote));
        self.at += 1;
        value
    }

    /// Reads up to the end of an opening tag. True if the tag closes itself.
    fn attributes(&mut self, tag: &mut Tag) -> bool {
        loop {
            self.skip_space();
            if self.take(b"/>") {
                return true;
            }
            if self.take(b">") || self.rest().is_empty() {
                return false;
            }
            let name = self.name().to_ascii_lowercase();
            if name.is_empty() {
                tag.is_open_ended = true;
                self.at += 1;
                continue;
            }
            self.skip_space();
            let value = if self.take(b"=") { self.value() } else { String::new() };
            if name.contains([':', '[', '(', '*', '#', '@']) || name.starts_with("v-") {
                tag.is_open_ended = true;
                if name.starts_with('*') || [":for", ":if", "v-for", "v-if"].contains(&name.as_str()) {
                    tag.attributes.push(Attribute { name: REPEATS.into(), value, is_optional: true });
                }
            } else {
                let is_optional = tag.is_open_ended || value.chars().all(|letter| HOLES.contains(&letter));
                tag.attributes.push(Attribute { name, value, is_optional });
            }
        }
    }
}

fn string(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

impl Template {
    pub fn parse(file: &str, text: &[u8]) -> Self {
        let masked = holes::with_holes(file, text);
        let mut reader = Reader { bytes: &masked, at: 0 };
        let mut template = Self { file: file.into(), tags: Vec::new(), roots: Vec::new() };
        let mut open = Vec::<usize>::new();
        let (mut line, mut counted) = (1, 0);
        loop {
            let between = reader.until(|byte| byte == b'<');
            if let Some(&holder) = open.last() {
                template.tags[holder].text.extend(String::from_utf8_lossy(between).split_whitespace());
            }
            let start = reader.at;
            if reader.take(b"</") {
                let name = reader.name();
                reader.until(|byte| byte == b'>');
                reader.at += 1;
                let closed = open.iter().rposition(|&index| template.tags[index].name.eq_ignore_ascii_case(&name));
                open.truncate(closed.unwrap_or(open.len()));
                continue;
            }
            if !reader.take(b"<") {
                return template;
            }
            if !reader.rest().first().is_some_and(|byte| byte.is_ascii_alphabetic() || b".:".contains(byte)) {
                continue;
            }
            line += text[counted..start].iter().filter(|byte| **byte == b'\n').count() as u32;
            counted = start;
            let mut tag = Tag { name: reader.name(), line, ..Tag::default() };
            let is_closed = reader.attributes(&mut tag) || VOID.iter().any(|name| tag.is_named(name));
            if !is_closed && RAW_TEXT.iter().any(|name| tag.is_named(name)) {
                let (end, rest) = (format!("</{}", tag.name), reader.rest());
                reader.at += rest.windows(end.len()).position(|bytes| bytes == end.as_bytes()).unwrap_or(rest.len());
                tag.text.push(OUTPUT.into());
            }
            template.end_implied(&mut open, &tag);
            let index = template.tags.len();
            tag.parent = open.last().copied();
            tag.previous = match tag.parent {
                Some(parent) => template.tags[parent].adopt(index, &tag),
                None => template.roots.last().copied(),
            };
            template.roots.extend(tag.parent.is_none().then_some(index));
            template.tags.push(tag);
            open.extend((!is_closed).then_some(index));
        }
    }

    fn end_implied(&self, open: &mut Vec<usize>, next: &Tag) {
        let is_among = |tag: &Tag, names: &[&str]| names.iter().any(|name| tag.is_named(name));
        if next.is_named("tr") {
            open.pop_if(|last| is_among(&self.tags[*last], &["td", "th"]));
        }
        if let Some(group) = SELF_ENDING.iter().find(|group| is_among(next, group)) {
            open.pop_if(|last| is_among(&self.tags[*last], group));
        }
    }
}
