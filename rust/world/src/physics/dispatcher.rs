//! Finds the contacts of two shapes for Rapier.
//!
//! Parry has closed forms for circles and boxes, which it keeps. For all else it iterates in `f32`,
//! so those pairs are worked out here, piece by piece.

use glam::{DVec2, Vec2};
use rapier2d::geometry::{ContactData, ContactManifold, ContactManifoldData};
use rapier2d::math::Pose;
use rapier2d::parry::bounding_volume::BoundingVolume;
use rapier2d::parry::query::details::{NormalConstraints, VoxelsShapeContactManifoldsWorkspace};
use rapier2d::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher as Parry,
    NonlinearRigidMotion, PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit,
    ShapeCastOptions, ShapeDistance, ShapeIntersection, TrackedContact, Unsupported,
};
use rapier2d::parry::shape::{FeatureId, PackedFeatureId, Shape, ShapeType};
use smallvec::SmallVec;

use crate::collision::{Convex, Face, Touches, to_local};

pub(super) struct Dispatcher;

/// Two shapes, in the frame of the first.
#[derive(Clone, Copy)]
struct Pair<'a> {
    shapes: [&'a dyn Shape; 2],
    /// Of the second.
    pose: Pose,
    prediction: f32,
}

/// A convex piece whose centre was pressed through a chain, from the side that `normal` points to.
struct Sunk {
    piece: u32,
    normal: DVec2,
    depth: f64,
}

#[inline]
fn is_plain(shape: &dyn Shape) -> bool {
    matches!(shape.shape_type(), ShapeType::Ball | ShapeType::Cuboid)
}

