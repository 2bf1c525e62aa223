use crate::sandbox::{Sandbox, faults};

const EMPTY: &str = r#"{"jsonrpc":"2.0","id":2,"result":{"content":[]}}"#;
const NO_PAYLOADS: &str = r#"2026-08-21T08:12:25.186Z [shop] [info] Message from client: method="tools/call" id=5 params
2026-08-21T08:12:25.187Z [shop] [info] Message from server: id=5 result(2 blocks)"#;

#[test]
fn a_file_that_cannot_be_judged_gets_its_cause_and_a_next_step() {
    for (log, cause, next_step) in [
        (NO_PAYLOADS, "a client's log with no payloads", "mcpfix proxy"),
        ("2025-02-25 01:21:18.354 [info] db10: Successfully called tool 'x'", "no payloads", "mcpfix proxy"),
        ("", "holds no JSON-RPC frames", "mcpfix capture"),
        (r#"{"mcpfix":"transcript","version":2}"#, "has format 2", "update mcpfix"),
    ] {
        let run = Sandbox::with(&[("out.log", log)]).run(&["check", "-t", "out.log"]);
        assert!(run.code == 2 && run.stderr.contains(cause) && run.stderr.contains(next_step), "{}", run.stderr);
    }
}

#[test]
fn a_stderr_log_is_taken_beside_a_transcript() {
    let sandbox = Sandbox::with(&[("out.log", EMPTY), ("err.log", "KeyError: 'rows'\n")]);
    let run = sandbox.run(&["check", "-t", "out.log", "-t", "err.log", "--format", "json"]);
    assert_eq!(faults(&run.json()), ["empty-result@1"]);
    assert!(run.stderr.contains("err.log holds no JSON-RPC frames; it is read as a server's stderr"), "{}", run.stderr);
}
