//! Gives a restored node its saved properties, and names those that it cannot take.

use std::collections::{HashMap, HashSet};

use godot::obj::{EngineBitfield, EngineEnum};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

use super::KitPersist;
use super::links::{self, Linker};
use super::record::{self, Entry};
use crate::runtime::has_csharp_script;
use crate::save::convert::assign::{Assignments, is_container};
use crate::save::convert::{Detacher, Rules, raw};

/// Sets the properties of all the nodes of one restore.
pub(super) struct Filler<'a> {
    /// Gives the node that a link leads to.
    find: &'a dyn Fn(&str) -> Option<Gd<Node>>,
    detacher: &'a mut Detacher,
    rules: Rules,
    assignments: Assignments,
    /// The declared types of each class's properties, which are listed only when a value has another.
    types: HashMap<(GString, Option<InstanceId>), Types>,
    /// Each as the node's path, a colon and the property's name.
    lost: Vec<String>,
}

type Types = HashMap<String, VariantType>;

/// How a capture holds a property.
#[derive(Clone, Copy)]
enum Form {
    Value,
    Link,
    Linked,
}

impl<'a> Filler<'a> {
    pub fn new(find: &'a dyn Fn(&str) -> Option<Gd<Node>>, detacher: &'a mut Detacher) -> Self {
        Self {
            find,
            detacher,
            rules: Rules::of_all_subsystems(),
            assignments: Assignments::default(),
            types: HashMap::new(),
            lost: Vec::new(),
        }
    }

    /// Lets all settle together, since a setter may reach another node. Gives what was not restored.
    pub fn finish(self) -> Vec<String> {
        self.assignments.settle();
        self.lost
    }

    /// Sets the properties that the node's own markers list, whatever else the data holds.
    pub fn fill(&mut self, entry: &Entry, node: &Gd<Node>, markers: &[Gd<KitPersist>]) {
        let listed = Vec::from_iter(
            record::property_names(markers)
                .iter()
                .map(GString::to_string),
        );
        let mut saved = Vec::new();
        for (form, values) in [
            (Form::Link, &entry.links),
            (Form::Linked, &entry.linked),
            (Form::Value, &entry.properties),
        ] {
            let values = values.iter().flat_map(AnyDictionary::iter_shared);
            saved.extend(values.map(|(name, value)| (name.to_string(), form, value)));
        }
        let names: HashSet<_> = saved.iter().map(|it| it.0.clone()).collect();
        let mut due = Vec::new();
        for (name, form, value) in saved {
            let renamed = || {
                self.new_name(node, &name, &listed)
                    .filter(|new| !names.contains(new))
            };
            let position = |name: &String| listed.iter().position(|it| it == name);
            match position(&name).or_else(|| position(&renamed()?)) {
                Some(at) => due.push((at, form, value)),
                None => self.lost.push(format!("{}:{name}", entry.path)),
            }
        }
        due.sort_by_key(|it| it.0);
        for (at, form, value) in due {
            if node.is_instance_valid()
                && self.restore(node, &listed[at], form, &value) != Some(true)
            {
                self.lost.push(format!("{}:{}", entry.path, listed[at]));
            }
        }
    }

    /// In `stats:health`, it is `stats` that the node's script may have renamed.
    fn new_name(&self, node: &Gd<Node>, old: &str, listed: &[String]) -> Option<String> {
        let (first, rest) = old.split_at(old.find(':').unwrap_or(old.len()));
        let is_listed = |name: &str| listed.iter().any(|it| it.strip_prefix(name) == Some(rest));
        Some(format!(
            "{}{rest}",
            self.rules.new_name(node, first, is_listed)?
        ))
    }

    /// Tells whether the property got all of its value.
    fn restore(
        &mut self,
        node: &Gd<Node>,
        name: &str,
        form: Form,
        saved: &Variant,
    ) -> Option<bool> {
        let (value, is_whole) = match form {
            Form::Value => (self.detacher.copy(saved).ok()?, true),
            Form::Link => {
                let path = links::check_path(saved).ok()?;
                match (self.find)(&path) {
                    Some(target) => (target.to_variant(), true),
                    // The node's own code may know better where that one is now.
                    None if links::is_outside(&path) => return None,
                    None => (Variant::nil(), false),
                }
            }
            Form::Linked => {
                let mut linker = Linker {
                    find: self.find,
                    has_lost: false,
                };
                (
                    linker.value(&self.detacher.copy(saved).ok()?).ok()?,
                    !linker.has_lost,
                )
            }
        };
        let object = node
            .is_instance_valid()
            .then(|| node.clone().upcast::<Object>())?;
        let is_taken = match name.rsplit_once(':') {
            None => {
                let declared = self.declared(&object, name, &value)?;
                self.assignments
                    .set(&object, &name.into(), declared, &value)
            }
            Some((outer, last)) => {
                let holder = object.get_indexed(outer);
                let declared = match holder.try_to::<Gd<Object>>() {
                    Ok(holder) => self.declared(&holder, last, &value)?,
                    Err(_) if holder.get_type() == VariantType::DICTIONARY => VariantType::NIL,
                    Err(_) => raw::property(&holder, &last.into())?.get_type(),
                };
                object.is_instance_valid()
                    && self
                        .assignments
                        .set_indexed(&object, name.into(), declared, &value)
            }
        };
        Some(is_taken && is_whole)
    }

    /// The type that `value` must be given for a property, or `NIL` if any will do. Left to itself,
    /// Godot makes 0 of a text that is set as an `int`. Gives `None` if a getter frees the object.
    fn declared(
        &mut self,
        object: &Gd<Object>,
        name: &str,
        value: &Variant,
    ) -> Option<VariantType> {
        let present = object.get(name).get_type();
        object.is_instance_valid().then_some(())?;
        if present == value.get_type() && !is_container(value) {
            return Some(present);
        }
        let class = (
            object.get_class(),
            object.get_script().map(|it| it.instance_id()),
        );
        let types = self.types.entry(class).or_insert_with(|| types_of(object));
        // The editor's build lists only the exported members of a C# class.
        let unlisted = if has_csharp_script(object) {
            present
        } else {
            VariantType::NIL
        };
        Some(types.get(name).copied().unwrap_or(unlisted))
    }
}

fn types_of(object: &Gd<Object>) -> Types {
    let entry = |property: VarDictionary| {
        let usage: PropertyUsageFlags = property.get("usage")?.try_to().ok()?;
        let headings = [
            PropertyUsageFlags::CATEGORY,
            PropertyUsageFlags::GROUP,
            PropertyUsageFlags::SUBGROUP,
        ];
        let name = property.get("name")?.to_string();
        // Metadata is listed with the type that it has now.
        let is_declared =
            !headings.into_iter().any(|it| usage.is_set(it)) && !name.starts_with("metadata/");
        is_declared.then_some((
            name,
            VariantType::from_ord(property.get("type")?.try_to().ok()?),
        ))
    };
    object
        .get_property_list()
        .iter_shared()
        .filter_map(entry)
        .collect()
}
