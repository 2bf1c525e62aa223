//! Which scripts are read, how their imports and versions are found, and what the other commands do with them.

use serde_json::Value;

use crate::sandbox::Sandbox;

const HEAD: &str = "import { McpServer } from \"@modelcontextprotocol/sdk/server/mcp.js\";\n\
                    const server = new McpServer({ name: \"shop\", version: \"1\" });\n";
const FAILURE: &str = "({ content: [{ type: \"text\", text: \"Error: the shop is closed\" }] })";
const MANIFEST: &str = r#"{"dependencies": {"@modelcontextprotocol/sdk": "^1.9.0"}}"#;

fn faulty() -> String {
    format!("{HEAD}server.tool(\"stock\", async () => {FAILURE});\n")
}

fn places(sandbox: &Sandbox, path: &str) -> Vec<String> {
    let report = sandbox.run(&["check", path, "--format", "json"]).json();
    let place = |one: &Value| format!("{} {}", one["file"].as_str().unwrap(), one["rule"].as_str().unwrap());
    report["findings"].as_array().unwrap().iter().map(place).collect()
}

#[test]
fn the_version_comes_from_each_kind_of_lock_file() {
    let name = "@modelcontextprotocol/sdk";
    for (file, lock) in [
        (
            "package-lock.json",
            format!("{{\n\"{name}\": \"^1.9.0\",\n\"node_modules/{name}\": {{\n  \"version\": \"1.17.3\"\n}}}}"),
        ),
        (
            "package-lock.json",
            format!(r#"{{"packages":{{"node_modules/{name}":{{"license":"MIT","version":"1.17.3"}}}}}}"#),
        ),
        ("pnpm-lock.yaml", format!("packages:\n\n  '{name}@1.17.3':\n    resolution: {{}}\n")),
        ("pnpm-lock.yaml", format!("packages:\r\n  /{name}/1.17.3:\r\n    resolution: {{}}\r\n")),
        ("yarn.lock", format!("\"{name}@^1.9.0\":\n  version \"1.17.3\"\n")),
        ("yarn.lock", format!("\"{name}@npm:^1.9.0\":\n  version: 1.17.3\n")),
    ] {
        let sandbox = Sandbox::with(&[("server.ts", &faulty()), ("package.json", MANIFEST), (file, &lock)]);
        assert!(sandbox.run(&["tools", "."]).stdout.contains("typescript-sdk 1.17.3"), "{lock}");
    }
}

#[test]
fn imports_follow_tsconfig_paths_and_workspaces() {
    let server = format!(
        "import {{ near }} from \"@/near.js\";\nimport far from \"@shop/far\";\n{HEAD}\
         server.tool(\"near\", near);\nserver.tool(\"far\", far);\n"
    );
    let sandbox = Sandbox::with(&[
        ("package.json", r#"{"workspaces": ["packages/*"]}"#),
        ("packages/app/package.json", MANIFEST),
        ("packages/app/tsconfig.json", r#"{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}} // a comment"#),
        ("packages/app/src/server.ts", &server),
        ("packages/app/src/near.ts", &format!("export const near = () => {FAILURE};\n")),
        ("packages/far/package.json", r#"{"name": "@shop/far", "main": "dist/index.js"}"#),
        ("packages/far/src/index.ts", &format!("export default () => {FAILURE};\n")),
    ]);
    let expected = ["packages/app/src/near.ts error-as-success", "packages/far/src/index.ts error-as-success"];
    assert_eq!(places(&sandbox, "."), expected);
}

#[test]
fn built_code_is_checked_only_where_the_package_has_nothing_else() {
    let code = faulty();
    let others = ["dist/server.js", "src/server.test.ts", "src/server.d.ts", "src/server.js", "src/all.min.js"];
    let sandbox = Sandbox::with(&[("package.json", MANIFEST), ("src/server.ts", &code)]);
    others.iter().for_each(|name| sandbox.write(name, &code));
    assert_eq!(places(&sandbox, "."), ["src/server.ts error-as-success"]);
    let published = Sandbox::with(&[("shop/package.json", MANIFEST), ("shop/dist/server.js", &code)]);
    assert_eq!(places(&published, "shop"), ["shop/dist/server.js error-as-success"]);
}

#[test]
fn the_scripts_of_a_web_page_change_nothing() {
    let server =
        "from mcp.server.fastmcp import FastMCP\nmcp = FastMCP()\n@mcp.tool()\ndef stock() -> str:\n    return 'ok'\n";
    let sandbox = Sandbox::with(&[("server.py", server)]);
    let before = sandbox.run(&["check", "."]);
    sandbox.write("web/broken.js", "function ( { console.log('inputSchema'); send({ method: 'tools/call' })");
    sandbox.write("web/old.js", b"// caf\xe9 \0\n");
    let after = sandbox.run(&["check", "."]);
    assert_eq!((after.code, after.stdout, after.stderr), (0, before.stdout, before.stderr));
}

#[test]
fn deep_nesting_is_refused_with_a_finding() {
    for (opening, closing) in [("(", ")"), ("[", "]"), ("!", ""), ("a => ", ""), ("a ? b : ", ""), ("a + ", "")] {
        for depth in [2_000, 200_000] {
            let code = format!("{}const deep = {}1{};\n", faulty(), opening.repeat(depth), closing.repeat(depth));
            let run = Sandbox::with(&[("server.ts", &code)]).run(&["check", "."]);
            let is_told =
                run.stdout.contains("nests deeper") || (opening == "(" && run.stdout.contains("error-as-success"));
            assert!(run.code == 1 && is_told, "{opening} {depth}: {}", run.stderr);
        }
    }
}

#[test]
fn a_server_that_does_not_parse_is_reported_beside_one_that_does() {
    let broken = format!("{HEAD}server.tool(\"open\", async () => {{\n");
    let sandbox = Sandbox::with(&[("server.ts", &faulty()), ("broken.ts", &broken)]);
    assert!(places(&sandbox, ".").contains(&"broken.ts not-checked".to_owned()));
}

#[test]
fn a_comment_waives_a_finding() {
    let code = faulty().replace("server.tool", "// mcpfix: ignore[error-as-success] old clients\nserver.tool");
    assert_eq!(places(&Sandbox::with(&[("server.ts", &code)]), "."), [""; 0]);
}

#[test]
fn a_report_masks_a_secret() {
    let code = faulty().replace("async () => ", "async ({ apiKey = \"hT7qL2vX9mRw4zKp\" }) => ");
    let run = Sandbox::with(&[("server.ts", &code)]).run(&["check", "."]);
    assert!(run.stdout.contains("apiKey") && !run.stdout.contains("hT7qL2vX9mRw4zKp"), "{}", run.stdout);
}

#[test]
fn the_output_of_the_compiler_reads_as_its_source_does() {
    let code = format!(
        r#"const index_1 = require("@modelcontextprotocol/sdk/server/index.js");
const types_1 = require("@modelcontextprotocol/sdk/types.js");
var Tools;
(function (Tools) {{ Tools["Stock"] = "stock"; }})(Tools || (Tools = {{}}));
const server = new index_1.Server({{}});
server.setRequestHandler(types_1.ListToolsRequestSchema, () => ({{ tools: [{{ name: Tools.Stock, inputSchema: {{ type: "object" }} }}] }}));
server.setRequestHandler(types_1.CallToolRequestSchema, () => __awaiter(void 0, void 0, void 0, function* () {{
    return yield Promise.resolve({FAILURE});
}}));
"#
    );
    let sandbox = Sandbox::with(&[("server.js", &code)]);
    assert!(sandbox.run(&["tools", "."]).stdout.contains("stock"));
    assert_eq!(places(&sandbox, "."), ["server.js error-as-success"]);
}

#[test]
fn preview_shows_a_schema_of_zod() {
    let tool =
        "server.tool(\"stock\", \"Counts items\", { sku: z.string().describe(\"The item's code\") }, () => {});\n";
    let sandbox = Sandbox::with(&[("server.ts", &format!("import {{ z }} from \"zod\";\n{HEAD}{tool}"))]);
    let shown = sandbox.run(&["preview", ".", "--format", "json"]).stdout;
    assert!(shown.contains("Counts items") && shown.contains("The item's code"), "{shown}");
}

#[test]
fn migrate_names_the_codemod_of_the_sdk() {
    let sandbox = Sandbox::with(&[("server.ts", &faulty())]);
    for goal in ["mcp@2", "typescript-sdk@2"] {
        let run = sandbox.run(&["migrate", ".", "--to", goal, "--offline"]);
        assert!(run.code == 2 && run.stderr.contains("@modelcontextprotocol/codemod"), "{}", run.stderr);
    }
}

#[test]
fn a_package_with_only_a_client_is_checked() {
    for package in ["@modelcontextprotocol/sdk/client/index.js", "@modelcontextprotocol/client"] {
        let code = format!(
            "import {{ Client }} from \"{package}\";\nconst client = new Client({{}});\n\
             const result = await client.callTool({{ name: \"stock\" }});\nconsole.log(result.content[0].text);\n"
        );
        let sandbox = Sandbox::with(&[("package.json", "{}"), ("ask.ts", &code), ("page.js", "function ( {")]);
        assert_eq!(places(&sandbox, "."), ["ask.ts unchecked-client-result", ". not-checked"]);
    }
}

#[test]
fn a_server_whose_tools_are_not_found_fails_the_check() {
    let serve = "import { StdioServerTransport } from \"@modelcontextprotocol/sdk/server/stdio.js\";\n\
                 await server.connect(new StdioServerTransport());\n";
    for (name, code) in [
        ("tools.ts", "import { Tool } from \"@rekog/mcp-nest\";\nclass Shop { @Tool({}) stock() {} }\n".to_owned()),
        ("tools.ts", "import { MCPTool } from \"mcp-framework\";\nexport class Stock extends MCPTool {}\n".to_owned()),
        ("server.ts", format!("{HEAD}import {{ addAll }} from \"shop-tools\";\naddAll(server);\n{serve}")),
        (
            "server.ts",
            format!("{HEAD}for (const one of Reflect.getMetadata(\"tools\")) server.tool(one.name, one.run);\n"),
        ),
        ("server.js", faulty().replace('\n', "") + &"var a=1;".repeat(4000)),
        ("server.js", "if (started) throw new Error(\"StdioServerTransport already started!\");\n".to_owned()),
    ] {
        let fine =
            format!("{HEAD}server.tool(\"open\", () => ({{ content: [{{ type: \"text\", text: \"yes\" }}] }}));\n");
        let sandbox =
            Sandbox::with(&[("a/package.json", MANIFEST), ("a/server.ts", &fine), ("b/package.json", MANIFEST)]);
        sandbox.write(&format!("b/{name}"), &code);
        let run = sandbox.run(&["check", "."]);
        assert!(run.code == 1 && run.stdout.contains("error[not-checked]"), "{name}: {}", run.stdout);
    }
    let resources = format!("{HEAD}server.resource(\"hours\", \"shop://hours\", () => ({{ contents: [] }}));\n{serve}");
    assert_eq!(Sandbox::with(&[("server.ts", &resources)]).run(&["check", "."]).code, 0);
}

#[test]
fn a_task_is_an_answer_on_the_low_level() {
    let router = |answer: &str| {
        let code = format!(
            "import {{ Server }} from \"@modelcontextprotocol/sdk/server/index.js\";\n\
             new Server({{}}).setRequestHandler(\"tools/call\", async () => ({{ {answer}: await start() }}));\n"
        );
        places(&Sandbox::with(&[("server.ts", &code)]), ".").contains(&"server.ts wrong-shape".to_owned())
    };
    assert_eq!((router("task"), router("job")), (false, true));
}
