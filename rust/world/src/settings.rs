//! What holds for a whole world.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::declare::Rules;

/// A world's settings. A snapshot keeps them.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// In px/s². Default: (0, 980).
    pub gravity: Vec2,
    /// The scale of the solver's tolerances and of densities. Default: 100.
    pub pixels_per_meter: f32,
    /// More make stacks and joints stiffer, and cost time in proportion. Default: 4.
    pub solver_iterations: i64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            gravity: Vec2::new(0.0, 980.0),
            pixels_per_meter: 100.0,
            solver_iterations: 4,
        }
    }
}

impl Settings {
    /// Checks that each value is one that a world can run with.
    pub fn check(&self) -> Result<()> {
        Rules::NONE.check("gravity", &self.gravity)?;
        Rules::NONE
            .range(0.1, 1e4)
            .check("pixels_per_meter", &self.pixels_per_meter)?;
        Rules::NONE
            .range(1.0, 64.0)
            .check("solver_iterations", &self.solver_iterations)
    }
}
