//! Reads the [`State`] of components.

use std::sync::Arc;

use ferrokit_save::limits::Budget;
use ferrokit_save::{Error, Result, Step, Text, Value};
use ferrokit_world::Hosted;
use godot::classes::Script;
use godot::meta::inspect;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::layout::{Access, Layout};
use super::live::script_type_name;
use super::{Holder, Referent, Saved, State};
use crate::save::shared::{Reader, References, project_path, type_name};
use crate::world::hosting::value::{from_asset, is_null};
use crate::world::hosting::{WorldId, attachment_of, handle_of};

/// What a state is read for. That decides which unexported variables it leaves out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::world) enum Purpose {
    /// It leaves out those that hold something [foreign](Referent::Foreign).
    Snapshot,
    /// A file or a checksum. It leaves out those that hold anything that no file can name.
    Lasting,
    /// A look at a component that is on no entity. As `Lasting`, but it runs no unexported getter.
    Initial,
}

/// What a thing in a variable is to a world.
pub(super) enum Thing {
    /// An object whose variables are state.
    Object(Arc<Layout>),
    Other(Referent),
}

impl Thing {
    pub fn of(value: &Variant, world: WorldId) -> Self {
        let foreign = || Self::Other(Referent::Foreign(value.clone()));
        let is_own = |other| other == world || other == WorldId::NONE;
        let Ok(object) = value.try_to::<Gd<RefCounted>>() else {
            return foreign();
        };
        if let Some(handle) = handle_of(value) {
            return match is_own(handle.world) {
                true => Self::Other(Referent::Entity(handle.entity)),
                false => foreign(),
            };
        }
        if let Some(attachment) = attachment_of(value) {
            return match is_own(attachment.world) {
                true => Self::Other(Referent::Component(attachment.component, value.clone())),
                false => foreign(),
            };
        }
        let resource = object.clone().try_cast::<Resource>().ok();
        if let Some(path) = resource.as_ref().and_then(project_path) {
            return Self::Other(Referent::File(value.clone(), path));
        }
        match (
            Layout::of(&object.upcast()).filter(|it| it.is_object),
            resource,
        ) {
            (Some(layout), _) => Self::Object(layout),
            (None, Some(_)) => Self::Other(Referent::Unfiled(value.clone())),
            (None, None) => foreign(),
        }
    }

    pub fn is_foreign(&self) -> bool {
        matches!(self, Self::Other(Referent::Foreign(_)))
    }
}

impl State {
    /// Reads components of a world. This runs their getters.
    ///
    /// A failure comes with the index of the component, and has the way from it to the variable.
    pub fn capture<'a>(
        world: WorldId,
        components: impl Iterator<Item = &'a Hosted>,
        purpose: Purpose,
    ) -> std::result::Result<Self, (usize, Error)> {
        let mut reader = Reader::new(Capture {
            state: Self::default(),
            world,
            purpose,
            indices: FxHashMap::default(),
            added: Vec::new(),
            root: 0,
            containers: Vec::new(),
            is_unfit: false,
        });
        let state = &mut reader.references.state;
        for (root, hosted) in components.enumerate() {
            let object = from_asset(&hosted.object);
            let layout = Layout::of_hosted(hosted, &object);
            let lost = || Error::invalid_data("a component has lost its script");
            let layout = layout.ok_or_else(|| (root, lost()))?;
            state.holders.push(Holder {
                layout,
                object,
                root,
                values: Vec::new(),
            });
        }
        state.component_count = state.holders.len();

        // One after the other, so that a chain of objects takes no stack.
        let (mut next, mut objects) = (0, Budget::default());
        while let Some(holder) = reader.references.state.holders.get(next) {
            let (layout, object, root) =
                (holder.layout.clone(), holder.object.clone(), holder.root);
            reader.references.root = root;
            let values = objects
                .spend(1)
                .and_then(|()| read_variables(&mut reader, &layout, &object));
            reader.references.state.holders[next].values = values.map_err(|error| (root, error))?;
            next += 1;
        }
        Ok(reader.references.state)
    }
}

