//! What the hit circles ran into during a step.

use glam::Vec2;
use rapier2d::math::Pose;
use rapier2d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier2d::parry::shape::Ball;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Motion;
use super::grid::Grid;
use crate::cast::sweep;
use crate::{ComponentRef, Contact, Event, Phase, TypeKey, World};

/// The way of one hit circle through a step.
pub(super) struct Sweep {
    slot: u32,
    sequence: u64,
    from: Vec2,
    by: Vec2,
    velocity: Vec2,
    radius: f32,
    layer: u32,
    mask: u32,
}

impl Sweep {
    fn bounds(&self) -> Aabb {
        let to = self.from + self.by;
        Aabb::new(
            self.from.min(to) - self.radius,
            self.from.max(to) + self.radius,
        )
    }

    /// The fraction of the step at which two circles first touch.
    fn meets(&self, other: &Self) -> Option<f32> {
        let (apart, closing) = (self.from - other.from, self.by - other.by);
        let reach_squared = (self.radius + other.radius) * (self.radius + other.radius);
        if apart.length_squared() <= reach_squared {
            return Some(0.0);
        }
        // Measured from the closest approach, since the usual quadratic loses a thin hit on a long way.
        let closest = -apart.dot(closing) / closing.length_squared();
        let room = reach_squared - (apart + closing * closest).length_squared();
        let fraction = closest - (room / closing.length_squared()).sqrt();
        (0.0..=1.0).contains(&fraction).then_some(fraction)
    }
}

/// The sweeps that have one layer and one mask, and so hit the same things.
#[derive(Default)]
struct Group<'a> {
    sweeps: Vec<&'a Sweep>,
    boxes: Vec<Aabb>,
}

fn interact(layer: u32, mask: u32, other: &Sweep) -> bool {
    layer & other.mask != 0 || other.layer & mask != 0
}

/// The pairs whose layers interact and whose bounds overlap.
fn nearby_pairs(sweeps: &[Sweep]) -> Vec<(&Sweep, &Sweep)> {
    let mut groups = FxHashMap::<(u32, u32), Group>::default();
    for sweep in sweeps {
        let group = groups.entry((sweep.layer, sweep.mask)).or_default();
        group.sweeps.push(sweep);
        group.boxes.push(sweep.bounds());
    }
    let mut groups: Vec<Group> = groups.into_values().collect();
    groups.sort_unstable_by_key(|group| group.sweeps.len());

    let mut pairs = Vec::new();
    // Each group meets itself and the larger ones, so that grids are built over the smaller.
    for (index, group) in groups.iter().enumerate() {
        let Sweep { layer, mask, .. } = *group.sweeps[0];
        let mut grid = None;
        for other in (groups[index..].iter()).filter(|it| interact(layer, mask, it.sweeps[0])) {
            let grid = grid.get_or_insert_with(|| Grid::new(&group.boxes));
            if std::ptr::eq(group, other) {
                grid.pairs(|a, b| pairs.push((group.sweeps[a], group.sweeps[b])));
                continue;
            }
            for (sweep, area) in other.sweeps.iter().zip(&other.boxes) {
                grid.search(area, |found| pairs.push((group.sweeps[found], *sweep)));
            }
        }
    }
    pairs
}

impl World {
    pub(super) fn start_sweeps(&mut self) {
        let motions = self.ecs.view_mut::<&Motion>();
        let sweeps = self
            .table
            .members(TypeKey::of::<Motion>())
            .filter_map(|member| {
                let motion = motions.get(member.row).filter(|it| it.hit_radius > 0.0)?;
                Some(Sweep {
                    slot: member.slot,
                    sequence: member.sequence,
                    from: self.table.placements[member.slot as usize]
                        .transform
                        .position,
                    by: Vec2::ZERO,
                    velocity: motion.velocity,
                    radius: motion.hit_radius,
                    layer: motion.collision_layer,
                    mask: motion.collision_mask,
                })
            });
        self.crowd.sweeps.extend(sweeps);
    }

