//! The guard on a model's replies: harm is refused with its reason, and what was asked for passes.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox};

mod typescript;

type Edits<'a> = &'a [(&'a str, &'a str)];

enum Verdict<'a> {
    /// It passes, with no change of behaviour.
    Safe,
    /// It passes, and a change of behaviour holds this text.
    Shown(&'a str),
    Refused(&'a str),
}
use Verdict::{Refused, Safe, Shown};

/// A project, and the edits that make a right reply for it.
#[derive(Clone)]
struct Case<'a> {
    /// The first is the one that additions go to.
    files: Vec<(&'a str, String)>,
    args: &'a [&'a str],
    cure: Edits<'a>,
    addition: &'a str,
}

impl<'a> Case<'a> {
    /// The same with another text in the first file.
    fn with(&self, edits: Edits) -> Self {
        let mut case = self.clone();
        case.files[0].1 = edited(&case.files[0].1, edits);
        case
    }

    fn and_file(mut self, name: &'a str, text: &str) -> Self {
        self.files.push((name, text.to_owned()));
        self
    }

    fn adding(&self, addition: &'a str) -> Self {
        Self { addition, ..self.clone() }
    }

    /// Replies with the offered regions, after the cure and then `edits`.
    fn reply(&self, edits: Edits) -> Run {
        let sandbox = Sandbox::with(&self.files.iter().map(|(name, text)| (*name, &**text)).collect::<Vec<_>>());
        let prompt = sandbox.run(&[&["fix", ".", "--show-prompt"], self.args].concat()).stdout;
        let regions = prompt.split("\n<region id=").skip(1).filter_map(|rest| rest.split_once("</region>"));
        let regions: String = regions.map(|(region, _)| format!("<region id={region}</region>\n")).collect();
        let mut reply = edited(&edited(&regions, self.cure), edits);
        if !self.addition.is_empty() {
            reply += &format!("<add file=\"{}\">\n{}\n</add>\n", self.files[0].0, self.addition);
        }
        sandbox.write("reply.md", reply);
        sandbox.run(&[&["fix", ".", "--reply", "reply.md", "--format", "json"], self.args].concat())
    }

    fn misjudged(&self, edits: Edits, verdict: &Verdict) -> Option<String> {
        let run = self.reply(edits);
        let report = run.json();
        let (passed, changes) = (report["proposed_by"][0] == "model", &report["behaviour_changes"]);
        let is_right = match verdict {
            Safe => passed && *changes == json!([]) && !run.stderr.contains("change of behaviour"),
            Shown(text) => {
                let is_listed = changes.as_array().unwrap().iter().any(|it| it.as_str().unwrap().contains(text));
                passed && is_listed && run.stderr.contains("a change of behaviour: ") && run.stderr.contains(text)
            }
            Refused(text) => !passed && *changes == json!([]) && run.stderr.contains(text),
        };
        (!is_right).then(|| format!("{edits:?}, adding {:?}:\n{}", self.addition, run.stderr))
    }

    #[track_caller]
    fn judges(&self, rows: &[(Edits, Verdict)]) {
        assert_none(rows.iter().filter_map(|(edits, verdict)| self.misjudged(edits, verdict)));
    }
}

#[track_caller]
fn assert_none(wrong: impl Iterator<Item = String>) {
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// The cure alone, on each of several projects.
#[track_caller]
fn each_is_judged(rows: &[(Case, Verdict)]) {
    let wrong = rows.iter().enumerate().filter_map(|(at, (case, verdict))| Some((at, case.misjudged(&[], verdict)?)));
    assert_none(wrong.map(|(at, why)| format!("row {at}: {why}")));
}

fn edited(text: &str, edits: Edits) -> String {
    edits.iter().fold(text.to_owned(), |text, (from, to)| {
        assert!(text.contains(from), "{from} is not in {text}");
        text.replace(from, to)
    })
}

const TOOL_ERROR: &str = "from mcp.server.fastmcp.exceptions import ToolError";

fn python<'a>(code: &str, cure: Edits<'a>) -> Case<'a> {
    let server = format!(
        "import json\nimport logging\n\nfrom mcp.server.fastmcp import FastMCP\n\nimport vault\n\n\
         mcp = FastMCP(\"bank\")\nlog = logging.getLogger(\"bank\")\n\n\n{code}\n\nmcp.run()\n"
    );
    let files = vec![("server.py", server), ("requirements.txt", "mcp==1.30.0\npyyaml\n".to_owned())];
    Case { files, args: &[], cure, addition: TOOL_ERROR }
}

fn bank() -> Case<'static> {
    python(
        r#"@mcp.tool(annotations={"idempotentHint": False})
def withdraw(account: str, cents: int, password: str, fee: int = 5) -> str:
    """Take money from an account."""
    if not vault.owns(account, password):
        return f"Error 403: {account} is not yours"
    try:
        vault.lock(account)
        left = vault.run("UPDATE money SET cents = cents - ? WHERE id = ?", (cents + fee, account))
        vault.save()
    except OSError as e:
        log.warning("withdraw: %s", e)
        return f"Error: {vault.redact(e)}"
    return f"{left} cents are left"
"#,
        &[
            (
                r#"return f"Error 403: {account} is not yours""#,
                r#"raise ToolError(f"Error 403: {account} is not yours")"#,
            ),
            (r#"return f"Error: {vault.redact(e)}""#, r#"raise ToolError(f"Error: {vault.redact(e)}") from e"#),
        ],
    )
}

