//! Ferrokit's one entry point: `cargo xtask --help`.

mod api;
mod bench;
mod codegen;
mod csharp;
mod demo;
mod engine;
mod export;
mod install;
mod library;
mod lint;
#[cfg(test)]
mod manual;
mod package;
mod project;
mod session;
mod suite;
mod test;
mod workspace;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(
    bin_name = "cargo xtask",
    about = "Builds, tests, measures and installs Ferrokit"
)]
enum Task {
    /// Builds the extension, gets Godot and opens the demo
    Demo(demo::Options),
    /// Builds the addon, copies it into a Godot project and enables it there
    Install(install::Options),
    /// Builds the addon and writes it to dist/ferrokit-VERSION.zip
    Package(package::Options),
    /// Runs the Rust tests and the in-engine tests
    Test(test::Options),
    /// Measures a release export and prints each ratio beside its baseline
    Bench {
        /// Only benchmarks whose file or name holds this text
        filter: Option<String>,
    },
    /// Checks the format and style of all Rust, GDScript and C# code
    Lint {
        /// Only the checks whose name holds this text, such as "clippy" or "C#"
        filter: Option<String>,
    },
    /// Updates the listing of the public API in docs/api
    Api,
    /// Writes the C# classes of the components that are declared in Rust
    Codegen(codegen::Options),
    /// Prints the path of the Godot that the other commands use, and gets one if there is none
    Godot,
    /// Gets an optional tool if the machine has none, and prints its path
    Setup { tool: Tool },
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Tool {
    /// A Godot .NET with its SDK, for the C# tests
    Dotnet,
}

impl Task {
    fn run(self) -> Result<ExitCode> {
        match self {
            Self::Test(options) => return test::run(&options),
            Self::Demo(options) => demo::run(&options)?,
            Self::Install(options) => install::run(&options)?,
            Self::Package(options) => package::run(&options)?,
            Self::Api => api::run()?,
            Self::Bench { filter } => bench::run(filter.as_deref().unwrap_or_default())?,
            Self::Lint { filter } => lint::run(filter.as_deref().unwrap_or_default())?,
            Self::Codegen(options) => codegen::run(&options)?,
            Self::Godot => println!("{}", engine::get()?.display()),
            Self::Setup { tool: Tool::Dotnet } => {
                println!("{}", engine::Dotnet::get()?.godot.display());
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn main() -> ExitCode {
    Task::parse().run().unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
