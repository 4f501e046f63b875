//! What the hit circles ran into during a step.

use glam::Vec2;
use rapier2d::math::Pose;
use rapier2d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier2d::parry::shape::Ball;
use rustc_hash::{FxHashMap, FxHashSet};

use super::grid::Grid;
use super::{Motion, Movers, motion_of};
use crate::collision::{Layers, Target, lands_on, sweep, up_of};
use crate::contact::Contacts;
use crate::physics::Physics;
use crate::{ComponentRef, Contact, Event, Phase, Store, TypeKey};

/// The way of one hit circle through a step.
pub(super) struct Sweep {
    slot: u32,
    rank: u32,
    from: Vec2,
    by: Vec2,
    velocity: Vec2,
    radius: f32,
    layers: Layers,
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

/// The pairs whose layers interact and whose bounds overlap.
fn nearby_pairs(sweeps: &[Sweep]) -> Vec<(&Sweep, &Sweep)> {
    let mut groups = FxHashMap::<Layers, Group>::default();
    for sweep in sweeps {
        let group = groups.entry(sweep.layers).or_default();
        group.sweeps.push(sweep);
        group.boxes.push(sweep.bounds());
    }
    let mut groups: Vec<Group> = groups.into_values().collect();
    groups.sort_unstable_by_key(|group| group.sweeps.len());

    let either_sees = |a: Layers, b: Layers| a.sees(b) || b.sees(a);
    let mut pairs = Vec::new();
    // Each group meets itself and the larger ones, so that grids are built over the smaller.
    for (index, group) in groups.iter().enumerate() {
        let layers = group.sweeps[0].layers;
        let mut grid = None;
        for other in (groups[index..].iter()).filter(|it| either_sees(layers, it.sweeps[0].layers))
        {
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

impl Movers {
    pub(super) fn start_sweeps(&mut self, store: &Store) {
        let motions = store.columns.view::<Motion>();
        let sweeps = store.slots(TypeKey::of::<Motion>()).filter_map(|slot| {
            let motion = motions.get(slot).filter(|it| it.hit_radius > 0.0)?;
            Some(Sweep {
                slot,
                rank: store.entities.rank(slot),
                from: store.placements[slot as usize].transform.position,
                by: Vec2::ZERO,
                velocity: motion.velocity,
                radius: motion.hit_radius,
                layers: motion.layers(),
            })
        });
        self.sweeps.extend(sweeps);
    }

    /// Queues the events of the hit circles, once everything has moved.
    pub fn find_hits(&mut self, store: &Store, physics: &mut Physics, contacts: &mut Contacts) {
        for sweep in &mut self.sweeps {
            sweep.by = store.placements[sweep.slot as usize].transform.position - sweep.from;
        }
        let mut hits = Vec::new();
        if !physics.state.colliders.is_empty() {
            for own in &self.sweeps {
                let (colliders, area) = (physics.colliders(store), own.bounds());
                let visit = |it: Target| {
                    hits.extend(hit_collider(store, colliders.physics, contacts, own, &it))
                };
                colliders.search(|bounds| bounds.intersects(&area), visit);
            }
        }
        hit_each_other(store, &self.sweeps, &mut hits);
        if !hits.is_empty() || !self.overlaps.is_empty() {
            self.queue_hits(store, contacts, hits);
        }
    }

    /// Compares the step's overlaps with the last one's.
    fn queue_hits(
        &mut self,
        store: &Store,
        contacts: &mut Contacts,
        mut hits: Vec<(f32, Contact)>,
    ) {
        let key = |a: ComponentRef, b: ComponentRef| (a.serial, b.serial);
        let now: FxHashSet<_> = hits
            .iter()
            .map(|(_, it)| key(it.collider, it.other))
            .collect();
        let before: FxHashSet<_> = self.overlaps.iter().map(|(a, b)| key(*a, *b)).collect();
        let mut queue = |phase, contact| contacts.pending.push_back(Event { phase, contact });
        for (a, b) in self
            .overlaps
            .extract_if(.., |(a, b)| !now.contains(&key(*a, *b)))
        {
            queue(Phase::Ended, Contact::between(a, b));
        }

        // Earliest first, so that a bullet that dies on a wall spares the enemy behind it.
        hits.retain(|(_, it)| !before.contains(&key(it.collider, it.other)));
        hits.sort_by_cached_key(|(fraction, it)| {
            (
                fraction.abs().to_bits(),
                store.rank(it.collider),
                store.rank(it.other),
            )
        });
        for (_, contact) in hits {
            self.overlaps.push((contact.collider, contact.other));
            queue(Phase::Started, contact);
        }
    }
}

/// When in the step a circle meets a collider, and how.
#[inline]
fn hit_collider(
    store: &Store,
    physics: &Physics,
    contacts: &Contacts,
    own: &Sweep,
    target: &Target,
) -> Option<(f32, Contact)> {
    let other = target.component;
    let triggers =
        own.layers.sees(target.layers) || target.is_trigger && target.layers.sees(own.layers);
    if !triggers || other.entity.slot == own.slot {
        return None;
    }
    let hit = sweep(
        &Ball::new(own.radius),
        Pose::from_translation(own.from),
        own.by,
        target,
    )?;
    let collider = motion_of(store, own.slot);
    let is_passing = target.is_one_way
        && !target.is_sensor
        && (hit.fraction == 0.0 || !lands_on(hit.normal, up_of(target.pose.rotation)));
    // One that came in from above still overlaps, until it is through.
    if is_passing && !contacts.are_touching(collider, other) {
        return None;
    }
    let body = physics.state.body(other.entity.slot);
    let contact = Contact {
        collider,
        other,
        point: hit.point,
        normal: hit.normal,
        relative_velocity: own.velocity - body.velocity_at_point(hit.point),
        impulse: 0.0,
    };
    Some((hit.fraction, contact))
}

fn hit_each_other(store: &Store, sweeps: &[Sweep], hits: &mut Vec<(f32, Contact)>) {
    // Three short loops, in each of which the processor can wait for many cache misses at once.
    let meetings: Vec<_> = (nearby_pairs(sweeps).into_iter())
        .filter_map(|(a, b)| Some((a.meets(b)?, a, b)))
        .collect();
    hits.extend(meetings.into_iter().map(|(fraction, a, b)| {
        // One fixed side computes the contact, whichever way round the pair was found.
        let (a, b) = if a.rank < b.rank { (b, a) } else { (a, b) };
        let centre = b.from + b.by * fraction;
        let normal = (a.from + a.by * fraction - centre).normalize_or(Vec2::NEG_Y);
        let contact = Contact {
            collider: motion_of(store, a.slot),
            other: motion_of(store, b.slot),
            point: centre + normal * b.radius,
            normal,
            relative_velocity: a.velocity - b.velocity,
            impulse: 0.0,
        };
        (fraction, contact)
    }));
}
