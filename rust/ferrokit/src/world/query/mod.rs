//! `KitQuery`.

mod collisions;
mod cursor;
mod declared;
mod heard;
mod listeners;
mod narrow;
mod packed;
mod reads;
mod script;
mod selection;
mod signals;
mod variable;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use ferrokit_world::{Comparison, Entity, TypeKey};
use godot::prelude::*;

pub use self::collisions::KitCollisionWatch;
pub(super) use self::cursor::register;
use self::declared::DeclaredField;
pub(super) use self::listeners::{Announced, Listeners};
pub(super) use self::narrow::to_comparison;
pub(super) use self::packed::check_length;
use self::reads::Reads;
use self::script::ScriptColumn;
pub(super) use self::selection::Selection;
use super::hosting::misuse::wrong_type;
use super::hosting::value::from_color;
use super::hosting::{ComponentType, EntityArray, EntityObject, Host, WorldId};
use crate::runtime::Misuse;

/// The entities of a world that have certain components.
///
/// [method KitWorld2D.query] makes one, and it stays up to date. Its rows are in spawn order. Loop
/// over it with `for entity in query`, change all rows at once with [method fill], [method add] and
/// [method add_field], or work on whole columns with [method read] and [method write].
///
/// [method where] and [method within] give a narrower query, which is cheap enough to make anew in
/// each frame. So splash damage is `enemies.within(point, 80).add(Health, &"points", -10)`.
#[derive(GodotClass)]
#[class(no_init)]
pub struct KitQuery {
    world: WorldId,
    pub(super) selection: Selection,
    reads: RefCell<Reads>,
    /// Whether the world's [`Listeners`] follow it.
    is_heard: Cell<bool>,
    /// Whether C# made it, which tells of each listener. Its queries live until they are collected,
    /// so asking them all for listeners would take long.
    is_from_csharp: bool,
    base: Base<RefCounted>,
}

#[godot_api]
impl IRefCounted for KitQuery {
    /// A script that reads a signal is about to connect to it or to await it.
    fn on_get(&self, property: StringName) -> Option<Variant> {
        if heard::SIGNALS.iter().any(|it| property == *it)
            && let Ok(host) = self.host()
        {
            // In a world that is busy, the next step finds the listener.
            Listeners::of(&host).hear(&host, self).ok();
        }
        None
    }
}

#[godot_api]
impl KitQuery {
    /// For [method where]: the field is equal to the value.
    #[constant]
    const EQUAL: i64 = Comparison::Equal as i64;
    /// For [method where]: the field is not equal to the value.
    #[constant]
    const NOT_EQUAL: i64 = Comparison::NotEqual as i64;
    /// For [method where]: the field is a number that is less than the value.
    #[constant]
    const LESS: i64 = Comparison::Less as i64;
    /// For [method where]: the field is a number that is at most the value.
    #[constant]
    const LESS_EQUAL: i64 = Comparison::LessEqual as i64;
    /// For [method where]: the field is a number that is greater than the value.
    #[constant]
    const GREATER: i64 = Comparison::Greater as i64;
    /// For [method where]: the field is a number that is at least the value.
    #[constant]
    const GREATER_EQUAL: i64 = Comparison::GreaterEqual as i64;

    /// Emitted when an entity has come to match, at the end of the call that spawned or changed it.
    /// A query with [method where] or [method within] is tested in each step instead: after the
    /// systems, and after the collisions.
    ///
    /// The world keeps the query for as long as a signal of it is connected. A restore emits none.
    #[signal]
    fn entered(entity: EntityObject);

    /// Emitted when an entity no longer matches, at the same times as [signal entered]. For a
    /// despawn it is emitted just before, while the entity's components can still be read.
    #[signal]
    fn exited(entity: EntityObject);