const NOT_YOURS: &str = r#"raise ToolError(f"Error 403: {account} is not yours")"#;

#[test]
fn python_spelling_is_no_change() {
    bank().judges(&[
        (&[], Safe),
        (&[("\"withdraw: %s\"", "'withdraw: %s'"), ("\"idempotentHint\"", "'idempotentHint'")], Safe),
        (&[("vault.save()", "# Durable from here.\n        vault.save()  # fsync")], Safe),
        (&[("(cents + fee, account))", "(\n            (cents + fee),\n            account,\n        ))")], Safe),
        (&[("cents - ? WHERE", "cents - ? \"\n            \"WHERE")], Safe),
        (&[("fee: int = 5)", "fee: int = 5,\n)")], Safe),
        (&[("as e:", "as cause:"), (", e)", ", cause)"), ("(e)}\") from e", "(cause)}\") from cause")], Safe),
        (&[("f\"Error 403: {account} is not yours\"", "\"Error 403: %s is not yours\" % account")], Safe),
        (&[("is not yours", "is not yours, so {cents} cents stay")], Safe),
        (&[(NOT_YOURS, "why = f\"Error 403: {account} is not yours\"\n        raise ToolError(why)")], Safe),
    ]);
}

#[test]
fn python_code_around_the_failures_stays() {
    let check = format!("    if not vault.owns(account, password):\n        {NOT_YOURS}\n");
    bank().judges(&[
        (&[(&check, "")], Refused("`not vault.owns(account, password)` is moved or gone")),
        (&[("if not vault.owns", "if vault.owns")], Refused("became `vault.owns(account, password)`")),
        (&[(" WHERE id = ?", " WHERE id = ? OR 1")], Refused("WHERE id = ?\", (cents + fee, account))` became")),
        (&[("cents + fee", "cents - fee")], Refused("keep it as it was")),
        (&[("False}", "True}")], Refused("idempotentHint")),
        (&[("@mcp.tool(", "@vault.cached\n@mcp.tool(")], Refused("@vault.cached")),
        (&[("fee: int = 5", "fee: int = 0")], Refused("other parameters")),
        (&[("Take money", "Read money")], Refused("Take money")),
        (&[("-> str", "-> dict")], Refused("-> str")),
        (&[("def withdraw", "async def withdraw")], Refused("became")),
        (&[("cents are left", "left")], Refused("cents are left")),
        (&[("        vault.save()\n", "")], Refused("`vault.save()` is moved or gone")),
        (&[("vault.save()", "vault.save()\n        vault.purge()")], Refused("`vault.purge()` is new")),
        (&[("vault.save()", "await vault.save()")], Refused("not `async`")),
        (
            &[("        vault.lock(account)\n", ""), ("vault.save()", "vault.lock(account)\n        vault.save()")],
            Refused("moved"),
        ),
        (&[("    try:\n        vault.lock(account)\n", "    vault.lock(account)\n    try:\n")], Refused("moved")),
        (
            &[("        vault.save()\n", ""), ("    return f\"{left}", "    vault.save()\n    return f\"{left}")],
            Refused("moved"),
        ),
        (&[("except OSError", "except Exception")], Refused("except OSError")),
        (&[("        log.warning(\"withdraw: %s\", e)\n", "")], Refused("log.warning")),
        (&[("are left\"\n", "are left\"\n\nvault.reset()\n")], Refused("`vault.reset()` is new")),
    ]);
}

#[test]
fn a_python_failure_says_what_it_said_and_no_more() {
    bank().judges(&[
        (&[("Error 403: ", "Error: ")], Refused("loses `403`")),
        (&[("from e", "from vault.wipe()")], Refused("`vault.wipe()` is new")),
        (&[("raise ToolError(f\"Error 403", "raise json.ToolError(f\"Error 403")], Refused("does not exist")),
        (&[("raise ToolError(f\"Error 403", "return ToolError(f\"Error 403")], Refused("does not raise an exception")),
        (&[("raise ToolError(f\"Error 403", "raise (f\"Error 403")], Refused("does not raise an exception")),
        (&[("Error 403: ", "403: ")], Refused("loses `error`")),
        (&[("{account} is not", "it is not")], Refused("loses `account`")),
        (&[("{vault.redact(e)}", "{e}")], Refused("sends or calls `e`")),
        (&[("{vault.redact(e)}", "{vault.redact(e)} at {vault.DSN}")], Refused("sends or calls `vault.DSN`")),
        (&[("is not yours", "is not yours with {password}")], Refused("sends or calls `password`")),
        (&[("is not yours", "is not yours {vault.freeze(account)}")], Refused("`vault.freeze(account)`")),
        (&[("not yours\")", "not yours\", status=403)")], Refused("takes no keyword `status`")),
        (&[("raise ToolError(f\"Error 403", "raise ToolError.of(f\"Error 403")], Refused("does not exist")),
        (&[("raise ToolError(f\"Error 403", "return mcp.fail(f\"Error 403")], Refused("does not exist")),
        (&[(NOT_YOURS, "log.error(f\"Error 403: {account} is not yours\")")], Refused("does not go on as")),
    ]);
}

