//! `KitStreamer`: chunk scenes that come and go around a target, and the state that outlasts them.
//!
//! [`ferrokit_schedule::chunks`] decides which chunk is due. A *member* is a node under the streamer
//! that has a `KitPersist` or is a `KitEntity2D`. When the cell in which it stands goes, a member that
//! has changed becomes a *sleeper* in the *store*, in one *bundle* with all that it is tied to. Each
//! thing is in the game or in the store at any moment, never in both, which is why a save may come at
//! any time.
//!
//! The work runs at the end of a frame, in small steps. Almost any step runs the game's code, so no
//! borrow is held across one, and a node is checked for life whenever it is taken up again.

mod baseline;
mod capture;
mod chunk;
mod entry;
mod format;
mod group;
mod key;
mod links;
mod member;
mod muster;
mod node;
mod patrol;
mod place;
mod sleep;
mod store;
mod stream;
mod turn;
mod wake;

use godot::prelude::*;

pub use node::KitStreamer;

/// The node with this id, unless it has been freed.
fn live(id: InstanceId) -> Option<Gd<Node>> {
    Gd::try_from_instance_id(id).ok()
}

/// Frees a node now, or gives it back to its pool.
fn discard(node: &Gd<Node>) {
    if node.is_instance_valid() && !crate::pool::take_back(node) {
        node.clone().free();
    }
}
