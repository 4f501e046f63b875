//! Hears of an object's end, whenever and on whichever thread it comes, without a trace that a
//! script could see. The engine frees an object's *instance bindings* with it, and says so.

use std::ffi::c_void;
use std::sync::{Mutex, PoisonError};

use godot::prelude::*;
use godot::sys::{self, interface_fn};

/// The objects that were freed since the last [`take`]. Its address names our binding.
static FREED: Mutex<Vec<InstanceId>> = Mutex::new(Vec::new());

const CALLBACKS: sys::GDExtensionInstanceBindingCallbacks =
    sys::GDExtensionInstanceBindingCallbacks {
        create_callback: Some(create),
        free_callback: Some(free),
        reference_callback: None,
    };

/// Has [`take`] give `node` once it is freed. Main thread only.
pub(super) fn follow(node: InstanceId) {
    // SAFETY: the engine gives null for an id that names no object, and only a pointer to a live
    // object is passed on. It copies the callbacks, and only compares the token.
    unsafe {
        let object = interface_fn!(object_get_instance_from_id)(node.to_i64().cast_unsigned());
        if !object.is_null() {
            let token = (&raw const FREED).cast_mut().cast();
            interface_fn!(object_get_instance_binding)(object, token, &CALLBACKS);
        }
    }
}

pub(super) fn take() -> Vec<InstanceId> {
    std::mem::take(&mut FREED.lock().unwrap_or_else(PoisonError::into_inner))
}

/// The binding is the object's id, which the object has already lost when it frees the binding.
unsafe extern "C" fn create(_token: *mut c_void, object: *mut c_void) -> *mut c_void {
    // SAFETY: the engine passes the live object that is getting the binding.
    let id = unsafe { interface_fn!(object_get_instance_id)(object.cast()) };
    Box::into_raw(Box::new(id)).cast()
}

unsafe extern "C" fn free(_token: *mut c_void, _object: *mut c_void, binding: *mut c_void) {
    // SAFETY: this is the box that `create` made, and the engine frees each binding once.
    let id = unsafe { Box::from_raw(binding.cast::<u64>()) };
    let mut freed = FREED.lock().unwrap_or_else(PoisonError::into_inner);
    freed.extend(InstanceId::try_from_i64(id.cast_signed()));
}
