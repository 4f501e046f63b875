//! Moves a circle among the walls.
//!
//! A wall is in a circle's way if the two would come within half a [`skin`], and the circle then
//! stops a whole skin from it. So one that slides along a floor never meets the corners at its seams,
//! and rounding never carries it inside.

use glam::{DVec2, Vec2};
use rapier2d::parry::bounding_volume::{Aabb, BoundingVolume};
use smallvec::SmallVec;

use super::map::{Map, Traffic};
use super::{Known, Piece, Wall};
use crate::ComponentRef;
use crate::collision::{Convex, Path, Separation};

/// How many walls a push may slide along.
const MOST_SLIDES: usize = 4;

/// In pixels: how far a circle that is inside a wall looks for the way out, in one try after another.
const ESCAPE_REACHES: [f32; 4] = [32.0, 128.0, 512.0, 2048.0];

/// The gap that a circle at this place keeps to the walls, in pixels.
#[inline(always)]
pub(crate) fn skin(place: Vec2) -> f32 {
    0.01 + (place.x.abs() + place.y.abs()) * (4.0 * f32::EPSILON)
}

/// A wall that a circle has met.
#[derive(Clone, Copy)]
pub(crate) struct Bump {
    pub collider: ComponentRef,
    /// The slot of the entity that moves it, or else of the one whose body it is on.
    pub owner: u32,
    pub is_fixed: bool,
    /// The unit vector that points out of it.
    pub normal: DVec2,
    /// How much of the way was free.
    pub fraction: f64,
}

/// The least of the pieces that it is offered, whichever order they come in.
struct Least<'a> {
    found: Option<(f64, Bump)>,
    /// Tells twins apart: colliders that are met at one time and in one way.
    is_older: &'a dyn Fn(ComponentRef, ComponentRef) -> bool,
}

impl Least<'_> {
    #[inline]
    fn offer(&mut self, measure: f64, normal: DVec2, piece: &Piece) {
        // Adding zero turns -0 into 0, which a checksum tells apart.
        let normal = normal + DVec2::ZERO;
        let is_less = |(least, known): &(f64, Bump)| {
            let (own, other) = (
                (measure, normal.to_array()),
                (*least, known.normal.to_array()),
            );
            own < other || own == other && (self.is_older)(piece.collider, known.collider)
        };
        if self.found.as_ref().is_none_or(is_less) {
            let bump = Bump {
                collider: piece.collider,
                owner: piece.owner,
                is_fixed: piece.is_fixed,
                normal,
                fraction: 0.0,
            };
            self.found = Some((measure, bump));
        }
    }
}

/// The walls that stop one circle.
pub(crate) struct Obstacles<'a> {
    known: &'a mut Known,
    map: &'a mut Map,
    traffic: &'a Traffic,
    /// The slot of the owner whose colliders do not count, and one more collider that does not.
    own: u32,
    ignored: Option<ComponentRef>,
    /// Whether only the level counts: the fixed walls that are solid from every side.
    is_level_only: bool,
    is_older: &'a dyn Fn(ComponentRef, ComponentRef) -> bool,
    /// Whether the last cast may have started too close to a wall.
    is_cramped: bool,
}

impl<'a> Obstacles<'a> {
    #[inline]
    pub(super) fn new(
        known: &'a mut Known,
        map: &'a mut Map,
        traffic: &'a Traffic,
        own: u32,
    ) -> Self {
        Self {
            known,
            map,
            traffic,
            own,
            ignored: None,
            is_level_only: false,
            is_older: &|_, _| false,
            is_cramped: false,
        }
    }

    /// Leaves out one collider.
    pub fn without(mut self, collider: ComponentRef) -> Self {
        self.ignored = Some(collider);
        self
    }

    /// Leaves out what moves and what is one-way.
    pub fn of_level(mut self) -> Self {
        self.is_level_only = true;
        self
    }

    /// Makes the collider of a [`Bump`] certain. Without this, only where and how it was met are.
    #[inline]
    pub fn ordered_by(mut self, is_older: &'a dyn Fn(ComponentRef, ComponentRef) -> bool) -> Self {
        self.is_older = is_older;
        self
    }

    /// Whether the last [`cast`](Self::cast) may have needed to [`settle`](Self::settle) first.
    pub fn is_cramped(&self) -> bool {
        self.is_cramped
    }

    /// The first wall in the way of a circle.
    pub fn cast(&mut self, from: DVec2, by: DVec2, radius: f32) -> Option<Bump> {
        let half_skin = f64::from(skin(from.as_vec2())) / 2.0;
        let reach = f64::from(radius) + half_skin;
        let (mut first, mut is_cramped) = (self.least(), false);
        let mut one_way = Vec::new();
        self.visit(from, by, radius, |piece| {
            is_cramped |= piece.may_reach(from, reach);
            if piece.is_one_way() {
                one_way.push(piece.clone());
            } else if let Some((fraction, normal)) = piece.meet(from, by, reach) {
                first.offer(fraction, normal, piece);
            }
        });
        for piece in &one_way {
            // What passes through a concave polygon must not land on the cuts between its pieces.
            let is_passed = |it: &Piece| {
                it.collider == piece.collider
                    && it.bounds.intersects(&piece.bounds)
                    && it.gap(from, 0.0).distance < 0.0
            };
            if let Some((fraction, normal)) = piece.meet(from, by, reach)
                && !one_way.iter().any(is_passed)
            {
                first.offer(fraction, normal, piece);
            }
        }
        self.is_cramped = is_cramped;
        let (fraction, bump) = first.found?;
        let missing = f64::from(skin((from + by * fraction).as_vec2())) - half_skin;
        let fraction = fraction - missing.max(0.0) / -by.dot(bump.normal).min(-f64::MIN_POSITIVE);
        Some(Bump {
            fraction: fraction.max(0.0),
            ..bump
        })
    }

