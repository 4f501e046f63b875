//! Checks the arguments with which untyped code calls a `#[func]` of Ferrokit's.
//!
//! godot-rust refuses one of the wrong type with an error code of its own, which GDScript prints
//! as "Bug: Invalid call error code 1337", and it has no hook for that. So the entry point gives it
//! a stand-in for the engine's function that registers methods, which puts a check before each.

use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;
use std::sync::{Mutex, OnceLock, PoisonError};

use godot::global::type_string;
use godot::prelude::*;
use godot::sys::{self, interface_fn};

use super::{Misuse, describe, varcall, zero};

const REGISTER_METHOD: &CStr = c"classdb_register_extension_class_method";

type LookUp = unsafe extern "C" fn(*const c_char) -> sys::GDExtensionInterfaceFunctionPtr;
type RegisterMethod = unsafe extern "C" fn(
    sys::GDExtensionClassLibraryPtr,
    sys::GDExtensionConstStringNamePtr,
    *const sys::GDExtensionClassMethodInfo,
);

static ENGINE: OnceLock<LookUp> = OnceLock::new();

/// The engine points to these until the library is unloaded.
#[allow(clippy::vec_box, reason = "the addresses must not move")]
static METHODS: Mutex<Vec<Box<Method>>> = Mutex::new(Vec::new());

/// What godot-rust should look the engine's functions up with, given the engine's own way.
#[doc(hidden)]
pub fn with_argument_checks(
    engine: sys::GDExtensionInterfaceGetProcAddress,
) -> sys::GDExtensionInterfaceGetProcAddress {
    ENGINE.get_or_init(|| engine.expect("the engine passes its look-up function"));
    Some(look_up)
}

/// Registers a method that checks its own arguments.
///
/// # Safety
///
/// As for the engine's `classdb_register_extension_class_method`.
pub(crate) unsafe fn register_unchecked(
    class: &StringName,
    info: &sys::GDExtensionClassMethodInfo,
) {
    // SAFETY: the caller's contract. A game that writes its own entry point has no stand-in.
    unsafe {
        let register = match ENGINE.get() {
            Some(engine) => std::mem::transmute::<
                sys::GDExtensionInterfaceFunctionPtr,
                RegisterMethod,
            >(engine(REGISTER_METHOD.as_ptr())),
            None => interface_fn!(classdb_register_extension_class_method),
        };
        register(sys::get_library(), class.string_sys(), info);
    }
}

unsafe extern "C" fn look_up(name: *const c_char) -> sys::GDExtensionInterfaceFunctionPtr {
    // SAFETY: `name` is a C string, and its caller casts the result to that function's own type.
    unsafe {
        if CStr::from_ptr(name) == REGISTER_METHOD {
            std::mem::transmute::<RegisterMethod, sys::GDExtensionInterfaceFunctionPtr>(register)
        } else {
            ENGINE.get()?(name)
        }
    }
}

unsafe extern "C" fn register(
    _library: sys::GDExtensionClassLibraryPtr,
    class: sys::GDExtensionConstStringNamePtr,
    info: *const sys::GDExtensionClassMethodInfo,
) {
    // SAFETY: godot-rust passes what the engine's function takes, and `StringName` has the layout of
    // the engine's.
    let (class, mut info) = unsafe { (&*class.cast::<StringName>(), *info) };
    let takes_any = info.method_flags & sys::GDEXTENSION_METHOD_FLAG_VARARG as u32 != 0;
    if class.begins_with("Kit") && !takes_any {
        // SAFETY: `info` is whole, as the engine demands.
        let mut method = Box::new(unsafe { Method::new(class, &info) });
        info.method_userdata = (&raw mut *method).cast();
        info.call_func = Some(with_variants);
        info.ptrcall_func = info.ptrcall_func.and(Some(with_pointers));
        let mut methods = METHODS.lock().unwrap_or_else(PoisonError::into_inner);
        methods.push(method);
    }
    // SAFETY: `info` is as it came, or points to a method that is never dropped.
    unsafe { register_unchecked(class, &info) };
}

struct Method {
    /// Such as `KitSaves.save`.
    label: String,
    parameters: Vec<Parameter>,
    required: usize,
    returns: VariantType,
    /// What godot-rust registered.
    data: *mut c_void,
    with_variants: sys::GDExtensionClassMethodCall,
    with_pointers: sys::GDExtensionClassMethodPtrCall,
}

// SAFETY: it never changes, and its pointers are only handed back to godot-rust and the engine, which
// take them from any thread.
unsafe impl Send for Method {}

struct Parameter {
    name: String,
    of: VariantType,
    /// Only for an object.
    class: String,
    /// The engine's quick way to know that class, which it has only for its own.
    class_tag: Option<NonNull<c_void>>,
}

