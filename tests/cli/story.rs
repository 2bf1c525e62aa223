//! Replays model-written replies to the tasks of tests/tasks/story.toml through HTTP. The live tests run the fixed
//! servers.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::fix::served;
use crate::sandbox::{Sandbox, faults};

const TASKS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tasks");

fn read(name: &str) -> String {
    fs::read_to_string(Path::new(TASKS).join(name)).unwrap()
}

fn replay(name: &str) {
    let [servers, tasks] = ["servers.toml", "story.toml"].map(|file| toml::from_str::<Value>(&read(file)).unwrap());
    let task = &tasks[name];
    let field = |name: &str| task[name].as_str();
    let source_of = |server: &str| servers[server]["source"][0].as_str().unwrap();
    let (source, folder) =
        (source_of(field("server").unwrap()), servers[field("server").unwrap()]["folder"].as_str().unwrap());

    let sandbox = Sandbox::with(&[("faulty.log", &read(&format!("logs/{name}.log")))]);
    for file in fs::read_dir(Path::new(TASKS).join(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file())
    {
        sandbox.write(file.file_name().unwrap().to_str().unwrap(), fs::read(&file).unwrap());
    }
    if let (Some(right), Some(wrong)) = (task["fault"][0].as_str(), task["fault"][1].as_str()) {
        sandbox.write(source, sandbox.read(source).replacen(right, wrong, 1));
    }
    let mut args = vec!["fix", source, "-t", "faulty.log", "--apply"];
    args.extend(["--symptom", field("symptom").unwrap(), "--expect", field("expect").unwrap()]);
    if let Some(like) = field("like") {
        sandbox.write("working.log", read(&format!("logs/{like}.log")));
        args.extend(["--like", source_of(like), "-t", "working.log"]);
    }

    let provider = served(&sandbox, &[&read(&format!("replies/{name}.md"))]);
    let report = sandbox.json(&args);
    assert_eq!((&report["proposed_by"], &report["applied"]), (&json!(["model"]), &json!(true)), "{report:#}");
    assert_eq!(faults(&sandbox.json(&["check", source])), [""; 0]);
    let [prompt] = &provider.prompts()[..] else { panic!("more than one round") };
    assert!(prompt.contains(field("symptom").unwrap()) && prompt.contains("Frames of faulty.log"), "{prompt}");
    assert_eq!(prompt.contains("A counterpart"), field("like").is_some());
}

#[test]
fn the_servers_have_no_finding_until_a_task_puts_one_in() {
    assert_eq!(faults(&Sandbox::with(&[]).json(&["check", TASKS])), [""; 0]);
}

#[test]
fn java_content_is_a_string() {
    replay("content-is-a-string");
}

#[test]
fn java_null_result() {
    replay("null-result");
}

#[test]
fn java_dropped_exception() {
    replay("dropped-exception");
}

#[test]
fn python_masked_message() {
    replay("masked-message");
}

#[test]
fn python_envelope_by_hand() {
    replay("envelope-by-hand");
}

#[test]
fn python_failure_as_text() {
    replay("failure-as-text");
}
