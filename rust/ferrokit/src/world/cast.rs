//! The casts of `KitWorld2D`, and `KitHit2D`.

use ferrokit_world::declare::Rules;
use ferrokit_world::{AnyComponent, Entity, Filter, Hit, Transform, Value, World};
use godot::prelude::*;

use super::KitWorld2D;
use super::classdb::{ClassSpec, Creation, Family, Type, array_type, object_type, typed_array};
use super::hit_batch::KitHitBatch2D;
use super::hosting::misuse::wrong_type;
use super::hosting::value::{to_vec2, to_vector2};
use super::hosting::{
    ENTITY_CLASS, EntityArray, EntityObject, Host, WorldId, handle_of, native_template,
};
use crate::runtime::Misuse;

const CLASS: &str = "KitHit2D";
pub(super) const ALL_LAYERS: i64 = u32::MAX as i64;

static HITS: Family<(WorldId, Hit)> = Family::new("RefCounted");

object_type! {
    /// A `KitHit2D` or null, in the signature of a method.
    HitObject = CLASS
}

array_type! {
    /// An `Array[KitHit2D]`, in the signature of a method.
    HitArray = CLASS
}

pub(super) fn register() {
    let mut class = ClassSpec::<(WorldId, Hit)>::new(
        CLASS,
        "RefCounted",
        "What [method KitWorld2D.raycast] or [method KitWorld2D.cast_shape] ran into.",
        Creation::Internal,
    );
    class.getter(
        "entity",
        "The entity that was hit.",
        Type::Object(ENTITY_CLASS),
        |this| Host::find(this.0)?.entity_object(this.1.collider.entity),
    );
    class.getter(
        "collider",
        "Its collider, or its [KitMotion2D]. Null once that is gone.",
        Type::Object("KitComponent"),
        |this| Host::find(this.0)?.component_object(this.1.collider),
    );
    let vector = || Type::Builtin(VariantType::VECTOR2);
    class.getter("point", "Where it was touched.", vector(), |this| {
        Ok(to_vector2(this.1.point).to_variant())
    });
    class.getter(
        "normal",
        "The unit vector that points out of it there.",
        vector(),
        |this| Ok(to_vector2(this.1.normal).to_variant()),
    );
    class.getter(
        "fraction",
        "How much of the way was free, from 0 to 1.",
        Type::Builtin(VariantType::FLOAT),
        |this| Ok(this.1.fraction.to_variant()),
    );
    class.register(&HITS);
}

/// In GDScript `~layer` is negative, and means every other layer.
pub(super) fn layer_mask(mask: i64) -> Result<u32, Misuse> {
    let mask = if mask < 0 { mask & ALL_LAYERS } else { mask };
    Ok(Rules::NONE.accept("mask", Value::Int(mask))?)
}

/// The last three arguments of every cast.
struct Scope {
    mask: i64,
    exclude: Excluded,
    sensors: bool,
}

impl Scope {
    fn search<R>(
        &self,
        search: impl FnOnce(Filter) -> ferrokit_world::Result<R>,
    ) -> Result<R, Misuse> {
        let mask = layer_mask(self.mask)?;
        let entity = |it: Variant| {
            handle_of(&it)
                .map(|it| it.entity)
                .ok_or_else(|| wrong_type("exclude", "made of entities", &it))
        };
        let exclude = self
            .exclude
            .0
            .iter_shared()
            .map(entity)
            .collect::<Result<Vec<_>, _>>()?;
        Ok(search(Filter {
            mask,
            sensors: self.sensors,
            exclude: &exclude,
        })?)
    }
}

/// An array of any element type, which godot-rust does not take as a default by itself.
#[derive(Debug, Clone, GodotConvert)]
#[godot(transparent)]
struct Excluded(AnyArray);

impl Default for Excluded {
    fn default() -> Self {
        Self(VarArray::new().into_read_only().upcast_any_array())
    }
}

// SAFETY: the one default is read-only, and no cast changes its argument.
unsafe impl godot::meta::GodotImmutable for Excluded {}

pub(super) fn probe(
    collider: &Variant,
    position: Vector2,
) -> Result<(Box<dyn AnyComponent>, Transform), Misuse> {
    let shape =
        native_template(collider)?.ok_or_else(|| wrong_type("collider", "a collider", collider))?;
    Ok((
        shape,
        Transform {
            position: to_vec2(position),
            ..Transform::default()
        },
    ))
}

pub(super) fn hit_object(world: WorldId, hit: Option<Hit>) -> HitObject {
    HitObject(
        hit.map(|hit| HITS.create(CLASS, (world, hit)))
            .unwrap_or_default(),
    )
}

fn entities(
    host: &Host,
    search: impl FnOnce(&mut World) -> Result<Vec<Entity>, Misuse>,
) -> Result<EntityArray, Misuse> {
    let found = search(&mut *host.world()?)?;
    EntityArray::new(host, &found)
}

#[godot_api(secondary)]
impl KitWorld2D {
    /// The first collider or hit circle on the line from `from` to `to`, or null. A ray that starts
    /// inside a shape does not hit that shape.
    ///
    /// Like every cast, it sees what is in a layer of `mask` and is not one of the entities in
    /// `exclude`, as soon as that is spawned or moved, and sensors only with `sensors`.
    #[func(gd_self)]
    fn raycast(
        this: Gd<Self>,
        from: Vector2,
        to: Vector2,
        #[opt(default = ALL_LAYERS)] mask: i64,
        #[opt(default = Excluded::default())] exclude: Excluded,
        #[opt(default = false)] sensors: bool,
    ) -> HitObject {
        Self::call(this, "raycast", |host| {
            let mut world = host.world()?;
            let hit = Scope {
                mask,
                exclude,
                sensors,
            }
            .search(|filter| world.raycast(to_vec2(from), to_vec2(to), filter))?;
            Ok(hit_object(host.id, hit))
        })
        .unwrap_or_default()
    }

