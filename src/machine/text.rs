//! Text that is partly known.

use std::rc::Rc;

use super::ir::Name;
use super::value::{Alt, RecordKind, Shape, Site, Val};
use crate::base::outcome::HOLE;

/// The opening of a text is all that gets judged or shown.
const MAX_BYTES: usize = 600;
const MAX_PARTS: usize = 12;
const MAX_JOINED_BYTES: usize = 16 << 10;

#[derive(Debug, Clone, Default)]
pub struct Text {
    pub parts: Vec<Part>,
    /// It quotes a caught exception.
    pub has_cause: bool,
    /// It is not empty, although its parts may no longer show that.
    pub has_words: bool,
    /// It joins one piece per match, and nothing checks that there is one.
    pub may_be_blank: bool,
    /// The call that made it, if it is the JSON of its only part.
    pub serialised_at: Option<Site>,
    /// The call that wrote a part of it with escapes in place of words.
    pub escaped_at: Option<Site>,
    /// The project's boundary knows which value this is the JSON of.
    pub is_traced: bool,
    /// Where it stands, if it is one literal.
    pub site: Option<Site>,
    /// All of it, if it is known in full and too long for `parts`.
    pub whole: Option<Name>,
}

#[derive(Debug, Clone)]
pub enum Part {
    /// May hold `HOLE`s.
    Literal(String),
    /// A value that depends on the path taken.
    Varying(Val),
    Json(Val),
}

impl From<Text> for Val {
    fn from(text: Text) -> Self {
        Shape::Text(Rc::new(text)).into()
    }
}

impl Text {
    pub fn of(literal: &str) -> Self {
        if (1..=MAX_BYTES).contains(&literal.len()) {
            return Self { parts: vec![Part::Literal(literal.to_owned())], ..Self::default() };
        }
        let mut text = Self::default();
        text.push_str(literal);
        text
    }

    pub fn unknown() -> Self {
        Self { parts: vec![Part::Literal(HOLE.into())], ..Self::default() }
    }

    pub fn json(value: Val, call: Site) -> Self {
        Self { serialised_at: Some(call), ..Self::dump(value) }
    }

    /// The value in a form that says what its JSON would, such as YAML.
    pub fn dump(value: Val) -> Self {
        Self { parts: vec![Part::Json(value)], ..Self::default() }
    }

