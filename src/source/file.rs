//! One source file.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHasher;
use tree_sitter::{Node, Tree};

use super::lang::semantics::{Model, prefilter};
use super::lang::typescript::tree;
use crate::base::finding::{Columns, Location};
use crate::base::paths;
use crate::base::secrets;
use crate::base::syntax::{Language, PythonAst};
use crate::base::text::LineIndex;
use crate::base::waiver::{self, Waiver, Written};
use crate::machine::ir::Module;

const EXCERPT_LINES: usize = 4;
const DIGESTED_BYTES: usize = 1 << 10;

/// Bytes of a file's text.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: PathBuf,
    pub range: Range<usize>,
}

/// The tree that the analysis reads.
pub enum Syntax {
    Python(PythonAst),
    Java(Tree),
    /// Its tree borrows from an arena, so it is lowered at once.
    TypeScript(Module),
}

#[derive(Debug)]
pub struct SourceFile {
    /// As the user gave it.
    pub path: PathBuf,
    pub language: Language,
    /// No BOM; line ends as in the file.
    pub text: String,
    pub lines: LineIndex,
    pub(super) model: OnceLock<Model>,
    pub(super) nodes: OnceLock<Vec<tree::Node>>,
}

impl SourceFile {
    pub fn new(path: PathBuf, language: Language, text: String) -> Self {
        let (model, nodes) = Default::default();
        Self { path: paths::portable(path), language, lines: LineIndex::new(&text), text, model, nodes }
    }

    pub fn parse(&self) -> Tree {
        let tree = self.language.parse(&self.text);
        if self.language == Language::Java {
            self.learn_java(&tree);
        }
        tree
    }

    pub fn syntax(&self) -> Syntax {
        match self.language {
            Language::Python => Syntax::Python(self.python_ast()),
            Language::Java => Syntax::Java(self.parse()),
            Language::TypeScript => Syntax::TypeScript(super::lang::lower::file(self)),
        }
    }

    /// The place of a finding about the whole file.
    pub fn top(&self) -> Location {
        Location { waiver: Waiver::at_top(&self.text), ..Location::new(&self.path, 1, "") }
    }

    pub fn location(&self, range: Range<usize>) -> Location {
        let line = self.lines.line(range.start);
        let last = self.lines.line(range.end.saturating_sub(1)).clamp(line, line + EXCERPT_LINES - 1);
        let (start, end) = (self.lines.start(line).unwrap_or(0), self.lines.start(last + 1).unwrap_or(self.text.len()));
        let waiver = Waiver::of(&self.text, &range, |at| self.semantics().is_comment(at));
        let columns = Columns::of(&self.text, &range);
        let statement = self.text.as_bytes().get(range.clone()).unwrap_or_default();
        let mut digest = FxHasher::default();
        statement
            .iter()
            .take(DIGESTED_BYTES)
            .filter(|byte| !byte.is_ascii_whitespace())
            .for_each(|byte| byte.hash(&mut digest));
        Location {
            digest: digest.finish(),
            range: Some(range),
            columns,
            waiver,
            ..Location::new(&self.path, line, self.text[start..end].trim_end())
        }
    }

    pub fn code(&self, node: Node) -> &str {
        &self.text[node.byte_range()]
    }

    /// The code of one of the node's fields, or nothing.
    pub fn field(&self, node: Node, name: &str) -> &str {
        node.child_by_field_name(name).map_or("", |child| self.code(child))
    }

    /// Where the line that holds `offset` starts.
    pub fn line_start(&self, offset: usize) -> usize {
        self.lines.start(self.lines.line(offset)).unwrap_or(0)
    }

    /// Where the line after the one that holds `offset` starts.
    pub fn next_line_start(&self, offset: usize) -> usize {
        self.lines.start(self.lines.line(offset) + 1).unwrap_or(self.text.len())
    }

    /// The white space that starts the line that holds `offset`.
    pub fn indent_at(&self, offset: usize) -> &str {
        let line = &self.text[self.line_start(offset)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// Its comments, if any of them may be meant to waive a finding.
    pub fn possible_waivers(&self) -> impl Iterator<Item = Written<'_>> {
        let comments = prefilter(|| waiver::is_mentioned(&self.text)).then(|| self.semantics().comments());
        comments.into_iter().flatten().map(|range| Written {
            line: self.text[range.clone()].lines().next().unwrap_or_default(),
            line_start: self.line_start(range.start),
            at: self.location(range),
        })
    }
}

impl<'a> From<&'a Arc<SourceFile>> for secrets::Script<'a> {
    fn from(file: &'a Arc<SourceFile>) -> Self {
        Self { path: &file.path, language: file.language, text: &file.text }
    }
}
