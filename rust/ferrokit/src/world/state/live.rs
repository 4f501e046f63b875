//! Converts values that hold things of the running game, which a [`Value`] refers to by number.

use ferrokit_save::{Error, Result, Text, Value};
use godot::meta::inspect;
use godot::prelude::*;

use crate::save::shared::{
    Builder, ElementType, Reader, References, Resolver, is_container, type_name,
};
use crate::world::hosting::value::is_null;

/// The things that the references of some values stand for.
#[derive(Default)]
pub(in crate::world) struct Live {
    pub things: Vec<Variant>,
    /// The containers to fill in place of new ones, last first.
    pub(super) originals: Vec<Variant>,
}

/// What a typed container calls the script that is the thing with this index.
pub(super) fn script_type_name(index: u32) -> Text {
    format!("@{index}").into()
}

/// The index of the script that a typed container names, unless it names a type of the engine.
pub(in crate::world) fn script_index(type_name: &str) -> Option<usize> {
    type_name.strip_prefix('@')?.parse().ok()
}

/// Visits each reference in a value, in order.
pub(in crate::world) fn for_each_reference(value: &Value, visit: &mut impl FnMut(u32)) {
    match value {
        Value::Reference(index) => visit(*index),
        _ => {
            let _ = value.try_for_each_child(|child| {
                for_each_reference(child, visit);
                Ok(())
            });
        }
    }
}

impl Live {
    /// The objects, callables, signals and RIDs in a value.
    pub fn things_in(value: &Variant) -> Vec<Variant> {
        if !is_container(value) && !is_thing(value) {
            return Vec::new();
        }
        let mut reader = Reader::new(Things(Vec::new()));
        // Of data without an end, what was met is enough.
        let _ = reader.read_alone(value, 0);
        reader.references.0
    }

    /// For a trial of values whose things do not exist yet.
    pub fn of_nulls(count: usize) -> Self {
        Self {
            things: vec![Variant::nil(); count],
            originals: Vec::new(),
        }
    }

    pub fn add(&mut self, thing: Variant) -> u32 {
        self.things.push(thing);
        self.things.len() as u32 - 1
    }

    pub fn script_type(&mut self, script: Variant) -> Text {
        script_type_name(self.add(script))
    }
}

fn is_thing(value: &Variant) -> bool {
    use VariantType as Type;
    matches!(
        value.get_type(),
        Type::OBJECT | Type::CALLABLE | Type::SIGNAL | Type::RID
    )
}

struct Things(Vec<Variant>);

impl References for Things {
    fn reference(&mut self, variant: &Variant, _: usize) -> Result<Value> {
        self.0.extend((!is_null(variant)).then(|| variant.clone()));
        Ok(Value::Nil)
    }

    fn type_name(&mut self, _: inspect::ElementType) -> Result<Text> {
        Ok(Text::default())
    }
}

impl References for Live {
    fn reference(&mut self, variant: &Variant, _: usize) -> Result<Value> {
        Ok(match is_null(variant) {
            true => Value::Nil,
            false => Value::Reference(self.add(variant.clone())),
        })
    }

    fn type_name(&mut self, element: inspect::ElementType) -> Result<Text> {
        type_name(element, |script| Ok(self.script_type(script.to_variant())))
    }
}

impl Resolver for Live {
    fn resolve(builder: &mut Builder<Self>, value: Value) -> Result<Variant> {
        let thing = match value {
            Value::Reference(index) => builder.objects.things.get(index as usize),
            _ => None,
        };
        let refusal =
            || Error::invalid_data(format_args!("a {} has no place here", value.type_name()));
        thing.cloned().ok_or_else(refusal)
    }

    fn element_type(&self, name: &str) -> Result<ElementType> {
        match script_index(name).and_then(|index| self.things.get(index)) {
            // A variable gives its own type to the container again, should the script be missing.
            Some(script) => (script.try_to()).map_or_else(
                |_| ElementType::named("Object"),
                |it| Ok(ElementType::script(&it)),
            ),
            None => ElementType::named(name),
        }
    }

    fn original(&mut self) -> Option<Variant> {
        self.originals.pop()
    }
}
