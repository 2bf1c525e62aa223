//! The same source gives different findings on different SDK versions.

use crate::sandbox::{Sandbox, faults};

const RAISES: &str = r#"from mcp.server.mcpserver import MCPServer
app = MCPServer("db")

@app.tool()
def describe(table: str) -> str:
    raise ValueError(f"no table named {table}")
"#;

#[test]
fn each_package_is_judged_by_its_own_version_unless_the_user_names_one() {
    let sandbox = Sandbox::with(&[
        ("old/requirements.txt", "mcp==2.0.1\n"),
        ("old/server.py", RAISES),
        ("new/pyproject.toml", "[project]\ndependencies = ['mcp>=2']\n"),
        ("new/uv.lock", "[[package]]\nname = \"mcp\"\nversion = \"2.1.0\"\n"),
        ("new/server.py", RAISES),
    ]);
    let report = sandbox.json(&["check", "."]);
    assert_eq!(faults(&report), ["hidden-error@6"]);
    assert!(report["findings"][0]["file"].as_str().unwrap().contains("new"));
    assert_eq!(faults(&sandbox.json(&["check", ".", "--sdk", "mcp@2.0.0"])), [""; 0]);
}

#[test]
fn a_build_file_that_does_not_parse_is_named() {
    let run = Sandbox::with(&[("pyproject.toml", "[project\n"), ("server.py", RAISES)]).run(&["check", "server.py"]);
    assert!(run.stderr.contains("pyproject.toml does not parse"), "{}", run.stderr);
    assert!(run.stderr.contains("assuming mcp 2."), "{}", run.stderr);
}

#[test]
fn only_the_sdks_own_result_type_is_refused_in_a_union() {
    let server = |result_type: &str| {
        let source = format!(
            "from mcp.server.fastmcp import FastMCP\nfrom pydantic import BaseModel\n{result_type}\n\
             class Rows(CallToolResult):\n    count: int\napp = FastMCP('db')\n\
             @app.tool()\ndef rows() -> Rows | str:\n    return 'none yet'\n"
        );
        faults(&Sandbox::with(&[("server.py", &source)]).json(&["check", "server.py"]))
    };
    assert_eq!(server("from mcp.types import CallToolResult"), ["removed-api@8"]);
    assert_eq!(server("class CallToolResult(BaseModel): pass"), [""; 0]);
}
