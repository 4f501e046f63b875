//! The components of a data class: records of bytes, one after the other.

use std::any::{Any, TypeId};
use std::fmt::{self, Debug};
use std::sync::{PoisonError, RwLock};

use bytemuck::{Pod, bytes_of, cast_slice, cast_slice_mut, pod_read_unaligned};

use super::{AnyComponent, Asset, Class, Color, Integer, Value, ValueType};
use crate::{Entity, Error, Result};

/// Where a field's value lies.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    /// At this offset in the record.
    Record(usize),
    /// At this index among the row's values that are more than bytes.
    Beside(usize),
}

pub(crate) struct Layout {
    pub places: Vec<Place>,
    pub size: usize,
    beside: usize,
    defaults: RwLock<Vec<Value>>,
}

impl Layout {
    pub fn new(places: Vec<Place>, size: usize) -> Self {
        let is_beside = |it: &&Place| matches!(it, Place::Beside(_));
        Self {
            beside: places.iter().filter(is_beside).count(),
            places,
            size,
            defaults: RwLock::default(),
        }
    }

    pub fn set_defaults(&self, defaults: Vec<Value>) {
        let mut own = (self.defaults.write()).unwrap_or_else(PoisonError::into_inner);
        // Dropped after the lock, since freeing an asset runs the host's code.
        let _old = std::mem::replace(&mut *own, defaults);
        drop(own);
    }
}

/// The bytes of a value in a record, or `None` for one that lies beside it.
pub(crate) fn plain_size(of: ValueType) -> Option<usize> {
    use {Integer::*, ValueType as T};
    Some(match of {
        T::Bool | T::Int(I8 | U8) => 1,
        T::Int(I16 | U16) => 2,
        T::Int(I32 | U32) | T::Float => 4,
        T::Int(I64) | T::Enum(_) | T::Double | T::Vector | T::IntVector => 8,
        T::Vector3 => 12,
        T::Color | T::Entity => 16,
        T::Text | T::Name | T::Points | T::Asset => return None,
    })
}

#[inline(always)]
pub(crate) fn load<T: Pod>(bytes: &[u8]) -> T {
    pod_read_unaligned(&bytes[..size_of::<T>()])
}

#[inline(always)]
pub(crate) fn store<T: Pod>(bytes: &mut [u8], value: T) {
    bytes[..size_of::<T>()].copy_from_slice(bytes_of(&value));
}

#[inline(always)]
pub(crate) fn load_int(width: Integer, bytes: &[u8]) -> i64 {
    match width {
        Integer::I8 => load::<i8>(bytes).into(),
        Integer::U8 => load::<u8>(bytes).into(),
        Integer::I16 => load::<i16>(bytes).into(),
        Integer::U16 => load::<u16>(bytes).into(),
        Integer::I32 => load::<i32>(bytes).into(),
        Integer::U32 => load::<u32>(bytes).into(),
        Integer::I64 => load(bytes),
    }
}

/// The value must be within the width's range.
#[inline(always)]
pub(crate) fn store_int(width: Integer, bytes: &mut [u8], value: i64) {
    match width {
        Integer::I8 | Integer::U8 => store(bytes, value as u8),
        Integer::I16 | Integer::U16 => store(bytes, value as u16),
        Integer::I32 | Integer::U32 => store(bytes, value as u32),
        Integer::I64 => store(bytes, value),
    }
}

impl ValueType {
    /// Reads the value that `bytes` start with, as it lies in a record. A type that lies beside the
    /// record gives [`Value::Nil`].
    #[inline(always)]
    pub fn decode(self, bytes: &[u8]) -> Value {
        decode(self, bytes)
    }

    /// The reverse of [`decode`](Self::decode). Tells whether the value fits; if not, nothing is written.
    #[inline(always)]
    pub fn encode(self, value: &Value, bytes: &mut [u8]) -> bool {
        encode(self, value, bytes)
    }
}

impl Class {
    /// Where a field lies in the record, if this is a data class and the field lies there.
    pub fn offset(&self, field: usize) -> Option<usize> {
        match self.place(field)? {
            Place::Record(offset) => Some(offset),
            Place::Beside(_) => None,
        }
    }
}

/// Reads a value that lies in a record.
#[inline(always)]
pub(crate) fn decode(of: ValueType, bytes: &[u8]) -> Value {
    match of {
        ValueType::Bool => Value::Bool(bytes[0] != 0),
        ValueType::Int(width) => Value::Int(load_int(width, bytes)),
        ValueType::Float => Value::Float(load::<f32>(bytes).into()),
        ValueType::Double => Value::Float(load(bytes)),
        ValueType::Vector => Value::Vector(load::<[f32; 2]>(bytes).into()),
        ValueType::IntVector => Value::IntVector(load::<[i32; 2]>(bytes).into()),
        ValueType::Vector3 => Value::Vector3(load::<[f32; 3]>(bytes).into()),
        ValueType::Color => Value::Color(Color(load(bytes))),
        ValueType::Entity => {
            let (serial, slot) = (load(bytes), load(&bytes[8..]));
            Value::Entity((serial != 0).then_some(Entity { serial, slot }))
        }
        _ => Value::Nil,
    }
}

