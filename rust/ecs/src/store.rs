//! The store: how entities and components come and go, and how they are found, read and written.

use std::iter::once;
use std::ops::Deref;

use uuid::Uuid;

use crate::bits::BitSet;
use crate::columns::{Address, Cells, NO_FIELDS};
use crate::declare::ValueType;
use crate::matches::{EVERYONE, Matches};
use crate::{
    AnyComponent, Class, Columns, Component, ComponentRef, Entities, Entity, Error, MAX_ENTITIES,
    Part, Result, Template, TypeKey, Value,
};

/// What every entity has from its spawn to its end. It holds the entity's transform, whatever that
/// is in the world that uses the store.
pub trait Placement: Default {
    /// The component that scripts, snapshots and checksums see.
    type Transform: Component;

    /// That component.
    fn transform(&self) -> &Self::Transform;
}

/// Entities and all of their components.
///
/// Adding and removing take constant time, in any order, and whatever lists entities does so in
/// spawn order. Its members can be borrowed apart. Methods that give a `Result` check their
/// handles; the others take entities that are alive, and templates that were checked.
pub struct Store<P> {
    /// Who is alive.
    pub entities: Entities,
    /// By slot. Nearly every pass reads these, so they need no look-up.
    pub placements: Vec<P>,
    /// All other components.
    pub columns: Columns,
    pub(crate) matches: Matches,
}

impl<P: Placement> Default for Store<P> {
    fn default() -> Self {
        Self {
            entities: Entities::default(),
            placements: Vec::new(),
            columns: Columns::default(),
            matches: Matches::new(TypeKey::of::<P::Transform>()),
        }
    }
}

/// A component of any class. A record has no Rust type to borrow, so it is copied.
enum Reading<'a> {
    Borrowed(&'a dyn AnyComponent),
    Copied(Box<dyn AnyComponent>),
}

impl Deref for Reading<'_> {
    type Target = dyn AnyComponent;

    #[inline]
    fn deref(&self) -> &Self::Target {
        match self {
            Self::Borrowed(component) => *component,
            Self::Copied(component) => &**component,
        }
    }
}

/// Finding and reading.
impl<P: Placement> Store<P> {
    /// How many entities are alive.
    pub fn entity_count(&self) -> usize {
        self.entities.count()
    }

    /// How many entities have a component of this type.
    #[inline]
    pub fn count(&self, key: TypeKey) -> usize {
        self.matches.ranks(key).map_or(0, BitSet::len)
    }

