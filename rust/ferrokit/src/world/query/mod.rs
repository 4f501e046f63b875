//! `KitQuery`.

mod native;
mod script;

use std::cell::RefCell;
use std::rc::Rc;

use ferrokit_world::{Entity, Query, TypeKey};
use godot::prelude::*;

use super::hosting::misuse::wrong_type;
use super::hosting::{ComponentType, EntityArray, EntityObject, Host, WorldId, handle_of};
use crate::runtime::{Misuse, as_array};

/// The entities of a world that have certain components.
///
/// [method KitWorld2D.query] makes one, and it stays up to date. Its rows are in spawn order. Loop
/// over it with `for entity in query`, or change thousands at once with [method read] and
/// [method write].
#[derive(GodotClass)]
#[class(no_init)]
pub struct KitQuery {
    world: WorldId,
    query: RefCell<Query>,
    /// Keeps the scripts loaded that the query knows by their ids.
    types: Vec<Variant>,
    /// The rows that `read` or `entities` last showed.
    shown: RefCell<Option<Rc<[Entity]>>>,
}

#[godot_api]
impl KitQuery {
    /// A new query that also leaves out the entities with any of `types`.
    #[func]
    fn without(&self, types: AnyArray) -> Option<Gd<Self>> {
        self.call("without", |_| {
            let types: Vec<_> = types.iter_shared().collect();
            Ok(self.narrowed(ComponentType::keys(&types)?, types))
        })
    }

    /// How many entities match.
    #[func]
    fn count(&self) -> i64 {
        self.call("count", |host| self.row_count(host))
            .unwrap_or_default() as i64
    }

    /// The entities that match now. Spawning or despawning does not change the array.
    #[func]
    fn entities(&self) -> EntityArray {
        self.call("entities", |host| EntityArray::new(host, &self.show(host)?))
            .unwrap_or_default()
    }

    /// One field of every row's `component_type`, as a packed array: of Vector2, Color, String,
    /// 64-bit ints, bytes for bools, and 32-bit floats, or 64-bit ones for a script's. Any other
    /// field gives an [Array].
    #[func]
    fn read(&self, component_type: Variant, field: StringName) -> Variant {
        self.call("read", |host| {
            let of = ComponentType::of(&component_type)?;
            let rows = self.show(host)?;
            match of.class {
                Some(class) => native::read(host, &rows, class, &field),
                None => script::read(host, &rows, of.key, &field),
            }
        })
        .unwrap_or_default()
    }

    /// Sets one field of every row's `component_type`, from an array with a value for each row,
    /// and tells whether it did.
    ///
    /// It writes nothing when a value is refused, or when the rows have changed since the last
    /// [method read] or [method entities], since the values would then reach the wrong entities.
    #[func]
    fn write(&self, component_type: Variant, field: StringName, values: Variant) -> bool {
        self.call("write", |host| {
            let of = ComponentType::of(&component_type)?;
            let rows = self.rows_to_write(host)?;
            match of.class {
                Some(class) => native::write(host, &rows, class, &field, &values),
                None => script::write(host, &rows, of.key, &field, &values),
            }
        })
        .is_some()
    }

    #[func]
    fn _iter_init(&self, state: AnyArray) -> bool {
        let mut remaining = self.entities().objects().clone();
        remaining.reverse();
        if let Ok(mut state) = state.try_cast_var_array()
            && !state.is_empty()
        {
            state.set(0, &remaining.to_variant());
        }
        self.skip_dead(&mut remaining)
    }

    #[func]
    fn _iter_next(&self, state: AnyArray) -> bool {
        let remaining = state.get(0).and_then(|it| as_array(&it));
        remaining.is_some_and(|mut remaining| {
            remaining.pop().is_some() && self.skip_dead(&mut remaining)
        })
    }

    #[func]
    fn _iter_get(&self, remaining: Variant) -> EntityObject {
        EntityObject(
            as_array(&remaining)
                .and_then(|it| it.back())
                .unwrap_or_default(),
        )
    }
}

impl KitQuery {
    pub(super) fn create(world: WorldId, query: Query, types: Vec<Variant>) -> Gd<Self> {
        Gd::from_object(Self {
            world,
            query: query.into(),
            types,
            shown: RefCell::default(),
        })
    }

    /// Nothing that is in a `RefCell` is touched before this has checked the thread.
    fn call<R>(&self, method: &str, act: impl FnOnce(&Host) -> Result<R, Misuse>) -> Option<R> {
        let result = self.host().and_then(|host| act(&host));
        result
            .map_err(|misuse| misuse.report(&format!("KitQuery.{method}")))
            .ok()
    }

    pub(super) fn host(&self) -> Result<Rc<Host>, Misuse> {
        Host::find(self.world)
    }

    pub(super) fn narrowed(&self, without: Vec<TypeKey>, types: Vec<Variant>) -> Gd<Self> {
        let query = self.query.borrow().without(without);
        let types = self.types.iter().cloned().chain(types).collect();
        Self::create(self.world, query, types)
    }

    pub(super) fn row_count(&self, host: &Host) -> Result<usize, Misuse> {
        Ok(host.world()?.row_count(&mut self.query.borrow_mut()))
    }

    pub(super) fn rows_to_write(&self, host: &Host) -> Result<Rc<[Entity]>, Misuse> {
        let rows = self.rows(host)?;
        match self
            .shown
            .borrow()
            .as_ref()
            .is_some_and(|shown| *shown != rows)
        {
            true => Err(Misuse::new(
                "entities joined or left the query since it was read",
                "Spawn and despawn after the write, or read again",
            )),
            false => Ok(rows),
        }
    }

    fn rows(&self, host: &Host) -> Result<Rc<[Entity]>, Misuse> {
        Ok((*host.world()?.rows(&mut self.query.borrow_mut())).into())
    }

    pub(super) fn show(&self, host: &Host) -> Result<Rc<[Entity]>, Misuse> {
        let rows = self.rows(host)?;
        self.shown.replace(Some(rows.clone()));
        Ok(rows)
    }

    /// A loop passes over the entities that its own body has despawned. Tells whether any are left.
    fn skip_dead(&self, remaining: &mut AnyArray) -> bool {
        let Ok(host) = Host::find(self.world) else {
            return false;
        };
        while let Some(handle) = remaining.back().and_then(|it| handle_of(&it)) {
            if host.is_staying(handle.entity.transform()).unwrap_or(false) {
                return true;
            }
            remaining.pop();
        }
        false
    }
}

fn unknown_field(field: &StringName, known: impl Iterator<Item = String>) -> Misuse {
    Misuse::new(
        format!("the type has no field `{field}`"),
        format!("Use one of: {}", known.collect::<Vec<_>>().join(", ")),
    )
}

pub(super) fn check_length(values: usize, rows: &[Entity]) -> Result<(), Misuse> {
    match values == rows.len() {
        true => Ok(()),
        false => Err(Misuse::new(
            format!("there are {values} values for {} rows", rows.len()),
            "Pass one value for each row",
        )),
    }
}

/// The elements of an array of any kind, one for each row.
fn elements(values: &Variant, rows: &[Entity]) -> Result<Vec<Variant>, Misuse> {
    let array =
        as_array(values).or_else(|| values.try_to_relaxed().ok().map(VarArray::upcast_any_array));
    let array = array.ok_or_else(|| wrong_type("values", "an array", values))?;
    check_length(array.len(), rows)?;
    Ok(array.iter_shared().collect())
}
