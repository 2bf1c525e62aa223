//! The ways in which real TypeScript servers register tools, route calls and keep their output off stdout.

use std::collections::BTreeSet;

use crate::sandbox::Sandbox;

const HEAD: &str = r#"import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js"; import { z } from "zod"; import { Server } from "@modelcontextprotocol/sdk/server/index.js"; import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js"; import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";"#;
const MANIFEST: &str = r#"{"dependencies": {"@modelcontextprotocol/sdk": "1.20.0"}}"#;
/// Each word stands for its code, which stays on the word's line.
const SHORT: [(&str, &str); 8] = [
    ("HIGH", r#"const server = new McpServer({ name: "shop", version: "1" });"#),
    ("LOW", r#"const server = new Server({ name: "shop", version: "1" });"#),
    (
        "LIST",
        "server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [entry('get_price'), entry('put_order')] })); function entry(name) { return { name, inputSchema: { type: 'object' } }; }",
    ),
    ("ROUTE", "server.setRequestHandler(CallToolRequestSchema, async ({ params: { name } }) =>"),
    ("TOOL", "server.tool('stock', async () => GOOD);"),
    ("GOOD", r#"({ content: [{ type: "text", text: "12 in stock" }] })"#),
    ("BAD", r#"({ content: [{ type: "text", text: "Error: the shop is closed" }] })"#),
    ("CONNECT", "await server.connect(new StdioServerTransport());"),
];

/// A line with a finding ends in `// SEVERITY RULE`. Gives the names of the tools.
#[track_caller]
fn check_files(files: &[(&str, &str)]) -> Vec<String> {
    let (sandbox, mut marked) = (Sandbox::with(&[("package.json", MANIFEST)]), BTreeSet::new());
    for (name, code) in files {
        let code = SHORT.iter().fold((*code).to_owned(), |code, (word, long)| code.replace(word, long));
        let marks = code.lines().zip(1..).filter_map(|(text, line)| Some((line, text.split_once(" // ")?.1)));
        marked.extend(marks.map(|(line, mark)| format!("{name}:{line} {mark}")));
        sandbox.write(name, code.replace("HEAD", HEAD));
    }
    let report = sandbox.run(&["check", ".", "--format", "json"]).json();
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let findings = report["findings"].as_array().unwrap().iter().filter(|one| one["severity"] != "note");
    let found = findings
        .map(|one| format!("{}:{} {} {}", text(&one["file"]), one["line"], text(&one["severity"]), text(&one["rule"])));
    assert_eq!(found.collect::<BTreeSet<_>>(), marked, "{files:#?}");
    report["tools"].as_array().unwrap().iter().map(|tool| text(&tool["name"])).collect()
}

#[track_caller]
fn check(code: &str) -> Vec<String> {
    check_files(&[("server.ts", &format!("HEAD {code}"))])
}

#[test]
fn tools_are_found_in_each_kind_of_table() {
    for code in [
        "HIGH for (const all of [['stock', 'Counts', {}, run]]) server.tool(...all);",
        "HIGH const table = new Map([['stock', run]]); for (const [name, own] of table) server.tool(name, own);",
        "HIGH const input = z.object({}); if (input instanceof z.ZodObject) server.tool('stock', input.shape, run);",
        "LOW const table = {}; Object.assign(table, { stock: { run } }); ROUTE table[name].run());
         server.setRequestHandler(ListToolsRequestSchema, () => ({
           tools: Object.keys(table).map((name) => ({ name, inputSchema: { type: 'object' } })) }));",
    ] {
        assert_eq!(check(&format!("const run = async () => BAD; // error error-as-success\n{code}")), ["stock"]);
    }
}

#[test]
fn each_function_that_a_wrapper_may_choose_is_checked() {
    let code = "HIGH function guarded(run) { if (!process.env.KEY) return () => GOOD; return run; }
        server.tool('stock', guarded(async () => BAD)); // error error-as-success";
    assert_eq!(check(code), ["stock"]);
}

#[test]
fn a_registration_through_an_unknown_method_is_reported() {
    check(
        "HIGH TOOL export function add(host) { host.registerTool('price', {}, () => GOOD);
        host.paidTool('order', { description: 'Orders' }, () => GOOD); } // warning not-checked",
    );
}

#[test]
fn a_specifier_may_have_a_version_or_lead_into_a_build() {
    for path in ["npm:@modelcontextprotocol/sdk@1.20.0", "@modelcontextprotocol/sdk/dist/cjs"] {
        let code = format!("import {{ McpServer }} from '{path}/server/mcp.js'; HIGH TOOL");
        assert_eq!(check_files(&[("server.ts", &code)]), ["stock"]);
    }
}

#[test]
fn a_package_may_get_its_server_from_another() {
    let code = "import type { Host } from '@shop/mcp-host';
        export const add = (host: Host) => host.registerTool('stock', {}, async () => BAD); // error error-as-success";
    assert_eq!(check_files(&[("tools.ts", code)]), ["stock"]);
}

#[test]
fn a_handler_is_followed_through_each_way_to_choose_it() {
    for code in [
        "const table = [{ id: 'get_price', run }, { id: 'put_order', run }]
           .reduce((all, one) => ({ ...all, [one.id]: one.run }), {}); ROUTE table[name]());",
        "class Shop { get_price = run; put_order = run; } const shop = new Shop(); ROUTE shop[name]());",
        "class Shop { ask = run; } let shop; ROUTE shop.ask()); function main() { shop = new Shop(); } main();",
        "const context = new AsyncLocalStorage(); ROUTE context.run({}, run));",
        "import limiter from 'p-limit'; const limit = limiter(2); ROUTE limit(run));",
    ] {
        check(&format!(
            "const run = async () => {{ if (open()) return GOOD;\nreturn BAD; }}; // error error-as-success\nLOW LIST {code}"
        ));
    }
}

#[test]
fn a_tool_reaches_only_its_own_group() {
    let groups = "function read(name) { switch (name) { case 'get_price': return GOOD; } }
        function write(name) { switch (name) { case 'put_order': return GOOD; } }
        const READS = [{ name: 'get_price' }], NAMES = new Set(['get_price']);";
    for test in ["name.startsWith('get_')", "NAMES.has(name)", "READS.some((tool) => tool.name === name)"] {
        check(&format!("LOW LIST {groups} ROUTE {test} ? read(name) : write(name));"));
    }
}

#[test]
fn only_a_tool_that_cannot_answer_is_taken_for_an_unknown_one() {
    check("LOW LIST ROUTE { if (isOpen(name)) return GOOD;\nthrow new Error(`Unknown tool: ${name}`); });");
    check(
        "LOW LIST ROUTE { if (name === 'get_price') return GOOD;
         throw new Error(`Unknown tool: ${name}`); }); // error hidden-error",
    );
}

