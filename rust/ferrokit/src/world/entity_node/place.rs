//! Keeps a `KitEntity2D` and its entity in one place, whichever of them moves.

use std::task::Poll;

use ferrokit_world::{Entity, Transform, World};
use godot::prelude::*;

use super::KitEntity2D;
use super::link::{Link, Nodes};
use crate::runtime::{Misuse, OrReport, frame, require_main_thread};
use crate::world::hosting::Host;
use crate::world::hosting::value::{to_vec2, to_vector2};

fn to_matrix(place: Transform) -> Transform2D {
    let (scale, position) = (to_vector2(place.scale), to_vector2(place.position));
    Transform2D::from_angle_scale_skew_origin(place.rotation, scale, 0.0, position)
}

/// The entity's transform that its node follows, and what lies between the two.
struct Sides {
    /// Whether the entity has the parent that the node's nesting gives it. Then `place` is its local
    /// transform, and otherwise the one in the world.
    is_nested: bool,
    place: Transform,
    space: Transform2D,
}

impl Sides {
    fn of(link: &Link, world: &World) -> ferrokit_world::Result<Self> {
        let base = link.base.map(|(_, entity)| entity);
        let is_nested = world.parent(link.entity)? == base;
        let (place, above) = match is_nested {
            true => (world.local_transform(link.entity)?, None),
            false => (
                world.transform(link.entity)?,
                base.and_then(|it| world.transform(it).ok()),
            ),
        };
        Ok(Self {
            is_nested,
            place,
            space: above.map_or(link.space, |it| to_matrix(it) * link.space),
        })
    }
}

impl KitEntity2D {
    /// The node's transform after `space`. Without one, it has the very numbers that the game wrote.
    pub(super) fn place_in(this: &Gd<Self>, space: Transform2D) -> Transform {
        let (position, rotation, scale) = if space == Transform2D::IDENTITY {
            (this.get_position(), this.get_rotation(), this.get_scale())
        } else {
            let place = space * this.get_transform();
            (place.origin, place.rotation(), place.scale())
        };
        Transform {
            position: to_vec2(position),
            rotation,
            scale: to_vec2(scale),
        }
    }

    /// Acts on the game's write to the node's transform.
    pub(super) fn on_moved(this: &Gd<Self>) {
        if this.bind().link.get().is_none() {
            return;
        } else if require_main_thread().is_err() {
            return drop(this.clone().call_deferred("_kit_after_thread", &[]));
        }
        let Some((host, link)) = Self::link(this) else {
            return;
        };
        if link.is_top_level != this.is_set_as_top_level() {
            Self::nest_again(this);
        }
        Self::move_entity(this, &host);
        host.move_nodes().or_report("KitEntity2D.transform");
    }

    /// Moves the entity, if the node or what holds it has moved. This runs no code of the game's.
    pub(super) fn move_entity(this: &Gd<Self>, host: &Host) {
        let Some(link) = Self::living_link(this, host) else {
            return;
        };
        let holders = &Nodes::of(host).holders;
        let space = match link.holder {
            Some(holder) => holders.space(holder).unwrap_or(link.space),
            None if this.is_inside_tree() => Transform2D::IDENTITY,
            None => link.space,
        };
        let (node_is, node_was, is_carried) =
            (this.get_transform(), link.node_was, space != link.space);
        let has_moved = is_carried || node_is.origin != node_was.origin;
        let has_turned = (space.a, space.b, node_is.a, node_is.b)
            != (link.space.a, link.space.b, node_was.a, node_was.b);
        if has_moved || has_turned {
            Self::change_link(this, |it| (it.node_was, it.space) = (node_is, space));
            Self::place_entity(this, host, has_moved, has_turned)
                .or_report("KitEntity2D.transform");
        }
    }

    /// Gives the entity the node's position, or its rotation and scale, or both.
    pub(super) fn place_entity(
        this: &Gd<Self>,
        host: &Host,
        has_moved: bool,
        has_turned: bool,
    ) -> Result<(), Misuse> {
        let Some(link) = Self::living_link(this, host) else {
            return Ok(());
        };
        let mut world = host.world()?;
        let sides = Sides::of(&link, &world)?;
        let (old, wanted) = (sides.place, Self::place_in(this, sides.space));
        let place = Transform {
            position: if has_moved { wanted } else { old }.position,
            ..if has_turned { wanted } else { old }
        };
        // A place that is refused is reported once, and the node is left there.
        Self::change_link(this, |it| it.entity_was = old);
        if place == old {
            return Ok(());
        }
        match sides.is_nested {
            true => world.set_local_transform(link.entity, place)?,
            false => world.set_transform(link.entity, place)?,
        }
        Self::change_link(this, |it| it.entity_was = place);
        if place.position != old.position && !Self::leads(this) {
            let position = world.transform(link.entity)?.position;
            world.teleport(link.entity, position)?;
        }
        Ok(())
    }

