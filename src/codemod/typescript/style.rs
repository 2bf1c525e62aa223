//! How a file writes its code.

use std::path::Path;

use crate::codemod::template::indented_by;
use crate::source::SourceFile;

use super::nodes::Code;

/// So many strings and statements decide.
const SAMPLE: usize = 40;

pub struct Style<'a> {
    has_single_quotes: bool,
    has_semicolons: bool,
    /// One level of indentation.
    pub step: &'a str,
    pub has_types: bool,
}

impl<'a> Style<'a> {
    pub fn around(code: Code<'a>) -> Self {
        let root = Code::root(code.file);
        let most = |kinds: &[&str], holds: fn(&str) -> bool| {
            let sample = root.walk().filter(|it| it.is(kinds)).take(SAMPLE);
            sample.map(|it| if holds(it.text()) { 1 } else { -1 }).sum::<i32>() > 0
        };
        let statements = ["import_statement", "return_statement", "expression_statement", "lexical_declaration"];
        Self {
            has_single_quotes: most(&["string"], |text| text.starts_with('\'')),
            has_semicolons: most(&statements, |text| text.ends_with(';')),
            step: indent_step(code.file),
            has_types: has_types(&code.file.path),
        }
    }

    /// `code` has double quotes, a semicolon after each statement, and four spaces for each level.
    pub fn spell(&self, code: &str) -> String {
        let code = if self.has_single_quotes { code.replace('"', "'") } else { code.to_owned() };
        let code = if self.has_semicolons { code } else { code.replace(";\n", "\n").trim_end_matches(';').to_owned() };
        if code.contains('\n') { indented_by(&code, self.step) } else { code }
    }

    /// What opens a text block, up to its text.
    pub fn block(&self) -> String {
        self.spell(if self.has_types { "{ type: \"text\" as const, text: " } else { "{ type: \"text\", text: " })
    }

    /// What stands before and after the text of a result.
    pub fn result(&self, is_error: bool) -> (String, &'static str) {
        (format!("{{ content: [{}", self.block()), if is_error { " }], isError: true }" } else { " }] }" })
    }
}

pub fn has_types(path: &Path) -> bool {
    path.extension().is_some_and(|end| end.to_string_lossy().to_lowercase().contains("ts"))
}

fn indent_step(file: &SourceFile) -> &str {
    let lines = file.text.lines().filter(|line| !line.trim().is_empty());
    let opens = |line: &str| !line.starts_with([' ', '\t']) && line.trim_end().ends_with(['{', '(', '[']);
    let inner = lines.clone().zip(lines.skip(1)).filter(|(outer, _)| opens(outer));
    inner.map(|(_, line)| &line[..line.len() - line.trim_start().len()]).find(|it| !it.is_empty()).unwrap_or("  ")
}
