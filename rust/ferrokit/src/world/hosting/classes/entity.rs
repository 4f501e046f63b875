//! The members of `KitEntity`.

use std::fmt;
use std::rc::Rc;

use ferrokit_world::declare::{Rules, ValueType};
use ferrokit_world::{Class, Component, Entity, Error, Transform};
use godot::prelude::*;

use crate::runtime::{Misuse, require_main_thread, to_gstring};
use crate::world::classdb::{Arguments, ClassSpec, Creation, Parameter, Type, typed_array};
use crate::world::hosting::blueprint::Blueprint;
use crate::world::hosting::component_type::ComponentType;
use crate::world::hosting::data::reload::data_class;
use crate::world::hosting::despawn_reason::DespawnReason;
use crate::world::hosting::handle::{
    CONTACT_CLASS, CONTACTS, ENTITIES, ENTITY_CLASS, EntityHandle, detached_object, nobody,
    with_template,
};
use crate::world::hosting::host::Host;
use crate::world::hosting::proxies::detached_proxy;
use crate::world::hosting::script::attachment_of;
use crate::world::hosting::source_nodes::SourceNodes;
use crate::world::hosting::value::from_variant;

/// A C# component is a plain resource to the engine.
pub(super) const COMPONENT: &str = "Resource";

/// Follows the engine's `Name:<Class#id>`. The name is left out when it cannot be read.
impl fmt::Display for EntityHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Ok(host) = Host::find(self.world)
            && let Ok(world) = host.world()
            && let Ok(name) = world.name(self.entity)
            && !name.is_empty()
        {
            write!(f, "{name}:")?;
        }
        write!(f, "<{ENTITY_CLASS}#{}>", self.uuid)
    }
}

fn locate(handle: &EntityHandle) -> Result<(Rc<Host>, Entity), Misuse> {
    Ok((Host::find(handle.world)?, handle.entity))
}

