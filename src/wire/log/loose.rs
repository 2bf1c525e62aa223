//! Reads a result that is not JSON: as Python, Node or Java prints it, or as a person edited it.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value, json};

const MAX_DEPTH: usize = 64;
const MAX_BYTES: usize = 1 << 20;

pub struct Found {
    pub value: Value,
    /// It has `...` in place of some part.
    pub elided: bool,
}

/// Where Python's or Java's printed form of a result starts. Its text may hold JSON that is no record of the log.
pub fn repr_start(text: &str) -> Option<usize> {
    static START: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"CallToolResult[(\[]|\b_?(meta|content)=[\[N{]").expect("the pattern is valid"));
    text.contains("content=[").then(|| START.find(text)).flatten().map(|found| found.start())
}

/// The first printed result or frame in `text`.
pub fn find(text: &str) -> Option<Found> {
    if text.len() > MAX_BYTES || !(text.contains("content") || text.contains("jsonrpc")) {
        return None;
    }
    let repr = repr_start(text).filter(|_| !text.starts_with('{') && !text.contains("\"jsonrpc\""));
    let rest = &text[repr.or_else(|| text.find('{'))?..];
    if rest.starts_with("CallToolResult[") {
        return Some(Found { value: java_record(rest)?, elided: false });
    }
    let mut parser = Parser { rest, elided: false };
    let value = if rest.starts_with(['{', 'C']) { parser.value(0) } else { parser.members(None, 0) }?;
    Some(Found { value, elided: parser.elided })
}

/// A record's `toString` quotes nothing, so only its text blocks and its flag can be told apart.
fn java_record(text: &str) -> Option<Value> {
    static TEXT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s)^(?:, )?TextContent\[.*?text=(.*?)(?:, meta=null)?\](, TextContent\[|$)")
            .expect("the pattern is valid")
    });
    let (mut blocks, flag) = text.strip_prefix("CallToolResult[content=[")?.rsplit_once("], isError=")?;
    let mut content = Vec::new();
    while !blocks.is_empty() {
        let block = TEXT.captures(blocks)?;
        content.push(json!({"type": "text", "text": block[1]}));
        blocks = &blocks[block.get(2)?.start()..];
    }
    Some(json!({"content": content, "isError": flag.starts_with("true")}))
}

struct Parser<'a> {
    rest: &'a str,
    elided: bool,
}

impl<'a> Parser<'a> {
    /// Passes over white space, commas, comments and ellipses.
    fn skip(&mut self) {
        loop {
            self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() || c == ',');
            if self.rest.starts_with("//") || self.rest.starts_with(['#', '←']) || self.rest.starts_with("<-") {
                self.rest = self.rest.split_once('\n').map_or("", |(_, next)| next);
            } else if self.rest.starts_with("/*") {
                self.rest = self.rest.split_once("*/").map_or("", |(_, next)| next);
            } else if self.rest.starts_with("...") || self.rest.starts_with('…') {
                self.rest = self.rest.trim_start_matches(['.', '…']);
                self.elided = true;
            } else {
                return;
            }
        }
    }

    fn eat(&mut self, sign: char) -> bool {
        self.skip();
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> Option<&'a str> {
        let end = self.rest.find(|c: char| !c.is_alphanumeric() && !"_.+-".contains(c)).unwrap_or(self.rest.len());
        let word;
        (word, self.rest) = self.rest.split_at(end);
        (end > 0).then_some(word)
    }

    fn value(&mut self, depth: usize) -> Option<Value> {
        if depth > MAX_DEPTH {
            return None;
        }
        if self.eat('{') {
            return self.members(Some('}'), depth);
        }
        if self.eat('[') {
            let mut items = Vec::new();
            while !self.eat(']') {
                items.push(self.value(depth + 1)?);
            }
            return Some(items.into());
        }
        if self.rest.starts_with(['"', '\'']) {
            return self.string().map(Value::from);
        }
        Some(match self.word()? {
            "None" | "null" | "undefined" => Value::Null,
            "True" | "true" => true.into(),
            "False" | "false" => false.into(),
            "AnyUrl" if self.eat('(') => self.value(depth + 1).filter(|_| self.eat(')'))?,
            _ if self.eat('(') => self.members(Some(')'), depth)?,
            number => serde_json::from_str(number).ok()?,
        })
    }

    /// `name: value` or `name=value`, up to `end`. With no `end`, as many as there are.
    fn members(&mut self, end: Option<char>, depth: usize) -> Option<Value> {
        let mut members = Map::new();
        while !end.is_some_and(|end| self.eat(end)) {
            let Some((name, value)) = self.member(depth) else {
                return (end.is_none() && members.contains_key("content")).then(|| members.into());
            };
            members.insert(name, value);
        }
        Some(members.into())
    }

    fn member(&mut self, depth: usize) -> Option<(String, Value)> {
        self.skip();
        let name = if self.rest.starts_with(['"', '\'']) { self.string()? } else { self.word()?.to_owned() };
        (self.eat(':') || self.eat('=')).then_some(())?;
        self.skip();
        let left_out = self.elided && self.rest.starts_with('}');
        Some((name, if left_out { Value::Null } else { self.value(depth + 1)? }))
    }

    fn string(&mut self) -> Option<String> {
        let mut chars = self.rest.chars();
        let quote = chars.next()?;
        let mut text = String::new();
        loop {
            text.push(match chars.next()? {
                '\\' => match chars.next()? {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    escape @ ('u' | 'x') => {
                        let digits: String = chars.by_ref().take(if escape == 'u' { 4 } else { 2 }).collect();
                        char::from_u32(u32::from_str_radix(&digits, 16).ok()?).unwrap_or(char::REPLACEMENT_CHARACTER)
                    }
                    other => other,
                },
                end if end == quote => break,
                other => other,
            });
        }
        self.rest = chars.as_str();
        Some(text)
    }
}
