//! Runs the demo and each example scene, as tests that fail on any complaint from the engine.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{Job, Suite, Verdict};
use crate::library::Library;
use crate::project::Project;
use crate::{demo, session, workspace};

/// Five seconds of play.
const EXAMPLE_FRAMES: &str = "300";

struct Scene<'a> {
    project: &'a Project,
    name: String,
    /// `None` for the demo.
    example: Option<String>,
}

/// The demo and the `examples/NAME/NAME.tscn` scenes whose test name holds `filter`.
pub fn discover<'a>(project: &'a Project, filter: &str) -> Result<Vec<Box<dyn Job + 'a>>> {
    let files = workspace::files_under(&project.folder)?;
    let examples: BTreeSet<&str> = files
        .iter()
        .filter_map(|file| Some(file.strip_prefix("examples/")?.split_once('/')?.0))
        .collect();
    let examples = examples.iter().map(|name| Scene {
        project,
        name: format!("examples/{name}::runs_cleanly"),
        example: Some(format!("res://examples/{name}/{name}.tscn")),
    });
    let demo = Scene {
        project,
        name: "demo::plays_its_scripted_run".to_owned(),
        example: None,
    };
    Ok(std::iter::once(demo)
        .chain(examples)
        .filter(|scene| scene.name.contains(filter))
        .map(|scene| Box::new(scene) as Box<dyn Job>)
        .collect())
}

impl Job for Scene<'_> {
    fn library(&self) -> Library {
        Library::for_path(&self.name)
    }

    fn run(&self, report: &mut dyn FnMut(Verdict)) -> Result<()> {
        let error = match &self.example {
            Some(scene) => {
                let mut godot = self.project.headless();
                godot.args(["--quit-after", EXAMPLE_FRAMES, scene]);
                session::run_cleanly(godot, Suite::TESTS.patience).err()
            }
            None => demo::play_scripted(self.project).err(),
        };
        report(Verdict {
            name: self.name.clone(),
            failure: error.map(|error| format!("{error:#}")),
        });
        Ok(())
    }
}
