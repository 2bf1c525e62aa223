//! What `fix` and `ask` are about: the source, the transcripts and the user's words, and the part of them that goes
//! into a prompt.

mod complaints;
mod frames;
pub mod leads;
mod rewritten;
pub mod symptom;

use std::collections::BTreeSet;
use std::hash::Hash;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

pub use self::rewritten::Rewritten;
use crate::base::edit::Changes;
use crate::base::error::{Error, Result};
use crate::base::finding::{Finding, Severity};
use crate::base::outcome::Observation;
use crate::base::selection::Selection;
use crate::base::{origin, secrets};
use crate::rules;
use crate::rules::clients::Clients;
use crate::source::analysis::{self, Analysis, Scope};
use crate::source::{Detail, Slice, Span, Tool, code_of};
use crate::wire::{self, Transcript};
use crate::workflow::conversation::Subject;
use crate::workflow::prompt::{Attachment, Evidence};
use crate::workflow::settings::Settings;

/// Of a counterpart in which no tool is found, this much is shown as it is.
const WHOLE_COUNTERPART_BYTES: usize = 8000;

pub struct Case {
    pub subject: Subject,
    pub scope: Scope,
    /// The source as it is on disk.
    pub source: Analysis,
    pub transcripts: Vec<Transcript>,
    /// Of source and transcripts, for the chosen tools.
    pub findings: Vec<Finding>,
    /// What the transcripts show and the source does not.
    pub wire_faults: Vec<Finding>,
    /// What was not checked. No patch is asked for it.
    pub gaps: Vec<Finding>,
    counterpart: Analysis,
    selection: Selection,
    clients: Clients,
    suspects: OnceLock<Vec<String>>,
}

impl Case {
    pub fn read(subject: Subject, scope: Scope, settings: &Settings) -> Result<Self> {
        let (selection, clients) = (settings.selection()?, settings.clients());
        let analyse = |scope: &Scope| match scope.paths[..] {
            [] => Ok(Analysis::default()),
            _ => analysis::analyse(scope, &Changes::new()),
        };
        let (source, counterpart) = (analyse(&scope)?, analyse(&settings.scope(&subject.like))?);
        if let Some(name) = subject.tools.iter().find(|name| source.tools.iter().all(|tool| tool.name != **name)) {
            return Err(Error::new(format!("there is no tool `{name}`"), "`mcpfix tools PATH` lists the names"));
        }
        secrets::learn_project(source.files.values().chain(counterpart.files.values()));
        let transcripts = if subject.transcripts.is_empty() { Vec::new() } else { wire::read(&subject.transcripts)? };
        let seen: Vec<_> = transcripts.iter().flat_map(|transcript| transcript.observations.clone()).collect();
        let (findings, wire_faults, suspects) = Default::default();
        let mut gaps = rules::judge(&source.gaps);
        gaps.extend(transcripts.iter().flat_map(|transcript| rules::judge(&transcript.gaps)));
        selection.apply(&mut gaps);
        gaps.retain(|gap| gap.severity > Severity::Note);
        let mut case = Self {
            subject,
            scope,
            source,
            transcripts,
            findings,
            wire_faults,
            gaps,
            counterpart,
            selection,
            clients,
            suspects,
        };
        let predicted = &case.source.observations;
        if seen.is_empty() {
            case.findings = case.faults(&case.source);
            return Ok(case);
        }
        let unexplained = seen.iter().filter(|frame| !origin::is_explained(frame, predicted)).cloned().collect();
        case.wire_faults = case.chosen(&origin::moved(predicted, unexplained));
        case.findings = case.chosen(&origin::tie(predicted, seen));
        Ok(case)
    }

    /// All that the user has said.
    pub fn words(&self) -> String {
        let said = [&self.subject.question, &self.subject.symptom, &self.subject.expect];
        said.into_iter().flatten().map(String::as_str).collect::<Vec<_>>().join("\n")
    }

    pub fn notes(&self) -> impl Iterator<Item = &String> {
        self.source.notes.iter().chain(self.transcripts.iter().flat_map(|transcript| &transcript.notes))
    }

    /// The chosen tools' findings in the source as `analysis` has it.
    pub fn faults(&self, analysis: &Analysis) -> Vec<Finding> {
        self.chosen(&analysis.observations)
    }

    fn chosen(&self, seen: &[Observation]) -> Vec<Finding> {
        let mut findings = rules::judge_for(seen, self.clients);
        self.selection.apply(&mut findings);
        findings.retain(|finding| self.wants(finding));
        findings
    }

    /// Whether the symptom's words fit the finding, and name no other tool.
    pub fn is_described(&self, finding: &Finding) -> bool {
        let said = [&self.subject.symptom, &self.subject.expect].into_iter().flatten();
        let suspects = self.suspects();
        said.into_iter().any(|words| symptom::describes(words, finding))
            && (suspects.is_empty()
                || finding.tools.is_empty()
                || finding.tools.iter().any(|tool| suspects.contains(tool)))
    }

