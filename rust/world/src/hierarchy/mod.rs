//! Keeps children where their parents have them.
//!
//! Every entity's transform is relative to the world and always up to date, so whatever reads one
//! needs to know nothing of parents. The store holds each child's local transform beside it. A write
//! moves the children at once. A pass of the step notes whom it moves, and [`follow_moves`] then
//! visits only what is below those. So a family that stands still costs nothing.

mod space;

use smallvec::SmallVec;

pub(crate) use space::Space;

use crate::places::Places;
use crate::transform::Relation;
use crate::{BodyType, Character, RigidBody, Store, Transform, character};

/// The entities that have followed a parent and that a subsystem must hear of, with where they were.
type Followers = Vec<(u32, Transform)>;

/// Whether the entity in a slot has a dynamic body, and so stays where it is when its parent moves.
#[inline(never)]
pub(crate) fn moves_by_itself(store: &Store, slot: u32) -> bool {
    let body = store.columns.view::<RigidBody>().get(slot);
    body.is_some_and(|it| it.body_type == BodyType::Dynamic)
        && store.columns.view::<Character>().get(slot).is_none()
}

/// The space in which the entity in a slot has its local transform, if it has a parent.
#[inline]
pub(crate) fn space_above(store: &Store, slot: u32) -> Option<Space> {
    let parent = store.hierarchy.parent(slot)?;
    Some(Space::of(store.placements[parent as usize].transform))
}

/// The entity in a slot and all that move with it, each after its parent.
pub(crate) fn moving_with(store: &Store, root: u32) -> SmallVec<[u32; 8]> {
    let (mut slots, mut visited) = (SmallVec::from_elem(root, 1), 0);
    while let Some(&slot) = slots.get(visited) {
        let children = store.hierarchy.children(slot);
        slots.extend(children.filter(|it| !moves_by_itself(store, *it)));
        visited += 1;
    }
    slots
}

/// Follows a write that has taken a parent or a child from `old` to where it is now. `local` is its
/// new local transform, if that is what was written.
#[inline(never)]
pub(crate) fn follow_write(
    places: &mut Places,
    slot: u32,
    old: Transform,
    local: Option<Transform>,
) {
    let new = places.store.placements[slot as usize].transform;
    match local {
        Some(local) => set_local(places.store, slot, local),
        None => relate(places.store, slot, old),
    }
    places.frame.tracking.note(slot);
    places.tell_of_move(slot, old);
    if new == old {
        return;
    }
    let mut followers = Vec::new();
    place_descendants(places, slot, &mut followers);
    tell(places, followers);
    // A mirroring shows at once, so the children must not glide to the other side.
    if (old.scale * new.scale).min_element() < 0.0 {
        for child in moving_with(places.store, slot).into_iter().skip(1) {
            blend_with_parent(places, child);
        }
    }
}

/// Follows what a stage of the step has written through [`Frame::moving`](crate::transform::Frame::moving).
pub(crate) fn follow_moves(places: &mut Places) {
    if places.frame.moves.is_empty() {
        return;
    }
    let (mut moves, store) = (std::mem::take(&mut places.frame.moves), &mut *places.store);
    moves.retain(|(slot, old)| {
        let placement = &mut store.placements[*slot as usize];
        if placement.transform == *old {
            placement.relation = Relation::Related;
        }
        placement.relation == Relation::Noted
    });
    // Children that have moved both ways get their local transforms first, while no parent has been
    // placed anew, so that the order of the list makes no difference.
    let mut has_children = false;
    for &(slot, old) in &moves {
        if let Some(space) = space_above(store, slot) {
            has_children = true;
            let new = store.placements[slot as usize].transform;
            if is_dragged(store, slot)
                && let Some(local) = store.hierarchy.local_mut(slot)
            {
                *local = space.after_both_move(*local, old, new);
                places.physics.note_drag(slot, old);
            }
        }
    }
    if has_children {
        moves.sort_by_key(|(slot, _)| store.hierarchy.depth(*slot));
    }

    let mut followers = Vec::new();
    for (slot, old) in moves.drain(..) {
        // One that was placed below another is no longer noted.
        let relation = &mut places.store.placements[slot as usize].relation;
        if std::mem::replace(relation, Relation::Related) == Relation::Noted {
            places.frame.tracking.note(slot);
            if has_children {
                relate(places.store, slot, old);
                followers.extend(places.physics.state.is_mounted(slot).then_some((slot, old)));
            }
            place_descendants(places, slot, &mut followers);
        }
    }
    places.frame.moves = moves;
    for (slot, old) in &followers {
        places.physics.note_drag(*slot, *old);
    }
    tell(places, followers);
}

