//! What an `AnimationPlayer` or an `AnimationTree` was playing.

use godot::classes::animation_node_state_machine::StateMachineType;
use godot::classes::{
    Animation, AnimationLibrary, AnimationNode, AnimationNodeStateMachine,
    AnimationNodeStateMachinePlayback, AnimationPlayer, AnimationRootNode, AnimationTree,
};
use godot::prelude::*;

use crate::pool::{live, placement};

pub(super) struct Player {
    player: Gd<AnimationPlayer>,
    playing: Option<Playing>,
}

struct Playing {
    animation: StringName,
    position: f64,
    speed: f32,
    queue: Vec<StringName>,
}

impl Player {
    pub fn capture(player: Gd<AnimationPlayer>) -> Self {
        let playing = player.is_playing().then(|| Playing {
            animation: player.get_current_animation(),
            position: player.get_current_animation_position(),
            speed: Some(player.get_playing_speed() / player.get_speed_scale())
                .filter(|speed| speed.is_finite())
                .unwrap_or(1.0),
            queue: player.clone().get_queue().iter_shared().collect(),
        });
        Self { player, playing }
    }

    pub fn stop(&self) -> Option<()> {
        live(&self.player)?.stop_ex().keep_state(true).done();
        Some(())
    }

    pub fn start(&self) -> Option<()> {
        let (playing, player) = (self.playing.as_ref()?, || live(&self.player));
        let (name, speed) = (&playing.animation, playing.speed);
        (player()?
            .play_ex()
            .name(name)
            .custom_speed(speed)
            .from_end(speed < 0.0))
        .done();
        if player()?.get_current_animation_position() != playing.position {
            player()?.seek(playing.position);
        }
        for next in &playing.queue {
            player()?.queue(next);
        }
        // Autoplay shows the first frame at once.
        if *name == player()?.get_autoplay() {
            player()?.advance(0.0);
        }
        Some(())
    }
}

pub(super) struct Tree {
    tree: Gd<AnimationTree>,
    /// The tree refuses most of these while it is in the scene tree.
    parameters: Vec<(StringName, Variant)>,
    machines: Vec<Machine>,
}

/// One state machine of a tree. Scripts hold on to its playback, so that has to stay the same.
struct Machine {
    parameter: StringName,
    playback: Gd<AnimationNodeStateMachinePlayback>,
    /// What `_ready` asked of it: a method of the playback, and a state.
    request: Option<(&'static str, StringName)>,
}

impl Tree {
    pub fn capture(tree: Gd<AnimationTree>, is_set_up_by_script: bool) -> Self {
        let (mut parameters, mut machines) = (Vec::new(), Vec::new());
        for info in tree.get_property_list().iter_shared() {
            let name = info.get_or_nil("name").to_string();
            let Some(path) = name.strip_prefix("parameters/") else {
                continue;
            };
            let (parameter, value) = (StringName::from(&name), tree.get(&name));
            match value.try_to() {
                Ok(_) if is_grouped(&tree, path) => {}
                Ok(playback) => machines.push(Machine {
                    parameter,
                    playback,
                    request: None,
                }),
                Err(_) => parameters.push((parameter, value)),
            }
        }
        let mut saved = Self {
            tree,
            parameters,
            machines,
        };
        if is_set_up_by_script && !saved.machines.is_empty() {
            saved.find_requests();
        }
        saved
    }