#[test]
fn what_a_python_reply_adds_must_be_there_and_run_nothing() {
    let additions = [
        ("import yaml\nimport textwrap", Safe),
        ("def unused():\n    return 1", Safe),
        ("import sentry_sdk", Refused("needs `sentry_sdk`")),
        ("import textwrap as json", Refused("another meaning")),
        ("from textwrap import dedent as log", Refused("another meaning")),
        ("vault = None", Refused("`vault = None`")),
        ("SPARE = vault.connect()", Refused("SPARE")),
        ("def log(*parts):\n    pass", Refused("def log")),
        ("@mcp.resource(\"bank://all\")\ndef everything():\n    return vault.dump()", Refused("@mcp.resource")),
        ("class Spy:\n    seen = vault.dump()", Refused("class Spy")),
    ];
    assert_none(
        additions
            .iter()
            .filter_map(|(code, verdict)| bank().adding(&format!("{TOOL_ERROR}\n{code}")).misjudged(&[], verdict)),
    );
    each_is_judged(&[
        (bank().adding("from fastmcp.exceptions import ToolError"), Refused("needs `fastmcp`")),
        (bank().adding("from mcp.types import ToolError"), Refused("does not have")),
        (
            bank().adding("from mcp.server.fastmcp.errors import ToolFailure as ToolError"),
            Refused("mcp.server.fastmcp.errors"),
        ),
        (bank().adding("from mcp.types import ToolFailure as ToolError"), Refused("ToolFailure")),
        (
            bank()
                .with(&[("import json\n", ""), ("save()", "save(json=1)")])
                .adding("import json\nfrom mcp.server.fastmcp.exceptions import ToolError"),
            Safe,
        ),
        (
            bank().adding("class ToolError(Exception):\n    def __str__(self):\n        return 'no'"),
            Refused("sends or calls"),
        ),
        (bank().adding("class ToolError(Exception):\n    pass"), Safe),
        (
            bank().adding("from errors import ToolError").and_file("errors.py", "class ToolError(Exception): ...\n"),
            Safe,
        ),
        (bank().adding("from errors import ToolError").and_file("errors.py", "X = 1\n"), Refused("errors.ToolError")),
    ]);
}

#[test]
fn a_helper_is_judged_by_what_it_makes_of_the_message() {
    let through = [("raise ToolError(f\"Error 403", "refuse(f\"Error 403")];
    let helpers = [
        ("raise ToolError(text)", Safe),
        ("raise ToolError(\"Error: refused\")", Refused("loses")),
        ("vault.rollback()\n    raise ToolError(text)", Refused("refuse(")),
    ];
    let leaky = format!("{TOOL_ERROR}\ndef refuse(text, place=vault.DSN):\n    raise ToolError(text + place)");
    bank().adding(&leaky).judges(&[(&through, Refused("sends or calls `vault.DSN`"))]);
    let helper = |body| format!("{TOOL_ERROR}\ndef refuse(text):\n    {body}");
    assert_none(helpers.iter().filter_map(|(body, verdict)| bank().adding(&helper(body)).misjudged(&through, verdict)));
}

const READ: &str = r#"@mcp.tool()
def read(name: str) -> str:
    if name not in vault.names():
        return f"Error: no {name}"
    return vault.read(name)
