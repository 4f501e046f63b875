//! Judges a contact with one piece by the surface of all the pieces around it.
//!
//! A contact is true only if no neighbour goes on from its point in the direction of its normal. A
//! false one is replaced by the contact with an open side of the piece, or dropped.

use glam::{DVec2, Vec2};
use rapier2d::geometry::NEW_CONTACT_BIT;
use rapier2d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier2d::prelude::{
    Collider, ColliderSet, ContactModificationContext, ModifiableManifold, RigidBodySet,
    SolverContact,
};
use smallvec::{SmallVec, smallvec};

use super::{Seams, is_solid};
use crate::collision::{Convex, Face, Touch, Touches, rounding, up_of};
use crate::physics::Tag;

/// The sine of the steepest rise at which a neighbour still counts as level.
const LEVEL: f64 = 0.002;

/// In welds: how far a resting body may reach through a chain or into a one-way platform.
const SINKING: f64 = 30.0;

/// Through how many pieces a buried body looks for the way out, in each direction.
const MOST_LAYERS: usize = 32;

/// One piece of a collider and its neighbours, as one body meets them.
struct Surface<'a> {
    seams: &'a Seams,
    bodies: &'a RigidBodySet,
    colliders: &'a ColliderSet,
    collider: &'a Collider,
    index: u32,
    visitor: &'a Collider,
    visitor_index: u32,
    weld: f64,
}

impl Seams {
    /// Corrects a manifold that has met a seam.
    pub(in crate::physics) fn smooth(&self, context: &mut ContactModificationContext) {
        let (bodies, colliders) = (context.bodies, context.colliders);
        let pair = [context.collider1, context.collider2].map(|it| &colliders[it]);
        let Some(manifold) = context.rigid_mut() else {
            return;
        };
        let indices = [manifold.manifold.subshape1, manifold.manifold.subshape2];
        for side in 0..2 {
            let Some(contact) = manifold.solver_contacts.first() else {
                return;
            };
            let far = contact.anchor1.abs().max_element();
            let surface = Surface {
                seams: self,
                bodies,
                colliders,
                collider: pair[side],
                index: indices[side],
                visitor: pair[1 - side],
                visitor_index: indices[1 - side],
                weld: f64::from(self.weld) + 2.0 * rounding(far.into()),
            };
            let sign = [1.0, -1.0][side];
            let points = manifold.manifold.points.iter();
            let points = points.map(|it| pair[side].position() * [it.local_p1, it.local_p2][side]);
            let points: SmallVec<[Vec2; 2]> = points.collect();
            let depth =
                (manifold.solver_contacts.iter()).fold(0.0, |most, it| (-it.dist).max(most));
            let normal = (*manifold.normal * sign).as_dvec2();
            if let Some((normal, touches)) = surface.correct(&points, normal, depth.into()) {
                *manifold.normal = normal.as_vec2() * sign;
                return replace(manifold, touches, side, self.weld);
            }
        }
    }
}

/// `touches` have their `other` point on the collider of this `side`.
fn replace(manifold: &mut ModifiableManifold, mut touches: Touches, side: usize, weld: f32) {
    touches.retain(|it| (it.distance as f32) < weld / super::WELD * crate::physics::CONTACT_MARGIN);
    // Each contact keeps its impulse in a point of the manifold, so there can be no more than those.
    let points = &manifold.manifold.points;
    if touches.len() > points.len() {
        touches.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    }
    manifold.solver_contacts.clear();
    for (at, (touch, point)) in touches.iter().zip(points).enumerate() {
        let anchors = [touch.other, touch.own].map(|it| it.as_vec2());
        let is_new = point.data.impulse == 0.0;
        manifold.solver_contacts.push(SolverContact {
            anchor1: anchors[side],
            anchor2: anchors[1 - side],
            dist: touch.distance as f32,
            tangent_velocity: Vec2::ZERO,
            contact_id: [at as u32 | (u32::from(is_new) * NEW_CONTACT_BIT)],
        });
    }
}

