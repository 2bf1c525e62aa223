//! The words and the JSON for what `fix` has done, checked and left.

use serde_json::json;

use crate::base::error::Status;
use crate::base::finding::{Finding, any_error};
use crate::base::process;
use crate::cli::options::Format;
use crate::cli::report::{self, Json};
use crate::cli::{patching, proposing, term, tools};
use crate::workflow::fix::{Account, BuiltIn, Coverage, Outcome, Why};
use crate::workflow::patching::Delivery;

const NAMED_TESTS: usize = 6;

pub fn say_what_is_done_and_left(account: &Account, format: Format) {
    if let Some(built_in) = account.built_in.as_ref().filter(|own| own.is_written()) {
        term::aside(&format!("{}\n\n", built_in.summary()));
        list(
            format,
            if account.was_asked { "built-in fixes are used instead of the model for" } else { "built-in fixes cover" },
            &built_in.share_of(&account.mended),
        );
        list_reasons(
            format,
            "these fixes are unsafe, so read them:",
            built_in.hazards.iter().map(|(finding, why)| (finding, *why)),
        );
    }
    let left = |why| account.remaining.iter().filter(move |left| left.why == why);
    let list_left = |lead, why| list(format, lead, &left(why).map(|left| left.finding.clone()).collect::<Vec<_>>());
    list_left("you declined the fix for", Why::Declined);
    list_left(
        if account.was_asked { "no patch passed the guard for" } else { "there is no built-in fix for" },
        Why::NoFix,
    );
    let with_fix = left(Why::OnlyUnsafeFix).filter_map(|left| Some((&left.finding, left.hazard?)));
    list_reasons(format, "only --unsafe-fixes or a model writes a fix for these:", with_fix);
    list_left("as unrelated to the symptom, the patch leaves", Why::Aside);
    list_left("in the transcripts, no patched line explains", Why::Unexplained);
    if account.has_patch && account.remaining.iter().any(|left| !matches!(left.why, Why::Declined | Why::Unexplained)) {
        term::note("the line numbers of what is left refer to the patched files");
    }
    if account.is_unmet && account.has_symptom {
        term::note("nothing has addressed the symptom");
    }
    if !account.open_complaints.is_empty() {
        term::note_list("nothing has addressed this part of the symptom:", &account.open_complaints);
    }
    if account.was_asked && !account.has_patch {
        term::note("the model gave no acceptable patch; say more with --symptom, or try another --model");
    } else if !account.was_asked && account.needs_model() {
        term::note("what is left needs a model: set up a provider, or use --show-prompt and --reply");
    } else if !account.has_patch && account.remaining.is_empty() && !any_error(&account.gaps) {
        term::note("nothing to fix; if a tool still answers wrongly, describe that with --symptom");
    }
    if any_error(&account.gaps) {
        term::note("what was not checked may contain more faults; `mcpfix explain not-checked` says what to do");
    }
}

pub fn close(outcome: &Outcome, format: Format) {
    let Outcome { patch, delivery, account, status, .. } = outcome;
    if !patch.is_empty() && delivery.failure.is_none() {
        say_what_was_checked(account, delivery);
    }
    if format == Format::Json {
        term::out(&as_json(outcome).render());
    }
    // The checkpoints above need not show why the exit status is 1.
    if *status == Status::Faulty && delivery.has_test {
        term::failure(&match delivery {
            Delivery { failure: Some(_), .. } => "the patch failed its test, so the files are as they were".to_owned(),
            Delivery { applied: false, .. } => "there is no patch, so nothing was applied or tested".to_owned(),
            _ if account.left().is_empty() => "the patch is applied, but leaves some of the symptom".to_owned(),
            _ => format!("the patch is applied, but leaves {}, as listed above it", report::tally(&account.left())),
        });
    }
}

fn say_what_was_checked(account: &Account, &Delivery { built, replayed, .. }: &Delivery) {
    term::note(match (built, replayed) {
        (true, true) => "checked: the patched code was read, passed --build, and answered the replayed calls",
        (true, false) => "checked: the patched code was read, and passed --build; no call was replayed",
        (false, true) => {
            "checked: the patched code was read, and answered the replayed calls; it was not built or tested"
        }
        (false, false) => "checked: the patched code was read; it was not built or tested, and no call was replayed",
    });
    let Coverage { tests, command } = &account.coverage;
    if built || tests.is_empty() {
        return;
    }
    let mut names: Vec<String> = tests.iter().take(NAMED_TESTS).map(|test| test.display().to_string()).collect();
    names.extend(
        (tests.len() > NAMED_TESTS).then(|| format!("and {}", report::counted(tests.len() - NAMED_TESTS, "other"))),
    );
    let how = command.as_deref().map_or_else(String::new, |command| match process::quoted(command) {
        Some(word) => format!("; --apply --build {word} runs them"),
        None => format!("; `{command}` runs them"),
    });
    term::note_list(&format!("these tests reach a patched function{how}:"), &names);
}

fn as_json(Outcome { case, said, origins, patch, delivery, account, .. }: &Outcome) -> Json {
    let place = |(finding, reason): (&Finding, &str), is_written: bool| {
        let at = finding.at.as_ref();
        json!({"file": at.map(|at| &at.file), "line": at.map(|at| at.line), "rule": finding.rule, "reason": reason, "written": is_written})
    };
    let written =
        account.built_in.iter().flat_map(|own| &own.hazards).map(|(finding, why)| place((finding, why), true));
    let unwritten = account.remaining.iter().filter_map(|left| Some(place((&left.finding, left.hazard?), false)));
    let json = Json::new(&[&case.findings[..], &case.gaps, &said.failures].concat())
        .with("tools", case.source.tools.iter().map(tools::json).collect::<Vec<_>>())
        .with("remaining", account.left())
        .with("summary", account.built_in.as_ref().filter(|own| own.is_written()).map(BuiltIn::summary))
        .with("unsafe_fixes", written.chain(unwritten).collect::<Vec<_>>())
        .with("checked", json!({"read": account.has_patch, "built": delivery.built, "replayed": delivery.replayed}))
        .with("tests", json!({"files": account.coverage.tests, "command": account.coverage.command}))
        .with("proposed_by", origins)
        .with("behaviour_changes", &said.behaviour_changes);
    patching::describe(proposing::describe(json, said), patch, delivery)
}

fn list(format: Format, lead: &str, findings: &[Finding]) {
    if !findings.is_empty() {
        format.list(&format!("{lead} {}:", report::tally(findings)), findings);
    }
}

fn list_reasons<'a>(format: Format, lead: &str, fixes: impl Iterator<Item = (&'a Finding, &'static str)>) {
    let with_reason = |(finding, reason): (&Finding, &str)| Finding { message: reason.to_owned(), ..finding.clone() };
    let findings: Vec<Finding> = fixes.map(with_reason).collect();
    if !findings.is_empty() {
        format.list(lead, &findings);
    }
}