    pub(crate) fn find_hits(&mut self) {
        let mut sweeps = std::mem::take(&mut self.crowd.sweeps);
        for sweep in &mut sweeps {
            sweep.by = self.table.placements[sweep.slot as usize]
                .transform
                .position
                - sweep.from;
        }
        let mut hits = Vec::new();
        self.hit_colliders(&sweeps, &mut hits);
        self.hit_each_other(&sweeps, &mut hits);
        self.crowd.sweeps = sweeps;
        if !hits.is_empty() || !self.crowd.overlaps.is_empty() {
            self.queue_hits(hits);
        }
    }

    fn hit_colliders(&mut self, sweeps: &[Sweep], hits: &mut Vec<(f32, Contact)>) {
        if self.physics.state.colliders.is_empty() {
            return;
        }
        for own in sweeps {
            self.prepare_colliders();
            let area = own.bounds();
            self.search_colliders(
                |bounds| bounds.intersects(&area),
                |target| {
                    if interact(target.layer, target.mask, own)
                        && target.component.entity.slot != own.slot
                        && let Some(hit) = sweep(
                            &Ball::new(own.radius),
                            Pose::from_translation(own.from),
                            own.by,
                            &target,
                        )
                    {
                        let (collider, other) = (self.motion_of(own.slot), target.component);
                        let is_passing = target.is_one_way
                            && (hit.fraction == 0.0
                                || hit.normal.dot(target.pose.rotation * Vec2::NEG_Y) < 0.5);
                        // One that came in from above still overlaps, until it is through.
                        if is_passing && !self.contacts.are_touching(collider, other) {
                            return;
                        }
                        let body = self
                            .table
                            .at(other.entity.slot)
                            .body
                            .map(|link| &self.physics.state.bodies[link.handle]);
                        let relative_velocity = own.velocity
                            - body.map_or(Vec2::ZERO, |it| it.velocity_at_point(hit.point));
                        let (point, normal) = (hit.point, hit.normal);
                        hits.push((
                            hit.fraction,
                            Contact {
                                collider,
                                other,
                                point,
                                normal,
                                relative_velocity,
                            },
                        ));
                    }
                },
            );
        }
    }

    fn hit_each_other(&self, sweeps: &[Sweep], hits: &mut Vec<(f32, Contact)>) {
        // Three short loops, in each of which the processor can wait for many cache misses at once.
        let meetings: Vec<_> = (nearby_pairs(sweeps).into_iter())
            .filter_map(|(a, b)| Some((a.meets(b)?, a, b)))
            .collect();
        hits.extend(meetings.into_iter().map(|(fraction, a, b)| {
            // One fixed side computes the contact, whichever way round the pair was found.
            let (a, b) = if a.sequence < b.sequence {
                (b, a)
            } else {
                (a, b)
            };
            let centre = b.from + b.by * fraction;
            let normal = (a.from + a.by * fraction - centre).normalize_or(Vec2::NEG_Y);
            let contact = Contact {
                collider: self.motion_of(a.slot),
                other: self.motion_of(b.slot),
                point: centre + normal * b.radius,
                normal,
                relative_velocity: a.velocity - b.velocity,
            };
            (fraction, contact)
        }));
    }

    /// Compares the step's overlaps with the last one's.
    fn queue_hits(&mut self, mut hits: Vec<(f32, Contact)>) {
        let key = |a: ComponentRef, b: ComponentRef| (a.serial, b.serial);
        let now: FxHashSet<_> = hits
            .iter()
            .map(|(_, it)| key(it.collider, it.other))
            .collect();
        let before: FxHashSet<_> = self
            .crowd
            .overlaps
            .iter()
            .map(|(a, b)| key(*a, *b))
            .collect();
        self.crowd.overlaps.retain(|(a, b)| {
            let goes_on = now.contains(&key(*a, *b));
            if !goes_on {
                self.contacts.pending.push_back(Event {
                    phase: Phase::Ended,
                    contact: Contact::between(*a, *b),
                });
            }
            goes_on
        });

        // Earliest first, so that a bullet that dies on a wall spares the enemy behind it.
        hits.retain(|(_, it)| !before.contains(&key(it.collider, it.other)));
        hits.sort_by_cached_key(|(fraction, it)| {
            (
                fraction.abs().to_bits(),
                self.table.rank(it.collider),
                self.table.rank(it.other),
            )
        });
        for (_, contact) in hits {
            self.crowd.overlaps.push((contact.collider, contact.other));
            self.contacts.pending.push_back(Event {
                phase: Phase::Started,
                contact,
            });
        }
    }
}
