//! The compact encoding of a value: MessagePack, with extension types for what it lacks.

use rmp::Marker;
use rmp::encode::{self as put, ByteBuf};

use crate::limits::{self, Budget};
use crate::{
    Entries, Error, FloatShape, IntShape, Object, Result, Shape, Text, TypedArray, TypedDictionary,
    Value,
};

// Extension types are numbered as in Godot's `Variant.Type`.
const STRING_NAME: i8 = 21;
const NODE_PATH: i8 = 22;
const INT64S: i8 = 31;
const FLOAT64S: i8 = 33;
const RESOURCE: i8 = 64;

// These are empty, and open an array whose other elements describe the value.
const OBJECT: i8 = 24;
const TYPED_DICTIONARY: i8 = 27;
const TYPED_ARRAY: i8 = 28;
const STRINGS: i8 = 34;

/// Encodes a value, unless it is past the [`limits`].
pub fn encode(value: &Value) -> Result<Vec<u8>> {
    let mut writer = Writer::default();
    writer.value(value, 0)?;
    limits::check_size(writer.out.as_slice().len())?;
    Ok(writer.out.into_vec())
}

/// Decodes what [`encode`] gave. Any other input is an error, never a panic.
pub fn decode(bytes: &[u8]) -> Result<Value> {
    limits::check_size(bytes.len())?;
    let mut reader = Reader {
        rest: bytes,
        budget: Budget::default(),
    };
    let value = reader.value(0)?;
    if reader.rest.is_empty() {
        Ok(value)
    } else {
        Err(malformed())
    }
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
                self.open(OBJECT, 2);
                self.text(&object.class)?;
                let depth = self.open_map(object.fields.len(), depth)?;
                for (name, value) in &object.fields {
                    self.text(name)?;
                    self.value(value, depth)?;
                }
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
}

/// One MessagePack item, without the elements of a container.
enum Token<'a> {
    Scalar(Value),
    Array(usize),
    Map(usize),
    Extension(i8, &'a [u8]),
}

struct Reader<'a> {
    rest: &'a [u8],
    budget: Budget,
}

impl<'a> Reader<'a> {
    fn value(&mut self, depth: usize) -> Result<Value> {
        match self.token()? {
            Token::Scalar(value) => Ok(value),
            Token::Extension(code, bytes) => extension(code, bytes),
            Token::Map(count) => self.entries(count, depth).map(Value::Dictionary),
            Token::Array(count) => match *self.rest {
                [0xc7, 0, code, ..] if count > 0 && is_opener(code as i8) => {
                    self.take(3)?;
                    self.described(code as i8, count - 1, depth)
                }
                _ => self.items(count, depth).map(Value::Array),
            },
        }
    }

    fn described(&mut self, code: i8, parts: usize, depth: usize) -> Result<Value> {
        Ok(match (code, parts) {
            (STRINGS, _) => {
                self.budget.spend(parts)?;
                Value::Strings((0..parts).map(|_| self.text()).collect::<Result<_>>()?)
            }
            (TYPED_ARRAY, 2) => {
                let (element, Token::Array(count)) = (self.text()?, self.token()?) else {
                    return Err(malformed());
                };
                let items = self.items(count, depth)?;
                Value::TypedArray(Box::new(TypedArray { element, items }))
            }
            (TYPED_DICTIONARY, 3) => Value::TypedDictionary(Box::new(TypedDictionary {
                key: self.text()?,
                value: self.text()?,
                entries: self.map(depth)?,
            })),
            (OBJECT, 2) => {
                let class = self.text()?;
                let fields = self.map(depth)?.into_iter().map(|entry| match entry {
                    (Value::String(name), value) => Ok((name, value)),
                    _ => Err(malformed()),
                });
                let fields = fields.collect::<Result<_>>()?;
                Value::Object(Box::new(Object { class, fields }))
            }
            _ => return Err(malformed()),
        })
    }

    fn items(&mut self, count: usize, depth: usize) -> Result<Vec<Value>> {
        let depth = limits::deeper(depth)?;
        self.budget.spend(count)?;
        let mut items = Vec::with_capacity(count.min(self.rest.len()));
        for _ in 0..count {
            items.push(self.value(depth)?);
        }
        Ok(items)
    }

    fn entries(&mut self, count: usize, depth: usize) -> Result<Entries> {
        let depth = limits::deeper(depth)?;
        self.budget.spend(count.saturating_mul(2))?;
        let mut entries = Vec::with_capacity(count.min(self.rest.len()));
        for _ in 0..count {
            entries.push((self.value(depth)?, self.value(depth)?));
        }
        Ok(entries)
    }

    fn map(&mut self, depth: usize) -> Result<Entries> {
        match self.token()? {
            Token::Map(count) => self.entries(count, depth),
            _ => Err(malformed()),
        }
    }

