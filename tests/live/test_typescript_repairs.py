"""The fixes for logs, structured data and client code, run on the real npm packages before and after."""

import json
import re
import subprocess

import pytest
from harness.client import Client, is_tool_error
from harness.peers import TYPESCRIPT_COMPILER, TYPESCRIPT_LIBRARIES, npm_packages

HEAD = """import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
const server = new McpServer({ name: "a", version: "1" });
"""
START = "server.connect(new StdioServerTransport());\n"
STRICT = "strict noUnusedLocals noPropertyAccessFromIndexSignature skipLibCheck"


def project(folder, files, packages=TYPESCRIPT_LIBRARIES):
    dependencies = dict(package.rsplit("@", 1) for package in packages)
    for name, text in {"package.json": json.dumps({"dependencies": dependencies}), **files}.items():
        (folder / name).write_bytes(text.encode())
    (folder / "node_modules").symlink_to(npm_packages(*packages) / "node_modules")


def as_common_js(code):
    """With a BOM and CRLF too."""
    code = re.sub(r'import (.*) from (".*");', r"const \1 = require(\2);", code)
    return "\ufeff" + code.replace("\n", "\r\n")


def node(folder, *arguments):
    done = subprocess.run(["node", *arguments], cwd=folder, input="", capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def compiled(folder, name):
    tsc = npm_packages(TYPESCRIPT_COMPILER) / "node_modules/typescript/bin/tsc"
    checks = [f"--{check}" for check in STRICT.split()]
    node(folder, tsc, *checks, "--module", "nodenext", "--target", "es2022", "--outDir", "dist", name)
    return f"dist/{name.replace('.mts', '.mjs')}"


LOGGERS = """pino()
pino({ level: "info" })
pino(options)
pino({}, process.stdout)
pino(pino.destination())
pino(pino.destination(1))
pino(pino.destination({ sync: true }))
pino(pretty())
pino(pretty({ colorize: false }))
pino({ transport: { target: "pino-pretty" } })
pino({ transport: { target: "pino/file", options: { destination: 1 } } })
pino({ transport: { target: "pino/file" } }, process.stderr)
pino({ transport: process.env["PRETTY"] ? { target: "pino-pretty" } : undefined })
pino({ transport: process.env["PATH"] ? { target: "pino-pretty", options: {} } : undefined })
pino({ transport: { targets: [{ target: "pino/file", options: { destination: "a.log" } }, { target: "pino/file" }] } })
pino(pino.transport({ target: "pino/file" }))
pino({}, pino.multistream([{ stream: process.stdout }]))
pino(process.stderr)
pino(pino.destination(2))
pino(pino.destination({ fd: 2 }))
pino(pretty({ destination: 2 }))
pino({ level: "silent" })
pino({ transport: { target: "pino/file", options: { destination: 2 } } }, process.stdout)
createLogger({ transports: [new transports.Console()] })
createLogger({ transports: [new transports.Console({ level: "error" })] })
createLogger({ transports: [new transports.Console({ stderrLevels: ["error"] })] })
createLogger({ transports: [new transports.Console({ consoleWarnLevels: ["info"] })] })
createLogger({ transports: [new transports.Stream({ stream: process.stdout })] })
createLogger({ transports: [new transports.Console({ stderrLevels: ["info", "error"] })] })
createLogger({ transports: [new transports.Console({ silent: true })] })
createLogger({ transports: [new transports.File({ filename: "b.log" })] })""".splitlines()
WRITERS = """fork("child.cjs", [MARK])
fork("child.cjs", [MARK], { silent: false })
fork("child.cjs", [MARK], { stdio: "inherit" })
fork("child.cjs", [MARK], { silent: true })
spawn("node", ["child.cjs", MARK], { stdio: "inherit" })
spawn("node", ["child.cjs", MARK])
console.table([MARK])""".splitlines()


def noisy_server():
    """Each line that may write marks its output with its own number."""
    lines = (
        HEAD
        + """import { fork, spawn } from "node:child_process";
import dotenv from "dotenv";
import pino from "pino";
import pretty from "pino-pretty";
import { createLogger, transports } from "winston";
const options = { level: "info" };
server.tool("t", { n: z.string() }, () => ({ content: [{ type: "text", text: "ok" }] }));"""
    ).splitlines()
    for logger in LOGGERS:
        at = len(lines) + 1
        lines += [f"const log{at} = {logger};", f'log{at}.info("line {at};"); log{at}.error("line {at};");']
    for writer in WRITERS:
        lines.append(writer.replace("MARK", f'"line {len(lines) + 1};"') + ";")
    for quiet in ["", ", quiet: false", ", quiet: true"]:
        lines.append(f'dotenv.config({{ path: "line {len(lines) + 1};"{quiet} }});')
    return "\n".join([*lines, START])


@pytest.mark.parametrize("name", ["server.mts", "server.cjs"])
def test_what_is_found_on_stdout_is_there_and_moves(mcpfix, name):
    is_typed, code = name.endswith("ts"), noisy_server()
    files = {name: code if is_typed else as_common_js(code), "child.cjs": "console.log(process.argv[2]);"}
    project(mcpfix.folder, files)

    def marked(text):
        return {int(line) for line in re.findall(r"line (\d+);", text)}

    found = [it for it in mcpfix.json("check", ".")["findings"] if it["rule"] == "stdout-pollution"]
    mcpfix.run("fix", ".", "--offline", "--apply")
    after = node(mcpfix.folder, compiled(mcpfix.folder, name) if is_typed else name)
    assert after.stdout == ""
    assert "stdout-pollution" not in mcpfix.run("check", name).stdout
    if not is_typed:
        mcpfix.run("undo", status=0)
        before = node(mcpfix.folder, name)
        assert {it["line"] for it in found} == marked(before.stdout)
        lost = marked(before.stdout + before.stderr) - marked(after.stderr)
        assert all("dotenv" in code.splitlines()[line - 1] for line in lost)


STOCK = """const stock = { count: z.number(), at: z.string() };
const json = (data) => ({ content: [{ type: "text", text: JSON.stringify(data, null, 2) }] });
let count = 0;
server.registerTool("literal", { outputSchema: z.object(stock) }, async () => {
  const data = { count: 1, at: new Date(0) };
  return { content: [{ type: "text", text: JSON.stringify(data) }] };
});
server.registerTool("helped", { outputSchema: z.object(stock) }, async () => json({ count: ++count, at: "now" }));
server.registerTool("other", { outputSchema: z.object(stock) }, async () => json({ count: 1 }));
server.registerTool("words", { outputSchema: z.object(stock) }, async () => ({ content: [{ type: "text", text: "{" }] }));
server.registerTool("plain", {}, async () => json({ count: 1, at: "now" }));
"""
SDK_2 = HEAD.replace("sdk/server/mcp.js", "server").replace("sdk/server/stdio.js", "server/stdio")
TYPED_STOCK = STOCK.replace("(data) =>", "(data: unknown) =>").replace(
    '"text", text: JSON.stringify(data, n', '"text" as const, text: JSON.stringify(data, n'
)


@pytest.mark.parametrize(
    ("name", "code", "packages"),
    [
        ("server.mts", HEAD + TYPED_STOCK + START, TYPESCRIPT_LIBRARIES),
        ("server.cjs", as_common_js(HEAD + STOCK + START), TYPESCRIPT_LIBRARIES),
        ("server.mjs", SDK_2 + STOCK + START, ["@modelcontextprotocol/server@2.6.0", "zod@4.1.12"]),
    ],
    ids=["typed", "CommonJS", "SDK 2"],
)
def test_a_refused_answer_gets_its_structured_data(mcpfix, name, code, packages):
    project(mcpfix.folder, {name: code}, packages)

    def answers():
        program = compiled(mcpfix.folder, name) if name.endswith("ts") else name
        with Client(["node", program], cwd=mcpfix.folder) as client:
            return [client.call(tool) for tool in ["literal", "helped", "other", "words", "plain"]]

    before = None if name.endswith("ts") else answers()
    mcpfix.run("fix", ".", "--offline", "--apply", status=1)
    after = answers()
    data = [{"count": 1, "at": "1970-01-01T00:00:00.000Z"}, {"count": 1, "at": "now"}]
    assert [it["result"].get("structuredContent") for it in after] == [*data, None, None, None]
    assert before is None or (all(map(is_tool_error, before[:4])) and after[2:] == before[2:])


LOW_LEVEL = """import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
const server = new Server({ name: "a", version: "1" }, { capabilities: { tools: {} } });
const outputSchema = { type: "object", properties: { count: { type: "number" } }, required: ["count"] };
const tools = [{ name: "stock", inputSchema: { type: "object" }, outputSchema }];
server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools }));
server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
  if (params.name === "stock") return { content: [{ type: "text", text: JSON.stringify({ count: 1 }) }] };
  return { content: [{ type: "text", text: `No tool is called ${params.name}` }], isError: true };
});
"""
FASTMCP = """import { FastMCP } from "fastmcp";
import { z } from "zod";
const server = new FastMCP({ name: "a", version: "1.0.0" });
server.addTool({
  name: "stock",
  outputSchema: z.object({ count: z.number() }),
  execute: async () => ({ content: [{ type: "text", text: JSON.stringify({ count: 1 }) }] }),
});
server.start({ transportType: "stdio" });
"""


@pytest.mark.parametrize(
    ("code", "packages"),
    [(LOW_LEVEL + START, TYPESCRIPT_LIBRARIES), (FASTMCP, ["fastmcp@4.20.16", "zod@4.1.12"])],
    ids=["low level", "fastmcp"],
)
def test_an_answer_that_arrives_gets_it_only_on_request(mcpfix, code, packages):
    project(mcpfix.folder, {"server.mjs": code}, packages)
    assert mcpfix.run("fix", ".", "--offline", status=1).stdout == ""
    mcpfix.run("fix", ".", "--offline", "--apply", "--unsafe-fixes", status=0)
    with Client(["node", "server.mjs"], cwd=mcpfix.folder) as client:
        result = client.call("stock")["result"]
        client.kill()
    assert result == {"content": [{"type": "text", "text": '{"count":1}'}], "structuredContent": {"count": 1}}


CLIENT = """import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
«import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";»
const [server, client] = [new McpServer({ name: "a", version: "1" }), new Client({ name: "b", version: "1" })];
const text = { type: "text"« as const», text: "hello" };
server.tool("good", () => ({ content: [text] }));
server.tool("failed", () => ({ content: [{ type: "text", text: "The disk is full" }], isError: true }));
server.tool("empty", () => ({ content: [] })); // mcpfix: ignore
server.tool("image", () => ({ content: [{ type: "image", data: "", mimeType: "image/png" }, text] }));

async function cast(name«: string») {
  const result = await client.callTool({ name });
  return «(»result.content« as { text: string }[])»[0].text;
}
async function inline(name«: string») {
  return «(»(await client.callTool({ name })).content« as any)»[0].text;
}
async function apart(name«: string») {
  const { content } = (await client.callTool({ name }))« as { content: { text: string }[] }»;
  const [block] = content;
  return block.text;
}
function chained(name«: string») {
  return client.callTool({ name }).then((result«: any») => result.content.at(0).text);
}
async function joined(name«: string») {
  const result = await client.callTool({ name });
  return «(»result.content« as { text: string }[])».map((block) => block.text.trim()).join("");
}
async function looped(name«: string») {
  const result = await client.callTool({ name });
  for (const block of result.content« as any») return block.text;
  return "";
}
async function tested(name«: string») {
  const result = (await client.callTool({ name }))« as CallToolResult»;
  return result.content[0].type === "text" ? result.content[0].text : "";
}
async function narrowed(name«: string») {
  const block = ((await client.callTool({ name }))« as CallToolResult»).content[0];
  if (block.type !== "text") return "";
  return block.text;
}

async function main() {
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  for (const read of [cast, inline, apart, chained, joined, looped, tested, narrowed]) {
    const all = ["good", "failed", "empty", "image"].map((name) => read(name).catch(String));
    console.log(JSON.stringify(await Promise.all(all)));
  }
}
main();
"""


@pytest.mark.parametrize("name", ["client.mts", "client.cjs"])
def test_a_client_raises_on_a_failure_and_finds_the_text(mcpfix, name):
    is_typed = name.endswith("ts")
    project(
        mcpfix.folder, {name: re.sub("[«»]", "", CLIENT) if is_typed else as_common_js(re.sub("«.*?»", "", CLIENT))}
    )

    def answers():
        program = compiled(mcpfix.folder, name) if is_typed else name
        return [json.loads(line) for line in node(mcpfix.folder, program).stdout.splitlines()]

    def unchecked():
        return [it for it in mcpfix.json("check", ".")["findings"] if it["rule"] == "unchecked-client-result"]

    assert len(unchecked()) == 8 and (is_typed or all(row[:2] == ["hello", "The disk is full"] for row in answers()))
    mcpfix.run("fix", ".", "--offline", "--apply", "--unsafe-fixes")
    assert not unchecked()
    good, no_text = (
        ["hello", "Error: Tool call failed: The disk is full"],
        "Error: The result of the tool holds no text",
    )
    assert answers() == 4 * [[*good, no_text, "hello"]] + 2 * [[*good, "", "hello"]] + 2 * [[*good, "", ""]]


TAKEN_NAMES = """type Record = { id: string };
const process = (rows: Record[]) => rows.length;
const GONE = { content: [{ type: "text" as const, text: "Error: the page is gone" }] };
const look = (n: string) => (n === "bad" ? { success: false, error: "no such page" } : { success: true });
server.tool("rows", { n: z.string() }, async ({ n }) => {
  console.table([{ id: n }]);
  if (n === "bad") return GONE;
  return { content: [{ type: "text", text: `${process([{ id: n }])} row` }] };
});
server.tool("page", { n: z.string() }, async ({ n }) => {
  return { content: [{ type: "text" as const, text: JSON.stringify(look(n), ["error"]) }] };
});
"""


def test_fixes_work_with_taken_names_a_constant_and_a_replacer(mcpfix):
    project(mcpfix.folder, {"server.mts": HEAD + TAKEN_NAMES + START})
    mcpfix.run("fix", ".", "--offline", "--apply", status=0)
    with Client(["node", compiled(mcpfix.folder, "server.mts")], cwd=mcpfix.folder) as client:
        flags = [is_tool_error(client.call(name, {"n": n})) for name in ("rows", "page") for n in ("good", "bad")]
        client.kill()
    assert flags == [False, True, False, True] and not client.stray


TYPED_TEXTS = """import { FastMCP } from "fastmcp";
import { z } from "zod";
const server = new FastMCP({ name: "a", version: "1.0.0" });
const parameters = z.object({ n: z.string() });
type Input = { n: string };
interface Job { run(input: Input): Promise<string> }
const timed = (run: (input: Input) => Promise<string>) => async (input: Input) => run(input);
class Own implements Job { async run({ n }: Input) { BODY } }
const own = new Own();
const listed: Job = { async run({ n }) { BODY } };
server.addTool({ name: "wrapped", parameters, execute: timed(async ({ n }) => { BODY }) });
server.addTool({ name: "own", parameters, execute: (input) => own.run(input) });
server.addTool({ name: "listed", parameters, execute: listed.run });
server.addTool({ name: "free", parameters, execute: async ({ n }) => { BODY } });
""".replace(
    "BODY", '\ntry {\nif (!n) return "Error: give a name";\nreturn n;\n} catch {\nthrow new Error("lost");\n}\n'
)


def test_a_text_that_a_type_asks_for_still_compiles(mcpfix):
    project(mcpfix.folder, {"server.mts": TYPED_TEXTS}, ("fastmcp@4.20.16", "zod@4.1.12"))
    mcpfix.run("fix", ".", "--offline", "--apply", status=1)
    assert (mcpfix.folder / "server.mts").read_text().count("isError: true") == 1
    compiled(mcpfix.folder, "server.mts")
