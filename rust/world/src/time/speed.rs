//! Turns a host's ticks into more or fewer steps.

use crate::Result;
use crate::declare::Rules;

/// Absorbs rounding, so that ten ticks at a scale of 0.1 are one step.
const ALLOWANCE: f64 = 1e-6;

/// How many steps each tick of a host gets, and how far the picture is through them.
///
/// The steps keep their length, so a game plays the same at any scale. A step is taken as soon as
/// any of it is due, and the picture follows by blending.
#[derive(Debug, Clone, Copy)]
pub struct Speed {
    scale: f64,
    /// How far the simulation is ahead of the ticks, as a part of one step.
    lead: f64,
    /// How many steps the picture blends across.
    span: u32,
}

impl Default for Speed {
    fn default() -> Self {
        Self {
            scale: 1.0,
            lead: 0.0,
            span: 1,
        }
    }
}

impl Speed {
    /// How many steps a tick gets on average.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// Takes a scale from 0 to 100.
    pub fn set_scale(&mut self, scale: f64) -> Result<()> {
        Rules::NONE
            .range(0.0, 100.0)
            .check("speed_scale", &(scale as f32))?;
        self.scale = scale;
        Ok(())
    }

    /// Passes a tick, and tells how many steps it gets.
    pub fn tick(&mut self) -> u32 {
        if self.scale.fract() == 0.0 {
            // Otherwise the picture would trail the simulation for good after slow motion.
            self.lead = 0.0;
        }
        let steps = (self.scale - self.lead - ALLOWANCE).ceil().max(0.0);
        self.lead += steps - self.scale;
        if steps > 0.0 {
            self.span = steps as u32;
        }
        steps as u32
    }

    /// Whether the next tick only takes the picture further through the last step.
    pub fn is_between_steps(&self) -> bool {
        self.scale > 0.0 && { *self }.tick() == 0
    }

    /// Whether the picture needs blending even where the host does not blend between its ticks.
    pub fn needs_blending(&self) -> bool {
        self.scale.fract() != 0.0
    }

    /// How far the picture is through the last steps, at `tick_fraction` of the way through a tick.
    pub fn blend_fraction(&self, tick_fraction: f64) -> f32 {
        if !self.needs_blending() {
            return tick_fraction as f32;
        }
        let behind = self.lead + self.scale * (1.0 - tick_fraction);
        (1.0 - behind / f64::from(self.span)).clamp(0.0, 1.0) as f32
    }
}
