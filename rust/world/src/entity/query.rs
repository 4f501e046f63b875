//! Selects entities by their components, and reads or writes one field of them all.

use super::{ComponentRef, Entity, TypeKey};
use crate::{Class, Error, Result, Value, World};

/// The entities that have some types of component and lack others, in spawn order.
///
/// It keeps its rows until an entity or a component comes or goes, so keep it between steps.
/// Use it with one world only.
#[derive(Debug, Clone, Default)]
pub struct Query {
    with: Vec<TypeKey>,
    without: Vec<TypeKey>,
    among: Option<Vec<Entity>>,
    rows: Vec<Entity>,
    structure: Option<u64>,
}

impl Query {
    /// The entities that have all of these types.
    pub fn new(with: impl IntoIterator<Item = TypeKey>) -> Self {
        Self {
            with: with.into_iter().collect(),
            ..Self::default()
        }
    }

    /// Those of these entities that are still alive.
    pub fn among(entities: Vec<Entity>) -> Self {
        Self {
            among: Some(entities),
            ..Self::default()
        }
    }

    /// A query that also leaves out the entities with any of these types.
    pub fn without(&self, types: impl IntoIterator<Item = TypeKey>) -> Self {
        Self {
            with: self.with.clone(),
            without: self.without.iter().copied().chain(types).collect(),
            among: self.among.clone(),
            ..Self::default()
        }
    }

    /// The entities that match now.
    pub fn rows(&mut self, world: &World) -> &[Entity] {
        self.refresh(world);
        &self.rows
    }

    /// Whether the rows differ from those that [`rows`](Self::rows) last gave.
    pub fn is_outdated(&self, world: &World) -> bool {
        self.structure
            .is_some_and(|seen| seen != world.table.structure())
            && self.rows != self.select(world)
    }

    fn refresh(&mut self, world: &World) {
        if self.structure != Some(world.table.structure()) {
            self.rows = self.select(world);
            self.structure = Some(world.table.structure());
        }
    }

    fn select(&self, world: &World) -> Vec<Entity> {
        let rarest = self
            .with
            .iter()
            .copied()
            .min_by_key(|key| world.count(*key));
        let matches = |entity: &Entity| {
            let has = |key: &TypeKey| world.table.has(entity.slot, *key);
            self.with.iter().all(|key| Some(*key) == rarest || has(key))
                && !self.without.iter().any(has)
        };
        match &self.among {
            Some(among) => among
                .iter()
                .copied()
                .filter(|it| world.contains(*it))
                .filter(matches)
                .collect(),
            None => world
                .entities(rarest.unwrap_or(TypeKey::ANY))
                .filter(matches)
                .collect(),
        }
    }
}

impl World {
    /// Gives `each` one field of the first `class` component of every entity.
    pub fn read_column(
        &self,
        rows: &[Entity],
        class: &'static Class,
        field: usize,
        mut each: impl FnMut(Value),
    ) -> Result<()> {
        for entity in rows {
            each(self.field(self.cell(*entity, class)?, field)?);
        }
        Ok(())
    }

    /// Writes `value(row)` to one field of the first `class` component of every entity, or nothing
    /// when any value is refused.
    pub fn write_column(
        &mut self,
        rows: &[Entity],
        class: &'static Class,
        field: usize,
        value: impl Fn(usize) -> Value,
    ) -> Result<()> {
        let mut probe = class.instantiate();
        for (row, entity) in rows.iter().enumerate() {
            self.cell(*entity, class)?;
            probe.set_field(field, value(row))?;
            self.check_reference(&*probe, field)?;
        }
        for (row, entity) in rows.iter().enumerate() {
            self.set_field(self.cell(*entity, class)?, field, value(row))?;
        }
        Ok(())
    }

    #[inline]
    fn cell(&self, entity: Entity, class: &'static Class) -> Result<ComponentRef> {
        if class.key() == TypeKey::of::<crate::Transform>() && self.contains(entity) {
            return Ok(entity.transform());
        }
        self.find(entity, class.key())?
            .ok_or(Error::Missing(class.name))
    }
}