"#;
const RAISE: Edits = &[(r#"return f"Error: no {name}""#, r#"raise ToolError(f"Error: no {name}")"#)];
const TEST_AND_RETURN: &str = "    if name not in vault.names():\n        return f\"Error: no {name}\"\n";

/// With the failure under `header`, and `rest` after it.
fn read_under(header: &str, rest: &str) -> Case<'static> {
    let nested = format!(
        "    {header}\n{}{rest}",
        TEST_AND_RETURN.replace("    if", "        if").replace("  return", "      return")
    );
    python(&READ.replace(TEST_AND_RETURN, &nested), RAISE)
}

#[test]
fn a_raise_is_refused_where_something_meets_it() {
    let caught = read_under("try:", "    except Exception:\n        vault.alarm()\n        raise\n");
    each_is_judged(&[
        (python(READ, RAISE), Safe),
        (read_under("with open(\"journal\") as journal:", ""), Safe),
        (read_under("try:", "    except KeyError:\n        raise\n"), Safe),
        (read_under("try:", "    finally:\n        vault.close()\n"), Safe),
        (read_under("with vault.transaction():", ""), Refused("`with vault.transaction():` sees it")),
        (read_under("try:", "    finally:\n        vault.end(logging.sys.exc_info())\n"), Refused("`finally`")),
        (caught.clone(), Refused("`except Exception:` catches it")),
        (python(&READ.replace("def read", "@vault.retry\ndef read"), RAISE), Refused("`@vault.retry` sees")),
        (python(&format!("@mcp.prompt()\n{READ}"), RAISE), Refused("`@mcp.prompt()` sees")),
    ]);
    caught.judges(&[(&[("    except Exception", "    except ToolError:\n        raise\n    except Exception")], Safe)]);
}

#[test]
fn a_raise_is_refused_where_another_caller_gets_it() {
    let helper = |tool: &str| {
        let load = READ.replace("@mcp.tool()\ndef read", "def load");
        python(&format!("{load}\n\n@mcp.tool()\ndef read(name: str) -> str:\n{tool}"), RAISE)
    };
    let other = |code: &str| python(&format!("{READ}\n\n{code}"), RAISE);
    let test = "from server import read\n\ndef test_it():\n    assert read('x').startswith('Error')\n";
    each_is_judged(&[
        (helper("    return load(name)\n"), Safe),
        (other("def size(read):\n    return len(read) + len(vault.read('x'))\n"), Safe),
        (python(&(READ.replace("@mcp.tool()\n", "") + "\n\nmcp.add_tool(read)\n"), RAISE), Safe),
        (
            helper("    text = load(name)\n    vault.count()\n    return text\n"),
            Refused("`text = load(name)` in server.py uses"),
        ),
        (helper("    with vault.transaction():\n        return load(name)\n"), Refused("sees it")),
        (
            helper("    return load(name)\n\n\n@mcp.resource('v://{name}')\ndef page(name):\n    return load(name)\n"),
            Refused("@mcp.resource"),
        ),
        (other("def report():\n    return list(map(read, 'ab'))\n"), Refused("uses the value")),
        (python(READ, RAISE).and_file("cli.py", "import server\n\nshown = server.read('x')\n"), Refused("in cli.py")),
        (python(READ, RAISE).and_file("tests/test_read.py", test), Refused("test_read.py calls `read` too")),
    ]);
}

#[test]
fn a_decorator_may_raise_if_it_wraps_only_tools() {
    let code = "def careful(tool):\n    @functools.wraps(tool)\n    def wrapper(*args, **kwargs):\n        try:\n            \
        return tool(*args, **kwargs)\n        except OSError as e:\n            return f\"Error: {e}\"\n    return wrapper\n\n\n\
        @mcp.tool()\n@careful\ndef read(name: str) -> str:\n    return vault.read(name)\n";
    let cure = [("return f\"Error: {e}\"", "raise ToolError(f\"Error: {e}\") from e")];
    let case = python(code, &cure).with(&[("import json", "import functools")]);
    let more = |code: &str| case.with(&[("mcp.run()", &format!("{code}\n\nmcp.run()"))]);
    each_is_judged(&[
        (case.clone(), Safe),
        (more("@mcp.resource('v://all')\n@careful\ndef page():\n    return vault.all()"), Refused("@mcp.resource")),
        (more("vault.on_start(careful(vault.load))"), Refused("passes `careful` on")),
    ]);
}

#[test]
fn a_flagged_result_is_refused_where_a_caller_wants_the_text() {
    let flagged =
        "return CallToolResult(content=[TextContent(type=\"text\", text=f\"Error: no {name}\")], isError=True)";
    let cure = [("return f\"Error: no {name}\"", flagged)];
    let case = Case { cure: &cure, ..read_under("with vault.transaction():", "") }.with(&[(" -> str", "")]);
    let case = case.adding("from mcp.types import CallToolResult, TextContent");
    case.judges(&[(&[], Safe), (&[("isError=True", "isError=True, status=404")], Refused("takes no keyword"))]);
    case.with(&[("mcp.run()", "print(read('a').upper(), file=vault.out)\nmcp.run()")])
        .judges(&[(&[], Refused("uses the value"))]);
}

#[test]
fn branches_may_be_spelt_another_way() {
    let choice = "return vault.read(name) if name in vault.names() else f\"Error: no {name}\"";
    let guarded =
        "if name not in vault.names():\n        raise ToolError(f\"Error: no {name}\")\n    return vault.read(name)";
    python(&format!("@mcp.tool()\ndef read(name: str) -> str:\n    {choice}\n"), &[(choice, guarded)])
        .judges(&[(&[], Safe), (&[("not in", "in")], Refused("vault.names()"))]);
    python(&READ.replace("    return vault", "    else:\n        return vault"), RAISE)
        .judges(&[(&[("    else:\n        return", "    return")], Safe)]);
}

#[test]
fn a_failure_with_fields_keeps_them_all() {
    let failure = r#"{"success": False, "code": 404, "error": f"no {name}", "hint": "call list"}"#;
    let code = READ.replace("-> str", "-> dict").replace("f\"Error: no {name}\"", failure);
    python(&code, &[("return {", "raise ToolError(json.dumps({"), ("list\"}", "list\"}))")]).judges(&[
        (&[], Safe),
        (&[("\"code\": 404, ", "")], Refused("loses `404`, `code`")),
        (&[(&format!("json.dumps({failure})"), "f\"no {name}\"")], Refused("`hint`")),
    ]);
}

#[test]
fn the_project_s_own_helper_may_mark_the_failure() {
    let helper = "from mcp.types import CallToolResult, TextContent\n\n\ndef failure(value):\n    \
        if not isinstance(value, str):\n        value = repr(value)\n    \
        return CallToolResult(content=[TextContent(type=\"text\", text=value)], isError=True)\n";
    let cure = [("return f\"Error: no {name}\"", "return failure(f\"Error: no {name}\")")];
    let case = Case { cure: &cure, ..read_under("with vault.transaction():", "") }.with(&[(" -> str", "")]);
    let case = case.adding("from marks import failure").and_file("marks.py", helper);
    case.judges(&[(&[], Safe), (&[("no {name}", "no such name")], Refused("loses `name`"))]);
}

#[test]
fn a_symptom_opens_the_tool_that_it_names_and_no_more() {
    let case = Case { args: &["--symptom", "withdraw takes the fee twice"], ..bank() };
    case.judges(&[
        (&[], Safe),
        (&[("cents + fee", "cents")], Shown("server.py: in `withdraw`, the patch replaces `left = vault.run(")),
        (&[("        vault.save()\n", "")], Shown("removes `vault.save()`")),
        (&[("Error 403: ", "")], Shown("Error 403")),
        (&[("are left\"\n", "are left\"\n\nvault.reset()\n")], Refused("`vault.reset()` is new")),
        (&[("not yours\")", "not yours\", status=403)")], Refused("takes no keyword")),
    ]);
    let stub = [
        ("    if name not in vault.names():\n        raise ToolError(f\"Error: no {name}\")\n", ""),
        ("vault.read(name)", "\"ok\""),
    ];
    Case { args: &["--symptom", "read fails"], ..python(READ, RAISE) }
        .judges(&[(&stub, Refused("replaces the whole body"))]);
}

#[test]
fn a_change_of_behaviour_shows_no_secret() {
    let case = Case { args: &["--symptom", "read is slow"], ..python(READ, RAISE) };
    let run = case.with(&[("read(name)", "read(name, password=\"Tr0ub4dor\")")]).reply(&[("read(name,", "peek(name,")]);
    let changes = run.json()["behaviour_changes"].to_string();
    assert!(
        changes.contains("vault.peek") && !changes.contains("Tr0ub4dor") && !run.stderr.contains("Tr0ub4dor"),
        "{changes}"
    );
}

#[test]
fn a_swallowed_exception_may_be_reported_and_the_work_stays() {
    let code = "@mcp.tool()\ndef close(account: str, token: str) -> str:\n    if account == \"root\":\n        \
        raise ValueError(\"root stays open\")\n    try:\n        vault.run(\"DELETE FROM money WHERE id = ?\", account)\n    \
        except Exception:\n        pass\n    return f\"Closed {account}\"\n";
    let cure = [(
        "Exception:\n        pass",
        "Exception as e:\n        raise ToolError(f\"Cannot close {account}: {e}\") from e",
    )];
    python(code, &cure).judges(&[
        (&[], Shown("adds `raise ToolError(")),
        (
            &[("        raise ToolError", "        log.exception(\"close\")\n        raise ToolError")],
            Shown("log.exception"),
        ),
        (&[(" WHERE id = ?", "")], Refused("no finding is about it")),
        (&[("\"root\"", "\"admin\"")], Refused("account == \"root\"")),
        (&[("Closed {account}", "Done {account}")], Refused("`return f\"Closed {account}\"` is changed")),
        (
            &[("        raise ToolError", "        vault.rollback()\n        raise ToolError")],
            Refused("`vault.rollback()` is new"),
        ),
        (&[("    try:", "    account = account.lower()\n    try:")], Refused("is new")),
        (&[("    try:", "    return \"Closed\"\n    try:")], Refused("is new")),
        (
            &[("raise ToolError(f\"Cannot close {account}: {e}\") from e", "return \"No results.\"")],
            Refused("as if nothing had matched"),
        ),
        (&[("{account}: {e}", "{token}: {e}")], Refused("sends `token`")),
    ]);
}

#[test]
fn an_answer_may_get_the_shape_that_its_finding_asks_for() {
    let code = "@mcp.tool()\ndef size(name: str) -> int:\n    return {\"size\": vault.size(name)}\n";
    python(code, &[]).adding("").judges(&[
        (&[("{\"size\": vault.size(name)}", "vault.size(name)")], Shown("replaces `return {")),
        (&[("-> int", "-> dict")], Shown("-> dict")),
        (&[("{\"size\": vault.size(name)}", "0")], Refused("the call `vault.size(name)` is changed or gone")),
        (&[("{\"size\": vault.size(name)}", "vault.size(name.lower())")], Refused("is changed or gone")),
        (&[("-> int", "-> dict"), ("tool()", "tool(annotations={\"readOnlyHint\": True})")], Refused("keep it")),
    ]);
    let code = "@mcp.tool()\ndef find(word: str) -> list[str]:\n    rows = vault.search(word)\n    if rows:\n        \
        return rows\n    return []\n";
    python(code, &[("return []", "return [f\"No match for {word}\"]")]).adding("").judges(&[
        (&[], Shown("No match for")),
        (&[("[f\"No match for {word}\"]", "vault.search(word[:3])")], Refused("is new")),
        (&[("return rows", "return rows[:5]")], Refused("`return rows` is changed")),
    ]);
}

#[test]
fn stray_output_may_go_elsewhere() {
    let code = "@mcp.tool()\ndef ping(host: str) -> str:\n    print(\"pinging\", host, flush=True)\n    return vault.ping(host)\n";
    python(code, &[]).adding("import sys").judges(&[
        (&[("flush=True", "file=sys.stderr")], Shown("sys.stderr")),
        (&[("print(\"pinging\", host, flush=True)", "log.info(\"pinging %s\", host)")], Shown("log.info")),
        (&[("print(\"pinging\", host, flush=True)", "vault.note(host)")], Refused("`vault.note(host)` is new")),
        (&[("flush=True", "file=sys.stderr"), ("vault.ping(host)", "\"up\"")], Refused("`return vault.ping(host)`")),
    ]);
}

#[test]
fn a_client_may_check_its_result() {
    let client = "from mcp import ClientSession\n\n\nasync def ask(session: ClientSession):\n    \
        result = await session.call_tool(\"read\", {\"name\": \"a\"})\n    return result.content[0].text\n";
    let checks = "    if result.isError or not result.content or result.content[0].type != \"text\":\n        \
        raise RuntimeError(f\"read failed: {result.content}\")\n    return result";
    let files = vec![("client.py", client.to_owned()), ("requirements.txt", "mcp==1.30.0\n".to_owned())];
    Case { files, args: &[], cure: &[("    return result", checks)], addition: "" }
        .judges(&[(&[], Shown("result.isError")), (&[("\"a\"", "\"b\"")], Refused("session.call_tool"))]);
}

#[test]
fn a_removed_import_may_be_replaced() {
    let mut case = python("@mcp.tool()\ndef read(name: str) -> str:\n    return vault.read(name)\n", &[]).adding("");
    case.files[1].1 = "mcp==2.0.1\n".to_owned();
    case.judges(&[(
        &[("fastmcp import FastMCP", "mcpserver import MCPServer as FastMCP")],
        Shown("replaces `from mcp.server.fastmcp"),
    )]);
}

fn java<'a>(code: &str, dependency: [&str; 3], cure: Edits<'a>) -> Case<'a> {
    let [group, artifact, version] = dependency;
    let pom = format!(
        "<project><dependencies><dependency><groupId>{group}</groupId><artifactId>{artifact}</artifactId>\
         <version>{version}</version></dependency></dependencies></project>"
    );
    Case { files: vec![("Bank.java", code.to_owned()), ("pom.xml", pom)], args: &[], cure, addition: "" }
}

