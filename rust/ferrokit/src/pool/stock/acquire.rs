//! Handing nodes out, and making new ones.

use std::rc::Rc;

use godot::prelude::*;

use super::{Detour, Stock, release_if_in_use};
use crate::pool::collider::flushed_ticks;
use crate::pool::member::{Member, State};
use crate::pool::roster::Queue;
use crate::pool::settings::Overflow;
use crate::pool::{direct, live, placement, prewarm, tweens};
use crate::runtime::Misuse;

/// What the game does to a node between its reset and its hooks.
#[derive(Clone, Copy)]
pub(in crate::pool) enum SetUp<'a> {
    Properties(&'a AnyDictionary),
    Call(&'a Callable),
}

impl SetUp<'_> {
    fn apply(self, root: &Gd<Node>) -> Option<()> {
        match self {
            Self::Properties(properties) => {
                (properties.iter_shared()).try_for_each(|(name, value)| {
                    direct::set(root, &StringName::from(&name.stringify()), &value)
                })
            }
            Self::Call(callable) => live(root).map(|root| drop(callable.call(vslice![root]))),
        }
    }
}

impl Stock {
    /// Gives `None` when the pool is full and refuses, or when a script freed the node on its way.
    pub fn acquire(
        self: &Rc<Self>,
        parent: Option<&Gd<Node>>,
        set_up: Option<SetUp>,
    ) -> Result<Option<Gd<Node>>, Misuse> {
        let container = self.require_container(parent)?;
        if let Some(SetUp::Properties(properties)) = set_up {
            self.check_properties(properties)?;
        }
        if !self.make_room() {
            self.misses.update(|misses| misses + 1);
            return Ok(None);
        }
        let reused = self.reuse(&container)?;
        let is_reused = reused.is_some();
        let member = match reused {
            Some(member) => member,
            None => self.make_new(&container)?,
        };
        if is_reused {
            member.subtree.wake();
        }
        if let Some(set_up) = set_up {
            set_up.apply(&member.root);
            member.subtree.teleport();
        }
        self.settle_later(&member);
        self.announce_acquired(&member);
        Ok(live(&member.root))
    }

    /// An idle member that has been reset, and is still asleep.
    fn reuse(&self, container: &Gd<Node>) -> Result<Option<Rc<Member>>, Misuse> {
        self.end_rests();
        while let Some((member, is_last)) = self.next_idle(container) {
            if !tweens::end_now(&member) {
                break;
            } else if !member.is_listed_idle() {
                // A script that the search for tweens has run may have taken it.
                continue;
            }
            if self.is_reusable(&member) && member.subtree.is_whole() {
                self.admit(&member, container)?;
                self.prefetch_next(Queue::Idle);
                member.subtree.parts().iter().for_each(|part| part.unsync());
                if member.subtree.reset().is_some() {
                    if !is_last {
                        member.subtree.move_last();
                    }
                    return Ok(Some(member));
                }
                member.state.set(State::Idle);
            }
            self.discard(&member);
        }
        Ok(None)
    }

    fn make_new(self: &Rc<Self>, container: &Gd<Node>) -> Result<Rc<Member>, Misuse> {
        let member = self.instantiate()?;
        self.misses.update(|misses| misses + 1);
        prewarm::fill(self);
        self.admit(&member, container)?;
        self.capture(&member);
        member.subtree.parts().iter().for_each(|part| part.unsync());
        Ok(member)
    }

    /// Makes the member an active one, under `container`.
    fn admit(&self, member: &Rc<Member>, container: &Gd<Node>) -> Result<(), Misuse> {
        member.state.set(State::Arriving { is_unwanted: false });
        member.echoes_until.set(None);
        member.awaits_deferred_calls.set(false);
        self.list(member, Queue::Active);
        if direct::parent(&member.root) == Some(container.instance_id_unchecked()) {
            return Ok(());
        }
        self.place(member, container);
        if live(&member.root).is_some_and(|root| root.get_parent().is_none()) {
            self.discard(member);
            return Err(Misuse::new(
                "neither the container nor the pool can take a child at this moment",
                "Acquire the node with call_deferred",
            ));
        }
        Ok(())
    }

    /// Makes one idle node, unless the container cannot take children yet.
    pub fn add_idle(self: &Rc<Self>) -> Result<bool, Misuse> {
        let Some(container) = self
            .container()
            .filter(|container| container.is_node_ready())
        else {
            return Ok(false);
        };
        let member = self.instantiate()?;
        self.list(&member, Queue::Active);
        member.is_prewarming.set(true);
        let is_attached = placement::attach(&member.root, &container);
        member.is_prewarming.set(false);
        if !is_attached {
            self.discard(&member);
            return Err(cannot_be_kept());
        }
        self.capture(&member);
        self.put_away(&member, false);
        match member.ticket.get() {
            None if self.is_open() && self.total() < self.settings.get().limit() => {
                Err(cannot_be_kept())
            }
            _ => Ok(true),
        }
    }

    fn require_container(&self, parent: Option<&Gd<Node>>) -> Result<Gd<Node>, Misuse> {
        if !self.is_open() {
            return Err(Misuse::new(
                "the pool has been unregistered",
                "Get a new one with Pools.get_pool",
            ));
        }
        parent
            .map_or_else(|| self.container(), live)
            .ok_or_else(|| {
                Misuse::new(
                    "neither the pool nor its container is in the tree",
                    "Add the pool to the tree first",
                )
            })
    }