    /// Where a circle ends that is pushed by `by`, and slides along what is in the way.
    pub fn slide(&mut self, mut place: DVec2, mut by: DVec2, radius: f32) -> DVec2 {
        let wanted = by;
        for _ in 0..MOST_SLIDES {
            let Some(bump) = self.cast(place, by, radius) else {
                return place + by;
            };
            place += by * bump.fraction;
            by = (by * (1.0 - bump.fraction)).reject_from_normalized(bump.normal);
            if by.dot(wanted) <= 1e-12 {
                break;
            }
        }
        place
    }

    /// The wall that a circle is deepest in, or too close to, and their distance.
    pub fn deepest(&mut self, centre: DVec2, radius: f32) -> Option<(f64, Bump)> {
        let (mut deepest, least) = (self.least(), f64::from(skin(centre.as_vec2())) / 2.0);
        self.visit(centre, DVec2::ZERO, radius, |piece| {
            let gap @ Separation { distance, normal } = piece.gap(centre, radius.into());
            if distance < least && piece.holds(gap) {
                deepest.offer(distance, normal, piece);
            }
        });
        deepest.found
    }

    /// The wall that a point is inside, or on the outline of.
    pub fn around(&mut self, point: DVec2) -> Option<Bump> {
        let mut deepest = self.least();
        self.visit(point, DVec2::ZERO, 0.0, |piece| {
            let Separation { distance, normal } = piece.gap(point, 0.0);
            if distance <= 0.0 && !piece.is_one_way() {
                deepest.offer(distance, normal, piece);
            }
        });
        deepest.found.map(|(_, bump)| bump)
    }

    /// Moves a circle out of the walls that it overlaps, as far as there is room, and through no other.
    pub fn settle(&mut self, mut centre: DVec2, radius: f32) -> DVec2 {
        for _ in 0..MOST_SLIDES {
            let Some((distance, bump)) = self.deepest(centre, radius) else {
                break;
            };
            let depth = f64::from(skin(centre.as_vec2())) - distance;
            centre = self.slide(centre, bump.normal * depth, radius);
        }
        centre
    }

    /// The nearest place outside the walls, for the centre of a circle that is inside them. One that only something
    /// moving has caught stays on its side of the level's walls.
    pub fn escape(&mut self, point: DVec2, radius: f32) -> Option<DVec2> {
        let is_in_level = self.in_level(|level| level.around(point).is_some());
        let clearance = f64::from(skin(point.as_vec2()));
        ESCAPE_REACHES.into_iter().find_map(|reach| {
            let mut exits = SmallVec::<[DVec2; 32]>::new();
            let is_near = |it: &DVec2| it.distance(point) <= reach.into();
            self.visit(point, DVec2::ZERO, reach, |piece| {
                exits.extend(piece.exits(point, clearance).filter(is_near));
            });
            let key = |it: &DVec2| [it.distance_squared(point), it.x, it.y];
            exits.sort_unstable_by(|a, b| key(a).partial_cmp(&key(b)).expect("they are finite"));
            exits.into_iter().find(|exit| {
                let is_walled_off =
                    |level: &mut Self| level.cast(point, *exit - point, radius).is_some();
                self.around(*exit).is_none() && (is_in_level || !self.in_level(is_walled_off))
            })
        })
    }

    fn in_level<T>(&mut self, ask: impl FnOnce(&mut Self) -> T) -> T {
        let was_level_only = std::mem::replace(&mut self.is_level_only, true);
        let answer = ask(self);
        self.is_level_only = was_level_only;
        answer
    }

    fn least(&self) -> Least<'a> {
        Least {
            found: None,
            is_older: self.is_older,
        }
    }

    /// Visits the pieces that a circle may come near on its way, and maybe others, in no certain order.
    #[inline]
    fn visit(&mut self, from: DVec2, by: DVec2, radius: f32, mut visit: impl FnMut(&Piece)) {
        let (start, end) = (from.as_vec2(), (from + by).as_vec2());
        let reach = radius + skin(start) + skin(end);
        let area = Aabb::new(start.min(end) - reach, start.max(end) + reach);
        let (known, mask) = (&mut *self.known, self.map.mask);
        let mut visit = |piece: &Piece| {
            let is_level = || piece.is_fixed && !piece.is_one_way();
            if piece.owner != self.own
                && self.ignored != Some(piece.collider)
                && (!self.is_level_only || is_level())
            {
                visit(piece);
            }
        };
        let find = |block: &Aabb| {
            let mut pieces = Vec::new();
            let near = |it: &Aabb| it.intersects(block);
            known.search(false, mask, near, |it| {
                it.pieces(block, |it| pieces.push(it))
            });
            pieces
        };
        let is_mapped = self.map.visit(start, &area, find, &mut visit);
        let farthest = (end - start).abs().max_element() + reach;
        let has_traffic = self.traffic.is_near(start, farthest, mask);
        if is_mapped && !has_traffic {
            return;
        }
        let circle = Aabb::from_half_extents(start, Vec2::splat(reach));
        let path = Path::of_bounds(&circle, end - start);
        let mut visit_wall = |wall: &Wall| {
            let near = || {
                let local = path.seen_from(&wall.pose);
                move |bounds: &Aabb| local.reaches(bounds, 1.0)
            };
            Convex::pieces_near(&*wall.shape, wall.pose, near, |it| {
                visit(&Piece::new(&it, wall));
            });
        };
        for (is_moving, is_needed) in [(false, !is_mapped), (true, has_traffic)] {
            if is_needed {
                known.search(is_moving, mask, |it| path.reaches(it, 1.0), &mut visit_wall);
            }
        }
    }
}
