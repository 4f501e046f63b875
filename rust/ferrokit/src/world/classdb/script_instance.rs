//! Lets Rust take the place of a script's instance on an object.
//!
//! GDScript decides `is`, `as` and every typed assignment by the script that an object's instance
//! names, and reaches another object's variables by name. It takes an instance for its own only
//! after comparing languages, and this one names none. So the object passes for one of the script's
//! in every way, while no code of the script runs on it.
//!
//! godot-rust's `ScriptInstance` must name a language, and takes a lock for each access.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use godot::classes::Script;
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use godot::sys::{self, interface_fn};

use super::Plain;

/// The variables of an object. Scripts reach them from any thread.
///
/// The methods for plain values come first. They may decline anything, and must not lead to the game's code,
/// not even through an error, since that code could free the instance under them.
pub trait ScriptInstance: Send + Sync + 'static {
    fn get_plain(&self, name: &StringName) -> Option<Plain>;

    fn set_plain(&self, name: &StringName, value: Plain) -> Option<()>;

    /// `None` leaves the name to the object's class.
    fn get(&self, name: &StringName) -> Option<Variant>;

    /// `false` leaves the name to the object's class.
    fn set(&self, name: &StringName, value: &Variant) -> bool;

    fn properties(&self) -> Vec<PropertyInfo>;

    /// Whether a call of this name goes to the script itself.
    fn is_static_function(&self, name: &StringName) -> bool;
}

/// Whether two names are equal, without a call into the engine.
#[inline(always)]
pub fn is_same_name(a: &StringName, b: &StringName) -> bool {
    const { assert!(size_of::<StringName>() == size_of::<usize>()) };
    // SAFETY: a `StringName` is one pointer into the engine's table of names, in which each text
    // stands once. It is only read here, as the engine's own `==` does.
    let address = |name: &StringName| unsafe { name.string_sys().cast::<usize>().read() };
    address(a) == address(b)
}

struct Installed<T> {
    variables: T,
    /// Keeps `script_pointer` valid.
    script: Variant,
    script_pointer: sys::GDExtensionObjectPtr,
}

// SAFETY: nothing in it ever changes, and the engine counts the script's references atomically.
unsafe impl<T: Send> Send for Installed<T> {}
// SAFETY: a shared one only hands its script to the engine, which takes calls on it from any thread.
unsafe impl<T: Sync> Sync for Installed<T> {}

/// Has a new object pass for an instance of `script`, with `variables` in place of the script's.
pub fn set_script_instance<T: ScriptInstance>(object: &Variant, script: &Gd<Script>, variables: T) {
    let object = object.to::<Gd<Object>>();
    let installed = Arc::new(Installed {
        variables,
        script: script.to_variant(),
        script_pointer: script.obj_sys(),
    });
    let data = Arc::into_raw(installed).cast_mut().cast();
    // SAFETY: the table is a constant, and its functions take `data` for the `Installed<T>` that it
    // is. The object is alive, owns the instance from here on, and ends it by calling `free`.
    unsafe {
        let instance = interface_fn!(script_instance_create3)(Installed::<T>::TABLE, data);
        interface_fn!(object_set_script_instance)(object.obj_sys(), instance.cast());
    }
}

type Data = sys::GDExtensionScriptInstanceDataPtr;

/// A panic, which the hook has reported, counts as declining.
#[inline(always)]
fn contained<R: Default>(act: impl FnOnce() -> R) -> R {
    catch_unwind(AssertUnwindSafe(act)).unwrap_or_default()
}

/// # Safety
///
/// `name` points to a `StringName` of the engine's that lives for `'a`.
#[inline(always)]
unsafe fn name_at<'a>(name: sys::GDExtensionConstStringNamePtr) -> &'a StringName {
    // SAFETY: godot-rust's `StringName` has the layout of the engine's, and the caller vouches for
    // the lifetime.
    unsafe { &*name.cast() }
}