/// Writes a value into a record, and tells whether it fits. If not, nothing is written.
#[inline(always)]
pub(crate) fn encode(of: ValueType, value: &Value, bytes: &mut [u8]) -> bool {
    match (of, value) {
        (ValueType::Bool, Value::Bool(it)) => store(bytes, u8::from(*it)),
        (ValueType::Int(width), Value::Int(it)) if width.range().contains(it) => {
            store_int(width, bytes, *it);
        }
        (ValueType::Float, Value::Float(it)) if (*it as f32).is_finite() == it.is_finite() => {
            store(bytes, *it as f32);
        }
        (ValueType::Float, Value::Int(it)) => store(bytes, *it as f32),
        (ValueType::Double, Value::Float(it)) => store(bytes, *it),
        (ValueType::Double, Value::Int(it)) => store(bytes, *it as f64),
        (ValueType::Vector, Value::Vector(it)) => store(bytes, it.to_array()),
        (ValueType::IntVector, Value::IntVector(it)) => store(bytes, it.to_array()),
        (ValueType::Vector3, Value::Vector3(it)) => store(bytes, it.to_array()),
        (ValueType::Color, Value::Color(it)) => store(bytes, it.0),
        (ValueType::Entity, Value::Entity(it)) => {
            store(bytes, it.map_or(0, |it| it.serial));
            store(&mut bytes[8..], it.map_or(0, |it| it.slot));
        }
        _ => return false,
    }
    true
}

/// What a field that lies beside the record holds when it is empty.
fn empty(of: ValueType) -> Value {
    match of {
        ValueType::Points => Value::Points(Vec::new()),
        ValueType::Asset => Value::Asset(Asset::NONE),
        _ => Value::Text(String::new()),
    }
}

/// Rows of one data class. With a single row, it is that class's template.
#[derive(Clone)]
pub(crate) struct RecordList {
    pub class: &'static Class,
    pub layout: &'static Layout,
    /// Words, so that the host finds its fields aligned.
    words: Vec<u64>,
    beside: Vec<Value>,
    len: usize,
}

impl RecordList {
    pub fn new(class: &'static Class) -> Self {
        Self {
            class,
            layout: class.layout().expect("it is a data class"),
            words: Vec::new(),
            beside: Vec::new(),
            len: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &cast_slice(&self.words)[..self.len * self.layout.size]
    }

    #[inline]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut cast_slice_mut(&mut self.words)[..self.len * self.layout.size]
    }

    #[inline]
    pub fn record(&self, row: usize) -> &[u8] {
        &self.bytes()[row * self.layout.size..][..self.layout.size]
    }

    #[inline]
    pub fn record_mut(&mut self, row: usize) -> &mut [u8] {
        let size = self.layout.size;
        &mut self.bytes_mut()[row * size..][..size]
    }

    /// The bytes from an offset in a row's record on. It checks less than [`record`](Self::record).
    #[inline(always)]
    pub fn bytes_from(&self, row: usize, offset: usize) -> &[u8] {
        &cast_slice(&self.words)[row * self.layout.size + offset..]
    }

    #[inline(always)]
    pub fn bytes_from_mut(&mut self, row: usize, offset: usize) -> &mut [u8] {
        &mut cast_slice_mut(&mut self.words)[row * self.layout.size + offset..]
    }

    /// Like [`get`](Self::get) for an int or a float, without the cost of a [`Value`].
    #[inline(always)]
    pub fn number(&self, row: usize, field: usize) -> Option<f64> {
        let Place::Record(offset) = self.layout.places.get(field)? else {
            return None;
        };
        let bytes = self.bytes_from(row, *offset);
        match self.class.fields[field].value_type {
            ValueType::Int(width) => Some(load_int(width, bytes) as f64),
            ValueType::Float => Some(load::<f32>(bytes).into()),
            ValueType::Double => Some(load(bytes)),
            _ => None,
        }
    }

    #[inline]
    pub fn get(&self, row: usize, field: usize) -> Value {
        match self.layout.places.get(field) {
            Some(Place::Record(at)) => decode(
                self.class.fields[field].value_type,
                &self.record(row)[*at..],
            ),
            Some(Place::Beside(at)) => self.beside[row * self.layout.beside + at].clone(),
            None => Value::Nil,
        }
    }

    #[inline]
    pub fn set(&mut self, row: usize, field: usize, value: Value) -> Result<()> {
        let (class, layout) = (self.class, self.layout);
        let Some((field, place)) = class.fields.get(field).zip(layout.places.get(field)) else {
            return Err(Error::bad_value("field", "one of the class's", field));
        };
        match *place {
            Place::Record(at)
                if encode(field.value_type, &value, &mut self.record_mut(row)[at..]) => {}
            Place::Beside(at)
                if std::mem::discriminant(&value)
                    == std::mem::discriminant(&self.beside[row * layout.beside + at]) =>
            {
                self.beside[row * layout.beside + at] = value;
            }
            _ => return Err(Error::bad_value(field.name, field.value_type, value)),
        }
        Ok(())
    }

