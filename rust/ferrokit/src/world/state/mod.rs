//! The state of a world's script components: their variables, and the objects in those.
//!
//! Snapshots, checksums and scene files all start from a [`State`], which holds each variable as a
//! save's [`Value`]. What is no plain data stands in it as a reference to a [`Referent`].

mod capture;
mod chains;
mod checksum;
mod csharp;
mod diff;
mod layout;
mod live;
mod maker;
mod names;
mod restore;

use std::sync::Arc;

use ferrokit_save::{Text, Value};
use ferrokit_world::{ComponentRef, Entity, Hosted, TypeKey};
use godot::prelude::*;

pub(super) use capture::Purpose;
pub(super) use chains::check_chains;
pub(super) use diff::Comparison;
pub(super) use layout::{
    Access, Class, Declared, Layout, Variable, forget_layouts, script_variables,
};
pub(super) use live::{Live, for_each_reference, script_index};
pub(super) use maker::Maker;
pub(super) use names::Names;

use super::hosting::{Host, ScriptType};
use crate::runtime::Misuse;

/// A copy of the variables of some components, and of every object that those lead to.
#[derive(Default)]
pub(super) struct State {
    /// The components, and then the objects, nearest first.
    pub holders: Vec<Holder>,
    pub component_count: usize,
    /// What each [`Value::Reference`] stands for.
    pub referents: Vec<Referent>,
}

/// A component or an object, with its variables.
pub(super) struct Holder {
    pub layout: Arc<Layout>,
    /// The one that was read. Null in a state that came from bytes.
    pub object: Variant,
    /// The index of the component through which it was first reached.
    pub root: usize,
    /// By the layout's variables. `None` for one that held something that is no state.
    pub values: Vec<Option<Saved>>,
}

/// The value of one variable.
pub(super) struct Saved {
    pub value: Value,
    /// The arrays and dictionaries that were read, each after those inside it. A restore fills them
    /// again, so that one that two variables share stays shared.
    pub containers: Vec<Variant>,
}

/// Something in a variable that is no plain data.
pub(super) enum Referent {
    Entity(Entity),
    /// An object whose variables are state, by the index of its holder.
    Object(usize),
    /// A resource of the project, and its path.
    File(Variant, Text),
    /// A proxy, or an entity's script component.
    Component(ComponentRef, Variant),
    /// A script, a template, or one of the engine's resources that was made at run time.
    Unfiled(Variant),
    /// A node, a callable or anything else that is no part of a world.
    Foreign(Variant),
    /// What a snapshot's bytes name, and this run does not have.
    Missing,
}

/// The world's script components, in spawn order.
pub(super) fn scripts(host: &Host) -> Result<Vec<(ComponentRef, Hosted)>, Misuse> {
    let entities: Vec<_> = host
        .world()?
        .entities_with_disabled(ScriptType::ANY)
        .collect();
    let mut scripts = Vec::with_capacity(entities.len());
    for entity in entities {
        scripts.extend(host.scripts(entity, TypeKey::ANY)?);
    }
    Ok(scripts)
}