fn read_variables(
    reader: &mut Reader<Capture>,
    layout: &Layout,
    object: &Variant,
) -> Result<Vec<Option<Saved>>> {
    let mut values = Vec::with_capacity(layout.variables.len());
    let mut fields = layout.fields(object, reader.references.world).into_iter();
    for (index, variable) in layout.variables.iter().enumerate() {
        let value = match variable.access {
            Access::Field => fields.next().unwrap_or_default(),
            Access::Accessors if reader.references.purpose == Purpose::Initial => Variant::nil(),
            _ => layout.value(object, index),
        };
        let state = &reader.references.state;
        let before = (state.holders.len(), state.referents.len());
        let value = reader.read_alone(&value, 0);
        let capture = &mut reader.references;
        let containers = std::mem::take(&mut capture.containers);
        if std::mem::take(&mut capture.is_unfit) && !variable.is_exported {
            capture.forget_since(before);
            values.push(None);
        } else {
            capture.added.clear();
            let value = value.map_err(|error| error.within(Step::key(&variable.name)))?;
            values.push(Some(Saved { value, containers }));
        }
    }
    Ok(values)
}

struct Capture {
    state: State,
    world: WorldId,
    purpose: Purpose,
    /// The referent of each object that was met.
    indices: FxHashMap<InstanceId, u32>,
    root: usize,
    // The rest is about the variable that is being read.
    /// The objects that were first met in it.
    added: Vec<InstanceId>,
    containers: Vec<Variant>,
    /// Whether it holds something that the purpose leaves out.
    is_unfit: bool,
}

impl Capture {
    fn index_of(&mut self, value: &Variant) -> u32 {
        let is_object = value.get_type() == VariantType::OBJECT;
        let id = is_object.then(|| value.object_id_unchecked()).flatten();
        if let Some(index) = id.and_then(|id| self.indices.get(&id)) {
            return *index;
        }
        let State {
            holders, referents, ..
        } = &mut self.state;
        referents.push(match Thing::of(value, self.world) {
            Thing::Other(referent) => referent,
            Thing::Object(layout) => {
                let (object, root) = (value.clone(), self.root);
                holders.push(Holder {
                    layout,
                    object,
                    root,
                    values: Vec::new(),
                });
                Referent::Object(holders.len() - 1)
            }
        });
        let index = referents.len() as u32 - 1;
        self.indices.extend(id.map(|id| (id, index)));
        self.added.extend(id);
        index
    }

    /// Takes back what only a variable that is left out led to.
    fn forget_since(&mut self, (holders, referents): (usize, usize)) {
        self.state.holders.truncate(holders);
        self.state.referents.truncate(referents);
        for id in self.added.drain(..) {
            self.indices.remove(&id);
        }
    }
}

impl References for Capture {
    fn reference(&mut self, variant: &Variant, _: usize) -> Result<Value> {
        if is_null(variant) {
            return Ok(Value::Nil);
        }
        let index = self.index_of(variant);
        self.is_unfit |= match self.state.referents[index as usize] {
            Referent::Entity(_) | Referent::Object(_) | Referent::File(..) => false,
            Referent::Component(..) | Referent::Unfiled(_) => self.purpose != Purpose::Snapshot,
            Referent::Foreign(_) | Referent::Missing => true,
        };
        Ok(Value::Reference(index))
    }

    fn type_name(&mut self, element: inspect::ElementType) -> Result<Text> {
        let name = |script: &Gd<Script>| Ok(script_type_name(self.index_of(&script.to_variant())));
        type_name(element, name)
    }

    fn container(&mut self, container: &Variant) {
        if self.purpose == Purpose::Snapshot {
            self.containers.push(container.clone());
        }
    }
}
