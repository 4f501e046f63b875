//! Finds the methods of a GDScript test or benchmark in its text.

/// Starts the `##` line with which a file or a method says why it cannot run in an export.
const EDITOR_ONLY: &str = "## Needs the editor's build: ";

pub struct Method<'a> {
    pub name: &'a str,
    pub needs_editor: bool,
}

pub fn of(script: &str) -> Vec<Method<'_>> {
    let is_reason = |line: &str| line.starts_with(EDITOR_ONLY);
    let mut header = script.lines().take_while(|line| !line.is_empty());
    let whole_file = header.any(is_reason);
    let (mut methods, mut has_reason) = (Vec::new(), false);
    for line in script.lines() {
        if let Some((name, _)) = line.strip_prefix("func ").and_then(|it| it.split_once('(')) {
            let needs_editor = whole_file || has_reason;
            methods.push(Method { name, needs_editor });
        }
        has_reason = line.starts_with("##") && (has_reason || is_reason(line));
    }
    methods
}

#[cfg(test)]
mod tests {
    use super::*;

    fn needing_the_editor(script: &str) -> Vec<&str> {
        let methods = of(script).into_iter().filter(|it| it.needs_editor);
        methods.map(|it| it.name).collect()
    }

    #[test]
    fn reason_counts_for_its_method_or_in_the_header_for_all() {
        let reason = "## Needs the editor's build: it counts orphans.\n## More words.\n";
        let methods = format!("\nfunc a():\n\tpass\n\n{reason}func b():\n\tpass\n\nfunc c():\n");
        assert_eq!(needing_the_editor(&format!("extends A\n{methods}")), ["b"]);
        let script = format!("extends A\n{reason}{methods}");
        assert_eq!(needing_the_editor(&script), ["a", "b", "c"]);
        assert!(needing_the_editor("## Needs the editor's build:\nfunc a():").is_empty());
    }
}
