//! What ties a `KitEntity2D` to its entity, and what a world knows of its nodes.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use ferrokit_world::{Color as Tint, Entity, Transform, Uuid};
use godot::prelude::*;
use smallvec::SmallVec;

use super::KitEntity2D;
use super::ledger::Journal;
use super::surroundings::{Holder, Holders};
use crate::runtime::Misuse;
use crate::world::hosting::{Host, NodeHooks, WorldId};
use crate::world::mark::Mark;

static HOOKS: NodeHooks = NodeHooks {
    moved: KitEntity2D::on_entity_moved,
    despawned: KitEntity2D::on_despawn,
};

/// The link between a node and its entity.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub world: WorldId,
    pub entity: Entity,
    /// The node that it is nested in, with that one's entity.
    pub base: Option<(InstanceId, Entity)>,
    /// The nodes between it and its base, or without one the world, if there are any.
    pub holder: Option<Holder>,
    pub is_top_level: bool,
    /// What `holder` adds to the node's transform.
    pub space: Transform2D,
    /// The two sides when they last agreed, to tell what has changed since.
    pub node_was: Transform2D,
    pub entity_was: Transform,
    /// Whether the entity is disabled on the node's behalf, and not by the game.
    pub is_switched_off: bool,
    /// Whether the entity came disabled from a save or a snapshot, which does not say by whom.
    pub came_disabled: bool,
    /// Whether it has yet to be nested for the first time.
    pub is_new: bool,
    /// The node's own colour as it was last passed on, and that times those above it.
    pub modulate: Color,
    pub tint: Color,
}

/// What a node remembers until it is freed, or released to its pool.
#[derive(Default)]
pub(super) struct Stay {
    pub world: Option<WorldId>,
    /// Of the entities that it has had, one of which a restore may bring back.
    pub uuids: SmallVec<[Uuid; 1]>,
    /// Whether it has had its entity since it entered the tree.
    pub has_arrived: bool,
    /// Whether a pool is making it ahead of its use, so that its entity is only for its `_ready`.
    pub is_rehearsal: bool,
    pub is_being_freed: bool,
    /// Whether it was under a `KitStreamer` when it last entered the tree.
    pub is_streamed: bool,
    /// Where it was when it left the tree.
    pub last_path: Option<String>,
}

/// The nodes of one world.
#[derive(Default)]
pub(super) struct Nodes {
    /// Those that have or have had an entity here.
    pub members: RefCell<BTreeSet<InstanceId>>,
    /// Each base with a node that is nested in it.
    pub nested: RefCell<BTreeSet<(InstanceId, InstanceId)>>,
    pub holders: Holders,
    pub journal: Journal,
    /// The nested nodes whose entities the game has given another parent.
    pub strays: RefCell<BTreeSet<InstanceId>>,
    /// Those whose components refer to a node that has no entity yet.
    pub unresolved: RefCell<Vec<InstanceId>>,
    /// The paths of those whose entities are gone.
    pub despawned: RefCell<BTreeSet<String>>,
    /// The member whose looks were checked last.
    pub last_checked: Cell<Option<InstanceId>>,
    /// The end of the last load that replaced the world's entities.
    pub last_load: Cell<Option<Mark>>,
}

pub fn last_load(host: &Host) -> Option<Mark> {
    Nodes::of(host).last_load.get()
}

/// A node's entity, if it has one in this world.
pub fn entity_in(node: &Gd<KitEntity2D>, host: &Host) -> Option<Entity> {
    KitEntity2D::living_link(node, host).map(|it| it.entity)
}

/// Whether a node has had an entity in this world, and has none now.
pub fn has_lost_entity(node: &Gd<KitEntity2D>, host: &Host) -> bool {
    KitEntity2D::home(node).is_some_and(|it| it.id == host.id) && entity_in(node, host).is_none()
}

impl Nodes {
    pub fn of(host: &Host) -> Rc<Self> {
        host.extension()
    }

    /// The members, in the spawn order of their entities, and then those without one.
    pub fn list(host: &Host) -> Vec<Gd<KitEntity2D>> {
        let members = Vec::from_iter(Self::of(host).members.borrow().iter().copied());
        in_spawn_order(host, members)
    }