    /// The complaints of a symptom that neither the `mended` findings nor a model's `edits` can have answered.
    pub fn open_complaints(&self, mended: &[Finding], edits: Option<&Changes>) -> Vec<String> {
        let Some(said) = self.subject.symptom.as_ref().or(self.subject.expect.as_ref()) else { return Vec::new() };
        // Most clauses of a report are no complaints. Only a model can tell which are.
        if symptom::is_report(said) {
            let rest = "whatever else the report describes, which only a model can read";
            return Vec::from_iter(edits.is_none().then(|| rest.to_owned()));
        }
        let complaints = complaints::of(said, |word| !self.tools_named_in(word).is_empty());
        let rewritten = edits.map(|edits| Rewritten::of(&self.source, edits));
        let is_answered = |complaint: &str| {
            let tools = self.tools_named_in(complaint);
            if let Some(rewritten) = &rewritten {
                let code = code_of(&self.source.files, &tools, &self.source.tools);
                return complaints.len() == 1 || tools.is_empty() || code.iter().any(|span| rewritten.touches(span));
            }
            // With one complaint, `--expect` is about that too.
            let fits = |finding: &&Finding| match complaints.len() {
                1 => self.is_described(finding),
                _ => symptom::describes(complaint, finding),
            };
            let cures: Vec<&Finding> = mended.iter().filter(fits).collect();
            let is_cured =
                |tool: &&Tool| cures.iter().any(|cure| cure.tools.is_empty() || cure.tools.contains(&tool.name));
            !cures.is_empty() && tools.iter().all(is_cured)
        };
        complaints.iter().filter(|complaint| !is_answered(complaint)).map(|&complaint| complaint.to_owned()).collect()
    }

    fn tools_named_in(&self, text: &str) -> Vec<&Tool> {
        let words: BTreeSet<String> = spellings(text).collect();
        self.source.tools.iter().filter(|tool| words.contains(&spelling(&tool.name))).collect()
    }

    /// With a symptom, the patch is about that: what its words describe, and what the transcripts show.
    pub fn is_asked_for(&self, finding: &Finding) -> bool {
        let is_same = |seen: &&Finding| identity(seen) == identity(finding);
        let is_seen =
            || self.findings.iter().filter(is_same).flat_map(|seen| &seen.related).any(|at| at.range.is_none());
        self.subject.symptom.is_none() || self.is_described(finding) || is_seen()
    }

    pub fn has_symptom(&self) -> bool {
        self.subject.symptom.is_some() || self.subject.expect.is_some() || !self.subject.like.is_empty()
    }

    fn wants(&self, finding: &Finding) -> bool {
        let chosen = &self.subject.tools;
        let is_unnamed_frame = finding.tools.is_empty() && span(finding).is_none();
        finding.severity > Severity::Note
            && (chosen.is_empty() || is_unnamed_frame || finding.tools.iter().any(|tool| chosen.contains(tool)))
    }

    /// The tools that the user means: by `--tool`, else by naming them, then by the frames that they quote and by
    /// bad frames. Empty if nothing tells.
    pub(super) fn suspects(&self) -> &[String] {
        self.suspects.get_or_init(|| self.find_suspects())
    }

    fn find_suspects(&self) -> Vec<String> {
        if !self.subject.tools.is_empty() {
            return self.subject.tools.clone();
        }
        let said = self.words();
        let gist: BTreeSet<String> = spellings(symptom::gist(&said)).collect();
        let words: Vec<String> = spellings(&said).collect();
        // In the body of a report, "search" is a plain word unless it is quoted.
        let is_meant = |name: &str| {
            name.contains(|c: char| !c.is_ascii_lowercase())
                || gist.contains(name)
                || ["`{}`", "`{}(", "'{}'", "\"{}\"", "tool {}", "{} tool"]
                    .iter()
                    .any(|it| said.contains(&it.replace("{}", name)))
        };
        let meant_calls = self.transcripts.iter().flat_map(|transcript| frames::meant(&said, transcript));
        let mut in_frames: Vec<&String> = meant_calls.filter_map(|call| call.tool.as_ref()).collect();
        in_frames.extend(self.wire_faults.iter().flat_map(|finding| &finding.tools));
        let rank = |tool: &Tool| {
            let own = spelling(&tool.name);
            let named = words.iter().position(|word| *word == own).filter(|_| is_meant(&tool.name));
            named.or_else(|| Some(words.len() + in_frames.iter().position(|name| **name == tool.name)?))
        };
        let mut ranked: Vec<_> = self.source.tools.iter().filter_map(|tool| Some((rank(tool)?, &tool.name))).collect();
        ranked.sort();
        ranked.into_iter().map(|(_, name)| name.clone()).collect()
    }

