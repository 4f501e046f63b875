//! Welds the polygons of many tiles into outlines without seams.

use std::collections::BTreeMap;

use glam::Vec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::float::simplify::SimplifyShape;

use super::{ChainCollider, Collider};
use crate::collision::lands_on;
use crate::{ComponentRef, Entity, Result, TypeKey, World};

component! {
    /// Marks the entity that a [KitTileMapCollider2D] makes of its layer.
    ///
    /// Look for it to tell whether something has hit the tiles. The layer is the truth about such an
    /// entity: scene files and saves leave it out, and a step despawns one that no node needs.
    #[class("KitTileMapBody2D")]
    pub struct TileMapBody {}
}

/// Corners snap to this many places a pixel, so that rounding leaves no cracks between tiles.
const GRID: f32 = 16.0;

/// A corner on the grid.
type Key = [i64; 2];

/// Collects polygons, and gives the chains that outline their union.
#[derive(Default)]
pub struct Terrain {
    solid: Vec<Vec<[f64; 2]>>,
    /// The upper edges of the one-way polygons: the right ends for each left end.
    ledges: BTreeMap<Key, Vec<Key>>,
}

impl Terrain {
    /// Adds a polygon of either winding. One with a corner that is not finite, or more than a
    /// million pixels out, is left out, and the result is false.
    pub fn add(&mut self, points: impl IntoIterator<Item = Vec2>, one_way: bool) -> bool {
        let points: Vec<_> = points.into_iter().collect();
        if !points
            .iter()
            .all(|it| it.abs().cmple(Vec2::splat(super::collider::LONGEST)).all())
        {
            return false;
        }
        let outline = counter_clockwise(
            points
                .iter()
                .map(|it| (*it * GRID).round() / GRID)
                .collect(),
        );
        if !one_way {
            self.solid
                .push(outline.iter().map(|it| it.as_dvec2().to_array()).collect());
            return true;
        }
        for (from, to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
            if lands_on(-(*to - *from).perp().normalize_or_zero(), Vec2::NEG_Y) {
                let [from, to] = [from, to].map(|it| (*it * GRID).to_array().map(|it| it as i64));
                self.ledges.entry(from).or_default().push(to);
            }
        }
        true
    }

    /// A closed one-sided chain around each island and each cave, then a one-way chain along each
    /// ledge. They take their other fields from `base`.
    pub fn into_chains(mut self, base: &Collider) -> Vec<ChainCollider> {
        let chain = |points, one_way: bool| ChainCollider {
            base: Collider {
                one_way,
                ..base.clone()
            },
            points,
            closed: !one_way,
            one_sided: true,
            disjoint: false,
        };
        let mut chains = Vec::new();
        for outline in self
            .solid
            .simplify_shape(FillRule::NonZero)
            .into_iter()
            .flatten()
        {
            let points = outline
                .into_iter()
                .map(|[x, y]| Vec2::new(x as f32, y as f32));
            chains.push(chain(points.collect(), false));
        }
        while let Some(ledge) = self.take_ledge() {
            chains.push(chain(ledge, true));
        }
        chains
    }

    /// Follows the leftmost edge for as long as another starts where one ends.
    fn take_ledge(&mut self) -> Option<Vec<Vec2>> {
        let point = |key: Key| Vec2::from_array(key.map(|it| it as f32)) / GRID;
        let mut end = *self.ledges.first_key_value()?.0;
        let mut points = vec![point(end)];
        while let Some(mut ends) = self.ledges.remove(&end) {
            let next = ends.pop()?;
            if !ends.is_empty() {
                self.ledges.insert(end, ends);
            }
            if let [.., before, last] = points[..]
                && (last - before).perp_dot(point(next) - last) == 0.0
            {
                points.pop();
            }
            points.push(point(next));
            end = next;
        }
        Some(points)
    }

    /// Gives an entity exactly these chains, and lists the ones that are left for the caller to remove.
    ///
    /// A chain that is right already stays untouched, and one that changed keeps its contacts.
    pub fn fit_chains(
        world: &mut World,
        entity: Entity,
        chains: &[ChainCollider],
    ) -> Result<Vec<ComponentRef>> {
        let mut spare = Vec::new();
        for component in world.find_all(entity, TypeKey::of::<ChainCollider>())? {
            spare.push((component, world.get_at::<ChainCollider>(component)?));
        }
        let mut take = |fits: &dyn Fn(&ChainCollider) -> bool| {
            let found = spare.iter().position(|(_, old)| fits(old))?;
            Some(spare.remove(found).0)
        };
        let missing: Vec<_> = chains
            .iter()
            .filter(|new| take(&|old| old == *new).is_none())
            .collect();
        for new in missing {
            match take(&|old| old.base == new.base) {
                Some(old) => world.edit_at(old, |old: &mut ChainCollider| old.clone_from(new))?,
                None => world.add(entity, &new.clone().into()).map(drop)?,
            }
        }
        Ok(spare.into_iter().map(|(component, _)| component).collect())
    }
}

/// The outline without repeated points, with a positive area.
fn counter_clockwise(mut points: Vec<Vec2>) -> Vec<Vec2> {
    points.dedup();
    let fan = (points.windows(2)).map(|it| (it[0] - points[0]).perp_dot(it[1] - points[0]));
    if fan.sum::<f32>() < 0.0 {
        points.reverse();
    }
    points
}
