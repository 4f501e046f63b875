//! MessagePack to a value.

use rmp::Marker;

use super::{
    CHANGED_RESOURCE, FLOAT64S, INT64S, LINKED, NODE_PATH, OBJECT, REFERENCE, RESOURCE,
    STRING_NAME, STRINGS, TYPED_ARRAY, TYPED_DICTIONARY,
};
use crate::limits::{self, Budget};
use crate::{
    ChangedResource, Entries, Error, Fields, FloatShape, IntShape, Linked, Object, Result, Shape,
    Text, TypedArray, TypedDictionary, Value,
};

/// Decodes what [`encode`](super::encode) gave. Any other input is an error, never a panic.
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
            (TYPED_ARRAY, 2) => Value::TypedArray(Box::new(TypedArray {
                element: self.text()?,
                items: self.array(depth)?,
            })),
            (TYPED_DICTIONARY, 3) => Value::TypedDictionary(Box::new(TypedDictionary {
                key: self.text()?,
                value: self.text()?,
                entries: self.map(depth)?,
            })),
            (OBJECT, 2 | 3) => Value::Object(Box::new(Object {
                class: self.text()?,
                fields: self.fields(depth)?,
                id: (parts == 3).then(|| self.id()).transpose()?,
            })),
            (CHANGED_RESOURCE, 2) => Value::ChangedResource(Box::new(ChangedResource {
                path: self.text()?,
                fields: self.fields(depth)?,
            })),
            (LINKED, 2) => {
                self.budget.spend(1)?;
                Value::Linked(Box::new(Linked {
                    data: self.value(limits::deeper(depth)?)?,
                    rest: self.array(depth)?,
                }))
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

    fn array(&mut self, depth: usize) -> Result<Vec<Value>> {
        match self.token()? {
            Token::Array(count) => self.items(count, depth),
            _ => Err(malformed()),
        }
    }

    fn fields(&mut self, depth: usize) -> Result<Fields> {
        let fields = self.map(depth)?.into_iter().map(|entry| match entry {
            (Value::String(name), value) => Ok((name, value)),
            _ => Err(malformed()),
        });
        fields.collect()
    }

    fn id(&mut self) -> Result<u32> {
        match self.token()? {
            Token::Scalar(Value::Int(id)) => id.try_into().map_err(|_| malformed()),
            _ => Err(malformed()),
        }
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
    matches!(
        code,
        OBJECT | TYPED_DICTIONARY | TYPED_ARRAY | STRINGS | CHANGED_RESOURCE | LINKED
    )
}

fn extension(code: i8, bytes: &[u8]) -> Result<Value> {
    let count = bytes.len() / 4;
    Ok(match code {
        STRING_NAME => Value::StringName(utf8(bytes)?),
        NODE_PATH => Value::NodePath(utf8(bytes)?),
        RESOURCE => Value::Resource(utf8(bytes)?),
        REFERENCE => Value::Reference(u32::from_le_bytes(
            bytes.try_into().map_err(|_| malformed())?,
        )),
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
