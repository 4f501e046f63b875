//! From a `Variant` to a value. This is all that a background save does on the main thread.

use ferrokit_save::limits::{self, Budget};
use ferrokit_save::{
    Entries, Error, FloatShape, IntShape, Result, Shape, Step, Text, TypedArray, TypedDictionary,
    Value,
};
use godot::builtin::{AnyArray, AnyDictionary};
use godot::global::is_same;
use godot::meta::inspect;
use godot::obj::EngineEnum;
use godot::prelude::*;

use super::layout::{self, Inline};
use super::numbers;
use super::raw::{self, Elements};
use super::reach::parts;

/// What a [`Reader`] makes of the things that are no plain data.
pub(crate) trait References {
    /// The value for an object, a `Callable`, a `Signal` or an `RID` that stands at `depth`.
    fn reference(&mut self, variant: &Variant, depth: usize) -> Result<Value>;

    /// The name of a typed container's type.
    fn type_name(&mut self, element: inspect::ElementType) -> Result<Text>;

    /// Hears of each array and dictionary, after those inside it.
    fn container(&mut self, _: &Variant) {}
}

/// Copies the built-in types. All that one reader copies counts against the limits together.
pub(crate) struct Reader<R> {
    pub references: R,
    pub budget: Budget,
    /// Of strings and packed arrays. One that is shared counts each time, as in the file.
    bytes: usize,
    depth: usize,
    /// The outermost levels, which do not count against the nesting limit.
    free_levels: usize,
    /// The containers that were open when the nesting limit was hit, innermost first.
    unwound: Option<Vec<Variant>>,
    /// Records share the strings that are their keys, so recent ones are known by their addresses.
    recent_keys: Vec<Option<(Variant, Value)>>,
}

impl<R: References> Reader<R> {
    pub fn new(references: R) -> Self {
        Self {
            references,
            budget: Budget::default(),
            bytes: 0,
            depth: 0,
            free_levels: 0,
            unwound: None,
            recent_keys: Vec::new(),
        }
    }

    pub fn read(&mut self, variant: &Variant, depth: usize) -> Result<Value> {
        self.depth = depth;
        self.value(variant)
            .map_err(|error| self.explain_cycle(error))
    }

    /// Reads a value that has the limits to itself, and may nest `free_levels` deeper than they allow.
    pub fn read_alone(&mut self, variant: &Variant, free_levels: usize) -> Result<Value> {
        (self.budget, self.bytes, self.unwound) = (Budget::default(), 0, None);
        self.free_levels = free_levels;
        self.read(variant, 0)
    }

    /// A cycle shows as nesting without end, so that sound data pays nothing for finding it.
    fn explain_cycle(&self, error: Error) -> Error {
        let open: Vec<_> = self.unwound.iter().flatten().rev().collect();
        let repeats = |at: &usize| open[..*at].iter().any(|outer| is_same(outer, open[*at]));
        let Some(steps) = (1..open.len()).find(repeats) else {
            return error;
        };
        let path = error.path().iter().take(steps).rev().cloned();
        path.fold(
            Error::invalid_data("the data contains itself"),
            Error::within,
        )
    }

    #[inline]
    fn value(&mut self, variant: &Variant) -> Result<Value> {
        Ok(match layout::inline(variant) {
            Inline::Bool(flag) => Value::Bool(flag),
            Inline::Int(number) => Value::Int(number),
            Inline::Float(number) => Value::Float(number),
            Inline::String(string) => Value::String(self.text(string)?),
            Inline::Floats(shape, run) => Value::Floats(shape, self.counted(run.into())?),
            Inline::Ints(shape, run) => Value::Ints(shape, self.counted(run.into())?),
            Inline::Other => return self.allocated(variant),
        })
    }

    #[inline]
    fn key(&mut self, key: &Variant) -> Result<Value> {
        const BITS: u32 = 8;

        let kind = layout::kind(key);
        let is_text = matches!(kind, VariantType::STRING | VariantType::STRING_NAME);
        let Some(address) = layout::address(key).filter(|_| is_text) else {
            return self.value(key);
        };
        if self.recent_keys.is_empty() {
            self.recent_keys.resize(1 << BITS, None);
        }
        let at = ((address as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - BITS)) as usize;
        if let Some((known, value)) = &self.recent_keys[at]
            && (layout::kind(known), layout::address(known)) == (kind, Some(address))
        {
            self.bytes += value.as_str().map_or(0, str::len);
            return limits::check_size(self.bytes).map(|()| value.clone());
        }
        let value = self.value(key)?;
        self.recent_keys[at] = Some((key.clone(), value.clone()));
        Ok(value)
    }

