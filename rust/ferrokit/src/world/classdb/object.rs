//! Makes and recognises the objects of registered classes.
//!
//! They are passed around as `Variant`s, since no Rust type stands for their classes.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr;
use std::sync::atomic::AtomicU8;

use godot::prelude::*;
use godot::sys::{self, GodotFfi, interface_fn};

/// The Rust half of an object. Scripts reach it from any thread, and only ever shared.
pub struct Instance<T> {
    object: sys::GDExtensionObjectPtr,
    data: T,
}

impl<T> Deref for Instance<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.data
    }
}

impl<T> Instance<T> {
    /// Emits `changed`, for an instance of a family of resources.
    ///
    /// A `Gd` would count a reference, and so free an object that nothing refers to yet.
    pub fn emit_changed(&self) {
        /// What Godot's API calls a method with no arguments and no result.
        const HASH: i64 = 3_218_959_716;
        let (class, method) = (
            StringName::from("Resource"),
            StringName::from("emit_changed"),
        );
        // SAFETY: the object lives as long as its instance, and the cast checks its class.
        unsafe {
            let tag = interface_fn!(classdb_get_class_tag)(class.string_sys());
            let resource = interface_fn!(object_cast_to)(self.object, tag);
            let bind = interface_fn!(classdb_get_method_bind)(
                class.string_sys(),
                method.string_sys(),
                HASH,
            );
            if !resource.is_null() && !bind.is_null() {
                interface_fn!(object_method_bind_ptrcall)(
                    bind,
                    resource,
                    ptr::null(),
                    ptr::null_mut(),
                );
            }
        }
    }
}

/// The classes whose instances hold a `T`, which all come from one engine class.
///
/// Keep it in a `static`: its address marks its objects.
pub struct Family<T> {
    engine_class: &'static str,
    /// Mutable memory is never merged with another static's.
    _unique: AtomicU8,
    _instance: PhantomData<fn() -> T>,
}

impl<T: Send + Sync + 'static> Family<T> {
    /// `engine_class` must be `RefCounted` or extend it, and need no `NOTIFICATION_POSTINITIALIZE`.
    pub const fn new(engine_class: &'static str) -> Self {
        Self {
            engine_class,
            _unique: AtomicU8::new(0),
            _instance: PhantomData,
        }
    }

    /// A new object of `class`, which was registered with this family.
    pub fn create(&'static self, class: &'static str, data: T) -> Variant {
        let object = self.construct(class, data);
        // SAFETY: the constructor is given a pointer to a live object, whose first reference it takes.
        unsafe { variant_from(VariantType::OBJECT, (&raw const object).cast()) }
    }

    /// Runs `read` on the instance, if the value is a live object of this family.
    pub fn with<R>(
        &'static self,
        value: &Variant,
        read: impl FnOnce(&Instance<T>) -> R,
    ) -> Option<R> {
        let id = value.object_id_unchecked()?.to_i64() as u64;
        // SAFETY: the id of a freed object gives null. Only `construct` binds this token, and to an
        // `Instance<T>`, which lives while `value` holds its reference.
        let instance = unsafe {
            let object = interface_fn!(object_get_instance_from_id)(id);
            if object.is_null() {
                return None;
            }
            let binding =
                interface_fn!(object_get_instance_binding)(object, self.token(), ptr::null());
            binding.cast::<Instance<T>>().as_ref()
        };
        instance.map(read)
    }

    /// Gives an object that nothing refers to yet. [`free`] is the counterpart.
    pub(super) fn construct(
        &'static self,
        class: &'static str,
        data: T,
    ) -> sys::GDExtensionObjectPtr {
        let callbacks = sys::GDExtensionInstanceBindingCallbacks {
            create_callback: None,
            free_callback: None,
            reference_callback: None,
        };
        let (base, class) = (StringName::from(self.engine_class), StringName::from(class));
        // SAFETY: both classes exist, and the object is new, so it has no instance or binding yet.
        unsafe {
            let object = interface_fn!(classdb_construct_object2)(base.string_sys());
            let instance = Box::into_raw(Box::new(Instance { object, data }));
            interface_fn!(object_set_instance)(object, class.string_sys(), instance.cast());
            interface_fn!(object_set_instance_binding)(
                object,
                self.token(),
                instance.cast(),
                &callbacks,
            );
            object
        }
    }

    fn token(&'static self) -> *mut c_void {
        ptr::from_ref(self).cast_mut().cast()
    }
}

/// # Safety
///
/// `instance` comes from `Family::<T>::construct`, and is not used again.
pub(super) unsafe extern "C" fn free<T>(
    _: *mut c_void,
    instance: sys::GDExtensionClassInstancePtr,
) {
    // SAFETY: `construct` made this pointer with `Box::into_raw`, and the engine frees it once, as
    // its object dies.
    drop(unsafe { Box::from_raw(instance.cast::<Instance<T>>()) });
}

