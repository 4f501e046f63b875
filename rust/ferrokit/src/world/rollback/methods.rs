//! What a game asks of a `KitRollback`.

use godot::prelude::*;

use super::control::Driver;
use super::effect::{Effect, key_of};
use super::run::Phase;
use super::{KitRollback, input};
use crate::runtime::{Misuse, NodeArgument, OrReport, require_main_thread};
use crate::world::KitWorld2D;
use crate::world::hosting::Host;

#[godot_api(secondary)]
impl KitRollback {
    /// The node that steps a [KitWorld2D]: the one that was last started, or else its child of this class.
    #[func]
    fn of(world: NodeArgument) -> Option<Gd<Self>> {
        let find = || {
            let host = KitWorld2D::host_of(&world)?;
            let child = || {
                host.node()?
                    .get_children()
                    .iter_shared()
                    .find_map(|it| it.try_cast().ok())
            };
            let missing = || Misuse::new("the world has no KitRollback", "Add one as its child");
            Driver::of(&host).or_else(child).ok_or_else(missing)
        };
        find().or_report("KitRollback.of")
    }

    /// Begins a session with the next tick. The host starts from its world as it is then, and a guest's
    /// world is replaced with the host's. It turns the world's [member KitWorld2D.auto_step] off.
    #[func(gd_self)]
    fn start(this: Gd<Self>) {
        Self::try_start(&this).or_report("KitRollback.start");
    }

    /// Ends the session, as leaving the tree does. The other players go on without a guest, but not
    /// without the host. Inside a tick or one of this node's signals, it waits for the end of the step.
    #[func(gd_self)]
    fn stop(this: Gd<Self>) {
        if require_main_thread()
            .or_report("KitRollback.stop")
            .is_some()
        {
            Self::try_stop(&this, true);
        }
    }

    /// Lets the time of one tick pass: it corrects what was predicted wrong, and steps the world once.
    /// It does not step while it waits, and steps several times while it is behind the host.
    #[func(gd_self)]
    fn step(this: Gd<Self>) {
        Self::try_step(&this).or_report("KitRollback.step");
    }

    /// What [member input_source] returned on a player's peer for the tick that is being stepped, or a
    /// guess at that.
    #[func]
    pub fn get_input(&self, player: i64) -> Variant {
        let find = || {
            require_main_thread()?;
            let input = self.latest().and_then(|run| {
                let frame = run.frame.borrow();
                let (_, bytes, decoded) = frame.iter().find(|it| i64::from(it.0) == player)?;
                Some(decoded.get_or_init(|| input::decode(bytes)).clone())
            });
            input.ok_or_else(|| {
                let fix = "Use one of `players`, and despawn a player's entities in `player_left`";
                Misuse::new(format_args!("{player} is no player in this tick"), fix)
            })
        };
        find()
            .or_report("KitRollback.get_input")
            .unwrap_or_default()
    }

    /// Whether the tick that is being stepped has run before.
    #[func]
    pub fn is_resimulating(&self) -> bool {
        (self.latest()).is_some_and(|it| matches!(it.phase.get(), Phase::Repeat | Phase::Restore))
    }

    /// Calls `effect` now, unless an earlier run of this tick has. Use it for sounds and particles.
    ///
    /// Two effects count as one if they have the same method, object and bound arguments, apart from
    /// floats and vectors of floats. That also holds when a correction has moved the effect by up to 6
    /// ticks, except for a lambda. With a `key`, that alone decides.
    #[func(gd_self)]
    pub fn once(this: Gd<Self>, effect: Callable, #[opt(default = "")] key: GString) {
        let effect = require_main_thread().and_then(|()| Effect::new(effect));
        if let Some(effect) = effect.or_report("KitRollback.once") {
            let identify = |host: &Host| {
                if key.is_empty() {
                    effect.key(host)
                } else {
                    (key_of(&key), true)
                }
            };
            if this.bind().is_new(identify) {
                Self::busy(&this, || effect.run("KitRollback.once"));
            }
        }
    }

    /// Calls `effect` once the tick that is being stepped is confirmed, and never if it is undone. Use
    /// it for what must not happen in vain, such as the end of a match. Outside a tick it calls it now.
    #[func(gd_self)]
    pub fn on_confirmed(this: Gd<Self>, effect: Callable) {
        let effect = require_main_thread().and_then(|()| Effect::new(effect));
        let Some(effect) = effect.or_report("KitRollback.on_confirmed") else {
            return;
        };
        let run = this.bind().running();
        match run.as_ref().map(|it| (it, it.phase.get())) {
            None | Some((_, Phase::Between)) => {
                Self::busy(&this, || effect.run("KitRollback.on_confirmed"))
            }
            Some((_, Phase::Restore)) => {}
            Some((run, _)) => {
                let _dropped_after_the_borrow =
                    run.effects.borrow_mut().defer(run.tick.get(), effect);
            }
        }
    }

    /// The state that the running or last session started from, and the inputs of its confirmed ticks.
    /// It cannot be called inside a tick.
    #[func(gd_self)]
    fn get_replay(this: Gd<Self>) -> PackedByteArray {
        let bytes = Self::try_get_replay(&this).or_report("KitRollback.get_replay");
        bytes.unwrap_or_default().into()
    }

    /// Puts the world into a replay's first state, and plays it as a session that stops at its end. If it
    /// returns `false`, [method get_message] says why. Like a snapshot's bytes, a replay must come from a
    /// source that you trust.
    #[func(gd_self)]
    fn play_replay(this: Gd<Self>, bytes: PackedByteArray) -> bool {
        Self::try_replay(&this, bytes.as_slice()).or_report("KitRollback.play_replay") == Some(true)
    }

    // `once` for C#, which calls its own delegate.
    #[func]
    fn _is_new(&self, key: GString) -> bool {
        self.is_new(|_| (key_of(&key), true))
    }
}

impl KitRollback {
    fn is_new(&self, identify: impl FnOnce(&Host) -> (u64, bool)) -> bool {
        let Some(run) = self.running().filter(|it| it.phase.get() != Phase::Between) else {
            return true;
        };
        let host = Host::find(run.world)
            .ok()
            .filter(|_| run.phase.get() != Phase::Restore);
        host.map(|it| identify(&it))
            .is_some_and(|(key, may_shift)| {
                (run.effects.borrow_mut()).is_new(run.tick.get(), key, may_shift)
            })
    }
}
