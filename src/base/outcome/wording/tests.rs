use super::*;

fn verdict(text: &str) -> Option<Confidence> {
    failure_in_text(text).map(|failure| failure.confidence)
}

#[test]
fn failures_are_sure() {
    for text in [
        "Error: no such table",
        "  ⚠️ FAILED to connect",
        "Database error: locked",
        "File a.docx does not exist",
        "❌ quota used up",
        "查询失败：超时",
        "未找到商品，无法更新",
        r#"{"success": false, "data": null}"#,
        r#"[{"error": "boom"}]"#,
        "{'status': 'error', 'code': 3}",
    ] {
        assert_eq!(verdict(text), Some(Confidence::Sure), "{text}");
    }
}

#[test]
fn what_may_be_data_is_a_guess() {
    for text in [
        "Service not available",
        "Ошибка: нет файла",
        "密钥解析异常",
        r#"{"a.txt": {"result": "error", "reason": "stale"}}"#,
        r#"{"job": 7, "status": "failed"}"#,
        "❌ 未找到ID为 7 的商品",
    ] {
        assert_eq!(verdict(text), Some(Confidence::Guess), "{text}");
    }
}

#[test]
fn answers_are_no_failures() {
    for text in [
        "No results found for 'error'",
        "Error rate: 2%",
        "Errors: none",
        "错误率：2%",
        "暂无数据",
        "未发现异常",
        "Errores: 0",
        "Report\nError: a line of the log",
        "It cannot be simplified, but here is the raw page",
        r#"{"success": true, "error": null}"#,
        r#"{"success": false, "message": "No trains found"}"#,
    ] {
        assert_eq!(verdict(text), None, "{text}");
    }
}

#[test]
fn an_error_is_generic_unless_it_names_something() {
    for text in ["Something went wrong.", "Error executing tool search", "操作失败，请稍后重试"] {
        assert!(is_generic(text), "{text}");
    }
    for text in ["Error executing tool search: index is locked", "Error: \u{fffc}", "余额不足"] {
        assert!(!is_generic(text), "{text}");
    }
}

/// A heuristic, what it accepts, and what it does not.
type Examples<'a> = (fn(&str) -> bool, &'a [&'a str], &'a [&'a str]);

fn hold(table: &[Examples]) {
    for (row, (accepts, yes, no)) in table.iter().enumerate() {
        yes.iter().for_each(|text| assert!(accepts(text), "row {row} refuses {text}"));
        no.iter().for_each(|text| assert!(!accepts(text), "row {row} accepts {text}"));
    }
}

#[test]
fn what_names_say() {
    hold(&[
        (names_failure, &["fail", "error_response", "handleException"], &["terrain", "failover"]),
        (names_bookkeeping, &["_log_call", "auditAccess", "cleanup"], &["send_mail", "save"]),
        (names_general_exception, &["AppError", "ShopServiceException"], &["NotFoundError", "Exception"]),
        (names_telling_field, &["status", "isError"], &["title", "count"]),
        (names_called_tool, &["name", "toolName"], &["file_name", "action"]),
        (names_tool_chooser, &["handleToolCall", "_run_tool"], &["find_user"]),
        (names_tool_mark, &["MCPTool", "Tool"], &["ToolParam", "Override"]),
        (names_mcp, &["my_mcp", "com.acme.MCP.Tool"], &["app", "dev.langchain4j.agent.tool.Tool"]),
        (names_agent, &["agent", "supportAgent"], &["server"]),
        (names_client, &["mcp.client.session.ClientSession"], &["acme.server.Base"]),
        (names_call_method, &["METHOD_TOOLS_CALL"], &["TOOLS_LIST", "callback"]),
        (names_constant, &["NOT_FOUND"], &["T", "notFound"]),
    ]);
}

#[test]
fn what_texts_say() {
    hold(&[
        (says_no_match, &["No results for cats", "暂无数据"], &["No API key provided", "No such file"]),
        (
            leads_with_complaint,
            &[r#"{"error": "Quota used up", "left": 0}"#],
            &[r#"{"left": 0, "error": "Quota used up"}"#, r#"{"error": "No hits"}"#],
        ),
        (reports_a_state, &[r#"{"healthy": false}"#, r#"{"status": "down"}"#], &[r#"{"status": "error"}"#, "down"]),
        (denies_existence, &[r#"{"exists": false}"#], &[r#"{"exists": true}"#]),
        (claims_success, &["Saved successfully", r#"{"status": "partial"}"#], &["Saved", r#"{"success": false}"#]),
        (
            |text| failure_in_message(text).is_some(),
            &[r#"{"rows": [], "message": "Failed to read"}"#],
            &[r#"{"ok": true, "message": "Failed to read"}"#],
        ),
        (passes_an_error_on, &["{\"error\": \"\u{fffc}\"}"], &[r#"{"error": null}"#]),
        (has_message_field, &[r#"{"errorText": "x"}"#], &[r#"{"rows": []}"#]),
        (only_says_absent, &["User not found"], &["Error: user not found"]),
        (
            |text| may_carry_answer("AppError", text),
            &["Already deleted: a.txt", "The note has already been saved", "No notes found", "笔记已被删除"],
            &["The user already exists", "Cannot cancel: already sent", "No API key provided", "已达到上限"],
        ),
        (
            |class| may_carry_answer(class, ""),
            &["UpToDate", "NoResultsError", "AlreadySentException"],
            &["ValueError", "NotFound", "InvalidInput", "NoSuchElementException", "SyncFailed", "PermissionDenied"],
        ),
        (could_be_a_complaint, &["Try again"], &["# Report", " ", "a\nb\nc\nd"]),
        (reads_as_tally, &["Failed builds: 3\nPassed: 9"], &["Failed to read files: 3"]),
        (
            tells_of_work_done,
            &[
                "Failed: 4, passed: 10",
                "Failed 3 of 9 rows",
                "失败 3 个，成功 9 个",
                "No style found; using the default",
            ],
            &[
                "Failed to save. Nothing was saved.",
                "Cannot cancel: the order was sent",
                "Error: use one of RUNNING, COMPLETED",
                "Invalid name. Use letters instead.",
                "订单已完成，无法取消",
                r#"{"success": false, "imported": 0}"#,
            ],
        ),
        (reads_as_refusal, &["Please log in first"], &["Logged in"]),
        (reads_as_prose, &["no such row", "失败"], &["rows"]),
        (is_wrapper, &[r#"{"code": 0, "msg": "ok", "data": 1}"#], &[r#"{"code": "EUR", "rate": 1}"#]),
        (
            |answer| only_heads(answer, "Error: x"),
            &["Weather:\nError: x", "# Weather\nError: x"],
            &["Sunny\nError: x", "a:\nb:\nError: x"],
        ),
    ]);
}
