//! Everything that some loaded data holds, directly or through others.

use std::collections::HashSet;

use ferrokit_save::limits::Budget;
use ferrokit_save::{Error, Result, Step, Value};
use godot::prelude::*;

use super::assign::is_container;
use super::classes::Classes;
use super::missing::{Fate, KitMissing};
use super::raw::Elements;
use super::variables::Variables;
use super::{layout, raw};
use crate::runtime::{as_array, as_dictionary};

/// The containers and objects that were met, each once, and each after one that holds it.
pub(super) struct Reach {
    pub things: Vec<Thing>,
    pub variables: Variables,
    seen: HashSet<Identity>,
}

pub(super) struct Thing {
    pub value: Variant,
    /// The index of what holds it, and the index, key or name under which it does.
    pub place: Option<(usize, Variant)>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Identity {
    Container(usize),
    Object(InstanceId),
}

impl Identity {
    /// Loaded data holds no nodes, so the way does not lead on through one.
    pub fn of(value: &Variant) -> Option<Self> {
        match value.get_type() {
            VariantType::OBJECT => Some(Self::Object(
                value.try_to::<Gd<RefCounted>>().ok()?.instance_id(),
            )),
            _ => layout::address(value)
                .filter(|_| is_container(value))
                .map(Self::Container),
        }
    }
}

/// The indices or keys of a container, with its elements.
pub(crate) fn parts(container: &Variant) -> Vec<(Variant, Variant)> {
    if let Some(dictionary) = as_dictionary(container) {
        let (keys, values) = (Elements::keys(&dictionary), Elements::values(&dictionary));
        return keys.iter().cloned().zip(values.iter().cloned()).collect();
    }
    let items = as_array(container).map(|array| Elements::of(&array));
    let indices = (0_i64..).map(|index| index.to_variant());
    indices
        .zip(items.iter().flat_map(Elements::iter).cloned())
        .collect()
}

/// An untyped container of the same kind as `like`: the reverse of [`parts`].
pub(crate) fn collect(like: &Variant, parts: impl Iterator<Item = (Variant, Variant)>) -> Variant {
    if like.get_type() == VariantType::ARRAY {
        return VarArray::from_iter(parts.map(|part| part.1)).to_variant();
    }
    let mut dictionary = raw::NewDictionary::default();
    parts.for_each(|(key, value)| dictionary.insert(&key, value));
    dictionary.finish()
}

impl Reach {
    /// Each root is followed to its end before the next, so a way starts at the first that has one.
    pub fn of(roots: impl IntoIterator<Item = Variant>, classes: &Classes) -> Result<Self> {
        let mut reach = Self {
            things: Vec::new(),
            variables: Variables::default(),
            seen: HashSet::new(),
        };
        let (mut next, mut budget) = (0, Budget::default());
        for root in roots {
            reach.meet(root, None);
            while let Some(holder) = reach.things.get(next).map(|thing| thing.value.clone()) {
                let held = reach.held_by(&holder, classes);
                budget.spend(held.len())?;
                for (key, value) in held {
                    reach.meet(key.clone(), Some((next, Variant::nil())));
                    reach.meet(value, Some((next, key)));
                }
                next += 1;
            }
        }
        Ok(reach)
    }

    pub fn contains(&self, object: &Gd<Object>) -> bool {
        self.seen.contains(&Identity::Object(object.instance_id()))
    }

    fn meet(&mut self, value: Variant, place: Option<(usize, Variant)>) {
        if Identity::of(&value).is_some_and(|identity| self.seen.insert(identity)) {
            self.things.push(Thing { value, place });
        }
    }

    fn held_by(&mut self, holder: &Variant, classes: &Classes) -> Vec<(Variant, Variant)> {
        if let Some(missing) = KitMissing::of(holder) {
            let missing = missing.bind();
            let mut held = vec![("fields".to_variant(), missing.fields.to_variant())];
            if let Some(Fate::Replaced(value)) = &missing.fate {
                held.push((Variant::nil(), value.clone()));
            }
            return held;
        }
        let Ok(object) = holder.try_to::<Gd<Object>>() else {
            return parts(holder);
        };
        let variables = self
            .variables
            .of(&object, object.get_script().is_some(), classes.rules());
        let held = variables
            .iter()
            .map(|it| (it.property.to_variant(), object.get(&it.property)));
        held.collect()
    }

    /// The error of the first [`KitMissing`] that was met.
    pub fn refuse_missing(&self) -> Result<()> {
        let mut things = self.things.iter();
        match things.find_map(|thing| KitMissing::of(&thing.value)) {
            Some(missing) => Err(self.locate(&missing.to_variant(), missing.bind().error())),
            None => Ok(()),
        }
    }

    /// Puts the way to a thing in front of an error's path.
    pub fn locate(&self, thing: &Variant, error: Error) -> Error {
        let wanted = Identity::of(thing);
        let found = self
            .things
            .iter()
            .find(|it| Identity::of(&it.value) == wanted);
        let first = found.and_then(|thing| thing.place.as_ref());
        let places =
            std::iter::successors(first, |(holder, _)| self.things[*holder].place.as_ref());
        let mut steps =
            Vec::from_iter(places.map(|(holder, key)| step(&self.things[*holder].value, key)));
        steps.reverse();
        error.within_all(steps)
    }
}

fn step(holder: &Variant, key: &Variant) -> Step {
    match (holder.get_type(), key.get_type()) {
        (VariantType::ARRAY, _) => Step::Index(key.try_to::<u32>().unwrap_or_default() as usize),
        (_, VariantType::INT) => Step::Key(Value::Int(key.to())),
        (_, VariantType::STRING | VariantType::STRING_NAME) => {
            Step::key(&raw::text(&key.stringify()))
        }
        _ => Step::Key(Value::Nil),
    }
}
