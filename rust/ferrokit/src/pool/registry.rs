//! The class of the `Pools` autoload.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use godot::prelude::*;

use super::member::Member;
use super::node::KitPool;
use super::settings::check_count;
use super::stock::{self, SetUp, Stock};
use super::{countdown, live, placement, scene_tree};
use crate::runtime::{Misuse, NodeArgument, OrReport, require_main_thread};

/// The ids of a `KitPools` and of a scene.
type Key = (InstanceId, InstanceId);

thread_local! {
    /// The stock that was last asked for. Binding the node to look it up makes a system call.
    static LATEST: RefCell<Option<(Key, Weak<Stock>)>> = const { RefCell::new(None) };
}

/// Reuses scene instances in place of making and freeing them. The `Pools` autoload.
///
/// ```gdscript
/// var bullet := Pools.acquire(BULLET)
/// bullet.position = muzzle.global_position
/// Pools.release(bullet)
/// ```
/// Each scene gets a [KitPool] on its first use. To set limits or another reset mode, change the
/// pool that [method get_pool] gives.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct KitPools {
    /// By the instance id of the scene.
    stocks: RefCell<HashMap<InstanceId, Weak<Stock>>>,
    base: Base<Node>,
}

#[godot_api]
impl KitPools {
    /// Gives an instance of `scene`, reused if one is idle, in the tree under its pool's container.
    /// Gives `null` if the pool is full and set to refuse.
    #[func(gd_self)]
    pub fn acquire(this: Gd<Self>, scene: Option<Gd<PackedScene>>) -> Option<Gd<Node>> {
        Self::stock_for(&this, scene)
            .and_then(|stock| stock.acquire(None, None))
            .or_report("Pools.acquire")?
    }

    /// Like [method acquire], but sets `properties` on the node before its `_on_pool_acquire` runs.
    /// ```gdscript
    /// Pools.acquire_with(BULLET, {"position": muzzle.global_position, "damage": 3})
    /// ```
    #[func(gd_self)]
    pub fn acquire_with(
        this: Gd<Self>,
        scene: Option<Gd<PackedScene>>,
        properties: AnyDictionary,
    ) -> Option<Gd<Node>> {
        Self::stock_for(&this, scene)
            .and_then(|stock| stock.acquire(None, Some(SetUp::Properties(&properties))))
            .or_report("Pools.acquire_with")?
    }

    /// Gives a node back to whichever pool it came from, in place of [method Node.queue_free]. Safe
    /// inside physics callbacks.
    #[func(gd_self)]
    pub fn release(_this: Gd<Self>, node: NodeArgument) {
        Member::require(&node)
            .and_then(|member| stock::release(&member))
            .or_report("Pools.release");
    }

    /// Releases the node after `seconds` of its own processing time, unless it is released earlier.
    /// A second call replaces the first.
    #[func(gd_self)]
    pub fn release_after(_this: Gd<Self>, node: NodeArgument, seconds: f64) {
        Member::require(&node)
            .and_then(|member| countdown::start(&member, seconds))
            .or_report("Pools.release_after");
    }

    /// Whether `node` has been acquired from a pool and not yet released. It is `false` for
    /// anything else, a freed node included.
    #[func(gd_self)]
    pub fn is_active(_this: Gd<Self>, node: NodeArgument) -> bool {
        require_main_thread().or_report("Pools.is_active").is_some()
            && (node.node())
                .and_then(|node| Member::of(&node))
                .is_some_and(|member| member.is_in_use())
    }

    /// Sets up the pool of `scene`, and makes its first `initial_size` nodes at once. They go under
    /// `container`, or under the current scene if that is `null`.
    #[func(gd_self)]
    pub fn register(
        this: Gd<Self>,
        scene: Option<Gd<PackedScene>>,
        container: NodeArgument,
        #[opt(default = 10)] initial_size: i64,
    ) -> Option<Gd<KitPool>> {
        let register = || {
            let size = check_count(initial_size)?;
            container.optional("container")?;
            let stock = Self::stock_for(&this, scene)?;
            let mut pool = stock.node.clone().cast::<KitPool>();
            pool.bind_mut().set_container(container);
            pool.bind_mut().set_initial_size(initial_size);
            while stock.is_open()
                && stock.total() < size.min(stock.settings.get().limit())
                && stock.add_idle()?
            {}
            Ok::<_, Misuse>(live(&pool))
        };
        register().or_report("Pools.register")?
    }

