//! What is near a character, and how far it can move among it.

use glam::Vec2;
use rapier2d::math::Pose;
use rapier2d::parry::bounding_volume::{Aabb, BoundingVolume};
use smallvec::SmallVec;

use super::Character;
use super::platform::pending_shift;
use crate::collision::{Convex, Gap, Target, lands_on, up_of};
use crate::places::Places;
use crate::{ComponentRef, Entity};

/// In pixels: how deep a character may be in a one-way platform that still holds it. Moving it down
/// by one pixel thus drops it through, as in Godot.
pub(super) const ONE_WAY_DEPTH: f32 = 0.5;

/// In margins: how far past the end of a move its obstacles are looked for.
const LOOKAHEAD: f32 = 16.0;

/// In pixels: a shorter move is rounding, and meets nothing.
const LEAST_MOVE: f32 = 1e-5;

/// How many surfaces a push may slide along.
const MOST_PUSH_SLIDES: usize = 3;

/// What moves an obstacle out of a character.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Nothing: it is static or kinematic.
    Firm,
    /// The solver.
    Dynamic,
    /// Its own next move.
    Character,
}

/// A convex piece of a collider, as one piece of the character meets it.
pub(super) struct Obstacle {
    /// The index of the character's piece.
    own: usize,
    pub piece: Convex,
    pub collider: ComponentRef,
    rank: (u32, usize),
    pub kind: Kind,
    /// Where its solid side faces, if it is one-way.
    pub one_way: Option<Vec2>,
    /// How far a one-way piece has risen since the character last had to mind it.
    pub rise: f32,
}

/// What ended a move.
#[derive(Clone, Copy)]
pub(super) struct Bump {
    pub collider: ComponentRef,
    pub own_collider: ComponentRef,
    /// In the world.
    pub point: Vec2,
    pub normal: Vec2,
    /// How much of the move was free.
    pub fraction: f32,
}

/// An obstacle in the way of a move.
struct Meeting<'a> {
    obstacle: &'a Obstacle,
    /// The fraction of the move at which it would come within half the margin, and how they lie then.
    close: (f32, Gap),
    /// The fraction at which it comes within the whole margin.
    fraction: f32,
}

/// A character among the obstacles within its reach. Its starting place is the origin, which keeps
/// the numbers small.
pub(super) struct Surroundings {
    origin: Vec2,
    /// How far it has moved.
    pub shift: Vec2,
    pub margin: f32,
    /// The diagonal of the bounds of its largest collider.
    pub size: f32,
    own: SmallVec<[(Convex, ComponentRef); 1]>,
    pub obstacles: Vec<Obstacle>,
}

impl Surroundings {
    /// What a character may meet within `reach` of `shift` from where it is.
    pub fn new(
        places: &mut Places,
        entity: Entity,
        character: &Character,
        shift: Vec2,
        reach: f32,
    ) -> Self {
        let store = &*places.store;
        let colliders = places.physics.colliders(store);
        let (physics, margin) = (colliders.physics, character.safe_margin);
        let origin = store.placements[entity.slot()].transform.position;
        let local = |it: &Target| Pose::from_parts(it.pose.translation - origin, it.pose.rotation);
        let mut near = Self {
            origin,
            shift,
            margin,
            size: 0.0,
            own: SmallVec::new(),
            obstacles: Vec::new(),
        };
        let reach = reach + margin * (LOOKAHEAD + 1.0) + physics.state.ledges.greatest_shift;
        let carried = character.carried + character.platform_velocity * physics.delta();

        for own in (physics.state.targets_of(store, entity.slot)).filter(|it| !it.is_sensor) {
            let bounds = own.shape.compute_aabb(&local(&own)).loosened(margin);
            let (first, size) = (near.own.len(), bounds.extents().length());
            near.size = near.size.max(size);
            Convex::pieces(own.shape, local(&own), &bounds, &mut |it| {
                near.own.push((it, own.component))
            });
            let area = bounds.translated(shift).loosened(reach);
            let world_area = area.translated(origin);
            let is_near = |bounds: &Aabb| bounds.intersects(&world_area);
            colliders.search(is_near, |target| {
                let other = target.component.entity;
                let owner = store.entities.at(physics.state.body_slot(other.slot));
                // The search may bring more than was asked for, depending on earlier casts.
                if owner == entity
                    || target.is_sensor
                    || !own.layers.sees(target.layers)
                    || !is_near(&target.shape.compute_aabb(&target.pose))
                    || physics.joint_disables_collision(entity, other)
                {
                    return;
                }
                let now = store.placements[other.slot()].transform;
                let one_way = target.is_one_way.then(|| up_of(target.pose.rotation));
                let rise = one_way.map_or(0.0, |up| match character.floor == Some(other) {
                    // It has followed its floor, but stays upright while that turns under it.
                    true => (now.rotation - character.floor_rotation).abs().min(0.5) * size,
                    false => {
                        let risen = physics
                            .state
                            .ledges
                            .shift_at(other.slot, now, origin + shift);
                        risen.dot(up) - carried.dot(up).max(0.0)
                    }
                });
                let kind = match physics.state.body(other.slot) {
                    body if body.is_dynamic() => Kind::Dynamic,
                    _ if store.columns.view::<Character>().get(owner.slot).is_some() => {
                        Kind::Character
                    }
                    _ => Kind::Firm,
                };
                let rank = store.rank(target.component);
                let mut pose = local(&target);
                if kind == Kind::Character {
                    pose.translation += pending_shift(store, owner, entity);
                }
                Convex::pieces(target.shape, pose, &area, &mut |piece| {
                    near.obstacles
                        .extend((first..near.own.len()).map(|own| Obstacle {
                            own,
                            piece: piece.clone(),
                            collider: target.component,
                            rank,
                            kind,
                            one_way,
                            rise,
                        }));
                });
            });
        }
        near.obstacles.sort_by_key(|obstacle| obstacle.rank);
        near
    }

