//! A value of any type on its way across the table.

use ferrokit_world::{Color, Value, Vec2};
use godot::prelude::*;

use super::abi;
use super::handle::{self, Handle, id_of};
use crate::runtime::Misuse;
use crate::world::hosting::WorldId;
use crate::world::hosting::value::{from_asset, to_asset};

record! {
    /// A small value is in the cell itself. Any other is in a [`Parcel`], which whoever receives the
    /// cell opens exactly once.
    struct Cell {
        kind: u32,
        /// An entity's.
        world: u32,
        /// The value's first half, an entity's slot, or the address of the parcel.
        low: u64,
        /// Its second half, an entity's serial, the parcel's length, or the instance id of its object.
        high: u64,
    }
}

// `Cell.cs` has the same numbers. 0 is nothing.
const BOOL: u32 = 1;
const INT: u32 = 2;
const FLOAT: u32 = 3;
const VECTOR: u32 = 4;
const COLOR: u32 = 5;
const ENTITY: u32 = 6;
const TEXT: u32 = 7;
const LIST: u32 = 8;
const OBJECT: u32 = 9;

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
        let (kind, low, high) = match value {
            // Only data classes have these two, and C# reads their records.
            Value::Nil | Value::IntVector(_) | Value::Vector3(_) => (0, 0, 0),
            Value::Bool(value) => (BOOL, u64::from(*value), 0),
            Value::Int(value) => (INT, *value as u64, 0),
            Value::Float(value) => (FLOAT, value.to_bits(), 0),
            Value::Vector(value) => (VECTOR, join(value.to_array()), 0),
            Value::Color(Color([r, g, b, a])) => (COLOR, join([*r, *g]), join([*b, *a])),
            Value::Entity(entity) => {
                let handle = Handle::of_entity(world, *entity);
                (ENTITY, handle.slot.into(), handle.entity)
            }
            Value::Text(text) => return Self::text(text),
            Value::Points(points) => {
                let bytes = |point: &Vec2| join(point.to_array()).to_le_bytes();
                return Self::list(points.iter().flat_map(bytes).collect());
            }
            Value::Asset(asset) => return Self::object(from_asset(asset)),
        };
        Self {
            kind,
            world: world.0,
            low,
            high,
        }
    }

    pub fn text(text: &str) -> Self {
        Self::bytes(TEXT, text.into())
    }

    /// Values of one type, as they lie in memory.
    pub fn list(bytes: Vec<u8>) -> Self {
        Self::bytes(LIST, bytes)
    }

    pub fn object(object: Variant) -> Self {
        let id = id_of(&object);
        let (bytes, object) = (Vec::new(), Some(object));
        Self::parcel(OBJECT, Parcel { bytes, object }, id)
    }

    fn bytes(kind: u32, bytes: Vec<u8>) -> Self {
        let (length, object) = (bytes.len() as u64, None);
        Self::parcel(kind, Parcel { bytes, object }, length)
    }

    fn parcel(kind: u32, parcel: Parcel, high: u64) -> Self {
        Self {
            kind,
            world: 0,
            low: Box::into_raw(Box::new(parcel)).expose_provenance() as u64,
            high,
        }
    }

    /// The value in a cell from C#. Call it before anything can fail, or the parcel would leak.
    #[inline]
    pub fn take(&self) -> Value {
        match self.kind {
            BOOL => Value::Bool(self.low != 0),
            INT => Value::Int(self.low as i64),
            FLOAT => Value::Float(f64::from_bits(self.low)),
            VECTOR => Value::Vector(split(self.low).into()),
            COLOR => {
                let ([r, g], [b, a]) = (split(self.low), split(self.high));
                Value::Color(Color([r, g, b, a]))
            }
            ENTITY => {
                let bits = [self.low, self.high, self.high];
                let entity = ferrokit_world::ComponentRef::from_bits(bits).entity;
                Value::Entity((self.high != 0).then_some(entity))
            }
            TEXT => Value::Text(String::from_utf8_lossy(&self.open().bytes).into_owned()),
            LIST => {
                let point = |bytes: &[u8; 8]| Vec2::from(split(u64::from_le_bytes(*bytes)));
                Value::Points(self.open().bytes.as_chunks().0.iter().map(point).collect())
            }
            OBJECT => Value::Asset(to_asset(&self.open().object.unwrap_or_default())),
            _ => Value::Nil,
        }
    }

    fn open(&self) -> Parcel {
        if self.kind < TEXT {
            return Parcel::default();
        }
        let parcel = std::ptr::with_exposed_provenance_mut(self.low as usize);
        // SAFETY: only `parcel` makes cells of these kinds, and each is passed or unpacked once.
        *unsafe { Box::from_raw(parcel) }
    }
}

pub(super) fn take_refusal(message: &mut Cell) -> Result<(), Misuse> {
    *message = Cell::text(&abi::take_refusal());
    Ok(())
}

pub(super) fn pack(kind: u32, bytes: &[u8], object: u64, cell: &mut Cell) -> Result<(), Misuse> {
    *cell = match kind {
        OBJECT if object == 0 => Cell::object(Variant::nil()),
        OBJECT => Cell::object(handle::variant(object)?),
        _ => Cell::bytes(kind, bytes.into()),
    };
    Ok(())
}

pub(super) fn unpack(cell: &Cell, bytes: &mut [u8]) -> Result<(), Misuse> {
    bytes.copy_from_slice(&cell.open().bytes);
    Ok(())
}