    /// The pool of `scene`, which is made if there is none yet.
    #[func(gd_self)]
    pub fn get_pool(this: Gd<Self>, scene: Option<Gd<PackedScene>>) -> Option<Gd<KitPool>> {
        Self::stock_for(&this, scene)
            .map(|stock| stock.node.clone().cast())
            .or_report("Pools.get_pool")
    }

    /// Frees the pool of `scene`, if there is one, and its idle nodes. Active nodes stay in the
    /// game, and are freed when they are released.
    #[func(gd_self)]
    pub fn unregister(this: Gd<Self>, scene: Option<Gd<PackedScene>>) {
        if let Some(scene) = require_scene(scene).or_report("Pools.unregister") {
            let stock = this.bind().stocks.borrow_mut().remove(&scene.instance_id());
            stock.iter().for_each(retire);
        }
    }

    /// Calls [method unregister] for every scene.
    #[func(gd_self)]
    pub fn unregister_all(this: Gd<Self>) {
        if require_main_thread()
            .or_report("Pools.unregister_all")
            .is_some()
        {
            let stocks = this.bind().stocks.take();
            stocks.values().for_each(retire);
        }
    }

    // For the debugger: a row for each pool in the tree, those placed in scenes included.
    #[func]
    fn _list_pools() -> Array<VarDictionary> {
        let row = |stock: Rc<Stock>| {
            let scene = stock.scene.borrow().as_ref().map(|scene| scene.get_path());
            vdict! {
                "path" => &stock.node.get_path(),
                "scene" => &scene.unwrap_or_default(),
                "active" => stock.active_count() as i64,
                "idle" => stock.idle_count() as i64,
                "misses" => stock.misses.get() as i64,
            }
        };
        Stock::all().into_iter().map(row).collect()
    }
}

impl KitPools {
    pub(super) fn autoload() -> Result<Gd<Self>, Misuse> {
        (scene_tree().and_then(|tree| tree.get_root()))
            .and_then(|root| root.try_get_node_as("Pools"))
            .ok_or_else(|| Misuse::new("there is no Pools autoload", "Enable the Ferrokit plugin"))
    }

    pub(super) fn stock_for(
        this: &Gd<Self>,
        scene: Option<Gd<PackedScene>>,
    ) -> Result<Rc<Stock>, Misuse> {
        let scene = require_scene(scene)?;
        let id = scene.instance_id_unchecked();
        let key = (this.instance_id_unchecked(), id);
        let serves = |stock: &Weak<Stock>| {
            stock
                .upgrade()
                .filter(|it| it.is_open() && it.is_for(&scene))
        };
        let latest =
            LATEST.with_borrow(|latest| serves(&latest.as_ref().filter(|it| it.0 == key)?.1));
        if let Some(stock) = latest {
            return Ok(stock);
        }
        if let Some(stock) = this.bind().stocks.borrow().get(&id).and_then(serves) {
            LATEST.set(Some((key, Rc::downgrade(&stock))));
            return Ok(stock);
        }
        if !scene.can_instantiate() {
            return Err(Misuse::new(
                "the scene is empty",
                "Pass a saved or packed scene",
            ));
        }
        let mut pool = KitPool::new_alloc();
        let file = scene.get_path().get_file().get_basename().to_pascal_case();
        pool.set_name(&format!("{file}Pool"));
        pool.bind_mut().set_scene(Some(scene));
        let stock = KitPool::stock(&pool)?;
        this.bind()
            .stocks
            .borrow_mut()
            .insert(id, Rc::downgrade(&stock));
        if !placement::attach(&pool.clone().upcast(), &this.clone().upcast()) {
            live(&pool).into_iter().for_each(Gd::free);
            return Err(Misuse::new(
                "this node cannot take a new pool while a child enters or leaves it",
                "Register the scene beforehand, or use call_deferred",
            ));
        }
        Ok(stock)
    }
}

fn require_scene(scene: Option<Gd<PackedScene>>) -> Result<Gd<PackedScene>, Misuse> {
    require_main_thread()?;
    scene.ok_or_else(|| {
        Misuse::new(
            "the scene is null",
            "Pass a PackedScene, for example from preload",
        )
    })
}

fn retire(stock: &Weak<Stock>) {
    if let Some(stock) = stock.upgrade().filter(|stock| stock.is_open()) {
        stock.close();
        stock.node.clone().queue_free();
    }
}
