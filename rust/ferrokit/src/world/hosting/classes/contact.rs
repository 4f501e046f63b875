//! The members of `KitContact2D`.

use ferrokit_world::Contact;
use godot::prelude::*;

use super::entity;
use crate::world::classdb::{ClassSpec, Creation, Type};
use crate::world::hosting::handle::{CONTACT_CLASS, CONTACTS, ENTITY_CLASS, WorldId};
use crate::world::hosting::host::Host;
use crate::world::hosting::value::to_vector2;

pub fn register() {
    let mut class = ClassSpec::<(WorldId, Contact)>::new(
        CONTACT_CLASS,
        "RefCounted",
        "Two entities that began or ceased to touch.

        A behaviour or a [KitEntity2D] sees it from the side of its own entity. In the signals of a
        [KitWorld2D], [member entity] is the one that was spawned later.",
        Creation::Internal,
    );
    type Side = fn(Contact) -> Contact;
    let sides: [(_, _, _, _, Side); 2] = [
        (
            "entity",
            "The entity from whose side it is seen.",
            "collider",
            "The collider of [member entity] that touches, or its [KitMotion2D]. Null once that is gone.",
            |contact| contact,
        ),
        (
            "other",
            "The entity that it touches.",
            "other_collider",
            "Like [member collider], for [member other].",
            Contact::flipped,
        ),
    ];
    for (entity_name, entity_doc, collider_name, collider_doc, view) in sides {
        class.getter(
            entity_name,
            entity_doc,
            Type::Object(ENTITY_CLASS),
            move |this| Host::find(this.0)?.entity_object(view(this.1).collider.entity),
        );
        class.or_else(entity::no_entity);
        class.getter(
            collider_name,
            collider_doc,
            Type::Object("KitComponent"),
            move |this| Host::find(this.0)?.component_object(view(this.1).collider),
        );
    }
    let vector = || Type::Builtin(VariantType::VECTOR2);
    class.getter(
        "point",
        "Where they met. Zero when the contact ends.",
        vector(),
        |this| Ok(to_vector2(this.1.point).to_variant()),
    );
    class.getter(
        "normal",
        "The unit vector that points from [member other] to [member entity]. Zero when the contact ends.",
        vector(),
        |this| Ok(to_vector2(this.1.normal).to_variant()),
    );
    class.getter(
        "relative_velocity",
        "How fast [member entity] was moving relative to [member other], before any bounce. Zero when
        the contact ends.",
        vector(),
        |this| Ok(to_vector2(this.1.relative_velocity).to_variant()),
    );
    class.getter(
        "impulse",
        "How hard they hit each other, along [member normal], in kg·px/s: a body of 2 kg that a wall
        stops from 100 px/s gives 200, and a bounce adds to that. For two that go on touching, it is
        the push during the last step. Zero when the contact ends, and where no dynamic body is stopped.",
        Type::Builtin(VariantType::FLOAT),
        |this| Ok(this.1.impulse.to_variant()),
    );
    class.register(&CONTACTS);
}
