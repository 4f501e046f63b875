//! The nodes above a `KitEntity2D`: the one that it is nested in, and the plain ones that hold it.
//!
//! The engine tells of an ancestor's move only at the end of a frame, and never of its `modulate`.
//! So each holder is looked at before a step and before drawing, once for all the nodes in it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Bound;

use ferrokit_world::{Entity, Transform};
use godot::classes::CanvasItem;
use godot::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::KitEntity2D;
use super::link::{Nodes, in_spawn_order};
use crate::runtime::{Misuse, OrReport, direct};
use crate::world::hosting::Host;

/// How many nodes are checked in a frame for a `modulate` that was set past the property.
const CHECKED_IN_A_FRAME: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Holder {
    /// The parent of its nodes, or none at the top of their canvas.
    parent: Option<InstanceId>,
    /// The base or the world, to which their entities are relative.
    end: InstanceId,
    /// Whether the entities follow the nodes.
    leads: bool,
}

type Line = SmallVec<[Gd<CanvasItem>; 1]>;

/// The way from a holder to its base or its world.
struct Way {
    /// From the holder up to what both have above them, and from the other end up to the same.
    up: Line,
    down: Line,
    /// What `down` came to when the nodes were last moved with it. Leading nodes never are.
    end_was: Option<Transform2D>,
    space: Transform2D,
    modulate: Color,
    nodes: BTreeSet<InstanceId>,
}

/// The node and the canvas items that move it.
pub(super) fn line_from(first: Option<Gd<CanvasItem>>) -> impl Iterator<Item = Gd<CanvasItem>> {
    std::iter::successors(first, parent_item)
}

fn parent_item(item: &Gd<CanvasItem>) -> Option<Gd<CanvasItem>> {
    let parent = item.get_parent().filter(|_| !item.is_set_as_top_level());
    parent?.try_cast().ok()
}

fn product(line: &Line) -> Option<Transform2D> {
    (line.iter()).try_fold(Transform2D::IDENTITY, |below, it| {
        Some(direct::transform_2d(it)? * below)
    })
}

impl Way {
    fn between(holder: Option<Gd<CanvasItem>>, end: Gd<CanvasItem>) -> Self {
        let (mut up, mut down) = (
            Line::from_iter(line_from(holder)),
            Line::from_iter(line_from(Some(end))),
        );
        while !up.is_empty() && up.last() == down.last() {
            up.pop();
            down.pop();
        }
        let mut way = Self {
            up,
            down,
            end_was: None,
            space: Transform2D::IDENTITY,
            modulate: Color::WHITE,
            nodes: BTreeSet::new(),
        };
        way.space = way.measure().unwrap_or(way.space);
        way.modulate = way.tint();
        way
    }

    fn measure(&self) -> Option<Transform2D> {
        let up = product(&self.up)?;
        if self.down.is_empty() {
            return Some(up);
        }
        let down = self.end_was.or_else(|| product(&self.down));
        Some(down.filter(|it| it.determinant() != 0.0)?.affine_inverse() * up)
    }

    /// Tells whether the world has moved away from following nodes that are outside it.
    fn follow_end(&mut self) -> bool {
        let now = self.end_was.and_then(|_| product(&self.down));
        now.is_some() && std::mem::replace(&mut self.end_was, now) != now
    }

    fn tint(&self) -> Color {
        let colors = self.up.iter().filter_map(direct::modulate_2d);
        colors.fold(Color::WHITE, |product, it| product * it)
    }
}

#[derive(Default)]
pub(super) struct Holders(RefCell<FxHashMap<Holder, Way>>);

impl Holders {
    /// What a holder now adds to the transforms of its nodes.
    pub fn space(&self, holder: Holder) -> Option<Transform2D> {
        self.0
            .borrow()
            .get(&holder)?
            .measure()
            .filter(|it| it.is_finite())
    }

    /// What it multiplies their `modulate` by.
    pub fn tint(&self, holder: Holder) -> Option<Color> {
        Some(self.0.borrow().get(&holder)?.tint())
    }

