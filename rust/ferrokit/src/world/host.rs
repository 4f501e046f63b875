//! One running world and the Godot objects around it, found by id from any proxy.

use std::cell::{Cell, RefCell, RefMut};
use std::rc::Rc;

use ferrokit_world::{Entity, Error, World};
use godot::prelude::*;

use super::KitWorld2D;
use super::behaviour::Departures;
use super::entity::{Followers, Objects};
use super::input::GodotInput;
use super::tile_map::TileMaps;
use crate::runtime::{Misuse, require_main_thread};

/// Names a [`Host`]. It is never given twice, so a proxy cannot reach a later world.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct WorldId(pub u32);

impl WorldId {
    pub const NONE: Self = Self(0);
}

/// The main-thread state of a `KitWorld2D`.
///
/// No borrow of any of it may be held while the game's code runs, since that may call anything.
pub(super) struct Host {
    pub id: WorldId,
    node: InstanceId,
    world: RefCell<World>,
    pub objects: RefCell<Objects>,
    pub followers: RefCell<Followers>,
    pub tile_maps: RefCell<TileMaps>,
    pub departures: Departures,
    /// How many of the game's callbacks, called from here, are running.
    callbacks: Cell<u32>,
}

thread_local! {
    static HOSTS: RefCell<Vec<Rc<Host>>> = const { RefCell::new(Vec::new()) };
    static LAST_ID: Cell<u32> = const { Cell::new(0) };
}

impl Host {
    /// Starts the world of a node. Main thread only.
    pub fn open(node: InstanceId, mut world: World) -> Rc<Self> {
        LAST_ID.set(LAST_ID.get() + 1);
        world.set_input(GodotInput { node });
        let host = Rc::new(Self {
            id: WorldId(LAST_ID.get()),
            node,
            world: RefCell::new(world),
            objects: RefCell::default(),
            followers: RefCell::default(),
            tile_maps: RefCell::default(),
            departures: Departures::default(),
            callbacks: Cell::new(0),
        });
        HOSTS.with_borrow_mut(|hosts| hosts.push(host.clone()));
        host
    }

    /// From now on its proxies report that the world is gone.
    pub fn close(&self) {
        HOSTS.with_borrow_mut(|hosts| hosts.retain(|host| host.id != self.id));
    }

    #[inline]
    pub fn find(id: WorldId) -> Result<Rc<Self>, Misuse> {
        HOSTS
            .with_borrow(|hosts| hosts.iter().find(|host| host.id == id).cloned())
            .ok_or_else(|| {
                // Any other thread has no hosts, so the check costs the usual case nothing.
                let freed = || match id {
                    WorldId::NONE => Error::DeadEntity.into(),
                    _ => Misuse::new(
                        "the world was freed",
                        "Check is_alive() before using an entity that may be gone",
                    ),
                };
                require_main_thread().err().unwrap_or_else(freed)
            })
    }

    /// Every world.
    pub fn all() -> Vec<Rc<Self>> {
        HOSTS.with_borrow(Vec::clone)
    }

    /// The world that a node belongs to: the nearest one above it, or else the only one in the tree.
    pub fn around(node: &Gd<Node>) -> Result<Rc<Self>, Misuse> {
        if let Some(world) = KitWorld2D::above(node) {
            return KitWorld2D::host(world);
        }
        let mut in_tree = Self::all();
        in_tree.retain(|host| {
            host.node()
                .is_some_and(|it| it.is_inside_tree() && !it.is_queued_for_deletion())
        });
        match &in_tree[..] {
            [only] => Ok(only.clone()),
            _ => Err(Misuse::new(
                format!(
                    "{} is in no KitWorld2D, and the tree has {} to choose from",
                    node.get_path(),
                    in_tree.len()
                ),
                "Put the node under the world that its entity belongs in",
            )),
        }
    }

    /// The world in which an entity is alive.
    pub fn owning(entity: Entity) -> Result<Option<Rc<Self>>, Misuse> {
        require_main_thread()?;
        Ok(Self::all()
            .into_iter()
            .find(|host| host.world().is_ok_and(|world| world.contains(entity))))
    }

    #[inline]
    pub fn world(&self) -> Result<RefMut<'_, World>, Misuse> {
        self.world.try_borrow_mut().map_err(|_| {
            Misuse::new(
                "the world is busy running Rust code",
                "From a native script, use its context, or call_deferred",
            )
        })
    }

    pub fn node(&self) -> Option<Gd<Node2D>> {
        Gd::try_from_instance_id(self.node).ok()
    }

    /// Runs the game's code. Meanwhile the world cannot step, restore or be freed.
    pub fn callback<R>(&self, run: impl FnOnce() -> R) -> R {
        struct Running<'a>(&'a Cell<u32>);

        impl Drop for Running<'_> {
            fn drop(&mut self) {
                self.0.set(self.0.get() - 1);
            }
        }

        self.callbacks.set(self.callbacks.get() + 1);
        let _running = Running(&self.callbacks);
        run()
    }

    /// Refuses what would pull the world from under a running callback.
    pub fn require_idle(&self) -> Result<(), Misuse> {
        if self.callbacks.get() == 0 {
            Ok(())
        } else {
            Err(Error::Stepping.into())
        }
    }
}

/// Drops the worlds whose nodes were never freed, while the engine can still free what they hold.
pub(super) fn close_all() {
    drop(HOSTS.take());
}