    pub(super) fn on_entity_moved(host: &Host, node: InstanceId) {
        if let Some(this) = Self::with_id(node) {
            Self::follow_entity(&this, host, false).or_report("KitEntity2D.transform");
        }
    }

    /// Brings the two together after the entity has moved, or `always`.
    pub(super) fn follow_entity(this: &Gd<Self>, host: &Host, always: bool) -> Result<(), Misuse> {
        let Some(link) = Self::living_link(this, host) else {
            return Ok(());
        };
        let sides = Sides::of(&link, &*host.world()?)?;
        let is_stray = !sides.is_nested && link.base.is_some();
        if is_stray {
            (Nodes::of(host).strays.borrow_mut()).insert(this.instance_id());
        }
        if sides.place == link.entity_was && !always && !is_stray {
            return Ok(());
        } else if Self::leads(this) {
            return Self::place_entity(this, host, true, true);
        }
        let has_jumped = sides.place != link.entity_was
            && has_jumped(host, link.entity)?
            && !Nodes::of(host).journal.is_rewinding.get();
        Self::change_link(this, |it| it.entity_was = sides.place);
        Self::follow_to(this, sides.place, sides.space, has_jumped);
        Ok(())
    }

    /// Moves the node, without its entity hearing of that.
    fn follow_to(this: &Gd<Self>, place: Transform, space: Transform2D, is_jump: bool) {
        let mut node = this.clone();
        let was_following = node.bind().is_following.replace(true);
        Self::set_place(&mut node, &place, &space);
        // A script's `_notification` may have freed it.
        if node.is_instance_valid() {
            node.bind().is_following.set(was_following);
            let node_is = node.get_transform();
            Self::change_link(this, |it| it.node_was = node_is);
            if is_jump {
                node.reset_physics_interpolation();
            }
        }
    }

    fn set_place(node: &mut Gd<Self>, place: &Transform, space: &Transform2D) {
        if *space != Transform2D::IDENTITY {
            if space.determinant() != 0.0 {
                node.set_transform(space.affine_inverse() * to_matrix(*place));
            }
            return;
        }
        // A matrix would lose a mirrored x axis, and turns beyond the first.
        let now = Self::place_in(node, *space);
        if now.position != place.position {
            node.set_position(to_vector2(place.position));
        }
        if now.rotation != place.rotation && node.is_instance_valid() {
            node.set_rotation(place.rotation);
        }
        if now.scale != place.scale && node.is_instance_valid() {
            node.set_scale(to_vector2(place.scale));
        }
    }

    pub(super) fn leads(this: &Gd<Self>) -> bool {
        this.bind().sync_mode == Self::ENTITY_FOLLOWS_NODE
    }
}

fn has_jumped(host: &Host, entity: Entity) -> Result<bool, Misuse> {
    let world = host.world()?;
    Ok(world.blended_transform(entity, 0.0)? == world.transform(entity)?)
}

/// Shows the nodes at `fraction` of the way through the last steps, as their sprites are in slow
/// motion. They are put back once the frame is drawn, so the next one starts from the true places.
pub fn show_between_steps(host: &Host, fraction: f32) -> Result<(), Misuse> {
    if host.nodes.is_empty() {
        return Ok(());
    }
    let members = Vec::from_iter(Nodes::of(host).members.borrow().iter().copied());
    let mut shifted = Vec::new();
    for node in members.into_iter().filter_map(KitEntity2D::with_id) {
        let link = KitEntity2D::living_link(&node, host);
        let Some(link) = link.filter(|_| !KitEntity2D::leads(&node)) else {
            continue;
        };
        let world = host.world()?;
        let place = world.blended_transform(link.entity, fraction)?;
        let above = (link.base).and_then(|(_, base)| world.blended_transform(base, fraction).ok());
        if above.is_some() || place != world.transform(link.entity)? {
            drop(world);
            let space = above.map_or(link.space, |it| to_matrix(it) * link.space);
            shifted.push(node.instance_id());
            host.callback(|| KitEntity2D::follow_to(&node, place, space, true));
        }
    }
    let world = host.id;
    frame::poll_each_frame(move || {
        for node in shifted.drain(..).filter_map(KitEntity2D::with_id) {
            if let Ok(host) = Host::find(world) {
                let put_back = || KitEntity2D::follow_entity(&node, &host, true);
                host.callback(put_back).or_report("KitEntity2D.transform");
            }
        }
        Poll::Ready(())
    });
    Ok(())
}
