//! Which shaders can be adapted. Godot's tests compare what the adapted ones draw.

use ferrokit_world::shader::{Options, Source};

fn read(code: &str) -> Option<Source> {
    let mut include = |_: &str, name: &str| {
        let code = "#include \"self\"\nvoid fragment() { COLOR = REGION_RECT; }";
        (name == "self").then(|| (name.to_owned(), code.to_owned()))
    };
    Source::read(
        "",
        &format!("shader_type canvas_item;\n{code}"),
        &mut include,
    )
}

#[test]
fn comments_and_longer_names_are_no_uses() {
    let source = read("// NORMAL {\n/* void vertex() { */ uniform float NORMAL_X; // é").unwrap();
    assert!(!source.uses("NORMAL") && source.uses("NORMAL_X"));
}

#[test]
fn included_function_is_adapted_once() {
    let source = read("#include \"self\"\n#include \"self\"").unwrap();
    let code = source.adapt(Options::default());
    assert_eq!(code.matches("COLOR = kit_region;").count(), 1);
}

#[test]
fn shader_that_hides_its_functions_is_left_alone() {
    for code in [
        "#define START void vertex() {\nSTART }",
        "#ifdef A\nvoid fragment() {\n#else\nvoid fragment() {\n#endif\n}",
        "#include \"missing\"",
        "uniform float kit_flash;",
    ] {
        assert_eq!(read(code), None, "{code}");
    }
}