    /// Everything on the line from `from` to `to`, nearest first. Each collider is hit once, where
    /// the ray enters it.
    #[func(gd_self)]
    fn raycast_hits(
        this: Gd<Self>,
        from: Vector2,
        to: Vector2,
        #[opt(default = ALL_LAYERS)] mask: i64,
        #[opt(default = Excluded::default())] exclude: Excluded,
        #[opt(default = false)] sensors: bool,
    ) -> HitArray {
        Self::call(this, "raycast_hits", |host| {
            let mut world = host.world()?;
            let hits = Scope {
                mask,
                exclude,
                sensors,
            }
            .search(|filter| world.raycast_hits(to_vec2(from), to_vec2(to), filter))?;
            let objects = hits.into_iter().map(|hit| hit_object(host.id, Some(hit)).0);
            Ok(HitArray(typed_array(CLASS, Vec::from_iter(objects)).to()))
        })
        .unwrap_or_default()
    }

    /// Casts a ray from each point of `froms` to the point of `tos` with the same index. It is
    /// faster than as many calls of [method raycast], and finds the same.
    #[func(gd_self)]
    fn raycast_batch(
        this: Gd<Self>,
        froms: PackedVector2Array,
        tos: PackedVector2Array,
        #[opt(default = ALL_LAYERS)] mask: i64,
        #[opt(default = Excluded::default())] exclude: Excluded,
        #[opt(default = false)] sensors: bool,
    ) -> Gd<KitHitBatch2D> {
        let [froms, tos] =
            [froms, tos].map(|it| Vec::from_iter(it.as_slice().iter().copied().map(to_vec2)));
        Self::call(this, "raycast_batch", |host| {
            let mut world = host.world()?;
            let hits = Scope {
                mask,
                exclude,
                sensors,
            }
            .search(|filter| world.raycast_batch(&froms, &tos, filter))?;
            Ok(KitHitBatch2D::new(host.id, hits, &tos))
        })
        .unwrap_or_else(|| KitHitBatch2D::new(WorldId(0), Vec::new(), &[]))
    }

    /// The first thing that `collider`, with its offset and rotation, meets on the way from `from`
    /// to `to`, or null. What it overlaps at the start is hit at fraction 0, and what it only
    /// slides along is not hit.
    #[func(gd_self)]
    fn cast_shape(
        this: Gd<Self>,
        collider: Variant,
        from: Vector2,
        to: Vector2,
        #[opt(default = ALL_LAYERS)] mask: i64,
        #[opt(default = Excluded::default())] exclude: Excluded,
        #[opt(default = false)] sensors: bool,
    ) -> HitObject {
        Self::call(this, "cast_shape", |host| {
            let ((shape, start), mut world) = (probe(&collider, from)?, host.world()?);
            let hit = Scope {
                mask,
                exclude,
                sensors,
            }
            .search(|filter| world.cast_shape(&*shape, start, to_vec2(to - from), filter))?;
            Ok(hit_object(host.id, hit))
        })
        .unwrap_or_default()
    }

    /// The entities that `collider` overlaps at `position`, in spawn order.
    #[func(gd_self)]
    fn overlap_shape(
        this: Gd<Self>,
        collider: Variant,
        position: Vector2,
        #[opt(default = ALL_LAYERS)] mask: i64,
        #[opt(default = Excluded::default())] exclude: Excluded,
        #[opt(default = false)] sensors: bool,
    ) -> EntityArray {
        Self::call(this, "overlap_shape", |host| {
            let (shape, place) = probe(&collider, position)?;
            entities(host, |world| {
                Scope {
                    mask,
                    exclude,
                    sensors,
                }
                .search(|filter| world.overlap_shape(&*shape, place, filter))
            })
        })
        .unwrap_or_default()
    }

    /// The entities that cover `point`, in spawn order.
    #[func(gd_self)]
    fn overlap_point(
        this: Gd<Self>,
        point: Vector2,
        #[opt(default = ALL_LAYERS)] mask: i64,
        #[opt(default = Excluded::default())] exclude: Excluded,
        #[opt(default = false)] sensors: bool,
    ) -> EntityArray {
        Self::call(this, "overlap_point", |host| {
            entities(host, |world| {
                Scope {
                    mask,
                    exclude,
                    sensors,
                }
                .search(|filter| world.overlap_point(to_vec2(point), filter))
            })
        })
        .unwrap_or_default()
    }

    /// The entity whose collider or [KitMotion2D] is closest to `point` and within `radius`, or
    /// null.
    #[func(gd_self)]
    fn nearest(
        this: Gd<Self>,
        point: Vector2,
        radius: f64,
        #[opt(default = ALL_LAYERS)] mask: i64,
        #[opt(default = Excluded::default())] exclude: Excluded,
        #[opt(default = false)] sensors: bool,
    ) -> EntityObject {
        Self::find(this, "nearest", |world| {
            Scope {
                mask,
                exclude,
                sensors,
            }
            .search(|filter| world.nearest(to_vec2(point), radius as f32, filter))
        })
    }
}
