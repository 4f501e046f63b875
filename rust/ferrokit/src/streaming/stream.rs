//! The state of one streamer, which its node and its work in each frame share.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use ferrokit_schedule::chunks::{self, Chunks, Stage};
use ferrokit_world::Entity;
use godot::classes::node::ProcessMode;
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::baseline::Getters;
use super::live;
use super::member::Members;
use super::place::{Place, inverse};
use super::store::Store;
use crate::loading::gradual::DEFAULT_BUDGET_MSEC;
use crate::world::habitat::{Habitat, HabitatId, Mark};
use crate::world::{EntityPlace, KitQuery};

/// The properties of a `KitStreamer`.
pub(super) struct Settings {
    pub scene_pattern: String,
    pub chunk_size: Vector2,
    pub load_radius: f64,
    pub unload_margin: f64,
    pub budget_msec: f64,
    pub target: Option<InstanceId>,
    pub target_entity: Variant,
    pub entity_filter: Option<Gd<KitQuery>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            scene_pattern: String::new(),
            chunk_size: Vector2::splat(1024.0),
            load_radius: 1.0,
            unload_margin: 0.5,
            budget_msec: DEFAULT_BUDGET_MSEC,
            target: None,
            target_entity: Variant::nil(),
            entity_filter: None,
        }
    }
}

/// What moves, waits and sleeps as one: a member with those under it, or an entity with its children.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Unit {
    Node(InstanceId),
    Entity(Entity),
}

/// What a cell offers to something that stands in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ground {
    Firm,
    /// Its chunk is wanted, and not there yet.
    Coming,
    Gone,
}

/// A unit that stands still because it has no ground.
#[derive(Clone, Copy)]
pub(super) struct Frozen {
    pub cell: chunks::Cell,
    /// What it goes back to. `None` if it stood still anyway.
    pub mode: Option<ProcessMode>,
}

/// What `from_data` was given. It takes effect at the end of the frame.
pub(super) struct Reset {
    pub store: Store,
    pub mark: Mark,
}

pub(super) struct Stream {
    pub id: InstanceId,
    pub settings: RefCell<Settings>,
    pub plan: RefCell<Chunks>,
    pub members: RefCell<Members>,
    pub store: RefCell<Store>,
    pub roots: RefCell<BTreeMap<chunks::Cell, InstanceId>>,
    /// The leaving chunks whose members are all in the store.
    pub closed: RefCell<BTreeSet<chunks::Cell>>,
    pub frozen: RefCell<FxHashMap<Unit, Frozen>>,
    /// Those that could not be written, and so stay in the game.
    pub sleepless: RefCell<FxHashSet<Unit>>,
    /// The members that have appeared in a closed chunk, or whose sleepers wait for them.
    pub errands: RefCell<Vec<InstanceId>>,
    /// The start of the entry or the waking that is under way. What is newer is not settled yet.
    pub step: Cell<Option<Mark>>,
    pub reset: RefCell<Option<Reset>>,
    pub must_retry: Cell<bool>,
    /// Whether `wait` has given out the signal since the last frame.
    pub is_awaited: Cell<bool>,
    /// Whether something waits to be put to sleep or to go on.
    pub has_strays: Cell<bool>,
    pub getters: RefCell<Rc<Getters>>,
    habitat: Cell<Option<HabitatId>>,
}

impl Stream {
    pub fn new(id: InstanceId) -> Self {
        Self {
            id,
            settings: RefCell::default(),
            plan: RefCell::default(),
            members: RefCell::default(),
            store: RefCell::default(),
            roots: RefCell::default(),
            closed: RefCell::default(),
            frozen: RefCell::default(),
            sleepless: RefCell::default(),
            errands: RefCell::default(),
            step: Cell::default(),
            reset: RefCell::default(),
            must_retry: Cell::default(),
            is_awaited: Cell::default(),
            has_strays: Cell::default(),
            getters: RefCell::default(),
            habitat: Cell::default(),
        }
    }

