"""The ways for a Python tool to end."""

from .case import Case

BLOCK = 'TextContent(type="text", text="hello")'
FAILED = 'TextContent(type="text", text=CAUSE)'
RAW_BLOCK = '{"type": "text", "text": "hello"}'
RAW_FAILED = '{"type": "text", "text": CAUSE}'
ERROR_RESULT = f"CallToolResult(content=[{FAILED}], isError=True)"

EVERY_LAYER = [
    Case(code)
    for code in [
        '"hello"',
        '""',
        "pass",
        "[]",
        "{}",
        "42",
        "True",
        'b"hello"',
        r'b"\x89PNG\xff"',
        '{"a": 1}',
        '{"error": CAUSE}',
        '"Error: " + CAUSE',
        f'{{"content": [{RAW_BLOCK}]}}',
        '{"content": "hello"}',
        f'{{"content": [{RAW_FAILED}], "isError": True}}',
        f'{{"resultType": "complete", "content": [{RAW_BLOCK}]}}',
        f'{{"resultType": "complete", "content": [{RAW_FAILED}], "isError": True}}',
        f'{{"resultType": "complete", "content": [{RAW_FAILED}], "is_error": True}}',
        RAW_BLOCK,
        f"[{RAW_BLOCK}]",
        '[{"text": "hello"}]',
        '[{"a": 1}, {"a": 2}]',
        '["a", "b"]',
        '("a", "b")',
        BLOCK,
        f"[{BLOCK}]",
        f"({BLOCK},)",
        f"({BLOCK}, {BLOCK})",
        f'[{BLOCK}, "a"]',
        f"[[{BLOCK}]]",
        f'{{"content": [{BLOCK}]}}',
        f'([{BLOCK}], {{"a": 1}})',
        '[TextContent(type="text", text="")]',
        '[TextContent(text="hello")]',
        '[TextContent(type="text", text={"a": 1})]',
        '[TextContent(type="text", text=None)]',
        '[TextContent(type="text", text=CAUSE, isError=True)]',
        '[ImageContent(type="image", data="aGk=", mimeType="image/png")]',
        f"CallToolResult(content=[{BLOCK}])",
        f"CallToolResult(content=[{RAW_BLOCK}])",
        f"CallToolResult(content={BLOCK})",
        'CallToolResult(content="hello")',
        'CallToolResult(content=["hello"])',
        "CallToolResult(content=[])",
        'CallToolResult(content=[], structuredContent={"a": 1})',
        f"CallToolResult(content=[{BLOCK}], structuredContent=[1])",
        ERROR_RESULT,
        f"CallToolResult(content=[{FAILED}], is_error=True)",
        f"[{ERROR_RESULT}]",
        "Out(a=1)",
        "helper()",
        f"({BLOCK} for _ in range(1))",
        '(s for s in ["a", "b"])',
        "stream()",
        "raise ValueError(CAUSE)",
        "raise ToolError(CAUSE)",
        "raise Refusal(CAUSE)",
        "raise ResourceError(CAUSE)",
        "raise PROTOCOL_ERROR(CAUSE)",
        'print("debug", flush=True); return GOOD',
    ]
]

LOW_LEVEL = [
    Case(code, options="outputSchema=Out.model_json_schema()")
    for code in [
        f"[{BLOCK}]",
        '{"a": 1}',
        f"CallToolResult(content=[{BLOCK}])",
        f'CallToolResult(content=[{BLOCK}], structuredContent={{"a": 1}})',
        ERROR_RESULT,
    ]
]

HIGH_LEVEL = [
    Case('Image(data=b"hi", format="png")'),
    Case('["hello", Image(data=b"hi", format="png")]'),
    *(Case(code, "str") for code in ['"hello"', '""', "pass", "42", '{"a": 1}', '["a"]', BLOCK, ERROR_RESULT]),
    Case(f"CallToolResult(content=[{BLOCK}])", "str"),
    Case("raise ToolError(CAUSE)", "str"),
    Case('"hello"', "str | CallToolResult"),
    Case('"hello"', "str | dict"),
    Case('{"a": 1}', "str | dict"),
    Case("pass", "None"),
    Case('"hello"', "None"),
    Case("pass", "str | None"),
    Case('"hello"', "int"),
    Case('"hello"', "bool"),
    *(Case(code, "list[str]") for code in ["[]", '["a"]', '"hello"', "pass", '[{"a": 1}]']),
    *(Case(code, "list") for code in ["[]", '"hello"', '{"a": 1}', "pass"]),
    *(Case(code, "list[dict]") for code in ['[{"a": 1}]', '{"a": 1}', '["a"]']),
    *(Case(code, "dict") for code in ['{"a": 1}', '"hello"', "pass", '["a"]', ERROR_RESULT]),
    *(Case(code, "dict[str, Any]") for code in ['{"a": 1}', '"hello"', "pass", '["a"]', "Out(a=1)", ERROR_RESULT]),
    Case('{"a": 1}', "dict[str, str]"),
    *(
        Case(code, "list[TextContent]")
        for code in [f"[{BLOCK}]", BLOCK, '"hello"', "[]", f"[{RAW_BLOCK}]", ERROR_RESULT]
    ),
    *(Case(code, "TextContent") for code in [BLOCK, '"hello"']),
    *(Case(code, "CallToolResult") for code in [f"CallToolResult(content=[{BLOCK}])", ERROR_RESULT]),
    *(Case(code, "Out") for code in ["Out(a=1)", '{"a": 1}', '{"b": 1}', '"hello"', "pass", f"[{BLOCK}]"]),
    *(Case(code, "Any") for code in ['"hello"', "pass", "[]", ERROR_RESULT]),
]

OFFICIAL_HIGH_LEVEL = [Case('"hello"', "CallToolResult"), Case('{"a": 1}', "str", "structured_output=False")]

STANDALONE = [
    Case('{"a": 1}', "str", "output_schema=None"),
    Case('ToolResult(content="hello")'),
    Case('ToolResult(content="hello")', "str"),
    Case('ToolResult(content="hello")', "ToolResult"),
    Case(f"ToolResult(content=[{BLOCK}])"),
    Case("ToolResult(content=[])"),
    Case('ToolResult(structured_content={"a": 1})'),
    Case("ToolResult(content=CAUSE, is_error=True)"),
    Case("ToolResult(content=CAUSE, is_error=True)", "str"),
    Case("ToolResult(content=CAUSE, isError=True)"),
]
