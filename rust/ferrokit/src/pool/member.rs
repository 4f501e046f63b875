//! One pooled instance, and where it stands between its uses.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::task::Poll;

use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::countdown::Countdown;

use super::roster::{Queue, Ticket};
use super::settings::ResetMode;
use super::stock::Stock;
use super::subtree::Subtree;
use super::{direct, live};
use crate::coroutine;
use crate::runtime::exit::{self, ExitStage};
use crate::runtime::{Misuse, NodeArgument, frame, require_main_thread};

/// The engine frees the locals of a stopped coroutine or an abandoned `await` only along with their
/// node. At this many, it is replaced, which keeps the memory flat at the price of a rare instantiation.
const MAX_HELD_STATES: usize = 64;

/// Counting those states takes a walk through the subtree, so only one release in so many does it.
const WEAR_CHECK_INTERVAL: u32 = 16;

thread_local! {
    static LAST_NUMBER: Cell<u64> = const { Cell::new(0) };

    /// The members of all pools, by their roots.
    static MEMBERS: RefCell<FxHashMap<InstanceId, Rc<Member>>> = {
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
    /// Released, but still in its physics space or in the tree, which it could not leave at once.
    Lingering,
    Idle,
}

pub(super) struct Member {
    pub root: Gd<Node>,
    pub scene: Gd<PackedScene>,
    pub stock: Weak<Stock>,
    pub subtree: Subtree,
    /// Such as `Bullet~17`. Among siblings of one name, the engine would make up one that the search
    /// for tweens could not give back.
    name: StringName,
    pub state: Cell<State>,
    pub ticket: Cell<Option<Ticket>>,
    pub countdown: Cell<Countdown>,
    /// The last tick whose physics callbacks can still speak of the previous use.
    pub echoes_until: Cell<Option<i64>>,
    /// Whether it is on its stock's list for the end of the frame.
    pub is_unsettled: Cell<bool>,
    /// Its last use may have deferred a call, as in `$Shape.set_deferred("disabled", true)`, which
    /// must not reach the next one.
    pub awaits_deferred_calls: Cell<bool>,
    /// Whether tweens of the last use may still be bound to its nodes.
    pub has_old_tweens: Cell<bool>,
    /// Whether it is entering the tree only to be put away.
    pub is_prewarming: Cell<bool>,

    /// It holds so many stopped coroutines that freeing it is worth a new instance.
    is_worn_out: Cell<bool>,
    releases: Cell<u32>,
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
        LAST_NUMBER.set(LAST_NUMBER.get() + 1);
        let name = StringName::from(&format!("{}~{}", root.get_name(), LAST_NUMBER.get()));
        root.set_name(&name);
        let member = Rc::new(Self {
            name,
            subtree: Subtree::new(root.clone(), reset_mode),
            root,
            scene,
            stock: Rc::downgrade(stock),
            state: Cell::new(State::Arriving { is_unwanted: false }),
            ticket: Cell::default(),
            countdown: Cell::default(),
            echoes_until: Cell::default(),
            is_unsettled: Cell::default(),
            awaits_deferred_calls: Cell::default(),
            has_old_tweens: Cell::default(),
            is_prewarming: Cell::default(),
            is_worn_out: Cell::default(),
            releases: Cell::default(),
        });
        MEMBERS.with_borrow_mut(|members| members.insert(id, member.clone()));
        member
    }

    pub fn of(node: &Gd<Node>) -> Option<Rc<Self>> {
        require_main_thread().ok()?;
        Self::with_id(node.instance_id_unchecked())
    }

    fn with_id(id: InstanceId) -> Option<Rc<Self>> {
        MEMBERS.with_borrow(|members| members.get(&id).cloned())
    }

    pub fn require(node: &NodeArgument) -> Result<Rc<Self>, Misuse> {
        require_main_thread()?;
        let member =
            (node.id().and_then(Self::with_id)).filter(|member| member.root.is_instance_valid());
        member.ok_or_else(|| match node.node() {
            Some(node) => Misuse::new(
                format!("\"{}\" comes from no pool", node.get_name()),
                "Pass the root that acquire returned, and use queue_free for other nodes",
            ),
            None => Misuse::new(
                "the node is null, freed or no node at all",
                "Pass a node that acquire returned",
            ),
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

    pub fn is_listed_idle(&self) -> bool {
        (self.ticket.get()).is_some_and(|ticket| ticket.queue() == Queue::Idle)
    }

    pub fn restore_name(&self) {
        if direct::name(&self.root).is_some_and(|name| name != self.name) {
            self.root.clone().set_name(&self.name);
        }
    }

    pub fn stop_coroutines(&self) {
        if self.root.is_instance_valid() {
            coroutine::stop_owned_within(&self.root);
        }
        self.releases.update(|releases| releases.wrapping_add(1));
        if self.releases.get().is_multiple_of(WEAR_CHECK_INTERVAL)
            && let Some(root) = live(&self.root)
        {
            self.is_worn_out
                .set(coroutine::held_within(&root) >= MAX_HELD_STATES);
        }
    }

    /// Whether it can serve again, as far as is known without asking the engine.
    pub fn is_serviceable(&self) -> bool {
        !self.is_worn_out.get()
            && self.subtree.waits.count() < MAX_HELD_STATES
            && !self.subtree.is_spoiled()
    }
}
