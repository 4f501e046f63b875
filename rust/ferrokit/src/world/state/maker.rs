//! Finds or makes the objects of a state that comes from elsewhere.

use ferrokit_save::{Error, Result};
use godot::classes::RandomNumberGenerator;
use godot::prelude::*;
use rustc_hash::FxHashSet;

use super::capture::Thing;
use super::csharp;
use super::layout::{Access, Class, Layout};
use super::live::Live;
use crate::world::hosting::WorldId;

/// Where a variable already holds an object that its component made, that object gets the state. It
/// thus keeps what no state holds, such as its connections and the arguments of its `_init`.
#[derive(Default)]
pub(in crate::world) struct Maker {
    taken: FxHashSet<InstanceId>,
    /// The objects in the present variable, last first.
    offered: Vec<(Variant, Class)>,
}

impl Maker {
    /// Offers the objects that a variable of `holder` has now, in place of the earlier ones.
    /// `component` is the one that leads to the holder.
    pub fn offer(
        &mut self,
        layout: &Layout,
        holder: &Variant,
        variable: usize,
        component: &Variant,
    ) {
        self.offered.clear();
        // Its getter may need the entity, which the component is not on yet.
        if layout.variables[variable].access == Access::Accessors {
            return;
        }
        for thing in Live::things_in(&layout.value(holder, variable))
            .into_iter()
            .rev()
        {
            // An older object may be anyone's. A C# object is copied, and so may be anyone's too.
            if let Thing::Object(layout) = Thing::of(&thing, WorldId::NONE)
                && (birth(&thing) > birth(component) || matches!(layout.class, Class::Managed(_)))
            {
                self.offered.push((thing, layout.class.clone()));
            }
        }
    }

    /// The first offered object of a class that is still free, or else a new one.
    pub fn make(&mut self, layout: &Layout) -> Result<Variant> {
        let is_free = |(object, class): &(Variant, Class)| {
            *class == layout.class && object.object_id().is_some_and(|id| self.taken.insert(id))
        };
        let found = self.offered.iter().rposition(is_free);
        let found = found.map(|index| self.offered.remove(index).0);
        let object = match (&layout.class, found) {
            (Class::Managed(name), like) => csharp::make(name, &like.unwrap_or_default())
                .ok_or_else(|| Error::invalid_data(format_args!("a {name} cannot be made")))?,
            (_, Some(object)) => object,
            (Class::Generator, None) => RandomNumberGenerator::new_gd().to_variant(),
            (Class::Script(_), None) => layout.instantiate()?,
        };
        self.taken.extend(object.object_id());
        Ok(object)
    }
}

/// A number that is higher for a later object. The engine counts its objects in these bits of an id.
fn birth(object: &Variant) -> u64 {
    let id = object.object_id_unchecked().map_or(0, InstanceId::to_i64);
    (id as u64) << 1 >> 25
}
