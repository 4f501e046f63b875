//! The `KitStreamer` class.

use std::rc::Rc;

use ferrokit_schedule::chunks::Stage;
use godot::classes::notify::CanvasItemNotification;
use godot::classes::{DirAccess, Engine};
use godot::prelude::*;

use super::group::Survey;
use super::place::inverse;
use super::stream::{Reset, Settings, Stream, to_vector};
use super::{capture, entry, format, turn};
use crate::loading::gradual::check_budget;
use crate::runtime::{Misuse, NodeArgument, OrReport, describe, require_main_thread, streamed};
use crate::save::{KitSaveResult, shared};
use crate::world::habitat::Mark;
use crate::world::{EntityObject, EntityPlace, KitQuery};

/// With this radius there are about a thousand chunks.
const MAX_REACH: f64 = 16.0;

/// Loads the chunks of a large world around a target, and frees those that it leaves behind.
///
/// The world is a grid of cells, each with a scene that [member scene_pattern] names. In 3D the grid
/// lies on the ground plane, and a cell's `y` counts along the Z axis.
///
/// The nodes with a [KitPersist] and the entities come back as they were left, in whichever cell they
/// have walked to. [method to_data] gives all that has changed, for a save. Put most of a chunk's nodes
/// under a [KitGradual], and they come and go within [member budget_msec].
///
/// It also works while the tree is paused.
#[derive(GodotClass)]
#[class(tool, base = Node2D)]
pub struct KitStreamer {
    /// The file of each chunk, with `{x}` and `{y}` for its cell: `res://world/chunk_{x}_{y}.tscn`.
    /// `{z}` is the same as `{y}`. A cell without a file is empty.
    #[export(placeholder = "res://world/chunk_{x}_{y}.tscn")]
    #[var(get, set)]
    scene_pattern: PhantomVar<GString>,

    /// The size of a cell. A chunk's scene is made around its own origin, which is put at the cell's
    /// corner with the lowest coordinates.
    #[export]
    #[var(get, set)]
    chunk_size: PhantomVar<Vector2>,

    /// The [Node2D] or [Node3D] around which chunks are loaded. Without one, they stay as they are.
    #[export]
    #[var(get, set = _assign_target)]
    target: PhantomVar<Option<Gd<Node>>>,

    /// How far from the target a chunk is loaded, in cells, along either axis. 1 gives three by three.
    #[export(range = (0.0, 16.0, 0.05))]
    #[var(get, set)]
    load_radius: PhantomVar<f64>,

    /// How much further than [member load_radius] the target must be before a chunk is freed, in
    /// cells. So a target that paces along a border loads nothing again.
    #[export(range = (0.0, 16.0, 0.05))]
    #[var(get, set)]
    unload_margin: PhantomVar<f64>,

    /// How much of a frame loading and freeing may take. It makes at least one step in each frame.
    #[export(range = (0.0, 16.0, 0.1, or_greater, suffix = "ms"))]
    #[var(get, set)]
    budget_msec: PhantomVar<f64>,

    /// An entity that is the target, in place of [member target] for as long as it is alive.
    #[var(get, set, usage_flags = [NONE])]
    target_entity: PhantomVar<EntityObject>,

    /// Which of the entities that code has spawned come and go with their cells. With `null`, all do,
    /// but for the target and those with a [member KitMotion2D.lifetime].
    #[var(get, set, usage_flags = [NONE])]
    entity_filter: PhantomVar<Option<Gd<KitQuery>>>,

    stream: Rc<Stream>,
    is_started: bool,
    base: Base<Node2D>,
}

#[godot_api]
impl INode2D for KitStreamer {
    fn init(base: Base<Node2D>) -> Self {
        Self {
            scene_pattern: PhantomVar::default(),
            chunk_size: PhantomVar::default(),
            target: PhantomVar::default(),
            load_radius: PhantomVar::default(),
            unload_margin: PhantomVar::default(),
            budget_msec: PhantomVar::default(),
            target_entity: PhantomVar::default(),
            entity_filter: PhantomVar::default(),
            stream: Rc::new(Stream::new(base.to_init_gd().instance_id())),
            is_started: false,
            base,
        }
    }

