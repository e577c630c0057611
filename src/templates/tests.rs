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
        (&[("a.html", "<a href=\"x"), ("b.html", "<"), ("c.html", "</"), ("d.html", "<b {% ")], PICKED_SAVE, ""),
    ];
    for (files, html, expected) in cases {
        assert_eq!(completed(&project(files), &mut picked_in(html)), *expected, "{files:?}");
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
