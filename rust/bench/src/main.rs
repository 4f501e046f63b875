//! `ferrokit-bench ENGINE SCENE THREADS` plays one scene in `ferrokit` or in `box2d`, with no Godot
//! and no drawing. It prints the mean time of a step, the memory of a body and the scene's quality
//! as JSON.

mod box2d;
mod ferrokit;
mod scenes;

use std::error::Error;
use std::time::Instant;

use ferrokit_world::Vec2;

use crate::scenes::Scene;

/// The same as the extension's.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const DELTA: f32 = 1.0 / 60.0;
const TIMED_STEPS: u32 = 180;

/// A scene that is being played.
trait Engine {
    /// Moves each character with this sideways speed and with gravity, and then steps.
    fn step(&mut self, walking_speed: f32);

    /// Where the scene's bodies are, and then its characters.
    fn positions(&self) -> Vec<Vec2>;

    fn awake_count(&self) -> usize;
}

/// The resident memory of the process, where the system tells it.
fn resident_kib() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|it| it.strip_prefix("VmRSS:"))?;
    line.split_whitespace().next()?.parse().ok()
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [engine, scene, threads] = &arguments[..] else {
        return Err("usage: ferrokit-bench ENGINE SCENE THREADS".into());
    };
    let (scene, threads) = (
        Scene::named(scene).ok_or("no such scene")?,
        threads.parse()?,
    );
    let before = resident_kib();
    let mut engine: Box<dyn Engine> = match engine.as_str() {
        "ferrokit" => Box::new(ferrokit::Ferrokit::new(&scene, threads)?),
        "box2d" => Box::new(box2d::Box2d::new(&scene, threads)),
        _ => return Err("no such engine".into()),
    };

    // The characters turn round every second.
    let mut play =
        |steps| (0..steps).for_each(|it| engine.step([120.0, -120.0][it as usize / 60 % 2]));
    play(scene.settling_steps);
    let start = Instant::now();
    play(TIMED_STEPS);
    let milliseconds = (start.elapsed() / TIMED_STEPS).as_secs_f64() * 1000.0;

    let grown = resident_kib().zip(before).map(|(now, before)| now - before);
    let report = serde_json::json!({
        "ms": milliseconds,
        "kib": grown.map(|it| it / scene.bodies.len() as f64),
        "awake": engine.awake_count(),
        "quality": scene.quality(&engine.positions()),
    });
    println!("{report}");
    Ok(())
}
