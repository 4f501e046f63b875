//! What every function needs that the engine calls with Variants.

use std::ops::RangeInclusive;

use godot::prelude::*;
use godot::sys;

/// The arguments of a call.
///
/// # Safety
///
/// Unless `count` is 0, `pointers` leads to `count` pointers to Variants, all of which stay as they
/// are for `'a`.
#[inline(always)]
pub(crate) unsafe fn arguments<'a>(
    pointers: *const sys::GDExtensionConstVariantPtr,
    count: sys::GDExtensionInt,
) -> &'a [&'a Variant] {
    match count {
        // The engine may pass null here, which no slice can start at.
        0 => &[],
        // SAFETY: the caller vouches for `count` valid pointers, each of which has the layout of a
        // `&Variant`.
        _ => unsafe { std::slice::from_raw_parts(pointers.cast(), count as usize) },
    }
}

/// Tells whether a method takes `given` arguments, and fills in the engine's error if not.
#[inline]
pub(crate) fn check_count(
    given: usize,
    allowed: RangeInclusive<usize>,
    error: &mut sys::GDExtensionCallError,
) -> bool {
    let expected = given.clamp(*allowed.start(), *allowed.end());
    if given != expected {
        error.expected = expected as i32;
        error.error = match given < expected {
            true => sys::GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS,
            false => sys::GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS,
        };
    }
    given == expected
}