impl Pair<'_> {
    fn piece(&self, side: usize, index: u32) -> Option<Convex> {
        Convex::piece(self.shapes[side], [Pose::IDENTITY, self.pose][side], index)
    }

    /// The contact of two pieces, with the normal out of the first.
    fn contact(&self, first: &Convex, second: &Convex) -> Option<(DVec2, Touches)> {
        let gap = second.separation(DVec2::ZERO, first);
        let normal = gap.normal.as_vec2();
        (gap.distance < self.prediction.into() && first.faces(normal) && second.faces(-normal))
            .then(|| (gap.normal, second.touches(first, gap)))
    }

    fn update_convex(&self, manifold: &mut ContactManifold) {
        let pieces = self.piece(0, 0).zip(self.piece(1, 0));
        match pieces.and_then(|(first, second)| self.contact(&first, &second)) {
            Some((normal, touches)) => self.write(manifold, normal, &touches, None),
            None => manifold.points.clear(),
        }
    }

    /// Gives each pair of pieces that touch a manifold, the one that it had if there is one.
    fn update_composite(&self, manifolds: &mut Vec<ContactManifold>, remembers: bool) {
        let chain = self.shapes.iter().position(|it| it.as_polyline().is_some());
        let sunk: SmallVec<[Sunk; 2]> = match chain.filter(|_| remembers) {
            Some(chain) => (manifolds.iter().filter_map(|it| self.sunk(chain, it))).collect(),
            None => SmallVec::new(),
        };
        let reach = self.prediction + sunk.iter().map(|it| it.depth).fold(0.0, f64::max) as f32;
        let mut count = 0;
        let area = self.shapes[1].compute_aabb(&self.pose).loosened(reach);
        Convex::pieces(self.shapes[0], Pose::IDENTITY, &area, &mut |first| {
            let area = first.bounds().loosened(reach);
            Convex::pieces(self.shapes[1], self.pose, &area, &mut |second| {
                let pieces = [&first, &second];
                let pulled = chain.and_then(|chain| {
                    let sunk = sunk.iter().find(|it| it.piece == pieces[1 - chain].index)?;
                    pull_back(pieces, chain, sunk)
                });
                let held_on = chain.and_then(|chain| match &pulled {
                    Some((normal, _)) => side_towards(pieces[chain], *normal * [1.0, -1.0][chain]),
                    None => side_under(pieces[chain], pieces[1 - chain].centre()),
                });
                let contact = pulled.or_else(|| self.contact(&first, &second));
                let Some((normal, touches)) = contact.filter(|it| !it.1.is_empty()) else {
                    return;
                };
                let key = (first.index, second.index);
                let known = (count..manifolds.len())
                    .find(|at| (manifolds[*at].subshape1, manifolds[*at].subshape2) == key);
                let at = known.unwrap_or_else(|| {
                    manifolds.push(ContactManifold::with_data(key.0, key.1, Default::default()));
                    manifolds.len() - 1
                });
                manifolds.swap(count, at);
                self.write(&mut manifolds[count], normal, &touches, held_on);
                count += 1;
            });
        });
        manifolds.truncate(count);
    }

    /// Tells from the last step's manifold whether a piece that lay on a segment is now behind it.
    /// A chain has no inside, so only this shows which way is out.
    fn sunk(&self, chain: usize, old: &ContactManifold) -> Option<Sunk> {
        if old.data.solver_contacts.is_empty() {
            return None;
        }
        let indices = [old.subshape1, old.subshape2];
        let segment = self.piece(chain, indices[chain])?;
        let piece = self.piece(1 - chain, indices[1 - chain])?;
        let FeatureId::Face(held_on) = old.points.first()?.fid2.unpack() else {
            return None;
        };
        let Face { ends, normal } = segment.sides().nth(held_on as usize)?;
        let centre = piece.centre();
        let depth = (ends[0] - centre).dot(normal);
        if depth <= 0.0 || piece.is_segment() {
            return None;
        }
        // It may have slid on to another segment, or else round the chain's end.
        let mut is_under_it = false;
        let (pose, area) = ([Pose::IDENTITY, self.pose][chain], piece.bounds());
        Convex::pieces(
            self.shapes[chain],
            pose,
            &area.loosened(depth as f32),
            &mut |other| {
                let mut sides = other.sides().filter(|it| it.normal.dot(normal) > 0.5);
                is_under_it |= sides.any(|side| {
                    let [a, b] = side.ends.map(|it| it - centre);
                    a.dot(side.normal) > 0.0 && normal.perp_dot(a) * normal.perp_dot(b) <= 0.0
                });
            },
        );
        is_under_it.then_some(Sunk {
            piece: piece.index,
            normal,
            depth,
        })
    }

    /// Each new point takes over the impulses of the old one that it stands for. It also keeps
    /// the side of a chain's segment that the piece is `held_on`, for the next step.
    fn write(
        &self,
        manifold: &mut ContactManifold,
        normal: DVec2,
        touches: &Touches,
        held_on: Option<u32>,
    ) {
        let side = held_on.map_or(PackedFeatureId::UNKNOWN, PackedFeatureId::face);
        let is_alike = manifold.local_n1.dot(normal.as_vec2()) > 0.9;
        let old = std::mem::take(&mut manifold.points);
        manifold.local_n1 = normal.as_vec2();
        manifold.local_n2 = self.pose.rotation.inverse() * -manifold.local_n1;
        for (at, touch) in touches.iter().enumerate() {
            let id = PackedFeatureId::vertex(at as u32);
            let (first, second) = (touch.other.as_vec2(), to_local(&self.pose, touch.own));
            let point =
                TrackedContact::new(first, second.as_vec2(), id, side, touch.distance as f32);
            manifold.points.push(point);
        }
        let is_paired = old.len() == touches.len();
        for (at, old) in old.iter().enumerate().filter(|_| is_alike) {
            let apart = |at: &usize| manifold.points[*at].local_p1.distance_squared(old.local_p1);
            let nearest = (0..touches.len()).min_by(|a, b| apart(a).total_cmp(&apart(b)));
            let heir = if is_paired { Some(at) } else { nearest };
            if let Some(new) = heir.map(|at| &mut manifold.points[at].data)
                && old.data.warmstart_impulse >= new.warmstart_impulse
            {
                *new = old.data;
            }
        }
    }
}

/// Which side of a segment faces a direction.
fn side_towards(segment: &Convex, direction: DVec2) -> Option<u32> {
    let mut sides = (0..).zip(segment.sides());
    sides.find_map(|(index, side)| (side.normal.dot(direction) > 0.0).then_some(index))
}

/// Which side of a segment a point lies over, unless it is beyond the ends or behind a one-sided one.
fn side_under(segment: &Convex, point: DVec2) -> Option<u32> {
    let Face {
        ends: [a, b],
        normal,
    } = segment.sides().next()?;
    let outward = normal * (point - a).dot(normal).signum();
    let is_over_it = (point - a).dot(b - a) >= 0.0 && (point - b).dot(a - b) >= 0.0;
    side_towards(segment, outward).filter(|_| is_over_it && segment.faces(outward.as_vec2()))
}

