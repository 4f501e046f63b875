//! The loading screen's node. [`playback`] does its work.

use godot::classes::node::{InternalMode, ProcessMode};
use godot::classes::notify::ControlNotification;
use godot::classes::{Control, Engine, IControl, InputEvent};
use godot::prelude::*;

use super::playback;
use super::skip_input::SkipListener;
use super::source::Source;
use crate::runtime::{Misuse, ObjectList, OrReport, require_main_thread};

/// A loading screen: it loads [member scene_path] on a thread, and then changes to that scene.
///
/// It needs no script. Connect [signal progress_changed] to a [ProgressBar]'s `set_as_ratio`, and
/// [signal skippable] to a prompt's `show`. For a finished one, inherit
/// `res://addons/ferrokit/loading/loading_screen.tscn`.
///
/// The scene changes once it is loaded, [member minimum_duration] has passed, nothing holds the
/// screen, and either [member auto_skip] is on or the screen was skipped. It also works while the
/// tree is paused.
#[derive(GodotClass)]
#[class(tool, base = Control)]
pub struct KitCutScene {
    /// The scene to load and change to. `Scenes.change_through` sets it for you. Setting it while
    /// the screen is up starts over, which is the way to go on after [signal failed].
    #[export(file = "*.tscn,*.scn")]
    #[var(set)]
    pub(super) scene_path: GString,
    /// Changes the scene as soon as it can, with no need for [method skip] or a press.
    #[export]
    #[var(set)]
    pub(super) auto_skip: bool,
    /// Lets a press of one of [member skip_inputs] call [method skip]. Turn [member auto_skip] off
    /// to wait for it.
    #[export]
    #[var(set)]
    pub(super) input_skip: bool,
    /// The presses that skip. Empty means any key, mouse button, gamepad button or touch. A blank
    /// event stands for any press of its kind, and a filled one for that key, button or action.
    #[export]
    #[var(get, set)]
    pub(super) skip_inputs: ObjectList<InputEvent>,
    /// The least time that the screen stays up, even when skipped. It ignores `Engine.time_scale`.
    #[export(range = (0.0, 10.0, 0.05, or_greater, suffix = "s"))]
    #[var(set)]
    pub(super) minimum_duration: f64,
    /// How much of the scene is loaded, from 0 to 1. It falls only when the screen starts over.
    #[var(no_set, usage_flags = [NONE])]
    pub(super) progress: f64,

    pub(super) holds: u64,
    pub(super) skipped: bool,
    /// `scene_path` was set since the playback last looked.
    pub(super) must_restart: bool,
    is_playing: bool,
    base: Base<Control>,
}

#[godot_api]
impl IControl for KitCutScene {
    fn init(base: Base<Control>) -> Self {
        // A pause menu often leads here, and the screen's animations must play.
        base.to_init_gd().set_process_mode(ProcessMode::ALWAYS);
        Self {
            scene_path: GString::new(),
            auto_skip: true,
            input_skip: false,
            skip_inputs: ObjectList::default(),
            minimum_duration: 0.0,
            progress: 0.0,
            holds: 0,
            skipped: false,
            must_restart: true,
            is_playing: false,
            base,
        }
    }

    // A notification, unlike `ready`, also arrives when a script has its own `_ready`.
    fn on_notification(&mut self, what: ControlNotification) {
        if what != ControlNotification::READY || Engine::singleton().is_editor_hint() {
            return;
        }
        if !std::mem::replace(&mut self.is_playing, true) {
            playback::start(self.base().instance_id(), None);
        }
        self.base_mut()
            .add_child_ex(&SkipListener::new_alloc())
            .internal(InternalMode::BACK)
            .done();
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self._warnings()
    }
}

#[godot_api]
impl KitCutScene {
    /// Fires when `progress` has changed, at most once a frame.
    #[signal]
    pub fn progress_changed(progress: f64);

