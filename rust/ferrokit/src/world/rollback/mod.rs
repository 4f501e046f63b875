//! `KitRollback`: a world as the game of a [`ferrokit_rollback::Session`].

mod control;
mod desync;
mod effect;
mod figures;
mod game;
mod input;
mod methods;
mod run;
mod settings;
mod wire;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use ferrokit_rollback::{MAX_PEERS, MAX_WINDOW};
use godot::classes::MultiplayerPeer;
use godot::prelude::*;

use self::run::Run;
use self::settings::set;

/// Steps a world for the players of an online game, by prediction and rollback.
///
/// Put it under a [KitWorld2D], set [member input_source] and call [method start] on each peer. Only
/// inputs are sent. Each peer guesses that the others go on as before, and when that was wrong it
/// restores a snapshot and runs the ticks since again. So all of the game's state must be in
/// components, and change only in ticks.
///
/// The peer that is the node's multiplayer authority is the host. Without a network it plays alone.
#[derive(GodotClass)]
#[class(base = Node, init)]
pub struct KitRollback {
    /// How many ticks after it was read the local input takes effect. More hide more of the network's
    /// delay, and make the controls feel slower.
    #[export(range = (0.0, 32.0, suffix = "ticks"))]
    #[var(set)]
    #[init(val = 2)]
    input_delay: i64,
    /// How many ticks it runs beyond the inputs that it has, before it waits. A rollback repeats at
    /// most so many. With 0 it never predicts.
    #[export(range = (0.0, 32.0, suffix = "ticks"))]
    #[var(set)]
    #[init(val = 8)]
    max_prediction: i64,
    /// How many players the host waits for before the first tick. More can join later.
    #[export(range = (0.0, 16.0))]
    #[var(set)]
    #[init(val = 1)]
    min_players: i64,
    /// How long it waits for a peer before it gives up on that. With 0 it never does.
    #[export(range = (0.0, 600.0, 0.1, suffix = "s"))]
    #[var(set)]
    #[init(val = 5.0)]
    timeout: f64,
    /// Whether it steps on each physics tick. Turn it off to call [method step] yourself.
    #[export]
    #[init(val = true)]
    auto_step: bool,
    /// Has [method start] play alone, and run the last [member max_prediction] ticks again after each
    /// one. [signal desynced] then names whatever state a rollback does not bring back.
    #[export_group(name = "Testing")]
    #[export]
    sync_test: bool,
    /// Holds back each packet that this peer sends, to try a game on a slow network.
    #[export(range = (0.0, 1.0, 0.001, suffix = "s"))]
    #[var(set)]
    simulated_delay: f64,
    /// The share of this peer's packets that is thrown away, to try a game on a bad network.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    simulated_loss: f64,
    /// Returns the local player's input for a tick: plain data of at most 255 bytes, such as a vector
    /// or a dictionary, in which each value keeps its type. A peer without one only watches.
    #[var]
    #[init(val = Callable::invalid())]
    input_source: Callable,
    /// A connection for this node alone, which it then polls. If it is null at [method start], the node
    /// shares that of its [member Node.multiplayer] with the game's RPCs.
    #[var]
    peer: Option<Gd<MultiplayerPeer>>,
    /// The tick that is being stepped, or else the next one. The first is 0.
    #[var(get, no_set)]
    tick: PhantomVar<i64>,
    /// The ticks before this one have run with everyone's true inputs.
    #[var(get, no_set)]
    confirmed_tick: PhantomVar<i64>,
    /// The peer ids of the players in the tick that is being stepped, or else in the last one, in the
    /// order in which they joined.
    #[var(get, no_set)]
    players: PhantomVar<PackedInt32Array>,
    /// This peer's id. It differs between peers, so use it only for what is shown.
    #[var(get, no_set)]
    local_player: PhantomVar<i64>,

    run: RefCell<Option<Rc<Run>>>,
    message: RefCell<GString>,
    /// How many of its calls into the game's code are running.
    depth: Cell<u32>,
    base: Base<Node>,
}

#[godot_api]
impl KitRollback {
    /// Emitted once the world is in the state that the session starts from. On a guest, that is when
    /// the host's snapshot has come.
    #[signal]
    fn started();

    /// Emitted when the session is over, by [method stop] or for the reason in `message`.
    #[signal]
    fn stopped(message: GString);

    /// Emitted at the start of a player's first tick, on every peer that runs it and each time that it
    /// is run again. Spawn the player's entities here.
    #[signal]
    fn player_joined(player: i64);

    /// Like [signal player_joined], at the start of the first tick without the player.
    #[signal]
    fn player_left(player: i64);

    /// Emitted when the world began `tick` in another state than it did on the host, in the first run of
    /// a [member sync_test] or in a replay's recording. `differences` is like the result of
    /// [method KitSnapshot.diff]. A guest then goes on from the host's state, and the host emits it too.
    #[signal]
    fn desynced(tick: i64, differences: Array<VarDictionary>);

    #[func]
    fn get_tick(&self) -> i64 {
        self.latest().map_or(0, |it| it.tick.get().into())
    }

    #[func]
    fn get_confirmed_tick(&self) -> i64 {
        self.figures().confirmed.into()
    }

    #[func]
    fn get_players(&self) -> PackedInt32Array {
        let players = self
            .latest()
            .map(|run| run.frame.borrow().iter().map(|it| it.0).collect());
        players.unwrap_or_default()
    }

    #[func]
    fn get_local_player(&self) -> i64 {
        self.figures().local_player.into()
    }

    #[func]
    fn set_input_delay(&mut self, value: i64) {
        set(
            "input_delay",
            &mut self.input_delay,
            value,
            MAX_WINDOW.into(),
        );
    }

    #[func]
    fn set_max_prediction(&mut self, value: i64) {
        set(
            "max_prediction",
            &mut self.max_prediction,
            value,
            MAX_WINDOW.into(),
        );
    }

    #[func]
    fn set_min_players(&mut self, value: i64) {
        set(
            "min_players",
            &mut self.min_players,
            value,
            MAX_PEERS as i64,
        );
    }

    #[func]
    fn set_timeout(&mut self, value: f64) {
        set("timeout", &mut self.timeout, value, 600.0);
    }

    #[func]
    fn set_simulated_delay(&mut self, value: f64) {
        set("simulated_delay", &mut self.simulated_delay, value, 1.0);
    }

    #[func]
    fn set_simulated_loss(&mut self, value: f64) {
        set("simulated_loss", &mut self.simulated_loss, value, 1.0);
    }
}
