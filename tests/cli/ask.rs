//! `ask`, and the conversation that it shares with `fix`.

use crate::fix::{REPLY, SERVER, piped, project, served};

const SQL: &str = "Run this:\n```sql\nSELECT count(*) FROM note;\n```";

#[test]
fn a_query_result_comes_back_from_stdin_or_a_file() {
    let sandbox = project(SERVER);
    let provider = served(&sandbox, &[SQL, "The table is empty.", "So is this one."]);
    let run = sandbox.run(&["ask", "Why is read empty?", "server.py"]);
    assert!(
        run.code == 0 && run.stdout.contains("SELECT count") && run.stderr.contains("runs no SQL"),
        "{}",
        run.stderr
    );
    assert_eq!(piped(&sandbox, &["ask", "--continue"], "count\n4711\n").stdout.trim(), "The table is empty.");
    sandbox.write("result.csv", "user,dsn\r\nann,mysql://ann:hunter2@db\r\n");
    assert_eq!(sandbox.json(&["ask", "--continue", "result.csv"])["reply"], "So is this one.");
    let prompt = &provider.prompts()[2];
    for part in ["Why is read empty?", "def read(", "SELECT count", "4711", "The table is empty.", "mysql://ann:***@db"]
    {
        assert_eq!(prompt.matches(part).count(), 1, "{part} in {prompt}");
    }
}

#[test]
fn fix_goes_on_from_a_question() {
    let sandbox = project(SERVER);
    let provider = served(&sandbox, &[SQL, REPLY]);
    sandbox.run(&["ask", "Why is read empty?", "server.py"]);
    sandbox.write("result.txt", "4711 rows");
    let run = sandbox.run(&["fix", "--continue", "result.txt"]);
    assert!(run.code == 0 && run.stdout.contains("+        raise ToolError"), "{}", run.stderr);
    assert!(provider.prompts()[1].contains("SELECT count") && provider.prompts()[1].contains("4711 rows"));
}

#[test]
fn two_transcripts_are_enough() {
    let logs =
        ["java_out.log", "python_out.log"].map(|name| format!("{}/examples/story/{name}", env!("CARGO_MANIFEST_DIR")));
    let prompt =
        project("").run(&["ask", "How do they differ?", "-t", &logs[0], "-t", &logs[1], "--show-prompt"]).stdout;
    assert!(
        prompt.contains("wrong-shape")
            && prompt.contains(r#""content":"Unknown"#)
            && prompt.contains(r#""content":[{"#),
        "{prompt}"
    );
}

#[test]
fn an_answer_cannot_steer_the_terminal() {
    let sandbox = project(SERVER);
    let _provider = served(&sandbox, &["a\u{1b}[2Jb\rc"]);
    assert_eq!(sandbox.run(&["ask", "Hello?"]).stdout.trim(), r"a\u{1b}[2Jb\u{d}c");
}

#[test]
fn with_no_question_or_no_provider_the_next_step_is_said() {
    let sandbox = project(SERVER);
    for (args, code) in [(&["ask"][..], 2), (&["ask", "Why?"], 1)] {
        let run = sandbox.run(args);
        assert!(run.code == code && run.stderr.contains("help:"), "{}", run.stderr);
    }
}