    /// The slots of the entities that have a component of this type, in spawn order.
    #[inline]
    pub fn slots(&self, key: TypeKey) -> impl Iterator<Item = u32> + '_ {
        static NOBODY: BitSet = BitSet::EMPTY;
        let ranks = self.matches.ranks(key).unwrap_or(&NOBODY).iter();
        ranks.map(|rank| self.entities.slot_at_rank(rank))
    }

    /// The entities that have a component of this type, in spawn order.
    pub fn entities(&self, key: TypeKey) -> impl Iterator<Item = Entity> + '_ {
        self.slots(key).map(|slot| self.entities.at(slot))
    }

    /// Whether the entity is alive here.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.entities.contains(entity)
    }

    /// Whether the entity is alive, and has a component of this type.
    #[inline]
    pub fn has(&self, entity: Entity, key: TypeKey) -> bool {
        let holds = |ranks: &BitSet| ranks.contains(self.entities.rank(entity.slot));
        self.contains(entity) && self.matches.ranks(key).is_some_and(holds)
    }

    /// The entity's UUID.
    pub fn uuid(&self, entity: Entity) -> Result<Uuid> {
        Ok(self.entities.uuid(self.entities.check(entity)?))
    }

    /// The entity's name, which is empty until it is set.
    pub fn name(&self, entity: Entity) -> Result<&str> {
        Ok(self.entities.name(self.entities.check(entity)?))
    }

    /// The entity with this UUID.
    pub fn find_by_uuid(&self, uuid: Uuid) -> Option<Entity> {
        self.entities.find_by_uuid(uuid)
    }

    /// The oldest entity with this name.
    pub fn find_by_name(&self, name: &str) -> Option<Entity> {
        self.entities.find_by_name(name)
    }

    /// The entity's components other than its transform, in the order in which they were added.
    #[inline]
    pub fn parts(&self, entity: Entity) -> Result<impl Iterator<Item = (ComponentRef, Part<'_>)>> {
        let addresses = self.columns.addresses.of(self.entities.check(entity)?);
        Ok(addresses.iter().map(move |address| {
            let serial = address.serial;
            (ComponentRef { entity, serial }, self.columns.part(address))
        }))
    }

    /// The entity's components of a type, its transform first.
    #[inline]
    pub fn find_all(
        &self,
        entity: Entity,
        key: TypeKey,
    ) -> Result<impl Iterator<Item = ComponentRef>> {
        let has_transform = key == TypeKey::ANY || key == TypeKey::of::<P::Transform>();
        let parts = (self.parts(entity)?).filter(move |(_, part)| part.matches(key));
        let transform = has_transform.then(|| entity.transform());
        Ok(transform.into_iter().chain(parts.map(|(it, _)| it)))
    }

    /// The entity's first component of a type.
    #[inline]
    pub fn find(&self, entity: Entity, key: TypeKey) -> Result<Option<ComponentRef>> {
        Ok(self.find_all(entity, key)?.next())
    }

    /// Like [`find`](Self::find), for a component that the entity must have.
    #[inline]
    pub fn require(&self, entity: Entity, class: &'static Class) -> Result<ComponentRef> {
        (self.find(entity, class.key())?).ok_or(Error::Missing(class.name))
    }

    /// The part behind a handle, or `None` for a transform.
    #[inline]
    pub fn part(&self, component: ComponentRef) -> Result<Option<Part<'_>>> {
        if component.is_transform() && self.contains(component.entity) {
            return Ok(None);
        }
        Ok(Some(self.columns.part(self.address(component)?.1)))
    }

    /// A key that sorts living components the same way in every replay.
    pub fn rank(&self, component: ComponentRef) -> (u32, usize) {
        let position = self.address(component).map_or(0, |(position, _)| position);
        (self.entities.rank(component.entity.slot), position)
    }

    /// Borrows a declared component of any class.
    #[inline]
    pub fn read(&self, component: ComponentRef) -> Result<impl Deref<Target = dyn AnyComponent>> {
        let Some(Part { column, row }) = self.part(component)? else {
            let placement = &self.placements[component.entity.slot()];
            return Ok(Reading::Borrowed(placement.transform()));
        };
        match &column.cells {
            Cells::Typed(_, list) => Ok(Reading::Borrowed(list.get(row))),
            Cells::Records(it) => Ok(Reading::Copied(Box::new(it.gather(it.class, once(row))))),
            Cells::Hosted(_) => Err(NO_FIELDS),
        }
    }

    /// Reads one field of a declared component.
    #[inline]
    pub fn field(&self, component: ComponentRef, index: usize) -> Result<Value> {
        match self.part(component)? {
            Some(Part { column, row }) => column.cells.field(row, index),
            None => Ok((self.placements[component.entity.slot()].transform()).field(index)),
        }
    }

    /// A copy of the entity's first `T`, which may be the base of its class.
    pub fn get<T: Component>(&self, entity: Entity) -> Result<T> {
        self.get_at(self.require(entity, T::class())?)
    }

    /// Like [`get`](Self::get), for one certain component.
    pub fn get_at<T: Component>(&self, component: ComponentRef) -> Result<T> {
        (self.read(component)?.cast().cloned()).ok_or(Error::Missing(T::class().name))
    }

    /// The bytes of a data class's component.
    pub fn record(&self, component: ComponentRef) -> Result<&[u8]> {
        let Part { column, row } = self.columns.part(self.address(component)?.1);
        match &column.cells {
            Cells::Records(records) => Ok(records.record(row)),
            _ => Err(NO_FIELDS),
        }
    }

    /// Where a component stands among its entity's parts, and where it lies.
    #[inline]
    fn address(&self, component: ComponentRef) -> Result<(usize, &Address)> {
        let slot = self.entities.check(component.entity).ok();
        let addresses = slot.map_or(&[][..], |slot| self.columns.addresses.of(slot));
        // Parts nearly always stand in the order of their serials, which helps where they are many.
        if addresses.len() > 16
            && let Ok(at) = addresses.binary_search_by_key(&component.serial, |it| it.serial)
        {
            return Ok((at, &addresses[at]));
        }
        let mut addresses = addresses.iter().enumerate();
        // `ok_or` would make an error and call its destructor on every access.
        match addresses.find(|(_, it)| it.serial == component.serial) {
            Some(found) => Ok(found),
            None => Err(Error::RemovedComponent),
        }
    }
}

/// Checking.
impl<P: Placement> Store<P> {
    /// Checks the components of `count` new entities, and gives their transform.
    pub fn check_spawn(&self, templates: &[Template], count: usize) -> Result<P::Transform> {
        let total = self.entity_count().saturating_add(count);
        if total > MAX_ENTITIES {
            return Err(Error::TooManyEntities);
        }
        let mut transform = P::Transform::default();
        for (index, template) in templates.iter().enumerate() {
            self.check_template(
                template,
                templates[..index].iter().filter_map(Template::class),
            )?;
            if let Template::Native(component) = template
                && let Some(given) = component.cast()
            {
                transform.clone_from(given);
            }
        }
        Ok(transform)
    }

