//! Queries that also ask where entities are, and the ways to hear of changes in them.

mod area;
mod nearby;
mod watch;

use std::cmp::Ordering;
use std::sync::Arc;

use glam::Vec2;
use smallvec::SmallVec;

pub use watch::{Change, CollisionWatch, Members, OpenContacts, Watch};

pub(crate) use nearby::Nearby;

use self::area::Area;
use crate::transform::Frame;
use crate::{Class, Comparison, Entity, Result, Store, TypeKey, Value};

/// The entities that have some types of component, narrowed by their fields and their places. Its
/// rows are in spawn order.
///
/// A world keeps the entities of each combination of types up to date with every change. The other
/// terms are tested on each use, and the world keeps nothing for them, so narrow a query anew as
/// often as you like. Use it with one world only.
///
/// ```
/// use ferrokit_world::{Component, Motion, Query, TypeKey, Vec2, World};
///
/// let mut world = World::new();
/// let mut spawn = |x, lifetime| {
///     let motion = Motion { lifetime, ..Motion::default() };
///     world.spawn(&[motion.into()], Vec2::new(x, 0.0))
/// };
/// let [_, lasting, _] = [spawn(10.0, 1.0)?, spawn(20.0, 2.0)?, spawn(500.0, 3.0)?];
///
/// let (lifetime, _) = Motion::class().find_field("lifetime").unwrap();
/// let mut near = Query::new([TypeKey::of::<Motion>()]).within(Vec2::ZERO, 100.0)?;
/// assert_eq!(world.max_by(&mut near, Motion::class(), lifetime)?, Some(lasting));
/// # Ok::<(), ferrokit_world::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Query {
    components: ferrokit_ecs::Query,
    areas: SmallVec<[Area; 1]>,
}

impl Query {
    /// The entities that have all of these types.
    pub fn new(with: impl IntoIterator<Item = TypeKey>) -> Self {
        Self::default().with_components(ferrokit_ecs::Query::new(with))
    }

    /// Those of these entities that are still alive. Give them in spawn order.
    pub fn among(entities: Vec<Entity>) -> Self {
        Self::default().with_components(ferrokit_ecs::Query::among(entities))
    }

    /// A query that also leaves out the entities with any of these types.
    pub fn without(&self, types: impl IntoIterator<Item = TypeKey>) -> Self {
        self.with_components(self.components.without(types))
    }

    /// A query of those of its entities that have at least one of these types.
    pub fn with_any(&self, types: impl IntoIterator<Item = TypeKey>) -> Self {
        self.with_components(self.components.with_any(types))
    }

    /// A query that also matches the entities that are disabled, or below a disabled one.
    pub fn with_disabled(&self) -> Self {
        self.with_components(self.components.with_disabled())
    }

    /// A query of those of its entities whose first `class` component has a field that compares so
    /// with `value`. A field that must be equal to an entity is looked up in an index.
    pub fn where_field(
        &self,
        class: &'static Class,
        field: usize,
        value: Value,
        comparison: Comparison,
    ) -> Result<Self> {
        let components = (self.components).where_field(class, field, value, comparison)?;
        Ok(self.with_components(components))
    }

    /// A query of those of its entities whose position is at most `radius` from a point.
    pub fn within(&self, point: Vec2, radius: f32) -> Result<Self> {
        Ok(self.with_area(Area::circle(point, radius)?))
    }

    /// A query of those of its entities whose position is in the rectangle between two corners.
    /// Its right and bottom edges are outside, so rectangles side by side share no entity.
    pub fn within_rect(&self, corner: Vec2, opposite: Vec2) -> Result<Self> {
        Ok(self.with_area(Area::rectangle(corner, opposite)?))
    }

    /// Whether a write or a move can change its rows.
    pub fn has_conditions(&self) -> bool {
        self.components.has_conditions() || !self.areas.is_empty()
    }

    fn with_components(&self, components: ferrokit_ecs::Query) -> Self {
        let areas = self.areas.clone();
        Self { components, areas }
    }

    fn with_area(&self, area: Area) -> Self {
        let mut query = self.clone();
        query.areas.push(area);
        query
    }
}

/// What answering a query touches.
pub(crate) struct Searcher<'a> {
    pub store: &'a mut Store,
    pub frame: &'a mut Frame,
    pub nearby: &'a mut Nearby,
}

impl Searcher<'_> {
    pub fn rows(&mut self, Query { components, areas }: &mut Query) -> Arc<[Entity]> {
        let Some(bounds) = Area::common_bounds(areas) else {
            return self.store.rows(components);
        };
        let is_inside = |position| areas.iter().all(|area| area.contains(position));
        let candidates = (self.store.is_broad(components, nearby::FEW))
            .then(|| (self.nearby).search(self.store, self.frame, components, bounds, is_inside));
        (self.store).select(components, candidates, |it| {
            is_inside(it.transform.position)
        })
    }

    pub fn row_count(&mut self, query: &mut Query) -> usize {
        match query.areas.is_empty() {
            true => self.store.row_count(&mut query.components),
            false => self.rows(query).len(),
        }
    }

    pub fn first(&mut self, query: &mut Query) -> Option<Entity> {
        match query.areas.is_empty() {
            true => self.store.first(&mut query.components),
            false => self.rows(query).first().copied(),
        }
    }

    pub fn is_match(&mut self, query: &mut Query, entity: Entity) -> bool {
        self.store.is_match(&mut query.components, entity) && {
            let position = self.store.placements[entity.slot()].transform.position;
            query.areas.iter().all(|area| area.contains(position))
        }
    }

    pub fn best(
        &mut self,
        query: &mut Query,
        class: &'static Class,
        field: usize,
        wanted: Ordering,
    ) -> Result<Option<Entity>> {
        let rows = self.rows(query);
        self.store.best(&rows, class, field, wanted)
    }
}
