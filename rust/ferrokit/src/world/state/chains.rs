//! The limit on objects that each hold the next, which Godot frees by recursion.

use ferrokit_save::limits::MAX_CHAIN;
use ferrokit_save::links::Graph;
use ferrokit_save::{Object, Result, Text, Value};

use super::live::for_each_reference;
use super::{Referent, State};

/// Refuses a longer chain than a save may have, given the indices of the objects that each holds.
pub(in crate::world) fn check_chains(
    held: impl ExactSizeIterator<Item = Vec<usize>>,
) -> Result<()> {
    if held.len() < MAX_CHAIN {
        return Ok(());
    }
    let object = |(held, id): (Vec<usize>, u32)| {
        let field = |other| (Text::default(), Value::Reference(other as u32));
        let fields = held.into_iter().map(field).collect();
        Value::Object(Box::new(Object {
            class: Text::default(),
            id: Some(id),
            fields,
        }))
    };
    Graph::of(&Value::Array(held.zip(0..).map(object).collect())).map(drop)
}

impl State {
    pub fn check_chains(&self) -> Result<()> {
        check_chains(self.holders[self.component_count..].iter().map(|holder| {
            let values = holder.values.iter().flatten();
            let held = values.flat_map(|saved| self.objects_in(&saved.value));
            held.map(|holder| holder - self.component_count).collect()
        }))
    }

    /// The holders of the objects in a value.
    pub(super) fn objects_in(&self, value: &Value) -> Vec<usize> {
        let mut holders = Vec::new();
        for_each_reference(value, &mut |index| {
            if let Referent::Object(holder) = self.referents[index as usize] {
                holders.push(holder);
            }
        });
        holders
    }
}
