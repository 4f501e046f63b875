//! What becomes of nodes and their entities in saves, loads and restores.

use ferrokit_world::{Entity, Uuid};
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::KitEntity2D;
use super::link::Nodes;
use crate::pool;
use crate::runtime::Misuse;
use crate::world::KitWorld2D;
use crate::world::hosting::{DespawnReason, Host};
use crate::world::mark::Mark;

/// The way from the world to the node of each entity, where that finds the same node in another run.
pub fn paths(host: &Host) -> FxHashMap<Entity, String> {
    let path = |node: &Gd<KitEntity2D>| {
        Some((
            KitEntity2D::living_link(node, host)?.entity,
            KitEntity2D::path(node, host)?,
        ))
    };
    Nodes::list(host).iter().filter_map(path).collect()
}

/// The paths of the nodes whose entities are gone, which a load must not find in a fresh level.
pub fn despawned_paths(host: &Host) -> Vec<String> {
    Vec::from_iter(Nodes::of(host).despawned.borrow().iter().cloned())
}

/// Gives each node the entity that it had at the time of the snapshot, if any.
pub fn follow_restore(host: &Host) -> Result<(), Misuse> {
    let (nodes, mut assigned) = (Nodes::list(host), Vec::new());
    for node in &nodes {
        if let Some(link) = KitEntity2D::living_link(node, host) {
            host.world()?.track_moves(link.entity)?;
            continue;
        }
        KitEntity2D::unlink(node, host);
        if !KitEntity2D::is_staying(node) {
            // It would take the entity along.
            continue;
        }
        let uuids = node.bind().stay.borrow().uuids.clone();
        let find = |uuid: &Uuid| host.world().ok()?.find_by_uuid(*uuid);
        let mut found = uuids.iter().rev().filter_map(find);
        if let Some(entity) = found.find(|it| host.nodes.find(*it).is_none()) {
            KitEntity2D::link_to(node, host, entity)?;
            assigned.push(node);
        }
    }
    for node in nodes.iter().filter(|_| !assigned.is_empty()) {
        KitEntity2D::nest(node, host, false)?;
    }
    for node in &nodes {
        KitEntity2D::note_saved_switch(node, host)?;
        KitEntity2D::follow_entity(node, host, !assigned.is_empty())?;
    }
    (assigned.into_iter()).try_for_each(|it| KitEntity2D::announce_entity(it, host))
}

/// The nodes that a load concerns.
pub struct Load {
    /// Those that get an entity, each with its index in the scene.
    heirs: Vec<(usize, Gd<KitEntity2D>)>,
    /// Those whose entities had been despawned when it was saved.
    gone: Vec<Gd<KitEntity2D>>,
    /// Those that it does not mention, but whose entities' parents it replaces.
    orphans: Vec<Gd<KitEntity2D>>,
}

impl Load {
    /// Despawns the entities of the nodes that the scene has something to say about. It takes the
    /// UUID and the node of each of the scene's entities, and the scene's despawned nodes.
    pub fn begin<'a>(
        host: &Host,
        saved: impl Iterator<Item = (Option<Uuid>, Option<&'a NodePath>)> + Clone,
        despawned: &[NodePath],
    ) -> Result<Self, Misuse> {
        let by_uuid = saved.clone().enumerate().filter_map(|(index, (uuid, _))| {
            let entity = host.world().ok()?.find_by_uuid(uuid?)?;
            Some((index, KitEntity2D::of(host, entity)?))
        });
        let by_path = (saved.enumerate())
            .filter_map(|(index, (_, path))| Some((index, node_at(host, path?)?)));
        let (mut entities, mut taken) = (FxHashSet::default(), FxHashSet::default());
        let heirs = Vec::from_iter(by_uuid.chain(by_path).filter(|(index, node)| {
            !entities.contains(index) && taken.insert(node.instance_id()) && entities.insert(*index)
        }));
        let gone = despawned.iter().filter_map(|path| node_at(host, path));
        let gone = Vec::from_iter(gone.filter(|it| taken.insert(it.instance_id())));

        let is_kept = |node: &Gd<KitEntity2D>| !taken.contains(&node.instance_id());
        let loses_parent = |node: &Gd<KitEntity2D>| {
            let entity = KitEntity2D::living_link(node, host).map(|it| it.entity);
            let parent = entity.and_then(|it| host.world().ok()?.parent(it).ok()?);
            parent.is_some_and(|it| !KitEntity2D::of(host, it).is_some_and(|it| is_kept(&it)))
        };
        let mut orphans = Nodes::list(host);
        orphans.retain(|it| is_kept(it) && loses_parent(it));
        (orphans.iter()).try_for_each(|it| KitEntity2D::detach(it, host))?;
        for node in heirs.iter().map(|it| &it.1).chain(&gone) {
            if node.is_instance_valid() {
                KitEntity2D::give_up_entity(node, host, DespawnReason::Load)?;
            }
        }
        let paths = despawned.iter().filter(|path| {
            node_at(host, path).is_none_or(|it| KitEntity2D::living_link(&it, host).is_none())
        });
        let paths = Vec::from_iter(paths.map(NodePath::to_string));
        Nodes::of(host).despawned.borrow_mut().extend(paths);
        Ok(Self {
            heirs,
            gone,
            orphans,
        })
    }

