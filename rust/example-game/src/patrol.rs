//! A script that is cheap enough for tens of thousands of entities.

use ferrokit::world::{Context, NativeScript, Result, Script, Vec2, component};

component! {
    /// Walks its entity back and forth.
    #[class("Patrol")]
    pub struct Patrol: Script {
        /// Its velocity, which it reverses at each end.
        #[field(unit("px/s"))]
        velocity: Vec2 = Vec2::new(60.0, 0.0),
        /// How long it walks one way.
        #[field(at_least(0.0), unit("s"))]
        duration: f32 = 1.0,
        /// How long it has walked this way.
        #[field(internal())]
        walked: f32 = 0.0,
    }
}

impl NativeScript for Patrol {
    // Inside the loop over all patrols, its fields stay in registers.
    #[inline(always)]
    fn on_update(&mut self, context: &mut Context, delta: f32) -> Result<()> {
        self.walked += delta;
        if self.walked > self.duration {
            (self.velocity, self.walked) = (-self.velocity, 0.0);
        }
        context.edit_transform(|it| it.position += self.velocity * delta)
    }
}
