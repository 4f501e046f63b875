//! Makes the objects that stand for the components in a world's columns.

use ferrokit_world::{Class, ComponentRef};
use godot::prelude::*;

use super::data::data_type::DataProxy;
use super::handle::{Attachment, COMPONENTS, ComponentData, DATA_CLASS, WorldId};

/// For a data class, main thread only.
pub fn new_proxy(class: &'static Class, attachment: Attachment) -> Variant {
    let data = ComponentData {
        attachment: attachment.into(),
        template: None,
    };
    if !class.is_data() {
        return COMPONENTS.create(class.name, data);
    }
    let proxy = COMPONENTS.create(DATA_CLASS, data);
    DataProxy::install(&proxy, class, attachment);
    proxy
}

/// A proxy of no world, which holds a handle and refuses every call.
pub fn detached_proxy(class: &'static Class, component: ComponentRef) -> Variant {
    let world = WorldId::NONE;
    new_proxy(class, Attachment { world, component })
}