    pub fn reserve(&mut self, additional: usize) {
        self.words.reserve(additional * self.layout.size / 8 + 1);
        self.beside.reserve(additional * self.layout.beside);
    }

    #[inline]
    fn resize(&mut self, len: usize) {
        self.len = len;
        self.words.resize((len * self.layout.size).div_ceil(8), 0);
    }

    /// Adds a row with the class's defaults.
    pub fn push_default(&mut self) {
        let (row, layout) = (self.len, self.layout);
        self.resize(row + 1);
        self.record_mut(row).fill(0);
        let types = self.class.fields.iter().map(|it| it.value_type);
        (self.beside).extend(types.filter(|it| plain_size(*it).is_none()).map(empty));
        let defaults = (layout.defaults.read()).unwrap_or_else(PoisonError::into_inner);
        for (field, value) in defaults.iter().enumerate() {
            (self.set(row, field, value.clone())).expect("defaults are checked");
        }
    }

    /// Adds a copy of another list's row. If that is of another declaration of the class, the
    /// fields that both have keep their values where they fit.
    #[inline]
    pub fn push_from(&mut self, other: &Self, row: usize) {
        let own_row = self.len;
        if self.class == other.class {
            self.resize(own_row + 1);
            self.record_mut(own_row).copy_from_slice(other.record(row));
            let count = self.layout.beside;
            return (self.beside).extend_from_slice(&other.beside[row * count..][..count]);
        }
        self.push_default();
        for (index, field) in other.class.fields.iter().enumerate() {
            if let Some((own, _)) = self.class.find_field(field.name) {
                self.set(own_row, own, other.get(row, index)).ok();
            }
        }
    }

    /// Adds `count` copies of the last row.
    pub fn repeat_last(&mut self, count: usize) {
        let Some(last) = self.len.checked_sub(1) else {
            return;
        };
        let (size, beside) = (self.layout.size, self.layout.beside);
        self.resize(self.len + count);
        // Each round doubles the rows that are done.
        let (bytes, mut done) = (&mut self.bytes_mut()[last * size..], size);
        while done < bytes.len() {
            let next = done.min(bytes.len() - done);
            bytes.copy_within(..next, done);
            done += next;
        }
        for index in 0..count * beside {
            self.beside.push(self.beside[last * beside + index].clone());
        }
    }

    pub fn swap_remove(&mut self, row: usize) {
        let (last, size, count) = (self.len - 1, self.layout.size, self.layout.beside);
        self.bytes_mut().copy_within(last * size.., row * size);
        for index in (0..count).rev() {
            self.beside.swap_remove(row * count + index);
        }
        self.resize(last);
    }

    /// Copies of some rows, as records of `class`.
    pub fn gather(&self, class: &'static Class, rows: impl Iterator<Item = usize>) -> Self {
        let mut copy = Self::new(class);
        copy.reserve(rows.size_hint().0);
        rows.for_each(|row| copy.push_from(self, row));
        copy
    }
}

impl Debug for RecordList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut template = f.debug_struct(self.class.name);
        for (index, field) in self.class.fields.iter().enumerate() {
            template.field(field.name, &self.get(0, index));
        }
        template.finish()
    }
}

impl AnyComponent for RecordList {
    fn dyn_class(&self) -> &'static Class {
        self.class
    }

    fn field(&self, index: usize) -> Value {
        self.get(0, index)
    }

    fn set_field(&mut self, index: usize, value: Value) -> Result<()> {
        self.set(0, index, value)
    }

    fn restore_field(&mut self, index: usize, value: &Value) -> bool {
        self.set(0, index, value.clone()).is_ok()
    }

    fn reset_internal(&mut self) {}

    fn check(&self) -> Result<()> {
        Ok(())
    }

    fn boxed(&self) -> Box<dyn AnyComponent> {
        Box::new(self.clone())
    }

    fn part(&self, _: TypeId) -> Option<&dyn Any> {
        None
    }

    fn part_mut(&mut self, _: TypeId) -> Option<&mut dyn Any> {
        None
    }
}

/// The record of a data class's template, for a host that knows its layout.
impl dyn AnyComponent {
    /// Its bytes, if it is of a data class.
    pub fn record(&self) -> Option<&[u8]> {
        Some((self as &dyn Any).downcast_ref::<RecordList>()?.bytes())
    }

    /// Like [`record`](Self::record).
    pub fn record_mut(&mut self) -> Option<&mut [u8]> {
        Some(
            (self as &mut dyn Any)
                .downcast_mut::<RecordList>()?
                .bytes_mut(),
        )
    }
}
