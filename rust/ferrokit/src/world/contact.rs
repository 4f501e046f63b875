//! `KitContact2D`, and who hears of a collision.

use ferrokit_world::{Contact, Event, Phase};
use godot::prelude::*;

use super::classdb::{ClassSpec, Creation, Family, Type, object_type};
use super::component::Callback;
use super::entity;
use super::host::{Host, WorldId};
use super::value::to_vector2;
use crate::runtime::Misuse;

pub(super) const CLASS: &str = "KitContact2D";

static CONTACTS: Family<(WorldId, Contact)> = Family::new("RefCounted");

object_type! {
    /// A `KitContact2D`, in the signature of a signal.
    ContactObject = CLASS
}

/// The contact in a value, if that is a `KitContact2D`.
pub(super) fn contact_of(value: &Variant) -> Option<(WorldId, Contact)> {
    CONTACTS.with(value, |contact| **contact)
}

pub(super) fn register() {
    let mut class = ClassSpec::<(WorldId, Contact)>::new(
        CLASS,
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
            Type::Object(entity::CLASS),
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
    class.register(&CONTACTS);
}

const SIGNALS: [&str; 2] = ["collision_started", "collision_ended"];

fn is_heard(node: &Gd<Node2D>) -> bool {
    SIGNALS
        .into_iter()
        .any(|signal| node.has_connections(signal))
}

impl Host {
    /// Whether a signal or a behaviour waits for collisions.
    pub(super) fn has_listeners(&self) -> Result<bool, Misuse> {
        let behaviours = [Callback::CollisionStarted, Callback::CollisionEnded].map(Callback::key);
        let world = self.world()?;
        Ok(behaviours.into_iter().any(|key| world.count(key) > 0)
            || self.node().is_some_and(|node| is_heard(&node))
            || self
                .follower_nodes()
                .iter()
                .any(|(_, node)| is_heard(&node.clone().upcast())))
    }

    /// Tells the behaviours and the node of each side, and then the world's signal.
    pub(super) fn announce(&self, Event { phase, contact }: Event) -> Result<(), Misuse> {
        let (callback, signal) = match phase {
            Phase::Started => (Callback::CollisionStarted, SIGNALS[0]),
            Phase::Ended => (Callback::CollisionEnded, SIGNALS[1]),
        };
        let signal = StringName::from(signal);
        let object = |contact| CONTACTS.create(CLASS, (self.id, contact));
        let emit = |node: Option<Gd<Node2D>>, contact| {
            if let Some(mut node) = node.filter(|node| node.has_connections(&signal)) {
                self.callback(|| node.emit_signal(&signal, &[object(contact)]));
            }
        };
        for side in [contact, contact.flipped()] {
            let behaviours = self.scripts(side.collider.entity, callback.key())?;
            if !behaviours.is_empty() {
                self.call_each(&behaviours, callback, &[&object(side)])?;
            }
            emit(self.follower(side.collider.entity).map(Gd::upcast), side);
        }
        emit(self.node(), contact);
        Ok(())
    }
}
