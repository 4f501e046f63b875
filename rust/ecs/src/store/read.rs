//! Finds entities and components, and reads them.

use std::iter::once;
use std::ops::Deref;

use uuid::Uuid;

use crate::bits::BitSet;
use crate::columns::{Address, Cells, NO_FIELDS};
use crate::{
    AnyComponent, Class, Component, ComponentRef, Entity, Error, Part, Placement, Result, Store,
    TypeKey, Value,
};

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

impl<P: Placement> Store<P> {
    /// How many entities are alive.
    pub fn entity_count(&self) -> usize {
        self.entities.count()
    }

    /// How many [active](Self::is_active) entities have a component of this type.
    #[inline]
    pub fn count(&self, key: TypeKey) -> usize {
        self.matches.ranks(key)[0].len()
    }

    /// Like [`count`](Self::count), with those that are not active.
    #[inline]
    pub fn count_with_disabled(&self, key: TypeKey) -> usize {
        self.matches.ranks(key).map(BitSet::len).iter().sum()
    }

    /// The slots of the [active](Self::is_active) entities that have a component of this type, in
    /// spawn order.
    #[inline]
    pub fn slots(&self, key: TypeKey) -> impl Iterator<Item = u32> + '_ {
        let ranks = self.matches.ranks(key)[0].iter();
        ranks.map(|rank| self.entities.slot_at_rank(rank))
    }

    /// The [active](Self::is_active) entities that have a component of this type, in spawn order.
    pub fn entities(&self, key: TypeKey) -> impl Iterator<Item = Entity> + '_ {
        self.slots(key).map(|slot| self.entities.at(slot))
    }

    /// Like [`entities`](Self::entities), with those that are not active.
    pub fn entities_with_disabled(&self, key: TypeKey) -> impl Iterator<Item = Entity> + '_ {
        let [active, inactive] = self.matches.ranks(key);
        (active.union(inactive)).map(|rank| self.entities.at(self.entities.slot_at_rank(rank)))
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
        self.contains(entity) && self.matches.ranks(key).into_iter().any(holds)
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

    /// Borrows a declared component of any class. A transform that is borrowed knows no parent, so
    /// read its relative fields with [`field`](Self::field).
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
            None => Ok(self.transform_field(component.entity.slot, index)),
        }
    }

    /// Reads one field of the transform in a slot, which may be relative to its parent.
    #[inline]
    pub fn transform_field(&self, slot: u32, index: usize) -> Value {
        match index.checked_sub(P::Transform::FIELD_COUNT) {
            Some(original) => self.local_at(slot).field(original),
            None => self.placements[slot as usize].transform().field(index),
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
    pub(crate) fn address(&self, component: ComponentRef) -> Result<(usize, &Address)> {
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
