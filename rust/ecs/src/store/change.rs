//! How entities and components come and go, and how they are written.

use uuid::Uuid;

use crate::columns::{Address, Cells, NO_FIELDS};
use crate::matches::EVERYONE;
use crate::{
    AnyComponent, Class, Component, ComponentRef, Entity, Placement, Result, Store, Template, Value,
};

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
                (self.columns).assign(entity.slot, *column, crate::handle::next_serial(), true);
            }
            self.place(entity.slot, placement);
            (self.matches).change(
                self.entities.member(entity.slot),
                sets.iter().copied(),
                true,
            );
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
        self.matches.change(self.entities.member(slot), sets, true);
    }

    /// Removes an entity that has no children, with its components.
    pub fn despawn(&mut self, entity: Entity) {
        let slot = self.entities.check(entity).expect("it is alive");
        let child = self.hierarchy.first_child(slot);
        assert!(child.is_none(), "children go before their parent");
        self.hierarchy.remove(slot);
        let sets = self.columns.sets_of(slot).chain([EVERYONE]);
        self.matches.change(self.entities.member(slot), sets, false);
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
        (self.matches).change(self.entities.member(component.entity.slot), sets, true);
    }

    /// Removes a component other than a transform.
    pub fn remove(&mut self, component: ComponentRef) -> Result<()> {
        let (slot, (position, _)) = (component.entity.slot, self.address(component)?);
        let column = self.columns.remove(slot, position);
        let is_lost = |set: &usize| self.columns.sets_of(slot).all(|kept| kept != *set);
        let sets = self.columns.list[column].sets.iter().copied();
        (self.matches).change(self.entities.member(slot), sets.filter(is_lost), false);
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
        if matches!(value, Value::Entity(_)) {
            column.references.mark(component.entity.slot);
        }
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
        column.references = Default::default();
        // It may extend another class now.
        column.keys = class.keys();
        let sets = Vec::from_iter(column.keys.iter().map(|key| self.matches.set_of(*key)));
        let old_sets = std::mem::replace(&mut column.sets, sets);
        for slot in column.owners.clone() {
            let member = self.entities.member(slot);
            self.matches.change(member, old_sets.iter().copied(), false);
            self.matches
                .change(member, self.columns.sets_of(slot), true);
        }
    }

    fn cells_mut(&mut self, component: ComponentRef) -> Result<(&mut Cells, usize)> {
        let Address { column, row, .. } = *self.address(component)?.1;
        let column = &mut self.columns.list[column as usize];
        column.edits += 1;
        column.references.mark(component.entity.slot);
        Ok((&mut column.cells, row as usize))
    }

    #[inline]
    fn push(&mut self, component: ComponentRef, template: &Template) -> usize {
        let column = self.columns.index_for(template, &mut self.matches);
        self.columns.list[column].cells.push(template, true);
        let slot = component.entity.slot;
        (self.columns).assign(slot, column, component.serial, self.is_active(slot));
        column
    }

    #[inline]
    fn is_transform(template: &Template) -> bool {
        template.class() == Some(P::Transform::class())
    }
}