#[test]
fn a_router_that_is_not_followed_is_reported() {
    check("import { handlers } from './generated.js'; LOW LIST\nROUTE handlers[name]()); // warning not-checked");
}

#[test]
fn output_that_a_stdio_server_never_writes_is_no_fault() {
    for code in [
        "if (process.env.WEB) { startWeb(server); console.log('up'); } else { CONNECT }",
        "async function start() { CONNECT } if (flags.local) await start(); else console.log('up');",
        "async function start(port) { if (!port) { CONNECT return; } console.log('up'); } start(read());",
        "switch (mode) { case 'login': console.log('Open this page'); break; default: CONNECT }",
        "const isLocal = () => process.argv.includes('--stdio'); function mayPrint() { return !isLocal(); }
         function say(text) { if (mayPrint()) console.log(text); } say('up'); CONNECT",
        "function say(text) { if (process.env.MODE === 'stdio') return; console.log(text); } say('up'); CONNECT",
        "CONNECT process.on('SIGINT', async () => { console.log('bye'); await server.close(); process.exit(0); });",
        "server.tool('title', async ({ page }) => { await page.evaluate(() => console.log(1)); return GOOD; }); CONNECT",
        "(console as any).log = console.error; console.log('up'); CONNECT",
    ] {
        check(&format!("HIGH TOOL\n{code}"));
    }
    let library = "export const count = () => 1;\nconst isMain = process.argv[1] === fileURLToPath(import.meta.url);
        if (isMain) console.log('demo');";
    check_files(&[
        ("server.ts", "HEAD import { count } from './lib.js'; HIGH TOOL count(); CONNECT"),
        ("lib.ts", library),
    ]);
}

#[test]
fn output_beside_the_start_is_a_fault_and_a_switch_makes_it_unsure() {
    for code in [
        "if (process.env.WEB) startWeb(server); else { CONNECT\nconsole.log('up'); } // error stdout-pollution",
        "if (process.env.DEBUG)\nconsole.log('up'); // error stdout-pollution\nCONNECT",
        "function say(text) { if (mode !== 'stdio') return;\nconsole.log(text); } // error stdout-pollution\nsay('up'); CONNECT",
        "async function start() { CONNECT }\nconsole.log('up'); // error stdout-pollution\nawait start(); process.exit(0);",
        "let quiet; function say(text) { if (!quiet)\nconsole.log(text); } // warning stdout-pollution\nsay('up'); CONNECT",
    ] {
        check(&format!("HIGH TOOL\n{code}"));
    }
}

#[test]
fn the_import_of_an_sdk_does_not_load_the_file_named_server() {
    let web = "HEAD import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
        HIGH TOOL console.log('up'); server.connect(new SSEServerTransport('/', answer));";
    check_files(&[
        ("server.ts", "HEAD HIGH TOOL CONNECT\nconsole.log('up'); // error stdout-pollution"),
        ("web.ts", web),
    ]);
}

#[test]
fn an_empty_list_in_place_of_a_failed_answer_hides_the_failure() {
    let tool = |test: &str, mark: &str| {
        format!(
            "HIGH async function ask() {{ try {{ return await read(); }} catch {{ return null; }} }}
             server.tool('stock', async () => {{ const answer = await ask();
             const items = answer?.items ?? [];{mark}
             {test} return {{ content: [{{ type: 'text', text: `Stock: ${{items.length}}` }}] }}; }});"
        )
    };
    check(&tool("", " // warning swallowed-exception"));
    check(&tool("if (!answer) throw new Error('The stock service did not answer');", ""));
}

#[test]
fn an_empty_list_for_a_failed_check_hides_the_failure_in_any_answer() {
    let tool = |test: &str, mark: &str| {
        format!(
            "HIGH async function items() {{ const found = await query(); if ({test})
               return [];{mark}
             return found.rows; }}
             server.tool('stock', async () => {{ const all = await items(); let text = 'Stock:';
             for (const one of all) text += one.name; return {{ content: [{{ type: 'text', text }}] }}; }});"
        )
    };
    check(&tool("!found.success", " // warning swallowed-exception"));
    check(&tool("found.rows.length === 0", ""));
}

#[test]
fn a_client_may_come_from_another_file() {
    let code = "import { client } from './connect.js';
        const result = await client.callTool({ name: 'stock', arguments: {} });
        show(result.content[0].text); // warning unchecked-client-result";
    check_files(&[
        ("app.ts", code),
        ("other.ts", "const result = await agent.callTool('stock'); show(result.content[0].text);"),
    ]);
}