impl Surface<'_> {
    /// The contact that stands in for a false one, or `None` for a true one.
    fn correct(&self, points: &[Vec2], normal: DVec2, depth: f64) -> Option<(DVec2, Touches)> {
        let around = Aabb::from_points(points.iter().copied());
        let mut has_neighbours = self.collider.shape().as_composite_shape().is_some();
        self.colliders_near(&self.widened(around), |_| has_neighbours = true);
        if !has_neighbours {
            return None;
        }
        let pose = *self.collider.position();
        let piece = Convex::piece(self.collider.shape(), pose, self.index)?;
        let body = Convex::piece(
            self.visitor.shape(),
            *self.visitor.position(),
            self.visitor_index,
        )?;
        let is_open = match piece.sides().find(|it| it.normal.dot(normal) > 1.0 - 1e-6) {
            Some(side) => self.is_open(&piece, side, &body, points.iter().map(|it| it.as_dvec2())),
            None => !self.is_covered(&body, piece.furthest(normal), normal, 0.0),
        };
        if is_open {
            return None;
        }
        if !piece.is_segment() && piece.locate(body.centre()).distance <= 0.0 {
            return self.way_out(&piece, &body);
        }
        Some((self.open_side(&piece, &body, depth)).unwrap_or((normal, Touches::new())))
    }

    /// The contact with the open side of the piece that the body is least deep in.
    fn open_side(&self, piece: &Convex, body: &Convex, depth: f64) -> Option<(DVec2, Touches)> {
        let contact = |side: Face| {
            let touches = body.touches_on(piece, side, self.weld);
            let deepest = touches
                .iter()
                .min_by(|a, b| a.distance.total_cmp(&b.distance))?;
            // A side at the far end of the piece can have the body deep behind it, but not in the piece.
            let is_near = deepest.distance > 0.0
                || piece.locate(deepest.own).distance <= depth + self.weld * SINKING;
            (is_near && self.is_open(piece, side, body, touches.iter().map(|it| it.other)))
                .then_some((deepest.distance, side.normal, touches.clone()))
        };
        (piece.sides())
            .filter(|it| (body.furthest(it.normal) - it.ends[0]).dot(it.normal) > 0.0)
            .filter(|it| piece.faces(it.normal.as_vec2()))
            .filter_map(contact)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, normal, touches)| (normal, touches))
    }

    /// The contact that pushes a body whose centre is buried to the nearest open air.
    fn way_out(&self, piece: &Convex, body: &Convex) -> Option<(DVec2, Touches)> {
        let (centre, up) = (body.centre(), up_of(self.collider.rotation()).as_dvec2());
        let axes = [up, up.perp(), -up.perp(), -up];
        let slanted = (piece.sides().map(|it| it.normal))
            .filter(|it| axes.iter().all(|axis| axis.dot(*it) < 0.999))
            .take(8);
        let mut best: Option<(f64, DVec2)> = None;
        for direction in axes.into_iter().chain(slanted) {
            let mut way = exit(piece, centre, direction);
            for _ in 0..MOST_LAYERS {
                if best.is_some_and(|best| way >= best.0 - self.weld) {
                    break;
                }
                let (ahead, mut further) = (way + 2.0 * self.weld, None);
                let point = centre + direction * ahead;
                self.pieces_at(body, point, |other| {
                    if !other.is_segment() && other.locate(point).distance <= self.weld {
                        let exit = ahead + exit(&other, point, direction);
                        further = Some(exit.max(further.unwrap_or(exit)));
                    }
                });
                match further {
                    Some(further) => way = further,
                    None => best = Some((way, direction)),
                }
            }
        }
        let (way, normal) = best?;
        let reach = (centre - body.furthest(-normal)).dot(normal);
        let touch = Touch {
            own: centre - normal * reach,
            other: centre + normal * way,
            distance: -(way + reach),
        };
        Some((normal, smallvec![touch]))
    }

    /// Whether any of a side is open at one or two points, or halfway between them.
    fn is_open(
        &self,
        piece: &Convex,
        side: Face,
        body: &Convex,
        points: impl Iterator<Item = DVec2>,
    ) -> bool {
        let ([start, end], normal) = (side.ends, side.normal);
        let (length, along) = (start.distance(end), (end - start).normalize());
        let is_covered = |place: f64, ahead: f64| {
            let point = start + along * place + normal * piece.radius;
            self.is_covered(body, point, normal, ahead * self.weld)
        };
        // A point of contact may lie just beyond the side's end.
        let places = points.map(|it| (it - start).dot(along).clamp(0.0, length));
        let mut places: SmallVec<[f64; 3]> = places.collect();
        if let [a, b] = places[..] {
            places.insert(0, a.midpoint(b));
        }
        let inset = (self.weld * SINKING).min(length / 2.0);
        places.into_iter().any(|place| {
            // At the tip of a side that dives under a neighbour, the cover is too thin to find.
            let inner = place.clamp(inset, length - inset);
            let is_hidden_tip =
                || inner != place && is_covered(place, 0.0) && is_covered(inner, 2.0);
            !is_covered(place, 2.0) && !is_hidden_tip()
        })
    }

    /// Whether a neighbour lies `ahead` of a point, and goes on from there along `normal`.
    fn is_covered(&self, body: &Convex, point: DVec2, normal: DVec2, ahead: f64) -> bool {
        let mut is_covered = false;
        self.pieces_at(body, point, |other| {
            let mut reach = self.weld;
            // A body that rests on a segment reaches through it, to the inside of the next one.
            if let Some(side) = other.sides().next().filter(|_| other.is_segment()) {
                let height = |point: DVec2| (point - side.ends[0]).dot(side.normal);
                let outside = height(body.centre());
                if !other.faces((side.normal * outside.signum()).as_vec2()) {
                    return;
                }
                if height(point) * outside < 0.0 {
                    reach *= SINKING;
                }
            }
            is_covered = is_covered
                || (other.locate(point + normal * ahead).distance <= reach
                    && other.rises_from(point, normal, self.weld, LEVEL));
        });
        is_covered
    }

    /// Visits the other pieces near a point that stop the body.
    fn pieces_at(&self, body: &Convex, point: DVec2, mut visit: impl FnMut(Convex)) {
        let area = self.widened(Aabb::new(point.as_vec2(), point.as_vec2()));
        if self.collider.shape().as_composite_shape().is_some() {
            Convex::pieces(
                self.collider.shape(),
                *self.collider.position(),
                &area,
                &mut |it| {
                    if it.index != self.index {
                        visit(it);
                    }
                },
            );
        }
        self.colliders_near(&area, |other| {
            let up = up_of(other.rotation()).as_dvec2();
            let is_above = || (body.furthest(-up) - point).dot(up) > -self.weld * SINKING;
            if !Tag::of(other).one_way || is_above() {
                Convex::pieces(other.shape(), *other.position(), &area, &mut visit);
            }
        });
    }

    /// Visits the other colliders near an area that move with this one, and that the body can meet.
    fn colliders_near(&self, area: &Aabb, visit: impl FnMut(&Collider)) {
        let Some(parent) = self.collider.parent().map(|it| &self.bodies[it]) else {
            return;
        };
        let counts = |other: &&Collider| {
            !std::ptr::eq(*other, self.collider)
                && is_solid(other)
                && (other.collision_groups()).test(self.visitor.collision_groups())
                && other.solver_groups().test(self.visitor.solver_groups())
        };
        if parent.is_fixed() {
            (self.seams.tree.intersect_aabb(area))
                .filter_map(|index| Some(self.colliders.get_unknown_gen(index)?.0))
                .filter(counts)
                .filter(|it| it.parent().is_some_and(|it| self.bodies[it].is_fixed()))
                .for_each(visit);
        } else if parent.is_kinematic() {
            (parent.colliders().iter().map(|it| &self.colliders[*it]))
                .filter(counts)
                .filter(|it| it.compute_aabb().intersects(area))
                .for_each(visit);
        }
    }

    fn widened(&self, area: Aabb) -> Aabb {
        area.loosened((self.weld * SINKING) as f32)
    }
}

/// How far it is from a point in a piece to its outline, in one direction. For a round piece it is
/// an estimate from above.
fn exit(piece: &Convex, point: DVec2, direction: DVec2) -> f64 {
    let most = (piece.furthest(direction) - point).dot(direction);
    let leaving = piece.sides().filter(|it| it.normal.dot(direction) > 1e-3);
    let ways = leaving
        .map(|it| ((it.ends[0] - point).dot(it.normal) + piece.radius) / it.normal.dot(direction));
    ways.fold(most, f64::min).max(0.0)
}
