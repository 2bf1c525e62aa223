//! Words that are escaped on their way to a result, and hand-written stdio in the locale's encoding.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::{Examiner, Run};
use crate::base::finding::Location;
use crate::base::outcome::protocol::{Miscoding, has_foreign_word};
use crate::base::outcome::{Confidence, Fact, Observation};
use crate::machine::Summary;
use crate::machine::value::Shape;
use crate::source::SourceFile;
use crate::source::flow::servers::Calling;

/// From a result down to a text that was joined into a block's.
const MAX_DEPTH: usize = 6;

fn observation(at: Location, tool: Option<&str>, miscoding: Miscoding, what: &str) -> Observation {
    let (tools, fact) = (tool.map(str::to_owned).into_iter().collect(), Fact::Encoding(miscoding, what.to_owned()));
    Observation { tools, at, related: Vec::new(), fact, confidence: Confidence::Sure, advice: None }
}

impl Examiner<'_, '_> {
    pub(super) fn escaped_words(&mut self, run: &Run, summary: &Summary) {
        if !self.machine.host.effects.escapes_words {
            return;
        }
        let calls = RefCell::new(BTreeSet::new());
        let note = |shape: &Shape| {
            if let Shape::Text(text) = shape {
                calls.borrow_mut().extend(text.escaped_at);
            }
            false
        };
        let messages = summary.throws.iter().filter_map(|throw| throw.message.as_ref());
        messages.chain([&summary.returns]).for_each(|value| _ = value.holds(MAX_DEPTH, &note));
        for call in calls.into_inner() {
            let what = "this writes `\\uXXXX` in place of the words that are not ASCII";
            let at = self.machine.host.units.location(call);
            self.report.observations.push(observation(at, run.tool, Miscoding::Escaped, what));
        }
    }

    /// One finding stands for both streams. ASCII is the same in every locale, so the code must show other text.
    pub(super) fn locale_streams(&mut self) {
        let Some(when) = self.machine.host.dialect.streams_follow_locale else { return };
        let units = &self.machine.host.units.all;
        let raw = self.handlers.iter().filter(|(.., known)| known.calling == Calling::Raw);
        let dispatchers: Vec<&SourceFile> = raw.map(|(site, ..)| &*units[site.unit].file).collect();
        if dispatchers.is_empty() || self.report.tools.is_empty() {
            return;
        }
        let files: Vec<&SourceFile> = units.iter().map(|unit| &*unit.file).collect();
        let has_words = files.iter().any(|file| file.semantics().strings_with("").any(|(_, it)| has_foreign_word(it)));
        let takes_text = files.iter().any(|file| file.semantics().has_string("string"));
        let [output, input] = self.machine.host.runtime.streams_in_locale(self.machine, &dispatchers, has_words);
        let read = &format!("{when}this reads requests in the locale's encoding");
        let written = "this writes frames in the locale's encoding";
        let output = output.map(|at| observation(at, None, Miscoding::LocaleOutput, written));
        let input =
            input.filter(|_| has_words && takes_text).map(|at| observation(at, None, Miscoding::LocaleInput, read));
        self.report.observations.extend(output.or(input));
    }
}
