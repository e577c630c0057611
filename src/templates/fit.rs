//! Weighs the evidence that a template's tag made an element. A fixed word that both have counts for it, and what the tag
//! cannot explain counts against it. `None` rules the tag out.

use super::{
    choice::{Candidate, Clue},
    holes::{HOLES, OUTPUT},
    parse::{Tag, Template},
};
use crate::protocol::{FileLine, Markup, MarkupNode};

/// Scripts seldom change these, so another value means another tag.
const STABLE: [&str; 6] = ["id", "name", "href", "for", "action", "type"];
/// These say little of which tag it is, and scripts set them freely.
const VOLATILE: [&str; 9] =
    ["style", "hidden", "disabled", "checked", "selected", "open", "tabindex", "aria-hidden", "aria-expanded"];
/// Where the page cut a value, or masked a secret in it.
const UNKNOWN_FROM: [char; 2] = ['…', '•'];
const MOST_FROM_CHILDREN: i32 = 6;
const MOST_FROM_ANCESTOR: i32 = 4;
const OUT_OF_PLACE: i32 = -3;

fn without_space(text: &str) -> String {
    text.split_whitespace().collect()
}

/// How many bytes of `actual` the written text spells out. What stands between two holes may be in a condition.
fn spelled_out(written: &str, actual: &str) -> Option<usize> {
    let parts: Vec<_> = written.split(HOLES).collect();
    let (first, last) = (parts[0], parts[parts.len() - 1]);
    if let Some((known, _)) = actual.split_once(UNKNOWN_FROM).filter(|_| written != actual) {
        return (known.starts_with(first) || first.starts_with(known)).then(|| first.len().min(known.len()));
    }
    if parts.len() == 1 {
        return (written == actual).then_some(actual.len());
    }
    let between = actual.strip_prefix(first)?.strip_suffix(last)?;
    let inner: usize =
        parts[1..parts.len() - 1].iter().filter(|part| between.contains(*part)).map(|part| part.len()).sum();
    Some(first.len() + last.len() + inner.min(between.len()))
}

fn text_evidence(tag: &Tag, node: &MarkupNode) -> Option<i32> {
    let actual = without_space(&node.text);
    Some(match spelled_out(&tag.text, &actual)? {
        12.. => 4,
        length @ 2.. if length * 2 >= actual.len() => 3,
        4.. => 1,
        _ => 0,
    })
}

/// The evidence of the classes that both have, and how many of the element's the tag cannot have written.
fn class_evidence(tag: &Tag, node: &MarkupNode) -> Option<(i32, i32)> {
    let actual = node.attributes.get("class").map_or("", String::as_str);
    let is_cut = actual.contains(UNKNOWN_FROM);
    let actual: Vec<_> = actual.split_whitespace().collect();
    let attribute = tag.attribute("class");
    let written = attribute.map_or("", |attribute| attribute.value.as_str());
    let is_fixed = |word: &&str| !word.contains(HOLES);
    let words = || written.split_whitespace();
    let mut required = words().take_while(is_fixed).chain(words().rev().take_while(is_fixed));
    if !is_cut && attribute.is_some_and(|class| !class.is_optional) && required.any(|word| !actual.contains(&word)) {
        return None;
    }
    let shared: Vec<_> =
        actual.iter().filter(|word| words().any(|each| each.split(HOLES).any(|part| part == **word))).collect();
    // A long name, such as `order-summary`, is seldom shared by chance.
    let weight: i32 = shared.iter().map(|word| if word.len() >= 10 { 2 } else { 1 }).sum();
    let is_computed = written.contains(HOLES) || tag.is_open_ended;
    let unexplained = if is_computed { 0 } else { (actual.len() - shared.len()).min(3) };
    Some((weight.min(6), unexplained as i32))
}