    /// How many entities match.
    #[func]
    fn count(&self) -> i64 {
        self.call("count", |host| self.selection.row_count(host))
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
                Some(declared) => declared.read(host, &rows)?,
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
                Some(declared) => declared.write(host, &rows, &values),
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

    /// Flashes the sprite of each entity that matches now, as [method KitSprite2D.flash] does.
    /// Entities without a sprite are passed over.
    #[func]
    fn flash(&self, color: Color, seconds: f32) {
        self.call("flash", |host| {
            let rows = self.selection.rows(host)?;
            Ok(host.world()?.flash_all(&rows, from_color(color), seconds)?)
        });
    }

    /// Despawns the entities that match now, in spawn order, as [method KitEntity.despawn] does.
    #[func(gd_self)]
    fn despawn_all(this: Gd<Self>) {
        // A callback may drop the game's last reference to the query, so this holds one.
        let query = this.bind();
        query.call("despawn_all", |host| query.selection.despawn_all(host));
    }

    /// An object whose signals tell of the collisions between an entity of this query and one of
    /// `other_query`. In each contact, `entity` is the one that matches this query.
    #[func]
    fn watch_collisions(&self, other_query: Option<Gd<Self>>) -> Option<Gd<KitCollisionWatch>> {
        self.call("watch_collisions", |host| {
            let missing = || wrong_type("other_query", "a KitQuery", &Variant::nil());
            let other = other_query.ok_or_else(missing)?;
            let other = other.bind();
            if other.world != self.world {
                return Err(Misuse::new(
                    "`other_query` is a query of another world",
                    "Pass two queries of the same world",
                ));
            }
            let (own, other) = (self.selection.clone(), other.selection.clone());
            Ok(Listeners::of(host).watch_collisions(own, other))
        })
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
    pub(super) fn create(host: &Host, selection: Selection) -> Gd<Self> {
        let query = Self::new(host.id, selection, false);
        Listeners::of(host).expect(host, query.instance_id());
        query
    }

    pub(super) fn create_for_csharp(host: &Host, selection: Selection) -> Gd<Self> {
        Self::new(host.id, selection, true)
    }

    /// A query that was made from this one.
    pub(super) fn derive(&self, host: &Host, selection: Selection) -> Gd<Self> {
        match self.is_from_csharp {
            true => Self::create_for_csharp(host, selection),
            false => Self::create(host, selection),
        }
    }

    fn new(world: WorldId, selection: Selection, is_from_csharp: bool) -> Gd<Self> {
        Gd::from_init_fn(|base| Self {
            world,
            selection,
            reads: RefCell::default(),
            is_heard: Cell::new(false),
            is_from_csharp,
            base,
        })
    }

    /// Nothing that is in a `RefCell` is touched before this has checked the thread.
    pub(super) fn call<R>(
        &self,
        method: &str,
        act: impl FnOnce(&Host) -> Result<R, Misuse>,
    ) -> Option<R> {
        let act = |host: Rc<Host>| act(&host).and_then(|it| host.move_nodes().map(|()| it));
        let result = self.host().and_then(act);
        result
            .map_err(|misuse| misuse.report(&format!("KitQuery.{method}")))
            .ok()
    }

    pub(super) fn host(&self) -> Result<Rc<Host>, Misuse> {
        Host::find(self.world)
    }

    fn rows(&self, host: &Host) -> Result<Arc<[Entity]>, Misuse> {
        self.selection.rows(host)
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
        self.selection.with_query(host, |world, query| {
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
        self.selection.with_query(host, |world, query| {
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
            let rows = self.rows(host)?;
            let find = |name| ScriptColumn::find(host, &rows, of.key, name);
            return find(field)?.add_field(&find(source)?, scale);
        };
        let find = |name: &StringName| DeclaredField::find(class, &name.to_string());
        let (mut target, source) = (find(field)?, find(source)?);
        if target.class != source.class {
            // Looking for the source has brought an edit of the script to light.
            target = find(field)?;
        }
        self.selection.with_query(host, |world, query| {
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
