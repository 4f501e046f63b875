//! `for entity in query`.
//!
//! GDScript calls `_iter_next` and `_iter_get` for each entity. They are static and go through
//! `classdb`, so that neither locks the query or converts its result.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ferrokit_world::Entity;
use godot::prelude::*;

use crate::runtime::{Misuse, first_element};
use crate::world::classdb::{ClassSpec, Creation, Family, Parameter, Type, add_static_method};
use crate::world::hosting::{ENTITY_CLASS, Host, WorldId};

const CLASS: &str = "KitQueryCursor";

static CURSORS: Family<Cursor> = Family::new("RefCounted");

/// The state of one loop, which GDScript holds and drops when the loop ends in any way.
struct Cursor {
    world: WorldId,
    /// As they were when the loop began.
    rows: Arc<[Entity]>,
    /// How many of them the loop has reached.
    reached: AtomicUsize,
}

impl Cursor {
    /// Goes on to the next entity that was not despawned meanwhile, and tells whether there is one.
    #[inline]
    fn advance(&self) -> bool {
        let Ok(host) = Host::find(self.world) else {
            return false;
        };
        let reached = self.reached.load(Relaxed);
        let is_alive = |it: &Entity| host.is_staying(it.transform()).unwrap_or(false);
        let skipped = self.rows[reached..].iter().position(is_alive);
        (skipped.inspect(|skipped| self.reached.store(reached + skipped + 1, Relaxed))).is_some()
    }

    #[inline]
    fn entity(&self) -> Result<Variant, Misuse> {
        Host::find(self.world)?.entity_object(self.rows[self.reached.load(Relaxed) - 1])
    }
}

/// A cursor at the first of the rows, if there is one.
pub(super) fn start(world: WorldId, rows: Arc<[Entity]>) -> Option<Variant> {
    let reached = AtomicUsize::new(0);
    let cursor = Cursor {
        world,
        rows,
        reached,
    };
    cursor.advance().then(|| CURSORS.create(CLASS, cursor))
}

pub(in crate::world) fn register() {
    ClassSpec::new(CLASS, "RefCounted", "", Creation::Hidden).register(&CURSORS);

    let state = |of| [Parameter::new("state", of)];
    let (array, flag) = (VariantType::ARRAY, VariantType::BOOL);
    add_static_method(
        "KitQuery",
        "_iter_next",
        state(Type::Builtin(array)),
        Type::Builtin(flag),
        |arguments| {
            let cursor = first_element(arguments[0]);
            let has_next = cursor.and_then(|it| CURSORS.with(&it, |cursor| cursor.advance()));
            Ok(has_next.unwrap_or(false).to_variant())
        },
    );
    add_static_method(
        "KitQuery",
        "_iter_get",
        state(Type::Any),
        Type::Object(ENTITY_CLASS),
        |arguments| {
            let entity = CURSORS.with(arguments[0], |cursor| cursor.entity());
            entity.unwrap_or_else(|| Ok(Variant::nil()))
        },
    );
}
