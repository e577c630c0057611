use std::fs;

use tempfile::TempDir;

use super::{complete, parse::Template};
use crate::protocol::{Markup, MarkupNode, Source};

fn project(files: &[(&str, &str)]) -> TempDir {
    let root = TempDir::new().unwrap();
    for (name, text) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    root
}

/// The markup of the element of `html` that has the attribute `picked`.
fn picked_in(html: &str) -> Source {
    fn node(page: &Template, index: usize) -> MarkupNode {
        let tag = &page.tags[index];
        let alike: Vec<_> = (0..page.tags.len())
            .filter(|other| page.tags[*other].parent == tag.parent && page.tags[*other].name == tag.name)
            .collect();
        MarkupNode {
            tag: tag.name.clone(),
            attributes: tag.attributes.iter().map(|each| (each.name.clone(), each.value.clone())).collect(),
            text: tag.text.clone(),
            children: tag.children.iter().map(|child| node(page, *child)).collect(),
            child_count: tag.children.len(),
            alike: alike.len(),
            position: alike.iter().position(|other| *other == index).unwrap(),
        }
    }
    let page = Template::parse("page.html", html.as_bytes());
    let index = page.tags.iter().position(|tag| tag.attributes.iter().any(|each| each.name == "picked")).unwrap();
    let ancestors = std::iter::successors(page.tags[index].parent, |above| page.tags[*above].parent);
    let markup = Markup {
        element: node(&page, index),
        ancestors: ancestors.map(|above| node(&page, above)).collect(),
        previous: page.tags[index].previous.map(|previous| node(&page, previous)),
        path: "/about".into(),
        ..Markup::default()
    };
    Source { markup: Some(markup.into()), ..Source::default() }
}

fn completed(root: &TempDir, source: &mut Source) -> String {
    complete(root.path(), vec![source]);
    let words = source.to_string();
    words.replace(" (inferred from the templates)", "!").replace("unsure; candidates from the templates: ", "? ")
}