    // A notification, unlike `enter_tree`, also arrives when a script has its own `_enter_tree`.
    fn on_notification(&mut self, what: CanvasItemNotification) {
        if what == CanvasItemNotification::ENTER_TREE
            && !Engine::singleton().is_editor_hint()
            && !std::mem::replace(&mut self.is_started, true)
        {
            streamed::register(self.stream.id);
            turn::start(self.stream.clone());
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let pattern = self.get_scene_pattern();
        let folder = pattern.get_slice("{", 0).unwrap_or_default().get_base_dir();
        let warning = match () {
            () if pattern.is_empty() => "Scene Pattern is empty, so no chunk is loaded.",
            () if folder.begins_with("res://") && !DirAccess::dir_exists_absolute(&folder) => {
                "Scene Pattern names a folder that does not exist."
            }
            () => return PackedStringArray::new(),
        };
        PackedStringArray::from([GString::from(warning)])
    }
}

#[godot_api]
impl KitStreamer {
    /// Emitted when all of a chunk is in the tree, with all that was left in its cell.
    #[signal]
    fn chunk_loaded(cell: Vector2i, chunk: Gd<Node>);

    /// Emitted before a loaded chunk is put away. It is freed some frames later.
    #[signal]
    fn chunk_unloading(cell: Vector2i, chunk: Gd<Node>);

    /// Emitted when a chunk's file is there but cannot be loaded. What is kept of its cell stays. It
    /// is tried again by [method retry], or when the target has been away.
    #[signal]
    fn chunk_failed(cell: Vector2i, message: GString);

    /// Emitted when [method is_settled] has become `true`.
    #[signal]
    fn settled();

    /// Whether each chunk around the target has loaded or failed, and the others are gone.
    #[func]
    pub fn is_settled(&self) -> bool {
        self.ask("is_settled", |stream| Ok(stream.is_settled()))
    }

    /// Use it as `await streamer.wait()`, which goes on once [method is_settled], also if it is now.
    #[func]
    pub fn wait(&self) -> Variant {
        self.ask("wait", |stream| {
            let is_waiting = !stream.is_settled();
            stream.is_awaited.update(|it| it || is_waiting);
            let signal = || Signal::from_object_signal(&self.to_gd(), "settled").to_variant();
            Ok(is_waiting.then(signal).unwrap_or_default())
        })
    }

    /// The cell that holds a global position: a [Vector2], or in 3D a [Vector3].
    #[func]
    pub fn get_cell(&self, position: Variant) -> Vector2i {
        self.ask("get_cell", |stream| {
            let flat = position
                .try_to::<Vector2>()
                .map(|it| inverse(stream.space()) * it);
            let point = flat.or_else(|_| {
                position
                    .try_to::<Vector3>()
                    .map(|it| Vector2::new(it.x, it.z))
            });
            let point = point.map_err(|_| {
                let cause = format_args!("the position is {}", describe(&position));
                Misuse::new(cause, "Give a Vector2 or a Vector3")
            })?;
            Ok(to_vector(stream.cell_of(point)))
        })
    }

    /// Whether all of a cell is in the game. A cell without a file can be loaded too.
    #[func]
    pub fn is_cell_loaded(&self, cell: Vector2i) -> bool {
        self.ask("is_cell_loaded", |stream| {
            let is_present = stream.stage(cell.to_array()) == Some(Stage::Present);
            Ok(is_present && stream.reset.borrow().is_none())
        })
    }

    /// The cells of which [method is_cell_loaded].
    #[func]
    pub fn get_loaded_cells(&self) -> Array<Vector2i> {
        self.ask("get_loaded_cells", |stream| {
            let plan = stream.plan.borrow();
            let present = plan.present().filter(|_| stream.reset.borrow().is_none());
            Ok(present.map(to_vector).collect())
        })
    }

