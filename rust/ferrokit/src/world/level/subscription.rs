//! Hears of changes to a resource, without keeping it alive.

use godot::prelude::*;

/// A connection to a resource's `changed`, which ends when this is dropped.
pub struct Subscription {
    resource: InstanceId,
    callable: Callable,
}

impl Subscription {
    /// `on_change` runs on whichever thread edits the resource.
    pub fn new(mut resource: Gd<Resource>, on_change: impl Fn() + Send + Sync + 'static) -> Self {
        let callable = Callable::from_sync_fn("ferrokit_level", move |_| on_change());
        resource.connect("changed", &callable);
        Self {
            resource: resource.instance_id(),
            callable,
        }
    }

    pub fn resource(&self) -> InstanceId {
        self.resource
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        if let Ok(mut resource) = Gd::<Object>::try_from_instance_id(self.resource)
            && resource.is_connected("changed", &self.callable)
        {
            resource.disconnect("changed", &self.callable);
        }
    }
}
