//! What saves and the world know of streaming: that the nodes under a `KitStreamer` are its to keep.

use std::cell::RefCell;

use godot::prelude::*;

thread_local! {
    /// Each streamer, with the nodes that have entered the tree under it and have state to keep.
    static STREAMERS: RefCell<Vec<(InstanceId, Vec<InstanceId>)>> = const { RefCell::new(Vec::new()) };
    /// The streamers' children from the editor. A level that is being freed has disowned them.
    static PLACED: RefCell<Vec<InstanceId>> = const { RefCell::new(Vec::new()) };
}

pub(crate) fn register(streamer: InstanceId) {
    let children = Gd::<Node>::from_instance_id(streamer).get_children();
    let placed = children.iter_shared().filter(|it| it.get_owner().is_some());
    PLACED.with_borrow_mut(|all| {
        all.retain(|it| it.lookup_validity());
        all.extend(placed.map(|it| it.instance_id()));
    });
    STREAMERS.with_borrow_mut(|all| {
        all.retain(|(id, _)| id.lookup_validity());
        all.push((streamer, Vec::new()));
    });
}

fn has_streamers() -> bool {
    STREAMERS.with_borrow(|all| all.iter().any(|(id, _)| id.lookup_validity()))
}

/// The streamer whose child a node is, unless it was placed there in the editor. Such a node, as the
/// player may be, belongs to the level.
pub(crate) fn streamer_right_above(node: &Gd<Node>) -> Option<InstanceId> {
    let parent = has_streamers().then(|| node.get_parent())??.instance_id();
    let is_streamer = STREAMERS.with_borrow(|all| all.iter().any(|(id, _)| *id == parent));
    let was_placed = || PLACED.with_borrow(|all| all.contains(&node.instance_id()));
    (is_streamer && node.get_owner().is_none() && !was_placed()).then_some(parent)
}

/// The streamer that keeps a node.
pub(crate) fn streamer_of(node: &Gd<Node>) -> Option<InstanceId> {
    let mut line =
        std::iter::successors(has_streamers().then(|| node.clone()), |it| it.get_parent());
    line.find_map(|it| streamer_right_above(&it))
}

/// Tells the streamer above a node, if there is one, that the node has state to keep. Gives whether there is.
pub(crate) fn notice(node: &Gd<Node>) -> bool {
    let push = |noticed: &mut Vec<_>| noticed.push(node.instance_id());
    streamer_of(node).is_some_and(|it| with_noticed(it, push).is_some())
}

/// The nodes that were noticed since the last call, some of them twice.
pub(crate) fn take_noticed(streamer: InstanceId) -> Vec<InstanceId> {
    with_noticed(streamer, std::mem::take).unwrap_or_default()
}

fn with_noticed<R>(streamer: InstanceId, act: impl FnOnce(&mut Vec<InstanceId>) -> R) -> Option<R> {
    STREAMERS.with_borrow_mut(|all| {
        let (_, noticed) = all.iter_mut().find(|(id, _)| *id == streamer)?;
        Some(act(noticed))
    })
}
