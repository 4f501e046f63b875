//! Builds, runs and checks the C# code. The test project is also a C# project, whose C# files the
//! standard engine passes over.

#[cfg(test)]
mod example_tests;
#[cfg(test)]
mod harness_tests;
pub mod lint;
mod manual;

use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};

use crate::engine::Dotnet;
use crate::project::Project;
use crate::suite::{Job, Suite};
use crate::workspace;

/// One job for each C# file of the suite that the filter chooses. Compiles them if there are any.
pub fn jobs<'a>(
    dotnet: &'a Dotnet,
    suite: Suite<'a>,
    project: &'a Project,
    filter: &str,
) -> Result<Vec<Box<dyn Job + 'a>>> {
    let jobs = suite.in_csharp(dotnet).discover(project, filter)?;
    if !jobs.is_empty() {
        prepare(dotnet, project)?;
    }
    Ok(jobs)
}

/// Imports a project with the standard editor, and compiles its C#.
pub fn prepare(dotnet: &Dotnet, project: &Project) -> Result<()> {
    project.prepare()?;
    workspace::announce(format_args!("Compiling C# in {}", project.folder.display()));
    build(dotnet, &project.folder, &[])
}

/// Compiles the C# project in `folder`, and fails with the compiler's messages.
fn build(dotnet: &Dotnet, folder: &Path, arguments: &[&str]) -> Result<()> {
    let output = dotnet
        .sdk(folder)
        .args(["build", "-nodeReuse:false", "-verbosity:quiet"])
        .args(arguments)
        .stderr(Stdio::inherit())
        .output()
        .context("could not start dotnet. Install the .NET 8 SDK, and put it on PATH")?;
    let log = String::from_utf8_lossy(&output.stdout);
    // The summary repeats each message.
    let messages = log.split("Build FAILED").next().unwrap_or_default().trim();
    ensure!(output.status.success(), "dotnet build failed:\n{messages}");
    Ok(())
}

/// The name of the public method without parameters that a line declares.
pub fn method_name(line: &str) -> Option<&str> {
    let declaration = line.strip_prefix("    public ")?.split_once("()")?.0;
    let (returns, name) = declaration.rsplit_once(' ')?;
    matches!(returns, "void" | "async Task" | "Task").then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_public_methods_of_the_class_itself_are_named() {
        assert_eq!(method_name("    public void TestA()"), Some("TestA"));
        let line = "    public async Task TestB() => await Frames();";
        assert_eq!(method_name(line), Some("TestB"));
        assert_eq!(method_name("        public void TestNested()"), None);
        assert_eq!(method_name("    public int Tests = Count();"), None);
    }
}