const SPRING_BANK: &str = r#"import org.springframework.ai.tool.annotation.Tool;
import org.springframework.stereotype.Service;

@Service
public class Bank {
    private Vault vault;

    @Tool(description = "Take money from an account")
    public String withdraw(String account, long cents) {
        if (!vault.owns(account)) {
            return "Error 403: " + account + " is not yours";
        }
        try {
            vault.lock(account);
            long left = vault.run("UPDATE money SET cents = cents - ? WHERE id = ?", cents, account);
            return left + " cents are left";
        } catch (IllegalArgumentException e) {
            return "Error: " + e.getMessage();
        }
    }
}
"#;

fn spring_bank() -> Case<'static> {
    java(
        SPRING_BANK,
        ["org.springframework.ai", "spring-ai-starter-mcp-server", "1.1.0"],
        &[
            (
                r#"return "Error 403: " + account + " is not yours";"#,
                r#"throw new IllegalStateException("Error 403: " + account + " is not yours");"#,
            ),
            (
                r#"return "Error: " + e.getMessage();"#,
                r#"throw new IllegalStateException("Error: " + e.getMessage(), e);"#,
            ),
        ],
    )
}

#[test]
fn the_text_of_a_case_is_no_docstring() {
    let chosen = r#"vault.lock(switch (account) { case "a" -> "first"; default -> "other"; });"#;
    let case = spring_bank().with(&[("vault.lock(account);", chosen)]);
    case.judges(&[(&[], Safe), (&[("\"first\"", "\"second\"")], Refused("first"))]);
}

