//! Replaces code that holds other code which is rewritten too.

use std::ops::Range;

use crate::edit::{self, Edit};

pub enum Piece {
    New(String),
    /// Bytes of the old text, with whatever edits lie in them.
    Old(Range<usize>),
}

pub struct Replacement {
    pub range: Range<usize>,
    pub pieces: Vec<Piece>,
}

impl Piece {
    pub fn new(text: impl Into<String>) -> Self {
        Self::New(text.into())
    }

    pub fn width(&self) -> usize {
        match self {
            Self::New(text) => text.len(),
            Self::Old(range) => range.len(),
        }
    }
}

impl Replacement {
    /// Adds itself to `edits`, which hold those of the code inside it. Old code that keeps its place is not touched.
    pub fn splice(self, text: &str, edits: &mut Vec<Edit>) {
        let (mut gaps, mut done, mut pending) = (Vec::new(), self.range.start, String::new());
        for piece in self.pieces {
            match piece {
                Piece::New(new) => pending.push_str(&new),
                Piece::Old(old) if done <= old.start && old.end <= self.range.end => {
                    gaps.push(Edit::replace(done..old.start, std::mem::take(&mut pending)));
                    done = old.end;
                }
                Piece::Old(old) => pending.push_str(&moved(text, old, edits)),
            }
        }
        gaps.push(Edit::replace(done..self.range.end, pending));
        edits.retain(|inner| !gaps.iter().any(|gap| gap.overlaps(inner)));
        edits.extend(gaps.into_iter().filter(|gap| gap.text != text[gap.range.clone()]));
    }
}

fn moved(text: &str, range: Range<usize>, edits: &[Edit]) -> String {
    let whole = Edit::replace(range.clone(), "");
    let inside = edits.iter().filter(|inner| inner.overlaps(&whole) && range.start <= inner.range.start);
    let shifted: Vec<Edit> = inside
        .map(|inner| Edit::replace(inner.range.start - range.start..inner.range.end - range.start, &*inner.text))
        .collect();
    edit::apply(&text[range.clone()], &shifted).unwrap_or_else(|| text[range].to_owned())
}
