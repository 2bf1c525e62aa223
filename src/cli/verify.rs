//! `mcpfix verify`

use std::path::PathBuf;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use clap::Args;

use super::options::Format;
use super::provider::{self, Connection, ProviderOptions};
use super::server::{self, ServerOptions};
use crate::config::McpServer;
use crate::error::{Result, Status};
use crate::finding::{Finding, Severity, any_error};
use crate::report::{self, Json};
pub use crate::wire::verify::Expect;
use crate::wire::verify::{self, Check, Checkpoint, Mark, Plan, Step};
use crate::wire::{self, Call, Client, Revision, Settings, Transcript};
use crate::{readback, rules, secrets, term};

/// A command line may build its server before it starts it.
const COMMAND_LINE_PATIENCE: Duration = Duration::from_secs(90);
/// The user must see what a yes allows.
const QUESTION_BYTES: usize = 2000;
const READ_BACK: &str = "The model uses the returned value";

/// Replay a transcript's calls, and check that the server now answers rightly
#[derive(Args)]
#[command(after_help = "Examples:
  mcpfix verify -t calls.jsonl -- python server.py
  mcpfix verify -t calls.jsonl --yes --with-model --server shop

The checkpoints: the tools still list; each result is well formed, with failures flagged and earlier
successes of the same shape; and, with --with-model, the model uses the returned value.")]
pub struct Verify {
    /// The calls to repeat
    #[arg(short, long = "transcript", value_name = "FILE", required = true)]
    transcripts: Vec<PathBuf>,
    /// Also repeat the calls that are not marked read-only, without asking
    #[arg(long)]
    yes: bool,
    /// Send results to the model, and check that it reads them rightly
    #[arg(long)]
    with_model: bool,
    /// Write the new transcript to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t, help = "How to print the result")]
    format: Format,
    #[command(flatten)]
    server: ServerOptions,
    #[command(flatten)]
    provider: ProviderOptions,
}

pub struct Verdict {
    pub passed: bool,
    /// The checkpoints as plain, masked text, to hand back to the model.
    pub report: String,
}

struct Replayed {
    checkpoints: Vec<Checkpoint>,
    findings: Vec<Finding>,
    calls: Vec<Call>,
    /// The frames and the stderr that go with a failure.
    evidence: String,
}

impl Verify {
    pub fn run(self) -> Result<Status> {
        let server = self.server.server(&self.provider.config)?;
        let transcripts = wire::read(&self.transcripts)?;
        let connection = self.with_model.then(|| self.provider.connect()).transpose()?;
        let model = match connection {
            None => None,
            Some(Connection::Ready(client)) => Some(client),
            Some(Connection::NotConfigured(finding)) => {
                return Ok(self.refuse(&[Finding { severity: Severity::Error, ..*finding }]));
            }
            Some(Connection::Misconfigured(findings)) => return Ok(self.refuse(&findings)),
        };
        let settings = Settings { save_to: self.output.clone(), ..self.server.settings(revision(&transcripts)) };
        let replayed = super::block_on(async {
            let mut replayed = Replayed::run(&transcripts, server, settings, Expect::Fixed, self.yes).await?;
            let checks = match &model {
                Some(client) => replayed.read_back(client).await,
                None => vec![Check::new(Mark::Skip, "the model", "it is asked only with --with-model")],
            };
            replayed.checkpoints.push(Checkpoint::new(READ_BACK, checks));
            Ok::<_, crate::error::Error>(replayed)
        })?;
        if self.format == Format::Json {
            let checkpoints =
                secrets::mask(&serde_json::to_string(&replayed.checkpoints).unwrap_or_default()).into_owned();
            let checkpoints: serde_json::Value = serde_json::from_str(&checkpoints).unwrap_or_default();
            let mut report =
                Json::new(&replayed.findings).with("passed", replayed.passed()).with("checkpoints", checkpoints);
            if let Some(usage) = model.as_ref().and_then(|client| client.usage()) {
                report = report.with("usage", usage);
            }
            term::out(&report.render());
        } else {
            term::out(&replayed.text());
            if !replayed.passed() {
                term::note("to hand this back to the model, pipe it into `mcpfix fix --continue`");
            }
        }
        model.iter().for_each(|client| provider::print_usage(client));
        Ok(Status::faulty_if(!replayed.passed()))
    }

    fn refuse(&self, findings: &[Finding]) -> Status {
        term::out(&if self.format == Format::Json { Json::new(findings).render() } else { report::text(findings) });
        Status::faulty_if(any_error(findings))
    }
}

