//! Parses a file with oxc, on a stack that is large enough for it.
//!
//! The parser and the walks of its tree recurse with no limit of their own, so the depth is estimated first.

use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;

use crate::source::SourceFile;

/// An open bracket costs the parser as much as this many other tokens.
const BRACKET: usize = 4;
/// A worker has the stack for this many open tokens, wherever the analysis stands.
const USUAL_DEPTH: usize = 1_000;
/// A file with more is not parsed at all.
const MAX_DEPTH: usize = 30_000;
const STACK_BYTES_PER_TOKEN: usize = 8 << 10;

/// For each byte. Every byte of every script is looked up here.
const IS_IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([true; 256], 0u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

/// What `read` makes of the tree and of the place of its first error. `None` if the file nests too deeply.
pub fn parsed<T: Send>(file: &SourceFile, read: impl FnOnce(&Program, Option<usize>) -> T + Send) -> Option<T> {
    let work = || {
        let (arena, kind) = (Allocator::default(), SourceType::from_path(&file.path).unwrap_or(SourceType::ts()));
        let kind = if kind.is_javascript() { kind.with_jsx(true) } else { kind };
        let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
        let parsed = Parser::new(&arena, &file.text, kind).with_options(options).parse();
        let places = parsed.diagnostics.iter().map(|error| error.labels.first().map_or(0, |at| at.offset() as usize));
        read(&parsed.program, places.min())
    };
    match depth(file.text.as_bytes()) {
        0..USUAL_DEPTH => Some(work()),
        depth @ USUAL_DEPTH..MAX_DEPTH => std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(depth * STACK_BYTES_PER_TOKEN);
            thread.spawn_scoped(scope, work).ok()?.join().ok()
        }),
        _ => None,
    }
}

/// The most tokens that are open at once. Prose counts too, so the estimate is rather too high.
fn depth(text: &[u8]) -> usize {
    // `floors` holds the count at which the next item starts, for each open bracket.
    let (mut open, mut most, mut floors, mut at) = (0, 0, Vec::new(), 0);
    let is_in_word = |byte: u8| IS_IN_WORD[usize::from(byte)];
    while let Some(&byte) = text.get(at).filter(|_| most < MAX_DEPTH) {
        at += 1;
        if matches!(byte, b' ' | b'\t' | b'\r') {
            continue;
        }
        let rest = &text[at..];
        let starts_statement = || {
            let next = rest.trim_ascii_start();
            next.first().is_some_and(u8::is_ascii_alphabetic) && !next.starts_with(b"else")
        };
        match byte {
            b'(' | b'[' | b'{' => {
                open += BRACKET;
                floors.push(open);
            }
            b')' | b']' | b'}' => open = floors.pop().map_or(open, |floor| floor + 1 - BRACKET),
            b',' => open = floors.last().copied().unwrap_or(0),
            b';' if !rest.trim_ascii_start().starts_with(b"else") => open = floors.last().copied().unwrap_or(0),
            b'\n'
                if matches!(text[..at - 1].trim_ascii_end().last(), Some(b'}' | b']' | b'"' | b'\'' | b'/'))
                    && starts_statement() =>
            {
                open = floors.last().copied().unwrap_or(0);
            }
            b'\n' => at += rest.len() - rest.trim_ascii_start().len(),
            b'/' if rest.starts_with(b"/") && text[..at - 1].last() != Some(&b':') => {
                at += memchr::memchr(b'\n', rest).unwrap_or(rest.len());
            }
            b'"' | b'\'' => {
                at += memchr::memchr2(byte, b'\n', rest).filter(|end| rest[*end] == byte).map_or(0, |end| end + 1)
            }
            _ => {
                if is_in_word(byte) {
                    at += rest.iter().position(|next| !is_in_word(*next)).unwrap_or(rest.len());
                }
                open += 1;
            }
        }
        most = most.max(open);
    }
    most
}