fn attribute_evidence(tag: &Tag, node: &MarkupNode) -> Option<i32> {
    let mut evidence = class_evidence(tag, node).map(|(shared, unexplained)| shared - unexplained)?;
    for attribute in &tag.attributes {
        let name = attribute.name.as_str();
        if name == "class" || VOLATILE.contains(&name) {
            continue;
        }
        let actual = node.attributes.get(name).map(|value| without_space(value));
        evidence += match actual.and_then(|actual| spelled_out(&without_space(&attribute.value), &actual)) {
            Some(2..) if name == "id" && !attribute.value.contains(HOLES) => 5,
            Some(4..) if !["type", "role", "method", "rel", "target"].contains(&name) => 2,
            Some(1..) => 1,
            Some(0) => i32::from(name.starts_with("data-")),
            None if attribute.is_optional => 0,
            None if STABLE.contains(&name) => return None,
            None => -2,
        };
    }
    let is_written = |name: &str| tag.is_open_ended || tag.attribute(name).is_some();
    let unexplained = STABLE.iter().filter(|name| node.attributes.contains_key(**name) && !is_written(name));
    Some(evidence - 2 * unexplained.count() as i32)
}

/// From the tag and its text.
fn mark_evidence(tag: &Tag, node: &MarkupNode) -> Option<i32> {
    let attributes = tag.is_named(&node.tag).then(|| attribute_evidence(tag, node))??;
    // A script may have filled in an element that it can find by its id.
    Some(attributes + text_evidence(tag, node).or((attributes >= 5).then_some(-2))?)
}

fn descendant_evidence(template: &Template, tag: &Tag, node: &MarkupNode) -> i32 {
    let written = || tag.children.iter().map(|&index| &template.tags[index]);
    let (mut children, mut found) = (0, 0);
    for child in &node.children {
        let best = written().filter_map(|each| own_evidence(template, each, child)).max();
        found += usize::from(best.is_some());
        children += best.unwrap_or(if tag.has_output() || child.tag == "tbody" { 0 } else { -1 });
    }
    let is_all_known = node.children.len() == node.child_count && !tag.has_control() && !tag.has_output();
    let missing = if is_all_known { tag.children.len().saturating_sub(found.max(node.child_count)) } else { 0 };
    (children - 2 * missing as i32).clamp(-4, MOST_FROM_CHILDREN)
}

fn own_evidence(template: &Template, tag: &Tag, node: &MarkupNode) -> Option<i32> {
    Some(mark_evidence(tag, node)? + descendant_evidence(template, tag, node))
}

/// A condition or a loop can put any sibling before a tag, and other code anything at all.
fn previous_clue(template: &Template, tag: &Tag, previous: Option<&MarkupNode>) -> Clue {
    let Some(node) = previous else { return Clue { evidence: 0, is_open: false } };
    let fit = |index: usize| own_evidence(template, &template.tags[index], node);
    let parent = tag.parent.map(|parent| &template.tags[parent]);
    let is_open = parent.is_none_or(|parent| {
        parent.has_output() || (parent.has_control() && parent.children.iter().any(|&index| fit(index).is_some()))
    });
    Clue { evidence: if tag.previous.and_then(fit) >= Some(3) { 2 } else { 0 }, is_open }
}

/// The tags that have its parent and its name.
fn alike(template: &Template, tag: &Tag) -> Vec<usize> {
    let siblings = tag.parent.map_or(&template.roots, |parent| &template.tags[parent].children);
    siblings.iter().copied().filter(|&index| template.tags[index].name == tag.name).collect()
}

/// Where each of several like tags renders once, their order tells them apart.
fn order_evidence(template: &Template, index: usize, node: &MarkupNode) -> i32 {
    let tag = &template.tags[index];
    let alike = alike(template, tag);
    let renders_once = tag.parent.is_some_and(|parent| !template.tags[parent].has_control());
    let is_elsewhere = renders_once && alike.len() == node.alike && alike.get(node.position) != Some(&index);
    if is_elsewhere { OUT_OF_PLACE } else { 0 }
}

