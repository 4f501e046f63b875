//! Object pools keyed by `PackedScene`.
//!
//! [`KitPools`] and [`KitPool`] check arguments and hand over to a `Stock`, which decides which
//! node to use. A `Member` is one pooled instance, and each node of its `Subtree` is a `Part`.
//! A `Part` takes its node out of the game and back. `reset` restores values and connections, and
//! `restart` the state that no property shows.
//!
//! Almost any engine call on a pooled node can run a script, which may call back into the pool or
//! free the node. So no `RefCell` stays borrowed across such a call, and a node is checked for
//! life after one.

mod abandoned;
mod collider;
mod countdown;
mod layout;
mod member;
mod node;
mod part;
mod placement;
mod prefetch;
mod prewarm;
mod registry;
mod reset;
mod restart;
mod roster;
mod settings;
mod stock;
mod subtree;
mod tally;
mod tweens;

use godot::prelude::*;

pub use node::KitPool;
pub use prewarm::KitPrewarmTask;
pub use registry::KitPools;
pub(crate) use settings::DEFAULTS;

use crate::runtime::direct;
use crate::runtime::{OrReport, require_main_thread};
use member::Member;
use stock::Stock;

/// The scene of a node that a pool owns, whether it is active or idle.
pub fn origin(node: &Gd<Node>) -> Option<Gd<PackedScene>> {
    Member::of(node).map(|member| member.scene.clone())
}

/// Whether the node waits in a pool for its next use.
pub fn is_idle(node: &Gd<Node>) -> bool {
    Member::of(node).is_some_and(|member| !member.is_in_use())
}

/// Acquires a node as a child of `parent`, from a pool of `scene` that has this container or else
/// from the `Pools` autoload.
pub fn acquire_under(scene: &Gd<PackedScene>, parent: &Gd<Node>) -> Option<Gd<Node>> {
    require_main_thread()
        .and_then(|()| match Stock::serving(scene, parent) {
            Some(stock) => Ok(stock),
            None => KitPools::stock_for(&KitPools::autoload()?, Some(scene.clone())),
        })
        .and_then(|stock| stock.acquire(Some(parent), None))
        .or_report("pool::acquire_under")?
}

/// Gives a node back to its pool, as `Pools.release` does.
pub fn release(node: &Gd<Node>) {
    Member::require(&node.into())
        .and_then(|member| stock::release(&member))
        .or_report("pool::release");
}

/// Whether the node is idle, or part of a scene that is.
pub(crate) fn is_within_idle(node: &Gd<Node>) -> bool {
    members_above(node).any(|member| !member.is_in_use())
}

/// Whether the node is, or is part of, a scene that a pool owns.
pub(crate) fn is_within_pooled(node: &Gd<Node>) -> bool {
    members_above(node).next().is_some()
}

/// Whether it is, or is part of, a scene that a pool is making ahead of its use.
pub(crate) fn is_within_prewarmed(node: &Gd<Node>) -> bool {
    members_above(node).any(|member| member.is_prewarming.get())
}

fn members_above(node: &Gd<Node>) -> impl Iterator<Item = std::rc::Rc<Member>> {
    std::iter::successors(Some(node.clone()), |node| node.get_parent())
        .filter_map(|it| Member::of(&it))
}

/// Leaves a pooled node idle, and gives `false` for any other node.
pub(crate) fn take_back(node: &Gd<Node>) -> bool {
    let member = Member::of(node);
    if member.as_ref().is_some_and(|member| member.is_in_use()) {
        release(node);
    }
    member.is_some()
}

/// Another handle to the object, unless it has been freed.
fn live<T: GodotClass>(object: &Gd<T>) -> Option<Gd<T>> {
    object.is_instance_valid().then(|| object.clone())
}

/// The engine's scene tree, which is gone in the last moments of the exit.
fn scene_tree() -> Option<Gd<SceneTree>> {
    let main_loop = godot::classes::Engine::singleton().get_main_loop()?;
    main_loop.try_cast().ok()
}