    /// Like [`begin`](Self::begin), for a part that is added to the world, of which these nodes get
    /// the entities with these indices.
    pub fn of_part(
        host: &Host,
        heirs: Vec<(usize, Gd<KitEntity2D>)>,
        gone: Vec<Gd<KitEntity2D>>,
    ) -> Result<Self, Misuse> {
        let named = Vec::from_iter(heirs.iter().map(|it| &it.1).chain(&gone).cloned());
        let ids = FxHashSet::from_iter(named.iter().map(Gd::instance_id_unchecked));
        let nested = named
            .iter()
            .flat_map(|it| Nodes::nested_in(host, it.instance_id_unchecked()));
        let orphans = Vec::from_iter(nested.filter(|it| !ids.contains(&it.instance_id())));
        (orphans.iter()).try_for_each(|it| KitEntity2D::detach(it, host))?;
        for node in named.iter().filter(|it| it.is_instance_valid()) {
            KitEntity2D::give_up_entity(node, host, DespawnReason::Load)?;
        }
        Ok(Self {
            heirs,
            gone,
            orphans,
        })
    }

    /// Links the nodes to the scene's entities, and moves them there. Unless the scene `has_parents`,
    /// those follow from how the nodes are nested.
    pub fn hand_over(
        &mut self,
        host: &Host,
        entities: &[Entity],
        has_parents: bool,
    ) -> Result<(), Misuse> {
        self.heirs.retain(|(_, node)| {
            let is_home = KitEntity2D::home(node).is_some_and(|it| it.id == host.id);
            (is_home || belongs_to(node, host))
                && KitEntity2D::is_staying(node)
                && KitEntity2D::living_link(node, host).is_none()
        });
        for (index, node) in &self.heirs {
            KitEntity2D::link_to(node, host, entities[*index])?;
        }
        self.heirs.sort_by_key(|(index, _)| *index);
        for (index, node) in &self.heirs {
            KitEntity2D::nest(node, host, false)?;
            KitEntity2D::note_saved_switch(node, host)?;
            KitEntity2D::adopt_switch(node, host)?;
            let base = KitEntity2D::living_link(node, host).and_then(|it| it.base);
            if let Some((_, base)) = base.filter(|_| !has_parents) {
                host.world()?.set_parent(entities[*index], Some(base))?;
            }
        }
        for (_, node) in &self.heirs {
            KitEntity2D::follow_entity(node, host, true)?;
            // A node that was nested before its base has yet to get that one's colour.
            KitEntity2D::apply_tints(node);
        }
        self.orphans.iter().for_each(KitEntity2D::nest_again);
        host.move_nodes()
    }

    /// Ends a load that has replaced the world's entities.
    pub fn finish(self, host: &Host) -> Result<(), Misuse> {
        Nodes::of(host).last_load.set(Some(Mark::now()));
        self.announce(host)
    }

    /// Tells the nodes, once the scripts of the entities have started.
    pub fn announce(self, host: &Host) -> Result<(), Misuse> {
        self.gone.iter().for_each(KitEntity2D::dismiss);
        (self.heirs.iter()).try_for_each(|(_, node)| KitEntity2D::announce_entity(node, host))
    }
}

fn node_at(host: &Host, path: &NodePath) -> Option<Gd<KitEntity2D>> {
    let world = host.node().filter(|world| world.is_inside_tree())?;
    let node = world.get_node_or_null(path)?.try_cast().ok()?;
    belongs_to(&node, host).then_some(node)
}

/// Whether a node is in use, and its entities go into this world.
fn belongs_to(node: &Gd<KitEntity2D>, host: &Host) -> bool {
    let around = || KitWorld2D::host_around(&node.clone().upcast()).ok();
    KitEntity2D::is_staying(node)
        && node.is_inside_tree()
        && !pool::is_within_idle(&node.clone().upcast())
        && (KitEntity2D::home(node).or_else(around)).is_some_and(|own| own.id == host.id)
}

impl KitEntity2D {
    fn path(this: &Gd<Self>, host: &Host) -> Option<String> {
        let world = host.node()?;
        if !world.is_inside_tree() || !this.is_inside_tree() {
            return this.bind().stay.borrow().last_path.clone();
        }
        // Godot numbers the nodes that it names, in whatever order they come.
        Some(world.get_path_to(this).to_string()).filter(|path| !path.contains('@'))
    }

    /// Remembers where a node is that is about to leave the tree.
    pub(super) fn note_path(this: &Gd<Self>, host: &Host) {
        let path = Self::path(this, host);
        this.bind().stay.borrow_mut().last_path = path;
    }

    /// A pool's nodes come and go by the thousand, and no level starts with them. A streamer keeps
    /// track of its own.
    pub(super) fn note_gone(this: &Gd<Self>, host: &Host) {
        let is_streamed = this.bind().stay.borrow().is_streamed;
        if !is_streamed && !pool::is_within_pooled(&this.clone().upcast()) {
            let path = Self::path(this, host);
            Nodes::of(host).despawned.borrow_mut().extend(path);
        }
    }

    pub(super) fn note_present(this: &Gd<Self>, host: &Host) {
        let nodes = Nodes::of(host);
        let mut despawned = nodes.despawned.borrow_mut();
        if !despawned.is_empty()
            && let Some(path) = Self::path(this, host)
        {
            despawned.remove(&path);
        }
    }
}