    /// The nodes that are nested in this one directly.
    pub fn nested_in(host: &Host, base: InstanceId) -> Vec<Gd<KitEntity2D>> {
        let nodes = Self::of(host);
        let nested = nodes.nested.borrow();
        // No id is below that of the engine's first object.
        let pairs = nested.range((base, InstanceId::from_i64(1))..);
        let pairs = pairs.take_while(|(it, _)| *it == base);
        in_spawn_order(host, pairs.map(|(_, node)| *node))
    }
}

/// The order of writes to a world is part of what a replay repeats.
pub(super) fn in_spawn_order(
    host: &Host,
    nodes: impl IntoIterator<Item = InstanceId>,
) -> Vec<Gd<KitEntity2D>> {
    let mut nodes = Vec::from_iter(nodes.into_iter().filter_map(KitEntity2D::with_id));
    nodes.sort_by_cached_key(|node| {
        let entity = KitEntity2D::living_link(node, host).map(|it| it.entity);
        let rank = entity.and_then(|it| Some(host.world().ok()?.rank(it.transform())));
        (rank.is_none(), rank)
    });
    nodes
}

impl KitEntity2D {
    pub(super) fn with_id(node: InstanceId) -> Option<Gd<Self>> {
        Gd::try_from_instance_id(node).ok()
    }

    /// The node that placed an entity.
    pub(super) fn of(host: &Host, entity: Entity) -> Option<Gd<Self>> {
        host.nodes.find(entity).map(Gd::cast)
    }

    pub(super) fn link(this: &Gd<Self>) -> Option<(Rc<Host>, Link)> {
        let link = this.is_instance_valid().then(|| this.bind().link.get())??;
        let host = Host::find(link.world).ok()?;
        Self::living_link(this, &host).map(|link| (host, link))
    }

    /// Its link, while its entity is in this world.
    #[inline]
    pub(super) fn living_link(this: &Gd<Self>, host: &Host) -> Option<Link> {
        let link = this.is_instance_valid().then(|| this.bind().link.get())??;
        (host.world().is_ok_and(|world| world.contains(link.entity))).then_some(link)
    }

    pub(super) fn change_link(this: &Gd<Self>, change: impl FnOnce(&mut Link)) {
        let cell = &this.bind().link;
        if let Some(mut link) = cell.get() {
            change(&mut link);
            cell.set(Some(link));
        }
    }

    /// Makes an entity the node's own. Neither of the two moves.
    pub(super) fn link_to(this: &Gd<Self>, host: &Host, entity: Entity) -> Result<(), Misuse> {
        let (node, uuid) = (this.instance_id(), host.world()?.uuid(entity)?);
        let link = Link {
            world: host.id,
            entity,
            base: None,
            holder: None,
            is_top_level: false,
            space: Transform2D::IDENTITY,
            node_was: this.get_transform(),
            entity_was: host.world()?.local_transform(entity)?,
            is_switched_off: false,
            came_disabled: false,
            is_new: true,
            modulate: Color::WHITE,
            tint: Color::WHITE,
        };
        host.world()?.track_moves(entity)?;
        host.nodes.insert(entity, node, &HOOKS);
        Nodes::of(host).members.borrow_mut().insert(node);
        this.clone().set_notify_local_transform(true);
        Self::note_present(this, host);

        let this = this.bind();
        let mut stay = this.stay.borrow_mut();
        this.link.set(Some(link));
        (stay.world, stay.has_arrived) = (Some(host.id), true);
        if !stay.uuids.contains(&uuid) {
            stay.uuids.push(uuid);
        }
        Ok(())
    }

    /// Forgets its entity, which goes on living if it does.
    pub(super) fn unlink(this: &Gd<Self>, host: &Host) -> Option<Link> {
        Self::leave_surroundings(this, host);
        let link = this.bind().link.take()?;
        host.nodes.remove(link.entity);
        host.world()
            .ok()?
            .set_tint(link.entity, true, Tint::WHITE)
            .ok();
        Some(link)
    }

    pub(super) fn announce_entity(this: &Gd<Self>, host: &Host) -> Result<(), Misuse> {
        if let Some(link) = Self::living_link(this, host)
            && this.has_connections("entity_assigned")
        {
            let entity = host.entity_object(link.entity)?;
            host.callback(|| this.clone().emit_signal("entity_assigned", &[entity]));
        }
        Ok(())
    }
}
