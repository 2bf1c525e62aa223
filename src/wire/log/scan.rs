//! Finds the JSON objects in lines of text, joining the lines that one spans.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::{Deserializer, Value};

use super::{loose, prose};
use crate::wire::lines::MAX_FRAME_BYTES;

/// One line, or the lines of one pretty-printed object.
pub struct Passage<'a> {
    pub line: usize,
    pub text: &'a str,
    pub objects: Vec<Object>,
}

pub struct Object {
    pub range: Range<usize>,
    pub value: Value,
}

/// An object that is still open at the end of a line.
struct Open {
    line: usize,
    text: String,
    depth: usize,
    /// What starts the first line and may start the others: `data:` in SSE, `>` in a quotation.
    margin: &'static str,
}

#[derive(Default)]
pub struct Scanner {
    open: Option<Open>,
    /// The first line of the first object that ran past the size limit.
    pub outsized: Option<usize>,
}

impl Scanner {
    pub fn line(&mut self, line: usize, text: &str, each: &mut impl FnMut(Passage)) {
        if let Some(open) = &mut self.open {
            let own = text.strip_prefix(open.margin).unwrap_or(text);
            if open.text.len() + own.len() > MAX_FRAME_BYTES {
                self.outsized.get_or_insert(open.line);
            } else if !starts_anew(own, &open.text) {
                open.text.extend(["\n", own]);
                open.depth = depth_after(own, open.depth);
                if open.depth == 0 {
                    self.close(each);
                }
                return;
            }
            self.close(each);
        }
        let (objects, broken_at) = objects(text);
        match broken_at.map_or(0, |at| depth_after(&text[at..], 0)) {
            0 => each(Passage { line, text, objects }),
            depth => {
                let margin = ["data:", ">"].into_iter().find(|margin| text.starts_with(margin)).unwrap_or_default();
                self.open = Some(Open { line, text: text.to_owned(), depth, margin });
            }
        }
    }

    /// Hands over what is open: as one passage if it reads as data, else line by line.
    pub fn close(&mut self, each: &mut impl FnMut(Passage)) {
        let Some(Open { line, text, .. }) = self.open.take() else { return };
        // A browser puts no-break spaces in the indentation that it copies.
        let text = if text.contains("\n\u{a0}") { Cow::from(text.replace('\u{a0}', " ")) } else { text.into() };
        let (objects, broken_at) = objects(&text);
        let pretty_frame = |at: usize| text[at..].starts_with("{\n") && text.contains("\"jsonrpc\"");
        if broken_at.is_none_or(|at| pretty_frame(at) || loose::find(&text).is_some()) {
            return each(Passage { line, text: &text, objects });
        }
        for (text, line) in text.lines().zip(line..) {
            each(Passage { line, text, objects: self::objects(text).0 });
        }
    }
}

/// Whether `line` is the next record of a log, and not more of the object that `before` leaves open.
fn starts_anew(line: &str, before: &str) -> bool {
    let expects_value =
        || before[before.ceil_char_boundary(before.len().saturating_sub(80))..].trim_end().ends_with(['[', ',', ':']);
    line.starts_with("{\"jsonrpc\"")
        || line.starts_with("{\"mcpfix\"")
        || (line.starts_with('{') && !expects_value())
        || line.starts_with("event:")
        || line.starts_with("data: {")
        || line.starts_with("```")
        || prose::starts_with_time(line)
}

/// The objects that parse, and where the first one that does not starts. Nothing is parsed twice.
fn objects(text: &str) -> (Vec<Object>, Option<usize>) {
    const MAX_BROKEN: usize = 16;
    let (mut objects, mut broken, mut at) = (Vec::new(), Vec::new(), 0);
    while let Some(start) = text[at..].find('{').map(|found| at + found)
        && broken.len() < MAX_BROKEN
    {
        let mut stream = Deserializer::from_str(&text[start..]).into_iter();
        if let Some(Ok(value)) = stream.next() {
            at = start + stream.byte_offset();
            objects.push(Object { range: start..at, value });
        } else {
            broken.push(start);
            // What lies inside a broken object is no record, unless it is a frame that was written over it.
            let Some(next) = text[start + 1..].find("{\"jsonrpc\"") else { break };
            at = start + 1 + next;
        }
    }
    let after_the_last = objects.last().map_or(0, |last| last.range.end);
    (objects, broken.into_iter().find(|&start| start >= after_the_last))
}

/// How many braces are open after `line`.
fn depth_after(line: &str, mut depth: usize) -> usize {
    let mut bytes = line.bytes();
    let mut quote = None;
    while let Some(byte) = bytes.next() {
        match (quote, byte) {
            (Some(_), b'\\') => _ = bytes.next(),
            (Some(open), _) if open == byte => quote = None,
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'{') => depth += 1,
            (None, b'}') => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    depth
}