    /// Checks a component for an entity.
    pub fn check_add(&self, entity: Entity, template: &Template) -> Result<()> {
        let classes = self.parts(entity)?.filter_map(|(_, part)| part.class());
        self.check_template(template, classes.chain([P::Transform::class()]))
    }

    fn check_template(
        &self,
        template: &Template,
        mut present: impl Iterator<Item = &'static Class>,
    ) -> Result<()> {
        let Template::Native(component) = template else {
            return Ok(());
        };
        let class = component.dyn_class();
        if class.is_abstract {
            return Err(Error::Abstract(class.name));
        }
        if !class.is_repeatable && present.any(|other| other.key() == class.key()) {
            return Err(Error::Duplicate(class.name));
        }
        component.check()?;
        // Internal fields are not copied, so they may name the dead.
        (class.public_fields())
            .filter(|(_, field)| field.value_type == ValueType::Entity)
            .try_for_each(|(index, it)| self.check_reference(it.name, &component.field(index)))
    }

    /// Refuses a value for the field `name` that names an entity which is not alive here.
    #[inline]
    pub fn check_reference(&self, name: &'static str, value: &Value) -> Result<()> {
        match value {
            Value::Entity(Some(entity)) if !self.contains(*entity) => Err(Error::bad_value(
                name,
                "a living entity of the same world",
                "dead or in another world",
            )),
            _ => Ok(()),
        }
    }
}

/// Changing.
impl<P: Placement> Store<P> {
    /// Makes room for `count` entities with these components.
    fn reserve(&mut self, templates: &[Template], count: usize) {
        let new_slots = self.entities.reserve(count);
        let slots = self.placements.len() + new_slots;
        self.placements.reserve(new_slots);
        for template in templates.iter().filter(|it| !Self::is_transform(it)) {
            let column = self.columns.index_for(template, &mut self.matches);
            self.columns.list[column].reserve(count, slots);
        }
        if !templates.is_empty() {
            (self.columns.addresses).reserve(count * templates.len(), slots);
        }
    }

    /// Adds an entity with copies of the components, but for a transform among them.
    #[inline]
    pub fn spawn(&mut self, templates: &[Template], placement: P, uuid: Option<Uuid>) -> Entity {
        let entity = self.entities.create(uuid);
        for template in templates.iter().filter(|it| !Self::is_transform(it)) {
            self.push(ComponentRef::promise(entity), template);
        }
        self.admit(entity.slot, placement);
        entity
    }

    /// Like [`spawn`](Self::spawn) for each placement, but looks each column up once. `prepare` sees
    /// the templates before each entity, to replace the hosted ones by other objects of their types.
    #[inline]
    pub fn spawn_batch(
        &mut self,
        templates: &mut [Template],
        placements: impl ExactSizeIterator<Item = P>,
        mut prepare: impl FnMut(&mut [Template]),
    ) -> Vec<Entity> {
        let count = placements.len();
        if count > 1 {
            self.reserve(templates, count);
        }
        // Each component's column, and the index of its template unless its cells are there already.
        let (mut parts, mut sets) = (Vec::new(), vec![EVERYONE]);
        for (index, template) in templates.iter().enumerate() {
            if !Self::is_transform(template) {
                let column = self.columns.index_for(template, &mut self.matches);
                let is_filled = self.columns.list[column]
                    .cells
                    .push_records(template, count);
                parts.push((column, (!is_filled).then_some(index)));
                sets.extend(&self.columns.list[column].sets);
            }
        }
        let spawn = |placement| {
            prepare(templates);
            let entity = self.entities.create(None);
            for (column, template) in &parts {
                if let Some(index) = template {
                    self.columns.list[*column]
                        .cells
                        .push(&templates[*index], true);
                }
                (self.columns).assign(entity.slot, *column, crate::handle::next_serial());
            }
            self.place(entity.slot, placement);
            (self.matches).change(self.entities.rank(entity.slot), sets.iter().copied(), true);
            entity
        };
        placements.map(spawn).collect()
    }

    #[inline]
    fn place(&mut self, slot: u32, placement: P) {
        if slot as usize >= self.placements.len() {
            self.placements.resize_with(slot as usize + 1, P::default);
        }
        self.placements[slot as usize] = placement;
    }

    /// Gives a new entity its placement, and its place in the sets of its types.
    #[inline]
    pub(crate) fn admit(&mut self, slot: u32, placement: P) {
        self.place(slot, placement);
        let sets = self.columns.sets_of(slot).chain([EVERYONE]);
        self.matches.change(self.entities.rank(slot), sets, true);
    }

