//! Tests of the manual. `tests/manual` runs its GDScript, and `csharp::manual` compiles its C#.

mod links;
mod rust_crate;

use std::fs;

use markdown::ParseOptions;
use markdown::mdast::{Code, Node};

use crate::workspace;

/// A Markdown file, parsed as GitHub does.
pub struct Page(Node);

impl Page {
    /// The path is from the checkout's root.
    pub fn read(path: &str) -> Self {
        Self::parse(&fs::read_to_string(workspace::root().join(path)).unwrap())
    }

    fn parse(text: &str) -> Self {
        Self(markdown::to_mdast(text, &ParseOptions::gfm()).unwrap())
    }

    pub fn code_blocks(&self) -> impl Iterator<Item = &Code> {
        self.nodes().filter_map(|node| match node {
            Node::Code(code) => Some(code),
            _ => None,
        })
    }

    /// In reading order.
    fn nodes(&self) -> impl Iterator<Item = &Node> {
        let mut pending = vec![&self.0];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.children().into_iter().flatten().rev());
            Some(node)
        })
    }
}
