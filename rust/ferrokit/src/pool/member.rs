//! One pooled instance: its state, and the steps that act on its whole subtree.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::{Rc, Weak};
use std::task::Poll;

use godot::classes::Control;
use godot::prelude::*;

use super::countdown::Countdown;
use super::layout::Layouts;
use super::part::Part;
use super::roster::Ticket;
use super::settings::ResetMode;
use super::stock::{self, Stock};
use super::tweens::UniqueName;
use super::{live, placement};
use crate::coroutine;
use crate::runtime::exit::{self, ExitStage};
use crate::runtime::{Misuse, frame, require_main_thread};

/// The engine frees the locals of a stopped coroutine only along with their node. At this many, a
/// node is replaced, which keeps the memory flat at the price of a rare instantiation.
const MAX_HELD_STATES: usize = 64;

/// Counting those states takes a walk through the subtree, so only one release in so many does it.
const WEAR_CHECK_INTERVAL: u32 = 16;

thread_local! {
    /// The members of all pools, by their roots.
    static MEMBERS: RefCell<HashMap<InstanceId, Rc<Member>>> = {
        exit::at_exit(ExitStage::BeforeUnload, || drop(MEMBERS.take()));
        RefCell::default()
    };
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    /// Being made or reset. A release that comes now is carried out afterwards.
    Arriving {
        is_unwanted: bool,
    },
    Active,
    /// Being put away. A release that comes now was set off by this one.
    Leaving,
    /// Released during a physics callback, and still in its physics space.
    Lingering,
    Idle,
}

pub(super) struct Member {
    pub root: Gd<Node>,
    pub scene: Gd<PackedScene>,
    pub stock: Weak<Stock>,
    pub reset_mode: ResetMode,
    pub name: UniqueName,
    pub state: Cell<State>,
    pub ticket: Cell<Option<Ticket>>,
    pub countdown: Cell<Countdown>,
    /// The last tick whose physics callbacks can still speak of the previous use.
    pub echoes_until: Cell<Option<i64>>,
    /// Whether it is on its stock's list for the end of the frame.
    pub is_unsettled: Cell<bool>,
    /// A node of the scene is gone, so no reset can make this instance whole.
    is_spoiled: Cell<bool>,
    /// It holds so many stopped coroutines that freeing it is worth a new instance.
    is_worn_out: Cell<bool>,
    releases: Cell<u32>,
    control: Option<Gd<Control>>,
    /// In tree order.
    parts: RefCell<Rc<[Rc<Part>]>>,
}

/// Lives in a connection of a member's root, and so is dropped when the root is freed.
struct DeathWatch(InstanceId);

impl Drop for DeathWatch {
    fn drop(&mut self) {
        if require_main_thread().is_ok()
            && let Some(member) = MEMBERS.with_borrow_mut(|members| members.remove(&self.0))
        {
            if let Some(stock) = member.stock.upgrade() {
                stock.unlist(&member);
            }
            // What the member holds is let go of later, outside of the node's destructor.
            frame::poll_each_frame(move || {
                let _held = &member;
                Poll::Ready(())
            });
        }
    }
}

impl Member {
    pub fn enrol(
        mut root: Gd<Node>,
        scene: Gd<PackedScene>,
        stock: &Rc<Stock>,
        reset_mode: ResetMode,
    ) -> Rc<Self> {
        let id = root.instance_id();
        let watch = DeathWatch(id);
        let holder = Callable::from_sync_fn("ferrokit_pool", move |_| {
            let _held = &watch;
        });
        root.connect("script_changed", &holder);
        let member = Rc::new(Self {
            name: UniqueName::give(&mut root),
            control: root.clone().try_cast().ok(),
            root,
            scene,
            stock: Rc::downgrade(stock),
            reset_mode,
            state: Cell::new(State::Arriving { is_unwanted: false }),
            ticket: Cell::default(),
            countdown: Cell::default(),
            echoes_until: Cell::default(),
            is_unsettled: Cell::default(),
            is_spoiled: Cell::default(),
            is_worn_out: Cell::default(),
            releases: Cell::default(),
            parts: RefCell::default(),
        });
        MEMBERS.with_borrow_mut(|members| members.insert(id, member.clone()));
        member
    }

    pub fn of(node: &Gd<Node>) -> Option<Rc<Self>> {
        require_main_thread().ok()?;
        MEMBERS.with_borrow(|members| members.get(&node.instance_id_unchecked()).cloned())
    }

    /// Takes a `Variant`, since a freed node that is passed as a `Gd` is read before any check.
    pub fn require(node: &Variant) -> Result<Rc<Self>, Misuse> {
        require_main_thread()?;
        let node: &Gd<Node> = &node.try_to().map_err(|_| {
            Misuse::new(
                "the node is null, freed or no node at all",
                "Pass a node that acquire returned",
            )
        })?;
        Self::of(node).ok_or_else(|| {
            Misuse::new(
                format!("\"{}\" comes from no pool", node.get_name()),
                "Pass the root that acquire returned, and use queue_free for other nodes",
            )
        })
    }

