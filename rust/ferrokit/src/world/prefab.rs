//! `KitPrefab`.

use godot::prelude::*;

/// The components of a kind of entity, kept as a resource.
///
/// Put it into the array of `KitWorld2D.spawn`, or on a `KitEntity2D`. A component that follows it
/// there replaces the prefab's own of that type; colliders and joints are added instead.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct KitPrefab {
    /// What each entity gets a copy of.
    #[export]
    components: Array<Option<Gd<Resource>>>,
}

impl KitPrefab {
    /// Its components, without the empty slots that the inspector leaves.
    pub(super) fn filled(&self) -> Vec<Variant> {
        self.components
            .iter_shared()
            .flatten()
            .map(|it| it.to_variant())
            .collect()
    }
}
