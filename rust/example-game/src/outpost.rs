//! A component with the kinds of field that the others lack: text, an enum and a resource.

use ferrokit::world::{Asset, Color, ComponentRef, Result, World, component, enumeration};

enumeration! {
    /// Whose side an entity is on.
    pub enum Team {
        /// Nobody's.
        Neutral = "NEUTRAL",
        /// The player's.
        Friend = "FRIEND",
        /// The other one.
        Foe = "FOE",
    }
}

component! {
    /// A place that a team can capture.
    #[class("Outpost")]
    pub struct Outpost {
        /// Who holds it.
        team: Team = Team::Neutral,
        /// What is written over its gate.
        motto: String = String::new(),
        /// The colour of its flag.
        color: Color = Color::WHITE,
        /// The points that it is worth.
        bounty: i64 = 0,
        /// What plays when it is captured.
        #[field(resource("AudioStream"))]
        fanfare: Asset = Asset::NONE,
    }

    impl {
        /// Hands it to a team, and gives the motto that it had.
        fn capture(
            team: Team = Team::Friend,
            motto: String = "Ours!".to_owned(),
            color: Color = Color([0.0, 0.5, 1.0, 1.0])
        ) -> String = capture;
    }
}

fn capture(
    world: &mut World,
    this: ComponentRef,
    team: Team,
    motto: String,
    color: Color,
) -> Result<String> {
    world.edit(this.entity, |outpost: &mut Outpost| {
        (outpost.team, outpost.color) = (team, color);
        std::mem::replace(&mut outpost.motto, motto)
    })
}