    /// The root of a cell's scene, from the moment at which that enters the tree. Otherwise `null`.
    #[func]
    pub fn get_chunk(&self, cell: Vector2i) -> Option<Gd<Node>> {
        self.ask("get_chunk", |stream| Ok(stream.root(cell.to_array())))
    }

    /// Tries the chunks that have failed again.
    #[func]
    pub fn retry(&self) {
        self.ask("retry", |stream| Ok(stream.must_retry.replace(true)));
    }

    /// All that differs from the chunks' scenes, in loaded cells and in the others, as data to save.
    /// It may be called at any time, also while chunks are on their way.
    #[func(gd_self)]
    pub fn to_data(this: Gd<Self>) -> VarDictionary {
        let stream = Self::stream(this, "to_data");
        stream.map_or_else(VarDictionary::new, |it| {
            format::write(&capture::everything(&it))
        })
    }

    /// Puts the world back as [method to_data] found it. An empty dictionary starts it anew.
    ///
    /// At the end of the frame it frees all chunks, with the nodes and entities that it keeps, and
    /// loads them again. If the data cannot be used, the result says why and nothing changes.
    #[func(gd_self)]
    pub fn from_data(this: Gd<Self>, data: Variant) -> Option<Gd<KitSaveResult>> {
        let stream = Self::stream(this, "from_data")?;
        let outcome = format::read(&data).map(|store| {
            entry::take_notices(&Survey::of(&stream));
            let mark = Mark::now();
            stream.reset.replace(Some(Reset { store, mark }));
            (String::new(), Vec::new())
        });
        Some(shared::loaded(&"data".into(), outcome))
    }

    #[func]
    fn get_scene_pattern(&self) -> GString {
        self.setting("scene_pattern", |it| Ok(GString::from(&it.scene_pattern)))
    }

    #[func]
    fn set_scene_pattern(&mut self, pattern: GString) {
        let pattern = pattern.to_string();
        self.setting("scene_pattern", |it| {
            self.require_unused(it.scene_pattern == pattern)?;
            Ok(std::mem::replace(&mut it.scene_pattern, pattern))
        });
        if Engine::singleton().is_editor_hint() {
            self.base_mut().update_configuration_warnings();
        }
    }

    #[func]
    fn get_chunk_size(&self) -> Vector2 {
        self.setting("chunk_size", |it| Ok(it.chunk_size))
    }

    #[func]
    fn set_chunk_size(&self, size: Vector2) {
        self.setting("chunk_size", |it| {
            if !size.is_finite() || size.x <= 0.0 || size.y <= 0.0 {
                let cause = format_args!("the size is {size}");
                return Err(Misuse::new(cause, "Give a finite one above 0"));
            }
            self.require_unused(it.chunk_size == size)?;
            Ok(std::mem::replace(&mut it.chunk_size, size))
        });
    }

    #[func]
    fn get_target(&self) -> Option<Gd<Node>> {
        self.setting("target", |it| Ok(it.target.and_then(super::live)))
    }

    // godot-rust wants the property's own type here. Scripts assign through Variants, which it checks.
    #[func]
    fn _assign_target(&self, target: Option<Gd<Node>>) {
        self.set_target(target.as_ref().map(NodeArgument::from).unwrap_or_default());
    }

    /// Sets [member target].
    #[func]
    pub fn set_target(&self, target: NodeArgument) {
        self.setting("target", |it| {
            let node = target.optional("target")?;
            if node
                .as_ref()
                .is_some_and(|it| !it.is_class("Node2D") && !it.is_class("Node3D"))
            {
                return Err(Misuse::new(
                    "the target has no position",
                    "Pass a Node2D or a Node3D",
                ));
            }
            Ok(std::mem::replace(
                &mut it.target,
                node.map(|it| it.instance_id()),
            ))
        });
    }

    #[func]
    fn get_load_radius(&self) -> f64 {
        self.setting("load_radius", |it| Ok(it.load_radius))
    }