    pub fn node(&self) -> Option<Gd<Node>> {
        live(self.id)
    }

    /// The streamer's global transform.
    pub fn space(&self) -> Transform2D {
        let node = Gd::<Node2D>::try_from_instance_id(self.id);
        node.map_or(Transform2D::IDENTITY, |it| it.get_global_transform())
    }

    pub fn habitat(&self) -> Option<Habitat> {
        self.habitat.get().and_then(HabitatId::open).or_else(|| {
            let found = Habitat::around(&self.node().filter(|it| it.is_inside_tree())?)?;
            self.habitat.set(Some(found.id()));
            Some(found)
        })
    }

    pub fn scene_path(&self, cell: chunks::Cell) -> String {
        let [x, y] = cell.map(|it| it.to_string());
        let pattern = &self.settings.borrow().scene_pattern;
        pattern
            .replace("{x}", &x)
            .replace("{y}", &y)
            .replace("{z}", &y)
    }

    fn in_cells(&self, point: Vector2) -> [f64; 2] {
        let size = self.settings.borrow().chunk_size;
        [(point.x, size.x), (point.y, size.y)].map(|(at, size)| f64::from(at) / f64::from(size))
    }

    /// The cell of a point on the grid's plane.
    pub fn cell_of(&self, point: Vector2) -> chunks::Cell {
        chunks::cell_at(self.in_cells(point))
    }

    pub fn corner_of(&self, cell: chunks::Cell) -> Vector2 {
        Vector2::new(cell[0] as f32, cell[1] as f32) * self.settings.borrow().chunk_size
    }

    pub fn target(&self) -> Option<Gd<Node>> {
        live(self.settings.borrow().target?)
    }

    pub fn target_entity(&self) -> Option<EntityPlace> {
        EntityPlace::of(&self.settings.borrow().target_entity)
    }

    /// Follows the target. Without one, the chunks stay as they are.
    pub fn aim(&self) {
        let of_entity = self.target_entity().and_then(EntityPlace::global_position);
        let point = of_entity.map(|it| inverse(self.space()) * it).or_else(|| {
            let node = self.target().filter(|it| it.is_inside_tree())?;
            Some(Place::of(&node, self.space())?.point())
        });
        if let Some(point) = point.filter(|it| it.is_finite()) {
            let settings = self.settings.borrow();
            let (radius, margin) = (settings.load_radius, settings.unload_margin);
            (self.plan.borrow_mut()).aim(self.in_cells(point), radius, margin);
        }
    }

    pub fn stage(&self, cell: chunks::Cell) -> Option<Stage> {
        self.plan.borrow().stage(cell)
    }

    pub fn ground(&self, cell: chunks::Cell) -> Ground {
        match self.stage(cell) {
            Some(Stage::Present) => Ground::Firm,
            Some(Stage::Reading | Stage::Entering | Stage::Failed) => Ground::Coming,
            None if self.plan.borrow().is_wanted(cell) => Ground::Coming,
            Some(Stage::Leaving) | None => Ground::Gone,
        }
    }

    pub fn root(&self, cell: chunks::Cell) -> Option<Gd<Node>> {
        live(*self.roots.borrow().get(&cell)?)
    }

    pub fn is_settled(&self) -> bool {
        self.aim();
        self.plan.borrow().is_settled()
            && !self.has_strays.get()
            && !self.must_retry.get()
            && self.reset.borrow().is_none()
    }

    /// Whether the work of this frame must end, since a callback has freed the streamer, taken it out
    /// of the tree or given it other data.
    pub fn is_interrupted(&self) -> bool {
        self.reset.borrow().is_some() || !self.node().is_some_and(|it| it.is_inside_tree())
    }

    pub fn emit(&self, signal: &str, arguments: &[Variant]) {
        if let Some(mut node) = self.node() {
            node.emit_signal(signal, arguments);
        }
    }
}

pub(super) fn to_vector(cell: chunks::Cell) -> Vector2i {
    Vector2i::new(cell[0], cell[1])
}
