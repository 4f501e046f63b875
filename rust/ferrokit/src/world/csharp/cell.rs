//! A value of any type on its way across the table.

use ferrokit_world::declare::ValueType;
use ferrokit_world::{Color, ComponentRef, IVec2, Value, Vec2, Vec3};
use godot::prelude::*;

use super::abi;
use super::handle::{self, Handle, id_of};
use crate::runtime::Misuse;
use crate::world::hosting::WorldId;
use crate::world::hosting::value::{from_asset, to_asset};

record! {
    /// It does not say what it holds, since both sides know the [`ValueType`] of each field,
    /// argument and result. A small value is in the cell itself. Any other is in a [`Parcel`], which
    /// whoever receives the cell opens exactly once.
    struct Cell {
        /// Not 0 if `low` is the address of a parcel.
        has_parcel: u32,
        /// An entity's.
        world: u32,
        /// The value's first half, an entity's slot, or the address of the parcel.
        low: u64,
        /// Its second half, an entity's serial, the parcel's length, or the instance id of its object.
        high: u64,
    }
}

#[derive(Default)]
struct Parcel {
    bytes: Vec<u8>,
    /// Held until the receiver has a reference of its own.
    object: Option<Variant>,
}

#[inline]
pub(super) fn join([low, high]: [f32; 2]) -> u64 {
    u64::from(low.to_bits()) | u64::from(high.to_bits()) << 32
}

#[inline]
pub(super) fn split(bits: u64) -> [f32; 2] {
    [bits as u32, (bits >> 32) as u32].map(f32::from_bits)
}

impl Cell {
    /// `world` is that of an entity in the value.
    #[inline]
    pub fn new(value: &Value, world: WorldId) -> Self {
        let (low, high) = match value {
            Value::Nil => (0, 0),
            Value::Bool(value) => (u64::from(*value), 0),
            Value::Int(value) => (*value as u64, 0),
            Value::Float(value) => (value.to_bits(), 0),
            Value::Vector(value) => (join(value.to_array()), 0),
            Value::IntVector(value) => (value.x as u64, value.y as u64),
            Value::Vector3(value) => (join([value.x, value.y]), join([value.z, 0.0])),
            Value::Color(Color([r, g, b, a])) => (join([*r, *g]), join([*b, *a])),
            Value::Entity(entity) => {
                let handle = Handle::of_entity(world, *entity);
                (handle.slot.into(), handle.entity)
            }
            Value::Text(text) => return Self::bytes(text.as_bytes().into()),
            Value::Points(points) => {
                let bytes = |point: &Vec2| join(point.to_array()).to_le_bytes();
                return Self::bytes(points.iter().flat_map(bytes).collect());
            }
            Value::Asset(asset) => return Self::object(from_asset(asset)),
        };
        Self {
            has_parcel: 0,
            world: world.0,
            low,
            high,
        }
    }

    /// UTF-8, or values of one type as they lie in memory.
    pub fn bytes(bytes: Vec<u8>) -> Self {
        let (length, object) = (bytes.len() as u64, None);
        Self::parcel(Parcel { bytes, object }, length)
    }

    pub fn object(object: Variant) -> Self {
        let id = id_of(&object);
        let (bytes, object) = (Vec::new(), Some(object));
        Self::parcel(Parcel { bytes, object }, id)
    }

    fn parcel(parcel: Parcel, high: u64) -> Self {
        Self {
            has_parcel: 1,
            world: 0,
            low: Box::into_raw(Box::new(parcel)).expose_provenance() as u64,
            high,
        }
    }

    /// Takes over a cell from C#. Call it before anything can fail, or the parcel would leak.
    #[inline]
    pub fn open(&self) -> OpenCell {
        let parcel = (self.has_parcel != 0).then(|| {
            let parcel = std::ptr::with_exposed_provenance_mut(self.low as usize);
            // SAFETY: only `Cell::parcel` sets `has_parcel`, together with the address of a leaked
            // `Box<Parcel>` in `low`. `Cell.cs` hands each such cell back once, and each function
            // of the table opens a cell that it is given once, so nothing else owns the box.
            unsafe { Box::from_raw(parcel) }
        });
        let (low, high) = (self.low, self.high);
        OpenCell { low, high, parcel }
    }
}

/// A cell from C#, with the parcel that it led to.
pub(super) struct OpenCell {
    low: u64,
    high: u64,
    parcel: Option<Box<Parcel>>,
}

impl OpenCell {
    #[inline]
    pub fn into_value(self, of: ValueType) -> Value {
        let (low, high) = (self.low, self.high);
        let ([x, y], [z, w]) = (split(low), split(high));
        match of {
            ValueType::Bool => Value::Bool(low != 0),
            ValueType::Int(_) | ValueType::Enum(_) => Value::Int(low as i64),
            ValueType::Float | ValueType::Double => Value::Float(f64::from_bits(low)),
            ValueType::Vector => Value::Vector(Vec2::new(x, y)),
            ValueType::IntVector => Value::IntVector(IVec2::new(low as i32, high as i32)),
            ValueType::Vector3 => Value::Vector3(Vec3::new(x, y, z)),
            ValueType::Color => Value::Color(Color([x, y, z, w])),
            ValueType::Entity => {
                let entity = ComponentRef::from_bits([low, high, high]).entity;
                Value::Entity((high != 0).then_some(entity))
            }
            ValueType::Text | ValueType::Name => Value::Text(self.into_text()),
            ValueType::Points => {
                let point = |bytes: &[u8; 8]| Vec2::from(split(u64::from_le_bytes(*bytes)));
                let bytes = self.into_parcel().bytes;
                Value::Points(bytes.as_chunks().0.iter().map(point).collect())
            }
            ValueType::Asset => {
                Value::Asset(to_asset(&self.into_parcel().object.unwrap_or_default()))
            }
        }
    }

    pub fn into_text(self) -> String {
        String::from_utf8_lossy(&self.into_parcel().bytes).into_owned()
    }

    fn into_parcel(self) -> Parcel {
        *self.parcel.unwrap_or_default()
    }
}

pub(super) fn take_refusal(message: &mut Cell) -> Result<(), Misuse> {
    *message = Cell::bytes(abi::take_refusal().into());
    Ok(())
}

/// Makes a parcel of the bytes, or of the object unless its id is 0.
pub(super) fn pack(bytes: &[u8], object: u64, cell: &mut Cell) -> Result<(), Misuse> {
    *cell = match object {
        0 => Cell::bytes(bytes.into()),
        _ => Cell::object(handle::variant(object)?),
    };
    Ok(())
}

pub(super) fn unpack(cell: &Cell, bytes: &mut [u8]) -> Result<(), Misuse> {
    bytes.copy_from_slice(&cell.open().into_parcel().bytes);
    Ok(())
}
