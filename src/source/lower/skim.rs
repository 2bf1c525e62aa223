//! Spares the Python parser what the analysis never reads. Parsing is most of the time of a `check`.
//!
//! A skipped statement is shown to the parser as `0`, at its own offset, so every node keeps its place in the file.

use std::ops::Range;

use memchr::{memchr, memchr3};
use tree_sitter::{Parser, Point, Tree};

use crate::source::Language;

const LOGGERS: &[&str] = &["logger.debug(", "logger.info(", "logger.warning(", "logger.error(", "logger.exception("];

/// A statement or a clause's header, with the lines that continue it.
struct Line {
    /// Where its first physical line starts.
    margin: usize,
    code: Range<usize>,
    /// It is one string, or has no `;`, `:` or `=` outside brackets.
    is_plain: bool,
}

impl Line {
    fn indent(&self) -> usize {
        self.code.start - self.margin
    }
}

pub struct Skimmed {
    pub tree: Tree,
    /// The function bodies that were left out, in order.
    pub bodies: Vec<Range<usize>>,
}

/// Parses `within`, which starts at a line's start, without docstrings, log calls and comment lines; with
/// `skip_bodies`, without the bodies of functions too. Offsets in the tree count from the start of `within`.
pub fn parse(text: &str, within: Range<usize>, skip_bodies: bool) -> Skimmed {
    let text = &text[within];
    let Some(lines) = lines(text.as_bytes()) else {
        return Skimmed { tree: Language::Python.parse(text), bodies: Vec::new() };
    };
    let (mut shown, mut kept, mut bodies) = (text.as_bytes().to_vec(), Vec::<Range<usize>>::new(), Vec::new());
    let mut keep = |range: Range<usize>| match kept.last_mut() {
        Some(last) if last.end == range.start => last.end = range.end,
        _ => kept.push(range),
    };
    let (mut next, mut function_indent) = (0, None);
    while let Some(line) = lines.get(next) {
        let code = &text[line.code.clone()];
        let body = function_indent
            .take()
            .map_or(0, |outer| lines[next..].iter().take_while(|own| own.indent() > outer).count());
        let end = lines[next + body.saturating_sub(1)].code.end;
        let is_idle = line.is_plain
            && ((code.starts_with("\"\"\"") && code.ends_with("\"\"\""))
                || LOGGERS.iter().any(|call| code.starts_with(call)));
        if body > 0 || is_idle {
            bodies.extend((body > 0).then_some(line.margin..end));
            shown[line.code.start] = b'0';
            keep(line.margin..line.code.start + 1);
        } else {
            keep(line.margin..end);
            let opens_function = code.ends_with(':') && (code.starts_with("def ") || code.starts_with("async def "));
            function_indent = (skip_bodies && opens_function).then_some(line.indent());
        }
        if let Some(newline) = memchr(b'\n', &text.as_bytes()[end..]) {
            keep(end + newline..end + newline + 1);
        }
        next += body.max(1);
    }
    Skimmed { tree: parse_ranges(&shown, &kept), bodies }
}

fn parse_ranges(bytes: &[u8], kept: &[Range<usize>]) -> Tree {
    // Rows and columns are never read from this tree, and only have to grow.
    let point = |offset: usize| Point::new(0, offset);
    let range = |kept: &Range<usize>| tree_sitter::Range {
        start_byte: kept.start,
        end_byte: kept.end,
        start_point: point(kept.start),
        end_point: point(kept.end),
    };
    let mut parser = Parser::new();
    parser.set_language(&Language::Python.grammar()).expect("the grammar matches the linked tree-sitter");
    parser.set_included_ranges(&kept.iter().map(range).collect::<Vec<_>>()).expect("the ranges are in order");
    parser.parse(bytes, None).expect("a parser with a language and no deadline gives a tree")
}

/// `None` if quotes or brackets do not match, which is the parser's to sort out.
fn lines(text: &[u8]) -> Option<Vec<Line>> {
    let (mut lines, mut at, mut margin, mut depth) = (Vec::new(), 0, 0, 0_usize);
    let mut open: Option<Line> = None;
    while let Some(&byte) = text.get(at) {
        let start = at;
        at += 1;
        match byte {
            b' ' | b'\t' | b'\r' | b'\x0c' => continue,
            b'#' => {
                at = memchr(b'\n', &text[at..]).map_or(text.len(), |length| at + length);
                continue;
            }
            b'\n' => {
                lines.extend(open.take_if(|_| depth == 0));
                margin = at;
                continue;
            }
            b'\\' => at += memchr(b'\n', &text[at..])? + 1,
            b'"' | b'\'' => at = string_end(text, start)?,
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
            _ => {}
        }
        let line = open.get_or_insert(Line { margin, code: start..at, is_plain: true });
        line.code.end = at;
        line.is_plain &= depth > 0 || !matches!(byte, b';' | b':' | b'=');
    }
    lines.extend(open);
    (depth == 0).then_some(lines)
}

fn string_end(text: &[u8], start: usize) -> Option<usize> {
    let quote = text[start];
    let closing: &[u8] = if text[start..].starts_with(&[quote; 3]) { &[quote; 3] } else { &[quote] };
    let mut at = start + closing.len();
    loop {
        at += memchr3(quote, b'\\', if closing.len() == 1 { b'\n' } else { quote }, text.get(at..)?)?;
        match text[at] {
            b'\\' => at += if text[at + 1..].starts_with(b"\r\n") { 3 } else { 2 },
            b'\n' => return None,
            _ if text[at..].starts_with(closing) => return Some(at + closing.len()),
            _ => at += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: &str = "class A:\n    \"\"\"Doc: \"x\".\"\"\"\n    def f(self,\n  x):  # why\n        # note\n        s = '''\ndef not_one():\n'''\n        return s\n\n    y = 1\n";

    #[test]
    fn a_body_runs_to_its_last_line_whatever_its_strings_hold() {
        for code in [CODE.to_owned(), CODE.replace('\n', "\r\n")] {
            let Skimmed { tree, bodies } = parse(&code, 0..code.len(), true);
            assert!(!tree.root_node().has_error());
            let [body] = &bodies[..] else { panic!("{bodies:?}") };
            assert!(code[body.clone()].starts_with("        s = ") && code[body.clone()].ends_with("return s"));
            let body = parse(&code, body.clone(), false).tree;
            assert!(!body.root_node().has_error() && body.root_node().named_child_count() == 2);
        }
    }

    #[test]
    fn broken_code_goes_to_the_parser_whole() {
        let code = "def f():\n    return 'open\n";
        let Skimmed { tree, bodies } = parse(code, 0..code.len(), true);
        assert!(tree.root_node().has_error() && bodies.is_empty());
    }
}
