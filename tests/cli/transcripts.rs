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

#[test]
fn a_bad_frame_is_reported_at_the_line_that_made_it() {
    let source = r#"from mcp.server.fastmcp import FastMCP
mcp = FastMCP("shop")

@mcp.tool()
def stock(item: str) -> str:
    print("looking it up", flush=True)
    if not item:
        return "Name an item."
    return warehouse.ask(item)

mcp.run()
"#;
    let log = r#"looking it up
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"stock","arguments":{"item":"nail"}}}
{"jsonrpc":"2.0","id":2,"result":{"content":[{"type":"text","text":"Error: the warehouse is closed"}]}}"#;
    let report = Sandbox::with(&[("s.py", source), ("out.log", log)]).json(&["check", "s.py", "-t", "out.log"]);
    assert_eq!(faults(&report), ["stdout-pollution@6", "error-as-success@9"]);
    let frame = report["findings"][1]["related"].as_array().unwrap().last().unwrap();
    assert!(frame["file"] == "out.log" && frame["line"] == 3, "{report}");
}
