//! What is near a character, and how far it can move among it.

use glam::Vec2;
use rapier2d::math::Pose;
use rapier2d::parry::bounding_volume::{Aabb, BoundingVolume};
use smallvec::SmallVec;

use super::Character;
use crate::Entity;
use crate::collision::{Convex, Gap, Target, lands_on, up_of};
use crate::places::Places;

/// In pixels: how deep a character may be in a one-way platform that still holds it. Moving it down
/// by one pixel thus drops it through, as in Godot.
const ONE_WAY_DEPTH: f32 = 0.5;

/// How many overlaps one move gets out of.
const MOST_RECOVERIES: usize = 4;

/// How many surfaces a push may slide along.
const MOST_PUSH_SLIDES: usize = 3;

/// A convex piece of a collider, as one piece of the character meets it.
struct Obstacle {
    own: usize,
    piece: Convex,
    entity: Entity,
    rank: (u32, usize),
    is_dynamic: bool,
    /// Where its solid side faces, and how deep it holds.
    one_way: Option<(Vec2, f32)>,
}

impl Obstacle {
    fn holds(&self, gap: Gap) -> bool {
        let from_above =
            |(up, depth): (Vec2, f32)| lands_on(gap.normal, up) && gap.distance > -depth;
        self.piece.faces(gap.normal) && self.one_way.is_none_or(from_above)
    }
}

/// What ended a move.
#[derive(Clone, Copy)]
pub(super) struct Bump {
    pub entity: Entity,
    pub normal: Vec2,
    /// How much of the move was free.
    pub fraction: f32,
}

/// A character among the obstacles within its reach. Its starting place is the origin, which keeps
/// the numbers small.
pub(super) struct Surroundings {
    /// How far it has moved.
    pub shift: Vec2,
    margin: f32,
    own: SmallVec<[Convex; 1]>,
    obstacles: Vec<Obstacle>,
}

/// What a character may meet within `reach` of `shift` from where it is.
pub(super) fn surroundings(
    places: &mut Places,
    entity: Entity,
    character: &Character,
    shift: Vec2,
    reach: f32,
) -> Surroundings {
    let store = &*places.store;
    let colliders = places.physics.colliders(store);
    let physics = colliders.physics;
    let origin = store.placements[entity.slot()].transform.position;
    let local =
        |target: &Target| Pose::from_parts(target.pose.translation - origin, target.pose.rotation);
    let margin = character.safe_margin;
    let (mut own, mut obstacles) = (SmallVec::<[Convex; 1]>::new(), Vec::new());

    for collider in (physics.state.targets_of(store, entity.slot)).filter(|it| !it.is_sensor) {
        let bounds = collider
            .shape
            .compute_aabb(&local(&collider))
            .loosened(margin);
        let first = own.len();
        Convex::pieces(collider.shape, local(&collider), &bounds, &mut |it| {
            own.push(it)
        });
        let area = bounds.translated(shift).loosened(reach + margin);
        let world_area = area.translated(origin);
        let near = |bounds: &Aabb| bounds.intersects(&world_area);
        colliders.search(near, |target| {
            let other = target.component.entity;
            // The search may bring more than was asked for, depending on earlier casts.
            if other == entity
                || target.is_sensor
                || !collider.layers.sees(target.layers)
                || !near(&target.shape.compute_aabb(&target.pose))
                || physics.joint_disables_collision(entity, other)
            {
                return;
            }
            let one_way = target.is_one_way.then(|| {
                let up = up_of(target.pose.rotation);
                // A rising platform may have overtaken a character that it was not carrying.
                let risen = match character.floor == Some(other) {
                    true => 0.0,
                    false => physics.recent_shift(store, other.slot).dot(up).max(0.0),
                };
                (up, ONE_WAY_DEPTH + risen)
            });
            let (rank, is_dynamic) = (
                store.rank(target.component),
                physics.state.body(other.slot).is_dynamic(),
            );
            let pieces = Convex::all(target.shape, local(&target), &area);
            // From inside a concave polygon, it must not land on the cuts between the pieces.
            if let Some((_, depth)) = one_way.filter(|_| target.shape.as_compound().is_some())
                && pieces.iter().any(|piece| {
                    own[first..]
                        .iter()
                        .any(|it| it.gap(shift, piece).distance < -depth)
                })
            {
                return;
            }
            for piece in pieces {
                obstacles.extend((first..own.len()).map(|own| Obstacle {
                    own,
                    piece: piece.clone(),
                    entity: other,
                    rank,
                    is_dynamic,
                    one_way,
                }));
            }
        });
    }
    obstacles.sort_by_key(|obstacle| obstacle.rank);
    Surroundings {
        shift,
        margin,
        own,
        obstacles,
    }
}

