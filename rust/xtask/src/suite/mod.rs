//! Runs in-engine tests and benchmarks, each file in a Godot of its own, so that a crash or a leak
//! report belongs to one file. `tests/harness/session.gd` is the other side.

mod editor;
#[cfg(test)]
mod harness_tests;
mod methods;
pub mod scenes;
mod transcript;

use std::ops::AddAssign;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{fs, thread};

use anyhow::Result;

use crate::engine::Dotnet;
use crate::export::{Export, Preset};
use crate::library::{self, Library};
use crate::project::Project;
use crate::{csharp, session, workspace};
use transcript::Transcript;

const RUNNER: &str = "res://harness/runner.gd";

/// The test project without what only an editor or the .NET engine can run.
pub const EXPORTED: Preset = Preset {
    include: "*.save, *.yaml",
    exclude: "editor/*, csharp/*, addons/ferrokit/editor/*, addons/ferrokit/plugin.gd",
    features: "",
};

/// Counts of finished tests.
#[derive(Default)]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.passed += other.passed;
        self.failed += other.failed;
    }
}

/// The result of one test.
#[derive(Debug)]
pub struct Verdict {
    pub name: String,
    /// Why it failed, and what Godot printed.
    pub failure: Option<String>,
}

impl Tally {
    fn record(&mut self, Verdict { name, failure }: Verdict) {
        // One call prints all of a verdict, so that those of two files never mix.
        if let Some(failure) = failure {
            self.failed += 1;
            println!("FAIL {name}\n       {failure}");
        } else {
            self.passed += 1;
            println!("ok   {name}");
        }
    }
}

/// What one Godot process checks.
pub trait Job: Sync {
    fn library(&self) -> Library;
    /// Puts its library where its Godot looks.
    fn place_library(&self) -> Result<()> {
        library::place(self.library())
    }
    fn run(&self, report: &mut dyn FnMut(Verdict)) -> Result<()>;
}

