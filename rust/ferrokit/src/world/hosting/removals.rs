//! What is on its way out of a world.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use ferrokit_world::{ComponentRef, Entity, Event};

/// What is on its way out of a world. A transform stands for its entity.
#[derive(Default)]
pub struct Removals {
    /// Asked to go, and not gone yet.
    pub leaving: RefCell<Vec<ComponentRef>>,
    /// The behaviours among those that have had `_on_destroy`.
    pub destroyed: RefCell<Vec<ComponentRef>>,
    /// Whether an event is going round. The other side of a hit must hear of it before its end.
    pub delivering: Cell<bool>,
    pub waiting_events: RefCell<VecDeque<Event>>,
    pub waiting_despawns: RefCell<VecDeque<Entity>>,
}