/// Each function that takes `Data` requires the pointer that `set_script_instance` made for this
/// `T`, before `free` has had it. Its other arguments are as `gdextension_interface.h` describes.
impl<T: ScriptInstance> Installed<T> {
    const TABLE: &'static sys::GDExtensionScriptInstanceInfo3 =
        &sys::GDExtensionScriptInstanceInfo3 {
            set_func: Some(Self::set),
            get_func: Some(Self::get),
            get_property_list_func: Some(Self::list_properties),
            free_property_list_func: Some(free_properties),
            get_property_type_func: Some(Self::property_type),
            has_method_func: Some(Self::has_method),
            call_func: Some(Self::call),
            refcount_decremented_func: Some(may_die),
            get_script_func: Some(Self::script),
            free_func: Some(Self::free),
            // Without these two, the editor's build reads an uninitialised flag for an unknown name.
            set_fallback_func: Some(has_no_fallback),
            get_fallback_func: Some(has_no_fallback),
            get_class_category_func: None,
            property_can_revert_func: None,
            property_get_revert_func: None,
            get_owner_func: None,
            get_property_state_func: None,
            get_method_list_func: None,
            free_method_list_func: None,
            validate_property_func: None,
            get_method_argument_count_func: None,
            notification_func: None,
            to_string_func: None,
            refcount_incremented_func: None,
            is_placeholder_func: None,
            get_language_func: None,
        };

    /// A reference of its own, for as long as the game's code may run and replace the script.
    unsafe fn hold(data: Data) -> Arc<Self> {
        // SAFETY: `data` came from `Arc::into_raw`, and the engine's count on it is still there.
        unsafe {
            Arc::increment_strong_count(data.cast::<Self>());
            Arc::from_raw(data.cast())
        }
    }

    unsafe extern "C" fn get(
        data: Data,
        name: sys::GDExtensionConstStringNamePtr,
        result: sys::GDExtensionVariantPtr,
    ) -> sys::GDExtensionBool {
        // SAFETY: the name outlives the call. So does this borrow's use of the instance, since
        // `get_plain` runs nothing that could free it.
        let (this, name) = unsafe { (&*data.cast::<Self>(), name_at(name)) };
        let Some(value) = contained(|| this.variables.get_plain(name)) else {
            // SAFETY: the instance has not been freed, and the result is a Variant of the caller's.
            let (this, result) = unsafe { (Self::hold(data), &mut *result.cast::<Variant>()) };
            let value = contained(move || this.variables.get(name));
            return value.map(|value| *result = value).is_some().into();
        };
        // SAFETY: the result is a Variant of the caller's, which nothing else uses meanwhile.
        value.write_to(unsafe { &mut *result.cast() });
        true.into()
    }

    unsafe extern "C" fn set(
        data: Data,
        name: sys::GDExtensionConstStringNamePtr,
        value: sys::GDExtensionConstVariantPtr,
    ) -> sys::GDExtensionBool {
        // SAFETY: the name and the Variant outlive the call. So does this borrow's use of the
        // instance, since `set_plain` runs nothing that could free it.
        let (this, name, value) = unsafe { (&*data.cast::<Self>(), name_at(name), &*value.cast()) };
        if contained(|| this.variables.set_plain(name, Plain::of(value)?)).is_some() {
            return true.into();
        }
        // SAFETY: the instance has not been freed, since only `set_plain` has run.
        let this = unsafe { Self::hold(data) };
        contained(move || this.variables.set(name, value)).into()
    }

    unsafe extern "C" fn list_properties(
        data: Data,
        count: *mut u32,
    ) -> *const sys::GDExtensionPropertyInfo {
        // SAFETY: the engine calls this on an instance that it has not freed.
        let this = unsafe { Self::hold(data) };
        let properties = contained(move || this.variables.properties());
        let list: Box<[_]> = properties.into_iter().map(leak_property).collect();
        // SAFETY: the engine passes a place for the count.
        unsafe { count.write(list.len() as u32) };
        Box::into_raw(list).cast()
    }

