//! Arrays, dictionaries and packed arrays, one level at a time.
//!
//! Nothing here descends into an element, so data that contains itself is like any other.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use godot::global::is_same;
use godot::prelude::*;

use crate::runtime::{as_array, as_dictionary};

/// A Variant holds its type, and from this byte on its value or a pointer to it.
const PAYLOAD: usize = 8;

pub(super) fn is_container(value: &Variant) -> bool {
    value.get_type().ord() >= VariantType::DICTIONARY.ord()
}

/// The engine's storage for a container, which all references to it share.
fn storage(container: &Variant) -> *const u8 {
    assert!(is_container(container));
    let variant = std::ptr::from_ref(container).cast::<u8>();
    // SAFETY: a Variant is at least 24 bytes long and aligned to 8, and that of a container has an
    // initialized pointer as its payload.
    unsafe { variant.add(PAYLOAD).cast::<*const u8>().read() }
}

/// A number that two containers have in common only if they are the very same.
pub(super) fn identity(container: &Variant) -> u64 {
    storage(container).addr() as u64
}

/// How many references a container has, or `None` if this engine does not tell.
///
/// Godot has no method for it. The count is the first field of the storage, which is verified here
/// on new containers before it is trusted.
pub(super) fn reference_count(container: &Variant) -> Option<u32> {
    fn read(container: &Variant) -> u32 {
        let offset = match container.get_type() {
            VariantType::ARRAY | VariantType::DICTIONARY => 0,
            // The storage of a packed array starts with its table of virtual methods.
            _ => size_of::<usize>(),
        };
        // SAFETY: the Variant keeps the storage alive, and each kind of storage has at least a
        // count and a pointer after this offset. The engine changes the count atomically.
        let count = unsafe { &*storage(container).add(offset).cast::<AtomicU32>() };
        count.load(Ordering::Relaxed)
    }
    static IS_READABLE: LazyLock<bool> = LazyLock::new(|| {
        let array = VarArray::new().to_variant();
        let dictionary = VarDictionary::new().to_variant();
        let packed = PackedByteArray::new().to_variant();
        [array, dictionary, packed].iter().all(|sample| {
            let alone = read(sample);
            let _other = sample.clone();
            (alone, read(sample)) == (1, 2)
        })
    });
    IS_READABLE.then(|| read(container))
}

/// Whether two values are equal, and for containers and objects the very same.
pub(super) fn is_identical(a: &Variant, b: &Variant) -> bool {
    is_same_reference(a, b) || is_same(a, b)
}

/// A quick way to tell that most unchanged values are so, without a call into the engine.
#[inline]
fn is_same_reference(a: &Variant, b: &Variant) -> bool {
    use VariantType as T;
    let [a, b] = [a, b].map(|value| std::ptr::from_ref(value).cast::<u8>());
    // SAFETY: a Variant starts with its type, as 32 bits.
    let kinds = [a, b].map(|value| T::from_ord(unsafe { value.cast::<i32>().read() }));
    match kinds[0] {
        kind if kind != kinds[1] => false,
        T::NIL => true,
        T::INT | T::FLOAT | T::VECTOR2I | T::STRING | T::STRING_NAME | T::OBJECT | T::ARRAY => {
            // SAFETY: the payload of these types starts with 8 initialized bytes, aligned to 8: the
            // whole number, or the pointer or the id that stands for the value.
            let payloads = [a, b].map(|value| unsafe { value.add(PAYLOAD).cast::<usize>().read() });
            size_of::<usize>() == 8 && payloads[0] == payloads[1]
        }
        _ => false,
    }
}

/// A container, and what it held.
pub(super) struct SavedContainer {
    pub container: Variant,
    contents: Contents,
}

enum Contents {
    Array(Vec<Variant>),
    /// Keys and values in turn.
    Dictionary(Vec<Variant>),
    Packed(Variant),
}

impl SavedContainer {
    /// Gives `None` for a constant.
    pub fn capture(container: &Variant) -> Option<Self> {
        let contents = if let Some(array) = as_array(container) {
            (!array.is_read_only()).then(|| Contents::Array(array.iter_shared().collect()))?
        } else if let Some(dictionary) = as_dictionary(container) {
            let entries = dictionary.iter_shared().flat_map(<[Variant; 2]>::from);
            (!dictionary.is_read_only()).then(|| Contents::Dictionary(entries.collect()))?
        } else {
            Contents::Packed(container.call("duplicate", &[]))
        };
        Some(Self {
            container: container.clone(),
            contents,
        })
    }

    /// The elements, keys and values that it held.
    pub fn held(&self) -> &[Variant] {
        match &self.contents {
            Contents::Array(held) | Contents::Dictionary(held) => held,
            Contents::Packed(_) => &[],
        }
    }

    /// Whether any of its present elements, keys or values is `value`.
    pub fn holds(&self, value: &Variant) -> bool {
        Self::capture(&self.container)
            .is_some_and(|now| now.held().iter().any(|held| is_identical(held, value)))
    }

    pub fn is_changed(&self) -> bool {
        fn differs(saved: &[Variant], present: impl Iterator<Item = Variant>) -> bool {
            (present.zip(saved)).any(|(present, saved)| !is_identical(&present, saved))
        }
        match &self.contents {
            Contents::Array(saved) => as_array(&self.container).is_none_or(|array| {
                array.len() != saved.len() || differs(saved, array.iter_shared())
            }),
            Contents::Dictionary(saved) => {
                as_dictionary(&self.container).is_none_or(|dictionary| {
                    dictionary.len() * 2 != saved.len()
                        || differs(
                            saved,
                            dictionary.iter_shared().flat_map(<[Variant; 2]>::from),
                        )
                })
            }
            Contents::Packed(saved) => self.container != *saved,
        }
    }

    /// Puts the contents back into the same container. Gives `None` if the game has made it
    /// read-only.
    pub fn restore(&self) -> Option<()> {
        if !self.is_changed() {
            return Some(());
        }
        let container = &self.container;
        if !matches!(self.contents, Contents::Packed(_))
            && container.call("is_read_only", &[]).booleanize()
        {
            return None;
        }
        container.call("clear", &[]);
        match &self.contents {
            Contents::Array(elements) => {
                let push = StringName::from("push_back");
                for element in elements {
                    container.call(&push, &[null_if_freed(element)]);
                }
            }
            Contents::Dictionary(entries) => {
                let set = StringName::from("set");
                for entry in entries.chunks(2) {
                    container.call(&set, &[null_if_freed(&entry[0]), null_if_freed(&entry[1])]);
                }
            }
            Contents::Packed(saved) => {
                container.call("append_array", std::slice::from_ref(saved));
            }
        }
        Some(())
    }
}

/// Typed variables and containers refuse a freed object.
pub(super) fn null_if_freed(value: &Variant) -> Variant {
    match value.get_type() == VariantType::OBJECT && !value.booleanize() {
        true => Variant::nil(),
        false => value.clone(),
    }
}
