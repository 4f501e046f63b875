//! A game's own Rust crate. Its library holds all of Ferrokit and takes the place of the addon's.

mod camera;
mod cipher;
mod fuel;
mod futures;
mod outpost;
mod patrol;

ferrokit::entry_point!(
    components: [fuel::Fuel, outpost::Outpost],
    scripts: [camera::CameraController, fuel::Thruster, patrol::Patrol],
);
