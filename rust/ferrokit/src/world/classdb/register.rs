//! Hands a class's description to the engine.

use std::any::Any;
use std::ffi::c_void;
use std::ptr;
use std::sync::{Mutex, PoisonError};

use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use godot::sys::{self, interface_fn};

use super::spec::{Body, Constant, Method, Property, Signature};
use super::{Arguments, ClassSpec, Creation, Family, Parameter, Type, call, help, object};
use crate::runtime::{Misuse, register_unchecked};

/// What the engine points to for as long as a class is registered.
struct Registered<T: 'static> {
    name: &'static str,
    family: &'static Family<T>,
    creation: Creation<T>,
    methods: Vec<Method<T>>,
}

static REGISTERED: Mutex<Vec<(&'static str, Box<dyn Any + Send>)>> = Mutex::new(Vec::new());

impl<T: Send + Sync + 'static> ClassSpec<T> {
    /// Registers it, at start-up and after its parent, which is in `family` or is its engine class.
    pub fn register(self, family: &'static Family<T>) {
        let is_hidden = matches!(self.creation, Creation::Hidden);
        if !is_hidden {
            help::remember(&self);
        }
        let Self {
            name,
            parent,
            creation,
            methods,
            properties,
            constants,
            to_string,
            ..
        } = self;
        let mut registered = REGISTERED.lock().unwrap_or_else(PoisonError::into_inner);
        registered.push((
            name,
            Box::new(Registered {
                name,
                family,
                creation,
                methods,
            }),
        ));
        let class = registered
            .last()
            .and_then(|(_, it)| it.downcast_ref::<Registered<T>>());
        let class = class.expect("it was just added");

        // SAFETY: all zeros are null callbacks and false flags.
        let mut info: sys::GDExtensionClassCreationInfo5 = unsafe { std::mem::zeroed() };
        info.is_exposed = (!is_hidden).into();
        info.is_abstract = matches!(class.creation, Creation::Internal | Creation::Hidden).into();
        info.is_virtual = matches!(class.creation, Creation::Extended(_)).into();
        info.create_instance_func = Some(create::<T>);
        info.free_instance_func = Some(object::free::<T>);
        info.to_string_func = to_string;
        info.class_userdata = ptr::from_ref(class).cast_mut().cast();
        let (name, parent) = (StringName::from(name), StringName::from(parent));
        // SAFETY: the user data stays boxed in `REGISTERED` until the class is unregistered.
        unsafe {
            interface_fn!(classdb_register_extension_class5)(
                sys::get_library(),
                name.string_sys(),
                parent.string_sys(),
                &info,
            );
        }
        class
            .methods
            .iter()
            .for_each(|method| register_method(&name, method));
        properties
            .iter()
            .for_each(|property| register_property(&name, property));
        constants
            .iter()
            .for_each(|constant| register_constant(&name, constant));
    }
}

/// Adds a static method, without help, to a class that godot-rust has registered.
pub fn add_static_method(
    class: &str,
    name: &str,
    parameters: impl Into<Vec<Parameter>>,
    returns: Type,
    handler: impl Fn(Arguments) -> Result<Variant, Misuse> + Send + Sync + 'static,
) {
    let signature = Signature {
        name: name.to_owned(),
        doc: "",
        parameters: parameters.into(),
        returns,
    };
    let method = Method::<()> {
        signature,
        label: format!("{class}.{name}"),
        body: Body::of_static(handler),
        stand_in: None,
    };
    // godot-rust decides when the class goes, so the engine may point to the method for good.
    register_method(&class.into(), Box::leak(Box::new(method)));
}

/// Unregisters every class, children first.
pub fn unregister_all() {
    let mut registered = REGISTERED.lock().unwrap_or_else(PoisonError::into_inner);
    while let Some((name, _data)) = registered.pop() {
        let name = StringName::from(name);
        // SAFETY: the class is registered, and its data is dropped only afterwards.
        unsafe {
            interface_fn!(classdb_unregister_extension_class)(sys::get_library(), name.string_sys())
        };
    }
}

unsafe extern "C" fn create<T: Send + Sync + 'static>(
    class: *mut c_void,
    _notify: sys::GDExtensionBool,
) -> sys::GDExtensionObjectPtr {
    // SAFETY: the engine passes back the user data that `register` gave it.
    let class = unsafe { &*class.cast::<Registered<T>>() };
    let (Creation::Extended(make) | Creation::Public(make)) = &class.creation else {
        return ptr::null_mut();
    };
    // The defaults of a game's own component are the game's code.
    let data = std::panic::catch_unwind(std::panic::AssertUnwindSafe(make));
    data.map_or(ptr::null_mut(), |data| {
        class.family.construct(class.name, data)
    })
}

