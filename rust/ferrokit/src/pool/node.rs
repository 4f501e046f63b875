//! The `KitPool` class.

use std::rc::Rc;

use godot::classes::Engine;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;

use super::countdown;
use super::member::Member;
use super::prewarm::{self, KitPrewarmTask};
use super::settings::{DEFAULTS, Overflow, ResetMode, Settings, check_count, choose};
use super::stock::{self, SetUp, Stock};
use crate::runtime::{
    Misuse, NodeArgument, OrReport, require_main_thread, require_main_thread_in_tree,
};

/// Keeps instances of one scene for reuse.
///
/// `Pools` makes one for each scene that it is asked for. You can also add one to a scene and set
/// it up in the inspector.
/// ```gdscript
/// var bullet := $BulletPool.acquire()
/// bullet.position = muzzle.global_position
/// $BulletPool.release_after(bullet, 2.0)
/// ```
/// A pooled node's `_ready` runs once in its life. Any node in the scene can have
/// `_on_pool_acquire()` and `_on_pool_release()`, which run on each use.
#[derive(GodotClass)]
#[class(tool, base = Node)]
pub struct KitPool {
    /// The scene to make instances of. Changing it frees the idle nodes.
    #[export]
    #[var(get, set)]
    scene: PhantomVar<Option<Gd<PackedScene>>>,

    /// The parent of the acquired nodes. While it is empty, freed or out of the tree, they go under
    /// the current scene.
    #[export]
    #[var(get, set = _assign_container)]
    container: PhantomVar<Option<Gd<Node>>>,

    /// How many nodes are made ahead of their use, over the pool's first frames and again after a
    /// scene change has taken them away.
    #[export(range = (0.0, 1000.0, 1.0, or_greater))]
    #[var(get, set)]
    initial_size: PhantomVar<i64>,

    /// How many nodes can be active before [member overflow] applies. 0 means no limit.
    #[export(range = (0.0, 1000.0, 1.0, or_greater))]
    #[var(get, set)]
    max_size: PhantomVar<i64>,

    /// What [method acquire] does when [member max_size] nodes are active: one of the `OVERFLOW_*`
    /// constants.
    #[var(get, set, hint = ENUM, hint_string = "Grow,Recycle Oldest,Refuse", usage_flags = [DEFAULT])]
    overflow: PhantomVar<i64>,

    /// Whether a reused node gets back its state after `_ready`: one of the `RESET_*`
    /// constants. Changing it replaces the nodes that were made before.
    #[export(enum = (Default = 0, None = 2))]
    #[var(get, set)]
    reset_mode: PhantomVar<i64>,

    /// Whether released nodes leave the tree, by the end of the frame. That is slower, but
    /// [method Node.get_children] then lists only active nodes, and idle ones outlive their container.
    #[export]
    #[var(get, set)]
    detach_idle: PhantomVar<bool>,

    /// How long the pool may spend in each frame on making nodes ahead of their use. It always
    /// makes at least one.
    #[export(range = (0.0, 16.0, 0.1, or_greater, suffix = "ms"))]
    #[var(get, set)]
    prewarm_budget_msec: PhantomVar<f64>,

    stock: Rc<Stock>,
    base: Base<Node>,
}

#[godot_api]
impl INode for KitPool {
    fn init(base: Base<Node>) -> Self {
        Self {
            scene: PhantomVar::default(),
            container: PhantomVar::default(),
            initial_size: PhantomVar::default(),
            max_size: PhantomVar::default(),
            overflow: PhantomVar::default(),
            reset_mode: PhantomVar::default(),
            detach_idle: PhantomVar::default(),
            prewarm_budget_msec: PhantomVar::default(),
            stock: Stock::new(base.to_init_gd()),
            base,
        }
    }

    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::POSTINITIALIZE => DEFAULTS.apply(self),
            NodeNotification::ENTER_TREE => {
                self.stock.announce();
                self.fill();
            }
            NodeNotification::PREDELETE => self.stock.close(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let settings = self.stock.settings.get();
        let warnings = [
            (
                self.get_scene().is_none(),
                "Set Scene to the scene that this pool hands out.",
            ),
            (
                settings.max_size == 0 && settings.overflow != Overflow::Grow,
                "Overflow has no effect while Max Size is 0.",
            ),
        ];
        (warnings.into_iter())
            .filter(|(applies, _)| *applies)
            .map(|(_, text)| text.into())
            .collect()
    }
}