impl Surroundings {
    /// Leaves an entity out.
    pub fn ignore(&mut self, entity: Entity) {
        self.obstacles.retain(|obstacle| obstacle.entity != entity);
    }

    /// What is in the way of a move, the first thing first.
    fn bumps(&self, motion: Vec2) -> impl Iterator<Item = Bump> {
        let meet = |obstacle: &Obstacle| {
            let sweep =
                |margin| self.own[obstacle.own].sweep(self.shift, motion, &obstacle.piece, margin);
            // Only what comes within half the margin is in the way, but the move ends at the whole
            // margin. So the next tile of a floor, which is passed at that distance, never is.
            let inner = sweep(self.margin / 2.0)?;
            let (fraction, gap) = sweep(self.margin).unwrap_or(inner);
            obstacle
                .holds(gap)
                .then_some((fraction, gap, obstacle.entity))
        };
        let mut met: SmallVec<[_; 4]> = self.obstacles.iter().filter_map(meet).collect();
        // The face that it stands on is closer than the corner of the next tile.
        met.sort_by(|a, b| {
            a.0.total_cmp(&b.0)
                .then(a.1.distance.total_cmp(&b.1.distance))
        });
        met.into_iter().map(|(fraction, gap, entity)| Bump {
            entity,
            normal: gap.normal,
            fraction,
        })
    }

    /// The floor that a move ends on, even if a leaning wall beside it is met a hair sooner.
    pub fn find_floor(&self, motion: Vec2, character: &Character) -> Option<Bump> {
        let mut bumps = self.bumps(motion).peekable();
        let fraction = bumps.peek()?.fraction;
        let floor = bumps.find(|it| character.is_floor(it.normal))?;
        ((floor.fraction - fraction) * motion.length() <= self.margin)
            .then_some(Bump { fraction, ..floor })
    }

    /// Moves up to the first thing in the way.
    pub fn advance(&mut self, motion: Vec2) -> Option<Bump> {
        let bump = self.bumps(motion).next();
        self.shift += motion * bump.map_or(1.0, |bump| bump.fraction);
        bump
    }

    /// Moves as something else pushes it, sliding along what is in the way.
    pub fn push(&mut self, mut motion: Vec2) {
        for _ in 0..MOST_PUSH_SLIDES {
            let Some(bump) = self.advance(motion) else {
                return;
            };
            motion = (motion * (1.0 - bump.fraction)).reject_from_normalized(bump.normal);
        }
    }

    /// Gets out of what it overlaps, the deepest first.
    pub fn recover(&mut self, character: &Character) {
        for _ in 0..MOST_RECOVERIES {
            let overlaps = self.obstacles.iter().filter_map(|obstacle| {
                let gap = self.own[obstacle.own].gap(self.shift, &obstacle.piece);
                // The solver moves a dynamic body out of the character, not the other way round.
                let yields = obstacle.is_dynamic && !character.is_floor(gap.normal);
                (gap.distance < self.margin * 0.75 && obstacle.holds(gap) && !yields).then_some(gap)
            });
            let Some(Gap { distance, normal }) =
                overlaps.min_by(|a, b| a.distance.total_cmp(&b.distance))
            else {
                return;
            };
            self.push(normal * (self.margin - distance));
        }
    }
}
