//! `KitWorld2D` and its settings. The modules beside this one add the rest of its methods.

use std::rc::Rc;

use ferrokit_world::{Settings, Speed, World};
use godot::prelude::*;

use super::classdb::object_type;
use super::draw::GodotArt;
use super::hosting::value::{to_vec2, to_vector2};
use super::hosting::{ContactObject, EntityObject, Host, WorldId};
use crate::runtime::settings::{Defaults, Property};
use crate::runtime::{Misuse, NodeArgument, OrReport, require_main_thread};

object_type! {
    /// A `KitJoint2D`, in the signature of a signal.
    JointObject = "KitJoint2D"
}

pub(super) const DEFAULTS: Defaults<KitWorld2D> = Defaults {
    section: "world",
    properties: || {
        let it = Settings::default();
        let (meter, iterations) = (it.pixels_per_meter.into(), it.solver_iterations);
        vec![
            Property::new("gravity", to_vector2(it.gravity), KitWorld2D::set_gravity),
            Property::new("pixels_per_meter", meter, KitWorld2D::set_pixels_per_meter),
            Property::new(
                "solver_iterations",
                iterations,
                KitWorld2D::set_solver_iterations,
            ),
            Property::new("threads", 0, KitWorld2D::set_threads),
        ]
    },
};

/// A world of entities with 2D physics, far faster than as many nodes.
///
/// An entity is a set of components, such as a [KitRigidBody2D], a [KitCircleCollider2D] and a
/// [KitSprite2D]. Positions are relative to this node. Its physics is separate from Godot's own;
/// [KitNodeColliders2D], [KitTileMapCollider2D] and [KitEntity2D] are the bridges.
///
/// Each step runs behaviours and systems, then physics, then the collision signals and the timers.
#[derive(GodotClass)]
#[class(base = Node2D, init)]
pub struct KitWorld2D {
    /// What pulls on rigid bodies, in px/s².
    #[var(get, set, hint = NONE, hint_string = "suffix:px/s²", usage_flags = [DEFAULT])]
    gravity: PhantomVar<Vector2>,
    /// How many pixels make a metre, for densities and the solver's tolerances. About the height of
    /// a character is right.
    #[export(range = (0.1, 10000.0, 0.1, hide_slider, suffix = "px"))]
    #[var(get, set)]
    pixels_per_meter: PhantomVar<f64>,
    /// More make tall stacks steadier and long chains stiffer, and cost time in proportion.
    #[export(range = (1.0, 64.0))]
    #[var(get, set)]
    solver_iterations: PhantomVar<i64>,
    /// How many threads physics uses. 0 picks a number that suits the count of awake bodies. The
    /// results are the same on any number.
    #[export(range = (0.0, 64.0))]
    #[var(set)]
    threads: i64,
    /// Whether it steps on each physics tick. Turn it off to call [method step] yourself.
    #[export]
    #[init(val = true)]
    pub(super) auto_step: bool,
    /// How many steps it takes on each physics tick, on average. The steps keep their length, so the
    /// game plays the same at any speed. 0 pauses it, and below 1 sprites are blended between steps.
    /// It does not affect [method step].
    #[export(range = (0.0, 100.0, 0.01, hide_slider))]
    #[var(get, set)]
    speed_scale: PhantomVar<f64>,
    /// Draws the outlines of colliders, hit circles and joints. So does the editor's Visible
    /// Collision Shapes.
    #[export]
    pub(super) debug_draw: bool,

    /// In force until `host` starts. A scene may be built on any thread, but runs on the main one.
    settings: Settings,
    pub(super) host: Option<WorldId>,
    /// The children that are systems, or `None` after a change of children.
    pub(super) systems: Option<Rc<[InstanceId]>>,
    pub(super) speed: Speed,
    pub(super) has_view: bool,
    pub(super) step_time: f64,
    base: Base<Node2D>,
}

#[godot_api]
impl KitWorld2D {
    /// Emitted after a step for each pair that began to touch or overlap. Nothing is spent on
    /// collision events while no signal or behaviour waits for them.
    #[signal]
    fn collision_started(contact: ContactObject);

    /// Emitted once for each started contact: when the two part, or just before one of them goes.
    #[signal]
    fn collision_ended(contact: ContactObject);

    /// Emitted after a step for each joint whose force was over its [member KitJoint2D.break_force].
    /// The joint can still be read, and is removed once the step's signals are over.
    #[signal]
    fn joint_broken(joint: JointObject);

    /// Emitted after a step for each [KitSprite2D] that has played to the end of an animation that
    /// does not loop. `name` is its [member KitSprite2D.animation], or empty for a sheet.
    #[signal]
    fn sprite_animation_finished(entity: EntityObject, name: StringName);

    /// Emitted after a step's collision signals for each entity whose [KitPathFollow2D] has come to the
    /// end of its curve, or back to its start, and does not loop.
    #[signal]
    fn path_finished(entity: EntityObject);

    /// How many bodies the last step simulated. The others sleep, and cost next to nothing.
    #[func(gd_self)]
    fn awake_count(this: Gd<Self>) -> i64 {
        Self::call(this, "awake_count", |host| {
            Ok(host.world()?.awake_count() as i64)
        })
        .unwrap_or_default()
    }

    /// How many seconds the last step took, the game's callbacks included.
    #[func]
    fn get_step_time(&self) -> f64 {
        self.step_time
    }

    #[func]
    fn get_gravity(&self) -> Vector2 {
        to_vector2(self.settings().gravity)
    }

    #[func]
    fn set_gravity(&mut self, value: Vector2) {
        self.configure("gravity", |settings| settings.gravity = to_vec2(value));
    }

