//! What `fix` writes into TypeScript and JavaScript, and what it shows a model. tests/live runs the servers.

use crate::sandbox::Sandbox;

const MANIFEST: (&str, &str) = ("package.json", r#"{"dependencies": {"@modelcontextprotocol/sdk": "1.32.3"}}"#);
const HEAD: &str = "import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'

const server = new McpServer({ name: 'a', version: '1' })
server.connect(new StdioServerTransport())
";

/// The code after the head, once it is fixed, and what `fix` says.
fn fixed(code: &str, others: &[(&str, &str)], args: &[&str]) -> (String, String) {
    let sandbox = Sandbox::with(&[&[MANIFEST, ("server.js", &format!("{HEAD}{code}"))], others].concat());
    let run = sandbox.run(&[&["fix", "--offline", "--apply"], args].concat());
    (sandbox.read("server.js").replace(HEAD, ""), run.stderr)
}

fn tool(body: &str) -> String {
    format!(
        "server.tool('t', async ({{ n }}) => {{\n\t{body}\n\treturn {{ content: [{{ type: 'text', text: n }}] }}\n}})\n"
    )
}

#[test]
fn the_flag_takes_the_layout_of_its_literal() {
    for (before, after) in [
        ("{ content: [B] }", "{ content: [B], isError: true }"),
        ("{\n\t\tcontent: [B],\n\t}", "{\n\t\tcontent: [B],\n\t\tisError: true,\n\t}"),
        ("{\n\t\tcontent: [B] // why\n\t}", "{\n\t\tcontent: [B], // why\n\t\tisError: true\n\t}"),
        ("{ 'content': [B] }", "{ 'content': [B], 'isError': true }"),
        ("{ isError: false, content: [B] }", "{ isError: true, content: [B] }"),
        ("{ content: [B], is_error: true }", "{ content: [B], isError: true }"),
    ] {
        let [before, after] = [before, after].map(|it| {
            tool(&format!("if (!n) return {}", it.replace('B', "{ type: 'text', text: 'Error: give a name' }")))
        });
        assert_eq!(fixed(&before, &[], &[]).0, after);
        let crlf = |code: &str| format!("\u{feff}{HEAD}{code}").replace('\n', "\r\n");
        let sandbox = Sandbox::with(&[MANIFEST, ("server.js", &crlf(&before))]);
        assert_eq!(sandbox.run(&["fix", "--offline", "--apply"]).code, 0);
        assert_eq!(sandbox.read("server.js"), crlf(&after));
    }
}

#[test]
fn the_report_tells_apart_statements_that_start_alike() {
    let answer =
        |text: &str| format!("return {{\n\t\tcontent: [\n\t\t{{\n\t\ttype: 'text',\n\t\ttext: {text} }}]\n\t}}");
    let (first, second) = (answer("'Error: give a name'"), answer("'Shorter names work better'"));
    let code = tool(&format!("if (!n) {first}\n\tif (!(await fetch(n)).ok) {second}"));
    let (after, said) = fixed(&code, &[], &[]);
    assert_eq!(after.matches("isError").count(), 1, "{after}");
    assert!(said.contains("cover 1 error:\n  server.js:7:") && said.contains("server.js:14: "), "{said}");
}

#[test]
fn a_test_that_sees_the_whole_result_or_stdout_makes_the_fix_unsafe() {
    let code = "export function load(n) {\n\tconsole.log('loading')\n\
        \tif (!n) return { content: [{ type: 'text', text: 'Error: give a name' }] }\n\
        \treturn { content: [{ type: 'text', text: n }] }\n}\nserver.tool('t', async ({ n }) => load(n))\n";
    let with = |test: &str, args| {
        fixed(code, &[("server.test.js", &format!("import {{ load }} from './server.js'\n{test}\n"))], args)
    };
    let (after, _) = with("expect(load('').content[0].text).toMatch('Error')", &[]);
    assert!(after.contains("isError: true") && after.contains("console.error('loading')"), "{after}");
    let test = "vi.spyOn(console, 'log')\nexpect(load('')).toEqual({ content: [] })";
    let (after, said) = with(test, &[]);
    assert!(after == code && said.contains("other code gets this value") && said.contains("on stdout"), "{said}");
    assert!(with(test, &["--unsafe-fixes"]).0.contains("isError: true"));
}

#[test]
fn unsafe_fixes_are_written_only_on_request() {
    let spawns =
        format!("import {{ execSync }} from 'node:child_process'\n{}", tool("execSync(n, { stdio: 'inherit' })"));
    let router = "server.server.setRequestHandler('tools/call', async ({ params }) => {\n\
        \tif (!params.arguments.n) throw new Error('Give a name,\\n' + `or\n two`)\n\
        \treturn { content: [{ type: 'text', text: params.arguments.n }] }\n})\n";
    let schema = "server.server.setRequestHandler('tools/list', async () => ({\n\
        \ttools: [{ name: 't', inputSchema: { type: 'object', properties: { n: { type: 'str', required: true } } } }]\n}))\n";
    for (before, written) in [
        (tool("if (!n) return { content: [] }"), "content: [{ type: 'text', text: 'No results.' }]"),
        (
            tool("try { save(n) } catch { return { content: [] } }"),
            "catch (error) { return { content: [{ type: 'text', text: error instanceof",
        ),
        (tool("if (n === '?') return { answer: 42 }"), "text: JSON.stringify({ answer: 42 })"),
        (spawns, "stdio: ['ignore', "),
        (
            format!("import {{ fork }} from 'child_process'\n{}", tool("fork('a.js')")),
            "fork('a.js', { stdio: ['ignore', 2, 'inherit', 'ipc'] })\n",
        ),
        (
            tool("if (!n) throw { code: 4, message: 'Give a name to look for' }"),
            "throw Object.assign(new Error(), { code: 4,",
        ),
        (
            tool("if (n) return { structuredContent: { n } }"),
            "{ n }, content: [{ type: 'text', text: JSON.stringify({ n }) }] }",
        ),
        (
            tool(
                "const rows = await find(n)\n\tif (n) return { content: rows.map((text) => ({ type: 'text', text })) }",
            ),
            "rows.length ? rows.map((text) => ({ type: 'text', text })) : [{ type: 'text', text: 'No results.' }]",
        ),
        (
            router.to_owned(),
            "\ttry {\n\t\tif (!params.arguments.n) throw new Error('Give a name,\\n' + `or\n two`)\n\t\treturn",
        ),
        (format!("{schema}{router}"), "n: { type: 'string' } }, required: ['n']"),
    ] {
        let (safe, said) = fixed(&before, &[], &[]);
        assert!(!safe.contains(written) && said.contains("--unsafe-fixes"), "{said}");
        let (after, said) = fixed(&before, &[], &["--unsafe-fixes"]);
        assert!(after.contains(written), "{after}{said}");
    }
}

#[test]
fn a_model_sees_the_code_that_it_asks_for_and_no_secret() {
    let body = "if (!open(n, 'x')) return { content: [{ type: 'text', text: 'Error: it is locked' }] }";
    let server = format!(
        "{HEAD}import {{ open }} from './key-store.js'\nconst API_KEY = 'q7Zk2mW9xTb4Lr8v'\n{}",
        tool(body).replace("'x'", "API_KEY")
    );
    let store = "export const open = (n, key) => connect({ user: n, key, password: `Tr0ub4dor-and-3` })\n";
    let like = "from mcp.server.fastmcp import FastMCP\nmcp = FastMCP('a')\n@mcp.tool()\ndef t(n: str) -> str:\n    return n.upper()\n";
    let sandbox = Sandbox::with(&[
        ("app/package.json", MANIFEST.1),
        ("app/src/server.ts", &server),
        ("app/src/key-store.ts", store),
        ("old/good.py", like),
    ]);
    sandbox.write("app/lib/limits.mjs", "export const LIMIT = 77\n");
    sandbox
        .write("reply.md", "<look>\ndefinition open\ndefinition LIMIT\nsearch API_KEY\nfile package.json\n</look>\n");
    let run = sandbox.run(&[
        "fix",
        "app/src",
        "--symptom",
        "t answers wrongly",
        "--like",
        "old/good.py",
        "--reply",
        "reply.md",
    ]);
    for shown in
        ["export const open", "LIMIT = 77", "API_KEY = '__SECRET_", "sdk\": \"1.32.3", "n.upper()", "isError: true"]
    {
        assert!(run.stdout.contains(shown), "{shown} is not in {}{}", run.stdout, run.stderr);
    }
    assert!(!run.stdout.contains("q7Zk2mW9") && !run.stdout.contains("Tr0ub4dor"), "{}", run.stdout);
}

#[test]
fn a_later_fix_uses_the_helper_that_is_there() {
    let tool = |name: &str| {
        format!(
            "function {name}(n) {{\n\tif (!n) return {{ success: false, message: 'The request failed' }}\n\treturn {{ success: true }}\n}}\n\
             server.tool('{name}', async ({{ n }}) => ({{ content: [{{ type: 'text', text: JSON.stringify({name}(n)) }}] }}))\n"
        )
    };
    let once = fixed(&tool("first"), &[], &[]).0;
    assert!(once.contains("\treturn data.success === false\n") && !once.contains([';', '"']), "{once}");
    let twice = fixed(&format!("{once}{}", tool("second")), &[], &[]).0;
    assert_eq!(twice, once + &tool("second").replace("=> (", "=> withErrorFlag("));
}

const FAILURE: &str = "{ content: [{ type: 'text', text: 'Error: give a name' }] }";

/// The rule and the severity of each finding.
fn findings(code: &str) -> Vec<String> {
    let sandbox = Sandbox::with(&[MANIFEST, ("server.js", &format!("{HEAD}{code}"))]);
    let report = sandbox.run(&["check", "--format", "json"]).json();
    let line = |one: &serde_json::Value| ["severity", "rule"].map(|key| one[key].as_str().unwrap()).join(" ");
    report["findings"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn a_prompt_hides_a_default_of_a_schema_and_an_encoded_login() {
    let code = tool(&format!(
        "const env = z.object({{ API_SECRET: z.string().min(3).default('Z0dDefault991'), MODE: z.string().default('quick') }})\n\
         \tuse(Buffer.from('admin:B4sicPw1234').toString('base64'), btoa('root:Oth3rPw567'), Buffer.from('plain words'))\n\
         \tif (!n) return {FAILURE}"
    ));
    let sandbox = Sandbox::with(&[MANIFEST, ("server.js", &format!("{HEAD}{code}"))]);
    let prompt = sandbox.run(&["fix", "--symptom", "t answers wrongly", "--show-prompt"]).stdout;
    assert!(prompt.contains("'quick'") && prompt.contains("'plain words'"), "{prompt}");
    assert!(["Z0dDefault991", "B4sicPw1234", "Oth3rPw567"].iter().all(|it| !prompt.contains(it)), "{prompt}");
}

#[test]
fn output_that_a_command_shares_with_a_tool_stays_on_stdout() {
    let shared = format!(
        "export const show = (n) => {{ console.log(n) }}\nfunction convert(n) {{ show(n) }}\n{}",
        tool("convert(n)")
    );
    for command in [
        "if (process.argv[2] === 'show') { show(process.argv[3]); process.exit(0) }\n",
        "function cli() { convert(process.argv[3]) }\nif (process.argv[2] === 'convert') cli()\n",
        "import { program } from 'commander'\nprogram.command('convert').action(convert)\n",
    ] {
        let code = format!("{shared}{command}");
        let (after, said) = fixed(&code, &[], &[]);
        assert!(after == code && said.contains("on stdout"), "{after}{said}");
    }
    assert_eq!(fixed(&shared, &[("report.js", "import { show } from './server.js'\nshow('all')\n")], &[]).0, shared);
    let only_tool = format!("{shared}const folder = process.argv[2]\n");
    assert!(fixed(&only_tool, &[], &[]).0.contains("console.error(n)"));
}

#[test]
fn a_result_that_other_code_may_flag_is_only_a_warning() {
    let fails = tool(&format!("if (!n) return {FAILURE}"));
    let wrapped = |change: &str| {
        format!(
            "const add = server.tool.bind(server)\n\
             server.tool = (name, run) => add(name, async (a) => {{ const r = await run(a); {change}; return r }})\n{fails}"
        )
    };
    let lent = |call: &str| {
        let body = format!("if (!n) {{ const r = {FAILURE}; {call}; return r }}");
        format!("function mark(r) {{ r.isError = true }}\n{}", tool(&body))
    };
    for code in [
        wrapped("if (r.isError) return hidden()"),
        wrapped("if (r.content[0].text.startsWith('Error')) r.isError = true"),
        lent("mark(r)"),
        lent("await finish(r)"),
    ] {
        assert_eq!(findings(&code), ["warning error-as-success"], "{code}");
        assert_eq!(fixed(&code, &[], &[]).0, code);
    }
    assert_eq!(findings(&lent("Object.assign(r, { isError: true })")), [""; 0]);
    for code in [lent("logger.warn(r)"), format!("entry.tool = 't'\n{fails}")] {
        assert_eq!(findings(&code), ["error error-as-success"], "{code}");
    }
}

#[test]
fn a_caller_of_a_registered_tool_or_a_command_that_prints_the_result_makes_the_fix_unsafe() {
    let kept = format!("const one = {}", tool(&format!("if (!n) return {FAILURE}")));
    assert!(fixed(&format!("{kept}one.disable()\n"), &[], &[]).0.contains("isError: true"));
    let library = format!(
        "export function run(n) {{\n\tif (!n) return {FAILURE}\n\treturn {{ content: [{{ type: 'text', text: n }}] }}\n}}\n"
    );
    let run = "import { run } from './lib.js'\nserver.tool('t', async ({ n }) => run(n))\n";
    let command = "const { run } = await import('./lib.js')\nconsole.log(JSON.stringify(run(process.argv[2])))\n";
    for code in [&format!("{kept}save(await one.handler({{ n: '' }}))\n"), run] {
        let sandbox = Sandbox::with(&[
            MANIFEST,
            ("server.js", &format!("{HEAD}{code}")),
            ("lib.js", &library),
            ("cli.js", command),
        ]);
        let said = sandbox.run(&["fix", "--offline", "--apply"]).stderr;
        assert!(sandbox.read("lib.js") == library && said.contains("other code gets this value"), "{said}");
        assert!(said.contains("--unsafe-fixes") && !sandbox.read("server.js").contains("isError"), "{said}");
    }
}

#[test]
fn a_printer_that_the_transport_chooses_is_judged_on_stdio() {
    let with = |choice: &str| findings(&format!("const stdio = isSet()\nconst log = {choice}\n{}", tool("log('x')")));
    assert!(with("stdio ? console.error : console.log").is_empty());
    assert!(with("process.env.MODE !== 'stdio' ? console.log : () => {}").is_empty());
    assert_eq!(with("stdio ? console.log : console.error"), ["error stdout-pollution"]);
}

#[test]
fn a_type_gets_the_flag_only_where_no_other_type_depends_on_its_members() {
    let with = |members: &str, other: &str| {
        let code = format!(
            "{HEAD}type Own = {{ {members}content: Block[] }}\n{other}\n\
             function run(n: string): Own {{\n\tif (!n) return {FAILURE}\n\treturn {{ content: [{{ type: 'text', text: n }}] }}\n}}\n\
             server.tool('t', async ({{ n }}): Promise<Own> => run(n))\n"
        );
        let sandbox = Sandbox::with(&[MANIFEST, ("server.ts", &code)]);
        sandbox.run(&["fix", "--offline", "--apply"]);
        sandbox.read("server.ts")
    };
    assert!(with("", "").contains("isError?: boolean"));
    for other in ["let empty: Required<Own>", "let labels: Record<keyof Own, string>"] {
        let after = with("", other);
        assert!(after.contains("...{ isError: true }") && !after.contains("isError?"), "{after}");
    }
    assert!(with("[key: string]: unknown; ", "").contains("}], isError: true }"));
    let after = with("[key: string]: Block[]; ", "");
    assert!(
        !after.contains("}], isError") && !after.contains("...{ isError") && !after.contains("isError?"),
        "{after}"
    );
}

#[test]
fn only_dotenv_17_is_told_to_be_quiet() {
    let code = format!("require('dotenv').config()\n{}", tool(""));
    for (range, is_loud) in
        [("^16.4.5", false), ("^17.2.0", true), ("17.0.1", true), ("^18.0.0", false), (">=17", false)]
    {
        let manifest = MANIFEST.1.replace("}}", &format!(", \"dotenv\": \"{range}\"}}}}"));
        let (after, said) = fixed(&code, &[(MANIFEST.0, &manifest)], &[]);
        assert_eq!(after.contains("config({ quiet: true })"), is_loud, "{range}: {said}");
    }
}

#[test]
fn a_proxy_or_a_derived_type_makes_the_flag_unsafe() {
    let code = format!(
        "function run(n) {{\n\tif (!n) return {FAILURE}\n\treturn {{ content: [{{ type: 'text', text: n }}] }}\n}}\nserver.tool('t', ({{ n }}) => run(n))\nexport {{ run }}\n"
    );
    for (other, is_safe) in [
        ("export const spy = new Proxy(server, { get: (own, key) => watched(own[key]) })", false),
        ("export const settings = new Proxy({}, { get: (_, key) => read(key) })", true),
        ("type Sent = ReturnType<typeof run>\nconst none: Required<Sent> = { content: [] }", false),
        ("type Sent = ReturnType<typeof run>\nconst none: Sent = { content: [] }", true),
    ] {
        let (after, said) =
            fixed(&code, &[("other.ts", &format!("import {{ run }} from './server.js'\n{other}\n"))], &[]);
        assert_eq!(after.contains("isError"), is_safe, "{other}: {said}");
    }
}

#[test]
fn a_prompt_hides_a_secret_in_jsx() {
    let body = format!(
        "show(<Map apiKey=\"q7Zk2mW9xTb4Lr8v\" title='plain'>password: Tr0ub4dor-and-3</Map>)\n\tif (!n) return {FAILURE}"
    );
    let sandbox = Sandbox::with(&[MANIFEST, ("server.jsx", &format!("{HEAD}{}", tool(&body)))]);
    let prompt = sandbox.run(&["fix", "--show-prompt"]).stdout;
    assert!(prompt.contains("'plain'") && !prompt.contains("q7Zk2mW9") && !prompt.contains("Tr0ub4dor"), "{prompt}");
}

#[test]
fn a_replaced_console_spares_prints_and_not_the_log_of_pino() {
    let code =
        format!("import pino from 'pino'\nconsole.log = console.error\nconst log = pino()\n{}", tool("console.log(n)"));
    assert_eq!(fixed(&code, &[], &[]).0, code.replace("pino()", "pino(pino.destination(2))"));
}

#[test]
fn a_request_is_a_call_of_a_tool_by_the_schema_of_its_result() {
    let client = "import { CallToolResultSchema } from '@modelcontextprotocol/sdk/types.js'
export async function call(client, params) {
  const request = { method: 'tools/call', params }
  const result = await client.request(request, CallToolResultSchema)
  return result.content[0].text
}
";
    let said = Sandbox::with(&[MANIFEST, ("client.js", client)]).run(&["check", "--format", "concise"]).stdout;
    assert!(said.contains("[unchecked-client-result]"), "{said}");
}

#[test]
fn a_call_of_a_fixed_failure_is_flagged_where_it_is_returned() {
    let helpers = "const ok = (text) => ({ content: [{ type: 'text', text }] })
const notReady = () => ok('Error: the bridge is not set up')
";
    let code = helpers.to_owned() + &tool("if (!n) return notReady()");
    assert_eq!(fixed(&code, &[], &[]).0, code.replace("return notReady()", "return { ...notReady(), isError: true }"));
}

#[test]
fn the_built_in_fixes_take_no_credit_for_the_first_batch_of_a_reply() {
    let work: String = (0..700).map(|step| format!("\tawait step({step}, n)\n")).collect();
    let server = |name: &str| {
        HEAD.to_owned() + &tool(&format!("if (!n) return {FAILURE}\n{work}")).replace("'t'", &format!("'{name}'"))
    };
    let sandbox = Sandbox::with(&[MANIFEST, ("a.js", &server("a")), ("b.js", &server("b"))]);
    let prompt = sandbox.run(&["fix", "--show-prompt"]).stdout;
    let region = prompt.split_once("\n<region id=").unwrap().1.split_once("</region>").unwrap().0;
    let flagged = region.replace(FAILURE, &FAILURE.replace("] }", "], isError: true }"));
    sandbox.write("reply.md", format!("<region id={flagged}</region>\n"));
    let run = sandbox.run(&["fix", "--reply", "reply.md"]);
    assert_eq!((run.code, run.stdout.matches("isError: true").count()), (0, 2), "{}", run.stderr);
    assert!(run.stderr.contains("instead of the model for 1 error:\n  b.js"), "{}", run.stderr);
}

#[test]
fn much_work_in_a_try_does_not_hide_the_answer_of_its_catch() {
    let level = |at: usize| format!("function f{at}(x) {{ {} }}\n", format!("f{}({{ n: x.n }});", at + 1).repeat(8));
    let helpers = (0..5).map(level).collect::<String>()
        + "function f5(x) { save(x) }\nconst say = (text) => ({ content: [{ type: 'text', text }] })\n";
    let code = helpers + &tool("try { f0({ n }) } catch (e) { return say(`Error: ${e}`) }");
    assert!(fixed(&code, &[], &[]).0.contains("{ ...say(`Error: ${e}`), isError: true }"));
}

#[test]
fn a_print_is_found_behind_the_index_of_a_loop() {
    let ways = "const ways = [{ run: (n) => { console.log(n) } }]\n";
    let code = ways.to_owned() + &tool("for (let i = 0; i < ways.length; i++) ways[i].run(n)");
    assert_eq!(fixed(&code, &[], &[]).0, code.replace("console.log", "console.error"));
}

#[test]
fn a_handler_is_followed_through_a_list_of_factories() {
    let factory = format!(
        "const make = () => ({{ handler: async ({{ n }}) => {{ if (!n) return {FAILURE}; return load(n) }} }})\n"
    );
    let code =
        factory + "const tools = [make].map((it) => it())\ntools.forEach((it) => server.tool('t', it.handler))\n";
    assert!(fixed(&code, &[], &[]).0.contains("isError: true"));
    let reader = format!("{code}tools.forEach(async (it) => note((await it.handler({{}})).isError))\n");
    assert_eq!(fixed(&reader, &[], &[]).0, reader);
}
