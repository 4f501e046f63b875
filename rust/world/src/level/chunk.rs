//! The collider of a part of a tile layer.

use glam::Vec2;

use crate::Collider;
use crate::physics::LONGEST;

component! {
    /// The tiles of 16 by 16 cells that have one kind of surface, as solid convex pieces.
    ///
    /// A [KitTileMapCollider2D] makes these, and replaces them when its layer changes.
    #[class("KitTileChunkCollider2D")]
    pub struct ChunkCollider: Collider {
        /// The corners of one piece after another. Each piece ends with its first corner again.
        #[field(range(-LONGEST, LONGEST), shape(check_pieces))]
        points: Vec<Vec2> = [(-8.0, -8.0), (8.0, -8.0), (8.0, 8.0), (-8.0, 8.0), (-8.0, -8.0)].map(Vec2::from).into(),
        /// Which chunk it is, counted to the right from the one that starts with the cell (0, 0).
        chunk_x: i64 = 0,
        /// Like [member chunk_x], counted down.
        chunk_y: i64 = 0,
    }
}

impl ChunkCollider {
    /// The corners of each piece.
    pub fn pieces(&self) -> impl Iterator<Item = &[Vec2]> {
        pieces(&self.points)
    }
}

fn pieces(mut points: &[Vec2]) -> impl Iterator<Item = &[Vec2]> {
    std::iter::from_fn(move || {
        let (first, others) = points.split_first()?;
        let count = 1 + others.iter().position(|it| it == first)?;
        let piece = &points[..count];
        points = &points[count + 1..];
        Some(piece)
    })
}

fn check_pieces(points: &[Vec2]) -> Result<(), &'static str> {
    let used = pieces(points).map(|it| (it.len() >= 3).then_some(it.len() + 1));
    let has_area = |piece: &[Vec2]| {
        let arm = |corner: Vec2| corner.as_dvec2() - piece[0].as_dvec2();
        (piece.windows(2)).any(|edge| arm(edge[0]).perp_dot(arm(edge[1])) != 0.0)
    };
    match used.sum::<Option<usize>>() {
        Some(used) if used == points.len() && pieces(points).any(has_area) => Ok(()),
        _ => Err("outlines around an area, each of which ends with its first corner again"),
    }
}