/// The evidence of each ancestor in the template, and whether the template ended before one of them failed to fit.
fn ancestor_evidence(template: &Template, tag: &Tag, ancestors: &[MarkupNode]) -> (Vec<i32>, bool) {
    let fit = |index: usize, node: &MarkupNode| {
        let tag = &template.tags[index];
        tag.is_named(&node.tag).then(|| attribute_evidence(tag, node))?
    };
    let (mut levels, mut above, mut nodes) = (Vec::new(), tag.parent, ancestors);
    while let (Some(index), [node, outer @ ..]) = (above, nodes) {
        // The browser adds a `tbody` and a script a wrapper; each branch of a condition may open the same element.
        let further = template.tags[index].parent;
        let is_telling = |evidence: &i32| *evidence > 0 || node.tag == "tbody";
        let most_past_wrapper = if node.tag == "tbody" { MOST_FROM_ANCESTOR } else { 1 };
        let step = fit(index, node)
            .map(|evidence| (evidence + order_evidence(template, index, node), index, outer))
            .or_else(|| {
                Some((fit(index, outer.first()?).filter(is_telling)?.min(most_past_wrapper), index, &outer[1..]))
            })
            .or_else(|| Some((fit(further?, node).filter(is_telling)?.min(1), further?, outer)));
        let Some((evidence, index, outer)) = step else {
            let is_open = template.tags[index].is_component();
            levels.extend((!is_open).then_some(if levels.is_empty() { OUT_OF_PLACE } else { -1 }));
            return (levels, is_open);
        };
        levels.push(evidence.min(MOST_FROM_ANCESTOR));
        (above, nodes) = (template.tags[index].parent, outer);
    }
    (levels, true)
}

/// Static pages repeat their header and footer, and only the address tells which of them is shown.
fn is_served_at(file: &str, path: &str) -> bool {
    let (file, path) = (format!("/{file}"), path.trim_end_matches('/'));
    ["", ".html", "/index.html", ".php", "/index.php"].iter().any(|ending| {
        let served = format!("{path}{ending}");
        let folder = file.strip_suffix(&served).filter(|_| served.starts_with('/'));
        folder.is_some_and(|folder| ["", "/public", "/static", "/www", "/site", "/src", "/docs"].contains(&folder))
    })
}

pub fn candidates(template: &Template, markup: &Markup) -> Vec<Candidate> {
    let node = &markup.element;
    let is_served = is_served_at(&template.file, &markup.path);
    let candidate = |(index, tag): (usize, &Tag)| {
        let marks = mark_evidence(tag, node)?;
        let (shared, unexplained) = class_evidence(tag, node)?;
        let (ancestors, is_partial) = ancestor_evidence(template, tag, &markup.ancestors);
        let may_be_included = tag.parent.is_none_or(|parent| template.tags[parent].has_output());
        let parents = tag.parent.map(|parent| &template.tags[parent]).zip(markup.ancestors.first());
        let has_other_parent =
            parents.is_some_and(|(tag, node)| !tag.is_named(&node.tag) && !tag.is_component() && node.tag != "tbody");
        Some(Candidate {
            place: FileLine { file: template.file.clone(), line: tag.line },
            marks,
            classes: Clue {
                evidence: shared,
                is_open: tag.attribute("class").is_some_and(|class| class.value.contains(OUTPUT as char)),
            },
            descendants: Clue { evidence: descendant_evidence(template, tag, node), is_open: tag.has_output() },
            previous: previous_clue(template, tag, markup.previous.as_ref()),
            placement: order_evidence(template, index, node) + if is_served { 2 } else { 0 },
            ancestors,
            is_partial,
            is_served,
            lacks_classes: unexplained > 0,
            has_foreign_siblings: has_other_parent || (may_be_included && node.alike > alike(template, tag).len()),
        })
    };
    template.tags.iter().enumerate().filter_map(candidate).collect()
}
