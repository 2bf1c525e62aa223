//! `mcpfix check`

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::options::{ClientOptions, SdkOptions, SelectionOptions};
use crate::base::baseline::Baseline;
use crate::base::edit::Changes;
use crate::base::error::{Error, Result, Status};
use crate::base::finding::{Finding, Severity};
use crate::base::origin;
use crate::base::selection::FailOn;
use crate::cli::report::{self, Json, counted};
use crate::cli::term;
use crate::codemod::Codemod;
use crate::rules::{self, RuleId};
use crate::source::analysis::{self, Analysis, Scope};
use crate::source::project::Projects;
use crate::wire;
use crate::workflow::check;
use crate::workflow::settings::{Choices, Settings};

/// Report faults in source, transcripts or both
#[derive(Args)]
#[command(after_help = "Examples:
  mcpfix check
  mcpfix check server.py -t calls.jsonl
  mcpfix check --baseline mcpfix-baseline.json --format github

To accept one finding, put this on its statement or above it (// in Java):
  # mcpfix: ignore[RULE] the reason")]
pub struct Check {
    /// Files or folders of Python, Java and TypeScript source [default: ., unless -t is given]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A capture, a client's log or a server's stdout
    #[arg(short, long = "transcript", value_name = "FILE")]
    transcripts: Vec<PathBuf>,
    #[command(flatten)]
    sdks: SdkOptions,
    #[command(flatten)]
    clients: ClientOptions,
    #[arg(long, value_enum, default_value_t, help = "How to print the findings")]
    format: Format,
    /// Print the counts by rule in place of the findings; JSON gets both
    #[arg(long)]
    statistics: bool,
    /// Say on stderr why each tool was found, and why each return is or is not reported
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    selection: SelectionOptions,
    /// The lowest severity that gives exit status 1 [default: error]
    #[arg(long, value_name = "SEVERITY", value_enum, help_heading = "CI")]
    fail_on: Option<FailOn>,
    /// Accept all current findings, and write them to this file
    #[arg(long, value_name = "FILE", conflicts_with = "baseline", help_heading = "CI")]
    write_baseline: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Concise,
    Json,
    Sarif,
    Github,
}

/// The findings that are not shown.
struct Hidden {
    /// The file of settings, if there is one.
    settings: Option<PathBuf>,
    unselected: usize,
    accepted: usize,
}

impl Check {
    pub fn run(mut self) -> Result<Status> {
        if self.statistics && matches!(self.format, Format::Sarif | Format::Github) {
            return Err(Error::new("this format cannot hold --statistics", "use --format text or json"));
        }
        if self.paths.is_empty() && self.transcripts.is_empty() {
            self.paths.push(".".into());
        }
        let flags = self.selection.added_to(self.clients.added_to(self.sdks.flags()));
        let mut settings = Settings::find(&self.paths, Choices { fail_on: self.fail_on, ..flags })?;
        // A new baseline must also hold what the old one accepts.
        settings.chosen.baseline.take_if(|_| self.write_baseline.is_some());
        let (scope, selection) = (settings.scope(&self.paths), settings.selection()?);
        // The process ends next, which frees it faster.
        let mut seen = ManuallyDrop::new(self.observe(&scope)?);
        let passed_over = settings.passed_over(&seen);
        seen.notes.extend(passed_over);
        let mut findings = check::findings(&seen, &scope, settings.clients());
        let (found, all) = (findings.len(), self.trace.then(|| findings.clone()));
        let mut accepted = selection.apply(&mut findings);
        if let Some(path) = &self.write_baseline {
            Baseline::write(path, &findings)?;
            accepted = std::mem::take(&mut findings).len();
        }
        note_safe_fixes(&mut findings, &seen, &scope);
        all.iter().for_each(|all| term::aside(&report::trace(&seen, all, &findings)));
        seen.notes.iter().for_each(|note| term::note(note));
        let hidden = Hidden { settings: settings.file, unselected: found - findings.len() - accepted, accepted };
        self.print(&findings, &seen, &hidden);
        refuse_lone_file(&self.paths, &findings)?;
        let fail_on = settings.chosen.fail_on.unwrap_or_default();
        Ok(Status::faulty_if(findings.iter().any(|finding| fail_on.is_reached_by(finding))))
    }

    /// The analysis of the source, with what the transcripts show added to it.
    fn observe(&self, scope: &Scope) -> Result<Analysis> {
        let mut seen = match scope.paths[..] {
            [] => Analysis::default(),
            _ => analysis::analyse(scope, &Changes::new())?,
        };
        if !self.transcripts.is_empty() {
            crate::base::secrets::learn_project(seen.files.values());
            let mut frames = Vec::new();
            for transcript in wire::read(&self.transcripts)? {
                frames.extend(transcript.observations);
                seen.gaps.extend(transcript.gaps);
                seen.notes.extend(transcript.notes);
            }
            seen.observations = origin::tie(&seen.observations, frames);
        }
        Ok(seen)
    }

    fn print(&self, findings: &[Finding], seen: &Analysis, hidden: &Hidden) {
        let notes: Vec<_> = seen.notes.iter().map(|note| term::safe(note)).collect();
        match self.format {
            Format::Text | Format::Concise if self.statistics => {
                term::say(&(report::statistics::table(findings) + &self.summary(findings, seen, hidden)));
            }
            Format::Concise => {
                term::out(&report::concise(findings));
                term::aside(&self.summary(findings, seen, hidden));
            }
            Format::Text => term::say(&(report::text(findings) + &self.summary(findings, seen, hidden))),
            Format::Github => term::out(&(report::github(findings) + &self.summary(findings, seen, hidden))),
            Format::Sarif => term::out(&report::sarif(findings, &rules::pages().collect::<Vec<_>>(), &notes)),
            Format::Json => {
                let tools: Vec<_> = seen.tools.iter().map(super::tools::json).collect();
                let mut report =
                    Json::new(findings).with("tools", tools).with("accepted", hidden.accepted).with("notes", notes);
                if let Some(file) = &hidden.settings {
                    report = report.with("settings", file.to_string_lossy()).with("left_out", hidden.unselected);
                }
                if self.statistics {
                    report = report.with("statistics", report::statistics::counts(findings));
                }
                term::out_exact(report.render().as_bytes());
            }
        }
        if let (Format::Text, Some(first)) = (self.format, findings.first().filter(|_| !self.statistics)) {
            let patch = if is_gap(first) { "" } else { "; `mcpfix fix` proposes a patch" };
            term::note(&format!("`mcpfix explain {}` says more{patch}", first.rule));
        }
    }

    fn summary(&self, findings: &[Finding], seen: &Analysis, hidden: &Hidden) -> String {
        let source = (!self.paths.is_empty()).then(|| counted(seen.tools.len(), "tool"));
        let logs = (!self.transcripts.is_empty()).then(|| counted(self.transcripts.len(), "transcript"));
        let checked = source.into_iter().chain(logs).collect::<Vec<_>>().join(" and ");
        let with = hidden.settings.as_ref().map(|file| format!(" with {}", term::line(&file.to_string_lossy())));
        let unselected = (with.is_some() && hidden.unselected > 0).then(|| format!("{} left out", hidden.unselected));
        let accepted = (hidden.accepted > 0).then(|| format!("{} accepted by the baseline", hidden.accepted));
        let hidden = unselected.into_iter().chain(accepted).reduce(|all, more| all + ", " + &more);
        let (with, hidden) =
            (with.unwrap_or_default(), hidden.map(|counts| format!(" ({counts})")).unwrap_or_default());
        let fixable = match findings.iter().filter(|finding| finding.safe_fix == Some(true)).count() {
            0 => String::new(),
            1 => " 1 has a safe fix.".to_owned(),
            count => format!(" {count} have a safe fix."),
        };
        let is_partial = findings.iter().any(|finding| is_gap(finding) && finding.severity > Severity::Note);
        let extent = if is_partial { ", but not everything" } else { "" };
        format!("Checked {checked}{with}{extent}: {}{hidden}.{fixable}\n", report::tally(findings))
    }
}

fn note_safe_fixes(findings: &mut [Finding], seen: &Analysis, scope: &Scope) {
    let unchanged = Changes::new();
    let projects = Projects::new(&scope.sdks, &unchanged);
    // The process ends next, which frees it faster.
    let fixes = ManuallyDrop::new(Codemod::new(seen, &projects)).fixes(findings, false);
    let was_read = |file: &PathBuf| seen.files.contains_key(file) || seen.config.texts.contains_key(file);
    for (finding, fix) in findings.iter_mut().zip(fixes) {
        let in_source = finding.at.as_ref().filter(|at| was_read(&at.file));
        finding.safe_fix = in_source.map(|at| fix.is_some() && !scope.excluded.cover(&at.file));
    }
}

fn is_gap(finding: &Finding) -> bool {
    RuleId::of(finding) == Some(RuleId::NotChecked)
}

/// If the one file that was named does not parse, the job was not done.
pub fn refuse_lone_file(paths: &[PathBuf], findings: &[Finding]) -> Result<()> {
    let [only] = paths else { return Ok(()) };
    let is_own = |finding: &&Finding| finding.at.as_ref().is_some_and(|at| at.file == *only);
    match findings.iter().filter(is_own).find(|finding| is_gap(finding) && finding.severity == Severity::Error) {
        Some(gap) => Err(Error::new(format!("{} could not be fully checked", only.display()), &gap.help)),
        None => Ok(()),
    }
}
