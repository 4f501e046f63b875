//! The node that starts, counts and stops coroutines.

use ferrokit_schedule::{Phase, TaskId};
use godot::classes::notify::NodeNotification;
use godot::prelude::*;

use super::driver::{Driver, External, Script, Timer};
use super::routine::{Home, Routine, live_id, schedule};
use super::{KitCoroutine, ending, held, listing, owners, tags, tick};
use crate::runtime::{Misuse, NodeArgument, OrReport, require_main_thread};

/// Starts coroutines that can be stopped, paused and counted.
///
/// The `Coroutines` autoload is a launcher. You can also place one in a scene: it counts and stops
/// only its own coroutines, which stand still while it cannot process and stop when it is freed.
///
/// ```gdscript
/// func _ready() -> void:
///     Coroutines.start(self, blink)
///
/// func blink(co: KitCoroutine) -> void:
///     while await co.seconds(0.2):
///         visible = not visible
/// ```
#[derive(GodotClass)]
#[class(base = Node, init)]
pub struct KitCoroutineLauncher {
    base: Base<Node>,
}

#[godot_api]
impl INode for KitCoroutineLauncher {
    fn on_notification(&mut self, what: NodeNotification) {
        if what == NodeNotification::ENTER_TREE {
            tick::prepare();
        }
    }
}

// The methods take `this` rather than `&self`, since the code that they run may free the launcher.
#[godot_api]
impl KitCoroutineLauncher {
    /// The coroutine counts frames and seconds with the drawn frames, as `_process` does.
    #[constant]
    const IDLE: i64 = Phase::Idle as i64;

    /// The coroutine counts frames and seconds with the physics ticks, as `_physics_process` does.
    #[constant]
    const PHYSICS: i64 = Phase::Physics as i64;

    /// Runs `callable` at once, up to its first `await`, and gives its coroutine.
    ///
    /// The function gets the [KitCoroutine] as its first argument, if it takes any. The coroutine
    /// stands still while `owner` cannot process, and stops when that node is freed or released to
    /// a pool. `mode` is [constant IDLE] or [constant PHYSICS].
    #[func(gd_self)]
    fn start(
        this: Gd<Self>,
        owner: NodeArgument,
        callable: Callable,
        #[opt(default = 0)] mode: i64,
    ) -> Option<Gd<KitCoroutine>> {
        launch(&this, owner, mode, Script::boxed(callable)).or_report("Coroutines.start")
    }

    /// Calls `callable` once, without arguments, after `seconds` of game time.
    ///
    /// The coroutine that it gives can stop or pause the countdown. Its result is the callable's.
    #[func(gd_self)]
    fn after(
        this: Gd<Self>,
        owner: NodeArgument,
        seconds: f64,
        callable: Callable,
        #[opt(default = 0)] mode: i64,
    ) -> Option<Gd<KitCoroutine>> {
        let timer = Timer::boxed(seconds, callable, false);
        launch(&this, owner, mode, timer).or_report("Coroutines.after")
    }

    /// Calls `callable`, without arguments, each time that `seconds` of game time have passed.
    ///
    /// It keeps its beat without drift, and calls at most once a frame: calls that a long frame
    /// missed are skipped.
    #[func(gd_self)]
    fn every(
        this: Gd<Self>,
        owner: NodeArgument,
        seconds: f64,
        callable: Callable,
        #[opt(default = 0)] mode: i64,
    ) -> Option<Gd<KitCoroutine>> {
        let timer = Timer::boxed(seconds, callable, true);
        launch(&this, owner, mode, timer).or_report("Coroutines.every")
    }

    /// Stops this launcher's coroutines that `owner` owns. Those of its child nodes go on.
    #[func(gd_self)]
    fn stop_all(this: Gd<Self>, owner: NodeArgument) {
        let owner = require_main_thread().and_then(|()| live_id(owner.node().as_ref(), "owner"));
        if let Some(owner) = owner.or_report("Coroutines.stop_all") {
            let (owner, launcher) = (owners::scope(owner), owners::scope(this.instance_id()));
            ending::stop(schedule(|schedule| {
                Vec::from_iter(schedule.shared_by(owner, launcher))
            }));
        }
    }