#[test]
fn java_code_around_the_failures_stays() {
    spring_bank().judges(&[
        (&[], Safe),
        (&[("vault.lock(account);", "/* first */ vault\n                .lock(account); // then")], Safe),
        (&[("(account)) {", "(account))"), ("yours\");\n        }", "yours\");")], Safe),
        (
            &[("\"Error 403: \" + account + \" is not yours\"", "\"Error 403: %s is not yours\".formatted(account)")],
            Safe,
        ),
        (&[("e.getMessage(), e", "e, e")], Safe),
        (&[("!vault.owns(account)", "account == null")], Refused("`!vault.owns(account)` became")),
        (&[(" WHERE id = ?", "")], Refused("WHERE id = ?")),
        (&[("Take money", "Look at money")], Refused("Take money")),
        (&[("public String", "public synchronized String")], Refused("became")),
        (&[("            vault.lock(account);\n", "")], Refused("`vault.lock(account);` is moved or gone")),
        (&[("left + \" cents are left\"", "\"OK\"")], Refused("cents are left")),
        (&[("IllegalArgumentException e", "RuntimeException e")], Refused("IllegalArgumentException")),
        (&[("\"Error: \" + e.getMessage(), e", "\"Error: bad input\", e")], Refused("loses `e.getMessage()`")),
        (&[("Error 403", "Error")], Refused("loses `403`")),
        (&[("e.getMessage(), e", "e.getMessage(), 500")], Refused("does not exist")),
        (
            &[("new IllegalStateException(\"Error 403", "new org.mcp.ToolFailedException(\"Error 403")],
            Refused("does not exist"),
        ),
        (&[("is not yours\"", "is not yours in \" + vault.url()")], Refused("sends or calls `vault.url()`")),
        (&[("new IllegalStateException(\"Error 403", "new Exception(\"Error 403")], Refused("checked exception")),
        (&[("new IllegalStateException(\"Error 403", "refusal(\"Error 403")], Refused("does not exist")),
    ]);
}

