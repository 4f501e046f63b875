//! How floors, walls and ceilings turn a character's velocity into a move.

use glam::Vec2;
use rapier2d::math::Rotation;

use super::Character;
use super::surroundings::{Bump, Surroundings};

/// In radians. It lets a slope of exactly `floor_max_angle` be a floor.
const ANGLE_ALLOWANCE: f32 = 0.01;

/// The rise over run of the steepest floor that is followed downhill at any speed.
const STEEPEST_FOLLOWED: f32 = 4.0;

/// In px/s: slower than this is rounding, and no jump.
const LEAST_RISE: f32 = 0.01;

/// How many segments of one floor a move may follow beyond `max_slides`.
const MOST_SEGMENTS: i32 = 64;

/// Each thing that a move met, with the motion that was tried.
type Slides = Vec<(Bump, Vec2)>;

impl Character {
    pub(super) fn is_floor(&self, normal: Vec2) -> bool {
        let flattest = Rotation::new(self.floor_max_angle + ANGLE_ALLOWANCE).cos();
        normal.dot(self.up()) >= flattest.max(ANGLE_ALLOWANCE)
    }

    /// The rise over run of a floor, or 0 for none.
    fn slope(&self, normal: Vec2) -> f32 {
        normal.perp_dot(self.up()).abs() / normal.dot(self.up()).max(ANGLE_ALLOWANCE)
    }

    pub(super) fn steepest(&self) -> f32 {
        let normal = Rotation::new(self.floor_max_angle + ANGLE_ALLOWANCE) * self.up();
        self.slope(normal).min(STEEPEST_FOLLOWED)
    }

    /// Even with no snapping, it looks as far as the floor that it stands on.
    pub(super) fn snap_length(&self) -> f32 {
        self.floor_snap_length + self.safe_margin
    }

    /// The part of a vector that is neither up nor down.
    pub(super) fn level(&self, vector: Vec2) -> Vec2 {
        vector - self.up() * vector.dot(self.up())
    }

    pub(super) fn is_rising(&self) -> bool {
        self.velocity.dot(self.up()) > LEAST_RISE
    }

    fn forget_walls(&mut self) {
        (self.wall, self.wall_normal) = (None, Vec2::ZERO);
        (self.ceiling, self.ceiling_normal) = (None, Vec2::ZERO);
    }

    /// Moves as seen from above, where there is no floor. As in Godot, it keeps its speed along the
    /// first wall, and its velocity stays as it is.
    pub(super) fn float(
        &mut self,
        near: &mut Surroundings,
        wanted: Vec2,
        slides: &mut Slides,
    ) -> Option<Bump> {
        self.forget_walls();
        let head_on = Rotation::new(self.wall_min_slide_angle + ANGLE_ALLOWANCE).cos();
        let mut motion = wanted;
        for round in 0..self.max_slides {
            let Some(bump) = near.advance(motion) else {
                break;
            };
            slides.push((bump, motion));
            (self.wall, self.wall_normal) = (Some(bump.collider.entity), bump.normal);
            let rest = motion * (1.0 - bump.fraction);
            motion = slide(rest, bump.normal);
            if round == 0 {
                motion = motion.normalize_or_zero() * rest.length();
            }
            if -wanted.dot(bump.normal) > head_on * wanted.length() || motion.dot(wanted) <= 0.0 {
                break;
            }
        }
        None
    }

