//! The members of `KitEntity` for parents, children and enabling.

use std::sync::Arc;

use ferrokit_world::declare::{FieldType, Rules};
use ferrokit_world::{Entity, Vec2};
use godot::prelude::*;

use super::entity::no_entity;
use crate::runtime::Misuse;
use crate::world::classdb::{ClassSpec, Parameter, Type, typed_array};
use crate::world::hosting::blueprint::Blueprint;
use crate::world::hosting::family;
use crate::world::hosting::handle::{ENTITY_CLASS, EntityHandle, handle_of};
use crate::world::hosting::host::Host;
use crate::world::hosting::misuse::wrong_type;
use crate::world::hosting::value::from_variant;

fn argument<T: FieldType>(name: &'static str, value: &Variant) -> Result<T, Misuse> {
    let value = from_variant(value, name, T::TYPE, &Rules::NONE)?;
    Ok(Rules::NONE.accept(name, value)?)
}

fn offset() -> Parameter {
    Parameter {
        default: Some(Arc::new(|| Vector2::ZERO.to_variant())),
        ..Parameter::new("offset", Type::Builtin(VariantType::VECTOR2))
    }
}

pub(super) fn add_to_entity(class: &mut ClassSpec<EntityHandle>) {
    let flag = || Type::Builtin(VariantType::BOOL);
    class.property(
        "parent",
        "The entity that it is a child of, or null. Setting it keeps the entity's place in the world.

        A child moves, turns and scales with its parent, unless it has a dynamic [KitRigidBody2D]. It
        is disabled and despawned with its parent. If it has no body of its own, its colliders belong
        to the nearest body above it. Entities can be nested 1,024 deep.",
        Type::Object(ENTITY_CLASS),
        |this| {
            let host = Host::find(this.world)?;
            let parent = host.world()?.parent(this.entity)?;
            parent.map_or(Ok(Variant::nil()), |it| host.entity_object(it))
        },
        |this, value| {
            let parent: Option<Entity> = argument("parent", value)?;
            family::set_parent(&*Host::find(this.world)?, this.entity, parent)
        },
    );
    class.property(
        "enabled",
        "While it is off, the entity and all below it keep their state, but do not move, collide, show,
        run or match queries. Their contacts end, and their joints hold nothing. They cost a step no
        time. See [method is_enabled_in_tree] and [method KitQuery.with_disabled].",
        flag(),
        |this| {
            let host = Host::find(this.world)?;
            Ok(host.world()?.is_enabled(this.entity)?.to_variant())
        },
        |this, value| {
            let (host, is_enabled) = (Host::find(this.world)?, argument("enabled", value)?);
            host.set_enabled(this.entity, is_enabled)
        },
    );
    class.method(
        "is_enabled_in_tree",
        "Whether it is [member enabled], and so is every entity above it.",
        [],
        flag(),
        |this, _| {
            let host = Host::find(this.world)?;
            let world = host.world()?;
            let slot = world.entities.check(this.entity)?;
            Ok(world.is_active(slot).to_variant())
        },
    );
    class.method(
        "get_children",
        "The entities whose [member parent] it is, in spawn order.",
        [],
        Type::ArrayOf(ENTITY_CLASS),
        |this, _| {
            let host = Host::find(this.world)?;
            let children = host.world()?.children(this.entity)?;
            let objects = children.into_iter().map(|it| host.entity_object(it));
            let objects = objects.collect::<Result<Vec<_>, _>>()?;
            Ok(typed_array(ENTITY_CLASS, objects))
        },
    );
    class.method(
        "find_child",
        "The entity below it that has this [member name], or null. Children come before grandchildren.",
        [Parameter::new("name", Type::Builtin(VariantType::STRING))],
        Type::Object(ENTITY_CLASS),
        |this, arguments| {
            let (host, name) = (Host::find(this.world)?, argument::<String>("name", arguments[0])?);
            let found = host.world()?.find_child(this.entity, &name)?;
            found.map_or(Ok(Variant::nil()), |it| host.entity_object(it))
        },
    );
    class.method(
        "spawn_child",
        "Like [method KitWorld2D.spawn], for a child of this entity. `offset` and a [KitTransform2D]
        among the components are relative to this entity.",
        [
            Parameter::new("components", Type::Builtin(VariantType::ARRAY)),
            offset(),
        ],
        Type::Object(ENTITY_CLASS),
        |this, arguments| {
            let host = Host::find(this.world)?;
            let components = (arguments[0].try_to::<AnyArray>())
                .map_err(|_| wrong_type("components", "an array", arguments[0]))?;
            let offset: Vec2 = argument("offset", arguments[1])?;
            let blueprint = Blueprint::of(components.iter_shared().collect())?;
            host.entity_object(family::spawn_child(&host, this.entity, &blueprint, offset)?)
        },
    );
    class.or_else(no_entity);
    class.method(
        "attach_to",
        "Makes it a child of `parent`, and has it jump to `offset` there, as a sword does that is
        picked up. It keeps its [member KitTransform2D.local_rotation] and
        [member KitTransform2D.local_scale].",
        [
            Parameter::new("parent", Type::Object(ENTITY_CLASS)),
            offset(),
        ],
        Type::Void,
        |this, arguments| {
            let host = Host::find(this.world)?;
            let parent = handle_of(arguments[0])
                .ok_or_else(|| wrong_type("parent", "a KitEntity", arguments[0]))?;
            family::attach_to(
                &host,
                this.entity,
                parent.entity,
                argument("offset", arguments[1])?,
            )?;
            Ok(Variant::nil())
        },
    );
}