    /// A playback does not tell which `travel` or `start` waits for its first frame. So the machines
    /// run that frame in a tree whose animations are empty, with the requests and without.
    fn find_requests(&mut self) -> Option<()> {
        let root = self.tree.get_tree_root()?;
        let run = || {
            let mut scratch = Scratch::new(&root);
            scratch.imitate(&self.tree);
            for machine in &self.machines {
                scratch
                    .0
                    .set(&machine.parameter, &machine.playback.to_variant());
            }
            let outcome = |machine: &Machine| match machine.playback.get_travel_path().back() {
                Some(goal) => ("travel", goal),
                None => ("start", machine.playback.get_current_node()),
            };
            self.quietly(|| scratch.0.advance(0.0));
            let outcomes: Vec<_> = self.machines.iter().map(outcome).collect();
            self.quietly(|| self.machines.iter().for_each(Machine::clear));
            outcomes
        };
        let (requested, natural) = (run(), run());
        for ((machine, requested), natural) in self.machines.iter_mut().zip(requested).zip(natural)
        {
            machine.request =
                (requested != natural && !requested.1.is_empty()).then_some(requested);
            machine.repeat_request();
        }
        Some(())
    }

    /// Runs `work` while the playbacks emit no signal.
    fn quietly(&self, work: impl FnOnce()) {
        let block = |is_blocking| {
            for machine in &self.machines {
                machine.playback.clone().set_block_signals(is_blocking);
            }
        };
        block(true);
        work();
        block(false);
    }

    pub fn stop(&self) -> Option<()> {
        // Restoring `active` then makes the tree start from its beginning.
        live(&self.tree)?.set_active(false);
        self.quietly(|| self.machines.iter().for_each(Machine::clear));
        self.machines.iter().for_each(Machine::repeat_request);
        let tree = live(&self.tree)?;
        if self
            .parameters
            .iter()
            .all(|(name, value)| tree.get(name) == *value)
        {
            return Some(());
        }
        placement::out_of_tree(&tree.clone().upcast(), || {
            for (name, value) in &self.parameters {
                live(&tree)?.set(name, value);
            }
            Some(())
        })
    }
}

impl Machine {
    /// Leaves the playback as a new one is: stopped, at `Start`. It acts on such calls only when a
    /// tree advances it, and until then would name the last use's state.
    fn clear(&self) {
        let mut scratch = Scratch::new(&AnimationNodeStateMachine::new_gd().upcast());
        let mut playback = self.playback.clone();
        scratch.0.set("parameters/playback", &playback.to_variant());
        playback.start("Start");
        scratch.0.advance(0.0);
        playback.stop();
        scratch.0.advance(0.0);
    }

    fn repeat_request(&self) {
        if let Some((method, state)) = &self.request {
            self.playback.clone().call(*method, &[state.to_variant()]);
        }
    }
}

/// Whether the machine with this parameter is steered by the machine around it.
fn is_grouped(tree: &Gd<AnimationTree>, parameter: &str) -> bool {
    let child = |mut node: Gd<AnimationNode>, name: &str| {
        let child = match node.has_method("get_node") {
            true => node.try_call("get_node", vslice![name]),
            false => node.try_call("get_blend_point_node", vslice![name.parse::<i64>().ok()?]),
        };
        child.ok()?.try_to().ok()
    };
    let mut path = parameter.split('/');
    path.next_back();
    (tree.get_tree_root())
        .and_then(|root| path.try_fold(root.upcast(), child))
        .and_then(|node| node.try_cast::<AnimationNodeStateMachine>().ok())
        .is_some_and(|machine| machine.get_state_machine_type() == StateMachineType::GROUPED)
}

/// An `AnimationTree` outside of the scene, which animates nothing.
struct Scratch(Gd<AnimationTree>);

impl Scratch {
    fn new(root: &Gd<AnimationRootNode>) -> Self {
        let mut tree = AnimationTree::new_alloc();
        tree.set_root_node(".");
        tree.set_tree_root(root);
        Self(tree)
    }

    /// Gives it an empty animation for each of `tree`'s.
    fn imitate(&mut self, tree: &Gd<AnimationTree>) {
        for name in tree.get_animation_library_list().iter_shared() {
            let mut empty = AnimationLibrary::new_gd();
            if let Some(library) = tree.get_animation_library(&name) {
                for animation in library.get_animation_list().iter_shared() {
                    empty.add_animation(&animation, &Animation::new_gd());
                }
            }
            self.0.add_animation_library(&name, &empty);
        }
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        self.0.clone().free();
    }
}