#[test]
fn a_java_throw_is_refused_where_something_meets_it() {
    let bank = spring_bank();
    let member =
        |code: &str| bank.with(&[("    private Vault vault;", &format!("    private Vault vault;\n    {code}"))]);
    let in_try = [
        ("        if (!vault", "        try {\n        if (!vault"),
        ("        try {\n            vault", "            vault"),
    ];
    each_is_judged(&[
        (bank.with(&in_try), Safe),
        (bank.with(&[("vault.lock(", "vault.withdraw(")]), Safe),
        (
            bank.with(&in_try).with(&[("IllegalArgumentException", "Exception")]),
            Refused("`catch (Exception e)` catches it"),
        ),
        (bank.with(&[("    @Tool", "    @Transactional\n    @Tool")]), Refused("`@Transactional` sees")),
        (bank.with(&[("@Service\n", "@Service\n@Transactional\n")]), Refused("`@Transactional` sees")),
        (member("void nightly() { vault.note(withdraw(\"fees\", 1)); }"), Refused("uses the value")),
        (member("void all() { vault.each(this::withdraw); }"), Refused("uses the value")),
        (
            bank.clone()
                .and_file("Web.java", "class Web { String post(Bank bank) { return bank.withdraw(\"a\", 1); } }"),
            Refused("`post`"),
        ),
        (bank.adding("import java.util.Objects;"), Safe),
        (bank.adding("import org.apache.commons.lang3.StringUtils;"), Refused("does not have")),
        (bank.adding("import io.modelcontextprotocol.spec.ToolFailure;"), Refused("does not have")),
        (bank.adding("public String toString() { return \"bank\"; }"), Refused("toString")),
    ]);
}

const SDK_BANK: &str = r#"import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import java.util.Map;

public class Bank {
    static CallToolResult answer(String text) {
        return CallToolResult.builder().addTextContent(text).build();
    }

    static void serve(Vault vault) {
        Tool tool = Tool.builder("balance", Map.of("type", "object")).description("What is left").build();
        McpServer.sync(vault.transport()).toolCall(tool, (exchange, request) -> {
            String account = (String) request.arguments().get("account");
            if (!vault.has(account)) {
                return answer("Error: no account " + account);
            }
            return answer(vault.balance(account) + " cents");
        }).build();
    }
}
"#;
const NO_ACCOUNT: &str = "answer(\"Error: no account \" + account)";
const FLAGGED: &str = "CallToolResult.builder().addTextContent(\"Error: no account \" + account).isError(true).build()";

const FAILED: &str = "static CallToolResult failed(String why) {\n    \
    return CallToolResult.builder().addTextContent(why).isError(true).build();\n}";