    /// The piece of the character that meets an obstacle.
    pub fn own(&self, obstacle: &Obstacle) -> &Convex {
        &self.own[obstacle.own].0
    }

    /// How it lies to an obstacle now.
    pub fn gap(&self, obstacle: &Obstacle) -> Gap {
        self.own(obstacle).gap(self.shift, &obstacle.piece)
    }

    /// Leaves out the obstacles that fail a test of where they are now.
    pub fn retain(&mut self, keeps: impl Fn(&Obstacle, Gap) -> bool) {
        let mut obstacles = std::mem::take(&mut self.obstacles);
        obstacles.retain(|it| keeps(it, self.gap(it)));
        self.obstacles = obstacles;
    }

    /// Whether an obstacle is solid to the character when that is at `shift`, and lies as `gap` says.
    pub fn holds(&self, obstacle: &Obstacle, shift: Vec2, gap: Gap) -> bool {
        let from_above = |up| {
            lands_on(gap.normal, up)
                && gap.distance > -ONE_WAY_DEPTH
                && !self.is_cut(obstacle, shift, gap)
        };
        obstacle.piece.faces(gap.normal) && obstacle.one_way.is_none_or(from_above)
    }

    /// Whether a contact is on a cut between the pieces of a concave polygon, and so inside it.
    fn is_cut(&self, obstacle: &Obstacle, shift: Vec2, gap: Gap) -> bool {
        let is_sibling =
            |it: &&Obstacle| it.collider == obstacle.collider && it.own == obstacle.own;
        if self.obstacles.iter().filter(is_sibling).count() < 2 {
            return false;
        }
        let point = self
            .own(obstacle)
            .contact_point(shift, &obstacle.piece, gap);
        let outside = (point + gap.normal * (ONE_WAY_DEPTH + self.margin)).as_dvec2();
        (self.obstacles.iter().filter(is_sibling)).any(|it| {
            it.piece.locate(outside).distance < 0.0
                && self.own(it).gap(shift, &it.piece).distance < -ONE_WAY_DEPTH
        })
    }

    /// What is in the way of a move, the first thing first.
    ///
    /// Only what would come within half the margin is in the way, and its normal is taken there, but
    /// the move ends at the whole margin. So the corner of a floor's next tile or segment, which is
    /// passed at that distance, never is. The lookahead lets the shortest move find its obstacle too.
    fn meetings(&self, motion: Vec2) -> SmallVec<[Meeting<'_>; 4]> {
        let length = motion.length();
        if length < LEAST_MOVE {
            return SmallVec::new();
        }
        let stretch = 1.0 + self.margin * LOOKAHEAD / length;
        let meet = |obstacle| {
            let own = self.own(obstacle);
            let sweep = |margin| own.sweep(self.shift, motion * stretch, &obstacle.piece, margin);
            let (close, gap) = sweep(self.margin / 2.0)?;
            let holds = self.holds(obstacle, self.shift + motion * (close * stretch), gap);
            holds.then(|| Meeting {
                obstacle,
                close: (close * stretch, gap),
                fraction: sweep(self.margin).map_or(close, |it| it.0) * stretch,
            })
        };
        let mut met: SmallVec<[_; 4]> = self.obstacles.iter().filter_map(meet).collect();
        met.sort_by(|a, b| {
            let (a, b) = (a.close, b.close);
            (a.0.total_cmp(&b.0)).then(a.1.distance.total_cmp(&b.1.distance))
        });
        if met.first().is_some_and(|it| it.fraction > 1.0) {
            met.clear();
        }
        met
    }

    pub fn bump(&self, obstacle: &Obstacle, shift: Vec2, gap: Gap, fraction: f32) -> Bump {
        let (own, own_collider) = &self.own[obstacle.own];
        Bump {
            collider: obstacle.collider,
            own_collider: *own_collider,
            point: self.origin + own.contact_point(shift, &obstacle.piece, gap),
            normal: gap.normal,
            fraction,
        }
    }

    fn bump_of(&self, meeting: &Meeting, motion: Vec2, fraction: f32) -> Bump {
        let (close, gap) = meeting.close;
        self.bump(meeting.obstacle, self.shift + motion * close, gap, fraction)
    }

    /// The floor that a move ends on, even if a leaning wall beside it is met a hair sooner.
    pub fn find_floor(&self, motion: Vec2, character: &Character) -> Option<Bump> {
        let met = self.meetings(motion);
        let fraction = met.first()?.fraction;
        let floor = met
            .iter()
            .find(|it| character.is_floor(it.close.1.normal))?;
        ((floor.fraction - fraction) * motion.length() <= self.margin)
            .then(|| self.bump_of(floor, motion, fraction.min(floor.fraction)))
    }

    /// Moves up to the first thing in the way.
    pub fn advance(&mut self, motion: Vec2) -> Option<Bump> {
        let bump = (self.meetings(motion).first()).map(|it| self.bump_of(it, motion, it.fraction));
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
}
