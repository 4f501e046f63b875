//! The C# classes that wrap the library's nodes, resources, tasks and results.

mod members;
mod types;

use anyhow::{Result, ensure};
use heck::ToSnakeCase;

use super::declarations::{Class, Constant, Enumeration};
use super::source::Sources;
use super::spelling::{Spelling, Spellings};
use super::{Files, HEADER, component, docs};

pub fn files(classes: &[Class], spellings: &Spellings, by_hand: &Sources) -> Result<Files> {
    let find = |name: &String| classes.iter().find(|class| class.name == *name);
    for (name, spelling) in &spellings.classes {
        let mut members = spelling.types.keys().chain(&spelling.left_out);
        let is_known = |path: &String| {
            let member = path.split('.').next().unwrap_or_default();
            find(name).is_some_and(|class| class.has(member))
        };
        ensure!(
            find(name).is_some() && members.all(is_known),
            "the entry for {name} in wrappers.toml names something that the library lacks"
        );
    }
    let (mut files, plain) = (Files::new(), Spelling::default());
    for class in classes {
        if class.extends("KitComponent") || spellings.not_generated.contains(&class.name) {
            continue;
        }
        let spelling = spellings.classes.get(&class.name).unwrap_or(&plain);
        let forwarded = spelling.forwards.as_ref().map(|it| &it.class);
        let wrapper = Wrapper {
            class,
            spelling,
            by_hand,
            covered_by: spelling.base.as_ref().or(forwarded).and_then(find),
        };
        files.insert(format!("{}.cs", class.name), wrapper.file()?);
    }
    Ok(files)
}

struct Wrapper<'a> {
    class: &'a Class,
    spelling: &'a Spelling,
    by_hand: &'a Sources,
    /// The class whose members this one does not repeat.
    covered_by: Option<&'a Class>,
}

impl Wrapper<'_> {
    fn file(&self) -> Result<String> {
        let (name, doc) = match self.spelling.only_members {
            true => (&self.class.name, String::new()),
            false => (&self.class.name, docs::xml(&self.class.doc, "")),
        };
        let base = match &self.spelling.base {
            Some(base) => &format!(" : {base}"),
            None if self.spelling.is_result || self.spelling.only_members => "",
            None if self.class.extends("Node") => " : KitNode",
            None if self.is_task() => " : KitTask",
            None => " : KitObject",
        };
        let sealed = if self.spelling.is_extended {
            ""
        } else {
            "sealed "
        };
        let creation = if self.spelling.is_result {
            let copies = self.copies()?;
            format!(
                "\n    private void CopyProperties(GodotObject native)\n    {{\n{copies}    }}\n"
            )
        } else if self.spelling.only_members
            || self.by_hand.get(name).is_some_and(|it| it.is_abstract)
        {
            String::new()
        } else {
            self.creation()
        };
        let (enums, body) = (self.enums(), creation + &self.members()?);
        let body = body.trim_start_matches('\n');
        Ok(format!(
            "{HEADER}using System;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit;
{enums}
{doc}public {sealed}partial class {name}{base}
{{
{body}}}
"
        ))
    }

    fn is_task(&self) -> bool {
        self.class.has("wait")
    }

    fn has_by_hand(&self, member: &str) -> bool {
        self.by_hand.declares(&self.class.name, member)
    }

    fn enums(&self) -> String {
        let enums = self.spelling.enums.iter().map(|(name, spelling)| {
            let is_member = |it: &&Constant| it.name.starts_with(&spelling.prefix);
            let constants = self.class.constants.iter().filter(is_member);
            let enumeration = Enumeration {
                name: name.clone(),
                doc: spelling.doc.clone(),
                constants: constants.cloned().collect(),
            };
            component::enumeration(&enumeration, &spelling.prefix)
        });
        enums.collect()
    }

    /// The members that make the engine's object, wrap it, and give it back.
    fn creation(&self) -> String {
        let (class, name) = (self.class, &self.class.name);
        let check = match self.spelling.uses_table {
            true => format!("=> Interop.Handshake.Require(nameof({name}));"),
            false => "{ }".to_owned(),
        };
        let mut text = format!(
            "
    private {name}(GodotObject native) : base(native) {check}

    internal static {name} Of(GodotObject native) => Wrap(native, static native => new {name}(native));
"
        );
        let mut add = |member: &str, summary: &str, code: String| {
            if !self.has_by_hand(member) {
                text += &format!("\n    /// <summary>{summary}</summary>\n    public {code}\n");
            }
        };
        let (parent, words) = (&class.ancestors[0], name.to_snake_case());
        let noun = words.rsplit('_').next().unwrap_or_default();
        let (argument_type, argument) = if class.extends("Node") {
            let summary = "Makes one as a child of <paramref name=\"parent\"/>.";
            let body = format!("Of(NewChild<{name}>(parent))");
            add(
                "Create",
                summary,
                format!("static {name} Create(Node parent) => {body};"),
            );
            if parent != "Node" {
                let summary = "The node itself, to name, move or free it.";
                add(
                    "Node",
                    summary,
                    format!("new {parent} Node => ({parent})Native;"),
                );
            }
            ("Node", "node")
        } else {
            if class.can_instantiate {
                let code = format!("{name}() : this(Instantiate(nameof({name}))) {{ }}");
                add(name, "Makes one with the defaults.", code);
            }
            if class.extends("Resource") {
                let summary = "The engine's resource, to save it or to hand it to GDScript.";
                add(
                    "Native",
                    summary,
                    "new Resource Native => (Resource)base.Native;".to_owned(),
                );
            }
            (
                if class.extends("Resource") {
                    "Resource"
                } else {
                    "GodotObject"
                },
                noun,
            )
        };
        add(
            "From",
            "Wraps one that comes from a scene, the inspector or GDScript.",
            format!("static {name} From({argument_type} {argument}) => Cast({argument}, Of);"),
        );
        text
    }
}
