//! Decides which presses skip a loading screen.

use std::collections::HashSet;

use godot::classes::node::ProcessMode;
use godot::classes::{
    Input, InputEvent, InputEventAction, InputEventJoypadButton, InputEventJoypadMotion,
    InputEventKey, InputEventMouseButton, InputEventScreenTouch, InputMap,
};
use godot::global::{JoyAxis, Key, MouseButton};
use godot::obj::EngineEnum;
use godot::prelude::*;

use super::cutscene::KitCutScene;
use crate::runtime::ObjectList;

/// How far a stick or trigger goes before it counts as pressed, as in `InputEventJoypadMotion`.
const AXIS_THRESHOLD: f32 = 0.5;

/// The hidden child through which a `KitCutScene` hears input, since a script's `_input` would take
/// the place of the node's own.
#[derive(GodotClass)]
#[class(init, internal, base = Node, rename = _KitSkipListener)]
pub(super) struct SkipListener {
    /// The devices' axes that are past the threshold. A held stick keeps sending events.
    pushed_axes: HashSet<(i32, JoyAxis)>,
    base: Base<Node>,
}

#[godot_api]
impl INode for SkipListener {
    fn ready(&mut self) {
        self.base_mut().set_process_mode(ProcessMode::ALWAYS);
        let input = Input::singleton();
        for device in input.get_connected_joypads().iter_shared() {
            for axis in (0..JoyAxis::SDL_MAX.ord()).map(JoyAxis::from_ord) {
                self.track_axis(device as i32, axis, input.get_joy_axis(device as i32, axis));
            }
        }
    }

    fn input(&mut self, event: Gd<InputEvent>) {
        let is_new_press = match event.clone().try_cast::<InputEventJoypadMotion>() {
            Ok(stick) => {
                self.track_axis(stick.get_device(), stick.get_axis(), stick.get_axis_value())
            }
            Err(_) => event.is_pressed() && !event.is_echo(),
        };
        let parent = self.base().get_parent();
        let Some(mut cutscene) = parent.and_then(|node| node.try_cast::<KitCutScene>().ok()) else {
            return;
        };
        let mut cutscene = cutscene.bind_mut();
        if is_new_press && cutscene.input_skip && skips(&cutscene.skip_inputs, &event) {
            cutscene.skip();
        }
    }
}

impl SkipListener {
    /// Gives whether the axis has just passed the threshold.
    fn track_axis(&mut self, device: i32, axis: JoyAxis, value: f32) -> bool {
        if value.abs() < AXIS_THRESHOLD {
            self.pushed_axes.remove(&(device, axis));
            return false;
        }
        self.pushed_axes.insert((device, axis))
    }
}

fn skips(wanted: &ObjectList<InputEvent>, press: &Gd<InputEvent>) -> bool {
    let mut wanted = wanted.objects().peekable();
    if wanted.peek().is_some() {
        return wanted.any(|wanted| stands_for(wanted, press));
    }
    is_click(press)
        || is::<InputEventKey>(press)
        || is::<InputEventJoypadButton>(press)
        || is::<InputEventScreenTouch>(press)
        || is::<InputEventAction>(press)
}

fn stands_for(wanted: Gd<InputEvent>, press: &Gd<InputEvent>) -> bool {
    let matches = |exactly| wanted.is_match_ex(press).exact_match(exactly).done();
    match_class! { wanted.clone(),
        key @ InputEventKey => {
            let codes = [key.get_keycode(), key.get_physical_keycode(), key.get_key_label()];
            if codes == [Key::NONE; 3] {
                is::<InputEventKey>(press)
            } else {
                matches(key.get_modifiers_mask().ord() != 0)
            }
        },
        button @ InputEventMouseButton => match button.get_button_index() {
            MouseButton::NONE => is_click(press),
            _ => matches(button.get_modifiers_mask().ord() != 0),
        },
        // A new event has the index 0, so that one cannot stand for the bottom button alone.
        button @ InputEventJoypadButton => match button.get_button_index().ord() {
            ..=0 => is::<InputEventJoypadButton>(press),
            _ => matches(false),
        },
        stick @ InputEventJoypadMotion => {
            is::<InputEventJoypadMotion>(press) && (stick.get_axis_value() == 0.0 || matches(true))
        },
        action @ InputEventAction => {
            let map = InputMap::singleton();
            let is_pressed = |name: StringName| map.has_action(&name) && press.is_action_pressed(&name);
            match action.get_action() {
                name if name.is_empty() => map.get_actions().iter_shared().any(is_pressed),
                name => is_pressed(name),
            }
        },
        other => press.get_class() == other.get_class(),
    }
}

/// Godot reports the wheel as buttons too.
fn is_click(press: &Gd<InputEvent>) -> bool {
    let wheel = MouseButton::WHEEL_UP.ord()..=MouseButton::WHEEL_RIGHT.ord();
    let button = press.clone().try_cast::<InputEventMouseButton>();
    button.is_ok_and(|button| !wheel.contains(&button.get_button_index().ord()))
}

fn is<Kind: Inherits<InputEvent>>(event: &Gd<InputEvent>) -> bool {
    event.clone().try_cast::<Kind>().is_ok()
}