/// The contact that takes a sunk piece back through a segment, unless that one stands across the
/// way. It has no points if the piece is not over the segment.
fn pull_back(pieces: [&Convex; 2], chain: usize, sunk: &Sunk) -> Option<(DVec2, Touches)> {
    let (segment, piece) = (pieces[chain], pieces[1 - chain]);
    let side = segment
        .sides()
        .find(|it| it.normal.dot(sunk.normal) > 0.5)?;
    let mut touches = piece.touches_on(segment, side, 0.0);
    // Another part of the chain may run above the one that it sank through.
    if (side.ends[0] - piece.centre()).dot(side.normal) > sunk.depth * 2.0 + 1.0 {
        return None;
    }
    if chain == 0 {
        return Some((side.normal, touches));
    }
    touches.reverse();
    (touches.iter_mut()).for_each(|it| std::mem::swap(&mut it.own, &mut it.other));
    Some((-side.normal, touches))
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Dispatcher {
    fn contact_manifolds(
        &self,
        pose: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        prediction: f32,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        let is_convex = |shape: &dyn Shape| shape.as_composite_shape().is_none();
        // A shape that was concave a step ago may have left several manifolds.
        if manifolds.len() <= 1 && is_convex(first) && is_convex(second) {
            *workspace = None;
            let update = |manifold: &mut ContactManifold| {
                self.contact_manifold_convex_convex(
                    pose, first, second, None, None, prediction, manifold,
                )
            };
            if let Some(manifold) = manifolds.first_mut() {
                return update(manifold);
            }
            // Half of the pairs in a pile never touch, and a manifold is most of a pair's memory.
            let mut manifold = ContactManifold::new();
            update(&mut manifold)?;
            if !manifold.points.is_empty() {
                manifolds.reserve_exact(1);
                manifolds.push(manifold);
            }
            return Ok(());
        }
        let pair = Pair {
            shapes: [first, second],
            pose: *pose,
            prediction,
        };
        let had_any = !manifolds.is_empty();
        // Rapier drops the workspace when a shape is set, which is how a chain is made to forget.
        pair.update_composite(manifolds, workspace.is_some());
        // Any workspace tells Rapier that manifolds may have come and gone. It must be one of
        // parry's own, or a snapshot could not be read back.
        if !had_any && manifolds.is_empty() {
            *workspace = None;
        } else if workspace.is_none() {
            *workspace = Some(VoxelsShapeContactManifoldsWorkspace::<2>::default().into());
        }
        Ok(())
    }

    #[inline]
    fn contact_manifold_convex_convex(
        &self,
        pose: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        _: Option<&dyn NormalConstraints>,
        _: Option<&dyn NormalConstraints>,
        prediction: f32,
        manifold: &mut ContactManifold,
    ) -> Result<(), Unsupported> {
        if is_plain(first) && is_plain(second) {
            // Parry would keep the old points of two boxes that have not moved, also if one has grown.
            manifold.local_n2 = Vec2::ZERO;
            return Parry.contact_manifold_convex_convex(
                pose, first, second, None, None, prediction, manifold,
            );
        }
        let pair = Pair {
            shapes: [first, second],
            pose: *pose,
            prediction,
        };
        pair.update_convex(manifold);
        Ok(())
    }
}

/// Leaves queries to parry.
macro_rules! by_parry {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        fn $name(&self, $($argument: $type),*) -> Result<$result, Unsupported> {
            Parry.$name($($argument),*)
        }
    )*};
}

impl QueryDispatcher for Dispatcher {
    by_parry! {
        fn intersection_test(pose: &Pose, a: &dyn Shape, b: &dyn Shape) -> ShapeIntersection;
        fn distance(pose: &Pose, a: &dyn Shape, b: &dyn Shape) -> ShapeDistance;
        fn contact(pose: &Pose, a: &dyn Shape, b: &dyn Shape, reach: f32) -> Option<Contact>;
        fn closest_points(pose: &Pose, a: &dyn Shape, b: &dyn Shape, reach: f32) -> ClosestPoints;
        fn cast_shapes(
            pose: &Pose, velocity: Vec2, a: &dyn Shape, b: &dyn Shape, options: ShapeCastOptions
        ) -> Option<ShapeCastHit>;
        fn cast_shapes_nonlinear(
            way_a: &NonlinearRigidMotion, a: &dyn Shape, way_b: &NonlinearRigidMotion, b: &dyn Shape,
            start: f32, end: f32, stop_at_penetration: bool
        ) -> Option<ShapeCastHit>;
    }
}
