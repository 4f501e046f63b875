//! Edits `project.godot` by insertion alone, so that every other byte stays as it was.

use std::ops::Range;

use anyhow::{Context, Result, ensure};

/// The text of a `project.godot`.
pub struct Settings {
    text: String,
    statements: Vec<Range<usize>>,
}

impl Settings {
    pub fn parse(text: String) -> Result<Self> {
        let statements = statements(&text)?;
        Ok(Self { text, statements })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// A value as it is written. The keys before the first section are in the section `""`.
    pub fn get(&self, section: &str, key: &str) -> Option<&str> {
        self.find(section, key).map(|value| &self.text[value])
    }

    /// Adds keys at the start of a section, which is made if there is none.
    pub fn prepend(&mut self, section: &str, entries: &[String]) -> Result<()> {
        if entries.is_empty() {
            return Ok(());
        }
        let newline = if self.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        let lines = entries.join(newline) + newline;
        let is_header = |at: &Range<usize>| header(&self.text[at.clone()]) == Some(section);
        let (at, opening) = match self.statements.iter().position(is_header) {
            Some(index) => (
                self.start_of_keys(self.statements[index].end),
                String::new(),
            ),
            None => (
                self.text.len(),
                format!("{newline}[{section}]{newline}{newline}"),
            ),
        };
        let line_end = if self.text[..at].ends_with('\n') {
            ""
        } else {
            newline
        };
        self.insert(at, &format!("{line_end}{opening}{lines}"))
    }

    /// Adds a string to a list of strings, unless the list holds it.
    pub fn add_to_list(&mut self, section: &str, key: &str, item: &str) -> Result<()> {
        let item = format!("\"{item}\"");
        let Some(range) = self.find(section, key) else {
            return self.prepend(section, &[format!("{key}=PackedStringArray({item})")]);
        };
        let list = &self.text[range.clone()];
        if list.contains(&item) {
            return Ok(());
        }
        ensure!(
            list.starts_with("PackedStringArray") || list.starts_with('['),
            "{section}/{key} is not a list"
        );
        let opening = list.find(['(', '[']).context("a list has no bracket")?;
        match list.rfind('"') {
            Some(last) => self.insert(range.start + last + 1, &format!(", {item}")),
            None => self.insert(range.start + opening + 1, &item),
        }
    }

    /// The place after a header's line, and after the blank line that Godot writes below it.
    fn start_of_keys(&self, header_end: usize) -> usize {
        let mut lines = self.text[header_end..].split_inclusive('\n');
        let rest_of_line = lines.next().map_or(0, str::len);
        let blank = lines.next().filter(|line| line.trim().is_empty());
        header_end + rest_of_line + blank.map_or(0, str::len)
    }

    /// Where the value is. As in Godot, the last of two equal keys counts.
    fn find(&self, section: &str, key: &str) -> Option<Range<usize>> {
        let (mut current, mut found) = ("", None);
        for range in &self.statements {
            let statement = &self.text[range.clone()];
            if let Some(name) = header(statement) {
                current = name;
            } else if let Some((name, value)) = statement.split_once('=')
                && (current, name.trim().trim_matches('"')) == (section, key)
            {
                found = Some(range.end - value.trim_start().len()..range.end);
            }
        }
        found
    }

    fn insert(&mut self, at: usize, text: &str) -> Result<()> {
        self.text.insert_str(at, text);
        self.statements = statements(&self.text)?;
        Ok(())
    }
}

fn header(statement: &str) -> Option<&str> {
    Some(statement.strip_prefix('[')?.strip_suffix(']')?.trim())
}

/// Finds the headers and assignments, without the comments and space around them.
///
/// A string or a bracket can span lines, and what looks like a header inside one is none.
fn statements(text: &str) -> Result<Vec<Range<usize>>> {
    let mut statements = Vec::new();
    let mut current: Option<Range<usize>> = None;
    let (mut depth, mut in_string, mut escaped, mut in_comment) = (0, false, false, false);
    for (at, character) in text.char_indices() {
        in_comment &= character != '\n';
        match character {
            _ if in_comment => continue,
            _ if escaped => escaped = false,
            '\\' if in_string => escaped = true,
            '"' => in_string = !in_string,
            _ if in_string => {}
            ';' => in_comment = true,
            '\n' if depth == 0 => statements.extend(current.take()),
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
        if !(in_comment || character.is_whitespace() || character == '\u{feff}') {
            current.get_or_insert(at..at).end = at + character.len_utf8();
        }
    }
    if let Some(open) = current.as_ref().filter(|_| depth != 0 || in_string) {
        let line = text[..open.start].matches('\n').count() + 1;
        anyhow::bail!("the quotes or brackets from line {line} on do not match");
    }
    statements.extend(current);
    Ok(statements)
}
