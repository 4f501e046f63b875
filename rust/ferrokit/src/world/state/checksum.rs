//! A hash of a [`State`] that is the same on any machine.

use std::hash::Hasher;

use ferrokit_save::{Shape, Value};
use ferrokit_world::World;
use twox_hash::XxHash64;

use super::{Referent, State};

impl State {
    /// A variable that is left out counts as null, since it often is null until it is first needed.
    pub fn checksum(&self, world: &World, seed: u64) -> u64 {
        let mut digest = Digest {
            state: self,
            world,
            hasher: XxHash64::with_seed(seed),
        };
        for holder in &self.holders {
            digest.number(b'{', holder.layout.digest);
            for saved in &holder.values {
                digest.value(saved.as_ref().map_or(&Value::Nil, |it| &it.value));
            }
        }
        digest.hasher.finish()
    }
}

struct Digest<'a> {
    state: &'a State,
    world: &'a World,
    hasher: XxHash64,
}

impl Digest<'_> {
    fn number(&mut self, tag: u8, number: u64) {
        let mut bytes = [tag; 9];
        bytes[1..].copy_from_slice(&number.to_le_bytes());
        self.hasher.write(&bytes);
    }

    fn bytes(&mut self, tag: u8, bytes: &[u8]) {
        self.number(tag, bytes.len() as u64);
        self.hasher.write(bytes);
    }

    fn run<T: Copy, const N: usize>(&mut self, tag: u8, items: &[T], bytes: fn(T) -> [u8; N]) {
        self.number(tag, items.len() as u64);
        items
            .iter()
            .for_each(|item| self.hasher.write(&bytes(*item)));
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Bool(flag) => self.number(b'b', u64::from(*flag)),
            Value::Int(number) => self.number(b'i', *number as u64),
            Value::Float(number) => self.number(b'f', number.to_bits()),
            Value::String(text) => self.bytes(b's', text.as_bytes()),
            Value::StringName(text) => self.bytes(b'&', text.as_bytes()),
            Value::NodePath(text) => self.bytes(b'^', text.as_bytes()),
            Value::Bytes(bytes) => self.bytes(b'B', bytes),
            Value::Floats(shape, run) => self.run(0x80 | shape.code() as u8, run, f32::to_le_bytes),
            Value::Ints(shape, run) => self.run(0x80 | shape.code() as u8, run, i32::to_le_bytes),
            Value::Int64s(run) => self.run(b'I', run, i64::to_le_bytes),
            Value::Float64s(run) => self.run(b'F', run, f64::to_le_bytes),
            Value::Strings(texts) => {
                self.number(b'S', texts.len() as u64);
                texts
                    .iter()
                    .for_each(|text| self.bytes(b's', text.as_bytes()));
            }
            Value::Array(_) | Value::TypedArray(_) => self.container(b'a', value),
            Value::Dictionary(_) | Value::TypedDictionary(_) => self.container(b'd', value),
            Value::Reference(index) => self.referent(&self.state.referents[*index as usize]),
            _ => self.hasher.write(&[0]),
        }
    }

    fn container(&mut self, tag: u8, value: &Value) {
        self.hasher.write(&[tag]);
        let _ = value.try_for_each_child(|child| {
            self.value(child);
            Ok(())
        });
        self.hasher.write(b";");
    }

    fn referent(&mut self, referent: &Referent) {
        match referent {
            Referent::Object(holder) => self.number(b'o', *holder as u64),
            Referent::File(_, path) => self.bytes(b'r', path.as_bytes()),
            Referent::Entity(entity) => match self.world.spawn_number(*entity) {
                Some(number) => self.number(b'e', number),
                None => self.value(&Value::Nil),
            },
            _ => self.value(&Value::Nil),
        }
    }
}
