//! Runs files of in-engine tests or benchmarks, each in a Godot of its own, so that a crash or a
//! leak report belongs to one file. `tests/harness/runner.gd` is the other side.

use std::io::{BufRead, BufReader};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fs, thread};

use anyhow::Result;

use crate::library::{self, Library};
use crate::project::{self, Project};
use crate::workspace;

/// Counts of finished tests.
#[derive(Default)]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
}

/// A script and its selected methods.
struct File {
    path: String,
    methods: Vec<String>,
}

/// Runs the `{kind}_*` methods of the `*_{kind}.gd` files whose `path::method` holds `filter`.
///
/// A Godot that prints nothing for `patience` counts as hung.
pub fn run(project: &Project, kind: &str, filter: &str, patience: Duration) -> Result<Tally> {
    let files = discover(project, kind, filter)?;
    let mut tally = Tally::default();
    // The addon's own library comes last, so that it is the one left in place.
    for library in [Library::ExampleGame, Library::Extension] {
        library::place(library)?;
        for file in files.iter().filter(|file| file.library() == library) {
            file.run(project, patience, &mut tally)?;
        }
    }
    Ok(tally)
}

fn discover(project: &Project, kind: &str, filter: &str) -> Result<Vec<File>> {
    let mut files = Vec::new();
    for file in project::files_under(&project.folder)? {
        let path = file
            .strip_prefix(&project.folder)?
            .to_string_lossy()
            .replace('\\', "/");
        if !path.ends_with(&format!("_{kind}.gd")) {
            continue;
        }
        let methods: Vec<String> = fs::read_to_string(&file)?
            .lines()
            .filter_map(|line| Some(line.strip_prefix("func ")?.split_once('(')?.0.to_owned()))
            .filter(|method| method.starts_with(&format!("{kind}_")))
            .filter(|method| format!("{path}::{method}").contains(filter))
            .collect();
        if !methods.is_empty() {
            files.push(File { path, methods });
        }
    }
    Ok(files)
}

impl File {
    fn library(&self) -> Library {
        if self.path.contains("example_game") {
            Library::ExampleGame
        } else {
            Library::Extension
        }
    }

    fn run(&self, project: &Project, patience: Duration, tally: &mut Tally) -> Result<()> {
        let user_data = tempfile::tempdir()?;
        let (reader, writer) = std::io::pipe()?;
        let mut godot = project
            .headless()
            .args(["--script", "res://harness/runner.gd", "--"])
            .arg(format!("res://{}", self.path))
            .args(&self.methods)
            .env("XDG_DATA_HOME", user_data.path())
            .env("APPDATA", user_data.path())
            .env("FERROKIT_ARTIFACTS", workspace::artifacts())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()?;

        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            let mut lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
        });
        let mut transcript = Transcript::new(&self.path, tally);
        let hung = loop {
            match lines.recv_timeout(patience) {
                Ok(line) => transcript.read(line.trim_end()),
                Err(reason) => break reason == RecvTimeoutError::Timeout,
            }
        };
        if hung {
            godot.kill()?;
        }
        let status = godot.wait()?;
        let ending = match (hung, status.success()) {
            (true, _) => Some(format!("Godot hung for {} s", patience.as_secs())),
            (_, false) => Some(format!("Godot ended with {status}")),
            _ => None,
        };
        transcript.finish(&self.methods, ending);
        Ok(())
    }
}

/// Turns one Godot's output into results, and prints them as they come.
struct Transcript<'a> {
    path: &'a str,
    tally: &'a mut Tally,
    ended: usize,
    in_method: bool,
    failures: Vec<String>,
    /// What the running method printed, shown if it fails.
    inside: Vec<String>,
    /// What was printed at start-up and at exit.
    outside: Vec<String>,
}

impl<'a> Transcript<'a> {
    fn new(path: &'a str, tally: &'a mut Tally) -> Self {
        let (failures, inside, outside) = Default::default();
        Self {
            path,
            tally,
            ended: 0,
            in_method: false,
            failures,
            inside,
            outside,
        }
    }

    fn read(&mut self, line: &str) {
        match line.split_once(' ').unwrap_or((line, "")) {
            ("@@start", _) => self.in_method = true,
            ("@@report", text) => println!("{text}"),
            ("@@failure", text) => self.failures.push(text.to_owned()),
            ("@@end", method) => self.end(method),
            _ if self.in_method => self.inside.push(line.to_owned()),
            _ => self.outside.push(line.to_owned()),
        }
    }

    fn end(&mut self, name: &str) {
        if self.failures.is_empty() {
            self.tally.passed += 1;
            println!("ok   {}::{name}", self.path);
        } else {
            self.tally.failed += 1;
            println!("FAIL {}::{name}", self.path);
            self.failures
                .drain(..)
                .for_each(|line| println!("       {line}"));
            self.inside
                .iter()
                .take(60)
                .for_each(|line| println!("     | {line}"));
        }
        self.inside.clear();
        self.in_method = false;
        self.ended += 1;
    }

    fn finish(mut self, methods: &[String], ending: Option<String>) {
        for method in methods.iter().skip(self.ended) {
            self.failures.push("it did not finish".to_owned());
            self.end(method);
        }
        self.failures.extend(ending);
        if self.outside.iter().any(|line| is_complaint(line)) {
            self.failures
                .push("Godot complained outside of any test".to_owned());
        }
        if !self.failures.is_empty() {
            self.inside = std::mem::take(&mut self.outside);
            self.end("(start-up and exit)");
        }
    }
}

/// Whether a line of Godot's output is an error, a warning, a panic or a leak report.
pub fn is_complaint(line: &str) -> bool {
    ["ERROR", "WARNING", "leaked", "panic"]
        .iter()
        .any(|word| line.contains(word))
}
