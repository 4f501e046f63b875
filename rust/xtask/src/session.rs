//! One supervised run of Godot: its output is read line by line, and it is ended when it hangs.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

/// The harness starts its own lines with this.
pub const MARK: &str = "@@";

/// How many lines of a failed run are shown.
const SHOWN_LINES: usize = 60;

/// Runs Godot with an empty `user://`, and gives what went wrong with the process, if anything.
///
/// It counts as hung when `patience` passes with no line from the harness. Other output does not
/// count, since an endless loop may print.
pub fn run(
    mut command: Command,
    patience: Duration,
    mut on_line: impl FnMut(&str),
) -> Result<Option<String>> {
    let user_data = tempfile::tempdir()?;
    let user_data_variable = match std::env::consts::OS {
        "windows" => "APPDATA",
        "macos" => "HOME",
        _ => "XDG_DATA_HOME",
    };
    let (reader, writer) = std::io::pipe()?;
    let mut godot = command
        .env(user_data_variable, user_data.path())
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .spawn()
        .context("could not start Godot")?;
    // The command holds the pipe open, so the output would never end.
    drop(command);

    let (sender, lines) = mpsc::sync_channel(1024);
    thread::spawn(move || {
        let mut lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
        lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
    });
    let mut last_mark = Instant::now();
    while let Some(left) = patience.checked_sub(last_mark.elapsed()) {
        match lines.recv_timeout(left) {
            Ok(line) => {
                if line.starts_with(MARK) {
                    last_mark = Instant::now();
                }
                on_line(line.trim_end());
            }
            Err(RecvTimeoutError::Timeout) => break,
            Err(RecvTimeoutError::Disconnected) => {
                let status = godot.wait()?;
                return Ok((!status.success()).then(|| format!("Godot ended with {status}")));
            }
        }
    }
    godot.kill()?;
    godot.wait()?;
    Ok(Some(format!("Godot hung for {} s", patience.as_secs())))
}

/// Runs a Godot that must exit by itself without a complaint. Gives its output, or fails with it.
pub fn run_cleanly(command: Command, patience: Duration) -> Result<Output> {
    let mut output = Output::default();
    let ending = run(command, patience, |line| output.push(line))?;
    match ending.or(output.has_complaint.then(|| "Godot complained".to_owned())) {
        Some(fault) => anyhow::bail!("{fault}{}", output.quoted()),
        None => Ok(output),
    }
}

/// Debian's release template prints this for each child of any container, with or without Ferrokit.
/// `tests/harness/error_log.gd` passes over it too.
fn is_fault_of_the_template(line: &str) -> bool {
    let signals = ["size_flags_changed", "visibility_changed"];
    let ends_with = |signal| line.ends_with(&format!("Signal: '{signal}', callable: ''."));
    line.starts_with("ERROR: Attempt to disconnect a nonexistent") && signals.iter().any(ends_with)
}

/// What Godot printed, up to a limit.
#[derive(Debug, Default)]
pub struct Output {
    pub lines: Vec<String>,
    /// Whether any line was an error, a warning, a panic or a leak report.
    pub has_complaint: bool,
}

impl Output {
    pub fn push(&mut self, line: &str) {
        if is_fault_of_the_template(line) {
            return;
        }
        // Until the first complaint the newest lines are kept, and from then on the oldest.
        if !self.has_complaint && self.lines.len() == SHOWN_LINES / 2 {
            self.lines.remove(0);
        }
        let complaints = ["ERROR", "WARNING", "leaked", "panic"];
        self.has_complaint |= complaints.iter().any(|word| line.contains(word));
        if self.lines.len() < SHOWN_LINES && !line.is_empty() {
            self.lines.push(line.to_owned());
        }
    }

    /// The lines, each on a new line and indented.
    pub fn quoted(&self) -> String {
        let quote = |line| format!("\n     | {line}");
        self.lines.iter().map(quote).collect()
    }
}
