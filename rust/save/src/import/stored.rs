//! The bytes of `FileAccess.store_var` and `var_to_bytes`, as Godot 4 writes them.

use crate::limits::{self, Budget};
use crate::{Error, FloatShape, IntShape, Result, Shape, Text, TypedArray, TypedDictionary, Value};

/// In a value's header: its numbers have 64 bits, or its object is only an id.
const WIDE: u32 = 1 << 16;

/// The top bit of a count, which is a flag.
const FLAG: usize = 1 << 31;

/// Reads the value of each `store_var` call, or the one value of `var_to_bytes`.
pub fn stored_values(file: &[u8]) -> Result<Vec<Value>> {
    limits::check_size(file.len())?;
    Reader::new(file).framed().or_else(|error| {
        let alone = Reader::new(file).whole();
        match alone {
            Err(other) if other == malformed() => Err(error),
            alone => alone.map(|value| vec![value]),
        }
    })
}

struct Reader<'a> {
    rest: &'a [u8],
    budget: Budget,
}

impl<'a> Reader<'a> {
    fn new(rest: &'a [u8]) -> Self {
        let budget = Budget::default();
        Self { rest, budget }
    }

    /// Reads values that each follow their length.
    fn framed(mut self) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        while values.is_empty() || !self.rest.is_empty() {
            self.budget.spend(1)?;
            let length = self.count()?;
            let frame = self.take(length)?;
            let after = std::mem::replace(&mut self.rest, frame);
            values.push(self.whole()?);
            self.rest = after;
        }
        Ok(values)
    }

    fn whole(&mut self) -> Result<Value> {
        let value = self.value(0)?;
        self.rest.is_empty().then_some(value).ok_or_else(malformed)
    }

    fn value(&mut self, depth: usize) -> Result<Value> {
        let header = u32::from_le_bytes(self.fixed()?);
        let is_wide = header & WIDE != 0;
        // The numbers are those of Godot's `Variant.Type`.
        Ok(match header as i8 {
            0 | 25 => Value::Nil,
            1 => Value::Bool(self.count()? != 0),
            2 if is_wide => Value::Int(i64::from_le_bytes(self.fixed()?)),
            2 => Value::Int(i32::from_le_bytes(self.fixed()?).into()),
            3 if is_wide => Value::Float(f64::from_le_bytes(self.fixed()?)),
            3 => Value::Float(f32::from_le_bytes(self.fixed()?).into()),
            4 => Value::String(self.text()?),
            21 => Value::StringName(self.text()?),
            22 => self.node_path()?,
            // An RID, an object's id and a signal mean nothing in another run.
            23 => self.take(8).map(|_| Value::Nil)?,
            24 if is_wide => self.take(8).map(|_| Value::Nil)?,
            26 => self.text().and_then(|_| self.take(8)).map(|_| Value::Nil)?,
            24 => self.object(limits::deeper(depth)?)?,
            27 => self.dictionary(header, limits::deeper(depth)?)?,
            28 => self.array(header, limits::deeper(depth)?)?,
            29 => Value::Bytes(self.padded()?.into()),
            31 => Value::Int64s(
                self.count()
                    .and_then(|it| self.run(it, i64::from_le_bytes))?,
            ),
            33 => Value::Float64s(
                self.count()
                    .and_then(|it| self.run(it, f64::from_le_bytes))?,
            ),
            34 => Value::Strings(
                self.count()
                    .and_then(|it| self.list(it, 1, Self::text))?
                    .into(),
            ),
            code => self.numbers(code, is_wide)?,
        })
    }

    fn numbers(&mut self, code: i8, is_wide: bool) -> Result<Value> {
        if let Some(shape) = IntShape::from_code(code) {
            let count = self.length(shape)?;
            return Ok(Value::Ints(shape, self.run(count, i32::from_le_bytes)?));
        }
        let shape = FloatShape::from_code(code).ok_or_else(malformed)?;
        let count = self.length(shape)?;
        let numbers = match is_wide {
            true => self.run(count, |bytes| f64::from_le_bytes(bytes) as f32),
            false => self.run(count, f32::from_le_bytes),
        };
        Ok(Value::Floats(shape, numbers?))
    }

    fn length(&mut self, shape: impl Shape) -> Result<usize> {
        let elements = if shape.is_packed() { self.count()? } else { 1 };
        Ok(elements.saturating_mul(shape.width()))
    }

    fn node_path(&mut self) -> Result<Value> {
        let names = self.count()?.checked_sub(FLAG).ok_or_else(malformed)?;
        let (subnames, flags) = (self.count()?, self.count()?);
        let mut path = String::from(if flags & 1 != 0 { "/" } else { "" });
        path += &self.list(names, 1, Self::text)?.join("/");
        for subname in self.list(subnames, 1, Self::text)? {
            path.extend([":", &subname]);
        }
        Ok(Value::NodePath(path.into()))
    }

    fn object(&mut self, depth: usize) -> Result<Value> {
        let class = self.text()?;
        if class.is_empty() {
            return Ok(Value::Nil);
        }
        let count = self.count()?;
        let properties = self.list(count, 2, |this| Ok((this.text()?, this.value(depth)?)))?;
        super::object(class, properties)
    }

    fn dictionary(&mut self, header: u32, depth: usize) -> Result<Value> {
        let types = (self.type_name(header >> 16)?, self.type_name(header >> 18)?);
        let count = self.count()? % FLAG;
        let entries = self.list(count, 2, |this| {
            Ok((this.value(depth)?, this.value(depth)?))
        })?;
        Ok(match types {
            (None, None) => Value::Dictionary(entries),
            (key, value) => Value::TypedDictionary(Box::new(TypedDictionary {
                key: key.unwrap_or("Variant".into()),
                value: value.unwrap_or("Variant".into()),
                entries,
            })),
        })
    }

    fn array(&mut self, header: u32, depth: usize) -> Result<Value> {
        let element = self.type_name(header >> 16)?;
        let count = self.count()? % FLAG;
        let items = self.list(count, 1, |this| this.value(depth))?;
        Ok(match element {
            None => Value::Array(items),
            Some(element) => Value::TypedArray(Box::new(TypedArray { element, items })),
        })
    }

    /// The type of a container's elements, whose kind is in the lowest two bits.
    fn type_name(&mut self, kind: u32) -> Result<Option<Text>> {
        let code = match kind & 3 {
            0 => return Ok(None),
            1 => i8::try_from(self.count()?).map_err(|_| malformed())?,
            _ => return self.text().map(Some),
        };
        let name = match code {
            // The elements of these are read as null.
            0 | 23 | 25 | 26 => return Ok(None),
            1 => "bool",
            2 => "int",
            3 => "float",
            4 => "String",
            21 => "StringName",
            22 => "NodePath",
            24 => "Object",
            27 => "Dictionary",
            28 => "Array",
            29 => "PackedByteArray",
            31 => "PackedInt64Array",
            33 => "PackedFloat64Array",
            34 => "PackedStringArray",
            _ => (FloatShape::from_code(code).map(Shape::name))
                .or(IntShape::from_code(code).map(Shape::name))
                .ok_or_else(malformed)?,
        };
        Ok(Some(name.into()))
    }

    /// Reads `count` things of as many `values` each, and no value is shorter than four bytes.
    fn list<T>(
        &mut self,
        count: usize,
        values: usize,
        mut read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        if count > self.rest.len() / 4 {
            return Err(malformed());
        }
        self.budget.spend(count * values)?;
        let mut list = Vec::with_capacity(count);
        for _ in 0..count {
            list.push(read(self)?);
        }
        Ok(list)
    }

    fn run<T, const N: usize>(
        &mut self,
        count: usize,
        read: impl Fn([u8; N]) -> T,
    ) -> Result<Box<[T]>> {
        let (chunks, _) = self.take(count.saturating_mul(N))?.as_chunks();
        Ok(chunks.iter().map(|chunk| read(*chunk)).collect())
    }

    /// The strings of a packed array end with a zero.
    fn text(&mut self) -> Result<Text> {
        let bytes = self.padded()?;
        let text = str::from_utf8(bytes.strip_suffix(&[0]).unwrap_or(bytes));
        text.map(Text::new).map_err(|_| malformed())
    }

    fn padded(&mut self) -> Result<&'a [u8]> {
        let length = self.count()?;
        let bytes = self.take(length)?;
        self.take(length.next_multiple_of(4) - length)
            .map(|_| bytes)
    }

    fn count(&mut self) -> Result<usize> {
        Ok(u32::from_le_bytes(self.fixed()?) as usize)
    }

    fn fixed<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.take(N)?.try_into().map_err(|_| malformed())
    }

    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..count).ok_or_else(malformed)
    }
}

fn malformed() -> Error {
    Error::corrupt("the file is not what store_var writes, or it is damaged")
}
