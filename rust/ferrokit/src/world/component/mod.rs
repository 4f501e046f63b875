//! `KitComponent` and every class that extends it.
//!
//! One object type serves them all. Made by a game, it is a template that holds its own values.
//! Made by a world, it is a proxy that holds only a handle.

mod bases;
mod connections;
mod declared;
mod named;
mod script;
mod template;
mod types;

use std::rc::Rc;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use ferrokit_world::{AnyComponent, Class, ComponentRef};
use godot::prelude::*;

pub(super) use named::project_components;
pub(super) use script::{Callback, ScriptType};
pub(super) use template::{Blueprint, native_template};
pub(super) use types::{ComponentType, forget_types};

use super::classdb::Family;
use super::csharp;
use super::host::{Host, WorldId};
use crate::runtime::Misuse;

pub(super) const BASE_CLASS: &str = "KitComponent";
pub(super) const BEHAVIOUR_CLASS: &str = "KitBehaviour";

static COMPONENTS: Family<ComponentData> = Family::new("Resource");

/// The component of a world that an object stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Attachment {
    pub world: WorldId,
    pub component: ComponentRef,
}

#[derive(Default)]
struct ComponentData {
    attachment: OnceLock<Attachment>,
    /// The values of a declared class's template. Loader threads build these.
    template: Option<Mutex<Box<dyn AnyComponent>>>,
}

impl ComponentData {
    fn template(&self) -> Option<MutexGuard<'_, Box<dyn AnyComponent>>> {
        Some(
            self.template
                .as_ref()?
                .lock()
                .unwrap_or_else(PoisonError::into_inner),
        )
    }

    #[inline]
    fn attached(&self) -> Result<(Rc<Host>, ComponentRef), Misuse> {
        let attachment = self.attachment.get().ok_or_else(|| match self.template {
            Some(_) => Misuse::new(
                "this is a template, which is in no world",
                "Use the component that get_component or add_component gives",
            ),
            None => Misuse::new(
                "this component is on no entity: it is a template, or still in its constructor",
                "Do this in _on_create, or on the component that get_component gives",
            ),
        })?;
        Ok((Host::find(attachment.world)?, attachment.component))
    }
}

pub(super) fn register() {
    bases::register();
    ferrokit_world::declare::classes()
        .into_iter()
        .for_each(declared::register);
}

/// A new proxy of a declared component.
pub(super) fn new_proxy(class: &'static Class, attachment: Attachment) -> Variant {
    COMPONENTS.create(
        class.name,
        ComponentData {
            attachment: attachment.into(),
            template: None,
        },
    )
}

/// A proxy of no world, which holds a handle and refuses every call.
pub(super) fn detached_proxy(class: &'static Class, component: ComponentRef) -> Variant {
    let world = WorldId::NONE;
    new_proxy(class, Attachment { world, component })
}

/// What a value stands for, if it is a proxy or an entity's own script component.
pub(super) fn attachment_of(value: &Variant) -> Option<Attachment> {
    COMPONENTS
        .with(value, |it| it.attachment.get().copied())
        .unwrap_or_else(|| csharp::script::attachment_of(value))
}

/// Lends the values of a declared class's template.
pub(super) fn with_template<R>(
    value: &Variant,
    act: impl FnOnce(&mut dyn AnyComponent) -> R,
) -> Option<R> {
    COMPONENTS.with(value, |it| Some(act(&mut **it.template()?)))?
}

/// Tells a new script component whose it is.
pub(super) fn attach(object: &Variant, attachment: Attachment) {
    let attached = COMPONENTS.with(object, |it| it.attachment.get_or_init(|| attachment).world);
    if attached.is_none() {
        csharp::script::attach(object, attachment);
    }
}
