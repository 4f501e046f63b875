//! A number that moves to a target at a steady speed.

#[derive(Debug, Clone, Copy)]
pub(super) struct Ramp {
    value: f64,
    target: f64,
    seconds_left: f64,
}

impl Ramp {
    pub fn at(value: f64) -> Self {
        Self {
            value,
            target: value,
            seconds_left: 0.0,
        }
    }

    pub fn value(&self) -> f64 {
        self.value
    }

    pub fn target(&self) -> f64 {
        self.target
    }

    pub fn seconds_left(&self) -> f64 {
        self.seconds_left
    }

    /// Sets off from the present value, so that turning back makes no jump.
    pub fn head_for(&mut self, target: f64, seconds: f64) {
        (self.target, self.seconds_left) = (target, seconds);
        self.advance(0.0);
    }

    pub fn advance(&mut self, seconds: f64) {
        if seconds >= self.seconds_left {
            *self = Self::at(self.target);
        } else {
            self.value += (self.target - self.value) * seconds / self.seconds_left;
            self.seconds_left -= seconds;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Ramp;

    #[test]
    fn it_arrives_on_time_and_exactly_whatever_the_steps() {
        for steps in 1..200 {
            let mut ramp = Ramp::at(1.0);
            ramp.head_for(0.0, 0.7);
            for step in 1..=steps {
                ramp.advance(0.7 / f64::from(steps));
                assert!((ramp.value() - (1.0 - f64::from(step) / f64::from(steps))).abs() < 1e-9);
            }
            ramp.advance(1e-9);
            assert_eq!(ramp.value(), 0.0);
        }
    }

    #[test]
    fn turning_back_makes_no_jump() {
        let mut ramp = Ramp::at(1.0);
        ramp.head_for(0.0, 2.0);
        ramp.advance(1.0);
        ramp.head_for(1.0, 1.0);
        assert_eq!(ramp.value(), 0.5);
        ramp.advance(0.5);
        assert_eq!(ramp.value(), 0.75);
    }

    #[test]
    fn no_time_means_at_once() {
        let mut ramp = Ramp::at(0.0);
        ramp.head_for(1.0, 0.0);
        assert_eq!(ramp.value(), 1.0);
    }
}
