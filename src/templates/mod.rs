//! Finds in a project's templates where an element was written. A page names paths, so nothing outside the project is read.

mod choice;
mod files;
mod fit;
mod holes;
mod parse;

use std::path::Path;

use parking_lot::Mutex;

use self::{
    choice::{Candidate, Choice},
    parse::Template,
};
use crate::protocol::{LineKind, Markup, Source};

/// Puts each path into the project's terms, and checks or finds the line of each source that has markup. It blocks.
pub fn complete(root: &Path, sources: Vec<&mut Source>) {
    let mut unnamed = Vec::new();
    for source in sources {
        let named = source.markup.as_ref().map_or(source.file.clone(), |markup| markup.template.clone());
        match named {
            Some(named) => complete_in_file(root, &named, source),
            None if source.markup.is_some() => unnamed.push(source),
            None => {}
        }
    }
    if !unnamed.is_empty() {
        search_project(root, unnamed);
    }
}

/// A file that is not in the project stays as the page named it.
fn complete_in_file(root: &Path, named: &str, source: &mut Source) {
    let Some(file) = files::resolve(root, named) else { return };
    source.file = Some(file.clone());
    let Some(markup) = &mut source.markup else { return };
    let Some(text) = files::read(&root.join(&file)) else { return };
    let modified = files::modified(&root.join(&file));
    let is_edited = markup.modified.is_some() && markup.modified != modified;
    markup.modified = modified;
    if is_edited || source.line_kind == Some(LineKind::Inferred) {
        (source.line, source.line_kind) = (None, None);
    }
    if source.line_kind.is_none() {
        source.line = source.line.filter(|line| opens_tag(&text, *line, &markup.element.tag));
        if source.line.is_some() {
            return;
        }
    }
    let (file, text) = files::template_of_component(root, &file, &text).unwrap_or((file, text));
    let found = fit::candidates(&Template::parse(&file, &text), markup);
    apply(choice::choose(found, choice::EVIDENCE_IN_NAMED_FILE), source);
}

fn opens_tag(text: &[u8], line: u32, name: &str) -> bool {
    let row = text.split(|byte| *byte == b'\n').nth((line as usize).wrapping_sub(1)).unwrap_or_default();
    let row = String::from_utf8_lossy(row);
    row.split('<').skip(1).any(|tag| tag.split([' ', '\t', '/', '>']).next() == Some(name))
}

/// One walk serves all the elements of an area.
fn search_project(root: &Path, sources: Vec<&mut Source>) {
    let markups: Vec<&Markup> = sources.iter().filter_map(|source| source.markup.as_deref()).collect();
    let found: Mutex<Vec<Vec<Candidate>>> = Mutex::new(markups.iter().map(|_| Vec::new()).collect());
    let is_whole = files::each_template(root, |file, text| {
        let template = Template::parse(file, text);
        for (index, markup) in markups.iter().enumerate() {
            let candidates = fit::candidates(&template, markup);
            found.lock()[index].extend(candidates);
        }
    });
    for (source, found) in sources.into_iter().zip(found.into_inner()) {
        (source.file, source.line, source.line_kind) = (None, None, None);
        let choice = match choice::choose(found, choice::EVIDENCE_IN_PROJECT) {
            // A file that was not read may hold a tag that fits as well.
            Choice::One(place) if !is_whole => Choice::Several(vec![place]),
            choice => choice,
        };
        apply(choice, source);
    }
}

fn apply(choice: Choice, source: &mut Source) {
    source.candidates = None;
    match choice {
        Choice::One(place) => {
            (source.file, source.line, source.line_kind) =
                (Some(place.file), Some(place.line), Some(LineKind::Inferred))
        }
        Choice::Several(places) => source.candidates = Some(places),
        Choice::Nothing => {}
    }
}

#[cfg(test)]
mod tests;
