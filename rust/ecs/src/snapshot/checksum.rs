//! A number that tells whether two stores are in the same state.

use std::hash::Hasher;

use twox_hash::XxHash64;

use crate::columns::Cells;
use crate::{AnyComponent, Class, Component, Entity, Hosted, Placement, Store, Value};

impl<P: Placement> Store<P> {
    /// A hash of every entity's name, parent, switch and components, in spawn order, on any platform.
    ///
    /// It leaves out UUIDs, assets and [generated names](lasting_name), which differ between two
    /// worlds that were built alike.
    /// `hosted` adds the contents of a host's component.
    pub fn checksum_with(&self, mut hosted: impl FnMut(&Hosted, &mut dyn Hasher)) -> u64 {
        let (mut hasher, mut bytes) = (XxHash64::default(), Vec::new());
        for slot in self.entities.slots() {
            push_text(&mut bytes, lasting_name(self.entities.name(slot)));
            let transform = self.placements[slot as usize].transform();
            self.push_fields(&mut bytes, P::Transform::class(), |it| transform.field(it));
            if let Some(parent) = self.hierarchy.parent(slot) {
                push_text(&mut bytes, "parent");
                bytes.extend(self.entities.ordinal(parent).to_le_bytes());
                let local = self.local_at(slot);
                self.push_fields(&mut bytes, P::Transform::class(), |it| local.field(it));
            }
            if self.hierarchy.disabled.contains(slot) {
                push_text(&mut bytes, "disabled");
            }
            for address in self.columns.addresses.of(slot) {
                let (cells, row) = (
                    &self.columns.list[address.column as usize].cells,
                    address.row as usize,
                );
                match cells {
                    Cells::Typed(class, list) => {
                        let component = list.get(row);
                        self.push_fields(&mut bytes, class, |it| component.field(it));
                    }
                    Cells::Records(records) => {
                        self.push_fields(&mut bytes, records.class, |it| records.get(row, it))
                    }
                    Cells::Hosted(objects) => {
                        hasher.write(&bytes);
                        bytes.clear();
                        hosted(&objects[row], &mut hasher);
                    }
                }
            }
            // The hasher is faster on a whole entity than on each number.
            hasher.write(&bytes);
            bytes.clear();
        }
        hasher.finish()
    }

    /// [`checksum_with`](Self::checksum_with) for a store without hosted components.
    pub fn checksum(&self) -> u64 {
        self.checksum_with(|_, _| {})
    }

    /// A number that stands for an entity in a checksum: its place among the living, from 1.
    pub fn spawn_number(&self, entity: Entity) -> Option<u64> {
        Some(
            self.entities
                .ordinal(self.entities.check(entity).ok()?)
                .into(),
        )
    }

    #[inline]
    fn push_fields(&self, bytes: &mut Vec<u8>, class: &Class, field: impl Fn(usize) -> Value) {
        push_text(bytes, class.name);
        for index in 0..class.stored_count() {
            match field(index) {
                Value::Nil | Value::Asset(_) => {}
                Value::Bool(it) => bytes.push(it.into()),
                Value::Int(it) => bytes.extend(it.to_le_bytes()),
                Value::Float(it) => push_float(bytes, it),
                Value::Vector(it) => push_floats(bytes, &it.to_array()),
                Value::IntVector(it) => {
                    bytes.extend(it.to_array().map(i32::to_le_bytes).as_flattened())
                }
                Value::Vector3(it) => push_floats(bytes, &it.to_array()),
                Value::Color(it) => push_floats(bytes, &it.0),
                Value::Text(it) => push_text(bytes, &it),
                Value::Points(points) => {
                    bytes.extend((points.len() as u64).to_le_bytes());
                    points
                        .iter()
                        .for_each(|it| push_floats(bytes, &it.to_array()));
                }
                Value::Entity(it) => {
                    let number = it.and_then(|it| self.spawn_number(it));
                    bytes.extend(number.unwrap_or_default().to_le_bytes());
                }
            }
        }
    }
}

/// An entity's name, or nothing for one with a number that differs from run to run: `@Node2D@7` is
/// from Godot, and `Bullet~7` from a pool.
#[inline]
pub fn lasting_name(name: &str) -> &str {
    let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
    let is_marked = stem.ends_with('~') || (stem.ends_with('@') && stem.starts_with('@'));
    match is_marked && stem.len() < name.len() {
        true => "",
        false => name,
    }
}

/// Processors differ in the bits of the NaN that they make.
#[inline]
fn push_float(bytes: &mut Vec<u8>, value: f64) {
    let bits = if value.is_nan() {
        u64::MAX
    } else {
        value.to_bits()
    };
    bytes.extend(bits.to_le_bytes());
}

#[inline]
fn push_floats(bytes: &mut Vec<u8>, values: &[f32]) {
    values.iter().for_each(|it| push_float(bytes, (*it).into()));
}

#[inline]
fn push_text(bytes: &mut Vec<u8>, text: &str) {
    bytes.extend_from_slice(text.as_bytes());
    bytes.push(0xFF);
}
