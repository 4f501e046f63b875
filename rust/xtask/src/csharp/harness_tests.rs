//! Proves in a real Godot .NET that each kind of fault fails a C# test.

use super::*;

/// A test class's name, the body of its one test, and a text that its failure must hold.
const FAULTS: &[(&str, &str, &str)] = &[
    ("Check", "CheckEq(1, 2);", "expected 2, got 1"),
    (
        "Items",
        "CheckEq(new[] { 1 }, [2]);",
        "expected [2], got [1]",
    ),
    ("Nan", "CheckNear(double.NaN, 1, 0.1);", "got NaN"),
    ("Idle", "", "it checks nothing"),
    ("Error", "Check(true); GD.PushError(1);", "unexpected error"),
    ("Unclaimed", "CheckError(\"oops\");", "expected errors with"),
    ("Throw", "Check(true); int.Parse(\"\");", "FormatException"),
    ("Calm", "CheckThrows<Exception>(() => { });", "no exception"),
    ("Leak", "Check(true); _ = new Node();", "leaked"),
];

#[test]
#[ignore = "needs Godot .NET"]
fn each_kind_of_fault_fails_a_csharp_test_and_a_sound_one_passes() {
    let dotnet = Dotnet::find().unwrap().expect("a Godot .NET");
    let (project, _guard) = Project::temporary(&[]);
    let tests = workspace::root().join("tests");
    for file in workspace::files_under(&tests).unwrap() {
        // The listing of the API needs the addon.
        let is_harness = file.starts_with("harness/") && !file.ends_with("ListApi.cs");
        if is_harness || file.ends_with(".csproj") {
            workspace::copy_file(&tests.join(&file), &project.folder.join(&file)).unwrap();
        }
    }
    let write = |name: &str, text: &str| std::fs::write(project.folder.join(name), text).unwrap();
    let settings = std::fs::read_to_string(tests.join("project.godot")).unwrap();
    let settings = settings.lines().filter(|line| !line.contains("res://"));
    write("project.godot", &Vec::from_iter(settings).join("\n"));
    let sound = ("Sound", "GD.PushError(\"oops\"); CheckError(\"oops\");", "");
    for (name, body, _) in FAULTS.iter().chain([&sound]) {
        let source = format!(
            "using System; using System.Threading.Tasks; using Godot; using Ferrokit.Tests;\n\
             public partial class {name}Test : TestCase {{\n    \
             public async Task TestIt() {{ await Frames(); {body} }} }}"
        );
        write(&format!("{name}Test.cs"), &source);
    }
    project.import().unwrap();
    build(&dotnet, &project.folder, &["-p:NoWarn=CS1591"]).unwrap();

    let failures = |name: &str| {
        let (mut failures, filter) = (Vec::new(), format!("{name}Test.cs"));
        let suite = Suite::TESTS.in_csharp(&dotnet);
        for job in suite.discover(&project, &filter).unwrap() {
            job.run(&mut |it| failures.push(it.failure)).unwrap();
        }
        failures
    };
    assert_eq!(failures("Sound"), [None]);
    for (name, _, expected) in FAULTS {
        let failures = failures(name);
        let found = failures.iter().flatten().any(|it| it.contains(expected));
        assert!(found, "{name}: {failures:#?}");
    }
}
