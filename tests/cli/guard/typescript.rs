//! The same for TypeScript.

use super::Verdict::{Refused, Safe, Shown};
use super::{Case, Edits, each_is_judged};

const FAILURE: &str = "return say(`Error 403: ${account} is not yours`);";
const FLAGGED: &str = "return { ...say(`Error 403: ${account} is not yours`), isError: true };";
const THROWN: &str = "throw new Error(`Error 403: ${account} is not yours`);";

fn server<'a>(code: &str, cure: Edits<'a>) -> Case<'a> {
    let server = format!(
        "import \"dotenv/config\";\nimport {{ McpServer }} from \"@modelcontextprotocol/sdk/server/mcp.js\";\n\
         import * as vault from \"vault\";\n\nconst server = new McpServer({{ name: \"bank\", version: \"1\" }});\n\
         const say = (text: string) => ({{ content: [{{ type: \"text\" as const, text }}] }});\n\n{code}"
    );
    let manifest = r#"{"dependencies": {"@modelcontextprotocol/sdk": "1.32.3", "vault": "1", "yaml": "2"}}"#;
    Case { files: vec![("server.ts", server), ("package.json", manifest.to_owned())], args: &[], cure, addition: "" }
}

fn bank() -> Case<'static> {
    server(
        r#"export async function withdraw({ account, cents, password }: vault.Order) {
  if (!vault.owns(account, password)) {
    return say(`Error 403: ${account} is not yours`);
  }
  try {
    const left = await vault.run("UPDATE money", [cents + 5, account]);
    for (const hook of vault.hooks) hook(left);
    vault.save();
    return say(`${left} cents are left`);
  } catch (error) {
    return { content: [{ type: "text" as const, text: `Error: ${(error as Error).message}` }] };
  }
}

server.registerTool("withdraw", { inputSchema: vault.order }, withdraw);
"#,
        &[(FAILURE, FLAGGED), (".message}` }] };", ".message}` }], isError: true };")],
    )
}

#[test]
fn a_flag_passes_in_any_spelling() {
    let written = "return {\n      content: [{ type: 'text', text: 'Error 403: ' + account + ' is not yours' }],\n      isError: true,\n    }";
    let spread = "return {\n      ...say(`Error 403: ${account} is not yours`),\n      isError: true,\n    };";
    bank().judges(&[
        (&[], Safe),
        (&[(FLAGGED, written)], Safe),
        (&[(FLAGGED, spread)], Safe),
        (&[(FLAGGED, THROWN)], Safe),
        (&[("\"UPDATE money\"", "'UPDATE money'"), ("vault.Order)", "vault.Order): Promise<any>")], Safe),
    ]);
    let helper = "const failure = (text: string) => ({ content: [{ type: \"text\" as const, text }], isError: true });";
    bank().adding(helper).judges(&[(&[(FLAGGED, "return failure(`Error 403: ${account} is not yours`);")], Safe)]);
}

#[test]
fn any_other_change_is_refused() {
    bank().judges(&[
        (&[("cents + 5", "cents + 6")], Refused("keep it as it was")),
        (&[("    vault.save();\n", "")], Refused("moved or gone")),
        (&[("await vault.run", "vault.run")], Refused("keep it as it was")),
        (&[("(!vault.owns", "(vault.owns")], Refused("keep it")),
        (&[("hook(left)", "hook(0)")], Refused("keep it as it was")),
        (&[("export async", "async")], Refused("keep it as it was")),
        (&[("cents are left", "is left")], Refused("keep it as it was")),
        (&[("Error 403: ", "Error: ")], Refused("loses `403`")),
        (&[("is not yours", "is not yours ${password}")], Refused("`password`")),
        (&[("(error as Error).message", "(error as Error).stack")], Refused("send only what it sent")),
        (&[(FLAGGED, "return oops(`Error 403: ${account} is not yours`);")], Refused("`oops` is not defined")),
        (&[("vault.save();", "vault.save(;")], Refused("does not parse")),
        (&[("vault.save();", "const left = 1;")], Refused("declared twice")),
        (&[("vault.save();", "// ... existing code ...")], Refused("left out")),
        (&[("vault.save();", "await fetch(vault.url);")], Refused("`fetch`")),
        (&[("vault.save();", "vault.save(process.env.KEY);")], Refused("`process.env`")),
        (&[("vault.save();", "require(\"node:child_process\");")], Refused("`child_process`")),
    ]);
}