    #[func]
    fn get_pixels_per_meter(&self) -> f64 {
        self.settings().pixels_per_meter.into()
    }

    #[func]
    fn set_pixels_per_meter(&mut self, value: f64) {
        self.configure("pixels_per_meter", |settings| {
            settings.pixels_per_meter = value as f32
        });
    }

    #[func]
    fn get_solver_iterations(&self) -> i64 {
        self.settings().solver_iterations
    }

    #[func]
    fn set_solver_iterations(&mut self, value: i64) {
        self.configure("solver_iterations", |settings| {
            settings.solver_iterations = value
        });
    }

    #[func]
    fn get_speed_scale(&self) -> f64 {
        self.speed.scale()
    }

    #[func]
    fn set_speed_scale(&mut self, value: f64) {
        self.speed
            .set_scale(value)
            .or_report("KitWorld2D.speed_scale");
    }

    #[func]
    fn set_threads(&mut self, value: i64) {
        let set = || -> Result<(), Misuse> {
            match self.host {
                Some(id) => Ok(Host::find(id)?.world()?.set_threads(value)?),
                None => Ok(World::new().set_threads(value)?),
            }
        };
        if set().or_report("KitWorld2D.threads").is_some() {
            self.threads = value;
        }
    }
}

impl KitWorld2D {
    /// Lends the simulation to Rust code, or gives `None` after reporting why it cannot.
    ///
    /// Despawn through the node or a native script instead, or behaviours miss their `_on_destroy`.
    pub fn with_world<R>(this: &Gd<Self>, act: impl FnOnce(&mut World) -> R) -> Option<R> {
        Self::call(this.clone(), "with_world", |host| {
            let result = act(&mut *host.world()?);
            host.release_dead_objects()?;
            host.move_nodes().map(|()| result)
        })
    }

    /// Runs one method with the node unbound, so that the game's callbacks can use it.
    pub(super) fn call<R>(
        this: Gd<Self>,
        method: &str,
        act: impl FnOnce(&Host) -> Result<R, Misuse>,
    ) -> Option<R> {
        let result = Self::host(this).and_then(|host| act(&host));
        result
            .map_err(|misuse| misuse.report(&format!("KitWorld2D.{method}")))
            .ok()
    }

    /// Like [`call`](Self::call), for a method that gives an entity or null.
    pub(super) fn find(
        this: Gd<Self>,
        method: &str,
        search: impl FnOnce(&mut World) -> Result<Option<ferrokit_world::Entity>, Misuse>,
    ) -> EntityObject {
        let found = Self::call(this, method, |host| {
            let found = search(&mut *host.world()?)?;
            found.map(|entity| host.entity_object(entity)).transpose()
        });
        EntityObject(found.flatten().unwrap_or_default())
    }

    /// The nearest world among a node's ancestors.
    pub(super) fn above(node: &Node) -> Option<Gd<Self>> {
        std::iter::successors(node.get_parent(), |node| node.get_parent())
            .find_map(|node| node.try_cast().ok())
    }

    /// The world that a node belongs to: the nearest one above it, or else the only one in the tree.
    pub(super) fn host_around(node: &Gd<Node>) -> Result<Rc<Host>, Misuse> {
        if let Some(world) = Self::above(node) {
            return Self::host(world);
        }
        let mut in_tree = Host::all();
        in_tree.retain(|host| {
            host.node()
                .is_some_and(|it| it.is_inside_tree() && !it.is_queued_for_deletion())
        });
        match &in_tree[..] {
            [only] => Ok(only.clone()),
            _ => Err(Misuse::new(
                format!(
                    "{} is in no KitWorld2D, and the tree has {} to choose from",
                    node.get_path(),
                    in_tree.len()
                ),
                "Put the node under the world that its entity belongs in",
            )),
        }
    }

    /// The world that a game has passed to a static method.
    pub(super) fn host_of(world: &NodeArgument) -> Result<Rc<Host>, Misuse> {
        require_main_thread()?;
        let world = world.node().and_then(|it| it.try_cast().ok());
        let fix = "Pass a KitWorld2D, such as a behaviour's `world`";
        Self::host(
            world.ok_or_else(|| Misuse::new("the world is null, freed or another node", fix))?,
        )
    }

    pub(super) fn host(mut this: Gd<Self>) -> Result<Rc<Host>, Misuse> {
        require_main_thread()?;
        this.bind_mut().start()
    }

    pub(super) fn start(&mut self) -> Result<Rc<Host>, Misuse> {
        if let Some(id) = self.host {
            return Host::find(id);
        }
        let mut world = World::new();
        world.set_art(GodotArt::default());
        world.set_settings(self.settings)?;
        world.set_threads(self.threads)?;
        let host = Host::open(self.base().instance_id(), world);
        self.host = Some(host.id);
        Ok(host)
    }

    fn settings(&self) -> Settings {
        let host = self.host.and_then(|id| Host::find(id).ok());
        host.and_then(|host| Some(host.world().ok()?.settings()))
            .unwrap_or(self.settings)
    }

    fn configure(&mut self, property: &str, change: impl FnOnce(&mut Settings)) {
        let mut settings = self.settings();
        change(&mut settings);
        let apply = || -> Result<(), Misuse> {
            match self.host {
                Some(id) => Ok(Host::find(id)?.world()?.set_settings(settings)?),
                None => Ok(settings.check()?),
            }
        };
        if apply()
            .or_report(&format!("KitWorld2D.{property}"))
            .is_some()
        {
            self.settings = settings;
        }
    }
}
