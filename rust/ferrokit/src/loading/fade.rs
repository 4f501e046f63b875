//! The fades of `Scenes.fade_duration`: a curtain over a change, and the opacity of an added scene.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::task::Poll;

use godot::classes::control::{LayoutPreset, MouseFilter};
use godot::classes::node::InternalMode;
use godot::classes::{CanvasItem, CanvasLayer, ColorRect, Engine};
use godot::prelude::*;

use super::swap::tree;
use crate::runtime::frame;

/// The frame that instantiates a scene can be so long that it would skip the whole fade.
const LONGEST_FRAME_SECONDS: f64 = 0.05;

/// Above a game's own layers, and below that of Godot's embedded windows.
const CURTAIN_LAYER: i32 = 1023;

thread_local! {
    pub(super) static DURATION: Cell<f64> = const { Cell::new(0.0) };
    pub(super) static COLOR: Cell<Color> = const { Cell::new(Color::BLACK) };
    static CURTAIN: RefCell<Weak<Curtain>> = const { RefCell::new(Weak::new()) };
}

/// The share of a fade that this frame takes. It ignores `Engine.time_scale`.
fn frame_share() -> f64 {
    let delta = tree().and_then(|it| it.get_root());
    let delta = delta.map_or(0.0, |it| it.get_process_delta_time());
    let unscaled = delta / Engine::singleton().get_time_scale();
    let seconds = match unscaled {
        f64::MIN_POSITIVE..=f64::MAX => unscaled.min(LONGEST_FRAME_SECONDS),
        // While time stands still, a frame does not tell its length.
        _ => 1.0 / 60.0,
    };
    seconds / DURATION.get()
}

#[derive(Default)]
struct Curtain {
    opacity: Cell<f64>,
}

/// The curtain closes while one of these lives, and opens after the last.
#[derive(Clone)]
pub(super) struct Cover(Rc<Curtain>);

impl Cover {
    /// `None` while fades are off.
    pub fn draw() -> Option<Self> {
        if DURATION.get() == 0.0 {
            return None;
        }
        let curtain = CURTAIN.with_borrow(Weak::upgrade);
        Some(Self(curtain.unwrap_or_else(Curtain::hang)))
    }

    pub fn is_closed(&self) -> bool {
        self.0.opacity.get() == 1.0
    }
}

impl Curtain {
    fn hang() -> Rc<Self> {
        let curtain = Rc::<Self>::default();
        CURTAIN.set(Rc::downgrade(&curtain));
        let (own, mut cloth) = (curtain.clone(), None::<Gd<ColorRect>>);
        frame::poll_each_frame(move || {
            let is_closing = Rc::strong_count(&own) > 1;
            let change = if is_closing { 1.0 } else { -1.0 } * frame_share();
            own.opacity.update(|it| (it + change).clamp(0.0, 1.0));
            cloth = cloth
                .take()
                .filter(Gd::is_instance_valid)
                .or_else(add_cloth);
            let Some(cloth) = &mut cloth else {
                return Poll::Ready(());
            };
            let color = COLOR.get();
            cloth.set_color(color.with_alpha(color.a * own.opacity.get() as f32));
            if is_closing || own.opacity.get() > 0.0 {
                return Poll::Pending;
            }
            cloth.get_parent().into_iter().for_each(Gd::free);
            Poll::Ready(())
        });
        curtain
    }
}

fn add_cloth() -> Option<Gd<ColorRect>> {
    let mut root = tree()?.get_root()?;
    let (mut layer, mut cloth) = (CanvasLayer::new_alloc(), ColorRect::new_alloc());
    layer.set_name("FerrokitFade");
    layer.set_layer(CURTAIN_LAYER);
    cloth.set_mouse_filter(MouseFilter::IGNORE);
    cloth.set_anchors_preset(LayoutPreset::FULL_RECT);
    layer.add_child(&cloth);
    (root.add_child_ex(&layer).internal(InternalMode::BACK)).done();
    Some(cloth)
}

/// Fades what a scene shows in 2D, through the `modulate` of its outermost canvas items.
#[derive(Default)]
pub(super) struct Fade {
    items: Vec<Faded>,
    opacity: f64,
}

struct Faded {
    item: Gd<CanvasItem>,
    own_alpha: f32,
    last_alpha: f32,
}

impl Fade {
    /// While fades are off, it has nothing to fade.
    pub fn of(root: &Gd<Node>, opacity: f64) -> Self {
        let is_due = DURATION.get() > 0.0 && root.is_instance_valid();
        let (mut items, mut nodes) = (Vec::new(), Vec::from_iter(is_due.then(|| root.clone())));
        while let Some(node) = nodes.pop() {
            match node.try_cast::<CanvasItem>() {
                Ok(item) => items.push(Faded {
                    own_alpha: item.get_modulate().a,
                    last_alpha: item.get_modulate().a,
                    item,
                }),
                Err(node) if node.is_class("Node3D") || node.is_class("Viewport") => {}
                Err(node) => nodes.extend(node.get_children().iter_shared()),
            }
        }
        let mut fade = Self { items, opacity };
        fade.apply();
        fade
    }

    /// Moves on by a frame, and is ready at `goal`.
    pub fn toward(&mut self, goal: f64) -> Poll<()> {
        let (left, share) = (goal - self.opacity, frame_share());
        self.opacity = match left.abs() <= share {
            true => goal,
            false => self.opacity + share.copysign(left),
        };
        self.apply();
        match self.opacity == goal || self.items.is_empty() {
            true => Poll::Ready(()),
            false => Poll::Pending,
        }
    }

    /// An item whose alpha the game has set meanwhile is left to the game.
    fn apply(&mut self) {
        self.items.retain_mut(|it| {
            let color = it.item.is_instance_valid().then(|| it.item.get_modulate());
            let Some(color) = color.filter(|color| color.a == it.last_alpha) else {
                return false;
            };
            it.last_alpha = it.own_alpha * self.opacity as f32;
            it.item.set_modulate(color.with_alpha(it.last_alpha));
            true
        });
    }
}
