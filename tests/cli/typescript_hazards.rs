//! TypeScript on which a fix could do harm or have no effect, each with a look-alike on which it is safe.

use crate::sandbox::Sandbox;

const MANIFEST: (&str, &str) =
    ("package.json", r#"{"dependencies": {"@modelcontextprotocol/sdk": "1.32.3", "fastmcp": "4.20.16"}}"#);
const HEAD: &str = "import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import { z } from 'zod'
const server = new McpServer({ name: 'a', version: '1' })
server.connect(new StdioServerTransport())
";
const FAILURE: &str = "{ content: [{ type: 'text', text: 'Error: give a name' }] }";
const ANSWER: &str = "{ content: [{ type: 'text', text: 'fine' }] }";

struct Fixed {
    code: String,
    is_changed: bool,
    said: String,
    /// What `check` finds afterwards.
    left: String,
}

impl Fixed {
    fn new(code: &str, others: &[(&str, &str)], args: &[&str]) -> Self {
        let sandbox = Sandbox::with(&[&[MANIFEST, ("server.ts", code)], others].concat());
        let said = sandbox.run(&[&["fix", "--offline", "--apply"], args].concat()).stderr;
        let (after, left) = (sandbox.read("server.ts"), sandbox.run(&["check", "--format", "concise"]).stdout);
        Self { is_changed: after != code, code: after, said, left }
    }

    #[track_caller]
    fn is_unsafe(&self, reason: &str) {
        assert!(!self.is_changed && self.said.contains(reason), "{}{}", self.code, self.said);
    }

    #[track_caller]
    fn has(&self, code: &str) {
        assert!(self.code.contains(code) && self.left.is_empty(), "{}{}{}", self.code, self.said, self.left);
    }
}

fn fixed(code: &str) -> Fixed {
    Fixed::new(&format!("{HEAD}{code}"), &[], &[])
}

fn findings(code: &str) -> String {
    Sandbox::with(&[MANIFEST, ("server.ts", &format!("{HEAD}{code}"))]).run(&["check", "--format", "concise"]).stdout
}

fn tool(body: &str) -> String {
    format!("\nserver.tool('t', async ({{ n }}) => {{\n\t{body}\n\treturn {ANSWER}\n}})\n")
}

fn getter() -> String {
    format!("export async function get(n) {{\n\tif (!n) return {FAILURE}\n\treturn {ANSWER}\n}}\n")
}

/// A fastmcp server whose tool `t` runs `execute`. `BODY` stands for code that may fail with a text.
fn on_fastmcp(code: &str, execute: &str, others: &[(&str, &str)]) -> Fixed {
    let code = format!(
        "import {{ FastMCP, UserError, type Tool }} from 'fastmcp'\nconst server = new FastMCP({{ name: 'a', version: '1.0.0' }})\n\
         {code}\nserver.addTool({{ name: 't', execute: {execute} }})\nserver.start({{ transportType: 'stdio' }})\n"
    );
    Fixed::new(&code.replace("BODY", "{\n\tif (!a.n) return 'Error: give a name'\n\treturn 'fine'\n}"), others, &[])
}

#[test]
fn a_text_stays_a_text_where_code_may_reach_its_function_without_the_name() {
    for member in ["@serial async get(a) BODY", "async get(a) BODY", "get = async (a) => BODY"] {
        on_fastmcp(&format!("class Db {{ {member} }}\nconst db = new Db()"), "(a) => db.get(a)", &[])
            .is_unsafe("other code gets this value");
    }
    let exported = |other| on_fastmcp("export async function get(a) BODY", "(a) => get(a)", &[("report.ts", other)]);
    exported("import * as db from './server.js'\nexport const report = async (op) => `Report: ${await db[op]({})}`\n")
        .is_unsafe("other code gets this value");
    exported("import { other } from './server.js'\nexport const report = () => other()\n").has("throw new UserError");
    on_fastmcp("", "async (a) => BODY", &[]).has("throw new UserError");
}

#[test]
fn a_variable_that_is_assigned_again_keeps_its_type() {
    let execute = "async (a) => {\n\tlet out = 'Error: give a name'\n\tif (a.n) out = 'fine'\n\treturn out\n}";
    on_fastmcp("", execute, &[]).is_unsafe("may not allow the new value");
}

#[test]
fn a_text_stays_a_text_where_a_comment_declares_its_type() {
    let with = |comment: &str| {
        let helper = format!(
            "{comment}\nexport function get(a) {{\n\tif (!a.n) return 'Error: give a name'\n\treturn 'fine'\n}}\n"
        );
        on_fastmcp("import { get } from './db.js'", "(a) => get(a)", &[("db.js", &helper)])
    };
    let typed = with("/** @returns {string} */");
    assert!(typed.said.contains("a type that is declared") && !typed.left.is_empty(), "{}", typed.said);
    let plain = with("/** Gives a row. */");
    assert!(plain.said.contains("patched db.js") && plain.left.is_empty(), "{}", plain.said);
}

#[test]
fn a_failure_whose_opening_may_be_an_answer_is_not_flagged_whole() {
    let with = |opening: &str| {
        fixed(&tool(&format!(
            "try {{ await fetch(n) }} catch (e) {{\n\t\tconst opening = e.status === 404 ? '{opening}' : 'Error'\n\
             \t\treturn {{ content: [{{ type: 'text', text: `${{opening}}: ${{e.message}}` }}] }}\n\t}}"
        )))
    };
    with("No notes found").is_unsafe("error-as-success");
    with("Failed to fetch").has("isError: true");
}

#[test]
fn an_exception_that_carries_an_answer_is_not_flagged() {
    let with = |class: &str, message: &str| {
        let thrower = format!(
            "class Gone extends Error {{}}\nasync function remove(n) {{ if (!(await fetch(n)).ok) throw new Gone(`{message}: ${{n}}`) }}"
        );
        let catch = "try { await remove(n) } catch (e) {\n\t\tif (e instanceof Gone) return { content: [{ type: 'text', text: e.message }] }\n\t\tthrow e\n\t}";
        fixed(&(thrower + &tool(catch)).replace("Gone", class))
    };
    for (class, message) in [("StoreError", "Already deleted"), ("GameOver", "You win"), ("NoRowsError", "Empty")] {
        with(class, message).is_unsafe("may carry an answer");
    }
    with("StoreError", "The disk is full").has("isError: true");
    with("Stop", "Failed to write").has("isError: true");
}

#[test]
fn a_flag_is_spread_only_where_a_comment_may_refuse_it() {
    let with = |comment: &str| {
        let code = format!("{HEAD}/** {comment} */\n{}server.tool('t', ({{ n }}) => get(n))\n", getter());
        let sandbox = Sandbox::with(&[MANIFEST, ("server.mjs", &code)]);
        sandbox.run(&["fix", "--offline", "--apply"]);
        sandbox.read("server.mjs")
    };
    assert!(with("@returns {Promise<Reply>}").contains("], ...{ isError: true } }"));
    for open in ["@returns {Promise<Object>}", "@returns the row", "@returns {{ content: any, isError?: boolean }}"] {
        assert!(with(open).contains("], isError: true }"), "{open}");
    }
}

#[test]
fn content_that_is_assigned_to_a_result_counts() {
    assert_eq!(
        findings(&tool(&format!("if (n) {{ const result = {{}}; Object.assign(result, {ANSWER}); return result }}"))),
        ""
    );
}

#[test]
fn a_single_block_gets_no_helper_that_cannot_flag_it() {
    let execute = "async (a) => {\n\tif (!a.n) return { type: 'text', text: 'Error: give a name' }\n\
        \treturn { type: 'text', text: 'fine' }\n}";
    on_fastmcp("", execute, &[]).is_unsafe("changes an answer");
}

#[test]
fn a_text_stays_a_text_where_a_type_elsewhere_may_want_one() {
    let body = "{ try BODY catch (e) { throw wrap(e) } }";
    let with = |code: &str, execute: &str| on_fastmcp(&code.replace("BODY", body), &execute.replace("BODY", body), &[]);
    let own = "interface T { run(a: any): Promise<string> }\n";
    for (code, execute) in [
        ("const timed = (f: (a: any) => Promise<string>) => async (a: any) => f(a)", "timed(async (a) => BODY)"),
        ("const timed: Wrapper = (f) => async (a) => f(a)", "timed(async (a) => BODY)"),
        ("const timed = <R>(f) => async (a) => f(a)", "timed<string>(async (a) => BODY)"),
        (&format!("{own}const made = {{ async run(a) BODY }}\nconst one: T = made"), "(a) => one.run(a)"),
        ("const one: Foreign = { async run(a) BODY }", "one.run"),
        ("const one = { run: async (a) => BODY } satisfies Foreign", "one.run"),
        ("function make(): Foreign { return { run: async (a) => BODY } }", "make().run"),
        ("async function run(a) BODY\ntype Answer = Awaited<ReturnType<typeof run>>", "run"),
        ("const run: Handler = async (a) => BODY", "run"),
    ] {
        with(code, execute).is_unsafe("a type that is declared");
    }
    for (code, execute) in [
        ("", "async (a) => BODY"),
        ("const timed = (f: (a: any) => Promise<any>) => async (a: any) => f(a)", "timed(async (a) => BODY)"),
        ("const one = { run: async (a) => BODY } as const", "one.run"),
        ("const one: Tool<undefined> = { name: 't', execute: async (a) => BODY }", "one.execute"),
    ] {
        with(code, execute).has("isError: true");
    }
}

#[test]
fn a_flag_that_a_caller_sets_again_is_no_fix() {
    let with = |copy: &str| {
        format!(
            "{HEAD}{}server.tool('t', async ({{ n }}) => {{\n\tconst r = await get(n)\n\treturn {copy}\n}})\n",
            getter()
        )
    };
    for copy in
        ["{ ...r, isError: false }", "{ ...r, 'isError': undefined }", "{ ...r, isError: r.content.length === 0 }"]
    {
        Fixed::new(&with(copy), &[], &[]).is_unsafe("sets this flag again");
        let forced = Fixed::new(&with(copy), &[], &["--unsafe-fixes"]);
        assert!(forced.left.contains("error-as-success") && !forced.code.contains("withErrorFlag"), "{}", forced.code);
    }
    for copy in ["{ isError: false, ...r }", "{ ...r, _meta: {} }"] {
        Fixed::new(&with(copy), &[], &[]).has("}], isError: true }");
    }
}

#[test]
fn check_sees_that_the_flag_of_a_gate_is_lost() {
    let gated = fixed(
        "const look = (n) => n ? { success: true } : { success: false, error: 'no name' }\n\
         function get(n) {\n\treturn { content: [{ type: 'text', text: JSON.stringify(look(n)) }], isError: false }\n}\n\
         server.tool('t', async ({ n }) => get(n))\n",
    );
    let call = "withErrorFlag(get(n))";
    gated.has(call);
    for (copy, is_lost) in [
        ("({ ...GATED, isError: false })", true),
        ("({ content: GATED.content })", true),
        ("({ isError: false, ...GATED })", false),
    ] {
        let found = findings(&gated.code.replace(HEAD, "").replace(call, &copy.replace("GATED", call)));
        assert_eq!(found.contains("error-as-success"), is_lost, "{copy}: {found}");
    }
}

#[test]
fn a_gate_tests_only_members_that_the_replacer_keeps() {
    for (replacer, test) in [
        ("['error']", "'error' in data"),
        ("(key, value) => key === 'success' ? undefined : value", "'error' in data"),
        ("['success', 'error']", "=== false"),
        ("(key, value) => typeof value === 'bigint' ? String(value) : value", "=== false"),
    ] {
        fixed(&format!(
            "const look = (n) => n ? {{ success: true }} : {{ success: false, error: 'no name' }}\n\
             server.tool('t', async ({{ n }}) => ({{ content: [{{ type: 'text', text: JSON.stringify(look(n), {replacer}) }}] }}))\n"
        ))
        .has(test);
    }
}

#[test]
fn a_global_name_that_the_file_has_taken_is_reached_through_global_this() {
    let table = tool("console.table([n])");
    fixed(&format!("function process(rows) {{}}{table}")).has("Console(globalThis.process.stderr)");
    fixed(&tool("const process = { n }\n\tconsole.dir(process)")).has("(globalThis.process.stderr).dir(process)");
    for other in ["import process from 'node:process'", "function other(process) {}"] {
        fixed(&format!("{other}{table}")).has("Console(process.stderr)");
    }
    let gated = fixed(
        "import { Record, Array, Object } from './model.js'\n\
         const look = (n) => n ? { success: true } : { success: false, error: 'no name' }\n\
         server.tool('t', async ({ n }) => ({ content: [{ type: 'text', text: JSON.stringify(look(n)) }] }))\n",
    );
    for name in ["globalThis.Record<", "globalThis.Array.isArray(", "globalThis.Object(", " JSON.parse("] {
        gated.has(name);
    }
    let catches = tool("try { save(n) } catch { return { content: [] } }");
    Fixed::new(&format!("{HEAD}import {{ Error, String }} from './model.js'{catches}"), &[], &["--unsafe-fixes"])
        .has("instanceof globalThis.Error ? error.message : globalThis.String(error)");
}

#[test]
fn output_stays_where_the_code_waits_for_stdout_or_has_replaced_stderr() {
    for body in [
        "if (!process.stdout.write(n)) await new Promise((go) => process.stdout.once('drain', go))",
        "process.stdout.write(n)\n\tawait once(process.stdout, 'drain')",
        "const out = process.stdout\n\tif (!process.stdout.write(n)) await new Promise((go) => out.on('drain', go))",
    ] {
        fixed(&tool(body)).is_unsafe("wait for ever");
    }
    fixed(&tool("process.stdout.write(n)\n\tsocket.once('drain', go)")).has("process.stderr.write(n)");
    for own in ["console.error = keep", ";(console as any).error = keep", "process.stderr.write = keep"] {
        let code = format!("{HEAD}import './setup.js'{}", tool("console.log(n)"));
        Fixed::new(&code, &[("setup.ts", own)], &[]).is_unsafe("replaces the function for stderr");
    }
    fixed(&format!("console.error = keep{}", tool("process.stdout.write(n)"))).has("process.stderr.write(n)");
    fixed(&format!("const warn = console.error{}", tool("console.log(n)"))).has("console.error(n)");
}

#[test]
fn an_input_of_another_type_is_no_structured_content() {
    let with = |input: &str, code: &str| {
        fixed(&format!(
            "server.registerTool('t', {{ inputSchema: {{ q: z.{input} }}, outputSchema: {{ n: z.number() }} }}, async {code}\n\
             \treturn {{ content: [{{ type: 'text', text: JSON.stringify(data) }}] }}\n}})\n"
        ))
    };
    for code in [
        "({ q }) => {\n\tconst data = { n: q }",
        "(given) => {\n\tconst data = { n: given.q }",
        "({ q: n }) => {\n\tconst data = { n }",
    ] {
        with("string()", code).is_unsafe("matches the output schema");
        with("number().int()", code).has("withStructuredContent({");
    }
    with("string()", "({ q }) => {\n\tconst n = Number(q)\n\tconst data = { n }").has("withStructuredContent({");
}

#[test]
fn a_command_that_prints_the_result_in_a_callback_makes_the_fix_unsafe() {
    let with = |callback: &str| {
        let server = format!("{HEAD}import {{ get }} from './lib.js'\nserver.tool('t', ({{ n }}) => get(n))\n");
        let command = format!("import {{ get }} from './lib.js'\nget('').then({callback})\n");
        Fixed::new(&server, &[("lib.js", &getter()), ("cli.js", &command)], &[])
    };
    for callback in [
        "(r) => console.log(JSON.stringify(r))",
        "(r) => { console.log(r); return r.content.length }",
        "(r) => { console.log(r); return r }",
    ] {
        with(callback).is_unsafe("other code gets this value");
    }
    assert_eq!(with("(r) => console.log(r.content[0].text)").left, "");
}

#[test]
fn a_constant_result_is_judged_where_it_is_returned() {
    for (constant, name) in [
        (format!("const BAD = {FAILURE}"), "BAD"),
        (format!("const BAD = Object.freeze({FAILURE})"), "BAD"),
        (format!("const REPLIES = {{ BAD: {FAILURE}, GOOD: {ANSWER} }}"), "REPLIES.BAD"),
        (
            "const say = (text) => ({ content: [{ type: 'text', text }] })\nconst BAD = say('Error: give a name')"
                .into(),
            "BAD",
        ),
    ] {
        fixed(&(constant + &tool(&format!("if (!n) return {name}")))).has(&format!("{{ ...{name}, isError: true }}"));
    }
    let imports = format!("{HEAD}import {{ BAD }} from './replies.js'{}", tool("if (!n) return BAD"));
    Fixed::new(&imports, &[("replies.ts", &format!("export const BAD = {FAILURE}\n"))], &[])
        .has("...BAD, isError: true");
    for (other, exit) in [
        ("function init() { BAD.isError = true }", "BAD"),
        ("function fill(text) { BAD.content[0].text = text }", "BAD"),
        ("", "{ ...BAD, ...flags() }"),
    ] {
        let found = findings(&format!("const BAD = {FAILURE}\n{other}{}", tool(&format!("if (!n) return {exit}"))));
        assert_eq!(found, "", "{other}{exit}");
    }
}

#[test]
fn only_an_assignment_to_an_entry_of_console_replaces_it() {
    fixed(&tool("console.log(n)\n\tconsole['log'](n)")).has("console.error(n)\n\tconsole['error'](n)");
    for (other, is_replaced) in [
        ("console[LEVELS[0]](n)", false),
        ("if (console[level] === own) run()", false),
        ("console[LEVELS[0]] = console.error", true),
        (";(console as any)[level] = console.error", true),
        (";(console[level] as any) = console.error", true),
    ] {
        assert_eq!(findings(&format!("{other}{}", tool("console.log(n)"))).is_empty(), is_replaced, "{other}");
    }
}

#[test]
fn async_functions_that_are_compiled_for_es5_are_not_checked() {
    let tool = |name: &str| {
        format!(
            "server.tool('{name}', function () {{ return __awaiter(void 0, void 0, void 0, function () {{\n\
             \treturn __generator(this, function (_a) {{ return [2, {FAILURE}] }})\n}}) }})\n"
        )
    };
    let found = findings(&(tool("a") + &tool("b")));
    assert!(found.lines().count() == 1 && found.contains("[not-checked]") && found.contains("ES5"), "{found}");
}

#[test]
fn a_table_of_method_names_is_followed_or_not_checked() {
    let router = |table: &str, call: &str| {
        format!(
            "{table}\nclass Tools {{\n\tasync getPage(a) {{\n\t\tif (!a.n) return {FAILURE}\n\t\treturn {ANSWER}\n\t}}\n\
             \tasync route({{ name, arguments: a }}) {{\n\t\t{call}\n\t}}\n}}\nconst tools = new Tools()\n\
             server.server.setRequestHandler('tools/list', () => ({{ tools: [{{ name: 'page', inputSchema: {{ type: 'object' }} }}] }}))\n\
             server.server.setRequestHandler('tools/call', (request) => tools.route(request.params))\n"
        )
    };
    for (table, call) in [
        ("const TABLE = { page: 'getPage' }", "return this[TABLE[name]](a)"),
        (
            "const table = new Map([['page', 'getPage']])",
            "const method = table.get(name)\n\t\treturn (this as any)[method](a)",
        ),
        ("const TABLE = { page: { method: 'getPage' } }", "return this[TABLE[name].method](a)"),
    ] {
        fixed(&router(table, call)).has("isError: true");
    }
    let found = findings(&router("", "return this[methodFor(name)](a)"));
    assert!(found.contains("[not-checked]"), "{found}");
}