    unsafe extern "C" fn property_type(
        data: Data,
        name: sys::GDExtensionConstStringNamePtr,
        is_valid: *mut sys::GDExtensionBool,
    ) -> sys::GDExtensionVariantType {
        // SAFETY: the engine has not freed the instance, and the name outlives the call.
        let (this, name) = unsafe { (Self::hold(data), name_at(name)) };
        let properties = contained(move || this.variables.properties());
        let found = properties.iter().find(|it| it.property_name == *name);
        // SAFETY: the engine passes a place for this flag.
        unsafe { is_valid.write(found.is_some().into()) };
        found.map_or(VariantType::NIL, |it| it.variant_type).sys()
    }

    unsafe extern "C" fn has_method(
        data: Data,
        name: sys::GDExtensionConstStringNamePtr,
    ) -> sys::GDExtensionBool {
        // SAFETY: the engine has not freed the instance, and the name outlives the call.
        let (this, name) = unsafe { (Self::hold(data), name_at(name)) };
        contained(move || this.variables.is_static_function(name)).into()
    }

    unsafe extern "C" fn call(
        data: Data,
        name: sys::GDExtensionConstStringNamePtr,
        arguments: *const sys::GDExtensionConstVariantPtr,
        count: sys::GDExtensionInt,
        result: sys::GDExtensionVariantPtr,
        error: *mut sys::GDExtensionCallError,
    ) {
        // SAFETY: the engine has not freed the instance, and the name outlives the call.
        let (this, method) = unsafe { (Self::hold(data), name_at(name)) };
        // The engine copies the whole error, and has not initialised it.
        let mut outcome = sys::default_call_error();
        if contained(|| this.variables.is_static_function(method)) {
            let script = this.script.var_sys().cast_mut();
            // SAFETY: the arguments go on as the engine passed them. A call does not change a Variant
            // that holds an object, and builds its result in place of one that is still nil.
            unsafe {
                interface_fn!(variant_call)(
                    script,
                    name,
                    arguments,
                    count,
                    result.cast(),
                    &mut outcome,
                );
            }
        } else {
            outcome.error = sys::GDEXTENSION_CALL_ERROR_INVALID_METHOD;
        }
        // SAFETY: the engine passes a place for the error.
        unsafe { error.write(outcome) };
    }

    unsafe extern "C" fn script(data: Data) -> sys::GDExtensionObjectPtr {
        // SAFETY: the engine has not freed the instance. It counts its own reference to the script.
        unsafe { (*data.cast::<Self>()).script_pointer }
    }

    unsafe extern "C" fn free(data: Data) {
        // SAFETY: `data` came from `Arc::into_raw`, and the engine gives that count back once.
        drop(unsafe { Arc::from_raw(data.cast::<Self>()) });
    }
}

/// Without this, the engine never frees the object.
extern "C" fn may_die(_: Data) -> sys::GDExtensionBool {
    true.into()
}

/// Moves the strings to the heap, until [`free_properties`].
fn leak_property(property: PropertyInfo) -> sys::GDExtensionPropertyInfo {
    let info = property.property_sys();
    sys::GDExtensionPropertyInfo {
        name: Box::into_raw(Box::new(property.property_name)).cast(),
        class_name: Box::into_raw(Box::new(property.class_name)).cast(),
        hint_string: Box::into_raw(Box::new(property.hint_info.hint_string)).cast(),
        ..info
    }
}

/// # Safety
///
/// `list` and `count` come from one call of `list_properties`, and are not used again.
unsafe extern "C" fn free_properties(
    _: Data,
    list: *const sys::GDExtensionPropertyInfo,
    count: u32,
) {
    let list = std::ptr::slice_from_raw_parts_mut(list.cast_mut(), count as usize);
    // SAFETY: `list_properties` boxed a slice of this length, and `leak_property` boxed a value of
    // each of these types for every element. Each is freed once.
    unsafe {
        for property in Box::from_raw(list) {
            drop(Box::from_raw(property.name.cast::<StringName>()));
            drop(Box::from_raw(property.class_name.cast::<StringName>()));
            drop(Box::from_raw(property.hint_string.cast::<GString>()));
        }
    }
}

extern "C" fn has_no_fallback<Value>(
    _: Data,
    _: sys::GDExtensionConstStringNamePtr,
    _: Value,
) -> sys::GDExtensionBool {
    false.into()
}
