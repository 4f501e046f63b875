//! Reads the components that a game hands to `spawn` and `add_component`.

use std::rc::Rc;

use ferrokit_world::{AnyComponent, Template, TypeKey};
use godot::prelude::*;

use super::data::reload;
use super::expansion::{self, Descendant};
use super::handle::{COMPONENTS, ComponentData};
use super::host::Host;
use super::misuse::is_a;
use super::script::{Language, ScriptType};
use crate::runtime::{Misuse, describe};

/// The values of a declared component: a template's own, or a copy of what a proxy shows.
pub fn native_template(value: &Variant) -> Result<Option<Box<dyn AnyComponent>>, Misuse> {
    Ok(match Source::find(value)? {
        Some(Source::Native(component)) => Some(component),
        _ => None,
    })
}

/// What a template holds, or a copy of what a proxy shows.
fn values_in(object: &ComponentData) -> Result<Option<Box<dyn AnyComponent>>, Misuse> {
    if let Some(template) = object.template() {
        return Ok(Some(template.boxed()));
    }
    if object.attachment.get().is_none() {
        return Ok(None);
    }
    let (host, component) = Host::locate(object)?;
    let world = host.world()?;
    let original = world.read(component)?;
    let mut copy = original.dyn_class().instantiate();
    for (index, _) in original.dyn_class().stored_fields() {
        copy.set_field(index, original.field(index))?;
    }
    Ok(Some(copy))
}

#[cold]
fn not_a_component(value: &Variant) -> Misuse {
    let fix = if is_a(value, "GDScriptNativeClass") || is_a(value, "Script") {
        "Call new() on it"
    } else if is_a(value, "KitPrefab") {
        "Add its components one by one, or pass it to spawn_child"
    } else if is_a(value, "Shape2D") {
        "Use a collider, such as KitCircleCollider2D"
    } else if is_a(value, "Node") || is_a(value, "PackedScene") {
        "An entity holds no nodes: use components such as KitRigidBody2D, or a KitPrefab of them"
    } else {
        "Make one from a class that extends KitData or KitComponent"
    };
    let found = describe(value);
    Misuse::new(
        format_args!("`component` must be an object such as KitSprite2D.new(), but is {found}"),
        fix,
    )
}

/// One component as the game gave it.
pub(super) enum Source {
    Native(Box<dyn AnyComponent>),
    Script(Rc<ScriptType>, Gd<Object>),
}

impl Source {
    pub fn read(value: &Variant) -> Result<Self, Misuse> {
        Self::find(value)?.ok_or_else(|| not_a_component(value))
    }

    fn find(value: &Variant) -> Result<Option<Self>, Misuse> {
        let values = || {
            COMPONENTS
                .with(value, |it| values_in(it))
                .unwrap_or(Ok(None))
        };
        let object = value.try_to::<Gd<Object>>().ok();
        let Some((script, object)) = object.and_then(|it| Some((it.get_script()?, it))) else {
            return Ok(values()?.map(Self::Native));
        };
        if ScriptType::cached(script.instance_id()).is_none() {
            if let Some(data_type) = reload::data_type(&script)? {
                let values = values()?.map_or_else(|| data_type.read(value), Ok)?;
                return Ok(Some(Self::Native(values)));
            }
            if let Some(language) = Language::registered()
                && let Some(values) = (language.read_struct)(&object, &script)?
            {
                return Ok(Some(Self::Native(values)));
            }
        }
        Ok(Some(Self::Script(ScriptType::of(&script)?, object)))
    }

    /// The type of which a later component replaces a prefab's.
    pub fn exclusive_key(&self) -> Option<TypeKey> {
        match self {
            Self::Native(component) => Some(component.dyn_class())
                .filter(|it| !it.is_repeatable)
                .map(|it| it.key()),
            Self::Script(script, _) => Some(script.key()),
        }
    }
}

fn has_scripts(sources: &[Source]) -> bool {
    sources.iter().any(|it| matches!(it, Source::Script(..)))
}

fn build(sources: &[Source]) -> Result<Vec<Template>, Misuse> {
    let build = |source: &Source| match source {
        Source::Native(component) => Ok(Template::Native(component.clone())),
        Source::Script(script, template) => {
            Ok(Template::Hosted(script.host(&script.copy(template)?)))
        }
    };
    sources.iter().map(build).collect()
}

/// The checked components of entities to come, and of the children that their prefabs give them.
pub struct Blueprint {
    sources: Vec<Source>,
    descendants: Vec<Descendant>,
}

impl Blueprint {
    pub fn of_one(component: &Variant) -> Result<Self, Misuse> {
        Ok(Self {
            sources: vec![Source::read(component)?],
            descendants: Vec::new(),
        })
    }

    /// Reads components and prefabs. What follows a prefab replaces its components of that type,
    /// except for those of which an entity can have several.
    pub fn of(items: Vec<Variant>) -> Result<Self, Misuse> {
        let (sources, descendants) = expansion::expand(&items)?;
        Ok(Self {
            sources,
            descendants,
        })
    }

    pub fn has_scripts(&self) -> bool {
        has_scripts(&self.sources) || (self.descendants.iter()).any(|it| has_scripts(it.sources()))
    }

    /// The components of one entity. This runs the constructors of its scripts.
    pub fn build(&self) -> Result<Vec<Template>, Misuse> {
        build(&self.sources)
    }

    pub(super) fn descendants(&self) -> &[Descendant] {
        &self.descendants
    }

    /// How many generations the descendants make.
    pub(super) fn generations(&self) -> usize {
        (self.descendants.iter()).fold(0, |most, it| most.max(it.depth))
    }

    /// Like [`build`](Self::build), for each descendant.
    pub(super) fn build_descendants(&self) -> Result<Vec<Vec<Template>>, Misuse> {
        (self.descendants.iter().map(|it| build(it.sources()))).collect()
    }
}
