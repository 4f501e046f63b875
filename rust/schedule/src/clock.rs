//! What a wait is measured in.

/// One of the engine's two loops.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// Once for each drawn frame.
    Idle,
    /// Once for each physics tick.
    Physics,
}

/// What a clock counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    /// Frames of its phase.
    Frames,
    /// Nanoseconds of game time, which follows the time scale.
    Scaled,
    /// Nanoseconds on the wall clock.
    Real,
}

/// A count that moves only when its phase advances. Integers keep it exact in a long session.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Clock {
    /// The loop in which its alarms ring.
    pub phase: Phase,
    /// What it counts.
    pub unit: Unit,
}

impl Clock {
    pub(crate) const COUNT: usize = 6;

    /// The clock that counts `unit` in `phase`.
    pub const fn new(phase: Phase, unit: Unit) -> Self {
        Self { phase, unit }
    }

    pub(crate) const fn index(self) -> usize {
        self.phase as usize * 3 + self.unit as usize
    }
}

/// The length of one frame, in nanoseconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Step {
    /// In game time.
    pub scaled: u64,
    /// On the wall clock.
    pub real: u64,
}

impl Step {
    /// Rounds up, so that 30 frames of 1/30 s make a whole second rather than just miss it.
    pub fn from_seconds(scaled: f64, real: f64) -> Self {
        Self {
            scaled: (scaled * 1e9).ceil() as u64,
            real: (real * 1e9).ceil() as u64,
        }
    }
}

/// The length of a wait. Negative lengths and NaN give zero, and infinity is never reached.
pub fn nanoseconds(seconds: f64) -> u64 {
    (seconds * 1e9) as u64
}

/// The inverse of [`nanoseconds`].
pub fn seconds(nanoseconds: u64) -> f64 {
    nanoseconds as f64 / 1e9
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_takes_exactly_the_frame_rate() {
        for rate in 1..=1000 {
            let frame = Step::from_seconds(1.0 / rate as f64, 0.0).scaled;
            assert_eq!(nanoseconds(1.0).div_ceil(frame), rate, "at {rate} fps");
        }
    }

    #[test]
    fn odd_lengths_saturate() {
        assert_eq!(nanoseconds(-1.0), 0);
        assert_eq!(nanoseconds(f64::NAN), 0);
        assert_eq!(nanoseconds(f64::INFINITY), u64::MAX);
    }
}
