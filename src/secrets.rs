//! Keeps keys out of output, prompts and stored files.

use std::borrow::Cow;
use std::sync::{PoisonError, RwLock};

static KNOWN: RwLock<Vec<String>> = RwLock::new(Vec::new());

/// From now on `mask` hides this value, whatever it looks like.
pub fn register(secret: &str) {
    if !secret.trim().is_empty() {
        KNOWN.write().unwrap_or_else(PoisonError::into_inner).push(secret.trim().to_owned());
    }
}

pub fn mask(text: &str) -> Cow<'_, str> {
    let known = KNOWN.read().unwrap_or_else(PoisonError::into_inner);
    known
        .iter()
        .filter(|secret| text.contains(*secret))
        .fold(text.into(), |text, secret| text.replace(secret, "***").into())
}
