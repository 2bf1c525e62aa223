//! Findings for a terminal: the code, the way to the tool, and what the client gets.

use annotate_snippets::{Annotation, AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use crate::finding::{Finding, Location, Severity};
use crate::term;

/// A frame can be megabytes on one line.
const EXCERPT_LINE_CHARS: usize = 300;
const EXCERPT_LINES: usize = 4;
const STEPS_SHOWN: usize = 4;

/// Styled text for `term::out` or `term::aside`.
pub fn text(findings: &[Finding]) -> String {
    let width = super::width();
    let renderer = Renderer::styled().term_width(width);
    findings.iter().map(|finding| renderer.render(&[group(finding, width)]) + "\n\n").collect()
}

fn group(finding: &Finding, width: usize) -> Group<'static> {
    let (level, name) = match finding.severity {
        Severity::Error => (Level::ERROR, "error"),
        Severity::Warning => (Level::WARNING, "warning"),
        Severity::Note => (Level::NOTE, "note"),
    };
    let message = wrapped(&finding.message, width, format!("{name}[{}]: ", finding.rule).len());
    let places = || finding.at.iter().chain(&finding.related);
    let gutter = places().map(|at| (at.line + EXCERPT_LINES).to_string().len()).max().unwrap_or(0);
    let details = super::details(finding).into_iter().map(|(label, text)| {
        Level::NOTE.with_name(label).message(wrapped(&text, width, gutter + format!(" = {label}: ").len()))
    });
    Group::with_title(level.secondary_title(message).id(finding.rule))
        .elements(finding.at.iter().map(|at| excerpt(at, AnnotationKind::Primary, EXCERPT_LINES)))
        .elements(steps(finding).map(|step| excerpt(step, AnnotationKind::Context, 1)))
        .elements(details)
}

/// The first steps of the way, and the last, which is the tool.
fn steps(finding: &Finding) -> impl Iterator<Item = &Location> {
    let is_at = |step: &&Location| finding.at.as_ref().is_some_and(|at| (&at.file, at.line) == (&step.file, step.line));
    let mut steps = finding.related.iter().filter(move |step| !is_at(step));
    let tool = steps.next_back();
    steps.take(STEPS_SHOWN - 1).chain(tool)
}

fn wrapped(text: &str, width: usize, taken: usize) -> String {
    // An address or a path stays whole, so that it can be copied.
    let options = textwrap::Options::new(width.saturating_sub(taken).max(20))
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .break_words(!text.is_ascii());
    textwrap::fill(&term::safe(text), options)
}

fn excerpt(at: &Location, kind: AnnotationKind, lines: usize) -> Element<'static> {
    let path = term::safe(&at.file.to_string_lossy());
    let code = term::safe(&at.code);
    let code: Vec<String> =
        code.lines().take(lines).map(|line| line.chars().take(EXCERPT_LINE_CHARS).collect()).collect();
    let Some(first) = code.first().filter(|first| !first.trim().is_empty()) else {
        return Origin::path(path).line(at.line).into();
    };
    let statement = first.len() - first.trim_start().len()..first.trim_end().len();
    let label = Some(term::safe(&at.label)).filter(|label| !label.is_empty());
    let snippet = Snippet::<Annotation>::source(code.join("\n")).path(path).line_start(at.line).fold(false);
    snippet.annotation(kind.span(statement).label(label)).into()
}
