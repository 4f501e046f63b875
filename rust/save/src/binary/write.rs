//! A value to MessagePack.

use rmp::encode::{self as put, ByteBuf};

use super::{
    CHANGED_RESOURCE, FLOAT64S, INT64S, LINKED, NODE_PATH, OBJECT, REFERENCE, RESOURCE,
    STRING_NAME, STRINGS, TYPED_ARRAY, TYPED_DICTIONARY,
};
use crate::limits::{self, Budget};
use crate::{Entries, Fields, Result, Shape, Value};

/// Encodes a value, unless it is past the [`limits`].
pub fn encode(value: &Value) -> Result<Vec<u8>> {
    let mut writer = Writer::default();
    writer.value(value, 0)?;
    limits::check_size(writer.out.as_slice().len())?;
    Ok(writer.out.into_vec())
}

/// Writes to memory, which cannot fail, so the results of `rmp` are dropped.
#[derive(Default)]
struct Writer {
    out: ByteBuf,
    budget: Budget,
}

impl Writer {
    fn value(&mut self, value: &Value, depth: usize) -> Result<()> {
        match value {
            Value::Nil => _ = put::write_nil(&mut self.out),
            Value::Bool(flag) => _ = put::write_bool(&mut self.out, *flag),
            Value::Int(number) => _ = put::write_sint(&mut self.out, *number),
            Value::Float(number) => _ = put::write_f64(&mut self.out, *number),
            Value::String(text) => self.text(text)?,
            Value::StringName(text) => self.run(STRING_NAME, text.as_bytes(), u8::to_le_bytes)?,
            Value::NodePath(text) => self.run(NODE_PATH, text.as_bytes(), u8::to_le_bytes)?,
            Value::Resource(path) => self.run(RESOURCE, path.as_bytes(), u8::to_le_bytes)?,
            Value::Floats(shape, numbers) => self.run(shape.code(), numbers, f32::to_le_bytes)?,
            Value::Ints(shape, numbers) => self.run(shape.code(), numbers, i32::to_le_bytes)?,
            Value::Int64s(numbers) => self.run(INT64S, numbers, i64::to_le_bytes)?,
            Value::Float64s(numbers) => self.run(FLOAT64S, numbers, f64::to_le_bytes)?,
            Value::Bytes(bytes) => {
                self.check_room(bytes.len())?;
                _ = put::write_bin(&mut self.out, bytes);
            }
            Value::Strings(texts) => {
                self.budget.spend(texts.len())?;
                self.open(STRINGS, texts.len());
                texts.iter().try_for_each(|text| self.text(text))?;
            }
            Value::Array(items) => self.items(items, depth)?,
            Value::Dictionary(entries) => self.entries(entries, depth)?,
            Value::TypedArray(array) => {
                self.open(TYPED_ARRAY, 2);
                self.text(&array.element)?;
                self.items(&array.items, depth)?;
            }
            Value::TypedDictionary(dictionary) => {
                self.open(TYPED_DICTIONARY, 3);
                self.text(&dictionary.key)?;
                self.text(&dictionary.value)?;
                self.entries(&dictionary.entries, depth)?;
            }
            Value::Object(object) => {
                self.open(OBJECT, 2 + usize::from(object.id.is_some()));
                self.text(&object.class)?;
                self.fields(&object.fields, depth)?;
                if let Some(id) = object.id {
                    _ = put::write_uint(&mut self.out, id.into());
                }
            }
            Value::Reference(id) => self.run(REFERENCE, &[*id], u32::to_le_bytes)?,
            Value::ChangedResource(changed) => {
                self.open(CHANGED_RESOURCE, 2);
                self.text(&changed.path)?;
                self.fields(&changed.fields, depth)?;
            }
            Value::Linked(linked) => {
                self.budget.spend(1)?;
                self.open(LINKED, 2);
                self.value(&linked.data, limits::deeper(depth)?)?;
                self.items(&linked.rest, depth)?;
            }
        }
        Ok(())
    }

    fn check_room(&self, bytes: usize) -> Result<()> {
        limits::check_size(self.out.as_slice().len() + bytes)
    }

    fn text(&mut self, text: &str) -> Result<()> {
        self.check_room(text.len())?;
        _ = put::write_str(&mut self.out, text);
        Ok(())
    }

    fn run<T: Copy, const N: usize>(
        &mut self,
        code: i8,
        items: &[T],
        to_bytes: impl Fn(T) -> [u8; N],
    ) -> Result<()> {
        self.check_room(items.len() * N)?;
        _ = put::write_ext_meta(&mut self.out, (items.len() * N) as u32, code);
        let bytes = items.iter().flat_map(|item| to_bytes(*item));
        self.out.as_mut_vec().extend(bytes);
        Ok(())
    }

    fn open(&mut self, code: i8, parts: usize) {
        _ = put::write_array_len(&mut self.out, parts as u32 + 1);
        _ = put::write_ext_meta(&mut self.out, 0, code);
    }

    fn open_map(&mut self, count: usize, depth: usize) -> Result<usize> {
        self.budget.spend(count * 2)?;
        _ = put::write_map_len(&mut self.out, count as u32);
        limits::deeper(depth)
    }

    fn items(&mut self, items: &[Value], depth: usize) -> Result<()> {
        let depth = limits::deeper(depth)?;
        self.budget.spend(items.len())?;
        _ = put::write_array_len(&mut self.out, items.len() as u32);
        items.iter().try_for_each(|item| self.value(item, depth))
    }

    fn entries(&mut self, entries: &Entries, depth: usize) -> Result<()> {
        let depth = self.open_map(entries.len(), depth)?;
        entries.iter().try_for_each(|(key, value)| {
            self.value(key, depth)?;
            self.value(value, depth)
        })
    }

    fn fields(&mut self, fields: &Fields, depth: usize) -> Result<()> {
        let depth = self.open_map(fields.len(), depth)?;
        fields.iter().try_for_each(|(name, value)| {
            self.text(name)?;
            self.value(value, depth)
        })
    }
}
