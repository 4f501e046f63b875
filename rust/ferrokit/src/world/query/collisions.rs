//! `KitCollisionWatch`.

use std::cell::{Cell, RefCell};

use ferrokit_world::{Contact, Event, OpenContacts, Phase};
use godot::prelude::*;

use super::Selection;
use super::signals::{Edge, Signals};
use crate::runtime::Misuse;
use crate::world::hosting::{ContactObject, Host};

/// The collisions between the entities of two queries.
///
/// [method KitQuery.watch_collisions] makes one. The world keeps it for as long as one of its signals
/// is connected. Other collisions never reach a script, so they cost far less than a test in a
/// handler of [signal KitWorld2D.collision_started].
#[derive(GodotClass)]
#[class(no_init)]
pub struct KitCollisionWatch {
    base: Base<RefCounted>,
}

#[godot_api]
impl KitCollisionWatch {
    /// Emitted after a step for each pair that began to touch, of which `contact.entity` matches the
    /// first query and `contact.other` the second. If that holds both ways round, it is emitted once.
    #[signal]
    fn started(contact: ContactObject);

    /// Emitted once for each contact of [signal started], also if its entities no longer match: when
    /// the two part, or just before one of them goes.
    #[signal]
    fn ended(contact: ContactObject);
}

/// What a world keeps for a [`KitCollisionWatch`].
pub(super) struct WatchedCollisions {
    pub signals: Signals,
    query: Selection,
    other: Selection,
    contacts: RefCell<OpenContacts>,
    /// Whether it had a listener when the last step began to look for collisions.
    is_heard: Cell<bool>,
}

impl WatchedCollisions {
    pub fn new(query: Selection, other: Selection) -> Self {
        let object = Gd::from_init_fn(|base| KitCollisionWatch { base });
        Self {
            signals: Signals::new(object.upcast(), ["started", "ended"]),
            query,
            other,
            contacts: RefCell::default(),
            is_heard: Cell::new(false),
        }
    }

    /// Whether it has a listener, or can still get one.
    pub fn is_wanted(&self) -> bool {
        self.signals.object.get_reference_count() > 1 || self.signals.are_connected()
    }

    /// Tells whether it needs the collisions of the coming step.
    pub fn prepare(&self) -> bool {
        self.is_heard.set(self.signals.are_connected());
        if !self.is_heard.get() {
            // Their ends may never be looked for.
            self.contacts.take();
        }
        self.is_heard.get()
    }

    pub fn contacts(&self) -> OpenContacts {
        self.contacts.borrow().clone()
    }

    /// Takes these contacts to have started, or else those that there are now.
    pub fn set_contacts(&self, host: &Host, contacts: Option<OpenContacts>) -> Result<(), Misuse> {
        let contacts = contacts.map_or_else(|| self.present_contacts(host), Ok)?;
        self.contacts.replace(contacts);
        Ok(())
    }

    pub fn announce(&self, host: &Host, Event { phase, contact }: Event) -> Result<(), Misuse> {
        let (edge, side) = match phase {
            Phase::Started => (Edge::Begin, self.open(host, contact)?),
            Phase::Ended => (Edge::End, self.contacts.borrow_mut().close(contact)),
        };
        side.map_or(Ok(()), |it| {
            self.signals
                .emit(host, edge, || Ok(host.contact_object(it)))
        })
    }

    /// Gives a contact from the side of the entity that matches the first query, if the two match.
    fn open(&self, host: &Host, contact: Contact) -> Result<Option<Contact>, Misuse> {
        for side in [contact, contact.flipped()] {
            if self.is_heard.get()
                && self.query.contains(host, side.collider.entity)?
                && self.other.contains(host, side.other.entity)?
            {
                self.contacts.borrow_mut().open(side);
                return Ok(Some(side));
            }
        }
        Ok(None)
    }

    fn present_contacts(&self, host: &Host) -> Result<OpenContacts, Misuse> {
        let mut open = OpenContacts::default();
        if !self.signals.are_connected() {
            return Ok(open);
        }
        // Youngest first, since an event is seen from the younger side.
        for entity in self.query.rows(host)?.iter().rev() {
            let contacts = host.world()?.contacts(*entity).unwrap_or_default();
            for contact in contacts {
                if self.other.contains(host, contact.other.entity)? {
                    open.open(contact);
                }
            }
        }
        Ok(open)
    }
}