    /// The code of the tools that a question is about, none of it to be edited, and all else that is known.
    pub fn background(&self) -> (Slice, Evidence) {
        let (suspects, files) = (self.suspects(), &self.source.files);
        let tools: Vec<&Tool> =
            self.source.tools.iter().filter(|tool| suspects.is_empty() || suspects.contains(&tool.name)).collect();
        let mut spans = code_of(files, &tools, &self.source.tools);
        spans.extend(tools.iter().flat_map(|tool| tool.registration.clone()));
        if tools.is_empty() {
            spans.extend(files.values().map(|file| Span { file: file.path.clone(), range: 0..file.text.len() }));
        }
        let mut findings = self.findings.clone();
        findings.retain(|finding| {
            suspects.is_empty() || finding.tools.is_empty() || finding.tools.iter().any(|tool| suspects.contains(tool))
        });
        (Slice::cut(files, &[], &spans), self.evidence(&findings, &tools, Detail::Full))
    }

    /// All but the code itself, for a prompt about `tools`.
    pub(super) fn evidence(&self, findings: &[Finding], tools: &[&Tool], detail: Detail) -> Evidence {
        let mut evidence = Evidence::new(findings, tools.iter().copied());
        (evidence.symptom, evidence.expect) = (self.subject.symptom.clone(), self.subject.expect.clone());
        evidence.is_report = evidence.symptom.as_deref().is_some_and(symptom::is_report);
        let alike: Vec<&Tool> = self
            .counterpart
            .tools
            .iter()
            .filter(|other| tools.iter().any(|tool| spelling(&tool.name) == spelling(&other.name)))
            .collect();
        let names: Vec<String> = tools.iter().chain(&alike).map(|tool| tool.name.clone()).collect();
        let said = self.words();
        // A tool that is only a guess must not push out the failing frames of another.
        let names = if self.suspects().is_empty() && !said.is_empty() { Vec::new() } else { names };
        for transcript in &self.transcripts {
            let frames =
                Some(transcript.excerpt_with(&names, &frames::meant(&said, transcript), detail == Detail::Lean))
                    .filter(|frames| !frames.trim().is_empty());
            let title = format!("Frames of {}", transcript.path.display());
            evidence.attachments.extend(frames.map(|text| Attachment { title, text }));
        }
        if !self.subject.like.is_empty() {
            let title = "A counterpart that works, perhaps on another SDK (read-only)".to_owned();
            evidence.attachments.push(Attachment { title, text: self.counterpart_code(alike) });
        }
        evidence
    }

    fn counterpart_code<'a>(&'a self, mut tools: Vec<&'a Tool>) -> String {
        let files = &self.counterpart.files;
        if tools.is_empty() {
            tools.extend(&self.counterpart.tools);
        }
        let Some(first) = tools.first() else {
            let whole =
                files.values().map(|file| secrets::mask_code(&file.path, &file.text)).collect::<Vec<_>>().join("\n");
            return whole[..whole.floor_char_boundary(WHOLE_COUNTERPART_BYTES)].to_owned();
        };
        let slice = Slice::cut(files, &code_of(files, &tools, &self.counterpart.tools), &[]);
        let regions = slice.files.iter().flat_map(|file| {
            file.regions().map(|range| secrets::mask_code(&file.source.path, &file.source.text[range]))
        });
        format!(
            "# {}, {} layer\n{}",
            first.target,
            first.layer.name(),
            regions.collect::<String>().replace("\r\n", "\n")
        )
    }
}

/// `getTime`, `get_time` and `get-time` are one name.
fn spelling(name: &str) -> String {
    name.replace(['_', '-'], "").to_lowercase()
}

/// Each word of `text` that could name a tool.
fn spellings(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '-')).map(spelling)
}

/// Where a finding stands, if that is in source.
pub(super) fn span(finding: &Finding) -> Option<Span> {
    finding.at.as_ref().and_then(|at| Some(Span { file: at.file.clone(), range: at.range.clone()? }))
}

/// The findings of `before` that `after` no longer has. Statements that have not changed are paired first.
pub fn mended(before: Vec<Finding>, after: &[Finding]) -> Vec<Finding> {
    let (before, after): (Vec<_>, Vec<_>) = (before.iter().collect(), after.iter().collect());
    let (gone, new) = (without(&before, &after, exact_identity), without(&after, &before, exact_identity));
    without(&gone, &new, identity).into_iter().cloned().collect()
}

/// Each of `others` removes one finding with the same key.
fn without<'f, K: Eq + Hash>(
    all: &[&'f Finding],
    others: &[&'f Finding],
    key: impl Fn(&'f Finding) -> K,
) -> Vec<&'f Finding> {
    let mut left = FxHashMap::<_, usize>::default();
    others.iter().for_each(|finding| *left.entry(key(finding)).or_default() += 1);
    let is_kept = |finding: &&'f Finding| {
        let count = left.entry(key(finding)).or_default();
        count.checked_sub(1).map(|fewer| *count = fewer).is_none()
    };
    all.iter().copied().filter(is_kept).collect()
}

/// What stays the same of a finding while other statements change.
pub(super) fn exact_identity(finding: &Finding) -> impl Eq + Hash {
    (identity(finding), finding.at.as_ref().map(|at| at.digest))
}

/// What stays the same of a finding while other lines change.
pub(super) fn identity(finding: &Finding) -> impl Eq + Hash {
    (finding.rule, &finding.tools, finding.at.as_ref().map(|at| (&at.file, at.code.lines().next().map(str::trim))))
}
