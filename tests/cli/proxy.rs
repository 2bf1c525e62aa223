use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox, faults};
use crate::wire::{assert_all_ended, shop};

fn call(id: usize, tool: &str) -> String {
    let params = json!({"name": tool, "arguments": {"item": "gone"}});
    format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}))
}

fn through(sandbox: &Sandbox, options: &[&str], tools: &[&str]) -> Run {
    sandbox.write("requests", tools.iter().enumerate().map(|(id, tool)| call(id, tool)).collect::<String>());
    let mut command = sandbox.command(&[&["proxy"], options, &["--", "sh", "shop.sh"]].concat());
    Run::of(command.stdin(File::open(sandbox.path("requests")).unwrap()))
}

#[test]
fn bytes_and_the_exit_status_pass_unchanged() {
    let sandbox = Sandbox::with(&[]);
    let bytes = [b"{ \"jsonrpc\" : \"2.0\", \"id\": 1.0 }\r\n\xff\xfe\n\n".as_slice(), &vec![b'x'; 17 << 20], b"\nend"]
        .concat();
    sandbox.write("in", &bytes);
    let mut command = sandbox.command(&["proxy", "--record", "t.jsonl", "--", "sh", "-c", "cat; echo log >&2; exit 7"]);
    let output = command.stdin(File::open(sandbox.path("in")).unwrap()).output().unwrap();
    assert!(output.stdout == bytes);
    assert_eq!((output.status.code(), output.stderr), (Some(7), b"log\n".to_vec()));
}

#[test]
fn the_guard_repairs_and_logs_and_the_recording_keeps_what_the_server_sent() {
    let sandbox = shop();
    let run = through(&sandbox, &["--guard", "--record", "t.jsonl"], &["list", "string", "stock", "noisy", "order"]);
    let results: Vec<_> =
        run.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["result"].take()).collect();
    assert!(results[0]["content"][0]["text"].as_str().unwrap().contains("`list` returned no content"));
    assert_eq!(results[1], json!({"content": [{"type": "text", "text": "12"}]}));
    assert_eq!(
        results.iter().map(|result| result["isError"] == true).collect::<Vec<_>>(),
        [false, false, true, false, false]
    );
    assert_eq!(
        run.stderr,
        "mcpfix: list, id 0: said in words that the result is empty
mcpfix: string, id 1: wrapped the content in an array of blocks
mcpfix: stock, id 2: set `isError` on a failure
mcpfix: kept from stdout: working
mcpfix: kept from stdout: done
"
    );
    let found = faults(&sandbox.json(&["check", "-t", "t.jsonl"])).join(" ");
    assert!(
        ["empty-result", "wrong-shape", "error-as-success", "stdout-pollution"].iter().all(|rule| found.contains(rule)),
        "{found}"
    );
}

#[test]
fn the_guard_never_rounds_an_integer() {
    let answer = |id: usize, number: &str| {
        format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{"content":[],"structuredContent":{{"wei":{number}}}}}}}"#)
    };
    let [long, glued, float] =
        [answer(0, "123456789012345678901"), answer(1, "-9223372036854775809"), answer(2, "6e23")];
    let sandbox = Sandbox::with(&[]);
    sandbox.write("shop.sh", format!("cat >/dev/null; echo '{long}'; echo 'wait{glued}'; echo '{float}'"));
    let run = through(&sandbox, &["--guard"], &["balance"; 3]);
    let lines: Vec<_> = run.stdout.lines().collect();
    assert_eq!(lines[..2], [long, glued]);
    assert!(lines[2].contains(r#""type":"text""#), "{}", lines[2]);
    assert_eq!(run.stderr.matches("not repaired").count(), 2, "{}", run.stderr);
}

#[test]
fn the_guard_keeps_an_answer_that_only_a_lenient_parser_reads() {
    let answer = r#"{"jsonrpc":"2.0","id":0,"result":{"content":[{"type":"text","text":"hi \ud83d"}]}}"#;
    let sandbox = Sandbox::with(&[("shop.sh", "cat >/dev/null; cat out")]);
    sandbox.write("out", format!("got {{\"jsonrpc\": \"2.0\", \"id\": 0}} in time\nworking...{answer}\n"));
    assert_eq!(through(&sandbox, &["--guard"], &["greet"]).stdout, format!("{answer}\n"));
}

#[test]
fn an_empty_success_can_become_an_error() {
    let run = through(&shop(), &["--guard", "--on-empty", "error"], &["list"]);
    assert_eq!(run.json()["result"]["isError"], true);
}

#[test]
fn a_recording_is_readable_after_a_kill_and_the_next_session_is_added() {
    let sandbox = shop();
    let mut command = sandbox.command(&["proxy", "--record", "t.jsonl", "--", "sh", "shop.sh"]);
    let mut proxy = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    proxy.stdin.as_mut().unwrap().write_all(call(0, "string").as_bytes()).unwrap();
    BufReader::new(proxy.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    proxy.kill().unwrap();
    proxy.wait().unwrap();
    assert_all_ended(&sandbox);
    through(&sandbox, &["--record", "t.jsonl"], &["list"]);
    assert_eq!(faults(&sandbox.json(&["check", "-t", "t.jsonl"])), ["wrong-shape@3", "empty-result@7"]);
}

#[test]
fn it_records_to_no_file_that_holds_something_else() {
    let sandbox = shop();
    let run = through(&sandbox, &["--record", "shop.sh"], &[]);
    assert!(run.code == 2 && run.stderr.contains("is not a transcript"), "{}", run.stderr);
    assert_eq!(sandbox.read("shop.sh"), include_str!("shop.sh"));
}
