//! When a node's entity is spawned and despawned.

use godot::classes::object::ConnectFlags;
use godot::prelude::*;

use super::KitEntity2D;
use super::link::{Nodes, Stay};
use crate::pool;
use crate::runtime::{Misuse, OrReport, direct, streamed};
use crate::world::KitWorld2D;
use crate::world::hosting::{Blueprint, DespawnReason, Host, family};

impl KitEntity2D {
    /// Gives a node that has entered the tree or left its pool its entity: the one it had, or a new one.
    pub(super) fn arrive(this: &Gd<Self>) {
        let is_due = this.is_instance_valid()
            && !this.bind().stay.borrow().has_arrived
            && this.is_inside_tree()
            && !godot::init::is_editor_hint()
            && !pool::is_within_idle(&this.clone().upcast());
        if is_due {
            this.bind().stay.borrow_mut().has_arrived = true;
            Self::try_arrive(this).or_report("KitEntity2D");
            if this.is_instance_valid() {
                let is_streamed = streamed::notice(&this.clone().upcast());
                this.bind().stay.borrow_mut().is_streamed = is_streamed;
            }
        }
    }

    /// Like [`arrive`](Self::arrive), once the rest of its scene is in the tree too.
    pub(super) fn settle(this: &Gd<Self>) {
        Self::arrive(this);
        if let Some((host, _)) = Self::link(this) {
            Self::try_references(this, &host);
        }
    }

    /// A pool wakes the last node of a scene first. But the spawn order must be that of a new instance,
    /// or a game would play differently by whether a node was reused.
    pub(super) fn arrive_in_tree_order(this: &Gd<Self>) {
        if this.bind().stay.borrow().has_arrived {
            return;
        }
        let mut line =
            std::iter::successors(Some(this.clone().upcast()), |it: &Gd<Node>| it.get_parent());
        let root = line
            .find(|it| pool::origin(it).is_some())
            .map(|it| it.instance_id());
        let mut waiting = Vec::from_iter(root.filter(|it| *it != this.instance_id()));
        while let Some(id) = waiting.pop() {
            if let Ok(node) = Gd::<Node>::try_from_instance_id(id) {
                let first = waiting.len();
                waiting.extend(node.get_children().iter_shared().map(|it| it.instance_id()));
                waiting[first..].reverse();
                node.try_cast().iter().for_each(Self::arrive);
            }
        }
    }

    fn try_arrive(this: &Gd<Self>) -> Result<(), Misuse> {
        // A pool wakes children first, and outside a world they are ready first.
        if let Some(base) = Self::node_above(this) {
            Self::arrive(&base);
        }
        if !this.is_instance_valid() || !this.is_inside_tree() {
            return Ok(());
        }
        let host = KitWorld2D::host_around(&this.clone().upcast())?;
        let is_back = Self::home(this).is_some() && Nodes::of(&host).journal.holds_spawns.get();
        if is_back {
            return Ok(());
        } else if Self::living_link(this, &host).is_some() {
            return host.changing(|| {
                Self::nest(this, &host, true)?;
                Self::move_entity(this, &host);
                Self::apply_process_mode(this);
                host.move_nodes()
            });
        }
        if this
            .bind()
            .stay
            .borrow()
            .world
            .is_some_and(|it| it != host.id)
        {
            Self::end_stay(this);
        }
        match this.is_instance_valid() && this.is_inside_tree() {
            true => host.changing(|| Self::spawn(this, &host)),
            false => Ok(()),
        }
    }

    fn spawn(this: &Gd<Self>, host: &Host) -> Result<(), Misuse> {
        let items = this.bind().blueprint_items();
        let blueprint = host.callback(|| Blueprint::of(items))?;
        let (parent, place) = Self::first_place(this, host);
        let (entity, entities) = family::spawn_placed(host, &blueprint, parent, place)?;
        if !this.is_instance_valid() {
            return host.discard(entity);
        }
        (host.world()?).set_name(entity, &this.get_name().to_string())?;
        let is_rehearsal = pool::is_within_prewarmed(&this.clone().upcast());
        if !is_rehearsal && Self::home(this).is_none() {
            Nodes::of(host).journal.note_added(this.instance_id());
        }
        Self::link_to(this, host, entity)?;
        this.bind().stay.borrow_mut().is_rehearsal = is_rehearsal;
        Self::nest(this, host, true)?;
        Self::apply_process_mode(this);
        Self::apply_assigned(this, host);
        if is_rehearsal {
            return host.attach_scripts(&entities).map(drop);
        }
        host.start_scripts(&entities)?;
        Self::announce_entity(this, host)
    }

    pub(super) fn on_exit(this: &Gd<Self>) {
        let Some(host) = Self::home(this) else {
            return Self::end_stay(this);
        };
        Self::note_path(this, &host);
        this.bind().stay.borrow_mut().has_arrived = false;
        // A level that is being freed may still save its streamer, in `_exit_tree`.
        let is_going = !this.bind().stay.borrow().is_streamed && !Self::is_staying(this);
        if this.bind().stay.borrow().is_being_freed || is_going {
            return Self::end_stay(this);
        }
        Self::leave_holder(this, &host);
        // Only then is it known whether the world has left too.
        let after_exit = Callable::from_object_method(this, "_kit_after_exit");
        if !this.is_connected("tree_exited", &after_exit) {
            (this.clone()).connect_flags("tree_exited", &after_exit, ConnectFlags::ONE_SHOT);
        }
    }