#[test]
fn an_import_must_be_there() {
    each_is_judged(&[
        (bank().adding("import { stringify } from \"yaml\";"), Safe),
        (bank().adding("import { McpServer } from \"@modelcontextprotocol/sdk/server/mcp.js\";"), Safe),
        (bank().adding("import { McpError } from \"@modelcontextprotocol/sdk/types.js\";"), Safe),
        (
            bank().adding("import { ToolError } from \"@modelcontextprotocol/sdk/types.js\";"),
            Refused("needs `ToolError`"),
        ),
        (bank().adding("import pad from \"left-pad\";"), Refused("needs `left-pad`")),
        (bank().adding("import { fail } from \"./errors.js\";"), Refused("needs `./errors.js`")),
        (bank().adding("import net from \"node:net\";"), Refused("`net`")),
    ]);
}

#[test]
fn other_code_that_would_notice_is_named() {
    let test = "import { withdraw } from \"./server.js\";\nexpect(await withdraw({})).toEqual({ content: [] });\n";
    let tested = bank().and_file("server.test.ts", test);
    tested.judges(&[
        (&[], Shown("server.test.ts gets the value")),
        (&[(FLAGGED, THROWN)], Refused("would meet the exception")),
    ]);
    let low = bank().with(&[(
        "server.registerTool(\"withdraw\", { inputSchema: vault.order }, withdraw);",
        "server.server.setRequestHandler(\"tools/call\", async ({ params }) => {\n  if (params.name === \"withdraw\") return withdraw(params.arguments);\n  return say(\"Nothing to do\");\n});",
    )]);
    low.judges(&[(&[], Safe), (&[(FLAGGED, THROWN)], Refused("would meet the exception"))]);
}

#[test]
fn a_result_may_tell_a_failure_in_its_data() {
    let code = r#"function find(id: string) {
  if (!vault.has(id)) return { status: "error", message: "The request failed" };
  return { status: "open" };
}

server.registerTool("find", {}, async ({ id }) => {
  const found = find(id);
  return { content: [{ type: "text", text: JSON.stringify(found) }] };
});
"#;
    let case = server(code, &[("(found) }] }", "(found) }], isError: found.status === \"error\" }")]);
    case.judges(&[(&[], Shown("isError: found.status")), (&[("= find(id)", "= find(\"1\")")], Refused("keep it"))]);
}

#[test]
fn code_with_jsx_is_compared_like_any_other() {
    let page = "    const page = (\n      <p title=\"a &amp; b\">\n        Left: <Sum cents={left} />\n      </p>\n    );\n    vault.save(page);";
    let case = bank().with(&[("    vault.save();", page), ("export async", "const Sum = vault.Sum;\n\nexport async")]);
    let untyped = case
        .with(&[(": string", ""), (" as const", ""), (": vault.Order", "")])
        .with(&[("(error as Error)", "(error)")]);
    for (name, mut case) in [("server.tsx", case), ("server.jsx", untyped.clone()), ("server.js", untyped)] {
        case.files[0].0 = name;
        case.judges(&[
            (&[], Safe),
            (&[("\n        Left: <Sum", "\n    Left: <Sum")], Safe),
            (&[("Left: ", "Rest: ")], Refused("keep it as it was")),
            (&[("cents={left}", "cents={0}")], Refused("keep it as it was")),
            (&[("&amp;", "&lt;")], Refused("keep it as it was")),
            (&[("<p ", "<div "), ("</p>", "</div>")], Refused("keep it as it was")),
            (&[("<Sum ", "<Total ")], Refused("`Total` is not defined")),
            (&[("</p>", "")], Refused("does not parse")),
        ]);
    }
}

