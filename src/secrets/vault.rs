//! Masks that can be taken off again, for code that goes to a model and comes back.

use std::ops::Range;

use super::{find, occurrences, replace};

const PREFIX: &str = "__SECRET_";
/// A shorter secret is hidden only where it is recognised, since it may be an ordinary word elsewhere.
const DISTINCTIVE_LENGTH: usize = 8;

/// Numbers secrets in the order in which it meets them, so the same code gives the same prompt in every run.
#[derive(Debug, Default)]
pub struct Vault {
    secrets: Vec<String>,
}

impl Vault {
    /// Also hides each of `reserved`, and whatever already looks like a placeholder.
    pub fn hide(&mut self, text: &str, reserved: &[&str]) -> String {
        let mut ranges = find(text);
        ranges.extend(placeholders(text).map(|(range, _)| range));
        let met: Vec<&str> = ranges.iter().map(|range| &text[range.clone()]).collect();
        let known = self.secrets.iter().map(String::as_str).chain(met);
        for part in known.filter(|secret| is_distinctive(secret)).chain(reserved.iter().copied()) {
            ranges.extend(occurrences(text, part));
        }
        replace(text, ranges, |secret| self.placeholder(secret)).into_owned()
    }

    /// Masks for good: the usual secrets, and those met in the code.
    pub fn mask(&self, text: &str) -> String {
        let mut ranges = find(text);
        for secret in self.secrets.iter().filter(|secret| is_distinctive(secret)) {
            ranges.extend(occurrences(text, secret));
        }
        replace(text, ranges, |_| super::MASK.to_owned()).into_owned()
    }

    pub fn restore(&self, text: &str) -> String {
        let secret = |placeholder: &str| self.secrets.get(placeholders(placeholder).next()?.1.checked_sub(1)?).cloned();
        let ranges = placeholders(text).map(|(range, _)| range).collect();
        replace(text, ranges, |placeholder| secret(placeholder).unwrap_or_else(|| placeholder.to_owned())).into_owned()
    }

    /// The placeholders in a text, each as often as it occurs.
    pub fn placeholders(text: &str) -> impl Iterator<Item = &str> {
        placeholders(text).map(|(range, _)| &text[range])
    }

    fn placeholder(&mut self, secret: &str) -> String {
        let known = self.secrets.iter().position(|known| known == secret);
        if known.is_none() {
            self.secrets.push(secret.to_owned());
        }
        format!("{PREFIX}{}__", known.map_or(self.secrets.len(), |at| at + 1))
    }
}

fn is_distinctive(secret: &str) -> bool {
    secret.len() >= DISTINCTIVE_LENGTH && !secret.bytes().all(|byte| byte.is_ascii_lowercase())
}

fn placeholders(text: &str) -> impl Iterator<Item = (Range<usize>, usize)> {
    let mut done = 0;
    occurrences(text, PREFIX).filter_map(move |prefix| {
        let digits = text[prefix.end..].bytes().take_while(u8::is_ascii_digit).count();
        let end = prefix.end + digits;
        let number =
            text[prefix.end..end].parse().ok().filter(|_| prefix.start >= done && text[end..].starts_with("__"))?;
        done = end + 2;
        Some((prefix.start..done, number))
    })
}