    #[func]
    fn set_load_radius(&self, cells: f64) {
        self.setting("load_radius", |it| {
            reach(cells).map(|cells| it.load_radius = cells)
        });
    }

    #[func]
    fn get_unload_margin(&self) -> f64 {
        self.setting("unload_margin", |it| Ok(it.unload_margin))
    }

    #[func]
    fn set_unload_margin(&self, cells: f64) {
        self.setting("unload_margin", |it| {
            reach(cells).map(|cells| it.unload_margin = cells)
        });
    }

    #[func]
    fn get_budget_msec(&self) -> f64 {
        self.setting("budget_msec", |it| Ok(it.budget_msec))
    }

    #[func]
    fn set_budget_msec(&self, msec: f64) {
        self.setting("budget_msec", |it| {
            check_budget(msec).map(|msec| it.budget_msec = msec)
        });
    }

    #[func]
    fn get_target_entity(&self) -> EntityObject {
        EntityObject(self.setting("target_entity", |it| Ok(it.target_entity.clone())))
    }

    #[func]
    fn set_target_entity(&self, entity: EntityObject) {
        self.setting("target_entity", |it| {
            if !entity.0.is_nil() && EntityPlace::of(&entity.0).is_none() {
                let cause = format_args!("the target is {}", describe(&entity.0));
                return Err(Misuse::new(cause, "Pass a KitEntity, or null"));
            }
            Ok(std::mem::replace(&mut it.target_entity, entity.0))
        });
    }

    #[func]
    fn get_entity_filter(&self) -> Option<Gd<KitQuery>> {
        self.setting("entity_filter", |it| Ok(it.entity_filter.clone()))
    }

    #[func]
    fn set_entity_filter(&self, query: Option<Gd<KitQuery>>) {
        self.setting("entity_filter", |it| {
            Ok(std::mem::replace(&mut it.entity_filter, query))
        });
    }
}

impl KitStreamer {
    /// For a method that runs the game's code, and so must not keep the node bound.
    fn stream(this: Gd<Self>, member: &str) -> Option<Rc<Stream>> {
        let stream = require_main_thread().map(|()| this.bind().stream.clone());
        stream.or_report(&format!("KitStreamer.{member}"))
    }

    fn ask<T: Default>(&self, member: &str, act: impl FnOnce(&Stream) -> Result<T, Misuse>) -> T {
        report(
            member,
            require_main_thread().and_then(|()| act(&self.stream)),
        )
    }

    fn setting<T: Default>(
        &self,
        member: &str,
        act: impl FnOnce(&mut Settings) -> Result<T, Misuse>,
    ) -> T {
        // Its scene may be built on any thread, but once it has started, its work shares the settings.
        let thread = if self.is_started {
            require_main_thread()
        } else {
            Ok(())
        };
        report(
            member,
            thread.and_then(|()| act(&mut self.stream.settings.borrow_mut())),
        )
    }

    /// What is kept is kept by cell, so the grid cannot change under it.
    fn require_unused(&self, is_same: bool) -> Result<(), Misuse> {
        let is_unused =
            self.stream.plan.borrow().is_empty() || self.stream.reset.borrow().is_some();
        match is_same || is_unused {
            true => Ok(()),
            false => Err(Misuse::new(
                "the streamer has chunks already",
                "Set it before the first frame, or right after from_data",
            )),
        }
    }
}

fn report<T: Default>(member: &str, result: Result<T, Misuse>) -> T {
    let result = result.map_err(|it| it.report(&format!("KitStreamer.{member}")));
    result.unwrap_or_default()
}

fn reach(cells: f64) -> Result<f64, Misuse> {
    match cells {
        0.0..=MAX_REACH => Ok(cells),
        _ => Err(Misuse::new(
            format_args!("it is {cells} cells"),
            format_args!("Give from 0 to {MAX_REACH}, or use larger chunks"),
        )),
    }
}