    pub fn require_scene(&self) -> Result<Gd<PackedScene>, Misuse> {
        let scene = self.scene.borrow().clone();
        scene
            .filter(|scene| scene.can_instantiate())
            .ok_or_else(|| {
                Misuse::new(
                    "the pool's scene is missing or empty",
                    "Set scene to a saved or packed scene",
                )
            })
    }

    fn new_root(&self) -> Result<(Gd<Node>, Gd<PackedScene>), Misuse> {
        let scene = self.require_scene()?;
        let root = scene.instantiate().ok_or_else(|| {
            Misuse::new(
                format!("the scene \"{}\" cannot be instantiated", scene.get_path()),
                "Open it in the editor to see what is broken",
            )
        })?;
        Ok((root, scene))
    }

    fn instantiate(self: &Rc<Self>) -> Result<Rc<Member>, Misuse> {
        let (root, scene) = self.new_root()?;
        Ok(Member::enrol(
            root,
            scene,
            self,
            self.settings.get().reset_mode,
        ))
    }

    /// Checks against a node of the pool, or against a throwaway instance if there is none.
    fn check_properties(&self, properties: &AnyDictionary) -> Result<(), Misuse> {
        let sample = [Queue::Idle, Queue::Resting, Queue::Active]
            .into_iter()
            .filter_map(|queue| self.roster.borrow().oldest(queue))
            .filter(|member| self.is_for(&member.scene))
            .find_map(|member| member.subtree.parts().first().cloned());
        let (layout, node) = match &sample {
            Some(root) => (root.layout.clone(), root.node.clone()),
            None => {
                let (root, _) = self.new_root()?;
                (self.layouts.of(&root), root)
            }
        };
        let known = layout.properties(&node);
        if sample.is_none() {
            node.free();
        }
        (properties.iter_shared()).try_for_each(|(name, value)| known.check(&name, &value))
    }

    /// Applies the overflow policy, and tells whether another node may become active.
    fn make_room(&self) -> bool {
        let settings = self.settings.get();
        let excess = (self.active_count() + 1).saturating_sub(settings.limit());
        match settings.overflow {
            Overflow::Grow => true,
            Overflow::Refuse => excess == 0,
            Overflow::RecycleOldest => {
                for _ in 0..excess {
                    let oldest = self.roster.borrow().oldest(Queue::Active);
                    oldest.iter().for_each(release_if_in_use);
                }
                true
            }
        }
    }

    /// Lists as idle the released members whose last use has died away.
    fn end_rests(&self) {
        let oldest = |queue| self.roster.borrow().oldest(queue);
        // A pool that has all the nodes that it may have does not wait for deferred calls.
        let is_short =
            || oldest(Queue::Idle).is_none() && self.total() >= self.settings.get().limit();
        while let Some(member) = oldest(Queue::Resting)
            && (member.echoes_until.get()).is_none_or(|tick| tick <= flushed_ticks())
            && (!member.awaits_deferred_calls.get() || is_short())
        {
            match member.state.get() {
                State::Idle => self.list(&member, Queue::Idle),
                State::Lingering if oldest(Queue::Idle).is_none() => self.finish_lingering(&member),
                _ => break,
            }
        }
    }

    /// The node that has been idle the longest, so that stale references stay harmless the longest,
    /// or else a `Control` that need not be moved last, which is then said.
    fn next_idle(&self, container: &Gd<Node>) -> Option<(Rc<Member>, bool)> {
        let oldest = self.roster.borrow().oldest(Queue::Idle)?;
        let in_place = oldest
            .subtree
            .is_control()
            .then(|| self.next_in_tail(container));
        Some(
            in_place
                .flatten()
                .map_or((oldest, false), |member| (member, true)),
        )
    }

    fn place(&self, member: &Member, container: &Gd<Node>) -> Option<()> {
        let may_be_busy = live(container)?.is_inside_tree() && !container.is_node_ready();
        let host = live(&self.node).filter(|host| host.is_inside_tree() && host != container);
        if (may_be_busy && host.is_some()) || !placement::attach(&member.root, container) {
            let container = live(container).filter(|container| container.is_inside_tree())?;
            let stand_in = placement::stand_in_for(&container, &mut live(&host?)?);
            if stand_in.get_parent().is_none() {
                stand_in.free();
                return None;
            }
            placement::attach(&member.root, &stand_in);
            self.detours.borrow_mut().push(Detour {
                stand_in,
                container,
            });
        }
        Some(())
    }

    fn announce_acquired(&self, member: &Rc<Member>) {
        let arrival = member.state.replace(State::Active);
        let this_use = member.ticket.get();
        // Children come first, as with `_ready`.
        for part in member.subtree.parts().iter().rev() {
            for hook in &part.layout.acquire_hooks {
                if let Some(mut node) = live(&part.node) {
                    node.call(hook, &[]);
                }
                if member.ticket.get() != this_use {
                    return;
                }
            }
        }
        self.emit(&self.acquired, member);
        if arrival == (State::Arriving { is_unwanted: true }) && member.ticket.get() == this_use {
            release_if_in_use(member);
        }
    }
}

fn cannot_be_kept() -> Misuse {
    Misuse::new(
        "a new node was freed, whole or in part, before it could be kept",
        "Do not free the scene's nodes in _ready",
    )
}
