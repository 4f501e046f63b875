//! Copies arrays and dictionaries however they nest, and refuses those that have no end.
//!
//! Godot's own deep copy follows a loop for a hundred levels. Two loops then take all memory.

use ferrokit_save::limits::{MAX_DEPTH, MAX_VALUES};
use godot::prelude::*;
use godot::sys::GodotFfi;
use rustc_hash::FxHashMap;

use super::{as_array, as_dictionary};

/// Why a value cannot be copied. The text follows the value's name. The limits are those of saves.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Endless {
    #[error("contains itself")]
    Loop,
    #[error("passes the nesting limit of {MAX_DEPTH} levels")]
    TooDeep,
    #[error("passes the limit of {MAX_VALUES} values")]
    TooLarge,
}

/// What to do about data that is [`Endless`].
pub(crate) const UNTANGLE: &str = "Link its parts by index or by name, or keep it in an object";

/// A copy that shares no container with the value, and all of its objects.
#[inline]
pub(crate) fn deep_copy(value: &Variant) -> Result<Variant, Endless> {
    deep_copy_with(value, &mut Variant::clone)
}

/// Like [`deep_copy`], with what `object` gives in the place of each object. That must be of the
/// object's class, since typed containers stay typed, and must not change the value.
pub(crate) fn deep_copy_with(
    value: &Variant,
    object: &mut dyn FnMut(&Variant) -> Variant,
) -> Result<Variant, Endless> {
    Sizes::default().of(value, 0)?;
    Ok(copy(value, object, 0).unwrap_or_else(|| value.clone()))
}

/// Gives `None` for a value that is its own copy.
fn copy(
    value: &Variant,
    object: &mut dyn FnMut(&Variant) -> Variant,
    depth: usize,
) -> Option<Variant> {
    match value.get_type() {
        VariantType::OBJECT => Some(object(value)),
        // Only a script that `object` ran can have made it so deep since it was measured.
        _ if depth > MAX_DEPTH => None,
        VariantType::ARRAY => {
            let array = as_array(value)?.duplicate_shallow();
            let duplicate = array.to_variant();
            for (index, element) in array.iter_shared().enumerate() {
                if let Some(element) = copy(&element, object, depth + 1) {
                    duplicate.call("set", &[(index as i64).to_variant(), element]);
                }
            }
            Some(duplicate)
        }
        VariantType::DICTIONARY => {
            let original = as_dictionary(value)?.duplicate_shallow();
            let mut inner = |part: Variant| copy(&part, object, depth + 1).ok_or(part);
            let entries = original.iter_shared();
            let entries = Vec::from_iter(entries.map(|(key, value)| [inner(key), inner(value)]));
            let duplicate = original.to_variant();
            // A new key can keep its place in the order only if all are entered again.
            let has_new_keys = entries.iter().any(|[key, _]| key.is_ok());
            if has_new_keys {
                duplicate.call("clear", &[]);
            }
            for entry in entries {
                if has_new_keys || entry[1].is_ok() {
                    duplicate.call("set", &entry.map(|(Ok(part) | Err(part))| part));
                }
            }
            Some(duplicate)
        }
        other if other.ord() >= VariantType::PACKED_BYTE_ARRAY.ord() => {
            Some(value.call("duplicate", &[]))
        }
        _ => None,
    }
}

/// What a copy would hold.
#[derive(Clone, Copy, Default)]
struct Size {
    values: usize,
    levels: usize,
}

/// The containers that were met, by their addresses. One that is still being measured has no size.
///
/// Each is walked once, so data that would multiply in a copy is refused at the cost of reading it.
#[derive(Default)]
struct Sizes(FxHashMap<usize, Option<Size>>);

impl Sizes {
    fn of(&mut self, value: &Variant, depth: usize) -> Result<Size, Endless> {
        match value.get_type() {
            VariantType::ARRAY => {
                let array: AnyArray = value.to();
                self.of_container(address(&array), array.iter_shared(), depth)
            }
            VariantType::DICTIONARY => {
                let dictionary: AnyDictionary = value.to();
                // Iterating would hash each key, which takes for ever if a key holds a loop.
                let (keys, values) = (dictionary.keys_array(), dictionary.values_array());
                let parts = keys.iter_shared().chain(values.iter_shared());
                self.of_container(address(&dictionary), parts, depth)
            }
            _ => Ok(Size::default()),
        }
    }

    fn of_container(
        &mut self,
        address: usize,
        parts: impl Iterator<Item = Variant>,
        depth: usize,
    ) -> Result<Size, Endless> {
        let size = match self.0.get(&address) {
            Some(known) => known.ok_or(Endless::Loop)?,
            None if depth == MAX_DEPTH => return Err(Endless::TooDeep),
            None => {
                self.0.insert(address, None);
                let mut size = Size {
                    values: 0,
                    levels: 1,
                };
                for part in parts {
                    let inner = self.of(&part, depth + 1)?;
                    size.values += 1 + inner.values;
                    size.levels = size.levels.max(1 + inner.levels);
                    if size.values > MAX_VALUES {
                        return Err(Endless::TooLarge);
                    }
                }
                self.0.insert(address, Some(size));
                size
            }
        };
        match depth + size.levels <= MAX_DEPTH {
            true => Ok(size),
            false => Err(Endless::TooDeep),
        }
    }
}

/// What `is_same` compares: the pointer that all handles to one array or dictionary hold.
fn address<T: GodotFfi>(container: &T) -> usize {
    const { assert!(size_of::<T>() >= size_of::<usize>()) };
    // SAFETY: the engine's array and dictionary consist of that pointer, and `sys` points to one.
    unsafe { container.sys().cast::<usize>().read() }
}
