//! Which entities a `KitQuery` stands for.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::sync::Arc;

use ferrokit_world::{Comparison, Entity, Query, TypeKey, Value, World};
use godot::prelude::*;

use super::declared::DeclaredField;
use super::variable::{Variable, VariableCondition};
use crate::runtime::Misuse;
use crate::world::hosting::{ComponentType, Host};

/// A query of the world's, and the conditions on the variables of scripts, which the world cannot
/// read. Testing those runs their getters.
#[derive(Clone)]
pub(in crate::world) struct Selection {
    query: RefCell<Query>,
    conditions: Vec<VariableCondition>,
    /// Keeps the scripts loaded that the query knows by their ids.
    types: Vec<Variant>,
}

impl Selection {
    pub fn new(query: Query, types: Vec<Variant>) -> Self {
        Self {
            query: query.into(),
            conditions: Vec::new(),
            types,
        }
    }

    /// Just these entities, which are in spawn order.
    pub fn among(entities: Vec<Entity>) -> Self {
        Self::new(Query::among(entities), Vec::new())
    }

    /// A copy with another query of the world's, which names `types` too.
    pub fn narrowed(
        &self,
        types: &[Variant],
        narrow: impl FnOnce(&Query) -> ferrokit_world::Result<Query>,
    ) -> Result<Self, Misuse> {
        Ok(Self {
            query: narrow(&self.query.borrow())?.into(),
            conditions: self.conditions.clone(),
            types: [&self.types, types].concat(),
        })
    }

    /// A copy with a condition on a field of any kind of component.
    pub fn where_field(
        &self,
        component_type: &Variant,
        field: &StringName,
        value: &Variant,
        comparison: Comparison,
    ) -> Result<Self, Misuse> {
        let (of, types) = (ComponentType::of(component_type)?, [component_type.clone()]);
        let Some(class) = of.class else {
            let condition = Variable::find(of.key, field)?.compared(value, comparison)?;
            let mut selection = self.narrowed(&types, |it| Ok(it.clone()))?;
            selection.conditions.push(condition);
            return Ok(selection);
        };
        let field = DeclaredField::find(class, &field.to_string())?;
        let value = match value.get_type() {
            // Cutting off the fraction would make `points < 0.5` false for an int of 0.
            VariantType::FLOAT if field.is_int() => Value::Float(value.to()),
            _ => field.convert(value)?,
        };
        self.narrowed(&types, |it| {
            it.where_field(field.class, field.index, value, comparison)
        })
    }

    /// The world's query, which may match more.
    pub fn query(&self) -> Query {
        self.query.borrow().clone()
    }

    pub fn has_script_conditions(&self) -> bool {
        !self.conditions.is_empty()
    }

    /// Whether a write or a move can change its rows.
    pub fn has_conditions(&self) -> bool {
        self.has_script_conditions() || self.query.borrow().has_conditions()
    }

    /// Lends the world, and a query of just its entities.
    pub fn with_query<R>(
        &self,
        host: &Host,
        act: impl FnOnce(&mut World, &mut Query) -> ferrokit_world::Result<R>,
    ) -> Result<R, Misuse> {
        if self.has_script_conditions() {
            let mut query = Query::among(self.rows(host)?.to_vec()).with_disabled();
            return Ok(act(&mut *host.world()?, &mut query)?);
        }
        Ok(act(&mut *host.world()?, &mut self.query.borrow_mut())?)
    }

    pub fn row_count(&self, host: &Host) -> Result<usize, Misuse> {
        self.with_query(host, |world, query| Ok(world.row_count(query)))
    }

    pub fn rows(&self, host: &Host) -> Result<Arc<[Entity]>, Misuse> {
        let rows = host.world()?.rows(&mut self.query.borrow_mut());
        if !self.has_script_conditions() {
            return Ok(rows);
        }
        let mut kept = Vec::new();
        for entity in rows.iter() {
            kept.extend(self.meets_conditions(host, *entity)?.then_some(*entity));
        }
        // A getter may have despawned some.
        let world = host.world()?;
        Ok(kept.into_iter().filter(|it| world.contains(*it)).collect())
    }

    /// The rows, without the entities whose despawn is under way.
    pub fn staying_rows(&self, host: &Host) -> Result<Arc<[Entity]>, Misuse> {
        let rows = self.rows(host)?;
        let is_staying = |it: &Entity| !host.is_leaving(*it);
        Ok(match rows.iter().all(is_staying) {
            true => rows,
            false => rows.iter().copied().filter(is_staying).collect(),
        })
    }

    pub fn contains(&self, host: &Host, entity: Entity) -> Result<bool, Misuse> {
        let is_match = (host.world()?).is_match(&mut self.query.borrow_mut(), entity);
        Ok(is_match && self.meets_conditions(host, entity)?)
    }

    /// The oldest entity that is staying.
    pub fn first(&self, host: &Host) -> Result<Option<Entity>, Misuse> {
        match self.with_query(host, |world, query| Ok(world.first(query)))? {
            Some(it) if host.is_leaving(it) => Ok(self.staying_rows(host)?.first().copied()),
            first => Ok(first),
        }
    }

    /// The staying entity whose field is the greatest or the least, as `wanted` says.
    pub fn best(
        &self,
        host: &Host,
        of: ComponentType,
        field: &StringName,
        wanted: Ordering,
    ) -> Result<Option<Entity>, Misuse> {
        let Some(class) = of.class else {
            return Variable::find(of.key, field)?.best(host, &self.staying_rows(host)?, wanted);
        };
        let field = DeclaredField::find(class, &field.to_string())?;
        let rows = self.staying_rows(host)?;
        Ok((host.world()?).best(&rows, field.class, field.index, wanted)?)
    }

    pub fn despawn_all(&self, host: &Host) -> Result<(), Misuse> {
        let rows = self.rows(host)?;
        host.changing(|| host.despawn_each(&rows))
    }

    /// A copy that leaves out the entities with any of some types.
    pub fn without(&self, keys: Vec<TypeKey>, types: &[Variant]) -> Result<Self, Misuse> {
        self.narrowed(types, |it| Ok(it.without(keys)))
    }

    /// A copy whose entities have at least one of some types.
    pub fn with_any(&self, keys: Vec<TypeKey>, types: &[Variant]) -> Result<Self, Misuse> {
        self.narrowed(types, |it| Ok(it.with_any(keys)))
    }

    fn meets_conditions(&self, host: &Host, entity: Entity) -> Result<bool, Misuse> {
        for condition in &self.conditions {
            if !condition.holds(host, entity)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