    /// Stops this launcher's coroutines whose `tag` is `tag`, and their children.
    #[func(gd_self)]
    fn stop_tagged(this: Gd<Self>, tag: StringName) {
        let ids = if tag.is_empty() {
            Err(Misuse::new(
                "the tag is empty",
                "Pass a tag, or call clear() to stop everything",
            ))
        } else {
            require_main_thread().map(|()| tags::find(this.instance_id(), tag))
        };
        ending::stop(ids.or_report("Coroutines.stop_tagged").unwrap_or_default());
    }

    /// Stops all of this launcher's coroutines.
    #[func(gd_self)]
    fn clear(this: Gd<Self>) {
        ending::stop(
            launched(&this)
                .or_report("Coroutines.clear")
                .unwrap_or_default(),
        );
    }

    /// How many of this launcher's coroutines have not ended, children and paused ones included.
    #[func(gd_self)]
    fn count(this: Gd<Self>) -> i64 {
        if require_main_thread()
            .or_report("Coroutines.count")
            .is_none()
        {
            return 0;
        }
        let scope = owners::scope(this.instance_id());
        owners::reap();
        schedule(|schedule| schedule.launched_by(scope).len() as i64)
    }

    /// For language bindings: starts a coroutine whose code is a state machine.
    ///
    /// `step(co, outcome)` is called now with a null outcome, and again with the outcome of each
    /// wait. Each call begins one wait on `co`, or calls `co._finish(result)`; one that does
    /// neither waits a frame. `on_stopped()`, which may be empty, is called if it is stopped
    /// instead. `name` is for the debugger. For a child coroutine, see `KitCoroutine._drive`.
    #[func(gd_self)]
    fn _start_driven(
        this: Gd<Self>,
        owner: NodeArgument,
        step: Callable,
        on_stopped: Callable,
        name: GString,
        #[opt(default = 0)] mode: i64,
    ) -> Option<Gd<KitCoroutine>> {
        let driver = External::boxed(step, on_stopped, name);
        launch(&this, owner, mode, driver).or_report("Coroutines.start")
    }

    /// For the debugger: describes this launcher's oldest coroutines, all if `limit` is negative.
    ///
    /// Each row has `id` and `parent` (instance ids of coroutines, 0 for no parent), `owner`,
    /// `function`, `tag`, `mode`, `waits_for` (a text), `paused` and `active` (time passes for it).
    #[func(gd_self)]
    fn _list_coroutines(this: Gd<Self>, #[opt(default = -1)] limit: i64) -> Array<VarDictionary> {
        let ids = launched(&this).or_report("Coroutines._list_coroutines");
        let routines = ids.into_iter().flatten().filter_map(Routine::find);
        routines
            .filter(|routine| routine.has_home())
            .take(usize::try_from(limit).unwrap_or(usize::MAX))
            .map(|routine| listing::describe(&routine))
            .collect()
    }

    /// For the debugger: how many coroutines there are, on all launchers.
    #[func]
    fn _count_all() -> i64 {
        let on_main_thread = require_main_thread().or_report("Coroutines._count_all");
        on_main_thread.map_or(0, |()| {
            owners::reap();
            schedule(|schedule| schedule.ids().count() as i64)
        })
    }

    /// For the debugger: how many function states of stopped coroutines are held for `root` and
    /// its descendants, or in all if `root` is null. This covers every launcher.
    #[func]
    fn _count_held(root: NodeArgument) -> i64 {
        if require_main_thread()
            .or_report("Coroutines._count_held")
            .is_none()
        {
            return 0;
        }
        owners::reap();
        root.node()
            .map_or_else(held::total, |root| held::held_within(&root)) as i64
    }
}

fn launch(
    launcher: &Gd<KitCoroutineLauncher>,
    owner: NodeArgument,
    mode: i64,
    driver: Result<Box<dyn Driver>, Misuse>,
) -> Result<Gd<KitCoroutine>, Misuse> {
    let phase = match mode {
        KitCoroutineLauncher::IDLE => Phase::Idle,
        KitCoroutineLauncher::PHYSICS => Phase::Physics,
        _ => {
            return Err(Misuse::new(
                format_args!("{mode} is not a mode"),
                "Pass Coroutines.IDLE or Coroutines.PHYSICS",
            ));
        }
    };
    Routine::start(Home::new(launcher, owner.node().as_ref(), phase)?, driver?)
}

fn launched(launcher: &Gd<KitCoroutineLauncher>) -> Result<Vec<TaskId>, Misuse> {
    require_main_thread()?;
    let scope = owners::scope(launcher.instance_id());
    Ok(schedule(|schedule| schedule.launched_by(scope).collect()))
}