#[test]
fn an_element_has_a_line_only_where_one_tag_stands_out() {
    const SAVE: &str = r#"<button class="btn">Save</button>"#;
    const PICKED_SAVE: &str = r#"<button picked class="btn">Save</button>"#;
    type Files<'a> = &'a [(&'a str, &'a str)];
    #[rustfmt::skip]
    let cases: &[(Files, &str, &str)] = &[
        (&[("a.html", "<p>x</p>\n<button class=\"btn {% if a > 1 %}on{% endif %}\">{% trans \"Save\" %}</button>")], PICKED_SAVE, "a.html:2!"),
        (&[("a.j2", "{# <button class=\"btn\">Save</button> #}\n<button\n class='btn'>Save</button>")], PICKED_SAVE, "a.j2:2!"),
        (&[("a.blade.php", "@if ($a->b > f(1))\n<button @disabled($a->c) class=\"btn\">{{ __('Save') }}</button>@endif")], PICKED_SAVE, "a.blade.php:2!"),
        (&[("a.html.erb", "<% if a > 1 %>\n<button class=\"btn <%= b %>\">Save</button><% end %>")], PICKED_SAVE, "a.html.erb:2!"),
        (&[("a.html", "<script>'<button class=\"btn\">Save</button>'</script>")], PICKED_SAVE, ""),
        (&[("a.html", SAVE), ("b.html", SAVE)], PICKED_SAVE, "? a.html:1, b.html:1"),
        (&[("index.html", SAVE), ("about.html", SAVE)], PICKED_SAVE, "about.html:1!"),
        (&[("a.html", r#"<button class="btn">Delete</button>"#)], PICKED_SAVE, ""),
        (&[("a.html", "<button>{{ label }}</button>")], PICKED_SAVE, ""),
        (&[("node_modules/a.html", SAVE), ("dist/a.html", SAVE), ("env/pyvenv.cfg", ""), ("env/a.html", SAVE), (".gitignore", "made"), ("made/a.html", SAVE), ("views/vendor/a.html", SAVE)], PICKED_SAVE, "views/vendor/a.html:1!"),
        (&[("a.html", "<table id=\"cart\">{% for a in b %}<tr>\n<td>{{ a.x }}\n<td>{{ a.y }}</tr>{% endfor %}</table>")], r#"<table id="cart"><tbody><tr><td>1</td><td picked>2</td></tr></tbody></table>"#, "a.html:3!"),
        (&[("a.html", "<div id=\"post\"><p>{{ intro }}</p>{{ body|safe }}</div>")], r#"<div id="post"><p>Hello</p><p picked>From the database</p></div>"#, "? a.html:1"),
        (&[("a.html", r#"<form id="order"><button class="btn">Save</button></form>"#), ("part.html", SAVE)], r#"<form id="order"><button picked class="btn">Save</button></form>"#, "? a.html:1, part.html:1"),
        (&[("a.html", "<span id=\"count\">0</span>")], r#"<span picked id="count">7</span>"#, "a.html:1!"),
        // A tag whose code may write the classes, the children or the sibling is not beaten by one that spells them out.
        (&[("a.html", r#"<div class="row field-password">{{ a }}</div>"#), ("b.html", r#"<div class="row field-{{ name }}">{{ a }}</div>"#)], r#"<div picked class="row field-password">x</div>"#, "? a.html:1, b.html:1"),
        (&[("a.html", r#"<li class="nav-entry-x"><a>Export</a></li>"#), ("b.html", r#"<li class="nav-entry-x">{{ menu() }}</li>"#)], r#"<li picked class="nav-entry-x"><a>Export</a></li>"#, "? a.html:1, b.html:1"),
        (&[("a.erb", "<nav id=\"menu\"><b>Search</b>\n<% if a %><h3><%= x %></h3><% end %>\n<h3><%= y %></h3></nav>")], r#"<nav id="menu"><b>Search</b><h3 picked>General</h3></nav>"#, "? a.erb:2, a.erb:3"),
        // A form's helper wrote these, and a tag for another page or another place looks like them.
        (&[("a.html", r#"<fieldset><p class="field wide-field"><label for="email">{{ a }}</label></p></fieldset>"#)], r#"<form><p class="field wide-field"><label picked for="email">Mail</label></p></form>"#, "? a.html:1"),
        (&[("a.html", r#"<div class="pagination"><ul class="pages">{% if a %}{% endif %}</ul></div>"#)], r#"<div class="pagination"><ul picked class="pages"></ul></div>"#, "? a.html:1"),
        (&[("a.html", r#"<div id="reply"><pre class="code"><b><i class="lit">{{ a }}</i></b>{{ b }}</pre></div>"#)], r#"<div id="reply"><pre class="code"><i picked class="lit">4</i></pre></div>"#, "? a.html:1"),
        (&[("a.html", "<a href=\"x"), ("b.html", "<"), ("c.html", "</"), ("d.html", "<b {% ")], PICKED_SAVE, ""),
    ];
    for (files, html, expected) in cases {
        assert_eq!(completed(&project(files), &mut picked_in(html)), *expected, "{files:?}");
    }
}

#[test]
fn the_way_a_file_was_saved_does_not_change_its_line() {
    let cases: [(&str, &[u8]); 4] = [
        ("a.html", b"<p>\r\r\r<b>Caf\xC3\xA9 au lait</b>"),
        ("a.html", b"\xEF\xBB\xBF<p>\r\n{# a\r\nb #}\r\n<b\r\n>Caf\xC3\xA9 au lait</b>"),
        ("a.html", b"<p>\n\n\n<b>Caf\xE9 au lait</b>"),
        ("a.astro", b"\xEF\xBB\xBF---\r\n// <b>Caf\xC3\xA9 au lait</b>\r\n---\r\n<b>Caf\xC3\xA9 au lait</b>"),
    ];
    for (file, bytes) in cases {
        let root = project(&[]);
        fs::write(root.path().join(file), bytes).unwrap();
        assert_eq!(completed(&root, &mut picked_in("<p><b picked>Café au lait</b></p>")), format!("{file}:4!"));
    }
}

#[test]
fn a_named_file_is_read_only_inside_the_project_and_its_line_is_checked() {
    let outside = project(&[("views/secret.erb", "<b>Total</b>")]);
    let outside = outside.path().join("views/secret.erb").display().to_string();
    let root = project(&[
        ("web/views/cart.erb", "<p>\n<b>Total</b></p>"),
        ("src/cart.ts", "@Component({ templateUrl: './cart.html' })"),
        ("src/cart.html", "@if (a > 1) {\n\n<b [title]=\"a > b\">Total</b> }"),
    ]);
    for (named, line, expected) in [
        ("web/views/cart.erb", Some(2), "web/views/cart.erb:2"),
        ("web/views/cart.erb", Some(1), "web/views/cart.erb:2!"),
        ("/usr/src/shop/web/views/cart.erb", None, "web/views/cart.erb:2!"),
        ("views/cart.erb", None, "web/views/cart.erb:2!"),
        ("src/cart.ts", None, "src/cart.html:3!"),
        ("../views/secret.erb", None, "../views/secret.erb"),
        (&outside, None, &outside),
    ] {
        let mut source = Source { file: Some(named.into()), line, ..picked_in("<p><b picked>Total</b></p>") };
        source.markup.as_mut().unwrap().template = Some(named.into());
        assert_eq!(completed(&root, &mut source), expected);
    }
}
