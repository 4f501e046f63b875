//! `KitPrefab`.

use godot::prelude::*;

use crate::runtime::ObjectList;

/// The components of a kind of entity, kept as a resource.
///
/// Put it into the array of [method KitWorld2D.spawn], or on a [KitEntity2D]. A component that
/// follows it there replaces the prefab's own of that type; colliders and joints are added instead.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct KitPrefab {
    /// What each entity gets a copy of.
    #[export]
    #[var(get, set)]
    components: ObjectList<Resource>,
}

#[godot_api]
impl KitPrefab {
    #[func]
    fn get_components(&self) -> ObjectList<Resource> {
        self.components.clone()
    }

    #[func]
    fn set_components(&mut self, components: ObjectList<Resource>) {
        self.components.assign(components, "KitPrefab.components");
    }
}

impl KitPrefab {
    /// Its components, without the empty slots that the inspector leaves.
    pub(super) fn filled(&self) -> Vec<Variant> {
        self.components
            .objects()
            .map(|it| it.to_variant())
            .collect()
    }
}
