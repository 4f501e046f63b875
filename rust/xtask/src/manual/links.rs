//! Every relative link of the manual leads to a file, and to a heading if it names one.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use markdown::mdast::Node;

use super::Page;
use crate::workspace;

/// The names that GitHub gives to a page's headings.
fn anchors(page: &Page) -> BTreeSet<String> {
    let mut anchors = BTreeSet::new();
    for heading in page.nodes().filter(|it| matches!(it, Node::Heading(_))) {
        let mut name = heading.to_string().to_lowercase().replace(' ', "-");
        name.retain(|letter| letter.is_alphanumeric() || "-_".contains(letter));
        let (mut unique, mut repeats) = (name.clone(), 0);
        while !anchors.insert(unique) {
            repeats += 1;
            unique = format!("{name}-{repeats}");
        }
    }
    anchors
}

fn read(file: &Path) -> Page {
    Page::parse(&fs::read_to_string(file).unwrap())
}

fn relative_links(page: &Page) -> impl Iterator<Item = &str> {
    let urls = page.nodes().filter_map(|node| match node {
        Node::Link(link) => Some(link.url.as_str()),
        Node::Image(image) => Some(image.url.as_str()),
        Node::Definition(definition) => Some(definition.url.as_str()),
        _ => None,
    });
    urls.filter(|url| !url.contains(':'))
}

fn broken_links(file: &Path) -> Vec<String> {
    let is_broken = |url: &&str| {
        let (path, anchor) = url.split_once('#').unwrap_or((url, ""));
        let target = match path {
            "" => file.to_owned(),
            _ => file.with_file_name(path),
        };
        !(target.exists() && (anchor.is_empty() || anchors(&read(&target)).contains(anchor)))
    };
    let page = read(file);
    let broken = relative_links(&page).filter(is_broken);
    broken.map(str::to_owned).collect()
}

fn pages() -> impl Iterator<Item = String> {
    let files = workspace::files_under(&workspace::root().join("docs")).unwrap();
    let pages = files.into_iter().filter(|file| file.ends_with(".md"));
    pages.map(|page| format!("docs/{page}"))
}

#[test]
fn every_link_leads_somewhere() {
    let mut faults = Vec::new();
    for page in pages().chain(["README.md".to_owned()]) {
        let broken = broken_links(&workspace::root().join(&page));
        faults.extend(broken.iter().map(|url| format!("{page}: {url}")));
    }
    assert!(faults.is_empty(), "broken links: {faults:#?}");
}

#[test]
fn readme_links_to_every_page() {
    let readme = Page::read("README.md");
    let linked = BTreeSet::from_iter(relative_links(&readme));
    let missing = Vec::from_iter(pages().filter(|page| !linked.contains(page.as_str())));
    assert!(missing.is_empty(), "README.md has no link to {missing:?}");
}

#[test]
fn missing_file_picture_and_heading_are_found() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.md");
    let text = "# C# and `Kit_2D`\n## Twice\n## Twice\n```\n# Code [x](code.md)\n```\n\
                [x](#c-and-kit_2d) [x](a.md#twice-1) [x](https://example.org/x.md)\n\
                [x](b.md) ![x](c.png) [x](a.md#twice-2) [x](#code)\n";
    fs::write(&file, text).unwrap();
    let expected = ["b.md", "c.png", "a.md#twice-2", "#code"];
    assert_eq!(broken_links(&file), expected);
}
