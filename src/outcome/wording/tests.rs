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
