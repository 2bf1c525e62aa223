//! A fix, and how safe it is.

use std::path::PathBuf;
use std::sync::Arc;

use super::Fault;
use crate::base::edit::Edit;

/// Edits that only make sense together. A file that does not exist yet counts as empty.
pub(super) type Change = Vec<(PathBuf, Edit)>;

pub struct Fix<'a> {
    pub safety: Safety,
    pub(super) form: Form,
    /// `None` for a failure that gets its flag: the failures of one server share a boundary, so their edits are
    /// written together. Also for output that moves to stderr, whose edit is only made when it is written.
    pub(super) change: Option<Arc<Change>>,
    pub(super) fault: Fault<'a>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Safety {
    Safe,
    Unsafe(Hazard),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hazard {
    MayBeAnAnswer,
    AnswerMayMeetTest,
    AddsWords,
    ShowsException,
    ChangesAnswer,
    ChangesSchema,
    MayBreakSchema,
    ChangesBytes,
    OtherCallers,
    FlagIsRead,
    FlagIsReplaced,
    TypeIsDeclared,
    ClientRaises,
    UnpackagedFile,
    NeedsSdk,
    OutputIsRead,
    WaitsForStdout,
    StderrIsReplaced,
    ServesChatModel,
    OffersTool,
    ChildMayAsk,
    OutdatesLock,
    ReplacesLogSetUp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Flag,
    Stderr,
    CurrentApi,
    Reshape,
    Structure,
    Schema,
    SaySo,
    Unmask,
    ClientChecks,
    Register,
    QuietConsole,
    CapRange,
    EmptyInput,
    Recode,
}

impl Hazard {
    pub fn reason(self) -> &'static str {
        match self {
            Self::MayBeAnAnswer => "this may be an answer, and not a failure",
            Self::AnswerMayMeetTest => "it tells the failure by what it says, and a good answer may say the same",
            Self::AddsWords => "it puts words into an answer that had none",
            Self::ShowsException => {
                "it sends the text of an exception, which may hold a secret, and a caller may notice"
            }
            Self::ChangesAnswer => "it changes an answer that a client may rely on",
            Self::ChangesSchema => "it changes a schema that clients and tests see, and that calls are checked against",
            Self::MayBreakSchema => "the code does not show that this data matches the output schema",
            Self::ChangesBytes => {
                "it changes the bytes of good answers, and a client or other code may need the old ones"
            }
            Self::OtherCallers => "other code gets this value too",
            Self::FlagIsRead => "the project's own code reads this flag, and would act on it",
            Self::FlagIsReplaced => "other code sets this flag again, so the fix may have no effect",
            Self::TypeIsDeclared => "a type that is declared for this function may not allow the new value",
            Self::WaitsForStdout => "the code waits for stdout to drain, and may then wait for ever",
            Self::StderrIsReplaced => {
                "the project replaces the function for stderr, so its own code would get this text"
            }
            Self::ClientRaises => "the client will raise an exception where it used to continue",
            Self::UnpackagedFile => "it adds a module, and the build names the files that it ships one by one",
            Self::NeedsSdk => "its helper imports the SDK, and this code or its tests may run without that SDK",
            Self::OutputIsRead => "a command of the project, a test or the tool itself may want this text on stdout",
            Self::OffersTool => "every client can then call the tool, which may have been left out on purpose",
            Self::ServesChatModel => "a chat model may call this tool too, and would get an exception",
            Self::ChildMayAsk => "the same code may run in a terminal, where the child should get the user's input",
            Self::ReplacesLogSetUp => "a library may have set this log up already, and the fix would replace that",
            Self::OutdatesLock => "the lock file is then out of date, and you must lock again",
        }
    }
}

impl Fix<'_> {
    /// What it does, as a clause that follows "the patch".
    pub fn effect(&self) -> &'static str {
        match self.form {
            Form::Flag => "sets `isError` on calls that fail, and keeps their words",
            Form::Stderr => "moves output from stdout to stderr",
            Form::CurrentApi => "replaces API that this SDK version lacks",
            Form::Reshape => "gives results the form that the SDK takes",
            Form::Structure => "sends the JSON text of answers as `structuredContent` too",
            Form::Schema => "repairs input schemas",
            Form::SaySo => "says so in words where there is no result",
            Form::Unmask => "lets the cause of a failure reach the client",
            Form::Register => "registers tools that the server did not get",
            Form::Recode => "sends text that is not ASCII as plain UTF-8",
            Form::ClientChecks => "makes the client raise on a failed or empty result",
            Form::QuietConsole => "changes the config so that no banner or log reaches stdout, and logs go to stderr",
            Form::CapRange => "keeps the SDK below the version that the code does not run on",
            Form::EmptyInput => "gives child processes an empty input",
        }
    }

    /// What is wrong without it, as a clause that follows "without it".
    pub fn reason(&self) -> &'static str {
        match self.form {
            Form::Flag => "a client counts those calls as successes",
            Form::Stderr => "other text corrupts the protocol's stream",
            Form::CurrentApi => "the server does not compile",
            Form::Reshape => "the client cannot read those results",
            Form::Structure => "the server or the client refuses those answers",
            Form::Schema => "clients or providers refuse those tools",
            Form::SaySo => "the model has to guess why it got nothing",
            Form::Unmask => "the model cannot tell what went wrong",
            Form::Register => "those tools are missing from the list",
            Form::Recode => "that text arrives escaped or damaged",
            Form::ClientChecks => "the client treats a failure as an answer",
            Form::QuietConsole => "the client gets lines that are not frames",
            Form::CapRange => "a new install does not start",
            Form::EmptyInput => "a child can take the client's requests",
        }
    }
}