fn register_method<T>(class: &StringName, method: &Method<T>) {
    let signature = &method.signature;
    let name = StringName::from(&signature.name);
    let returns = signature.returns.info("");
    let parameters: Vec<_> = signature
        .parameters
        .iter()
        .map(|it| it.of.info(it.name))
        .collect();
    let defaults = signature
        .parameters
        .iter()
        .filter_map(|it| it.default.as_ref());
    let defaults: Vec<_> = defaults.map(|make| make()).collect();

    const NO_METADATA: sys::GDExtensionClassMethodArgumentMetadata =
        sys::GDEXTENSION_METHOD_ARGUMENT_METADATA_NONE;
    let mut return_info = returns.property_sys();
    let mut parameter_infos: Vec<_> = parameters.iter().map(PropertyInfo::property_sys).collect();
    let mut metadata = vec![NO_METADATA; parameters.len()];
    let mut default_pointers: Vec<_> = defaults.iter().map(|it| it.var_sys().cast_mut()).collect();

    if let Body::Virtual = method.body {
        let info = sys::GDExtensionClassVirtualMethodInfo {
            name: name.string_sys().cast_mut(),
            method_flags: sys::GDEXTENSION_METHOD_FLAG_VIRTUAL as u32,
            return_value: return_info,
            return_value_metadata: NO_METADATA,
            argument_count: parameters.len() as u32,
            arguments: parameter_infos.as_mut_ptr(),
            arguments_metadata: metadata.as_mut_ptr(),
        };
        // SAFETY: all that `info` points to outlives the call, which copies it.
        return unsafe {
            interface_fn!(classdb_register_extension_class_virtual_method)(
                sys::get_library(),
                class.string_sys(),
                &info,
            );
        };
    }
    let flags = match method.body {
        Body::Static(_) => sys::GDEXTENSION_METHOD_FLAG_STATIC,
        _ => sys::GDEXTENSION_METHOD_FLAG_NORMAL,
    };
    let info = sys::GDExtensionClassMethodInfo {
        name: name.string_sys().cast_mut(),
        method_userdata: ptr::from_ref(method).cast_mut().cast(),
        call_func: Some(call::with_variants::<T>),
        ptrcall_func: Some(call::with_pointers::<T>),
        method_flags: flags as u32,
        has_return_value: (signature.returns != Type::Void).into(),
        return_value_info: &mut return_info,
        return_value_metadata: NO_METADATA,
        argument_count: parameters.len() as u32,
        arguments_info: parameter_infos.as_mut_ptr(),
        arguments_metadata: metadata.as_mut_ptr(),
        default_argument_count: defaults.len() as u32,
        default_arguments: default_pointers.as_mut_ptr(),
    };
    // SAFETY: both callers keep `method` in place for as long as its class is registered. The call
    // copies the rest of `info`.
    unsafe { register_unchecked(class, &info) };
}

fn register_property(class: &StringName, property: &Property) {
    let mut info = property.of.info(property.name);
    if let Some((hint, _)) = &property.export {
        info.hint_info = hint.clone();
        info.usage |= PropertyUsageFlags::DEFAULT;
    }
    let getter = StringName::from(&format!("get_{}", property.name));
    let setter = property
        .is_writable
        .then(|| StringName::from(&format!("set_{}", property.name)));
    let setter = setter.unwrap_or_default();
    // SAFETY: the calls copy their arguments.
    unsafe {
        let (library, class) = (sys::get_library(), class.string_sys());
        if let Some(group) = property.group {
            let (group, prefix) = (GString::from(group), GString::new());
            interface_fn!(classdb_register_extension_class_property_group)(
                library,
                class,
                group.string_sys(),
                prefix.string_sys(),
            );
        }
        interface_fn!(classdb_register_extension_class_property)(
            library,
            class,
            &info.property_sys(),
            setter.string_sys(),
            getter.string_sys(),
        );
    }
}

fn register_constant(class: &StringName, constant: &Constant) {
    let (enumeration, name) = (
        StringName::from(constant.enumeration),
        StringName::from(constant.name),
    );
    // SAFETY: the call copies its arguments.
    unsafe {
        interface_fn!(classdb_register_extension_class_integer_constant)(
            sys::get_library(),
            class.string_sys(),
            enumeration.string_sys(),
            name.string_sys(),
            constant.value,
            false.into(),
        );
    }
}