    /// Removes an entity with its components.
    pub fn despawn(&mut self, entity: Entity) {
        let slot = self.entities.check(entity).expect("it is alive");
        let sets = self.columns.sets_of(slot).chain([EVERYONE]);
        self.matches.change(self.entities.rank(slot), sets, false);
        for position in (0..self.columns.addresses.of(slot).len()).rev() {
            self.columns.remove(slot, position);
        }
        self.entities.remove(slot);
        if let Some(new_ranks) = self.entities.close_gaps() {
            self.matches.renumber(&new_ranks);
        }
    }

    /// Adds a copy of a component to an entity.
    pub fn add(&mut self, entity: Entity, template: &Template) -> ComponentRef {
        let component = ComponentRef::promise(entity);
        self.add_promised(component, template);
        component
    }

    /// Like [`add`](Self::add), under a handle from [`ComponentRef::promise`].
    pub fn add_promised(&mut self, component: ComponentRef, template: &Template) {
        let column = self.push(component, template);
        let sets = self.columns.list[column].sets.iter().copied();
        (self.matches).change(self.entities.rank(component.entity.slot), sets, true);
    }

    /// Removes a component other than a transform.
    pub fn remove(&mut self, component: ComponentRef) -> Result<()> {
        let (slot, (position, _)) = (component.entity.slot, self.address(component)?);
        let column = self.columns.remove(slot, position);
        let is_lost = |set: &usize| self.columns.sets_of(slot).all(|kept| kept != *set);
        let sets = self.columns.list[column].sets.iter().copied();
        (self.matches).change(self.entities.rank(slot), sets.filter(is_lost), false);
        Ok(())
    }

    /// Names the entity. Names need not be unique.
    pub fn set_name(&mut self, entity: Entity, name: &str) -> Result<()> {
        let slot = self.entities.check(entity)?;
        (self.entities).rename(slot, (!name.is_empty()).then(|| name.into()));
        Ok(())
    }

    /// Writes one field of a component other than a transform, and gives its class.
    #[inline]
    pub fn set_field(
        &mut self,
        component: ComponentRef,
        index: usize,
        value: Value,
    ) -> Result<&'static Class> {
        let Address { column, row, .. } = *self.address(component)?.1;
        let class = (self.columns.list[column as usize].cells.class()).ok_or(NO_FIELDS)?;
        if let Some(field) = class.fields.get(index) {
            self.check_reference(field.name, &value)?;
        }
        let column = &mut self.columns.list[column as usize];
        column.cells.set_field(row as usize, index, value)?;
        column.edits += 1;
        Ok(class)
    }

    /// Lends a component of a Rust class, other than a transform, for writes that are not checked.
    pub fn typed_mut(&mut self, component: ComponentRef) -> Result<&mut dyn AnyComponent> {
        match self.cells_mut(component)? {
            (Cells::Typed(_, list), row) => Ok(list.get_mut(row)),
            _ => Err(NO_FIELDS),
        }
    }

    /// Replaces the bytes of a data class's component.
    pub fn set_record(&mut self, component: ComponentRef, bytes: &[u8]) -> Result<()> {
        match self.cells_mut(component)? {
            (Cells::Records(records), row) if records.layout.size == bytes.len() => {
                records.record_mut(row).copy_from_slice(bytes);
                Ok(())
            }
            _ => Err(NO_FIELDS),
        }
    }

    /// Moves the components of a data class to another declaration with its key. The fields that
    /// remain keep their values, and handles stay valid.
    pub fn redeclare(&mut self, class: &'static Class) {
        let Some(column) = self
            .columns
            .index_of(class)
            .map(|it| &mut self.columns.list[it])
        else {
            return;
        };
        let Cells::Records(records) = &mut column.cells else {
            return;
        };
        if records.class == class {
            return;
        }
        *records = records.gather(class, 0..records.len());
        column.edits += 1;
        // It may extend another class now.
        column.keys = class.keys();
        let sets = Vec::from_iter(column.keys.iter().map(|key| self.matches.set_of(*key)));
        let old_sets = std::mem::replace(&mut column.sets, sets);
        for slot in column.owners.clone() {
            let rank = self.entities.rank(slot);
            self.matches.change(rank, old_sets.iter().copied(), false);
            self.matches.change(rank, self.columns.sets_of(slot), true);
        }
    }

    fn cells_mut(&mut self, component: ComponentRef) -> Result<(&mut Cells, usize)> {
        let Address { column, row, .. } = *self.address(component)?.1;
        let column = &mut self.columns.list[column as usize];
        column.edits += 1;
        Ok((&mut column.cells, row as usize))
    }

    #[inline]
    fn push(&mut self, component: ComponentRef, template: &Template) -> usize {
        let column = self.columns.index_for(template, &mut self.matches);
        self.columns.list[column].cells.push(template, true);
        (self.columns).assign(component.entity.slot, column, component.serial);
        column
    }

    #[inline]
    fn is_transform(template: &Template) -> bool {
        template.class() == Some(P::Transform::class())
    }
}
