//! Turns the output of `tests/harness/session.gd` into verdicts.

use std::mem::take;

use super::Verdict;
use crate::session::{MARK, Output};

pub struct Transcript<'a> {
    path: &'a str,
    report: &'a mut dyn FnMut(Verdict),
    ended: usize,
    in_method: bool,
    failures: Vec<String>,
    /// What the running method printed, shown if it fails.
    inside: Output,
    /// What was printed at start-up and at exit.
    outside: Output,
}

impl<'a> Transcript<'a> {
    pub fn new(path: &'a str, report: &'a mut dyn FnMut(Verdict)) -> Self {
        Self {
            path,
            report,
            ended: 0,
            in_method: false,
            failures: Vec::new(),
            inside: Output::default(),
            outside: Output::default(),
        }
    }

    pub fn read(&mut self, line: &str) {
        let marked = line.strip_prefix(MARK).unwrap_or_default();
        match marked.split_once(' ').unwrap_or((marked, "")) {
            ("start", _) => self.in_method = true,
            ("report", text) => println!("{text}"),
            ("failure", text) => self.failures.push(text.to_owned()),
            ("end", method) => self.end(method),
            _ if self.in_method => self.inside.push(line),
            _ => self.outside.push(line),
        }
    }

    /// Fails the methods that did not end, and the file if Godot did not start and exit cleanly.
    pub fn finish(mut self, methods: &[String], mut ending: Option<String>) {
        for method in methods.iter().skip(self.ended) {
            if self.in_method {
                self.failures.push("it did not finish".to_owned());
                self.failures.extend(ending.take());
            } else {
                self.failures.push("it did not run".to_owned());
            }
            self.end(method);
        }
        self.failures.extend(ending);
        if self.outside.has_complaint {
            self.failures
                .push("Godot complained outside of any test".to_owned());
        }
        if !self.failures.is_empty() {
            self.inside = take(&mut self.outside);
            self.end("(start-up and exit)");
        }
    }

    fn end(&mut self, method: &str) {
        let (failures, output) = (take(&mut self.failures), take(&mut self.inside));
        (self.report)(Verdict {
            name: format!("{}::{method}", self.path),
            failure: (!failures.is_empty()).then(|| failures.join("\n       ") + &output.quoted()),
        });
        self.in_method = false;
        self.ended += 1;
    }
}