pub fn register() {
    let mut class = ClassSpec::<EntityHandle>::new(
        ENTITY_CLASS,
        "RefCounted",
        "A thing in a [KitWorld2D]: a transform, and the components that were added to it.

        [method KitWorld2D.spawn] makes one. It lives until it is despawned, whether or not a script
        holds it, and two references to one entity compare equal with `==`.",
        Creation::Internal,
    );
    let text = || Type::Builtin(VariantType::STRING);
    class.getter(
        "uuid",
        "What identifies it in saves and scene files. It can be read after the entity is gone.",
        text(),
        |this| Ok(this.uuid.to_string().to_variant()),
    );
    class.property(
        "name",
        "A name for [method KitWorld2D.find_by_name]. It need not be unique.",
        text(),
        |this| {
            let host = Host::find(this.world)?;
            Ok(to_gstring(host.world()?.name(this.entity)?).to_variant())
        },
        |this, value| {
            let name: String = Rules::NONE.accept(
                "name",
                from_variant(value, "name", ValueType::Text, &Rules::NONE)?,
            )?;
            Ok(Host::find(this.world)?
                .world()?
                .set_name(this.entity, &name)?)
        },
    );
    class.getter(
        "node",
        "The [KitEntity2D] that placed it, or null.",
        Type::Object("KitEntity2D"),
        |this| Ok(Host::find(this.world)?.nodes.find(this.entity).to_variant()),
    );
    class.getter(
        "source_node",
        "The body, area or tile layer that it mirrors for a [KitNodeColliders2D] or a
        [KitTileMapCollider2D], or null.",
        Type::Object("Node2D"),
        |this| {
            let sources = Host::find(this.world)?.extension::<SourceNodes>();
            Ok(sources
                .find(this.uuid)
                .map_or(Variant::nil(), |it| it.to_variant()))
        },
    );
    class.method(
        "is_alive",
        "Whether it is in its world. From the call of [method despawn] on it is not, though its
        components can be read until its last callbacks have run.",
        [],
        Type::Builtin(VariantType::BOOL),
        |this, _| {
            require_main_thread()?;
            Ok(Host::find(this.world)
                .map_or(Ok(false), |host| host.is_staying(this.entity.transform()))?
                .to_variant())
        },
    );
    class.method(
        "despawn",
        "Removes it from its world: its contacts end, its behaviours get `_on_destroy`, and then its
        children go the same way. Inside a collision callback, the collision reaches its other listeners first.
        For one that is gone already, it does nothing.",
        [],
        Type::Void,
        |this, _| Host::despawn(this.world, this.entity).map(|()| Variant::nil()),
    );
    class.getter(
        "despawn_reason",
        "Why it is going or gone, such as to drop loot in `_on_destroy` only after a death. Its
        children, and what its callbacks despawn, have the same reason.",
        Type::Enum(format!("{ENTITY_CLASS}.DespawnReason")),
        |this| {
            require_main_thread()?;
            let reason = match Host::find(this.world) {
                Ok(host) => host.despawn_reason(this.entity)?,
                Err(_) => Some(DespawnReason::WorldFreed),
            };
            Ok(reason.map_or(0, |it| it as i64).to_variant())
        },
    );
    for (value, (name, doc)) in (0..).zip(DespawnReason::CONSTANTS) {
        class.constant("DespawnReason", name, value, doc);
    }
    class.method(
        "get_contacts",
        "Everything that it touches, seen from its side: one contact for each pair of colliders, the
        overlaps of sensors and hit circles included. It needs no listener. Solid colliders touch as
        the last step found them.",
        [],
        Type::ArrayOf(CONTACT_CLASS),
        |this, _| {
            let contacts = Host::find(this.world)?.world()?.contacts(this.entity)?;
            let object = |contact| CONTACTS.create(CONTACT_CLASS, (this.world, contact));
            Ok(typed_array(CONTACT_CLASS, contacts.into_iter().map(object)))
        },
    );
    class.method(
        "get_overlapping_entities",
        "The entities that are in its sensors or its hit circle now, and those in whose it is, in
        spawn order. Masks decide as they do for collision events, but it needs no listener.",
        [],
        Type::ArrayOf(ENTITY_CLASS),
        |this, _| {
            let host = Host::find(this.world)?;
            let others = host.world()?.overlapping_entities(this.entity)?;
            let objects = others.into_iter().map(|it| host.entity_object(it));
            Ok(typed_array(
                ENTITY_CLASS,
                objects.collect::<Result<Vec<_>, _>>()?,
            ))
        },
    );
    super::family::add_to_entity(&mut class);
    super::timers::add_members(&mut class);
    add_shortcuts(&mut class, locate);
    class.display();
    class.register(&ENTITIES);
}

/// Finds the entity that an instance stands for.
type Locate<T> = fn(&T) -> Result<(Rc<Host>, Entity), Misuse>;

