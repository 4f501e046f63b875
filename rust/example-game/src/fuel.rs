//! A component of the game's own, and a script that works with it.

use ferrokit::world::{
    ComponentRef, Context, NativeScript, Result, Script, Vec2, World, component,
};

component! {
    /// What a [Thruster] burns.
    #[class("Fuel")]
    pub struct Fuel {
        /// How much is left.
        #[field(at_least(0.0), unit("l"))]
        litres: f32 = 10.0,
    }

    impl {
        /// Takes up to `litres`, and gives how much that was.
        fn draw(litres: f32 = 1.0) -> f32 = draw;
    }
}

fn draw(world: &mut World, this: ComponentRef, litres: f32) -> Result<f32> {
    world.edit(this.entity, |fuel: &mut Fuel| fuel.take(litres))
}

impl Fuel {
    fn take(&mut self, litres: f32) -> f32 {
        let taken = litres.clamp(0.0, self.litres);
        self.litres -= taken;
        taken
    }
}

component! {
    /// Pushes its entity's body for as long as the entity's [Fuel] lasts.
    #[class("Thruster")]
    pub struct Thruster: Script {
        /// The impulse that a litre gives.
        impulse: Vec2 = Vec2::new(0.0, -1000.0),
        /// How fast it burns.
        #[field(unit("l/s"))]
        flow: f32 = 2.0,
    }
}

impl NativeScript for Thruster {
    // A panic, like an error, only disables this one script.
    fn on_create(&mut self, _context: &mut Context) -> Result<()> {
        assert!(self.flow > 0.0, "a thruster needs some flow");
        Ok(())
    }

    fn on_update(&mut self, context: &mut Context, delta: f32) -> Result<()> {
        let burnt = context.edit(|fuel: &mut Fuel| fuel.take(self.flow * delta))?;
        context
            .world
            .apply_central_impulse(context.entity, self.impulse * burnt)
    }
}
