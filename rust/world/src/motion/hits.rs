//! What the hit circles ran into during a step.

use glam::Vec2;
use rapier2d::math::Pose;
use rapier2d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier2d::parry::shape::Ball;
use rustc_hash::FxHashSet;

use super::ways::{Kind, Leg};
use super::{Motion, Movers, motion_of};
use crate::collision::{Grid, Layers, Passage, Path, Target, lands_on, sweep, up_of};
use crate::contact::Contacts;
use crate::physics::{Passing, Physics, Starts};
use crate::{Collider, ComponentRef, Contact, Event, Phase, Store};

type Pair = (u64, u64);

fn pair(a: ComponentRef, b: ComponentRef) -> Pair {
    (a.serial, b.serial)
}

/// Finds the hits of one step.
struct Search<'a> {
    store: &'a Store,
    /// The pairs that overlapped during the last step.
    before: &'a FxHashSet<Pair>,
    /// Each with the fraction of the step at which it happened. A pair may have several.
    hits: Vec<(f32, Contact)>,
    is_heard: bool,
}

impl Movers {
    /// Whether the running step looks for hits.
    pub fn seeks_hits(&self) -> bool {
        !self.ways.last.is_empty()
    }

    /// Tells it that a mover has jumped to where it is now during the step, and so hit nothing on the way.
    pub fn jumped(&mut self, store: &Store, slot: u32) {
        (self.ways).jump(slot, store.placements[slot as usize].transform.position);
    }

    /// Queues the events of the hit circles, once everything has moved.
    pub fn find_hits(
        &mut self,
        store: &Store,
        physics: &mut Physics,
        starts: &Starts,
        contacts: &mut Contacts,
    ) {
        if !self.seeks_hits() && self.overlaps.is_empty() {
            return;
        }
        self.ways.finish(store);
        let before = FxHashSet::from_iter(self.overlaps.iter().map(|(a, b)| pair(*a, *b)));
        let mut search = Search {
            store,
            before: &before,
            hits: std::mem::take(&mut self.ways.bumps),
            is_heard: self.ways.is_heard,
        };
        let moved = search.among_moving(&self.ways.last, physics, starts);
        search.among_resting(&self.ways.last, physics, &moved);

        let mut hits = search.hits;
        let mut now = FxHashSet::from_iter(hits.iter().map(|(_, it)| pair(it.collider, it.other)));
        let mut queue = |phase, contact| contacts.pending.push_back(Event { phase, contact });
        for (a, b) in (self.overlaps).extract_if(.., |(a, b)| !now.contains(&pair(*a, *b))) {
            queue(Phase::Ended, Contact::between(a, b));
        }
        // Earliest first, so that a bullet that dies on a wall spares the enemy behind it.
        hits.retain(|(_, it)| !before.contains(&pair(it.collider, it.other)));
        hits.sort_by_cached_key(|(time, it)| {
            // The legs of one way may meet a thing at one time.
            let tie = [it.point, it.normal, it.relative_velocity]
                .map(|it| it.to_array().map(f32::to_bits));
            let ranks = (store.rank(it.collider), store.rank(it.other));
            (time.abs().to_bits(), ranks, tie)
        });
        for (_, contact) in hits {
            if now.remove(&pair(contact.collider, contact.other)) {
                self.overlaps.push((contact.collider, contact.other));
                queue(Phase::Started, contact);
            }
        }
    }

    /// Whether an event is a start for a mover that has had its last hit.
    pub fn is_too_late(&self, Event { phase, contact }: &Event) -> bool {
        let is_spent = |it: ComponentRef| self.ways.spent.contains(&it.serial);
        *phase == Phase::Started && (is_spent(contact.collider) || is_spent(contact.other))
    }

    /// Counts an event against the `max_hits` of its sides, and passes on the transform of each that
    /// has had its last. Only now is it sure that no earlier event has despawned what was hit.
    pub fn count_hit(
        &mut self,
        store: &mut Store,
        event: &Event,
        mut end: impl FnMut(ComponentRef),
    ) {
        if !self.needs.counts_hits || event.phase != Phase::Started {
            return;
        }
        for Contact {
            collider, other, ..
        } in [event.contact, event.contact.flipped()]
        {
            let layer = store.read(other).ok().and_then(|it| {
                let own = it.cast::<Motion>().map(|it| it.collision_layer);
                own.or(it.cast::<Collider>().map(|it| it.collision_layer))
            });
            let is_mover = store
                .read(collider)
                .is_ok_and(|it| it.cast::<Motion>().is_some());
            let motion = store
                .columns
                .view_mut::<Motion>()
                .into_mut(collider.entity.slot);
            let sees = |it: &&mut Motion| is_mover && it.collision_mask & layer.unwrap_or(0) != 0;
            match motion.filter(sees) {
                None | Some(Motion { max_hits: 0, .. }) => {}
                Some(Motion { max_hits: 1, .. }) => {
                    self.ways.spent.insert(collider.serial);
                    end(collider.entity.transform());
                }
                Some(motion) => motion.max_hits -= 1,
            }
        }
    }
}

