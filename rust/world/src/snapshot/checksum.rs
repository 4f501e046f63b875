//! A number that tells whether two worlds are in the same state.

use std::hash::Hasher;

use twox_hash::XxHash64;

use crate::{AnyComponent, Hosted, TypeKey, Value, World};

impl World {
    /// A hash of every entity's name and components, in spawn order, on any platform.
    ///
    /// It leaves out UUIDs and assets, which differ between two worlds that were built alike.
    /// `hosted` adds the contents of a host's component.
    pub fn checksum_with(&self, mut hosted: impl FnMut(&Hosted, &mut dyn Hasher)) -> u64 {
        let mut hasher = XxHash64::default();
        for entity in self.entities(TypeKey::ANY) {
            hash_text(self.name(entity).unwrap_or_default(), &mut hasher);
            for component in self.find_all(entity, TypeKey::ANY).into_iter().flatten() {
                match self
                    .part(component)
                    .ok()
                    .flatten()
                    .and_then(|part| part.hosted())
                {
                    Some(object) => hosted(object, &mut hasher),
                    None => self
                        .read(component)
                        .iter()
                        .for_each(|it| self.hash(&**it, &mut hasher)),
                }
            }
        }
        hasher.finish()
    }

    /// [`checksum_with`](Self::checksum_with) for a world without hosted components.
    pub fn checksum(&self) -> u64 {
        self.checksum_with(|_, _| {})
    }

    /// A number that stands for an entity in a checksum: its place in the order of all spawns.
    pub fn spawn_number(&self, entity: crate::Entity) -> Option<u64> {
        Some(self.table.record(entity).ok()?.sequence)
    }

    fn hash(&self, component: &dyn AnyComponent, hasher: &mut XxHash64) {
        let class = component.dyn_class();
        hash_text(class.name, hasher);
        for index in 0..class.fields.len() {
            let mut floats =
                |floats: &[f32]| floats.iter().for_each(|it| hasher.write(&it.to_le_bytes()));
            match component.field(index) {
                Value::Nil | Value::Asset(_) => {}
                Value::Float(value) => floats(&[value as f32]),
                Value::Vector(value) => floats(&value.to_array()),
                Value::Color(value) => floats(&value.0),
                Value::Points(points) => points.iter().for_each(|point| floats(&point.to_array())),
                Value::Bool(value) => hasher.write(&[value.into()]),
                Value::Int(value) => hasher.write(&value.to_le_bytes()),
                Value::Text(text) => hash_text(&text, hasher),
                Value::Entity(entity) => {
                    let number = entity.and_then(|entity| self.spawn_number(entity));
                    hasher.write(&number.unwrap_or_default().to_le_bytes());
                }
            }
        }
    }
}

fn hash_text(text: &str, hasher: &mut XxHash64) {
    hasher.write(text.as_bytes());
    hasher.write(&[0xFF]);
}
