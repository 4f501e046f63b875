//! The form in which data goes to C# and comes from it.
//!
//! A call into the engine for each value would cost many times what a save does. So C# reads and
//! writes the plain values as bytes, and only the others are variants.

use ferrokit_save::{Error, FloatShape, IntShape, Result, Value, binary, limits};
use godot::prelude::*;

use super::build::{Builder, Resolver};
use super::classes::ElementType;
use super::read::{Reader, References};

/// A value in the binary encoding, in which a reference is an index into `held`.
#[derive(GodotClass)]
#[class(no_init, internal, base = RefCounted, rename = _KitPacked)]
pub(crate) struct Packed {
    #[var(no_set)]
    bytes: PackedByteArray,
    #[var(no_set)]
    held: VarArray,
}

/// Data in its ordinary form, whichever it is in.
pub(crate) fn unpack(data: &Variant) -> Result<Variant> {
    Packed::of(data).map_or_else(|| Ok(data.clone()), |packed| packed.bind().unpack())
}

impl Packed {
    pub fn wrap(bytes: PackedByteArray, held: VarArray) -> Variant {
        Gd::from_object(Self { bytes, held }).to_variant()
    }

    pub(super) fn of(data: &Variant) -> Option<Gd<Self>> {
        (data.get_type() == VariantType::OBJECT).then(|| data.try_to().ok())?
    }

    fn unpack(&self) -> Result<Variant> {
        Builder::new(Held(self.held.clone())).variant(binary::decode(self.bytes.as_slice())?)
    }

    /// The value, with what `reader` makes of each held variant.
    pub(super) fn read<R: References>(this: &Gd<Self>, reader: &mut Reader<R>) -> Result<Value> {
        fn fill<R: References>(
            value: &mut Value,
            held: &VarArray,
            reader: &mut Reader<R>,
            depth: usize,
        ) -> Result<()> {
            if let Value::Reference(index) = *value {
                *value = reader.read(&held.get(index as usize).ok_or_else(not_held)?, depth)?;
                return Ok(());
            }
            value.try_for_each_child_mut(|child| fill(child, held, reader, limits::deeper(depth)?))
        }
        let (bytes, held) = (this.bind().bytes.clone(), this.bind().held.clone());
        let mut value = binary::decode(bytes.as_slice())?;
        if !held.is_empty() {
            fill(&mut value, &held, reader, 0)?;
        }
        Ok(value)
    }

    /// Builds the values that C# does not read itself, in the order of the file.
    pub(super) fn build<R: Resolver>(
        builder: &mut Builder<R>,
        mut value: Value,
    ) -> Result<Variant> {
        fn hold<R: Resolver>(
            value: &mut Value,
            held: &mut VarArray,
            builder: &mut Builder<R>,
        ) -> Result<()> {
            match value {
                Value::Nil | Value::Bool(_) | Value::Int(_) | Value::Float(_) => {}
                Value::String(text) if !text.contains('\0') => {}
                Value::Floats(FloatShape::Vector2 | FloatShape::Vector3 | FloatShape::Color, _) => {
                }
                Value::Ints(IntShape::Vector2i | IntShape::Vector3i, _) => {}
                Value::Array(_) | Value::Dictionary(_) => {
                    value.try_for_each_child_mut(|child| hold(child, held, builder))?;
                }
                _ => {
                    let taken = std::mem::replace(value, Value::Reference(held.len() as u32));
                    held.push(&builder.variant(taken)?);
                }
            }
            Ok(())
        }
        let mut held = VarArray::new();
        hold(&mut value, &mut held, builder)?;
        Ok(Self::wrap(binary::encode(&value)?.as_slice().into(), held))
    }
}

struct Held(VarArray);

impl Resolver for Held {
    fn resolve(builder: &mut Builder<Self>, value: Value) -> Result<Variant> {
        let held = match value {
            Value::Reference(index) => builder.objects.0.get(index as usize),
            _ => None,
        };
        held.ok_or_else(not_held)
    }

    fn element_type(&self, name: &str) -> Result<ElementType> {
        ElementType::named(name)
    }
}

fn not_held() -> Error {
    Error::invalid_data("the packed data refers to a value that it lacks")
}
