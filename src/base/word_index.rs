//! Which of many texts have a word.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use memchr::memmem::Finder;
use rustc_hash::FxHashMap;

/// An index costs as much as this many searches. Most packages need far fewer, and the others must stay linear.
const PLAIN_SEARCHES: usize = 200;

#[derive(Default)]
pub struct WordIndex {
    searches: AtomicUsize,
    /// The positions of the texts, for each run of ASCII letters, digits and `_`.
    runs: OnceLock<FxHashMap<Box<[u8]>, Vec<usize>>>,
}

fn runs(text: &str) -> impl Iterator<Item = &[u8]> {
    text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').filter(|run| !run.is_empty())
}

impl WordIndex {
    /// The positions of the texts that have the word, and of some others. `texts` must be the same in each call.
    pub fn find<'t>(&self, word: &str, texts: impl Iterator<Item = &'t str>) -> Vec<usize> {
        let run = runs(word).next().filter(|_| self.searches.fetch_add(1, Ordering::Relaxed) >= PLAIN_SEARCHES);
        let Some(run) = run else {
            let finder = Finder::new(word);
            return texts.enumerate().filter_map(|(at, text)| finder.find(text.as_bytes()).and(Some(at))).collect();
        };
        self.runs.get_or_init(|| index(texts)).get(run).cloned().unwrap_or_default()
    }
}

fn index<'t>(texts: impl Iterator<Item = &'t str>) -> FxHashMap<Box<[u8]>, Vec<usize>> {
    let mut index = FxHashMap::<_, Vec<_>>::default();
    for (position, text) in texts.enumerate() {
        for run in runs(text) {
            let known = index.entry(run).or_default();
            known.extend((known.last() != Some(&position)).then_some(position));
        }
    }
    index.into_iter().map(|(run, positions)| (run.into(), positions)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_with_the_word_is_missed_before_or_after_the_index_is_made() {
        let (index, texts) = (WordIndex::default(), ["load(load)", "save", "", "a\u{a0}load 查询", "$load"]);
        for _ in 0..PLAIN_SEARCHES {
            assert_eq!(index.find("load", texts.into_iter()), [0, 3, 4]);
            assert_eq!(index.find("查询", texts.into_iter()), [3]);
            assert!(index.find("$load", texts.into_iter()).contains(&4));
        }
        assert!(index.runs.get().is_some());
    }
}