    /// Takes the entity out of the game, if its node has left a world that goes on.
    pub(super) fn after_exit(this: &Gd<Self>) {
        let Some((host, link)) = Self::link(this).filter(|_| !this.is_inside_tree()) else {
            return;
        };
        if !host.node().is_some_and(|world| world.is_inside_tree()) {
            return;
        }
        let base = link.base.and_then(|(base, _)| Self::with_id(base));
        let withdraw = || {
            Self::switch(this, &host, false)?;
            match base.is_some_and(|base| !base.is_ancestor_of(this)) {
                true => Self::detach(this, &host),
                false => Ok(()),
            }
        };
        host.changing(withdraw).or_report("KitEntity2D");
    }

    pub(super) fn on_free(this: &Gd<Self>) {
        // Its `_exit_tree` is still to come, and may read the entity.
        match this.is_inside_tree() {
            true => this.bind().stay.borrow_mut().is_being_freed = true,
            false => Self::end_stay(this),
        }
    }

    /// Despawns its entity and forgets the world.
    pub(super) fn end_stay(this: &Gd<Self>) {
        if let Some(host) = Self::home(this) {
            if Self::living_link(this, &host).is_some() {
                Self::note_gone(this, &host);
            }
            (Nodes::of(&host).members.borrow_mut()).remove(&this.instance_id());
            Self::give_up_entity(this, &host, DespawnReason::NodeFreed).or_report("KitEntity2D");
        }
        if this.is_instance_valid() {
            this.bind().link.set(None);
            this.bind().stay.replace(Stay::default());
        }
    }

    /// Despawns its entity. The node stays, and does not emit `despawned`.
    pub(super) fn give_up_entity(
        this: &Gd<Self>,
        host: &Host,
        reason: DespawnReason,
    ) -> Result<(), Misuse> {
        let (is_rehearsal, node) = (this.bind().stay.borrow().is_rehearsal, this.instance_id());
        let Some(link) = Self::living_link(this, host) else {
            Self::unlink(this, host);
            return Ok(());
        };
        if is_rehearsal {
            Self::unlink(this, host);
            return host.discard(link.entity);
        }
        // Its last contacts still reach its signals, and `_on_destroy` still finds it.
        let removed = host.despawning_for(reason, || host.remove(link.entity.transform()));
        let is_still_its =
            |it: &Gd<Self>| it.bind().link.get().map(|it| it.entity) == Some(link.entity);
        if let Some(this) = Self::with_id(node).filter(is_still_its) {
            Self::unlink(&this, host);
        }
        removed
    }

    /// Acts on a despawn of its entity.
    pub(super) fn on_despawn(host: &Host, node: InstanceId, reason: DespawnReason) {
        let Some(mut this) = Self::with_id(node) else {
            return;
        };
        let Some(link) = Self::unlink(&this, host) else {
            return;
        };
        if reason == DespawnReason::WorldFreed {
            return;
        } else if reason != DespawnReason::Load {
            Self::note_gone(&this, host);
        }
        let is_leaving = |it: ferrokit_world::Entity| host.is_staying(it.transform()) != Ok(true);
        // The node of its base decides what becomes of both, which may be a pool's to keep.
        let goes_with_base = link.base.is_some_and(|(_, base)| is_leaving(base));
        let is_given_up = !Nodes::of(host).members.borrow().contains(&node);
        if reason == DespawnReason::Load
            || is_given_up
            || (goes_with_base && reason == DespawnReason::NodeFreed)
        {
            return;
        }
        this.emit_signal("despawned", &[]);
        if !goes_with_base {
            Self::dismiss(&this);
        }
    }

    /// Frees or releases a node whose entity is gone, if that is its setting.
    pub(super) fn dismiss(this: &Gd<Self>) {
        if this.is_instance_valid() && this.bind().free_on_despawn {
            let mut node = this.clone().upcast::<Node>();
            let may_return = |host: std::rc::Rc<Host>| {
                Nodes::of(&host).journal.takes_dismissed(node.instance_id())
            };
            if !Self::home(this).is_some_and(may_return) && !pool::take_back(&node) {
                node.queue_free();
            }
        }
    }

    /// Whether it is there, and neither it nor an ancestor is about to be freed.
    pub(super) fn is_staying(this: &Gd<Self>) -> bool {
        let first = this.is_instance_valid().then(|| this.clone().upcast());
        let mut line = std::iter::successors(first, |it: &Gd<Node>| it.get_parent());
        this.is_instance_valid() && line.all(|it| direct::is_staying(&it))
    }

    /// The world in which it has or has had an entity.
    pub(super) fn home(this: &Gd<Self>) -> Option<std::rc::Rc<Host>> {
        let world = this
            .is_instance_valid()
            .then(|| this.bind().stay.borrow().world)??;
        Host::find(world).ok()
    }

    /// Its prefab, and then its own components.
    fn blueprint_items(&self) -> Vec<Variant> {
        let components = self.components.objects().map(|it| it.to_variant());
        let prefab = self.prefab.iter().map(ToGodot::to_variant);
        prefab.chain(components).collect()
    }
}
