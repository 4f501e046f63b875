//! The getters of the engine's properties, bound once for each class.
//!
//! A reuse compares every property of every node. `Object.get` looks the name up through the whole
//! class chain each time, which would make that slower than a new instance.

use std::collections::HashMap;

use godot::classes::ClassDb;
use godot::prelude::*;
use godot::register::info::MethodFlags;
use godot::sys::{self, interface_fn};

use smallvec::SmallVec;

use crate::pool::direct::{Address, Bind};

/// The plain values of an object, one after the other.
pub(super) type Words = SmallVec<[u64; 96]>;

/// A method of an engine class that takes no argument and returns a value.
#[derive(Clone, Copy)]
pub(super) struct Getter {
    bind: Bind,
    kind: VariantType,
}

/// A getter whose result is a number, a vector or the like, and can be compared bit by bit.
#[derive(Clone, Copy)]
pub(super) struct PlainGetter {
    getter: Getter,
    pub words: usize,
}

/// The methods that one class declares, by name.
pub(super) struct Methods {
    class: StringName,
    declared: HashMap<String, VarDictionary>,
}

impl Methods {
    pub fn of(class: &StringName) -> Self {
        let classes = ClassDb::singleton();
        let list = classes.class_get_method_list_ex(class).no_inheritance(true);
        let named = |info: VarDictionary| (info.get_or_nil("name").to_string(), info);
        Self {
            class: class.clone(),
            declared: list.done().iter_shared().map(named).collect(),
        }
    }

    /// Gives `None` for a method that is no simple getter, such as one that takes an index.
    pub fn getter(&self, name: &str) -> Option<Getter> {
        let info = self.declared.get(name)?;
        let flags = info.get("flags")?.try_to::<i64>().ok()? as u64;
        let result = info.get("return")?.try_to::<VarDictionary>().ok()?;
        let kind = VariantType::from_ord(result.get("type")?.try_to().ok()?);
        let unusual = MethodFlags::VARARG | MethodFlags::STATIC | MethodFlags::VIRTUAL;
        if info.get("args")?.booleanize() || flags & unusual.ord() != 0 || kind == VariantType::NIL
        {
            return None;
        }
        let result_class = result.get("class_name")?.try_to::<StringName>().ok()?;
        let hash = signature_hash(
            kind.ord() as u32,
            (!result_class.is_empty()).then(|| result_class.hash_u32()),
            flags & MethodFlags::CONST.ord() != 0,
        );
        let bind = Bind::try_find(&self.class, &name.into(), hash.into())?;
        Some(Getter { bind, kind })
    }
}

impl Getter {
    pub fn plain(self) -> Option<PlainGetter> {
        let bytes = match self.kind {
            VariantType::BOOL => 1,
            VariantType::INT | VariantType::FLOAT => 8,
            VariantType::VECTOR2 => size_of::<Vector2>(),
            VariantType::VECTOR2I => size_of::<Vector2i>(),
            VariantType::VECTOR3 => size_of::<Vector3>(),
            VariantType::VECTOR3I => size_of::<Vector3i>(),
            VariantType::VECTOR4 => size_of::<Vector4>(),
            VariantType::RECT2 => size_of::<Rect2>(),
            VariantType::RECT2I => size_of::<Rect2i>(),
            VariantType::COLOR => size_of::<Color>(),
            VariantType::QUATERNION => size_of::<Quaternion>(),
            VariantType::AABB => size_of::<Aabb>(),
            VariantType::TRANSFORM2D => size_of::<Transform2D>(),
            VariantType::TRANSFORM3D => size_of::<Transform3D>(),
            _ => return None,
        };
        Some(PlainGetter {
            getter: self,
            words: bytes.div_ceil(8),
        })
    }

    /// # Safety
    ///
    /// The object lives, and is of the getter's class.
    pub unsafe fn read(&self, object: Address) -> Variant {
        let call = interface_fn!(object_method_bind_call);
        let (arguments, error) = (std::ptr::null(), std::ptr::null_mut());
        // SAFETY: the caller vouches for the object, the method takes no argument, and the engine
        // constructs a Variant in the result whatever happens.
        let read = unsafe {
            Variant::new_with_var_uninit_result(|result| {
                call(self.bind.raw(), object, arguments, 0, result, error);
                Ok::<(), ()>(())
            })
        };
        read.unwrap_or_default()
    }
}

impl PlainGetter {
    /// The values of `getters`, each padded with zeros to its [`Self::words`].
    ///
    /// # Safety
    ///
    /// The object lives, and is of the getters' class.
    #[inline]
    pub unsafe fn read_all(getters: &[Self], object: Address) -> Words {
        let call = interface_fn!(object_method_bind_ptrcall);
        let mut words = Words::from_elem(0, getters.iter().map(|getter| getter.words).sum());
        let mut result = words.as_mut_ptr();
        for Self { getter, words } in getters {
            // SAFETY: the caller vouches for the object, and the method takes no argument. `result`
            // is aligned and has room for this value and all that follow, by their types' sizes.
            unsafe {
                call(getter.bind.raw(), object, std::ptr::null(), result.cast());
                result = result.add(*words);
            }
        }
        words
    }

    /// The value that [`Self::read_all`] gave as `words`.
    pub fn to_variant(self, words: &[u64]) -> Variant {
        let mut buffer = Words::from_slice(&words[..self.words]);
        let kind = self.getter.kind.ord() as sys::GDExtensionVariantType;
        // SAFETY: the engine has a constructor for each type. It reads a value of that type from
        // the buffer, which is large enough, and plain types hold no pointer that could be wrong.
        let made = unsafe {
            Variant::new_with_var_uninit_result(|result| {
                let construct = interface_fn!(get_variant_from_type_constructor)(kind).ok_or(())?;
                construct(result, buffer.as_mut_ptr().cast());
                Ok::<(), ()>(())
            })
        };
        made.unwrap_or_default()
    }
}

/// The number by which the engine finds a method without arguments. Every extension is compiled
/// with such numbers, so the engine cannot change how they are made.
fn signature_hash(result: u32, result_class: Option<u32>, is_const: bool) -> u32 {
    let (has_result, arguments, defaults, is_vararg) = (1, 0, 0, 0);
    let fields = ([has_result, arguments, result].into_iter())
        .chain(result_class)
        .chain([defaults, is_const.into(), is_vararg]);
    // MurmurHash3 with Godot's seed. It leaves out the length, which the crates for it mix in.
    let hash = fields.fold(0x07F0_7C65_u32, |hash, field| {
        let field = field.wrapping_mul(0xcc9e_2d51).rotate_left(15);
        let hash = (hash ^ field.wrapping_mul(0x1b87_3593)).rotate_left(13);
        hash.wrapping_mul(5).wrapping_add(0xe654_6b64)
    });
    let hash = (hash ^ (hash >> 16)).wrapping_mul(0x85eb_ca6b);
    let hash = (hash ^ (hash >> 13)).wrapping_mul(0xc2b2_ae35);
    hash ^ (hash >> 16)
}

#[cfg(test)]
mod tests {
    use super::signature_hash;

    #[test]
    fn hashes_are_those_of_the_engines_api_file() {
        let (boolean, integer, vector) = (1, 2, 5);
        assert_eq!(signature_hash(boolean, None, true), 36873697);
        assert_eq!(signature_hash(boolean, None, false), 2240911060);
        assert_eq!(signature_hash(integer, None, true), 3905245786);
        assert_eq!(signature_hash(vector, None, true), 3341600327);
    }
}
