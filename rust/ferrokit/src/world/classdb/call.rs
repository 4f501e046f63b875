//! The two ways in which the engine calls a registered method.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

use godot::prelude::*;
use godot::sys::{self, interface_fn};

use super::object::variant_from;
use super::spec::{Answer, Body, Method};
use super::{Arguments, Instance};
use crate::runtime::{OrReport, zero};

impl<T> Method<T> {
    /// `result` comes as nil. After a misuse, or a panic that the hook has reported, it is the
    /// method's stand-in or the zero of its type.
    #[inline(always)]
    fn run(&self, instance: Option<&Instance<T>>, arguments: Arguments, result: &mut Variant) {
        let outcome = catch_unwind(AssertUnwindSafe(|| match &self.body {
            Body::Method(handler) => {
                handler(instance?, arguments, Answer(result)).or_report(&self.label)
            }
            Body::Constant(text) => {
                *result = text.to_variant();
                Some(())
            }
            Body::Virtual => None,
        }));
        if !matches!(outcome, Ok(Some(()))) {
            *result = self.refused(arguments);
        }
    }

    #[cold]
    fn refused(&self, arguments: Arguments) -> Variant {
        match (self.stand_in, &self.signature.returns) {
            (Some(stand_in), _) => {
                catch_unwind(AssertUnwindSafe(|| stand_in(arguments))).unwrap_or_default()
            }
            (None, super::Type::ArrayOf(class)) => super::typed_array(class, []),
            (None, other) => zero(other.variant_type()),
        }
    }

    /// Gives the wrong count's error code, and the count that was expected.
    #[cold]
    fn run_with_defaults(
        &self,
        instance: Option<&Instance<T>>,
        given: Arguments,
        result: &mut Variant,
    ) -> Result<(), (sys::GDExtensionCallErrorType, usize)> {
        let parameters = &self.signature.parameters;
        let missing = parameters.get(given.len()..);
        let missing = missing.ok_or((
            sys::GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS,
            parameters.len(),
        ))?;
        let defaults = missing
            .iter()
            .map(|it| it.default.as_ref().map(|make| make()));
        let required = parameters.iter().filter(|it| it.default.is_none()).count();
        let defaults: Option<Vec<_>> = defaults.collect();
        let defaults = defaults.ok_or((sys::GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS, required))?;
        let arguments: Vec<_> = given.iter().copied().chain(&defaults).collect();
        self.run(instance, &arguments, result);
        Ok(())
    }
}

/// A call with Variants, which is how scripts reach properties.
///
/// # Safety
///
/// The engine calls it for a method whose user data is a `Method<T>`, on an `Instance<T>` or, for a
/// static one, on null.
pub(super) unsafe extern "C" fn with_variants<T>(
    method: *mut c_void,
    instance: sys::GDExtensionClassInstancePtr,
    arguments: *const sys::GDExtensionConstVariantPtr,
    count: sys::GDExtensionInt,
    result: sys::GDExtensionVariantPtr,
    error: *mut sys::GDExtensionCallError,
) {
    // SAFETY: see above. The arguments are `count` pointers to Variants, and may be null when there
    // are none. The result is a nil Variant.
    unsafe {
        let (method, instance) = (
            &*method.cast::<Method<T>>(),
            instance.cast::<Instance<T>>().as_ref(),
        );
        let arguments: Arguments = match count {
            0 => &[],
            _ => std::slice::from_raw_parts(arguments.cast(), count as usize),
        };
        let result = &mut *result.cast::<Variant>();
        if arguments.len() == method.signature.parameters.len() {
            method.run(instance, arguments, result);
        } else if let Err((code, expected)) = method.run_with_defaults(instance, arguments, result)
        {
            ((*error).error, (*error).expected) = (code, expected as i32);
        }
    }
}

/// A call with bare values, which typed GDScript makes.
///
/// # Safety
///
/// As for [`with_variants`], with one argument of the declared type for each parameter.
pub(super) unsafe extern "C" fn with_pointers<T>(
    method: *mut c_void,
    instance: sys::GDExtensionClassInstancePtr,
    arguments: *const sys::GDExtensionConstTypePtr,
    result: sys::GDExtensionTypePtr,
) {
    // SAFETY: see above.
    let (method, instance) = unsafe {
        (
            &*method.cast::<Method<T>>(),
            instance.cast::<Instance<T>>().as_ref(),
        )
    };
    let parameters = method.signature.parameters.iter().enumerate();
    // SAFETY: see above.
    let convert = |(index, it): (usize, &super::Parameter)| unsafe {
        variant_from(it.of.variant_type(), *arguments.add(index))
    };
    let values: smallvec::SmallVec<[Variant; 4]> = parameters.map(convert).collect();
    let borrowed: smallvec::SmallVec<[&Variant; 4]> = values.iter().collect();
    let mut value = Variant::nil();
    method.run(instance, &borrowed, &mut value);

    let returns = &method.signature.returns;
    if *returns != super::Type::Void && !result.is_null() {
        // SAFETY: the engine has made a value of the declared type there.
        unsafe { replace(returns.variant_type(), result, value) };
    }
}

/// # Safety
///
/// `place` holds a value of `of`: a Variant for `NIL`, and a null pointer for `OBJECT`.
unsafe fn replace(of: VariantType, place: sys::GDExtensionTypePtr, value: Variant) {
    // SAFETY: see above. The conversion builds its result in place, so the old value is destroyed
    // first. It copies an object's pointer only, so the Variant's reference goes along with it.
    unsafe {
        if of == VariantType::NIL {
            return *place.cast::<Variant>() = value;
        }
        if let Some(destroy) = interface_fn!(variant_get_ptr_destructor)(of.sys()) {
            destroy(place);
        }
        let convert = interface_fn!(get_variant_to_type_constructor)(of.sys()).unwrap_unchecked();
        convert(place.cast(), value.var_sys().cast_mut());
        if of == VariantType::OBJECT {
            std::mem::forget(value);
        }
    }
}
