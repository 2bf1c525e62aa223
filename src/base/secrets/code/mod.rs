//! Finds the secrets of source code on its syntax tree.

mod assembly;
mod callee;
mod java;
mod judge;
mod python;
mod reader;
mod tree;
mod typescript;

use std::ops::Range;

use super::known::Known;
use super::text::{self, Doubt};
use super::{Found, learn};
use crate::base::syntax::Language;
use crate::base::workers;
use tree::{Literal, Tree};

/// What a text's own syntax says. The values that are known from elsewhere come later, as one file may teach another.
pub struct Reading<'a> {
    pub text: &'a str,
    /// The literals that are secret for where they go, or for how they look.
    judged: Vec<Found>,
    literals: Vec<(Literal, Doubt)>,
    /// What is read as free text: the comments, and all of it if it does not parse.
    prose: Vec<(Range<usize>, Doubt)>,
}

impl<'a> Reading<'a> {
    pub fn of(language: Language, text: &'a str) -> Self {
        // Trees are walked by recursion, for which a worker has the stack.
        workers::run(|| {
            let Tree { root, comments, is_whole } = match language {
                Language::Python => python::tree(text),
                Language::Java => java::GRAMMAR.tree(text),
                Language::TypeScript => typescript::GRAMMAR.tree(text),
            };
            let (mut judged, literals) = judge::literals(text, &root);
            judged.extend(text::secrets_of_rows(text).into_iter().filter(|cell| cell.is_sure));
            let comments = comments.into_iter().map(|comment| (comment, Doubt::HideMore));
            let prose = comments.chain((!is_whole).then_some((0..text.len(), Doubt::Hide))).collect();
            Self { text, judged, literals, prose }
        })
    }

    pub fn of_text(text: &'a str) -> Self {
        Self { text, judged: Vec::new(), literals: Vec::new(), prose: vec![(0..text.len(), Doubt::Hide)] }
    }

    pub fn sure_values(&self) -> Vec<String> {
        learn::sure_values(self.text, &self.secrets(&[]))
    }

    /// No secret spans two lines.
    pub fn secrets(&self, known: &[&Known]) -> Vec<Found> {
        let mut found = self.judged.clone();
        for (literal, doubt) in &self.literals {
            let inner = text::secrets_of_literal(&self.text[literal.inside.clone()], *doubt, known);
            found.extend(inner.into_iter().flat_map(|it| literal.without_holes(it.moved(literal.inside.start))));
        }
        for (range, doubt) in &self.prose {
            let inner = text::secrets(&self.text[range.clone()], *doubt, known);
            found.extend(inner.into_iter().map(|secret| secret.moved(range.start)));
        }
        found.extend(text::private_keys(self.text).into_iter().map(Found::sure));
        found.into_iter().flat_map(|secret| self.by_line(secret)).collect()
    }

    fn by_line(&self, secret: Found) -> Vec<Found> {
        let written = &self.text[secret.range.clone()];
        if !written.contains(['\n', '\r']) {
            return vec![Found { quote: String::new(), ..secret }];
        }
        let mut start = secret.range.start;
        let lines = written.split_inclusive(['\n', '\r']).map(|line| {
            let first = start + line.len() - line.trim_start().len();
            start += line.len();
            Found { range: first..first + line.trim().len(), is_sure: secret.is_sure, quote: String::new() }
        });
        lines.filter(|line| !line.range.is_empty()).collect()
    }
}
