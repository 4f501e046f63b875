//! Reads variants and dictionaries where they lie in the engine's memory, and never writes there.
//!
//! Asking the engine for each entry of a record costs several times as much as copying it.

use std::sync::LazyLock;

use ferrokit_save::{FloatShape, IntShape};
use godot::obj::EngineEnum;
use godot::prelude::*;
use godot::sys::{GodotFfi, interface_fn};

/// A variant holds its type in 32 bits, and from this byte on its value or a pointer to it. The
/// engine's own C# classes rely on that too.
const PAYLOAD: usize = 8;

/// Like `get_type`, but a null object is an `OBJECT`.
#[inline]
pub(super) fn kind(variant: &Variant) -> VariantType {
    // SAFETY: a variant starts with its type.
    VariantType::from_ord(unsafe { std::ptr::from_ref(variant).cast::<i32>().read() })
}

/// # Safety
///
/// The variant's payload starts with an initialised `T`.
#[inline]
unsafe fn payload<T>(variant: &Variant) -> &T {
    // SAFETY: the caller's contract, and the payload is aligned to 8.
    unsafe { &*std::ptr::from_ref(variant).byte_add(PAYLOAD).cast() }
}

/// The most common of the values that lie in a variant itself.
pub(super) enum Inline<'a> {
    Bool(bool),
    Int(i64),
    Float(f64),
    String(&'a GString),
    Floats(FloatShape, &'a [f32]),
    Ints(IntShape, &'a [i32]),
    Other,
}

#[inline]
pub(super) fn inline(variant: &Variant) -> Inline<'_> {
    use VariantType as T;
    const { assert!(size_of::<real>() == size_of::<f32>()) };
    // SAFETY: each of these is how the engine keeps a value of that type, and `GString` is
    // transparent over the engine's string.
    unsafe {
        match kind(variant) {
            T::BOOL => Inline::Bool(*payload::<u8>(variant) != 0),
            T::INT => Inline::Int(*payload(variant)),
            T::FLOAT => Inline::Float(*payload(variant)),
            T::STRING => Inline::String(payload(variant)),
            T::VECTOR2 => Inline::Floats(FloatShape::Vector2, payload::<[f32; 2]>(variant)),
            T::VECTOR3 => Inline::Floats(FloatShape::Vector3, payload::<[f32; 3]>(variant)),
            T::VECTOR4 => Inline::Floats(FloatShape::Vector4, payload::<[f32; 4]>(variant)),
            T::RECT2 => Inline::Floats(FloatShape::Rect2, payload::<[f32; 4]>(variant)),
            T::COLOR => Inline::Floats(FloatShape::Color, payload::<[f32; 4]>(variant)),
            T::VECTOR2I => Inline::Ints(IntShape::Vector2i, payload::<[i32; 2]>(variant)),
            T::VECTOR3I => Inline::Ints(IntShape::Vector3i, payload::<[i32; 3]>(variant)),
            _ => Inline::Other,
        }
    }
}

/// Where the contents of a string, a name or a container are. Two of one type that both exist have
/// the same address only if they have the same contents.
#[inline]
pub(super) fn address(variant: &Variant) -> Option<usize> {
    use VariantType as T;
    let has_one = matches!(
        kind(variant),
        T::STRING | T::STRING_NAME | T::ARRAY | T::DICTIONARY
    );
    // SAFETY: each of these types is one pointer.
    has_one.then(|| unsafe { *payload::<usize>(variant) })
}

/// The start of the engine's `DictionaryPrivate`, whose entries are a linked list.
#[repr(C)]
struct Storage {
    _count_flag_and_tables: [usize; 4],
    first: *const Entry,
    last: *const Entry,
    _capacity: u32,
    length: u32,
    key_type: ElementType,
    value_type: ElementType,
}

#[repr(C)]
struct ElementType {
    builtin: i32,
    _class_script_and_label: [usize; 3],
}

#[repr(C)]
struct Entry {
    next: *const Entry,
    _previous: *const Entry,
    key: Variant,
    value: Variant,
}

/// A dictionary's entries, in their order.
pub(super) struct Entries<'a> {
    next: Option<&'a Entry>,
    pub length: usize,
    pub is_typed: bool,
}

impl<'a> Entries<'a> {
    /// Gives `None` if this engine lays out its dictionaries in another way.
    ///
    /// # Safety
    ///
    /// The variant is a dictionary, and nothing changes it while its entries are in use.
    #[inline]
    pub unsafe fn of(dictionary: &'a Variant) -> Option<Self> {
        static IS_KNOWN: LazyLock<bool> = LazyLock::new(probe);
        // SAFETY: the caller's contract, and the probe has found the layout.
        IS_KNOWN.then(|| unsafe {
            let storage = &**payload::<*const Storage>(dictionary);
            Self {
                next: storage.first.as_ref(),
                length: storage.length as usize,
                is_typed: storage.key_type.builtin != 0 || storage.value_type.builtin != 0,
            }
        })
    }
}

impl<'a> Iterator for Entries<'a> {
    type Item = (&'a Variant, &'a Variant);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let entry = self.next?;
        // SAFETY: by the contract of `of`, the next entry is there, unless this is the last.
        self.next = unsafe { entry.next.as_ref() };
        Some((&entry.key, &entry.value))
    }
}

/// Compares a sample with the addresses that the engine itself gives for its values. No pointer is
/// followed before it has been found to be one of those.
fn probe() -> bool {
    let keys = [7, 8, 9].map(|key| key.to_variant());
    let sample: Dictionary<i64, f64> = [(7, 0.5), (8, 0.5), (9, 0.5)].into_iter().collect();
    let variant = sample.to_variant();
    // SAFETY: the keys are in the sample, which outlives the pointers. Its storage holds a hash map
    // and two element types in any order, and so is no smaller than `Storage`.
    unsafe {
        let entries = keys.each_ref().map(|key| {
            let value = interface_fn!(dictionary_operator_index_const)(sample.sys(), key.var_sys());
            let entry = value.wrapping_byte_sub(std::mem::offset_of!(Entry, value));
            entry.cast::<Entry>().cast_const()
        });
        let storage = &**payload::<*const Storage>(&variant);
        let types = [storage.key_type.builtin, storage.value_type.builtin];
        (storage.first, storage.last, storage.length) == (entries[0], entries[2], 3)
            && types == [VariantType::INT.ord(), VariantType::FLOAT.ord()]
            && entries.map(|entry| (*entry).next) == [entries[1], entries[2], std::ptr::null()]
            && entries.iter().zip(&keys).all(|(entry, key)| {
                kind(&(**entry).key) == VariantType::INT && (**entry).key == *key
            })
    }
}
