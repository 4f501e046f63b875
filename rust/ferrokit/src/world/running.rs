//! What a `KitWorld2D` does in the tree: it enters, steps on each tick, and is freed.

use std::rc::Rc;

use ferrokit_world::Speed;
use godot::classes::notify::CanvasItemNotification;
use godot::prelude::*;

use super::draw::KitWorldView;
use super::hosting::{Host, follow_data_edits};
use super::node::DEFAULTS;
use super::query::Listeners;
use super::{KitSystem, KitWorld2D, entity_node};
use crate::runtime::{Misuse, OrReport};

#[godot_api]
impl INode2D for KitWorld2D {
    // Notifications, unlike virtual methods, still arrive when a script overrides those.
    fn on_notification(&mut self, what: CanvasItemNotification) {
        match what {
            CanvasItemNotification::POSTINITIALIZE => DEFAULTS.apply(self),
            CanvasItemNotification::ENTER_TREE => self.enter(),
            CanvasItemNotification::CHILD_ORDER_CHANGED => self.systems = None,
            CanvasItemNotification::INTERNAL_PHYSICS_PROCESS if self.auto_step => self.tick(),
            CanvasItemNotification::ENABLED => {
                if let Some(host) = self.host.and_then(|id| Host::find(id).ok()) {
                    let _reentrant = self.base_mut();
                    entity_node::follow_process_modes(&host);
                }
            }
            CanvasItemNotification::PREDELETE => self.leave(),
            _ => {}
        }
    }
}

#[godot_api(secondary)]
impl KitWorld2D {
    /// Advances the world by `delta` seconds. It cannot be called from inside one of its callbacks.
    #[func(gd_self)]
    pub fn step(this: Gd<Self>, delta: f64) {
        Self::call(this.clone(), "step", |host| {
            Self::try_step(this, host, delta)
        });
    }
}

impl KitWorld2D {
    pub(super) fn try_step(mut this: Gd<Self>, host: &Host, delta: f64) -> Result<(), Misuse> {
        let start = std::time::Instant::now();
        follow_data_edits();
        let systems = this.bind_mut().systems();
        super::step::step(host, delta, &systems)?;
        this.bind_mut().step_time = start.elapsed().as_secs_f64();
        Ok(())
    }

    /// Its speed, or the usual one while its ticks do not step it.
    pub(super) fn running_speed(this: &Gd<Self>) -> Speed {
        match this.bind().auto_step && this.can_process() {
            true => this.bind().speed,
            false => Speed::default(),
        }
    }

    /// Takes the steps that a physics tick gets.
    fn tick(&mut self) {
        let (this, delta) = (self.to_gd(), self.base().get_physics_process_delta_time());
        // A time scale of 0 stops the world.
        let steps = if delta > 1e-6 { self.speed.tick() } else { 0 };
        let _reentrant = self.base_mut();
        if steps == 0 {
            // The forces of such a tick act for no time.
            Self::call(this.clone(), "step", |host| {
                host.world().map(|mut it| it.drop_forces())
            });
        }
        for step in 0..steps {
            // A step may pause the game.
            let goes_on = || {
                let is_running = this.is_inside_tree() && this.can_process();
                is_running && this.bind().auto_step && this.bind().speed.scale() > 0.0
            };
            if step > 0 && !goes_on() {
                break;
            }
            Self::step(this.clone(), delta);
        }
    }

    fn systems(&mut self) -> Rc<[InstanceId]> {
        if self.systems.is_none() {
            let children = self.base().get_children();
            let systems = children.iter_shared().filter(KitSystem::is_one);
            self.systems = Some(systems.map(|system| system.instance_id()).collect());
        }
        self.systems.clone().unwrap_or_default()
    }

    fn enter(&mut self) {
        let Some(host) = self.start().or_report("KitWorld2D") else {
            return;
        };
        self.base_mut().set_physics_process_internal(true);
        if !std::mem::replace(&mut self.has_view, true) {
            KitWorldView::add_to(&mut self.base_mut(), host.id);
        }
    }

    fn leave(&mut self) {
        let Some(host) = self.host.and_then(|id| Host::find(id).ok()) else {
            return;
        };
        let mut base = self.base_mut();
        if host.require_idle().is_err() {
            // The callback returns into this object. The node still leaves the tree at once.
            base.cancel_free();
            base.call_deferred("free", &[]);
        } else {
            Listeners::of(&host).close();
            host.callback(|| host.destroy_scripts())
                .or_report("KitWorld2D.free");
            host.close();
        }
    }
}