/// Runs the jobs, `at_once` at a time, and prints each result as it comes. Either all of them are in
/// one export, or none is.
pub fn run_jobs(jobs: &[Box<dyn Job + '_>], at_once: usize) -> Result<Tally> {
    let mut total = Tally::default();
    for library in [Library::ExampleGame, Library::Extension] {
        let jobs: Vec<_> = jobs.iter().filter(|job| job.library() == library).collect();
        if let Some(first) = jobs.first() {
            first.place_library()?;
        }
        let next = AtomicUsize::new(0);
        let work = || {
            let mut tally = Tally::default();
            while let Some(job) = jobs.get(next.fetch_add(1, Ordering::Relaxed)) {
                job.run(&mut |verdict| tally.record(verdict))?;
            }
            anyhow::Ok(tally)
        };
        thread::scope(|scope| {
            let workers: Vec<_> = (0..at_once).map(|_| scope.spawn(work)).collect();
            for worker in workers {
                total += worker.join().expect("a job should not panic")?;
            }
            anyhow::Ok(())
        })?;
    }
    library::place(Library::Extension)?;
    Ok(total)
}

/// What runs a suite.
#[derive(Clone, Copy)]
enum Runner<'a> {
    /// The editor's build, on the project's folder.
    Project,
    Dotnet(&'a Dotnet),
    Export(&'a Export),
}

/// A kind of script: the `{kind}_*` methods of the `*_{kind}.gd` files, or in C# the `{Kind}*`
/// methods of the `*{Kind}.cs` files.
#[derive(Clone, Copy)]
pub struct Suite<'a> {
    kind: &'static str,
    runner: Runner<'a>,
    /// How long one method may take.
    patience: Duration,
}

impl<'a> Suite<'a> {
    pub const TESTS: Self = Self {
        kind: "test",
        runner: Runner::Project,
        patience: Duration::from_secs(180),
    };
    pub const BENCHMARKS: Self = Self {
        kind: "bench",
        runner: Runner::Project,
        patience: Duration::from_secs(900),
    };

    pub fn in_csharp(self, dotnet: &'a Dotnet) -> Self {
        let runner = Runner::Dotnet(dotnet);
        Self { runner, ..self }
    }

    pub fn in_export(self, export: &'a Export) -> Self {
        let runner = Runner::Export(export);
        Self { runner, ..self }
    }

    fn methods_in<'t>(self, path: &str, text: &'t str) -> Vec<&'t str> {
        let can_run = |method: &methods::Method| match self.runner {
            Runner::Export(_) => !method.needs_editor && !path.starts_with(editor::FOLDER),
            _ => true,
        };
        match self.runner {
            Runner::Dotnet(_) => text.lines().filter_map(csharp::method_name).collect(),
            _ => Vec::from_iter(
                methods::of(text)
                    .into_iter()
                    .filter(can_run)
                    .map(|it| it.name),
            ),
        }
    }

    /// One job for each file with a method whose `path::method` holds `filter`.
    pub fn discover(self, project: &'a Project, filter: &str) -> Result<Vec<Box<dyn Job + 'a>>> {
        let kind = self.kind;
        let (prefix, suffix) = if let Runner::Dotnet(_) = self.runner {
            let kind = kind[..1].to_uppercase() + &kind[1..];
            (kind.clone(), format!("{kind}.cs"))
        } else {
            (format!("{kind}_"), format!("_{kind}.gd"))
        };
        let filter = filter.to_lowercase();
        let mut jobs: Vec<Box<dyn Job>> = Vec::new();
        for path in workspace::files_under(&project.folder)? {
            if !path.ends_with(&suffix) {
                continue;
            }
            let text = fs::read_to_string(project.folder.join(&path))?;
            let methods: Vec<String> = (self.methods_in(&path, &text).into_iter())
                .filter(|method| method.starts_with(&prefix))
                .filter(|method| cfg!(target_os = "linux") || !method.ends_with("_on_linux"))
                .filter(|method| {
                    let name = format!("{path}::{method}").to_lowercase();
                    filter.split(',').any(|part| name.contains(part))
                })
                .map(str::to_owned)
                .collect();
            if !methods.is_empty() {
                jobs.push(Box::new(Script {
                    project,
                    path,
                    methods,
                    suite: self,
                }));
            }
        }
        Ok(jobs)
    }
}

/// A script and its selected methods.
struct Script<'a> {
    project: &'a Project,
    path: String,
    methods: Vec<String>,
    suite: Suite<'a>,
}

impl Job for Script<'_> {
    fn library(&self) -> Library {
        Library::for_path(&self.path)
    }

    fn place_library(&self) -> Result<()> {
        match self.suite.runner {
            Runner::Export(export) => export.place(self.library()),
            _ => library::place(self.library()),
        }
    }

    fn run(&self, report: &mut dyn FnMut(Verdict)) -> Result<()> {
        let copy = self.path.starts_with(editor::FOLDER);
        let copy = copy.then(|| editor::Copy::of(self.project)).transpose()?;
        let from_folder = |mut godot: Command| {
            godot.args(["--script", RUNNER]);
            godot
        };
        let mut name = self.path.clone();
        let mut godot = match (&copy, self.suite.runner) {
            (Some(copy), _) => copy.editor(),
            (None, Runner::Project) => from_folder(self.project.headless()),
            (None, Runner::Dotnet(dotnet)) => from_folder(self.project.headless_in(dotnet)),
            (None, Runner::Export(export)) => {
                name.insert_str(0, "export: ");
                let mut game = export.headless();
                game.arg(format!("--start={RUNNER}"));
                game
            }
        };
        godot
            .arg("--")
            .arg(format!("res://{}", self.path))
            .args(&self.methods)
            .env("FERROKIT_ARTIFACTS", workspace::artifacts())
            .env("FERROKIT_CHECKOUT", workspace::root());
        let mut transcript = Transcript::new(&name, report);
        let ending = session::run(godot, self.suite.patience, |line| transcript.read(line))?;
        transcript.finish(&self.methods, ending);
        Ok(())
    }
}