/// # Safety
///
/// `instance` comes from `Family::<T>::construct`, `is_valid` can be written, and `text` points to an
/// initialised string.
pub(super) unsafe extern "C" fn to_string<T: std::fmt::Display>(
    instance: sys::GDExtensionClassInstancePtr,
    is_valid: *mut sys::GDExtensionBool,
    text: sys::GDExtensionStringPtr,
) {
    // SAFETY: the instance is an `Instance<T>` that lives as long as the object being printed. The
    // engine owns both results, and its string is initialised and has the layout of a `GString`.
    unsafe {
        let data = &(*instance.cast::<Instance<T>>()).data;
        *text.cast::<GString>() = GString::from(&data.to_string());
        *is_valid = true.into();
    }
}

/// # Safety
///
/// `value` is null, or points to a value of `of` as a pointer call passes it: a Variant for `NIL`.
pub(super) unsafe fn variant_from(of: VariantType, value: sys::GDExtensionConstTypePtr) -> Variant {
    // Typed GDScript passes a variable that holds null as no pointer at all.
    if value.is_null() {
        return Variant::nil();
    }
    // SAFETY: `value` is not null, so it points to a value of `of`, which for `NIL` is a Variant.
    // Every other type has a constructor, which only reads `value` and initialises the Variant.
    unsafe {
        if of == VariantType::NIL {
            return (*value.cast::<Variant>()).clone();
        }
        let construct =
            interface_fn!(get_variant_from_type_constructor)(of.sys()).unwrap_unchecked();
        Variant::new_with_uninit(|variant| construct(variant.cast(), value.cast_mut()))
    }
}

/// An `Array[class]`. The engine refuses an element of another class with an error.
pub fn typed_array(class: &'static str, elements: impl IntoIterator<Item = Variant>) -> Variant {
    let mut array = VarArray::new();
    let (class, script) = (StringName::from(class), Variant::nil());
    // SAFETY: the array is empty and untyped, as the engine demands.
    unsafe {
        interface_fn!(array_set_typed)(
            array.sys_mut(),
            VariantType::OBJECT.sys(),
            class.string_sys(),
            script.var_sys(),
        );
    }
    elements
        .into_iter()
        .for_each(|element| array.push(&element));
    array.to_variant()
}

/// Declares a type with which a `#[func]` or `#[signal]` names one of the registered classes.
macro_rules! object_type {
    ($(#[$doc:meta])* $type:ident = $class:expr) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Default)]
        pub struct $type(pub Variant);

        impl godot::meta::GodotConvert for $type {
            type Via = Option<Gd<RefCounted>>;

            fn godot_shape() -> godot::meta::shape::GodotShape {
                godot::meta::shape::GodotShape::Class {
                    class_id: godot::meta::ClassId::new_dynamic($class),
                    heritage: godot::meta::shape::ClassHeritage::Other,
                    is_nullable: true,
                }
            }
        }

        impl ToGodot for $type {
            type Pass = godot::meta::conv::ByValue;

            fn to_godot(&self) -> Self::Via {
                self.0.try_to().ok()
            }
        }

        impl FromGodot for $type {
            fn try_from_godot(object: Self::Via) -> Result<Self, ConvertError> {
                Ok(Self(object.to_variant()))
            }
        }
    };
}

pub(crate) use object_type;

/// Like [`object_type`], for a typed array of such objects. Its default is an empty one.
macro_rules! array_type {
    ($(#[$doc:meta])* $type:ident = $class:expr) => {
        $(#[$doc])*
        pub struct $type(AnyArray);

        impl Default for $type {
            fn default() -> Self {
                Self($crate::world::classdb::typed_array($class, []).to())
            }
        }

        impl godot::meta::GodotConvert for $type {
            type Via = AnyArray;

            fn godot_shape() -> godot::meta::shape::GodotShape {
                use godot::register::info;

                let hint = info::PropertyHintInfo {
                    hint: info::PropertyHint::ARRAY_TYPE,
                    hint_string: $class.into(),
                };
                godot::meta::shape::GodotShape::Custom {
                    variant_type: VariantType::ARRAY,
                    var_hint: hint.clone(),
                    export_hint: hint,
                    class_name: None,
                    usage_flags: info::PropertyUsageFlags::NONE,
                    metadata: info::ParamMetadata::NONE,
                }
            }
        }

        impl ToGodot for $type {
            type Pass = godot::meta::conv::ByValue;

            fn to_godot(&self) -> AnyArray {
                self.0.clone()
            }
        }
    };
}
pub(crate) use array_type;