    /// Moves as seen from the side, after its floor has `conveyed` it. Gives the floor that it ends on.
    pub(super) fn walk(
        &mut self,
        near: &mut Surroundings,
        wanted: Vec2,
        conveyed: Vec2,
        slides: &mut Slides,
    ) -> Option<Bump> {
        self.forget_walls();
        let (start, is_walking) = (near.shift, self.is_on_floor() && !self.is_rising());
        let mut motion = match is_walking && self.floor_constant_speed {
            true => self.along_floor(wanted, self.floor_normal),
            false => wanted,
        };
        let (mut floor, mut slides_left) = (None, self.max_slides);
        for _ in 0..self.max_slides + MOST_SEGMENTS {
            let Some(bump) = near.advance(motion) else {
                break;
            };
            let (rest, is_floor) = (motion * (1.0 - bump.fraction), self.is_floor(bump.normal));
            // The segments of a curved floor count as one surface.
            let last = slides.last().map(|it| it.0.normal);
            let goes_on = last.is_some_and(|it| self.is_floor(it) && it != bump.normal);
            slides_left -= i32::from(!(is_floor && goes_on && bump.fraction > 0.0));
            slides.push((bump, motion));

            let is_wall = !is_floor && !self.is_floor(-bump.normal);
            motion = if is_floor {
                floor = Some(bump);
                match self.is_rising() {
                    true => slide(rest, bump.normal),
                    false => self.along_floor(rest, bump.normal),
                }
            } else if is_wall {
                self.along_wall(rest, bump, is_walking)
            } else {
                self.along_ceiling(rest, bump)
            };
            // Sliding back against its will would make it shiver in a corner. But it does slide down
            // a steep slope that it presses against.
            let turns_back = motion.dot(wanted) <= 0.0 && motion.dot(self.level(wanted)) <= 0.0;
            if slides_left == 0 || turns_back && !(is_wall && floor.is_none()) {
                break;
            }
        }
        if self.is_rising() {
            return floor;
        }
        // A slide up a slope may have shot over its top.
        if is_walking || floor.is_some() {
            let run = self.level(near.shift - start).length() + conveyed.length();
            let last_floor = floor.map_or(self.floor_normal, |it| it.normal);
            floor = self.snap(near, run, last_floor).or(floor);
        }
        if floor.is_some() {
            self.velocity = self.level(self.velocity);
        }
        floor
    }

    fn along_floor(&self, motion: Vec2, normal: Vec2) -> Vec2 {
        let fall = self.up() * motion.dot(self.up()).min(0.0);
        let stride = motion - fall;
        let mut along = stride.reject_from_normalized(normal);
        if self.floor_constant_speed {
            along = along.normalize_or_zero() * stride.length();
        }
        match self.floor_stop_on_slope {
            true => along,
            false => along + fall.reject_from_normalized(normal),
        }
    }

    /// A wall that leans back stops it as an upright one would, or it could walk up there.
    fn along_wall(&mut self, rest: Vec2, bump: Bump, is_walking: bool) -> Vec2 {
        let Bump { normal, .. } = bump;
        (self.wall, self.wall_normal) = (Some(bump.collider.entity), normal);
        let stride = self.level(self.velocity);
        if stride.dot(normal) < 0.0 {
            let kept = self.level(slide(self.velocity, normal));
            let goes_on = !is_walking && kept.dot(stride) > 0.0;
            self.velocity += if goes_on { kept - stride } else { -stride };
        }
        let rest = slide(rest, self.level(normal).normalize_or(normal));
        match is_walking {
            true => slide(slide(rest, -self.up()), normal),
            false => rest.reject_from_normalized(normal),
        }
    }

    fn along_ceiling(&mut self, rest: Vec2, bump: Bump) -> Vec2 {
        let Bump { normal, .. } = bump;
        (self.ceiling, self.ceiling_normal) = (Some(bump.collider.entity), normal);
        if !self.is_rising() {
            // It has walked or fallen into a slanted one, which stops it as a wall does.
            if self.level(self.velocity).dot(normal) < 0.0 {
                self.velocity -= self.level(self.velocity);
            }
        } else if self.slide_on_ceiling {
            self.velocity = slide(self.velocity, normal);
        } else {
            self.velocity = self.level(self.velocity);
            return slide(self.level(rest), normal);
        }
        slide(rest, normal)
    }

    /// Goes down to a floor within the snap length, plus what the slope of that floor or the last
    /// one has dropped over `run`.
    pub(super) fn snap(&self, near: &mut Surroundings, run: f32, last_floor: Vec2) -> Option<Bump> {
        let run = if self.floor_snap_length > 0.0 {
            run
        } else {
            0.0
        };
        let reach = self.snap_length() + run * self.steepest();
        let floor = near.find_floor(-self.up() * reach, self)?;
        let (drop, slope) = (
            reach * floor.fraction,
            self.slope(floor.normal).max(self.slope(last_floor)),
        );
        (drop <= self.snap_length() + run * slope).then(|| {
            near.shift -= self.up() * drop;
            floor
        })
    }
}

/// A vector without what of it runs into a surface.
pub(super) fn slide(vector: Vec2, normal: Vec2) -> Vec2 {
    vector - normal * vector.dot(normal).min(0.0)
}