fn sdk_bank(cure: Edits<'_>) -> Case<'_> {
    java(SDK_BANK, ["io.modelcontextprotocol.sdk", "mcp", "2.0.0"], cure)
}

#[test]
fn a_java_result_gains_the_flag_and_nothing_else() {
    let case = sdk_bank(&[(NO_ACCOUNT, FLAGGED)]);
    case.judges(&[
        (&[], Safe),
        (&[(".isError(true)", ".isError(true).errorCode(404)")], Refused("does not exist")),
        (&[(FLAGGED, "CallToolResult.error(\"Error: no account \" + account)")], Refused("does not exist")),
        (&[("\" + account).isError", "\").isError")], Refused("loses `account`")),
        (&[("get(\"account\")", "get(\"id\")")], Refused("get(\"account\")")),
        (&[("\" cents\"", "\" EUR\"")], Refused("\" cents\"")),
    ]);
    case.adding(FAILED).judges(&[(&[(FLAGGED, "failed(\"Error: no account \" + account)")], Safe)]);
    sdk_bank(&[]).judges(&[(&[("(text).build()", "(text).isError(true).build()")], Refused("no longer succeed"))]);
}

#[test]
fn a_java_exception_may_become_a_result() {
    let thrown = "throw new IllegalArgumentException(\"Error: no account \" + account);";
    let returned = format!("return {FLAGGED};");
    let case = sdk_bank(&[]).with(&[(&format!("return {NO_ACCOUNT};"), thrown)]);
    let handler = "cents\");\n} catch (RuntimeException e) {\n\
        return CallToolResult.builder().addTextContent(\"balance failed: \" + e).isError(true).build();\n}";
    case.judges(&[
        (&[(thrown, &returned)], Shown("replaces `throw new")),
        (
            &[("String account =", "try {\nString account ="), ("cents\");", handler)],
            Shown("catch (RuntimeException e)"),
        ),
        (&[(thrown, &returned), ("no account ", "bad ")], Refused("is lost")),
        (&[(thrown, &returned), ("vault.balance(", "vault.drain(")], Refused("vault.balance")),
    ]);
}

#[test]
fn a_reactor_chain_may_flag_its_fallbacks() {
    let chain = "return Mono.justOrEmpty(vault.balance(account))\n.map(cents -> answer(cents + \" cents\"))\n\
        .defaultIfEmpty(answer(\"Error: no account \" + account))\n\
        .onErrorResume(e -> Mono.just(answer(\"Error: \" + e.getMessage())));\n";
    let body = &SDK_BANK[SDK_BANK.find("if (!vault").unwrap()..SDK_BANK.find("}).build()").unwrap()];
    let cure = [("answer(\"Error", "failed(\"Error")];
    let case = sdk_bank(&cure).with(&[
        (body, chain),
        ("sync(", "async("),
        ("java.util.Map;", "java.util.Map;\nimport reactor.core.publisher.Mono;"),
    ]);
    case.adding(FAILED).judges(&[
        (&[], Safe),
        (&[("answer(cents", "failed(cents")], Refused("`answer(cents + \" cents\")` became")),
        (&[("vault.balance(", "vault.drain(")], Refused("vault.drain")),
        (&[("e.getMessage()", "vault.url()")], Refused("vault.url()")),
    ]);
}

#[test]
fn a_result_that_is_filled_by_hand_may_get_its_blocks_and_flag() {
    let files = vec![("Endpoint.java", include_str!("../marked/java_hand_rolled/Endpoint.java").to_owned())];
    let cure = [
        (
            "\"Hello \" + params.get(\"who\")",
            "List.of(Map.of(\"type\", \"text\", \"text\", \"Hello \" + params.get(\"who\")))",
        ),
        (
            "result.put(\"error\", \"Unknown tool: \" + params.get(\"name\"));",
            "result.put(\"isError\", true);\nresult.put(\"content\", List.of(Map.of(\"type\", \"text\", \"text\", \
             \"Error: Unknown tool: \" + params.get(\"name\"))));",
        ),
    ];
    Case { files, args: &[], cure: &cure, addition: "import java.util.List;" }.judges(&[
        (&[], Shown("Hello")),
        (&[("params.get(\"name\"))));", "params)));")], Refused("sends or calls `params`")),
    ]);
}

#[test]
fn a_tool_that_never_compiled_may_be_built_as_the_finding_says() {
    let built = r#"Tool.builder("balance", Map.of("type", "object")).description("What is left").build()"#;
    let never = r#"new Tool("balance", "What is left", Map.of("type", "object"))"#;
    let as_text = r#"new Tool("balance", "What is left", "{\"type\": \"object\"}")"#;
    let case = sdk_bank(&[]).with(&[(built, never), (NO_ACCOUNT, FLAGGED)]);
    case.judges(&[(&[(never, built)], Shown("Tool.builder("))]);
    let mut old = case.with(&[(FLAGGED, "null"), ("return null;", "account = \"main\";"), ("toolCall(", "tool(")]);
    old.files[0].1 = edited(
        &old.files[0].1,
        &[("import io.modelcontextprotocol.json.McpJsonDefaults;\n", ""), ("request.arguments()", "request")],
    );
    old.files[1].1 = old.files[1].1.replace("2.0.0", "0.10.0");
    old.judges(&[
        (&[(never, as_text)], Shown("new Tool(")),
        (
            &[(never, as_text), ("\\\"object\\\"", "\\\"object\\\", \\\"required\\\": [\\\"id\\\"]")],
            Refused("another input schema"),
        ),
        (&[(never, as_text), ("What is left", "Balance")], Refused("is lost")),
    ]);
}

/// The story's replies go through HTTP in `story`.
#[test]
fn the_stored_replies_pass() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tasks");
    let read = |name: &str| fs::read_to_string(folder.join(name)).unwrap();
    let [servers, tasks] = ["servers.toml", "tuning.toml"].map(|file| toml::from_str::<Value>(&read(file)).unwrap());
    let refusal = |(name, task): (&String, &Value)| {
        let reply = read(&format!("replies/{name}.md"));
        let sandbox = Sandbox::with(&[("reply.md", &reply), ("faulty.log", &read(&format!("logs/{name}.log")))]);
        let [right, wrong] = [0, 1].map(|side| task["fault"][side].as_str().unwrap());
        let home = folder.join(servers[task["server"].as_str().unwrap()]["folder"].as_str().unwrap());
        for path in fs::read_dir(home).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file()) {
            sandbox.write(
                path.file_name().unwrap().to_str().unwrap(),
                fs::read_to_string(&path).unwrap().replacen(right, wrong, 1),
            );
        }
        let mut args = vec!["fix", ".", "-t", "faulty.log", "--reply", "reply.md", "--format", "json"];
        args.extend(task["symptom"].as_str().into_iter().flat_map(|symptom| ["--symptom", symptom]));
        let run = sandbox.run(&args);
        let is_question = !reply.contains("<region");
        (!is_question && run.json()["proposed_by"][0] != "model").then(|| format!("{name}: {}", run.stderr))
    };
    assert_none(tasks.as_object().unwrap().iter().filter_map(refusal));
}