    pub fn joined<'a>(values: impl IntoIterator<Item = &'a Val>) -> Self {
        let (mut text, mut pieces) = (Self::default(), Some(Vec::new()));
        for value in values {
            text.push(value);
            let piece = if let Some(Shape::Text(piece)) = value.only() { piece.in_full() } else { None };
            pieces = pieces.zip(piece).map(|(mut all, piece)| {
                all.push(piece);
                all
            });
        }
        let is_long =
            |all: &Vec<&str>| (MAX_BYTES..MAX_JOINED_BYTES).contains(&all.iter().map(|it| it.len()).sum::<usize>());
        Self { whole: pieces.filter(is_long).map(|all| all.concat().into()), ..text }
    }

    /// A string literal of the source.
    pub fn written(literal: &Name, site: Site) -> Self {
        Self { site: Some(site), whole: (literal.len() > MAX_BYTES).then(|| literal.clone()), ..Self::of(literal) }
    }

    /// The text, if it is known in full, however long it is.
    pub fn in_full(&self) -> Option<&str> {
        self.literal().or(self.whole.as_deref())
    }

    /// Fills the placeholders of a `%s` or `{}` template, in order.
    pub fn filled(template: &Text, mark: char, values: &[Val]) -> Self {
        let Some(template) = template.literal() else { return Self::unknown() };
        let (mut text, mut values, mut pieces) = (Self::default(), values.iter(), template.split(mark));
        text.push_str(pieces.next().unwrap_or_default());
        for piece in pieces {
            let end = piece.find(|c: char| if mark == '{' { c == '}' } else { c.is_ascii_alphabetic() });
            match (piece.starts_with('n') && mark == '%', end) {
                (true, _) => text.push_str("\n"),
                (_, Some(_)) => text.push(values.next().unwrap_or(&super::value::UNKNOWN)),
                _ => {}
            }
            text.push_str(&piece[end.map_or(0, |end| end + 1)..]);
        }
        text
    }

    pub fn literal(&self) -> Option<&str> {
        match &self.parts[..] {
            [] => Some(""),
            [Part::Literal(text)] if !text.contains(HOLE) => Some(text),
            _ => None,
        }
    }

    /// What it is known to start with.
    pub fn prefix(&self) -> &str {
        match self.parts.first() {
            Some(Part::Literal(text)) => text.split(HOLE).next().unwrap_or_default(),
            Some(Part::Json(value)) if value.record().is_some() => "{",
            _ => "",
        }
    }

    pub fn is_empty(&self) -> Option<bool> {
        let shows = |part: &Part| match part {
            Part::Literal(text) => text.chars().any(|c| c != HOLE),
            Part::Varying(_) => false,
            Part::Json(_) => true,
        };
        if self.parts.is_empty() {
            Some(true)
        } else {
            (self.has_words || self.parts.iter().any(shows)).then_some(false)
        }
    }

    pub fn mentions(&self, words: &str) -> bool {
        self.parts.iter().any(|part| matches!(part, Part::Literal(text) if text.contains(words)))
    }

    pub fn values(&self) -> impl Iterator<Item = &Val> {
        self.parts.iter().filter_map(|part| match part {
            Part::Literal(_) => None,
            Part::Varying(value) | Part::Json(value) => Some(value),
        })
    }

    pub fn push_str(&mut self, more: &str) {
        (self.site, self.whole) = (None, None);
        if more.is_empty() {
            return;
        }
        if !matches!(self.parts.last(), Some(Part::Literal(_))) {
            self.parts.push(Part::Literal(String::new()));
        }
        if let Some(Part::Literal(text)) = self.parts.last_mut() {
            let fits = more.floor_char_boundary(MAX_BYTES.saturating_sub(text.len()));
            text.push_str(&more[..fits]);
            if fits < more.len() && !text.ends_with(HOLE) {
                text.push(HOLE);
            }
        }
    }

    pub fn push_hole(&mut self) {
        self.push_str(HOLE.encode_utf8(&mut [0; 4]));
    }

    fn push_part(&mut self, part: Part) {
        if self.parts.len() >= MAX_PARTS { self.push_hole() } else { self.parts.push(part) }
    }

    /// Appends the value as `str()` would show it.
    pub fn push(&mut self, value: &Val) {
        (self.site, self.whole) = (None, None);
        let Val::One(alt) = value else {
            self.has_cause |= value.shapes().any(|shape| matches!(shape, Shape::Cause));
            self.has_words |=
                value.shapes().all(|shape| matches!(shape, Shape::Text(_))) && value.truth() == Some(true);
            let worded = value.shapes().any(|shape| matches!(shape, Shape::Text(_) | Shape::Record(_)));
            // The null of a catch would be shown in place of the data.
            let is_told = worded || value.alts().iter().any(Alt::stands_for_failure);
            return if is_told { self.push_part(Part::Varying(value.clone())) } else { self.push_hole() };
        };
        match &alt.shape {
            Shape::Text(text) => {
                self.has_cause |= text.has_cause;
                self.has_words |= text.has_words;
                self.escaped_at = self.escaped_at.or(text.escaped_at);
                for part in &text.parts {
                    match part {
                        Part::Literal(literal) => self.push_str(literal),
                        other => self.push_part(other.clone()),
                    }
                }
            }
            Shape::Record(record) if record.kind == RecordKind::Map => self.push_part(Part::Json(value.clone())),
            other => {
                self.has_cause |= matches!(other, Shape::Cause);
                self.push_hole();
            }
        }
    }

    /// The text that covers both: what they start with, then anything.
    pub fn merged(&self, other: &Text) -> Text {
        let (mine, theirs) = (self.prefix(), other.prefix());
        let shared: String = mine.chars().zip(theirs.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a).collect();
        let mut text = Self::of(&shared);
        text.has_words = self.is_empty() == Some(false) && other.is_empty() == Some(false);
        text.push_hole();
        text
    }
}

impl Text {
    /// The known rest of a text whose start is not known.
    pub fn known_ending(&self) -> Option<&str> {
        let [.., Part::Literal(last)] = &self.parts[..] else { return None };
        Some(last.trim_start_matches(HOLE)).filter(|rest| !rest.is_empty() && !rest.contains(HOLE))
    }
}
