//! The two ways in which the engine calls a registered method.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

use godot::prelude::*;
use godot::sys::{self, interface_fn};
use smallvec::SmallVec;

use super::object::variant_from;
use super::spec::{Answer, Body, Method};
use super::{Arguments, Instance, Parameter, Type};
use crate::runtime::{OrReport, varcall, zero};

impl<T> Method<T> {
    /// `result` comes as nil. After a misuse, or a panic that the hook has reported, it is the
    /// method's stand-in or the zero of its type.
    #[inline(always)]
    fn run(&self, instance: Option<&Instance<T>>, arguments: Arguments, result: &mut Variant) {
        let outcome = catch_unwind(AssertUnwindSafe(|| match &self.body {
            Body::Method(handler) => {
                handler(instance?, arguments, Answer(result)).or_report(&self.label)
            }
            Body::Static(handler) => handler(arguments, Answer(result)).or_report(&self.label),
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
            (None, Type::ArrayOf(class)) => super::typed_array(class, []),
            (None, other) => zero(other.variant_type()),
        }
    }

    #[cold]
    fn run_with_defaults(
        &self,
        instance: Option<&Instance<T>>,
        given: Arguments,
        result: &mut Variant,
        error: &mut sys::GDExtensionCallError,
    ) {
        let parameters = &self.signature.parameters;
        let required = parameters.iter().filter(|it| it.default.is_none()).count();
        if varcall::check_count(given.len(), required..=parameters.len(), error) {
            let missing = parameters[given.len()..].iter();
            let defaults: Vec<_> = missing
                .filter_map(|it| Some(it.default.as_ref()?()))
                .collect();
            let arguments: Vec<_> = given.iter().copied().chain(&defaults).collect();
            self.run(instance, &arguments, result);
        }
    }
}

/// A call with Variants, which is how scripts reach properties.
///
/// # Safety
///
/// `method` is the user data of a registered `Method<T>`, and `instance` is an `Instance<T>` or, for
/// a static method, null. The rest is as the engine passes it to a `GDExtensionClassMethodCall`.
pub(super) unsafe extern "C" fn with_variants<T>(
    method: *mut c_void,
    instance: sys::GDExtensionClassInstancePtr,
    arguments: *const sys::GDExtensionConstVariantPtr,
    count: sys::GDExtensionInt,
    result: sys::GDExtensionVariantPtr,
    error: *mut sys::GDExtensionCallError,
) {
    // SAFETY: the caller vouches for the types of both, and neither is ever lent mutably.
    let (method, instance) = unsafe { receiver::<T>(method, instance) };
    // SAFETY: the engine passes `count` Variants, and places of its own for the result and the error,
    // which nothing else uses until this returns.
    let (arguments, result, error) = unsafe {
        let arguments = varcall::arguments(arguments, count);
        (arguments, &mut *result.cast::<Variant>(), &mut *error)
    };
    if arguments.len() == method.signature.parameters.len() {
        method.run(instance, arguments, result);
    } else {
        method.run_with_defaults(instance, arguments, result, error);
    }
}

/// A call with bare values, which typed GDScript makes.
///
/// # Safety
///
/// `method` is the user data of a registered `Method<T>`, and `instance` is an `Instance<T>` or, for
/// a static method, null. There is one argument of the declared type for each parameter, and `result`
/// is null or holds a new value of the declared type.
pub(super) unsafe extern "C" fn with_pointers<T>(
    method: *mut c_void,
    instance: sys::GDExtensionClassInstancePtr,
    arguments: *const sys::GDExtensionConstTypePtr,
    result: sys::GDExtensionTypePtr,
) {
    // SAFETY: the caller vouches for the types of both, and neither is ever lent mutably.
    let (method, instance) = unsafe { receiver::<T>(method, instance) };
    let convert = |(index, parameter): (usize, &Parameter)| {
        // SAFETY: `index` is that of a parameter, so there is an argument of its type there.
        unsafe { variant_from(parameter.of.variant_type(), *arguments.add(index)) }
    };
    let parameters = method.signature.parameters.iter().enumerate();
    let values: SmallVec<[Variant; 4]> = parameters.map(convert).collect();
    let borrowed: SmallVec<[&Variant; 4]> = values.iter().collect();
    let mut value = Variant::nil();
    method.run(instance, &borrowed, &mut value);

    let returns = &method.signature.returns;
    if *returns != Type::Void && !result.is_null() {
        // SAFETY: the engine has made a new value of the declared type there, which for an object is
        // a null pointer.
        unsafe { replace(returns.variant_type(), result, value) };
    }
}

/// # Safety
///
/// `method` points to a `Method<T>`, and `instance` is null or points to an `Instance<T>`. Both live
/// and are only shared for `'a`.
#[inline(always)]
unsafe fn receiver<'a, T>(
    method: *mut c_void,
    instance: sys::GDExtensionClassInstancePtr,
) -> (&'a Method<T>, Option<&'a Instance<T>>) {
    // SAFETY: the caller vouches for the type and the lifetime of each, and `as_ref` allows null.
    unsafe { (&*method.cast(), instance.cast::<Instance<T>>().as_ref()) }
}

/// # Safety
///
/// `place` holds a value of `of`: a Variant for `NIL`, and a null pointer for `OBJECT`.
#[inline]
unsafe fn replace(of: VariantType, place: sys::GDExtensionTypePtr, value: Variant) {
    if of == VariantType::NIL {
        // SAFETY: for `NIL` the place holds a Variant, which the assignment drops.
        return unsafe { *place.cast::<Variant>() = value };
    }
    // SAFETY: the place holds a value of `of`, which is destroyed once, and which the conversion then
    // builds anew in place. Every type but `NIL` has a conversion, and it only reads `value`.
    unsafe {
        if let Some(destroy) = interface_fn!(variant_get_ptr_destructor)(of.sys()) {
            destroy(place);
        }
        let convert = interface_fn!(get_variant_to_type_constructor)(of.sys()).unwrap_unchecked();
        convert(place.cast(), value.var_sys().cast_mut());
    }
    if of == VariantType::OBJECT {
        // The conversion copies only the object's pointer, so the Variant's reference goes with it.
        std::mem::forget(value);
    }
}
