//! Finds the public members of classes in C# source, so that the generator leaves out what is
//! written by hand, and an autoload's static class can pass on both kinds.
//!
//! It relies on the layout that `dotnet format` enforces, and on each signature being on one line.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::workspace;

/// The classes by name, each with all of its parts. A generic class keeps its `<T>`.
#[derive(Default)]
pub struct Sources(BTreeMap<String, ClassSource>);

#[derive(Default)]
pub struct ClassSource {
    pub is_abstract: bool,
    /// The `using` lines that its members rely on.
    pub usings: BTreeSet<String>,
    pub members: Vec<Member>,
}

#[derive(Debug, PartialEq)]
pub struct Member {
    pub name: String,
    /// All that follows `public` and comes before the body.
    pub signature: String,
    /// Such as `<T>`.
    pub generics: String,
    /// Only a method or a constructor has them.
    pub parameters: Option<Vec<Parameter>>,
    pub has_setter: bool,
}

#[derive(Debug, PartialEq)]
pub struct Parameter {
    /// With its `out` or `params`, if it has one.
    pub r#type: String,
    pub name: String,
}

impl Sources {
    pub fn hand_written(folder: &Path) -> Result<Self> {
        let mut sources = Self::default();
        for file in workspace::files_under(folder)? {
            if file.ends_with(".cs") {
                let text = fs::read_to_string(folder.join(file))?;
                if !super::is_generated(&text) {
                    sources.add(&text);
                }
            }
        }
        Ok(sources)
    }

    pub fn add(&mut self, text: &str) {
        let header = text.lines().take_while(|it| !it.starts_with("namespace "));
        let usings = Vec::from_iter(header.filter(|it| it.starts_with("using ")));
        let mut current = None;
        for line in text.lines() {
            if let Some((modifiers, rest)) = line.split_once(" class ")
                && modifiers.starts_with("public")
            {
                let name = rest.split([' ', '(']).next().unwrap_or(rest);
                let class = self.0.entry(name.to_owned()).or_default();
                class.is_abstract |= modifiers.contains("abstract");
                class.usings.extend(usings.iter().map(|it| it.to_string()));
                current = Some(class);
            } else if line == "}" {
                current = None;
            } else if let Some((class, rest)) =
                current.as_mut().zip(line.strip_prefix("    public "))
            {
                class.members.push(Member::parse(rest));
            }
        }
    }

    pub fn get(&self, class: &str) -> Option<&ClassSource> {
        self.0.get(class)
    }

    pub fn declares(&self, class: &str, member: &str) -> bool {
        (self.get(class)).is_some_and(|class| class.members.iter().any(|it| it.name == member))
    }
}

impl Member {
    fn parse(line: &str) -> Self {
        let signature = split_outside_brackets(line, &['{', '=', ';'])[0].trim();
        let (head, parameters) = match signature.split_once('(') {
            Some((head, rest)) => (head, Some(split_outside_brackets(rest, &[')'])[0])),
            None => (signature, None),
        };
        let last_word = split_outside_brackets(head, &[' ']).pop().unwrap_or(head);
        let (name, generics) = last_word.split_at(last_word.find('<').unwrap_or(last_word.len()));
        let parse_all = |list| {
            let parameters = split_outside_brackets(list, &[',']).into_iter();
            parameters.filter_map(Parameter::parse).collect()
        };
        Self {
            name: name.to_owned(),
            signature: signature.to_owned(),
            generics: generics.to_owned(),
            parameters: parameters.map(parse_all),
            has_setter: line.contains(" set => "),
        }
    }
}

impl Parameter {
    fn parse(text: &str) -> Option<Self> {
        let mut words = split_outside_brackets(split_outside_brackets(text, &['='])[0], &[' ']);
        words.retain(|word| !word.is_empty() && !word.starts_with('['));
        let name = words.pop()?.to_owned();
        let r#type = words.join(" ");
        Some(Self { r#type, name })
    }
}

fn split_outside_brackets<'a>(text: &'a str, separators: &[char]) -> Vec<&'a str> {
    let mut depth = 0;
    let separates = |character| {
        let separates = depth == 0 && separators.contains(&character);
        depth += i32::from("(<[".contains(character)) - i32::from(")>]".contains(character));
        separates
    };
    text.split(separates).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_belong_to_the_class_that_declares_them() {
        let mut sources = Sources::default();
        sources.add("public partial class A\n{\n    public int Count => 1;\n    int Own;\n}\n");
        sources.add("public sealed class A<T> : A\n{\n    public event Action<T> Done\n}\n");
        assert!(sources.declares("A", "Count") && sources.declares("A<T>", "Done"));
        assert!(!sources.declares("A", "Own") && !sources.declares("A", "Done"));
    }

    #[test]
    fn signature_keeps_its_generics_attributes_and_defaults() {
        let signature =
            "Task<T> Get<T, U>(Func<T, U> f, [When(true)] out T? it, int n = 1) where T : A";
        let member = Member::parse(&format!("{signature} => Body(1, 2);"));
        assert_eq!((&*member.name, &*member.generics), ("Get", "<T, U>"));
        assert_eq!(member.signature, signature);
        let parameters = member.parameters.unwrap();
        let parameters = Vec::from_iter(parameters.iter().map(|it| (&*it.r#type, &*it.name)));
        assert_eq!(
            parameters,
            [("Func<T, U>", "f"), ("out T?", "it"), ("int", "n")]
        );
    }
}
