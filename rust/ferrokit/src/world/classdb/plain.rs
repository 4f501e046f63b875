//! The Variants that scripts use most, in a form that stays in registers.

use godot::prelude::*;
use godot::sys;

/// A value that owns no memory.
#[derive(Debug, Clone, Copy)]
pub enum Plain {
    Bool(bool),
    Int(i64),
    Float(f64),
    Vector(Vector2),
}

impl Plain {
    #[inline(always)]
    pub fn of(variant: &Variant) -> Option<Self> {
        macro_rules! read {
            ($convert:ident, $type:ty) => {{
                let mut value = <$type>::default();
                sys::builtin_fn!($convert)((&raw mut value).cast(), variant.var_sys().cast_mut());
                value
            }};
        }
        // SAFETY: each conversion only reads a Variant of its own type, and writes a value of the
        // Rust type beside it, which has the engine's layout.
        unsafe {
            Some(
                match sys::interface_fn!(variant_get_type)(variant.var_sys()) {
                    sys::GDEXTENSION_VARIANT_TYPE_BOOL => {
                        Self::Bool(read!(bool_from_variant, bool))
                    }
                    sys::GDEXTENSION_VARIANT_TYPE_INT => Self::Int(read!(int_from_variant, i64)),
                    sys::GDEXTENSION_VARIANT_TYPE_FLOAT => {
                        Self::Float(read!(float_from_variant, f64))
                    }
                    sys::GDEXTENSION_VARIANT_TYPE_VECTOR2 => {
                        Self::Vector(read!(vector2_from_variant, Vector2))
                    }
                    _ => return None,
                },
            )
        }
    }

    /// Builds the Variant in place. Whatever `place` held is forgotten, so it should be nil.
    #[inline(always)]
    pub(super) fn write_to(self, place: &mut Variant) {
        macro_rules! build {
            ($convert:ident, $value:ident) => {
                sys::builtin_fn!($convert)(
                    place.var_sys_mut().cast(),
                    (&raw const $value).cast_mut().cast(),
                )
            };
        }
        // SAFETY: each constructor only reads a value of the Rust type beside it, which has the
        // engine's layout, and leaves a whole Variant in a place that is ours to overwrite.
        unsafe {
            match self {
                Self::Bool(value) => build!(bool_to_variant, value),
                Self::Int(value) => build!(int_to_variant, value),
                Self::Float(value) => build!(float_to_variant, value),
                Self::Vector(value) => build!(vector2_to_variant, value),
            }
        }
    }
}
