//! Finds the variables in which two [`State`]s differ.

use std::collections::VecDeque;

use ferrokit_save::{Value, binary};
use ferrokit_world::Entity;
use rustc_hash::FxHashSet;

use super::live::for_each_reference;
use super::{Referent, Saved, State};

/// Two states, and what tells whether an entity of the first stands for one of the second.
pub(in crate::world) struct Comparison<'a, F> {
    states: [&'a State; 2],
    is_same_entity: F,
    /// The pairs of objects that were met, so that each is compared once.
    met: FxHashSet<[usize; 2]>,
    /// Those that have yet to be, each with the way to it.
    waiting: VecDeque<(String, [usize; 2])>,
}

/// The items of an array, or the keys and values of a dictionary.
fn contents(value: &Value) -> Option<Vec<&Value>> {
    let entries = match value {
        Value::Array(items) => return Some(items.iter().collect()),
        Value::TypedArray(array) => return Some(array.items.iter().collect()),
        Value::Dictionary(entries) => entries,
        Value::TypedDictionary(typed) => &typed.entries,
        _ => return None,
    };
    Some(
        entries
            .iter()
            .flat_map(|(key, value)| [key, value])
            .collect(),
    )
}

impl<'a, F: Fn([Option<Entity>; 2]) -> bool> Comparison<'a, F> {
    pub fn new(states: [&'a State; 2], is_same_entity: F) -> Self {
        Self {
            states,
            is_same_entity,
            met: FxHashSet::default(),
            waiting: VecDeque::new(),
        }
    }

    /// The variables that differ in two components and in the objects that those lead to, such as
    /// `points` or `weapon.ammo`. It leaves out what a checksum does.
    pub fn components(&mut self, holders: [usize; 2]) -> Vec<(String, [&'a Value; 2])> {
        let (states, mut differing) = (self.states, Vec::new());
        self.waiting.push_back((String::new(), holders));
        while let Some((way, pair)) = self.waiting.pop_front() {
            let holders = [0, 1].map(|side| &states[side].holders[pair[side]]);
            for (index, variable) in holders[0].layout.variables.iter().enumerate() {
                let values = [0, 1].map(|side| {
                    let saved = holders[side].values.get(index).and_then(Option::as_ref);
                    let lasts = |it: &&Saved| variable.is_exported || states[side].lasts(&it.value);
                    saved.filter(lasts).map_or(&Value::Nil, |it| &it.value)
                });
                let name = format!("{way}{}", variable.name);
                if !self.is_same(values, &name) {
                    differing.push((name, values));
                }
            }
        }
        differing
    }

    fn is_same(&mut self, values: [&Value; 2], name: &str) -> bool {
        if let [Some(these), Some(others)] = values.map(contents) {
            return values[0].type_name() == values[1].type_name()
                && these.len() == others.len()
                && (these.into_iter().zip(others)).all(|(a, b)| self.is_same([a, b], name));
        }
        let states = self.states;
        let referents = [0, 1].map(|side| match values[side] {
            Value::Reference(index) => states[side].referents.get(*index as usize),
            _ => None,
        });
        let is_nothing = |side: usize| match referents[side] {
            Some(Referent::Object(_) | Referent::File(..)) => false,
            Some(_) => true,
            None => *values[side] == Value::Nil,
        };
        match referents {
            // A NaN is equal to nothing, but it has the same bytes.
            [None, None] => {
                values[0] == values[1]
                    || binary::encode(values[0]).ok() == binary::encode(values[1]).ok()
            }
            [Some(Referent::Object(this)), Some(Referent::Object(other))] => {
                let is_alike =
                    states[0].holders[*this].layout.class == states[1].holders[*other].layout.class;
                if is_alike && self.met.insert([*this, *other]) {
                    (self.waiting).push_back((format!("{name}."), [*this, *other]));
                }
                is_alike
            }
            [
                Some(Referent::File(_, this)),
                Some(Referent::File(_, other)),
            ] => this == other,
            _ => {
                let entities = referents.map(|it| match it {
                    Some(Referent::Entity(entity)) => Some(*entity),
                    _ => None,
                });
                is_nothing(0) && is_nothing(1) && (self.is_same_entity)(entities)
            }
        }
    }
}

impl State {
    /// The value as plain data, with a text for each entity, object and resource in it.
    pub fn readable(&self, value: &Value, label: &impl Fn(Entity) -> Option<String>) -> Value {
        let all = || {
            contents(value)
                .into_iter()
                .flatten()
                .map(|it| self.readable(it, label))
        };
        match value {
            Value::Array(_) | Value::TypedArray(_) => Value::Array(all().collect()),
            Value::Dictionary(_) | Value::TypedDictionary(_) => {
                let mut all = all();
                Value::Dictionary(std::iter::from_fn(|| all.next().zip(all.next())).collect())
            }
            Value::Reference(index) => {
                let text = match &self.referents[*index as usize] {
                    Referent::Entity(entity) => label(*entity),
                    Referent::Object(holder) => Some(self.holders[*holder].layout.label()),
                    Referent::File(_, path) => Some(path.to_string()),
                    _ => None,
                };
                text.map(|it| Value::String(it.into())).unwrap_or_default()
            }
            plain => plain.clone(),
        }
    }

    /// Whether a file could hold all that the value refers to.
    fn lasts(&self, value: &Value) -> bool {
        use Referent::{Entity, File, Object};

        let mut lasts = true;
        for_each_reference(value, &mut |index| {
            lasts &= matches!(
                self.referents[index as usize],
                Entity(_) | Object(_) | File(..)
            );
        });
        lasts
    }
}