    pub fn already_released(&self) -> Misuse {
        Misuse::new(
            format!("\"{}\" has already been released", self.root.get_name()),
            "Release a node once for each acquire, or ask is_active first",
        )
    }

    pub fn is_in_use(&self) -> bool {
        matches!(self.state.get(), State::Arriving { .. } | State::Active)
    }

    pub fn parts(&self) -> Rc<[Rc<Part>]> {
        self.parts.borrow().clone()
    }

    /// Notes the state right after `_ready`.
    pub fn capture(&self, layouts: &Layouts) {
        let (nodes, _) = self.walk();
        let parts = (nodes.iter().enumerate())
            .filter_map(|(at, node)| Part::new(node, at == 0, self.reset_mode, layouts))
            .map(Rc::new)
            .collect();
        self.parts.replace(parts);
    }

    /// The nodes of the subtree in tree order, and apart from them the pooled instances in it.
    fn walk(&self) -> (Vec<Gd<Node>>, Vec<Rc<Self>>) {
        let (mut nodes, mut guests) = (Vec::new(), Vec::new());
        let mut unvisited = Vec::from_iter(live(&self.root));
        while let Some(node) = unvisited.pop() {
            for child in (0..node.get_child_count())
                .rev()
                .filter_map(|at| node.get_child(at))
            {
                match Self::of(&child) {
                    Some(guest) => guests.push(guest),
                    None => unvisited.push(child),
                }
            }
            nodes.push(node);
        }
        (nodes, guests)
    }

    /// Catches up with the nodes that came and went during this use, and gives all that are there.
    pub fn survey(&self, layouts: &Layouts) -> Rc<[Rc<Part>]> {
        let (nodes, guests) = self.walk();
        guests.iter().for_each(stock::release_if_in_use);
        let known = self.parts();
        let id = Gd::<Node>::instance_id_unchecked;
        if nodes
            .iter()
            .map(id)
            .eq(known.iter().map(|part| id(&part.node)))
        {
            return known;
        }
        let mut missing: HashMap<_, _> = known.iter().map(|part| (id(&part.node), part)).collect();
        let (mut present, mut kept) = (Vec::new(), Vec::new());
        for node in &nodes {
            if let Some(part) = missing.remove(&id(node)) {
                present.push(part.clone());
                kept.push(part.clone());
            } else if let Some(added) =
                Part::new(node, false, ResetMode::None, layouts).map(Rc::new)
            {
                present.push(added.clone());
                match self.reset_mode {
                    ResetMode::None => kept.push(added),
                    _ => node.clone().queue_free(),
                }
            }
        }
        if !missing.is_empty() {
            self.is_spoiled.set(true);
        }
        self.parts.replace(kept.into());
        present.into()
    }

    pub fn stop_coroutines(&self) {
        if let Some(root) = live(&self.root) {
            coroutine::stop_owned_within(&root);
        }
        self.releases.update(|releases| releases.wrapping_add(1));
        if self.releases.get().is_multiple_of(WEAR_CHECK_INTERVAL)
            && let Some(root) = live(&self.root)
        {
            self.is_worn_out
                .set(coroutine::held_within(&root) >= MAX_HELD_STATES);
        }
    }

    /// Whether it can serve again: no node that it needs is gone or about to be freed.
    pub fn is_fit(&self) -> bool {
        if self.is_worn_out.get() {
            return false;
        }
        let is_staying =
            |node: &Gd<Node>| node.is_instance_valid() && !node.is_queued_for_deletion();
        match self.reset_mode {
            ResetMode::None => is_staying(&self.root),
            _ => !self.is_spoiled.get() && self.parts().iter().all(|part| is_staying(&part.node)),
        }
    }

    /// Gives the subtree, still asleep, its state after `_ready`.
    pub fn reset(&self) {
        if self.reset_mode == ResetMode::None {
            return;
        }
        let parts = self.parts();
        let baselines = || parts.iter().filter_map(|part| part.baseline.as_ref());
        let restarts = || parts.iter().filter_map(|part| part.restart.as_ref());
        baselines().for_each(|baseline| baseline.restore_connections());
        for restart in restarts() {
            restart.rewind();
        }
        baselines().for_each(|baseline| baseline.restore_values());
    }

    /// Brings a reused subtree back into the game.
    pub fn wake(&self) {
        let parts = self.parts();
        if let Some(control) = &self.control {
            placement::move_last(control);
        }
        for part in parts.iter().rev() {
            part.wake();
        }
        if self.reset_mode != ResetMode::None {
            for restart in parts.iter().filter_map(|part| part.restart.as_ref()) {
                restart.start();
            }
        }
    }

    /// Does what has to wait until the caller of `acquire` or `release` is done with the node.
    pub fn settle(&self) {
        let parts = self.parts();
        if self.state.get() != State::Active {
            return parts.iter().for_each(|part| part.mute_notifier(true));
        }
        for part in parts.iter() {
            part.settle();
        }
        for part in parts.iter() {
            part.rejoin();
        }
        if let Some(mut root) = live(&self.root) {
            root.reset_physics_interpolation();
        }
    }
}