#[godot_api]
impl KitPool {
    /// Past [member max_size], make more nodes and free them as they come back.
    #[constant]
    const OVERFLOW_GROW: i64 = Overflow::Grow as i64;
    /// At [member max_size], release the node that has been active the longest.
    #[constant]
    const OVERFLOW_RECYCLE_OLDEST: i64 = Overflow::RecycleOldest as i64;
    /// At [member max_size], return `null`.
    #[constant]
    const OVERFLOW_REFUSE: i64 = Overflow::Refuse as i64;
    /// Give every node of the scene the properties, variables, connections, groups and metadata
    /// that it had after `_ready`, along with the objects that are its own. Bodies, casts,
    /// particles, timers and animations start afresh.
    #[constant]
    const RESET_DEFAULT: i64 = ResetMode::Default as i64;
    /// Restore nothing: a node comes back as it was released.
    #[constant]
    const RESET_NONE: i64 = ResetMode::None as i64;

    /// Emitted when a node has been handed out, after its `_on_pool_acquire`.
    #[signal]
    fn acquired(node: Gd<Node>);

    /// Emitted when a node has become idle.
    #[signal]
    fn released(node: Gd<Node>);

    /// Gives an idle node, or a new one, in the tree under [member container]. Gives `null` if the
    /// pool is full and [member overflow] is [constant OVERFLOW_REFUSE].
    #[func(gd_self)]
    pub fn acquire(this: Gd<Self>) -> Option<Gd<Node>> {
        Self::stock(&this)
            .and_then(|stock| stock.acquire(None, None))
            .or_report("KitPool.acquire")?
    }

    /// Like [method acquire], but sets `properties` on the node before its `_on_pool_acquire` runs.
    #[func(gd_self)]
    pub fn acquire_with(this: Gd<Self>, properties: AnyDictionary) -> Option<Gd<Node>> {
        Self::stock(&this)
            .and_then(|stock| stock.acquire(None, Some(SetUp::Properties(&properties))))
            .or_report("KitPool.acquire_with")?
    }

    /// Takes back a node of this pool, in place of [method Node.queue_free]. Safe inside physics
    /// callbacks.
    #[func(gd_self)]
    pub fn release(this: Gd<Self>, node: NodeArgument) {
        Self::own_member(&this, node)
            .and_then(|member| stock::release(&member))
            .or_report("KitPool.release");
    }

    /// Releases the node after `seconds` of its own processing time, unless it is released earlier.
    /// A second call replaces the first.
    #[func(gd_self)]
    pub fn release_after(this: Gd<Self>, node: NodeArgument, seconds: f64) {
        Self::own_member(&this, node)
            .and_then(|member| countdown::start(&member, seconds))
            .or_report("KitPool.release_after");
    }

    /// Releases every active node.
    #[func(gd_self)]
    pub fn release_all(this: Gd<Self>) {
        Self::stock(&this)
            .map(|stock| stock.release_all())
            .or_report("KitPool.release_all");
    }

    /// Makes nodes until the pool has `count`, active and idle together, or [member max_size]. The
    /// work is spread over frames by [member prewarm_budget_msec].
    #[func(gd_self)]
    pub fn prewarm(this: Gd<Self>, count: i64) -> Option<Gd<KitPrewarmTask>> {
        let start = |stock: Rc<Stock>| {
            stock.require_scene()?;
            Ok(prewarm::start(&stock, check_count(count)?))
        };
        Self::stock(&this)
            .and_then(start)
            .or_report("KitPool.prewarm")
    }

    /// How many nodes are in use.
    #[func(gd_self)]
    pub fn active_count(this: Gd<Self>) -> i64 {
        let count = Self::stock(&this).map(|stock| stock.active_count() as i64);
        count.or_report("KitPool.active_count").unwrap_or_default()
    }

    /// How many nodes wait for their next use.
    #[func(gd_self)]
    pub fn idle_count(this: Gd<Self>) -> i64 {
        let count = Self::stock(&this).map(|stock| stock.idle_count() as i64);
        count.or_report("KitPool.idle_count").unwrap_or_default()
    }

    // For C#, whose `AcquireWith` takes a delegate.
    #[func(gd_self)]
    fn _acquire_and_call(this: Gd<Self>, set_up: Callable) -> Option<Gd<Node>> {
        Self::stock(&this)
            .and_then(|stock| stock.acquire(None, Some(SetUp::Call(&set_up))))
            .or_report("KitPool.AcquireWith")?
    }

    #[func(gd_self)]
    fn _settle(this: Gd<Self>) {
        Self::stock(&this)
            .map(|stock| stock.settle())
            .or_report("KitPool._settle");
    }

    #[func(gd_self)]
    fn _follow_deferred_calls(this: Gd<Self>) {
        Self::stock(&this)
            .map(|stock| stock.follow_deferred_calls())
            .or_report("KitPool._follow_deferred_calls");
    }

    #[func]
    pub(super) fn get_scene(&self) -> Option<Gd<PackedScene>> {
        self.stock.scene.borrow().clone()
    }

    #[func]
    pub(super) fn set_scene(&mut self, scene: Option<Gd<PackedScene>>) {
        self.change("scene", |_| {
            self.stock.set_scene(scene);
            Ok(())
        });
    }

