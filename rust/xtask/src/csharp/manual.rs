//! Turns the C# examples of a manual page into a file that the compiler can check.
//!
//! An example holds types, members of a `Node2D`, or the statements of an async method of that
//! node. Its first line tells which. The examples of one page see each other's types and members.

const USINGS: [&str; 8] = [
    "System",
    "System.Collections",
    "System.Collections.Generic",
    "System.Text.Json.Serialization",
    "System.Threading",
    "System.Threading.Tasks",
    "Ferrokit",
    "Godot",
];

/// Examples may declare what they never assign, read or await.
const ALLOWED_WARNINGS: &str = "CS0169, CS0219, CS0414, CS0649, CS1998";

/// The compiler's messages name the lines of `page`. `index` keeps the pages' names apart.
pub fn source(index: usize, page: &str, text: &str) -> String {
    let mut source: String = USINGS.map(|name| format!("using {name};\n")).concat();
    source += &format!("#pragma warning disable {ALLOWED_WARNINGS}\nnamespace Page{index};\n");
    let mut lines = (1..).zip(text.lines());
    while let Some((fence, _)) = lines.find(|(_, line)| line.trim() == "```csharp") {
        let code: Vec<&str> = lines
            .by_ref()
            .map(|(_, line)| if is_using(line) { "" } else { line })
            .take_while(|line| line.trim() != "```")
            .collect();
        let (open, close) = surroundings(&code, fence);
        let (first, code) = (fence + 1, code.join("\n"));
        source += &format!("{open}\n#line {first} \"{page}\"\n{code}\n#line default\n{close}\n");
    }
    source
}

fn is_using(line: &str) -> bool {
    let name = line
        .strip_prefix("using ")
        .and_then(|x| x.strip_suffix(';'));
    name.is_some_and(|name| USINGS.contains(&name))
}

fn surroundings(code: &[&str], fence: usize) -> (String, &'static str) {
    const NODE: &str = "public partial class Example : Node2D {";
    let is_lone_attribute = |line: &str| line.starts_with('[') && line.ends_with(']');
    let mut lines = code.iter().map(|line| line.trim());
    let first = lines.find(|x| !(x.is_empty() || x.starts_with("//") || is_lone_attribute(x)));
    let words: Vec<&str> = first.unwrap_or_default().split(' ').take(4).collect();
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
    if has(&["class", "record", "struct", "enum", "interface"]) {
        (String::new(), "")
    } else if has(&["public", "private", "protected"]) {
        (NODE.to_owned(), "}")
    } else {
        (format!("{NODE} async Task Line{fence}() {{"), "} }")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_example_gets_its_surroundings_and_its_line() {
        let page = "```csharp\nusing Godot;\n[Tool]\npublic class A { }\n```\n\
                    ```gdscript\nvar hidden\n```\n\
                    ```csharp\n[Export] public int B;\n```\n\
                    ```csharp\nB = 1;\n```\n";
        let source = source(0, "a.md", page);
        for expected in [
            "Page0;\n\n#line 2 \"a.md\"\n\n[Tool]\npublic class A { }\n",
            "Node2D {\n#line 10 \"a.md\"\n[Export] public int B;\n",
            "Line12() {\n#line 13 \"a.md\"\nB = 1;\n",
        ] {
            assert!(source.contains(expected), "{expected} in {source}");
        }
        assert!(!source.contains("hidden"));
    }
}