    /// Fires once, when the scene has been loaded. Call [method hold] here to prepare the game.
    #[signal]
    pub fn loaded();

    /// Fires once if the scene cannot be loaded. The screen stays up until you set
    /// [member scene_path] or change the scene yourself.
    #[signal]
    pub fn failed(message: GString);

    /// Fires once when only a skip is missing: the time to show "press any key".
    #[signal]
    pub fn skippable();

    /// Fires once, right before the scene changes. Call [method hold] here to play a fade first.
    #[signal]
    pub fn leaving();

    /// Asks for the scene change. If it is too early, the change comes as soon as it can.
    #[func]
    pub fn skip(&mut self) {
        self.skipped |= require_main_thread()
            .or_report("KitCutScene.skip")
            .is_some();
    }

    /// Keeps the screen up until [method release], while the game prewarms pools or restores a
    /// save. Each call needs its own [method release].
    #[func]
    pub fn hold(&mut self) {
        if require_main_thread()
            .or_report("KitCutScene.hold")
            .is_some()
        {
            self.holds += 1;
        }
    }

    /// Ends one [method hold].
    #[func]
    pub fn release(&mut self) {
        let left = require_main_thread().and_then(|()| {
            self.holds.checked_sub(1).ok_or_else(|| {
                Misuse::new("the screen is not held", "Call it once for each hold()")
            })
        });
        self.holds = left.or_report("KitCutScene.release").unwrap_or(self.holds);
    }

    /// Sets [member scene_path].
    #[func]
    pub fn set_scene_path(&mut self, path: GString) {
        self.scene_path = path;
        self.must_restart = true;
        self.refresh_warnings();
    }

    /// Sets [member auto_skip].
    #[func]
    pub fn set_auto_skip(&mut self, enabled: bool) {
        self.auto_skip = enabled;
        self.refresh_warnings();
    }

    /// Sets [member input_skip].
    #[func]
    pub fn set_input_skip(&mut self, enabled: bool) {
        self.input_skip = enabled;
        self.refresh_warnings();
    }

    #[func]
    fn get_skip_inputs(&self) -> ObjectList<InputEvent> {
        self.skip_inputs.clone()
    }

    #[func]
    fn set_skip_inputs(&mut self, skip_inputs: ObjectList<InputEvent>) {
        self.skip_inputs
            .assign(skip_inputs, "KitCutScene.skip_inputs");
    }

    /// Sets [member minimum_duration].
    #[func]
    pub fn set_minimum_duration(&mut self, seconds: f64) {
        if seconds.is_finite() && seconds >= 0.0 {
            self.minimum_duration = seconds;
        } else {
            let cause = format!("{seconds} is not a duration");
            Misuse::new(cause, "Use a finite number of seconds, 0 or more")
                .report("KitCutScene.minimum_duration");
        }
    }

    /// The editor's warnings, which Godot gives a script no way to read.
    #[func]
    fn _warnings(&self) -> PackedStringArray {
        let mut warnings = PackedStringArray::new();
        if self.scene_path.is_empty() {
            warnings.push(
                "Scene Path is empty. Choose the scene to load, unless this screen is only shown \
                 by Scenes.change_through().",
            );
        } else if let Err(failure) = Source::scene(&self.scene_path).check_scene_file() {
            warnings.push(&format!("Scene Path is wrong: {failure}"));
        }
        if self.auto_skip && self.input_skip {
            warnings.push("Turn Auto Skip off, or the screen will not wait for Input Skip.");
        }
        warnings
    }
}

impl KitCutScene {
    /// Sets the destination, for a caller that starts the playback itself.
    pub(super) fn lead_to(&mut self, path: &str) {
        self.set_scene_path(path.into());
        self.is_playing = true;
    }

    fn refresh_warnings(&mut self) {
        if Engine::singleton().is_editor_hint() {
            self.base_mut().update_configuration_warnings();
        }
    }
}
