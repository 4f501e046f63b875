//! Reads the components that a game hands to `spawn` and `add_component`.

use std::rc::Rc;

use ferrokit_world::{AnyComponent, Error, MAX_DEPTH, Template, TypeKey};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::data::reload;
use super::handle::{COMPONENTS, ComponentData};
use super::host::Host;
use super::misuse::is_a;
use super::prefab::KitPrefab;
use super::script::{Language, ScriptType};
use crate::runtime::{Misuse, describe};

/// How many entities the prefabs of one entity can put below it. A few prefabs that each hold the next
/// one twice would otherwise describe billions.
const MOST_DESCENDANTS: usize = 10_000;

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

enum Source {
    Native(Box<dyn AnyComponent>),
    Script(Rc<ScriptType>, Gd<Object>),
}

impl Source {
    fn read(value: &Variant) -> Result<Self, Misuse> {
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
    fn exclusive_key(&self) -> Option<TypeKey> {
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

/// A prefab that is the child of another, read once however often it stands there.
struct ChildPrefab {
    name: String,
    sources: Vec<Source>,
    children: Vec<Gd<KitPrefab>>,
}

impl ChildPrefab {
    fn read(prefab: &Gd<KitPrefab>) -> Result<Self, Misuse> {
        let (components, children) = (prefab.bind().filled(), prefab.bind().filled_children());
        Ok(Self {
            name: prefab.get_name().to_string(),
            sources: (components.iter().map(Source::read)).collect::<Result<_, _>>()?,
            children,
        })
    }
}

/// An entity to come below that of a [`Blueprint`].
pub(super) struct Descendant {
    /// 1 for a child, 2 for a grandchild. Its parent is the last one before it with a smaller depth.
    pub depth: usize,
    prefab: Rc<ChildPrefab>,
}

impl Descendant {
    pub fn name(&self) -> &str {
        &self.prefab.name
    }

    /// Adds those of a prefab to a list, each followed by its own.
    fn list(top: &Gd<KitPrefab>, list: &mut Vec<Self>) -> Result<(), Misuse> {
        let children = top.bind().filled_children().into_iter();
        let mut waiting = Vec::from_iter(children.rev().map(|it| (1, it)));
        let (mut line, mut known) = (vec![top.instance_id()], FxHashMap::default());
        while let Some((depth, child)) = waiting.pop() {
            let id = child.instance_id();
            line.truncate(depth);
            if line.contains(&id) {
                let fix = "Take it out of its own `children`, or out of theirs";
                return Err(Misuse::new("a prefab contains itself", fix));
            } else if depth > MAX_DEPTH {
                return Err(Error::TooDeep.into());
            } else if list.len() == MOST_DESCENDANTS {
                let cause = format!("a prefab can make at most {MOST_DESCENDANTS} children");
                return Err(Misuse::new(cause, "Spawn its parts one by one"));
            }
            line.push(id);
            let prefab: Rc<ChildPrefab> = match known.get(&id) {
                Some(read) => Rc::clone(read),
                None => ChildPrefab::read(&child)?.into(),
            };
            known.insert(id, prefab.clone());
            // Whatever is past the limit is never reached.
            let children = prefab
                .children
                .iter()
                .take(MOST_DESCENDANTS + 1 - list.len());
            waiting.extend(children.rev().map(|it| (depth + 1, it.clone())));
            list.push(Self { depth, prefab });
        }
        Ok(())
    }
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
        let mut sources: Vec<(Source, bool)> = Vec::new();
        let mut descendants = Vec::new();
        for item in items {
            let (added, from_prefab) = match item.try_to::<Gd<KitPrefab>>() {
                Ok(prefab) => {
                    Descendant::list(&prefab, &mut descendants)?;
                    let components = prefab.bind().filled();
                    let sources = components.iter().map(Source::read);
                    (sources.collect::<Result<_, _>>()?, true)
                }
                Err(_) => (vec![Source::read(&item)?], false),
            };
            let replaced: Vec<_> = added.iter().filter_map(Source::exclusive_key).collect();
            sources.retain(|(old, yields)| {
                !yields
                    || old
                        .exclusive_key()
                        .is_none_or(|key| !replaced.contains(&key))
            });
            sources.extend(added.into_iter().map(|source| (source, from_prefab)));
        }
        Ok(Self {
            sources: sources.into_iter().map(|(source, _)| source).collect(),
            descendants,
        })
    }

    pub fn has_scripts(&self) -> bool {
        has_scripts(&self.sources)
            || (self.descendants.iter()).any(|it| has_scripts(&it.prefab.sources))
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
        (self.descendants.iter().map(|it| build(&it.prefab.sources))).collect()
    }
}
