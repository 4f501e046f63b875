//! `KitQuery`.

mod cursor;
mod declared;
mod packed;
mod reads;
mod script;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use ferrokit_world::{Entity, Query, TypeKey, World};
use godot::prelude::*;

pub(super) use self::cursor::register;
use self::declared::DeclaredField;
pub(super) use self::packed::check_length;
use self::reads::Reads;
use self::script::ScriptColumn;
use super::hosting::{ComponentType, EntityArray, Host, WorldId};
use crate::runtime::Misuse;

/// The entities of a world that have certain components.
///
/// [method KitWorld2D.query] makes one, and it stays up to date. Its rows are in spawn order. Loop
/// over it with `for entity in query`, change all rows at once with [method fill], [method add] and
/// [method add_field], or work on whole columns with [method read] and [method write].
#[derive(GodotClass)]
#[class(no_init)]
pub struct KitQuery {
    world: WorldId,
    query: RefCell<Query>,
    /// Keeps the scripts loaded that the query knows by their ids.
    types: Vec<Variant>,
    reads: RefCell<Reads>,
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

    /// A new query that also has the entities that are not [member KitEntity.enabled], or are below
    /// one that is not.
    #[func]
    fn with_disabled(&self) -> Option<Gd<Self>> {
        self.call("with_disabled", |host| {
            let query = self.query.borrow().with_disabled();
            Ok(Self::create(host.id, query, self.types.clone()))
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

    /// One field of every row's `component_type`, as a packed array: of Vector2, Vector3, Color,
    /// String, 64-bit ints, bytes for bools, and 32-bit floats, or 64-bit ones for a script's. Any
    /// other field gives an [Array].
    #[func]
    fn read(&self, component_type: Variant, field: StringName) -> Variant {
        self.call("read", |host| {
            let (of, name) = (ComponentType::of(&component_type)?, field.to_string());
            let declared = of
                .class
                .map(|it| DeclaredField::find(it, &name))
                .transpose()?;
            let rows = self.rows(host)?;
            let array = match declared {
                Some(declared) => declared.read(host, &self.query, &rows)?,
                None => ScriptColumn::find(host, &rows, of.key, &field)?.read()?,
            };
            // A script's variables may hold this query, which would then never be freed.
            let may_keep = declared.is_some() || array.get_type() != VariantType::ARRAY;
            let kept = if may_keep {
                array.clone()
            } else {
                Variant::nil()
            };
            let _old = self
                .reads
                .borrow_mut()
                .note_column(of.key, &name, &rows, kept);
            Ok(array)
        })
        .unwrap_or_default()
    }

    /// Sets one field of every row's `component_type`, from an array with a value for each row,
    /// and tells whether it did.
    ///
    /// It writes nothing when a value is refused, or when entities have joined or left the query
    /// since the values were read, since they would then reach the wrong entities.
    #[func]
    fn write(&self, component_type: Variant, field: StringName, values: Variant) -> bool {
        self.call("write", |host| {
            let (of, name) = (ComponentType::of(&component_type)?, field.to_string());
            let declared = of
                .class
                .map(|it| DeclaredField::find(it, &name))
                .transpose()?;
            let rows = self.rows(host)?;
            self.reads
                .borrow()
                .check_write(of.key, &name, &rows, &values)?;
            match declared {
                Some(declared) => declared.write(host, &self.query, &rows, &values),
                None => ScriptColumn::find(host, &rows, of.key, &field)?.write(&values),
            }
        })
        .is_some()
    }

    /// Sets one field of every row's `component_type` to `value`, and tells whether it did. It
    /// changes all rows or none.
    #[func]
    fn fill(&self, component_type: Variant, field: StringName, value: Variant) -> bool {
        self.call("fill", |host| {
            self.try_fill(host, ComponentType::of(&component_type)?, &field, &value)
        })
        .is_some()
    }

    /// Adds `amount` to one field of every row's `component_type`, and tells whether it did. It
    /// changes all rows or none.
    ///
    /// The field is a number, a vector or a color. An int drops the fraction of a sum, as with `+=`.
    #[func]
    fn add(&self, component_type: Variant, field: StringName, amount: Variant) -> bool {
        self.call("add", |host| {
            self.try_add(host, ComponentType::of(&component_type)?, &field, &amount)
        })
        .is_some()
    }

    /// Like [method add], where each row's amount is `source_field` of the same component times
    /// `scale`. So `add_field(Health, &"points", &"regeneration", delta)` does
    /// `points += regeneration * delta` in every row.
    #[func]
    fn add_field(
        &self,
        component_type: Variant,
        field: StringName,
        source_field: StringName,
        #[opt(default = 1.0)] scale: f64,
    ) -> bool {
        self.call("add_field", |host| {
            let of = ComponentType::of(&component_type)?;
            self.try_add_field(host, of, &field, &source_field, scale)
        })
        .is_some()
    }

    // `cursor` has the other two methods of a loop.
    #[func]
    fn _iter_init(&self, state: AnyArray) -> bool {
        let cursor = self.call("entities", |host| {
            Ok(cursor::start(self.world, self.show(host)?))
        });
        match (cursor.flatten(), state.try_cast_var_array()) {
            (Some(cursor), Ok(mut state)) if !state.is_empty() => {
                state.set(0, &cursor);
                true
            }
            _ => false,
        }
    }
}

impl KitQuery {
    pub(super) fn create(world: WorldId, query: Query, types: Vec<Variant>) -> Gd<Self> {
        Gd::from_object(Self {
            world,
            query: query.into(),
            types,
            reads: RefCell::default(),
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

    pub(super) fn with_query<R>(
        &self,
        host: &Host,
        act: impl FnOnce(&mut World, &mut Query) -> ferrokit_world::Result<R>,
    ) -> Result<R, Misuse> {
        Ok(act(&mut *host.world()?, &mut self.query.borrow_mut())?)
    }

    pub(super) fn row_count(&self, host: &Host) -> Result<usize, Misuse> {
        self.with_query(host, |world, query| Ok(world.row_count(query)))
    }

    fn rows(&self, host: &Host) -> Result<Arc<[Entity]>, Misuse> {
        self.with_query(host, |world, query| Ok(world.rows(query)))
    }

    /// The rows, for the game to see.
    pub(super) fn show(&self, host: &Host) -> Result<Arc<[Entity]>, Misuse> {
        let rows = self.rows(host)?;
        self.reads.borrow_mut().note_rows(&rows);
        Ok(rows)
    }

    /// The rows, for a read of a column into memory of the caller's.
    pub(super) fn rows_to_read(
        &self,
        host: &Host,
        key: TypeKey,
        field: &str,
    ) -> Result<Arc<[Entity]>, Misuse> {
        let rows = self.rows(host)?;
        let _old = (self.reads.borrow_mut()).note_column(key, field, &rows, Variant::nil());
        Ok(rows)
    }

    /// The rows, unless the caller's values for a column may have been made for others.
    pub(super) fn rows_to_write(
        &self,
        host: &Host,
        key: TypeKey,
        field: &str,
    ) -> Result<Arc<[Entity]>, Misuse> {
        let rows = self.rows(host)?;
        (self.reads.borrow()).check_write(key, field, &rows, &Variant::nil())?;
        Ok(rows)
    }

    pub(super) fn try_fill(
        &self,
        host: &Host,
        of: ComponentType,
        field: &StringName,
        value: &Variant,
    ) -> Result<(), Misuse> {
        let Some(class) = of.class else {
            return self.script_column(host, of, field)?.fill(value);
        };
        let field = DeclaredField::find(class, &field.to_string())?;
        let value = field.convert(value)?;
        self.with_query(host, |world, query| {
            world.fill(query, field.class, field.index, value)
        })
    }

    pub(super) fn try_add(
        &self,
        host: &Host,
        of: ComponentType,
        field: &StringName,
        amount: &Variant,
    ) -> Result<(), Misuse> {
        let Some(class) = of.class else {
            return self.script_column(host, of, field)?.add(amount);
        };
        let field = DeclaredField::find(class, &field.to_string())?;
        let amount = field.amount(amount)?;
        self.with_query(host, |world, query| {
            world.add_to(query, field.class, field.index, amount)
        })
    }

    pub(super) fn try_add_field(
        &self,
        host: &Host,
        of: ComponentType,
        field: &StringName,
        source: &StringName,
        scale: f64,
    ) -> Result<(), Misuse> {
        let Some(class) = of.class else {
            let source = self.script_column(host, of, source)?;
            return self
                .script_column(host, of, field)?
                .add_field(&source, scale);
        };
        let find = |name: &StringName| DeclaredField::find(class, &name.to_string());
        let (mut target, source) = (find(field)?, find(source)?);
        if target.class != source.class {
            // Looking for the source has brought an edit of the script to light.
            target = find(field)?;
        }
        self.with_query(host, |world, query| {
            world.add_field(query, target.class, target.index, source.index, scale)
        })
    }

    fn script_column<'a>(
        &self,
        host: &'a Host,
        of: ComponentType,
        field: &StringName,
    ) -> Result<ScriptColumn<'a>, Misuse> {
        ScriptColumn::find(host, &self.rows(host)?, of.key, field)
    }
}
