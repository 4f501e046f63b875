//! Passes a node's `process_mode`, `visible` and `modulate` on to its entity.

use godot::classes::node::ProcessMode;
use godot::prelude::*;

use super::KitEntity2D;
use super::link::Nodes;
use crate::runtime::{Misuse, OrReport, direct};
use crate::world::hosting::Host;
use crate::world::hosting::value::from_color;

/// For a world that was enabled again. Meanwhile no node was told when it was disabled on its own.
pub fn follow_process_modes(host: &Host) {
    Nodes::list(host)
        .iter()
        .for_each(KitEntity2D::apply_process_mode);
}

/// Whether an entity is disabled on its node's behalf, and not by the game.
pub fn is_switched_off(host: &Host, entity: ferrokit_world::Entity) -> bool {
    let link = KitEntity2D::of(host, entity).and_then(|it| KitEntity2D::living_link(&it, host));
    link.is_some_and(|it| it.is_switched_off)
}

impl KitEntity2D {
    pub(super) fn apply_process_mode(this: &Gd<Self>) {
        if let Some((host, _)) = Self::link(this).filter(|_| this.is_inside_tree()) {
            let is_on = !Self::is_disabled(this, &host) && !this.bind().stay.borrow().is_rehearsal;
            Self::change_link(this, |it| it.is_switched_off |= it.came_disabled && !is_on);
            Self::switch(this, &host, is_on).or_report("KitEntity2D.process_mode");
        }
    }

    /// Whether it is disabled, other than along with its world, which only stops stepping then.
    fn is_disabled(this: &Gd<Self>, host: &Host) -> bool {
        let mut line =
            std::iter::successors(Some(this.clone().upcast()), |it: &Gd<Node>| it.get_parent());
        let owner = line.find(|it| it.get_process_mode() != ProcessMode::INHERIT);
        let holds_world = |node: &Gd<Node>| {
            (host.node()).is_some_and(|it| {
                it.instance_id() == node.instance_id() || node.is_ancestor_of(&it)
            })
        };
        owner.is_some_and(|it| it.get_process_mode() == ProcessMode::DISABLED && !holds_world(&it))
    }

    /// Disables the entity, or takes that back. One that the game has disabled stays so.
    pub(super) fn switch(this: &Gd<Self>, host: &Host, is_on: bool) -> Result<(), Misuse> {
        let Some(link) = Self::living_link(this, host) else {
            return Ok(());
        };
        let is_due = match is_on {
            true => link.is_switched_off,
            false => host.world()?.is_enabled(link.entity)?,
        };
        if is_due {
            Self::change_link(this, |it| {
                (it.is_switched_off, it.came_disabled) = (!is_on, false)
            });
            host.set_enabled(link.entity, is_on)?;
        }
        Ok(())
    }

    /// Lets the node enable a disabled entity from a save or a snapshot, once it has been disabled itself.
    pub(super) fn note_saved_switch(this: &Gd<Self>, host: &Host) -> Result<(), Misuse> {
        if let Some(link) = Self::living_link(this, host) {
            let is_enabled = host.world()?.is_enabled(link.entity)?;
            Self::change_link(this, |it| it.came_disabled = !is_enabled);
        }
        Ok(())
    }

    /// Like [`apply_process_mode`](Self::apply_process_mode), for an entity that may have been saved
    /// while its node had it disabled.
    pub(super) fn adopt_switch(this: &Gd<Self>, host: &Host) -> Result<(), Misuse> {
        if this.is_inside_tree() && !Self::is_disabled(this, host) {
            return Ok(());
        }
        Self::switch(this, host, false)?;
        Self::change_link(this, |it| it.is_switched_off = true);
        Ok(())
    }

    pub(super) fn has_new_modulate(this: &Gd<Self>) -> bool {
        let link = this.bind().link.get();
        link.is_some_and(|it| direct::modulate_2d(this).is_some_and(|now| now != it.modulate))
    }

    /// Gives the entity the node's colour, with those of the nodes above it up to the world.
    pub(super) fn apply_tint(this: &Gd<Self>) {
        let Some((host, link)) = Self::link(this).filter(|_| this.is_inside_tree()) else {
            return;
        };
        let (nodes, modulate) = (Nodes::of(&host), this.get_modulate());
        let held = link.holder.and_then(|it| nodes.holders.tint(it));
        let base = link
            .base
            .and_then(|(base, _)| Self::with_id(base)?.bind().link.get());
        let tint =
            modulate * held.unwrap_or(Color::WHITE) * base.map_or(Color::WHITE, |it| it.tint);
        Self::change_link(this, |it| (it.modulate, it.tint) = (modulate, tint));
        let is_visible = this.is_visible_in_tree();
        let set = || {
            Ok::<_, Misuse>(
                host.world()?
                    .set_tint(link.entity, is_visible, from_color(tint))?,
            )
        };
        set().or_report("KitEntity2D.modulate");
    }

    /// Like [`apply_tint`](Self::apply_tint), also for the nodes that are nested in it.
    pub(super) fn apply_tints(this: &Gd<Self>) {
        let Some((host, _)) = Self::link(this) else {
            return;
        };
        let mut waiting = vec![this.clone()];
        while let Some(node) = waiting.pop() {
            Self::apply_tint(&node);
            waiting.extend(Nodes::nested_in(&host, node.instance_id()));
        }
    }
}
