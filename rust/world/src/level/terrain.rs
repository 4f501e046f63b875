//! Welds the polygons of many tiles, and cuts their union into few convex pieces.

use glam::{Affine2, DVec2, Vec2};
use i_overlay::core::fill_rule::FillRule;
use i_overlay::float::simplify::SimplifyShape;

use crate::physics::LONGEST;

/// Corners snap to this many places a pixel, so that rounding leaves no cracks between tiles.
const GRID: f64 = 16.0;

/// Collects polygons, which may touch and overlap.
#[derive(Default)]
pub struct Terrain {
    /// In units of the grid, all wound the same way.
    polygons: Vec<Vec<[f64; 2]>>,
    skew: Affine2,
}

impl Terrain {
    /// An empty one, whose pieces will go through `skew`.
    pub fn new(skew: Affine2) -> Self {
        Self {
            polygons: Vec::new(),
            skew,
        }
    }

    /// Adds a polygon of either winding. One with a corner that is not finite, or more than a
    /// million pixels out, is left out, and the result is false.
    pub fn add(&mut self, points: impl IntoIterator<Item = Vec2>) -> bool {
        let snap = |point: Vec2| {
            let fits = point.abs().cmple(Vec2::splat(LONGEST)).all();
            fits.then(|| (point.as_dvec2() * GRID).round())
        };
        let Some(mut outline) = points.into_iter().map(snap).collect::<Option<Vec<_>>>() else {
            return false;
        };
        let fan = |edge: &[DVec2]| (edge[0] - outline[0]).perp_dot(edge[1] - outline[0]);
        if outline.windows(2).map(fan).sum::<f64>() < 0.0 {
            outline.reverse();
        }
        (self.polygons).push(outline.iter().map(DVec2::to_array).collect());
        true
    }

    /// The union, as the `points` of a [`ChunkCollider`](crate::ChunkCollider). Every cut is
    /// vertical, so each piece of a floor is as deep as the ground.
    pub fn into_pieces(self) -> Vec<Vec2> {
        let edges = self.edges();
        let mut cuts = Vec::from_iter(edges.iter().flat_map(|it| [it.left.x, it.right.x]));
        cuts.sort_by(f64::total_cmp);
        cuts.dedup();

        let (mut points, mut open) = (Vec::new(), Vec::<Piece>::new());
        for slab in cuts.windows(2) {
            let (left, right) = (slab[0], slab[1]);
            let crosses = |it: &&Edge| it.left.x <= left && right <= it.right.x;
            let mut crossing = Vec::from_iter(edges.iter().filter(crosses));
            let middle = left.midpoint(right);
            crossing.sort_by(|a, b| a.at(middle).y.total_cmp(&b.at(middle).y));
            let mut ended = std::mem::take(&mut open);
            for [top, bottom] in crossing.as_chunks().0 {
                let sides = [**top, **bottom];
                let mut piece = match ended.iter().position(|it| it.goes_on_as(sides, left)) {
                    Some(at) => ended.remove(at),
                    None => Piece::start(sides, left),
                };
                piece.extend(sides, right);
                open.push(piece);
            }
            points.extend(ended.into_iter().flat_map(Piece::into_ring));
        }
        points.extend(open.into_iter().flat_map(Piece::into_ring));
        (points.iter_mut()).for_each(|it| *it = self.skew.transform_point2(*it));
        points
    }

    /// The union's edges that are not vertical.
    fn edges(&self) -> Vec<Edge> {
        let mut edges = Vec::new();
        let union = self.polygons.simplify_shape(FillRule::NonZero);
        for outline in union.into_iter().flatten() {
            let corners = outline.iter().map(|it| DVec2::from_array(*it).round());
            for (a, b) in corners.clone().zip(corners.cycle().skip(1)) {
                let (left, right) = if a.x < b.x { (a, b) } else { (b, a) };
                edges.extend((a.x != b.x).then_some(Edge { left, right }));
            }
        }
        edges
    }
}

#[derive(Clone, Copy)]
struct Edge {
    left: DVec2,
    right: DVec2,
}

impl Edge {
    /// Its point at `x`, which is exact at its ends.
    fn at(self, x: f64) -> DVec2 {
        let along = self.right - self.left;
        DVec2::new(x, self.left.y + (x - self.left.x) * along.y / along.x)
    }

    /// Positive if `next` turns down from it, and negative if it turns up.
    fn turn_to(self, next: Self) -> f64 {
        (self.right - self.left).perp_dot(next.right - next.left)
    }
}

/// A convex piece that grows to the right. Each pair is its top and then its bottom.
struct Piece {
    corners: [Vec<DVec2>; 2],
    last_edges: [Edge; 2],
}

impl Piece {
    fn start(sides: [Edge; 2], x: f64) -> Self {
        Self {
            corners: sides.map(|it| vec![it.at(x); 2]),
            last_edges: sides,
        }
    }

    /// Whether the strip between two edges starts where it ends, and leaves it convex.
    fn goes_on_as(&self, [top, bottom]: [Edge; 2], x: f64) -> bool {
        let [own_top, own_bottom] = self.last_edges;
        (own_top.at(x), own_bottom.at(x)) == (top.at(x), bottom.at(x))
            && top.at(x) != bottom.at(x)
            && own_top.turn_to(top) >= 0.0
            && own_bottom.turn_to(bottom) <= 0.0
    }

    fn extend(&mut self, sides: [Edge; 2], x: f64) {
        for (side, edge) in sides.into_iter().enumerate() {
            if self.last_edges[side].turn_to(edge) == 0.0 {
                self.corners[side].pop();
            }
            self.corners[side].push(edge.at(x));
        }
        self.last_edges = sides;
    }

    /// Its corners, and the first one again. It has none if rounding leaves it no area.
    fn into_ring(self) -> Vec<Vec2> {
        let [top, bottom] = &self.corners;
        let corners = top.iter().chain(bottom.iter().rev()).chain(top.first());
        let mut ring = Vec::from_iter(corners.map(|it| (*it / GRID).as_vec2()));
        ring.dedup();
        if ring.len() < 4 {
            ring.clear();
        }
        ring
    }
}