/// Has the entity in a slot drawn for the rest of this tick as if it had been at its local transform
/// all along: moving with its parent, or without one standing still.
pub(crate) fn blend_with_parent(places: &mut Places, slot: u32) {
    let (store, tick) = (&mut *places.store, places.frame.tick);
    let parent = (store.hierarchy.parent(slot)).map(|it| &store.placements[it as usize]);
    let parent = parent.filter(|it| !it.has_jumped(tick) && !moves_by_itself(store, slot));
    let start = (parent.zip(store.hierarchy.local(slot)))
        .map(|(parent, local)| Space::of(parent.blended(tick, 0.0)).to_world(*local));
    store.placements[slot as usize].blend_from(tick, start);
    places.frame.mark_changed();
}

/// Whether an ancestor that the entity in a slot moves with is noted.
fn is_dragged(store: &Store, slot: u32) -> bool {
    let line = std::iter::once(slot).chain(store.hierarchy.ancestors(slot));
    (line.take_while(|it| !moves_by_itself(store, *it)))
        .filter_map(|it| store.hierarchy.parent(it))
        .any(|parent| store.placements[parent as usize].relation == Relation::Noted)
}

/// Sets a child's local transform, and moves nothing.
pub(crate) fn set_local(store: &mut Store, slot: u32, new: Transform) {
    if let Some(local) = store.hierarchy.local_mut(slot) {
        *local = new;
    }
}

/// Brings the local transform of an entity up to date that has left `old`, under a parent that has not moved.
#[inline]
fn relate(store: &mut Store, slot: u32, old: Transform) {
    let new = store.placements[slot as usize].transform;
    if let Some(space) = space_above(store, slot)
        && let Some(local) = store.hierarchy.local_mut(slot)
    {
        *local = space.after_move(*local, old, new);
    }
}

/// Puts all that move with the entity in a slot where it has them.
#[inline(always)]
fn place_descendants(places: &mut Places, root: u32, followers: &mut Followers) {
    let (is_watched, tick) = (places.is_watched(), places.frame.tick);
    let store = &mut *places.store;
    let mut waiting = SmallVec::<[u32; 16]>::new();
    let mut next_parent = store.hierarchy.first_child(root).map(|_| root);
    while let Some(parent) = next_parent {
        let above = &store.placements[parent as usize];
        let (space, has_jumped) = (Space::of(above.transform), above.has_jumped(tick));
        let mut next = store.hierarchy.first_child(parent);
        while let Some(child) = next {
            next = store.hierarchy.next_sibling(child);
            places.frame.tracking.note(child);
            // Physics knows every body but those that are disabled.
            let may_stay = store.placements[child as usize].has_body || !store.is_active(child);
            let stays = may_stay && moves_by_itself(store, child);
            let placement = &mut store.placements[child as usize];
            let local = (store.hierarchy.local_mut(child)).expect("a child has a local transform");
            if stays {
                *local = space.to_local(placement.transform, *local);
                continue;
            }
            let old = std::mem::replace(
                places.frame.placing(child, placement),
                space.to_world(*local),
            );
            placement.jumped |= has_jumped;
            placement.relation = Relation::Related;
            if placement.has_body || is_watched {
                followers.push((child, old));
            }
            if store.hierarchy.first_child(child).is_some() {
                waiting.push(child);
            }
        }
        next_parent = waiting.pop();
    }
}

fn tell(places: &mut Places, mut followers: Followers) {
    // The order of siblings differs between a run and its replay.
    followers.sort_unstable_by_key(|(slot, _)| places.store.entities.rank(*slot));
    for (slot, old) in followers {
        places.tell_of_move(slot, old);
        character::follow_parent(places.store, slot);
    }
}