    fn text(&mut self) -> Result<Text> {
        match self.token()? {
            Token::Scalar(Value::String(text)) => Ok(text),
            _ => Err(malformed()),
        }
    }

    #[inline]
    fn token(&mut self) -> Result<Token<'a>> {
        let [marker] = self.fixed()?;
        let marker = Marker::from_u8(marker);
        let length = self.length(marker)?;
        Ok(Token::Scalar(match marker {
            Marker::Null => Value::Nil,
            Marker::False => Value::Bool(false),
            Marker::True => Value::Bool(true),
            Marker::FixPos(number) => Value::Int(number.into()),
            Marker::FixNeg(number) => Value::Int(number.into()),
            Marker::U8 => Value::Int(u8::from_be_bytes(self.fixed()?).into()),
            Marker::U16 => Value::Int(u16::from_be_bytes(self.fixed()?).into()),
            Marker::U32 => Value::Int(u32::from_be_bytes(self.fixed()?).into()),
            Marker::U64 => {
                let number = u64::from_be_bytes(self.fixed()?);
                Value::Int(number.try_into().map_err(|_| malformed())?)
            }
            Marker::I8 => Value::Int(i8::from_be_bytes(self.fixed()?).into()),
            Marker::I16 => Value::Int(i16::from_be_bytes(self.fixed()?).into()),
            Marker::I32 => Value::Int(i32::from_be_bytes(self.fixed()?).into()),
            Marker::I64 => Value::Int(i64::from_be_bytes(self.fixed()?)),
            Marker::F32 => Value::Float(f32::from_be_bytes(self.fixed()?).into()),
            Marker::F64 => Value::Float(f64::from_be_bytes(self.fixed()?)),
            Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => {
                Value::String(utf8(self.take(length)?)?)
            }
            Marker::Bin8 | Marker::Bin16 | Marker::Bin32 => Value::Bytes(self.take(length)?.into()),
            Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => {
                return Ok(Token::Array(length));
            }
            Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => return Ok(Token::Map(length)),
            Marker::Reserved => return Err(malformed()),
            _ => {
                let code = i8::from_be_bytes(self.fixed()?);
                return Ok(Token::Extension(code, self.take(length)?));
            }
        }))
    }

    #[inline]
    fn length(&mut self, marker: Marker) -> Result<usize> {
        use Marker::*;
        Ok(match marker {
            FixStr(length) | FixArray(length) | FixMap(length) => length.into(),
            Str8 | Bin8 | Ext8 => u8::from_be_bytes(self.fixed()?).into(),
            Str16 | Bin16 | Ext16 | Array16 | Map16 => u16::from_be_bytes(self.fixed()?).into(),
            Str32 | Bin32 | Ext32 | Array32 | Map32 => u32::from_be_bytes(self.fixed()?) as usize,
            FixExt1 => 1,
            FixExt2 => 2,
            FixExt4 => 4,
            FixExt8 => 8,
            FixExt16 => 16,
            _ => 0,
        })
    }

    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..count).ok_or_else(malformed)
    }

    fn fixed<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.take(N)?.try_into().map_err(|_| malformed())
    }
}

fn is_opener(code: i8) -> bool {
    matches!(code, OBJECT | TYPED_DICTIONARY | TYPED_ARRAY | STRINGS)
}

fn extension(code: i8, bytes: &[u8]) -> Result<Value> {
    let count = bytes.len() / 4;
    Ok(match code {
        STRING_NAME => Value::StringName(utf8(bytes)?),
        NODE_PATH => Value::NodePath(utf8(bytes)?),
        RESOURCE => Value::Resource(utf8(bytes)?),
        INT64S => Value::Int64s(numbers(bytes, i64::from_le_bytes)?),
        FLOAT64S => Value::Float64s(numbers(bytes, f64::from_le_bytes)?),
        _ => match (FloatShape::from_code(code), IntShape::from_code(code)) {
            (Some(shape), _) if shape.fits(count) => {
                Value::Floats(shape, numbers(bytes, f32::from_le_bytes)?)
            }
            (_, Some(shape)) if shape.fits(count) => {
                Value::Ints(shape, numbers(bytes, i32::from_le_bytes)?)
            }
            _ => return Err(malformed()),
        },
    })
}

fn numbers<T, const N: usize>(bytes: &[u8], read: impl Fn([u8; N]) -> T) -> Result<Box<[T]>> {
    match bytes.as_chunks() {
        (chunks, []) => Ok(chunks.iter().map(|chunk| read(*chunk)).collect()),
        _ => Err(malformed()),
    }
}

fn utf8(bytes: &[u8]) -> Result<Text> {
    str::from_utf8(bytes)
        .map(Text::new)
        .map_err(|_| malformed())
}

fn malformed() -> Error {
    Error::corrupt("the binary data is malformed")
}
