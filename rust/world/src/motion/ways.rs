//! The ways that the hit circles take during a step.

use glam::Vec2;
use rapier2d::parry::bounding_volume::Aabb;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Motion, motion_of};
use crate::collision::Layers;
use crate::{Collider, ComponentRef, Contact, Part, Store, TypeKey};

/// In pixels: a longer leg is covered by several boxes, up to a number.
const LONGEST_BOX: f32 = 256.0;
const MOST_BOXES: u32 = 64;

/// What decides whether two things can hit each other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Kind {
    pub layers: Layers,
    pub is_mover: bool,
    /// Whether what it sees is a hit: true of movers and sensors.
    pub is_trigger: bool,
    /// Whether anybody cares for what it sees: a listener, or its own `max_hits`.
    pub is_wanted: bool,
}

impl Kind {
    #[inline]
    pub fn meets(self, other: Self) -> bool {
        let sees = |a: Self, b: Self| a.is_trigger && a.is_wanted && a.layers.sees(b.layers);
        (self.is_mover || other.is_mover) && (sees(self, other) || sees(other, self))
    }
}

/// A straight part of the way of a hit circle. Most have one, which lasts the whole step.
#[derive(Clone, Copy)]
pub(super) struct Leg {
    pub slot: u32,
    pub rank: u32,
    pub from: Vec2,
    pub by: Vec2,
    /// The fractions of the step at which it starts and ends.
    pub times: [f32; 2],
    pub velocity: Vec2,
    pub radius: f32,
    pub kind: Kind,
}

impl Leg {
    pub fn bounds(&self) -> Aabb {
        let to = self.from + self.by;
        Aabb::new(
            self.from.min(to) - self.radius,
            self.from.max(to) + self.radius,
        )
    }

    /// Whether its bounds may be far larger than what it passes.
    #[inline]
    pub fn is_long(&self) -> bool {
        self.by.abs().max_element() > LONGEST_BOX.max(4.0 * self.radius)
    }

    /// Boxes that cover it. A long one has several, since one would overlap most others.
    #[inline]
    pub fn cover(&self) -> impl Iterator<Item = Aabb> {
        let count = match self.is_long() {
            true => ((self.by.abs().max_element() / LONGEST_BOX) as u32 + 1).min(MOST_BOXES),
            false => 1,
        };
        let by = self.by / count as f32;
        (0..count).map(move |it| {
            let from = self.from + by * it as f32;
            Self { from, by, ..*self }.bounds()
        })
    }

    /// The fraction of the step at a fraction of the leg.
    #[inline]
    pub fn time_at(&self, fraction: f32) -> f32 {
        self.times[0] + (self.times[1] - self.times[0]) * fraction
    }

    /// The part of it between two of its times.
    #[inline]
    pub fn during(&self, times: [f32; 2]) -> Self {
        if times == self.times {
            return *self;
        }
        let [start, end] = times.map(|it| (it - self.times[0]) / (self.times[1] - self.times[0]));
        Self {
            from: self.from + self.by * start,
            by: self.by * (end - start),
            times,
            ..*self
        }
    }

    /// The fraction of their common time at which two circles first touch.
    #[inline]
    pub fn meets(&self, other: &Self) -> Option<f32> {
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

/// The ways of the hit circles through the running step, if anybody needs their hits.
#[derive(Default)]
pub(super) struct Ways {
    pub is_heard: bool,
    /// The last leg of each, in spawn order. Where it ends is only known once everything has moved.
    pub last: Vec<Leg>,
    /// The legs that ended at a wall.
    earlier: Vec<Leg>,
    /// The index in `last` for each slot, once a wall has needed one.
    indices: FxHashMap<u32, usize>,
    /// The walls that stopped one, and when.
    pub bumps: Vec<(f32, Contact)>,
    /// The serials of the movers that have had their last hit.
    pub spent: FxHashSet<u64>,
}

impl Ways {
    pub fn start(&mut self, store: &Store, is_heard: bool, counts_hits: bool) {
        self.is_heard = is_heard;
        self.last.clear();
        self.earlier.clear();
        self.indices.clear();
        self.bumps.clear();
        self.spent.clear();
        if !is_heard && !counts_hits {
            return;
        }
        let motions = store.columns.view::<Motion>();
        let legs = store.slots(TypeKey::of::<Motion>()).filter_map(|slot| {
            let motion = motions.get(slot).filter(|it| it.hit_radius > 0.0)?;
            let transform = &store.placements[slot as usize].transform;
            Some(Leg {
                slot,
                rank: store.entities.rank(slot),
                from: transform.position,
                by: Vec2::ZERO,
                times: [0.0, 1.0],
                velocity: motion.velocity,
                radius: Some(transform.scaled(motion.hit_radius)).filter(|it| *it > 0.0)?,
                kind: Kind {
                    layers: motion.layers(),
                    is_mover: true,
                    is_trigger: true,
                    is_wanted: is_heard || motion.max_hits > 0,
                },
            })
        });
        self.last.extend(legs);
    }

    fn last_of(&mut self, slot: u32) -> Option<&mut Leg> {
        if self.last.is_empty() {
            return None;
        }
        if self.indices.is_empty() {
            (self.indices).extend(self.last.iter().map(|it| it.slot).zip(0..));
        }
        Some(&mut self.last[*self.indices.get(&slot)?])
    }

    /// Has a mover's way go on from another place, with nothing hit in between.
    pub fn jump(&mut self, slot: u32, place: Vec2) {
        if let Some(leg) = self.last_of(slot) {
            leg.from = place;
        }
    }

    /// Ends a leg of a mover's way, and starts the next.
    #[inline]
    pub fn bend(&mut self, slot: u32, time: f32, place: Vec2, velocity: Vec2) {
        if let Some(leg) = self.last_of(slot) {
            let ended = Leg {
                by: place - leg.from,
                times: [leg.times[0], time],
                velocity,
                ..*leg
            };
            (leg.from, leg.times[0]) = (place, time);
            self.earlier.push(ended);
        }
    }

    /// Notes that a wall stopped a mover at a point with a normal. It is a hit if the mover's mask says so.
    #[inline]
    pub fn bump(
        &mut self,
        store: &Store,
        slot: u32,
        time: f32,
        wall: ComponentRef,
        (point, normal): (Vec2, Vec2),
        relative_velocity: Vec2,
    ) {
        let Some(kind) = self
            .last_of(slot)
            .map(|it| it.kind)
            .filter(|it| it.is_wanted)
        else {
            return;
        };
        let layer = |it: Part| Some(it.typed()?.cast::<Collider>()?.collision_layer);
        if (store.part(wall).ok().flatten().and_then(layer))
            .is_some_and(|it| it & kind.layers.mask != 0)
        {
            let contact = Contact {
                point,
                normal,
                relative_velocity,
                ..Contact::between(motion_of(store, slot), wall)
            };
            self.bumps.push((time, contact));
        }
    }

    /// Ends each way where its mover is now, and puts all legs into `last`.
    pub fn finish(&mut self, store: &Store) {
        let motions = store.columns.view::<Motion>();
        for leg in &mut self.last {
            leg.by = store.placements[leg.slot as usize].transform.position - leg.from;
            leg.velocity = motions.get(leg.slot).map_or(leg.velocity, |it| it.velocity);
        }
        self.last.append(&mut self.earlier);
    }
}