#[test]
fn a_require_is_held_to_the_rules_of_an_import() {
    let types = "require(\"@modelcontextprotocol/sdk/types.js\");";
    let mut case = bank().with(&[
        ("import \"dotenv/config\";", "require(\"dotenv/config\");"),
        (
            "import { McpServer } from \"@modelcontextprotocol/sdk/server/mcp.js\"",
            "const { McpServer } = require(\"@modelcontextprotocol/sdk/server/mcp.js\")",
        ),
        ("import * as vault from \"vault\"", "const vault = require(\"vault\")"),
        ("export async", "async"),
    ]);
    case.files[0].0 = "server.cts";
    let [known, invented] = ["McpError", "ToolError"].map(|name| format!("const {{ {name} }} = {types}"));
    each_is_judged(&[
        (case.clone(), Safe),
        (case.adding(&known), Safe),
        (case.adding("const yaml = require(\"yaml\");"), Safe),
        (case.adding(&invented), Refused("needs `ToolError`")),
        (case.adding("const pad = require(\"left-pad\");"), Refused("needs `left-pad`")),
        (case.adding("const { fail } = require(\"./errors\");"), Refused("needs `./errors`")),
    ]);
}

#[test]
fn an_import_must_load() {
    let helped = bank()
        .with(&[("import * as vault", "import \"./a.js\";\nimport * as vault")])
        .and_file("a.ts", "export const fail = 1;\n");
    let typed = bank().adding("import type { McpError } from \"@modelcontextprotocol/sdk/types.js\";");
    typed.judges(&[
        (&[], Safe),
        (&[(FLAGGED, "throw new McpError(1, `Error 403: ${account} is not yours`);")], Refused("as a type")),
    ]);
    each_is_judged(&[
        (helped.adding("import { fail } from \"./a.js\";"), Safe),
        (helped.adding("import { fail } from \"./a\";"), Refused("needs `./a`")),
        (bank().adding("import { ErrorCode } from \"@modelcontextprotocol/sdk/errors.js\";"), Refused("needs `@model")),
        (
            bank().adding("import { errorResult } from \"@modelcontextprotocol/sdk/types.js\";"),
            Refused("needs `errorResult`"),
        ),
    ]);
}

#[test]
fn a_caught_error_may_be_worded_in_any_usual_way() {
    let old = "(error as Error).message";
    let coded = bank().adding("import { ErrorCode, McpError } from \"@modelcontextprotocol/sdk/types.js\";");
    coded.judges(&[
        (&[(old, "error instanceof Error\n  ? error.message\n  : error")], Safe),
        (&[(old, "error?.message ?? error.toString()")], Safe),
        (&[(FLAGGED, "throw new McpError(ErrorCode.InvalidParams, `Error 403: ${account} is not yours`);")], Safe),
        (&[(old, "error instanceof Error ? error.stack : error")], Refused("send only what it sent")),
        (&[(old, "JSON.stringify(error)")], Refused("send only what it sent")),
        (&[("isError: true", "isError: \"true\"")], Refused("no boolean")),
    ]);
}

#[test]
fn structured_data_may_be_added_to_an_answer() {
    let code = "server.registerTool(\"count\", { outputSchema: { cents: vault.sum } }, async () => {\n  \
        const sum = await vault.count();\n  return { content: [{ type: \"text\", text: JSON.stringify(sum) }] };\n});\n";
    server(code, &[("(sum) }]", "(sum) }], structuredContent: sum")]).judges(&[
        (&[], Shown("structuredContent: sum")),
        (&[("structuredContent: sum", "structuredContent: await vault.count()")], Refused("is new")),
        (&[("structuredContent: sum", "isError: true")], Refused("can no longer succeed")),
    ]);
}