/// Adds the members that an entity shares with its behaviours.
pub fn add_shortcuts<T: 'static>(class: &mut ClassSpec<T>, locate: Locate<T>) {
    let type_parameter = || [Parameter::new("type", Type::Any)];
    class.getter(
        "transform",
        "The entity's position, rotation and scale.",
        Type::Object(Transform::class().name),
        move |this| {
            let (host, entity) = locate(this)?;
            host.world()?.transform(entity)?;
            host.component_object(entity.transform())
        },
    );
    class.or_else(|_| no_component(Some(Transform::class())));
    class.getter(
        "world",
        "The world that the entity was spawned in.",
        Type::Object("KitWorld2D"),
        move |this| Ok(locate(this)?.0.node().to_variant()),
    );
    class.method(
        "add_component",
        "Adds a copy of `template` to the entity, and gives that copy.",
        [Parameter::new("template", Type::Object(COMPONENT))],
        Type::Object(COMPONENT),
        move |this, arguments| {
            let (host, entity) = locate(this)?;
            host.add(entity, &Blueprint::of_one(arguments[0])?)
        },
    );
    class.or_else(|arguments| no_component(class_of(arguments[0])));
    class.method(
        "get_component",
        "The entity's first component of `type`, or null. The type is a class such as
        `KitRigidBody2D`, a script's class, or a base of either.",
        type_parameter(),
        Type::Object(COMPONENT),
        move |this, arguments| {
            let (host, entity) = locate(this)?;
            let key = ComponentType::of(arguments[0])?.key;
            let found = host.world()?.find(entity, key)?;
            found.map_or(Ok(Variant::nil()), |component| {
                host.component_object(component)
            })
        },
    );
    class.or_else(|arguments| {
        let of = require_main_thread().and_then(|()| ComponentType::of(arguments[0]));
        no_component(of.ok().and_then(|of| of.class))
    });
    class.method(
        "get_components",
        "All of the entity's components of `type`, in the order in which they were added.",
        type_parameter(),
        Type::ArrayOf(COMPONENT),
        move |this, arguments| {
            let (host, entity) = locate(this)?;
            let key = ComponentType::of(arguments[0])?.key;
            let found: Vec<_> = host.world()?.find_all(entity, key)?.collect();
            let objects = found
                .into_iter()
                .map(|component| host.component_object(component));
            Ok(typed_array(
                COMPONENT,
                objects.collect::<Result<Vec<_>, _>>()?,
            ))
        },
    );
    class.method(
        "has_component",
        "Whether the entity has a component of `type`.",
        type_parameter(),
        Type::Builtin(VariantType::BOOL),
        move |this, arguments| {
            let (host, entity) = locate(this)?;
            let key = ComponentType::of(arguments[0])?.key;
            Ok(host.world()?.find(entity, key)?.is_some().to_variant())
        },
    );
    class.method(
        "remove_component",
        "Removes a component that the entity has, or its first one of a type. Tells whether there
        was one of that type.",
        [Parameter::new("component_or_type", Type::Any)],
        Type::Builtin(VariantType::BOOL),
        move |this, arguments| {
            let (host, entity) = locate(this)?;
            remove_component(&host, entity, arguments[0]).map(|removed| removed.to_variant())
        },
    );
}

fn remove_component(host: &Host, entity: Entity, which: &Variant) -> Result<bool, Misuse> {
    let found = match attachment_of(which) {
        Some(it) if (it.world, it.component.entity) == (host.id, entity) => Some(it.component),
        Some(_) => {
            return Err(Misuse::new(
                "the component belongs to another entity",
                "Remove it through its own entity",
            ));
        }
        None => host.find_to_remove(entity, ComponentType::of(which)?.key)?,
    };
    match found {
        Some(component) if component.is_transform() => Err(Error::TransformRequired.into()),
        Some(component) => host.remove(component).map(|()| true),
        None => Ok(false),
    }
}

/// What a refused call gives in place of an entity: one that is not alive.
pub fn no_entity(_: Arguments) -> Variant {
    detached_object(nobody())
}

/// What a refused call gives in place of a component of a declared class: one that is gone.
pub(super) fn no_component(class: Option<&'static Class>) -> Variant {
    // No object can be of a mere base, such as `KitCollider2D`.
    let is_one = |it: &&'static Class| !it.is_abstract && it.lineage().any(|it| Some(it) == class);
    let concrete = match class {
        Some(data) if data.is_data() => require_main_thread().ok().map(|()| data),
        _ => ferrokit_world::declare::classes().into_iter().find(is_one),
    };
    let gone = |class| detached_proxy(class, nobody().transform());
    concrete.map(gone).unwrap_or_default()
}

/// The class of a template, if its fields lie in columns.
pub(super) fn class_of(template: &Variant) -> Option<&'static Class> {
    with_template(template, |it| it.dyn_class()).or_else(|| {
        require_main_thread().ok()?;
        data_class(&template.try_to::<Gd<Object>>().ok()?.get_script()?).ok()?
    })
}