impl Method {
    /// # Safety
    ///
    /// The pointers in `info` are valid for its counts and flags.
    unsafe fn new(class: &StringName, info: &sys::GDExtensionClassMethodInfo) -> Self {
        // SAFETY: each of these pointers leads to a `StringName`.
        let text = |name: sys::GDExtensionStringNamePtr| unsafe { &*name.cast::<StringName>() };
        let parameters = (0..info.argument_count as usize).map(|index| {
            // SAFETY: there are `argument_count` of them.
            let parameter = unsafe { &*info.arguments_info.add(index) };
            let class = text(parameter.class_name);
            // SAFETY: the name outlives the call, which gives null for a class that it does not know.
            let tag = || unsafe { interface_fn!(classdb_get_class_tag)(class.string_sys()) };
            Parameter {
                name: text(parameter.name).to_string(),
                of: VariantType::from_sys(parameter.type_),
                class: class.to_string(),
                class_tag: (!class.begins_with("Kit")).then(tag).and_then(NonNull::new),
            }
        });
        // SAFETY: it is null or valid.
        let result = unsafe { info.return_value_info.as_ref() };
        Self {
            label: format!("{class}.{}", text(info.name)),
            parameters: parameters.collect(),
            required: (info.argument_count - info.default_argument_count) as usize,
            returns: result.map_or(VariantType::NIL, |it| VariantType::from_sys(it.type_)),
            data: info.method_userdata,
            with_variants: info.call_func,
            with_pointers: info.ptrcall_func,
        }
    }

    /// Reports the first argument that does not fit.
    fn accepts(&self, arguments: &[&Variant]) -> bool {
        let mut pairs = self.parameters.iter().zip(arguments);
        let unfit = pairs.find(|(parameter, argument)| !parameter.accepts(argument));
        unfit
            .inspect(|(parameter, argument)| parameter.refusal(argument).report(&self.label))
            .is_none()
    }
}

impl Parameter {
    /// By the rule of the engine's own methods.
    #[inline]
    fn accepts(&self, argument: &Variant) -> bool {
        match (self.of, argument.get_type()) {
            (VariantType::NIL, _) => true,
            (VariantType::OBJECT, VariantType::OBJECT) => self.accepts_object(argument),
            (wanted, given) => {
                let converts = interface_fn!(variant_can_convert_strict);
                // SAFETY: both are types of the engine's.
                wanted == given || unsafe { converts(given.sys(), wanted.sys()) != 0 }
            }
        }
    }

    fn accepts_object(&self, argument: &Variant) -> bool {
        match (argument.object_id_unchecked(), self.class_tag) {
            (None, _) => true,
            // SAFETY: the id of a freed object gives null, and the tag is the engine's own.
            (Some(id), Some(tag)) => unsafe {
                let object = interface_fn!(object_get_instance_from_id)(id.to_i64() as u64);
                !object.is_null() && !interface_fn!(object_cast_to)(object, tag.as_ptr()).is_null()
            },
            (Some(_), None) => {
                (argument.try_to::<Gd<Object>>()).is_ok_and(|object| object.is_class(&self.class))
            }
        }
    }

    #[cold]
    fn refusal(&self, argument: &Variant) -> Misuse {
        let wanted = match self.of {
            VariantType::OBJECT => self.class.clone(),
            other => type_string(other.ord().into()).to_string(),
        };
        let (name, found) = (&self.name, describe(argument));
        Misuse::new(
            format_args!("`{name}` must be of type {wanted}, but is {found}"),
            "Nothing was changed; give it a value of that type",
        )
    }
}

unsafe extern "C" fn with_variants(
    method: *mut c_void,
    instance: sys::GDExtensionClassInstancePtr,
    arguments: *const sys::GDExtensionConstVariantPtr,
    count: sys::GDExtensionInt,
    result: sys::GDExtensionVariantPtr,
    error: *mut sys::GDExtensionCallError,
) {
    // SAFETY: the engine passes back what `register` gave it, `count` pointers to Variants, which
    // may be null when there are none, and a place for the error.
    let (method, given, error) = unsafe {
        let given = varcall::arguments(arguments, count);
        (&*method.cast::<Method>(), given, &mut *error)
    };
    if !varcall::check_count(
        given.len(),
        method.required..=method.parameters.len(),
        error,
    ) {
        return;
    }
    if catch_unwind(AssertUnwindSafe(|| method.accepts(given))).unwrap_or(false)
        && let Some(call) = method.with_variants
    {
        // SAFETY: this is the call that the engine would have made.
        unsafe { call(method.data, instance, arguments, count, result, error) };
        // A code that the engine does not know is godot-rust's, which has printed the cause.
        if error.error <= sys::GDEXTENSION_CALL_ERROR_METHOD_NOT_CONST {
            return;
        }
    }
    error.error = sys::GDEXTENSION_CALL_OK;
    // SAFETY: the result is a Variant, which is still nil.
    unsafe { *result.cast::<Variant>() = zero(method.returns) };
}

/// The compiler has checked the types of a call with bare values.
unsafe extern "C" fn with_pointers(
    method: *mut c_void,
    instance: sys::GDExtensionClassInstancePtr,
    arguments: *const sys::GDExtensionConstTypePtr,
    result: sys::GDExtensionTypePtr,
) {
    // SAFETY: the engine passes back what `register` gave it, and this is the call that it would
    // have made.
    unsafe {
        let method = &*method.cast::<Method>();
        if let Some(call) = method.with_pointers {
            call(method.data, instance, arguments, result);
        }
    }
}