/// Replays the transcripts against the server that `command_line` starts, and prints the checkpoints to stderr.
/// `yes` allows calls that are not marked read-only. Starts its own runtime: call it outside `block_on`.
pub fn replay(transcripts: &[Transcript], command_line: &str, expect: Expect, yes: bool) -> Result<Verdict> {
    let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let server = server::stdio(shell, vec![flag.to_owned(), command_line.to_owned()]);
    let settings = Settings::new(COMMAND_LINE_PATIENCE, revision(transcripts));
    let replayed = super::block_on(Replayed::run(transcripts, server, settings, expect, yes))?;
    let text = replayed.text();
    term::aside(&text);
    Ok(Verdict {
        passed: replayed.passed(),
        report: anstream::adapter::strip_str(&text).to_string() + &replayed.evidence,
    })
}

fn revision(transcripts: &[Transcript]) -> Option<Revision> {
    transcripts.iter().find_map(|transcript| transcript.revision)
}

impl Replayed {
    async fn run(
        before: &[Transcript],
        server: McpServer,
        settings: Settings,
        expect: Expect,
        yes: bool,
    ) -> Result<Self> {
        let mut client = Client::start(server, settings).await?;
        let plan = Plan::new(before, &client);
        plan.notes.iter().for_each(|note| term::note(note));
        let listing = Checkpoint::new("The tools still list", verify::tools(&plan, &client, expect));
        let (mut checks, mut calls) = (Vec::new(), Vec::new());
        for (earlier, step) in &plan.steps {
            let allowed = |tool, arguments| {
                let question = format!(
                    "Repeat {}? It is not marked read-only.",
                    wire::title(tool, Some(arguments), QUESTION_BYTES)
                );
                yes || term::confirm(&question)
            };
            let skip = |why| Check::new(Mark::Skip, earlier.title(), why);
            checks.push(match *step {
                Step::Skip(why) => skip(why),
                _ if !client.is_up() => skip("the server did not start"),
                Step::Repeat { tool, arguments, read_only } if read_only || allowed(tool, arguments) => {
                    let call = client.call(tool, arguments.clone()).await?;
                    let check = verify::answer(earlier, &call, expect);
                    calls.push(call);
                    check
                }
                Step::Repeat { .. } => skip("it is not marked read-only; --yes repeats it"),
            });
        }
        let now = client.finish().await?;
        let findings = rules::judge(&now.observations);
        if listing.status != Mark::Fail {
            checks.extend(verify::other_faults(&plan, &findings, &checks, expect));
            if calls.is_empty() {
                term::warn("no call was repeated, so only the tool list is verified");
            }
        }
        let title = match expect {
            Expect::Fixed => "Each result is well formed",
            Expect::Unchanged => "Each answer is as before",
        };
        Ok(Self {
            checkpoints: vec![listing, Checkpoint::new(title, checks)],
            findings,
            calls,
            evidence: now.excerpt(&[]),
        })
    }

    async fn read_back(&mut self, model: &crate::model::Client) -> Vec<Check> {
        term::note(&format!("sending results to {}", model.host()));
        match readback::checks(model, &self.calls).await {
            Ok(checks) if checks.is_empty() => {
                vec![Check::new(Mark::Skip, "the model", "no call gave a result to read")]
            }
            Ok(checks) => checks,
            Err(failure) => {
                let finding = failure.finding();
                let check = Check::new(Mark::Fail, "the provider", format!("{}\n{}", finding.message, finding.help));
                self.findings.push(finding);
                vec![check]
            }
        }
    }

    fn passed(&self) -> bool {
        self.checkpoints.iter().all(|checkpoint| checkpoint.status != Mark::Fail)
    }

    fn text(&self) -> String {
        let mark = |mark| {
            let (word, colour) = match mark {
                Mark::Pass => ("pass", AnsiColor::Green),
                Mark::Skip => ("skip", AnsiColor::Yellow),
                Mark::Fail => ("FAIL", AnsiColor::Red),
            };
            let style = Style::new().bold().fg_color(Some(colour.into()));
            format!("{style}{word}{style:#}")
        };
        let layout = textwrap::Options::new(report::width()).initial_indent("        ").subsequent_indent("        ");
        let mut text = String::new();
        for (checkpoint, number) in self.checkpoints.iter().zip(1..) {
            text += &format!("{number}. {}: {}\n", checkpoint.title, mark(checkpoint.status));
            for Check { status, subject, detail } in &checkpoint.checks {
                let detail = textwrap::fill(&term::safe(detail), &layout);
                text += &format!("   {} {}\n{detail}\n", mark(*status), term::safe(subject));
            }
        }
        text
    }
}
