//! `KitSlideCollision2D`, and the methods of `KitCharacter2D` that give one.

use ferrokit_world::declare::{FieldType, Rules};
use ferrokit_world::{ComponentRef, SlideCollision, Vec2};
use godot::prelude::*;

use super::entity::no_entity;
use crate::runtime::Misuse;
use crate::world::classdb::{ClassSpec, Creation, Family, Parameter, Type};
use crate::world::hosting::handle::{ComponentData, ENTITY_CLASS, WorldId, nobody};
use crate::world::hosting::host::Host;
use crate::world::hosting::value::{from_variant, to_vector2};

const CLASS: &str = "KitSlideCollision2D";

static SLIDE_COLLISIONS: Family<(WorldId, SlideCollision)> = Family::new("RefCounted");

pub fn register() {
    let mut class = ClassSpec::<(WorldId, SlideCollision)>::new(
        CLASS,
        "RefCounted",
        "One thing that a [KitCharacter2D] ran into, with the names of [KinematicCollision2D].

        [method KitCharacter2D.get_slide_collision] gives it. It keeps its values when the character
        moves on.",
        Creation::Internal,
    );
    class.getter(
        "collider",
        "The entity that was in the way.",
        Type::Object(ENTITY_CLASS),
        |this| Host::find(this.0)?.entity_object(this.1.collider.entity),
    );
    class.or_else(no_entity);
    type Read<T> = fn(&SlideCollision) -> T;
    let shapes: [(_, _, Read<ComponentRef>); 2] = [
        (
            "collider_shape",
            "The collider of that entity. Null once that is gone.",
            |it| it.collider,
        ),
        (
            "local_shape",
            "The character's own collider. Null once that is gone.",
            |it| it.own_collider,
        ),
    ];
    for (name, doc, read) in shapes {
        class.getter(name, doc, Type::Object("KitCollider2D"), move |this| {
            Host::find(this.0)?.component_object(read(&this.1))
        });
    }
    let vector = || Type::Builtin(VariantType::VECTOR2);
    let vectors: [(_, _, Read<Vec2>); 5] = [
        ("position", "Where they met.", |it| it.point),
        (
            "normal",
            "The unit vector that points out of what was in the way.",
            |it| it.normal,
        ),
        ("travel", "How far this part of the move got.", |it| {
            it.travel
        }),
        (
            "remainder",
            "What was left of this part of the move.",
            |it| it.remainder,
        ),
        (
            "collider_velocity",
            "How fast the surface that it met was moving.",
            |it| it.collider_velocity,
        ),
    ];
    for (name, doc, read) in vectors {
        class.getter(name, doc, vector(), move |this| {
            Ok(to_vector2(read(&this.1)).to_variant())
        });
    }
    class.method(
        "get_angle",
        "The angle between [member normal] and `up_direction`, in radians from 0 to PI.",
        [Parameter {
            default: Some(std::sync::Arc::new(|| Vector2::UP.to_variant())),
            ..Parameter::new("up_direction", vector())
        }],
        Type::Builtin(VariantType::FLOAT),
        |this, arguments| {
            let up = argument("up_direction", arguments[0])?;
            Ok(this.1.angle(up).to_variant())
        },
    );
    class.register(&SLIDE_COLLISIONS);
}

/// A declared method can give no such object.
pub fn add_to_character(class: &mut ClassSpec<ComponentData>) {
    class.method(
        "get_slide_collision",
        "One of the things that the last [method move_and_slide] ran into, in the order in which it met
        them. `slide_idx` is less than [method get_slide_collision_count].",
        [Parameter::new("slide_idx", Type::Builtin(VariantType::INT))],
        Type::Object(CLASS),
        |this, arguments| {
            let index: i64 = argument("slide_idx", arguments[0])?;
            let found = find(this, |all| all.get(usize::try_from(index).ok()?))?;
            found.ok_or_else(|| {
                Misuse::new(
                    format!("the last move has no collision {index}"),
                    "Pass an index from 0 to get_slide_collision_count() - 1",
                )
            })
        },
    );
    class.or_else(|_| SLIDE_COLLISIONS.create(CLASS, (WorldId::NONE, nothing())));
    class.method(
        "get_last_slide_collision",
        "The last thing that the last [method move_and_slide] ran into, or null.",
        [],
        Type::Object(CLASS),
        |this, _| Ok(find(this, <[_]>::last)?.unwrap_or_default()),
    );
}

/// What a refused call gives.
fn nothing() -> SlideCollision {
    SlideCollision {
        collider: nobody().transform(),
        own_collider: nobody().transform(),
        point: Vec2::ZERO,
        normal: Vec2::ZERO,
        travel: Vec2::ZERO,
        remainder: Vec2::ZERO,
        collider_velocity: Vec2::ZERO,
    }
}

fn find(
    this: &ComponentData,
    pick: impl FnOnce(&[SlideCollision]) -> Option<&SlideCollision>,
) -> Result<Option<Variant>, Misuse> {
    let (host, component) = Host::locate(this)?;
    host.world()?.part(component)?;
    let found = pick(host.world()?.slide_collisions(component.entity)?).copied();
    Ok(found.map(|it| SLIDE_COLLISIONS.create(CLASS, (host.id, it))))
}

fn argument<T: FieldType>(name: &'static str, value: &Variant) -> Result<T, Misuse> {
    Ok(Rules::NONE.accept(name, from_variant(value, name, T::TYPE, &Rules::NONE)?)?)
}
