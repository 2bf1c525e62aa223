//! Reads one package's config files, and turns what they show into observations.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::document::Sheet;
use super::{Correction, Leak, Purpose, Report, Writer, properties, yaml};
use crate::base::edit::Edit;
use crate::base::finding::{Columns, Location};
use crate::base::outcome::gap::Extent;
use crate::base::outcome::{Fact, Observation};
use crate::base::waiver::Waiver;
use crate::source::Span;
use crate::source::project::Projects;

const MAX_CONFIG_BYTES: usize = 1 << 20;

pub struct ConfigFiles<'a> {
    pub(super) projects: &'a Projects<'a>,
    texts: RefCell<BTreeMap<PathBuf, Rc<str>>>,
    report: RefCell<Report>,
}

/// A file is there and cannot be read, so nothing is known of what it sets. The user has been told.
pub(super) struct Unread;

impl<'a> ConfigFiles<'a> {
    pub fn new(projects: &'a Projects<'a>) -> Self {
        Self { projects, texts: RefCell::default(), report: RefCell::default() }
    }

    pub fn into_report(self) -> Report {
        self.report.into_inner()
    }

    pub(super) fn text(&self, path: &Path) -> Result<Option<Rc<str>>, Unread> {
        if let Some(known) = self.texts.borrow().get(path) {
            return Ok(Some(known.clone()));
        }
        let text: Rc<str> = match self.projects.text_of(path) {
            None => return Ok(None),
            Some(Ok(text)) if text.len() <= MAX_CONFIG_BYTES => text.into(),
            Some(Ok(_)) => return Err(self.unread(path, "it is larger than the limit of 1 MiB")),
            Some(Err(error)) => return Err(self.unread(path, format!("{error}; {}", error.next_step))),
        };
        self.texts.borrow_mut().insert(path.to_owned(), text.clone());
        Ok(Some(text))
    }

    /// The documents of a YAML or JSON file, or of a file with a key and a value on each line.
    pub(super) fn sheets(&self, path: &Path) -> Result<Vec<Sheet>, Unread> {
        let Some(text) = self.text(path)? else { return Ok(Vec::new()) };
        sheets(path, &text).map_err(|cause| self.unread(path, cause))
    }

    pub(super) fn xml<'t>(&self, path: &Path, text: &'t str) -> Result<roxmltree::Document<'t>, Unread> {
        parse_xml(text).map_err(|cause| self.unread(path, cause))
    }

    pub(super) fn unread(&self, path: &Path, cause: impl ToString) -> Unread {
        let what = format!("this config file was not checked: {}", cause.to_string());
        let gap = Extent::Part.at(Location::new(path, 1, ""), what, "correct the file, or run `mcpfix capture`");
        self.report.borrow_mut().gaps.push(gap);
        Unread
    }

    /// Reports the leaks of the program that starts at `code`. Those of defaults stand there, as one finding.
    pub(super) fn report(&self, leaks: Vec<Leak>, code: &Location) {
        let (defaults, set): (Vec<_>, Vec<_>) = leaks.into_iter().partition(|leak| leak.at.is_none());
        for group in set.chunks(1).chain(Some(&defaults[..]).filter(|all| !all.is_empty())) {
            let writers: BTreeSet<_> = group.iter().map(|leak| leak.what).collect();
            let (names, remedies): (Vec<_>, Vec<_>) = writers.into_iter().map(Writer::words).unzip();
            let edits: Vec<_> = group.iter().flat_map(|leak| leak.edits.clone()).collect();
            let homes = edits.iter().filter(|(path, _)| self.texts.borrow().contains_key(path)).map(|(path, edit)| {
                self.location(&Span { file: path.clone(), range: edit.range.clone() }).labelled("the settings are here")
            });
            let seen = Observation {
                tools: Vec::new(),
                at: group[0].at.as_ref().map_or_else(|| code.clone(), |span| self.location(span)),
                related: match group[0].at {
                    Some(_) => vec![code.clone().labelled("it applies from here")],
                    None => homes.collect(),
                },
                fact: Fact::StrayByConfig { what: names.join(" and "), remedy: remedies.join(", and ") },
                confidence: group.iter().map(|leak| leak.confidence).fold(group[0].confidence, Ord::max),
                advice: None,
            };
            self.add(seen, code, Purpose::FreesStdout, edits);
        }
    }

    /// `code` is what the config bears on.
    pub(super) fn add(&self, seen: Observation, code: &Location, purpose: Purpose, edits: Vec<(PathBuf, Edit)>) {
        let span = |at: &Location| Span { file: at.file.clone(), range: at.range.clone().unwrap_or_default() };
        let (at, code) = (span(&seen.at), span(code));
        let (mut report, texts) = (self.report.borrow_mut(), self.texts.borrow());
        for path in edits.iter().map(|(path, _)| path).chain([&at.file]) {
            if let Some(text) = texts.get(path) {
                report.config.texts.entry(path.clone()).or_insert_with(|| text.to_string());
            }
        }
        if !edits.is_empty() {
            report.config.corrections.push(Correction { at, code, purpose, edits });
        }
        report.observations.push(seen);
    }

    /// The first line of a span in a file that has been read.
    pub(super) fn location(&self, span: &Span) -> Location {
        let text = self.texts.borrow().get(&span.file).cloned().unwrap_or_default();
        let start = crate::base::text::line_start(&text, span.range.start);
        let line = memchr::memchr_iter(b'\n', &text.as_bytes()[..start]).count() + 1;
        Location {
            range: Some(span.range.clone()),
            columns: Columns::of(&text, &span.range),
            waiver: Waiver::of(&text, &span.range, |_| true),
            ..Location::new(&span.file, line, text[start..].lines().next().unwrap_or_default().trim_end())
        }
    }
}

/// The documents of a YAML or properties file, or why it does not parse.
pub fn sheets(path: &Path, text: &str) -> Result<Vec<Sheet>, String> {
    let documents = match path.extension().and_then(|own| own.to_str()) {
        Some("yml" | "yaml" | "json") => {
            yaml::parse(&without_filters(text))?.into_iter().filter(|document| !document.mappings.is_empty()).collect()
        }
        _ => properties::parse(text),
    };
    let text = Rc::<str>::from(text);
    Ok(documents.into_iter().map(|document| Sheet { path: path.to_owned(), text: text.clone(), document }).collect())
}

/// Logback's files often start with a `DOCTYPE`.
pub(super) fn parse_xml(text: &str) -> Result<roxmltree::Document<'_>, roxmltree::Error> {
    roxmltree::Document::parse_with_options(text, roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() })
}

/// Maven fills in `@name@` before the file is read, and no YAML value may start so. Offsets stay.
pub(super) fn without_filters(text: &str) -> String {
    text.replace(" @", " $")
}