impl Search<'_> {
    fn kind_of(&self, layers: Layers, is_sensor: bool) -> Kind {
        Kind {
            layers,
            is_mover: false,
            is_trigger: is_sensor,
            is_wanted: self.is_heard,
        }
    }

    /// Finds the hits on other movers and on the colliders that moved, and gives the serials of those.
    fn among_moving(&mut self, legs: &[Leg], physics: &Physics, starts: &Starts) -> FxHashSet<u64> {
        let moved = physics.state.moved(self.store, starts);
        let (mut boxes, mut owners) = (
            Vec::with_capacity(legs.len()),
            Vec::with_capacity(legs.len()),
        );
        for (index, leg) in legs.iter().enumerate() {
            boxes.extend(leg.cover().map(|it| (leg.kind, it)));
            owners.resize(boxes.len(), index);
        }
        let is_cut = boxes.len() > legs.len();
        let cover = |it: &Passing| (self.kind_of(it.layers, it.is_sensor), it.passage.bounds());
        boxes.extend(moved.iter().map(cover));
        owners.extend(legs.len()..legs.len() + moved.len());

        // Short loops, in each of which the processor can wait for many cache misses at once.
        let mut pairs = Vec::new();
        let found = |a: usize, b: usize| pairs.push((owners[a.min(b)], owners[a.max(b)]));
        Grid::new(boxes.into_iter()).pairs(Kind::meets, found);
        if is_cut {
            pairs.sort_unstable();
            pairs.dedup();
        }
        for (first, second) in pairs {
            let hit = match legs.get(second) {
                Some(other) => self.hit_mover(&legs[first], other),
                None => self.hit_moving(&legs[first], &moved[second - legs.len()], physics),
            };
            self.hits.extend(hit);
        }
        moved.iter().map(|it| it.component.serial).collect()
    }

    fn among_resting(&mut self, legs: &[Leg], physics: &mut Physics, moved: &FxHashSet<u64>) {
        if physics.state.colliders.is_empty() {
            return;
        }
        let has_sensors = self.is_heard && physics.has_sensors();
        let may_hit = |it: &&Leg| has_sensors || it.kind.is_wanted && it.kind.layers.mask != 0;
        for own in legs.iter().filter(may_hit) {
            let (colliders, area) = (physics.colliders(self.store), own.bounds());
            let visit = |it: Target| {
                if own.kind.meets(self.kind_of(it.layers, it.is_sensor))
                    && !moved.contains(&it.component.serial)
                {
                    let hit = self.hit_collider(own, &it, Vec2::ZERO, colliders.physics);
                    self.hits.extend(hit);
                }
            };
            let circle = Aabb::from_half_extents(own.from, Vec2::splat(own.radius));
            let path = own.is_long().then(|| Path::of_bounds(&circle, own.by));
            let near =
                |it: &Aabb| it.intersects(&area) && path.is_none_or(|path| path.reaches(it, 1.0));
            colliders.search(near, visit);
        }
    }

    #[inline]
    fn hit_mover(&self, a: &Leg, b: &Leg) -> Option<(f32, Contact)> {
        let times = [a.times[0].max(b.times[0]), a.times[1].min(b.times[1])];
        if times[0] > times[1] || a.slot == b.slot {
            return None;
        }
        // One fixed side computes the contact, whichever way round the pair was found.
        let (a, b) = if a.rank < b.rank { (b, a) } else { (a, b) };
        let (a, b) = (a.during(times), b.during(times));
        let fraction = a.meets(&b)?;
        let centre = b.from + b.by * fraction;
        let normal = (a.from + a.by * fraction - centre).normalize_or(Vec2::NEG_Y);
        let contact = Contact {
            point: centre + normal * b.radius,
            normal,
            relative_velocity: a.velocity - b.velocity,
            ..Contact::between(motion_of(self.store, a.slot), motion_of(self.store, b.slot))
        };
        Some((a.time_at(fraction), contact))
    }

    fn hit_moving(&self, own: &Leg, other: &Passing, physics: &Physics) -> Option<(f32, Contact)> {
        let passage = other.passage.during(own.times);
        let mut target = Target {
            component: other.component,
            pose: passage.from * passage.local,
            shape: passage.shape,
            layers: other.layers,
            is_sensor: other.is_sensor,
            is_one_way: other.is_one_way,
            is_trigger: other.is_sensor,
        };
        if !passage.swings() {
            return self.hit_collider(own, &target, passage.shift(), physics);
        }
        let ball = Ball::new(own.radius);
        let way = Passage {
            to: Pose::from_translation(own.from + own.by),
            ..Passage::at_rest(&ball, Pose::from_translation(own.from))
        };
        let fraction = way.first_overlap(&passage)?;
        let meeting = way.meeting_place(&passage, fraction)?;
        target.pose = passage.body_at(fraction) * passage.local;
        self.contact(own, &target, fraction, meeting, physics)
    }

    /// Where a circle meets a collider that moves by `shift` meanwhile.
    #[inline]
    fn hit_collider(
        &self,
        own: &Leg,
        target: &Target,
        shift: Vec2,
        physics: &Physics,
    ) -> Option<(f32, Contact)> {
        let (ball, start) = (Ball::new(own.radius), Pose::from_translation(own.from));
        let hit = sweep(&ball, start, own.by - shift, target)?;
        let meeting = (hit.point + shift * hit.fraction, hit.normal);
        self.contact(own, target, hit.fraction, meeting, physics)
    }

    fn contact(
        &self,
        own: &Leg,
        target: &Target,
        fraction: f32,
        (point, normal): (Vec2, Vec2),
        physics: &Physics,
    ) -> Option<(f32, Contact)> {
        let (collider, other) = (motion_of(self.store, own.slot), target.component);
        let is_passing = target.is_one_way
            && !target.is_sensor
            && (fraction == 0.0 || !lands_on(normal, up_of(target.pose.rotation)));
        // One that came in from above still overlaps, until it is through.
        if (physics.state).is_spared_by(self.store, own.slot, other.entity.slot)
            || is_passing && !self.before.contains(&pair(collider, other))
        {
            return None;
        }
        let contact = Contact {
            point,
            normal,
            relative_velocity: own.velocity
                - physics.velocity_at(self.store, other.entity.slot, point),
            ..Contact::between(collider, other)
        };
        Some((own.time_at(fraction), contact))
    }
}
