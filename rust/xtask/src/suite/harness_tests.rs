//! Proves in a real Godot that each kind of fault fails a test.

use super::*;

/// A test file's name, the body of its one test, and a text that its failure must hold.
const FAULTS: &[(&str, &str, &str)] = &[
    (
        "check",
        "check_eq(1, 2)",
        "expected 2, got 1 (res://check_test.gd:3)",
    ),
    ("type", "check_eq(1, 1.0)", "expected 1.0, got 1"),
    ("nan", "check_near(NAN, 1.0, 0.1)", "got nan"),
    ("idle", "pass", "it checks nothing"),
    (
        "error",
        "check(true); push_error('oops')",
        "unexpected error: oops",
    ),
    (
        "warning",
        "check(true); push_warning('hm')",
        "unexpected error: hm",
    ),
    ("unclaimed", "check_error('oops')", "expected errors with"),
    (
        "script",
        "check(true); await frames(); var x = null; x.y()",
        "Nonexistent function",
    ),
    ("parse", "check(true) +", "Parse Error"),
    ("leak", "check(true); Node.new()", "leaked"),
    (
        "crash",
        "check(true); OS.kill(OS.get_process_id())",
        "Godot ended with",
    ),
    (
        "quit",
        "check(true); get_tree().quit(); await frames(9)",
        "it did not finish",
    ),
    ("hang", "check(true); await renamed", "Godot hung"),
    (
        "flood",
        "while check(true): print('again'); OS.delay_msec(5)",
        "Godot hung",
    ),
];

const SOUND: &str = "extends TestCase
func test_waits():
\tawait frames(3)
\tcheck_eq(2, 2)
func test_claims_its_error():
\tpush_error('oops')
\tcheck_error('oops')
";

fn failures(jobs: &[Box<dyn Job + '_>]) -> Vec<Option<String>> {
    let mut failures = Vec::new();
    for job in jobs {
        job.run(&mut |verdict| failures.push(verdict.failure))
            .unwrap();
    }
    failures
}

#[test]
#[ignore = "needs Godot"]
fn each_kind_of_fault_fails_and_a_sound_file_passes() {
    let settings = "config_version=5\n[application]\nrun/flush_stdout_on_print=true\n";
    let (project, _guard) =
        Project::temporary(&[("project.godot", settings), ("sound_test.gd", SOUND)]);
    let harness = workspace::root().join("tests/harness");
    for file in workspace::files_under(&harness).unwrap() {
        let copy = project.folder.join("harness").join(&file);
        workspace::copy_file(&harness.join(&file), &copy).unwrap();
    }
    for (name, body, _) in FAULTS {
        let script = format!("extends TestCase\nfunc test_it():\n\t{body}\n");
        fs::write(project.folder.join(format!("{name}_test.gd")), script).unwrap();
    }
    project.import().unwrap();
    let run = |suite: Suite, filter: &str| failures(&suite.discover(&project, filter).unwrap());

    assert_eq!(run(Suite::TESTS, "sound_test"), [None, None]);
    assert_eq!(run(Suite::TESTS, "::test_waits"), [None]);
    for (name, _, expected) in FAULTS {
        let mut suite = Suite::TESTS;
        if expected.contains("hung") {
            suite.patience = Duration::from_secs(3);
        }
        let failures = run(suite, &format!("{name}_test.gd"));
        let found = failures
            .iter()
            .flatten()
            .any(|text| text.contains(expected));
        assert!(found, "{name}: {failures:#?}");
    }
}

#[test]
#[ignore = "needs Godot"]
fn a_scene_fails_on_a_complaint_and_the_demo_without_its_line() {
    let scene = |code: &str| {
        format!(
            "[gd_scene format=3]\n[sub_resource type=\"GDScript\" id=\"1\"]\n\
             script/source = \"extends Node\nfunc _ready(): {code}\"\n\
             [node name=\"Main\" type=\"Node\"]\nscript = SubResource(\"1\")\n"
        )
    };
    let (project, _guard) = Project::temporary(&[
        (
            "project.godot",
            "[application]\nrun/main_scene=\"res://main.tscn\"\n",
        ),
        ("main.tscn", &scene("get_tree().quit()")),
        ("examples/good/good.tscn", &scene("pass")),
        ("examples/loud/loud.tscn", &scene("push_warning('hm')")),
        ("examples/misnamed/other.tscn", &scene("pass")),
    ]);
    let run = |filter| failures(&scenes::discover(&project, filter).unwrap()).remove(0);

    assert_eq!(run("good"), None);
    assert!(run("loud").unwrap().contains("WARNING: hm"));
    assert!(run("misnamed").unwrap().contains("misnamed.tscn"));
    assert!(run("demo").unwrap().contains("printed no line"));
}