    #[func]
    pub(super) fn get_container(&self) -> Option<Gd<Node>> {
        self.stock.settings.get().container()
    }

    // godot-rust wants the property's own type here. Scripts assign through Variants, which it checks.
    #[func]
    fn _assign_container(&mut self, container: Option<Gd<Node>>) {
        self.set_container(container.as_ref().map(Into::into).unwrap_or_default());
    }

    /// Sets [member container].
    #[func]
    pub(super) fn set_container(&mut self, container: NodeArgument) {
        self.change("container", |settings| {
            let container = container.optional("container")?;
            let is_own = |node: Gd<Node>| {
                Member::of(&node).is_some_and(|it| it.stock.as_ptr() == Rc::as_ptr(&self.stock))
            };
            if std::iter::successors(container.clone(), |node| node.get_parent()).any(is_own) {
                return Err(Misuse::new(
                    "the container is part of one of the pool's own nodes",
                    "Use a node that this pool did not make",
                ));
            }
            settings.container = container.map(|it| it.instance_id());
            Ok(())
        });
    }

    #[func]
    pub(super) fn get_initial_size(&self) -> i64 {
        self.stock.settings.get().initial_size as i64
    }

    #[func]
    pub(super) fn set_initial_size(&mut self, size: i64) {
        self.change("initial_size", |settings| {
            check_count(size).map(|size| settings.initial_size = size)
        });
    }

    #[func]
    pub(super) fn get_max_size(&self) -> i64 {
        self.stock.settings.get().max_size as i64
    }

    #[func]
    pub(super) fn set_max_size(&mut self, size: i64) {
        self.change("max_size", |settings| {
            check_count(size).map(|size| settings.max_size = size)
        });
    }

    #[func]
    pub(super) fn get_overflow(&self) -> i64 {
        self.stock.settings.get().overflow as i64
    }

    #[func]
    pub(super) fn set_overflow(&mut self, overflow: i64) {
        let overflow = choose(&Overflow::ALL, overflow, "OVERFLOW");
        self.change("overflow", |settings| {
            overflow.map(|overflow| settings.overflow = overflow)
        });
    }

    #[func]
    pub(super) fn get_reset_mode(&self) -> i64 {
        self.stock.settings.get().reset_mode as i64
    }

    #[func]
    pub(super) fn set_reset_mode(&mut self, mode: i64) {
        let mode = choose(&ResetMode::ALL, mode, "RESET");
        self.change("reset_mode", |settings| {
            mode.map(|mode| settings.reset_mode = mode)
        });
    }

    #[func]
    pub(super) fn get_detach_idle(&self) -> bool {
        self.stock.settings.get().detach_idle
    }

    #[func]
    pub(super) fn set_detach_idle(&mut self, detach: bool) {
        self.change("detach_idle", |settings| {
            settings.detach_idle = detach;
            Ok(())
        });
    }

    #[func]
    pub(super) fn get_prewarm_budget_msec(&self) -> f64 {
        self.stock.settings.get().prewarm_budget_msec
    }

    #[func]
    pub(super) fn set_prewarm_budget_msec(&mut self, budget: f64) {
        self.change("prewarm_budget_msec", |settings| match budget {
            0.0.. => {
                settings.prewarm_budget_msec = budget;
                Ok(())
            }
            _ => Err(Misuse::new(
                format!("the budget is {budget}"),
                "Give 0 or more milliseconds",
            )),
        });
    }
}

impl KitPool {
    /// The pool's state, free of any borrow of the node, so that scripts may call back into it.
    pub(super) fn stock(this: &Gd<Self>) -> Result<Rc<Stock>, Misuse> {
        require_main_thread()?;
        Ok(this.bind().stock.clone())
    }

    fn own_member(this: &Gd<Self>, node: NodeArgument) -> Result<Rc<Member>, Misuse> {
        let member = Member::require(&node)?;
        if member.stock.as_ptr() == Rc::as_ptr(&Self::stock(this)?) {
            return Ok(member);
        }
        Err(Misuse::new(
            format!("\"{}\" belongs to another pool", member.root.get_name()),
            "Use Pools.release, which finds the node's own pool",
        ))
    }

    fn change(&self, property: &str, edit: impl FnOnce(&mut Settings) -> Result<(), Misuse>) {
        let is_running = self.stock.node.is_inside_tree();
        let mut settings = self.stock.settings.get();
        let thread = require_main_thread_in_tree(&self.stock.node);
        if let Err(misuse) = thread.and_then(|()| edit(&mut settings)) {
            return misuse.report(&format!("KitPool.{property}"));
        }
        self.stock.settings.set(settings);
        self.stock.trim();
        if is_running {
            self.fill();
            self.stock.node.clone().update_configuration_warnings();
        }
    }

    fn fill(&self) {
        if !Engine::singleton().is_editor_hint() && self.stock.require_scene().is_ok() {
            prewarm::fill(&self.stock);
        }
    }
}