    /// The nodes in the holders for which `has_changed`.
    fn changed(&self, mut has_changed: impl FnMut(&mut Way) -> bool) -> Vec<InstanceId> {
        let mut nodes = Vec::new();
        for way in self.0.borrow_mut().values_mut() {
            if has_changed(way) {
                nodes.extend(&way.nodes);
            }
        }
        nodes
    }
}

/// Moves the entities whose nodes were carried along by their ancestors, and then the nodes of all
/// entities that have moved.
pub fn move_entities(host: &Host) -> Result<(), Misuse> {
    if host.nodes.is_empty() {
        return Ok(());
    }
    let nodes = Nodes::of(host);
    host.move_nodes()?;
    for node in in_spawn_order(host, nodes.strays.take()) {
        host.callback(|| KitEntity2D::follow_entity(&node, host, false))?;
    }
    let carried = nodes.holders.changed(|way| {
        let space = way.measure().filter(|it| it.is_finite());
        space.is_some_and(|it| std::mem::replace(&mut way.space, it) != it)
    });
    for node in in_spawn_order(host, carried) {
        KitEntity2D::move_entity(&node, host);
    }
    for node in in_spawn_order(host, nodes.holders.changed(Way::follow_end)) {
        let holder = KitEntity2D::living_link(&node, host).and_then(|it| it.holder);
        if let Some(space) = holder.and_then(|it| nodes.holders.space(it)) {
            KitEntity2D::change_link(&node, |it| it.space = space);
            host.callback(|| KitEntity2D::follow_entity(&node, host, true))?;
        }
    }
    host.move_nodes()
}

/// Passes on the changes of `modulate` that no node was told of.
pub fn follow_looks(host: &Host) {
    if host.nodes.is_empty() {
        return;
    }
    let nodes = Nodes::of(host);
    let tinted = nodes.holders.changed(|way| {
        let tint = way.tint();
        std::mem::replace(&mut way.modulate, tint) != tint
    });
    (tinted.into_iter().filter_map(KitEntity2D::with_id))
        .for_each(|it| KitEntity2D::apply_tints(&it));

    let members = nodes.members.borrow();
    let start = nodes
        .last_checked
        .get()
        .map_or(Bound::Unbounded, Bound::Excluded);
    let turn = members.range((start, Bound::Unbounded)).chain(&*members);
    for id in turn.take(CHECKED_IN_A_FRAME.min(members.len())) {
        nodes.last_checked.set(Some(*id));
        if let Some(node) = KitEntity2D::with_id(*id)
            && KitEntity2D::has_new_modulate(&node)
        {
            KitEntity2D::apply_tints(&node);
        }
    }
}

impl KitEntity2D {
    /// The nearest `KitEntity2D` that moves it, below its world.
    pub(super) fn node_above(this: &Gd<Self>) -> Option<Gd<Self>> {
        let line = line_from(parent_item(&this.clone().upcast()));
        (line.take_while(|it| !it.is_class("KitWorld2D"))).find_map(|it| it.try_cast().ok())
    }

    /// The node whose entity is to be the parent of its own.
    fn base_for(this: &Gd<Self>, host: &Host) -> Option<(Gd<Self>, Entity)> {
        let base = Self::node_above(this).filter(|_| !Self::leads(this))?;
        let entity = Self::living_link(&base, host)?.entity;
        (host.is_staying(entity.transform()) == Ok(true)).then_some((base, entity))
    }

    /// Its parent node, and the node that its entity's transform is relative to, unless they are one.
    fn ends(
        this: &Gd<Self>,
        host: &Host,
        base: Option<&Gd<Self>>,
    ) -> Option<(Option<Gd<CanvasItem>>, Gd<CanvasItem>)> {
        let end = base
            .map(|it| it.clone().upcast())
            .or_else(|| Some(host.node()?.upcast()))?;
        let parent = parent_item(&this.clone().upcast());
        (parent.as_ref() != Some(&end)).then_some((parent, end))
    }

    /// The parent that a new entity of it gets, and its transform there.
    pub(super) fn first_place(this: &Gd<Self>, host: &Host) -> (Option<Entity>, Transform) {
        let base = Self::base_for(this, host);
        if let Some((base, _)) = &base {
            Self::move_entity(base, host);
        }
        let ends = Self::ends(this, host, base.as_ref().map(|it| &it.0));
        let space = ends.map_or(Transform2D::IDENTITY, |(parent, end)| {
            Way::between(parent, end).space
        });
        (base.map(|it| it.1), Self::place_in(this, space))
    }

