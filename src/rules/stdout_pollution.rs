use super::fault::Fault;
use super::{Cure, Rule, received};
use crate::base::outcome::{Confidence, Fact, Observation};
use crate::base::syntax::Language;

declare_rule! {
    /// Something other than a frame reaches a stdio wire.
    ///
    /// ## What it finds
    ///
    /// In source, a `print`, `System.out`, `console.log`, a log handler, pino, winston,
    /// dotenv 17 or a child process that writes to the stdout of a stdio server. In
    /// config, Spring Boot's banner and a console log. In a transcript, each
    /// non-protocol line.
    ///
    /// ## Why it matters
    ///
    /// On stdio, stdout is the wire. Text without a line end runs into the next frame,
    /// and that response is lost. The Java SDK's client stops reading permanently at
    /// the first line that is not JSON.
    ///
    /// ## Before
    ///
    /// ```python
    /// print(f"loading {path}")
    /// ```
    ///
    /// ## After
    ///
    /// ```python
    /// print(f"loading {path}", file=sys.stderr)
    /// ```
    ///
    /// ## Fix safety
    ///
    /// The built-in fix is safe. The text moves to stderr, which clients keep in their
    /// logs, or to the logger of a Python module that already logs such texts. Java's
    /// goes to `System.err`, since Logback writes to stdout by default. If the same
    /// code also serves a command line, that command's output moves too. In config, the
    /// banner is turned off and the console log moves to stderr. A new
    /// `log4j2-spring.xml` has no log file, also if the launch command names one.
    StdoutPollution = "stdout-pollution"
}

impl Rule for StdoutPollution {
    fn check(&self, seen: &Observation) -> Option<Fault> {
        let (what, help) = match (&seen.fact, Language::of(&seen.at.file)) {
            (Fact::StrayByConfig { what, remedy }, _) => (what, remedy.as_str()),
            (Fact::StrayOutput(what), Some(Language::Python)) => (what, "write to `sys.stderr`"),
            (Fact::StrayOutput(what), Some(Language::Java)) => (what, "write to `System.err`"),
            (Fact::StrayOutput(what), Some(Language::TypeScript)) => (what, "write to stderr, as `console.error` does"),
            (Fact::StrayOutput(what), None) => (what, "send banners and logs to stderr"),
            _ => return None,
        };
        let message = format!("non-protocol output reaches stdout: {}", received::clipped(what));
        Some(Fault::new(Confidence::Sure, message, help))
    }

    fn symptoms(&self) -> &'static [&'static str] {
        &["stdout", "unexpected token", "valid json", "non-whitespace", "json pars", "print", "banner", "标准输出"]
    }

    fn cure(&self) -> Option<Cure> {
        Some(Cure::Redirect)
    }
}
