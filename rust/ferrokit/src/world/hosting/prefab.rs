//! `KitPrefab`.

use godot::prelude::*;

use crate::runtime::ObjectList;

/// The components of a kind of entity, kept as a resource.
///
/// Put it into the array of [method KitWorld2D.spawn], or on a [KitEntity2D]. A component that
/// follows it there replaces the prefab's own of that type; colliders and joints are added instead.
///
/// With [member children] it describes a whole family, such as a tank with its turret.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct KitPrefab {
    /// What each entity gets a copy of. Another prefab among them stands for its own components and
    /// children.
    #[export]
    #[var(get, set)]
    components: ObjectList<Resource>,
    /// Each entity gets a child from each of these. A [KitTransform2D] among a child's components places
    /// it relative to its parent, and its [member Resource.resource_name] becomes the child's name.
    ///
    /// A prefab cannot contain itself, and makes at most 10,000 children, grandchildren and so on.
    #[export]
    #[var(get, set)]
    children: ObjectList<KitPrefab>,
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

    #[func]
    fn get_children(&self) -> ObjectList<KitPrefab> {
        self.children.clone()
    }

    #[func]
    fn set_children(&mut self, children: ObjectList<KitPrefab>) {
        self.children.assign(children, "KitPrefab.children");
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

    /// Like [`filled`](Self::filled), for its children.
    pub(super) fn filled_children(&self) -> Vec<Gd<Self>> {
        self.children.objects().collect()
    }
}