    /// Reads what does not lie in the variant itself.
    fn allocated(&mut self, variant: &Variant) -> Result<Value> {
        let kind = match layout::kind(variant) {
            VariantType::OBJECT => variant.get_type(),
            other => other,
        };
        Ok(match kind {
            VariantType::NIL => Value::Nil,
            VariantType::STRING_NAME => {
                Value::StringName(self.text(&GString::from(&variant.to::<StringName>()))?)
            }
            VariantType::NODE_PATH => Value::NodePath(self.text(&variant.stringify())?),
            VariantType::ARRAY => return self.nested(variant, Self::array),
            VariantType::DICTIONARY => return self.nested(variant, Self::dictionary),
            VariantType::PACKED_BYTE_ARRAY => {
                Value::Bytes(self.counted(variant.to::<PackedByteArray>().as_slice().into())?)
            }
            VariantType::PACKED_INT64_ARRAY => {
                Value::Int64s(self.counted(variant.to::<PackedInt64Array>().as_slice().into())?)
            }
            VariantType::PACKED_FLOAT64_ARRAY => {
                Value::Float64s(self.counted(variant.to::<PackedFloat64Array>().as_slice().into())?)
            }
            VariantType::PACKED_STRING_ARRAY => {
                let strings: PackedStringArray = variant.to();
                self.budget.spend(strings.len())?;
                let texts = strings.as_slice().iter().map(|string| self.text(string));
                Value::Strings(texts.collect::<Result<_>>()?)
            }
            other => return self.other(other, variant),
        })
    }

    fn other(&mut self, kind: VariantType, variant: &Variant) -> Result<Value> {
        let code = kind.ord() as i8;
        if let Some(shape) = FloatShape::from_code(code) {
            let numbers = self.counted(numbers::read_floats(shape, variant))?;
            Ok(Value::Floats(shape, numbers))
        } else if let Some(shape) = IntShape::from_code(code) {
            let numbers = self.counted(numbers::read_ints(shape, variant))?;
            Ok(Value::Ints(shape, numbers))
        } else {
            self.references.reference(variant, self.depth)
        }
    }

    fn text(&mut self, string: &GString) -> Result<Text> {
        let text = raw::text(string);
        self.bytes += text.len();
        limits::check_size(self.bytes).map(|()| text)
    }

    fn counted<T>(&mut self, items: Box<[T]>) -> Result<Box<[T]>> {
        self.bytes += size_of_val(&*items);
        limits::check_size(self.bytes).map(|()| items)
    }

    fn nested(
        &mut self,
        variant: &Variant,
        read: impl FnOnce(&mut Self, &Variant) -> Result<Value>,
    ) -> Result<Value> {
        limits::deeper(self.depth.saturating_sub(self.free_levels))
            .inspect_err(|_| self.unwound = Some(Vec::new()))?;
        self.depth += 1;
        let value = read(self, variant);
        self.depth -= 1;
        match &mut self.unwound {
            Some(unwound) => unwound.push(variant.clone()),
            None => self.references.container(variant),
        }
        value
    }

    fn array(&mut self, variant: &Variant) -> Result<Value> {
        let array: AnyArray = variant.to();
        let elements = Elements::of(&array);
        let elements = elements.iter();
        self.budget.spend(elements.len())?;
        let mut items = Vec::with_capacity(elements.len());
        for (index, element) in elements.enumerate() {
            let item = self.value(element);
            items.push(item.map_err(|error| error.within(Step::Index(index)))?);
        }
        let element = array.element_type();
        if !element.is_typed() {
            return Ok(Value::Array(items));
        }
        let element = self.references.type_name(element)?;
        Ok(Value::TypedArray(Box::new(TypedArray { element, items })))
    }

    #[inline]
    fn entry(&mut self, key: &Variant, value: &Variant) -> Result<(Value, Value)> {
        let key = self.key(key)?;
        match self.value(value) {
            Ok(value) => Ok((key, value)),
            Err(error) => Err(error.within(Step::Key(key))),
        }
    }

    fn dictionary(&mut self, variant: &Variant) -> Result<Value> {
        let mut entries = Entries::new();
        // SAFETY: only `references` can run the game's code. The entries from the first one that
        // could reach it on are copied before any of them is read.
        let (rest, may_be_typed) = match unsafe { layout::Entries::of(variant) } {
            Some(in_place) => {
                self.budget.spend(in_place.length * 2)?;
                entries.reserve_exact(in_place.length);
                let (is_typed, mut in_place) = (in_place.is_typed, in_place.peekable());
                while let Some((key, value)) = in_place.next_if(|it| is_leaf(it.0) && is_leaf(it.1))
                {
                    entries.push(self.entry(key, value)?);
                }
                (
                    Vec::from_iter(in_place.map(|it| (it.0.clone(), it.1.clone()))),
                    is_typed,
                )
            }
            None => {
                let rest = parts(variant);
                self.budget.spend(rest.len() * 2).map(|()| (rest, true))?
            }
        };
        for (key, value) in &rest {
            entries.push(self.entry(key, value)?);
        }
        if !may_be_typed {
            return Ok(Value::Dictionary(entries));
        }
        let dictionary: AnyDictionary = variant.to();
        let (key, value) = (
            dictionary.key_element_type(),
            dictionary.value_element_type(),
        );
        if !key.is_typed() && !value.is_typed() {
            return Ok(Value::Dictionary(entries));
        }
        Ok(Value::TypedDictionary(Box::new(TypedDictionary {
            key: self.references.type_name(key)?,
            value: self.references.type_name(value)?,
            entries,
        })))
    }
}

/// Whether a value is neither a container nor anything that [`References`] are asked about.
#[inline]
fn is_leaf(variant: &Variant) -> bool {
    !(VariantType::RID.ord()..=VariantType::ARRAY.ord()).contains(&layout::kind(variant).ord())
}
