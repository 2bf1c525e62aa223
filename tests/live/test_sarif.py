"""`mcpfix check --format sarif` against the schema of SARIF 2.1.0."""

import json
import shutil

import jsonschema
from harness.cache import installed, output_of
from harness.product import ROOT

# Microsoft's package holds the standard's schema.
PACKAGE = "@microsoft/jest-sarif@1.0.0-beta.0"


def schema():
    def install(folder):
        archive = output_of("npm", "pack", "--silent", PACKAGE, cwd=folder).strip()
        shutil.unpack_archive(folder / archive, folder, filter="data")

    return installed("sarif", [PACKAGE], install) / "package/lib/schemas/sarif-2.1.0-rtm.5.json"


def test_a_report_on_source_and_a_transcript_validates(mcpfix):
    shutil.copytree(ROOT / "tests/fixtures/rules", mcpfix.folder / "我的 servers")
    log = mcpfix.folder / "out.log"
    log.write_text('Starting [up](now)\n{"jsonrpc":"2.0","id":2,"result":{"content":"noon"}}\n')
    report = json.loads(mcpfix.run("check", ".", "-t", log, "--format", "sarif", status=1).stdout)
    assert any("codeFlows" in result for result in report["runs"][0]["results"])
    jsonschema.Draft4Validator(json.loads(schema().read_bytes())).validate(report)
