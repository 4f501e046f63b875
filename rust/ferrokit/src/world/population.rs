//! The methods of `KitWorld2D` that spawn, count and find entities.

use ferrokit_world::{Query, TypeKey, Uuid};
use godot::prelude::*;

use crate::world::hosting::misuse::wrong_type;
use crate::world::hosting::value::{points, to_vec2};
use crate::world::hosting::{Blueprint, ComponentType, DespawnReason, EntityObject};
use crate::world::query::Selection;
use crate::world::{KitQuery, KitWorld2D};

#[godot_api(secondary)]
impl KitWorld2D {
    /// Adds an entity with copies of `components`, among which a [KitPrefab] stands for its own.
    ///
    /// A [KitTransform2D] among them gives the rotation and scale, and its position is added to
    /// `position`.
    #[func(gd_self)]
    fn spawn(
        this: Gd<Self>,
        components: AnyArray,
        #[opt(default = Vector2::ZERO)] position: Vector2,
    ) -> EntityObject {
        Self::call(this, "spawn", |host| {
            let entities = host.spawn(
                &Blueprint::of(components.iter_shared().collect())?,
                &[to_vec2(position)],
            )?;
            host.entity_object(entities[0]).map(EntityObject)
        })
        .unwrap_or_default()
    }

    /// Adds an entity at each of `positions`, a [PackedVector2Array] or an array of vectors, many
    /// times faster than [method spawn] in a loop.
    ///
    /// It gives a query of just these entities, whose `write` sets a field of each at once.
    #[func(gd_self)]
    fn spawn_batch(
        this: Gd<Self>,
        components: AnyArray,
        positions: Variant,
    ) -> Option<Gd<KitQuery>> {
        Self::call(this, "spawn_batch", |host| {
            let positions = points(&positions)
                .ok_or_else(|| wrong_type("positions", "a list of Vector2", &positions))?;
            let entities = host.spawn(
                &Blueprint::of(components.iter_shared().collect())?,
                &positions,
            )?;
            Ok(KitQuery::create(host, Selection::among(entities)))
        })
    }

    /// Despawns every entity.
    #[func(gd_self)]
    fn clear(this: Gd<Self>) {
        Self::call(this, "clear", |host| {
            host.despawning_for(DespawnReason::Clear, || host.remove_all(TypeKey::ANY))
        });
    }

    /// How many entities there are.
    #[func(gd_self)]
    fn entity_count(this: Gd<Self>) -> i64 {
        Self::call(this, "entity_count", |host| {
            Ok(host.world()?.entity_count() as i64)
        })
        .unwrap_or_default()
    }

    /// The entity with this UUID, or null.
    #[func(gd_self)]
    fn find_by_uuid(this: Gd<Self>, uuid: GString) -> EntityObject {
        Self::find(this, "find_by_uuid", |world| {
            Ok(Uuid::parse_str(&uuid.to_string())
                .ok()
                .and_then(|it| world.find_by_uuid(it)))
        })
    }

    /// The oldest entity with this name, or null.
    #[func(gd_self)]
    fn find_by_name(this: Gd<Self>, name: GString) -> EntityObject {
        Self::find(this, "find_by_name", |world| {
            Ok(world.find_by_name(&name.to_string()))
        })
    }

    /// The entities that have a component of each of `types`, which are classes such as
    /// [KitSprite2D] or those of your scripts. The query stays up to date, so keep it.
    #[func(gd_self)]
    fn query(this: Gd<Self>, types: AnyArray) -> Option<Gd<KitQuery>> {
        Self::call(this, "query", |host| {
            let types: Vec<_> = types.iter_shared().collect();
            let query = Query::new(ComponentType::keys(&types)?);
            Ok(KitQuery::create(host, Selection::new(query, types)))
        })
    }
}
