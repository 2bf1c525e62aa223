//! Good answers that are worded like failures. None is an error, so no safe fix flags it.

use crate::sandbox::Sandbox;

fn lines(sandbox: &Sandbox, severity: &str) -> Vec<u64> {
    let report = sandbox.json(&["check", "."]);
    let findings = report["findings"].as_array().unwrap().iter();
    let found = findings.filter(|one| one["rule"] == "error-as-success" && one["severity"] == severity);
    let mut lines: Vec<u64> = found.map(|one| one["line"].as_u64().unwrap()).collect();
    lines.sort_unstable();
    lines
}

/// A sample marks each real failure with a comment.
#[test]
fn only_the_real_failures_are_errors() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/answers")).unwrap() {
        let path = entry.unwrap().path();
        let (name, code) = (path.file_name().unwrap().to_str().unwrap(), std::fs::read_to_string(&path).unwrap());
        let marked = code.lines().zip(1..).filter(|(line, _)| line.ends_with(" failure")).map(|(_, number)| number);
        let sandbox = Sandbox::with(&[(name, &code)]);
        assert_eq!(lines(&sandbox, "error"), marked.collect::<Vec<u64>>(), "{name}");
        // A helper that tests each result must not flag the others either.
        let warnings = lines(&sandbox, "warning").len();
        sandbox.run(&["fix", ".", "--offline", "--apply"]);
        assert_ne!(sandbox.read(name), code);
        assert_eq!(lines(&sandbox, "warning").len(), warnings, "{name}");
    }
}

const SHARED: &str = "import backend
from mcp.server.fastmcp import FastMCP
app = FastMCP('shop')
def tidied(text):
    if '{' not in text:
        return 'Invalid document: no brace'
    return backend.tidy(text)
@app.tool()
def tidy(text: str):
    return tidied(text)
@app.tool()
def NAME(text: str):
    return tidied(text)
";

#[test]
fn a_failure_that_is_another_tools_verdict_has_no_safe_fix() {
    for (name, is_safe) in [("validate", false), ("polish", true)] {
        let report = Sandbox::with(&[("server.py", &SHARED.replace("NAME", name))]).json(&["check", "."]);
        let finding = &report["findings"][0];
        assert_eq!((&finding["severity"], finding["safe_fix"] == true), (&"error".into(), is_safe), "{name}");
    }
}

#[test]
fn a_warning_says_what_speaks_against_the_failure() {
    let code = SHARED.replace("Invalid document: no brace", "Failed: 4, passed: 10");
    let report = Sandbox::with(&[("server.py", &code)]).json(&["check", "."]);
    let finding = &report["findings"][0];
    assert_eq!(finding["severity"], "warning");
    assert!(finding["message"].as_str().unwrap().ends_with("but it also tells of work that was done"), "{finding}");
}