    /// Notes what is above the node now. With `reparents`, its entity gets the parent that goes with
    /// that, and the node's place under it.
    pub(super) fn nest(this: &Gd<Self>, host: &Host, reparents: bool) -> Result<(), Misuse> {
        let Some(old) = Self::living_link(this, host).filter(|_| this.is_inside_tree()) else {
            return Ok(());
        };
        Self::leave_surroundings(this, host);
        let (nodes, id, base) = (
            Nodes::of(host),
            this.instance_id(),
            Self::base_for(this, host),
        );
        let ends = Self::ends(this, host, base.as_ref().map(|it| &it.0));
        let holder = ends.map(|(parent, end)| {
            let holder = Holder {
                parent: parent.as_ref().map(Gd::instance_id),
                end: end.instance_id(),
                leads: Self::leads(this),
            };
            let mut ways = nodes.holders.0.borrow_mut();
            let way = ways.entry(holder).or_insert_with(|| {
                let mut way = Way::between(parent, end);
                way.end_was = product(&way.down).filter(|_| !holder.leads && !way.down.is_empty());
                way
            });
            way.nodes.insert(id);
            holder
        });
        let base = base.map(|(node, entity)| (node.instance_id(), entity));
        (nodes.nested.borrow_mut()).extend(base.map(|(base, _)| (base, id)));
        let space = holder.and_then(|it| nodes.holders.space(it));
        let (parent, is_top_level) = (base.map(|it| it.1), this.is_set_as_top_level());
        let is_new_base = base != old.base;
        Self::change_link(this, |it| {
            (it.base, it.holder, it.is_top_level) = (base, holder, is_top_level);
            if is_new_base || old.is_new {
                (it.space, it.is_new) = (space.unwrap_or(Transform2D::IDENTITY), false);
            }
        });
        Self::apply_tint(this);
        if !reparents || old.is_new || !is_new_base {
            return Ok(());
        }
        host.world()?.set_parent(old.entity, parent)?;
        Self::place_entity(this, host, true, true)
    }

    /// Follows a change of what decides how it is nested.
    pub(super) fn nest_again(this: &Gd<Self>) {
        if let Some((host, _)) = Self::link(this) {
            (host.changing(|| Self::nest(this, &host, true))).or_report("KitEntity2D");
            Self::move_entity(this, &host);
        }
    }

    /// Takes its entity away from that of its base, which could take it along into a despawn.
    pub(super) fn detach(this: &Gd<Self>, host: &Host) -> Result<(), Misuse> {
        let Some(link) = Self::living_link(this, host) else {
            return Ok(());
        };
        Self::leave_surroundings(this, host);
        let mut world = host.world()?;
        world.set_parent(link.entity, None)?;
        let place = world.transform(link.entity)?;
        Self::change_link(this, |it| {
            (it.base, it.entity_was, it.space) = (None, place, Transform2D::IDENTITY);
            // No node has this one, so the node places its entity anew when it is next nested.
            it.node_was = Transform2D::from_cols(Vector2::INF, Vector2::INF, Vector2::INF);
        });
        Ok(())
    }

    pub(super) fn leave_surroundings(this: &Gd<Self>, host: &Host) {
        Self::leave_holder(this, host);
        if let Some((base, _)) = this.bind().link.get().and_then(|it| it.base) {
            (Nodes::of(host).nested.borrow_mut()).remove(&(base, this.instance_id()));
        }
    }

    pub(super) fn leave_holder(this: &Gd<Self>, host: &Host) {
        let Some(holder) = this.bind().link.get().and_then(|it| it.holder) else {
            return;
        };
        Self::change_link(this, |it| it.holder = None);
        let nodes = Nodes::of(host);
        let mut ways = nodes.holders.0.borrow_mut();
        if let Some(way) = ways.get_mut(&holder)
            && way.nodes.remove(&this.instance_id())
            && way.nodes.is_empty()
        {
            ways.remove(&holder);
        }
    }
}
