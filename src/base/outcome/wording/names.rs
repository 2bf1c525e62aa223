//! What the names in code say, where no type or value does. Each test is a guess from how people name things.

use super::is_in;
use super::purpose::words;

/// Whether a function's name says that it makes a failure. Its callers then mean one, whatever they pass to it.
pub fn names_failure(function: &str) -> bool {
    words(function).iter().any(|word| ["err", "error", "fail", "failed", "failure", "exception"].contains(&&**word))
}

/// Whether a function's name says that it makes a good answer, as `createSuccessResponse` does.
pub fn names_success(function: &str) -> bool {
    words(function).iter().any(|word| word == "success")
}

/// Whether a helper only keeps the books. It may fail without harm to the answer, so its silent catch is no fault.
pub fn names_bookkeeping(function: &str) -> bool {
    let name = function.trim_start_matches('_').to_lowercase();
    ["log", "audit", "track", "record", "cache", "clean", "close"].iter().any(|verb| name.starts_with(verb))
}

/// Whether a function or a constant gives data that only looks real, as `mock_orders()` does.
pub fn names_made_up_data(name: &str) -> bool {
    words(name).iter().any(|word| ["mock", "mocked", "fake", "dummy", "simulated", "demo"].contains(&&**word))
}

/// Whether a helper only tells others of work that is done. The answer is true even where it fails.
pub fn names_notice(function: &str) -> bool {
    words(function)
        .iter()
        .any(|word| ["notify", "emit", "broadcast", "refresh", "invalidate", "try"].contains(&&**word))
}

/// Whether an exception can stand for any failure. One with another name stands for one kind, so a fix must not reuse it.
pub fn names_general_exception(class: &str) -> bool {
    let endings = [
        "ToolError",
        "AppError",
        "ServiceError",
        "ToolException",
        "BusinessException",
        "BizException",
        "ServiceException",
    ];
    endings.iter().any(|ending| class.ends_with(ending))
}

/// Whether a field decides what kind of answer its record is. Where it varies, each value is judged apart.
pub fn names_telling_field(field: &str) -> bool {
    ["content", "result", "error", "status", "success", "ok", "isError", "is_error"].contains(&field)
}

/// Whether a variable holds the name of the called tool. The texts that a router compares it with are then tools.
pub fn names_called_tool(variable: &str) -> bool {
    ["name", "tool_name", "toolName"].contains(&variable)
}

/// Whether a router's helper may choose among the tools. Other helpers compare names of other things.
pub fn names_tool_chooser(function: &str) -> bool {
    function.to_lowercase().contains("tool")
}

/// Whether an annotation that no known SDK has may mark a tool. Home-made frameworks copy the SDKs' names.
pub fn names_tool_mark(annotation: &str) -> bool {
    annotation.to_lowercase().ends_with("tool")
}

/// Whether a variable or an import is about MCP. Agent frameworks have a `tool` too, and web servers a `run`.
pub fn names_mcp(name: &str) -> bool {
    name.to_lowercase().contains("mcp")
}

/// Whether a variable holds an agent, whose tools go to a model directly and not through MCP.
pub fn names_agent(variable: &str) -> bool {
    variable.to_lowercase().contains("agent")
}

/// Whether a library's class is on the calling side, where `call_tool` registers nothing.
pub fn names_client(path: &str) -> bool {
    path.contains("client")
}

/// Whether a constant may hold `tools/call`. To evaluate every name in every test would load modules for nothing.
pub fn names_call_method(constant: &str) -> bool {
    constant.contains("CALL")
}

/// Whether a name is written as a constant's. A constant that holds a failure holds it on every path.
pub fn names_constant(name: &str) -> bool {
    name.len() > 1 && !name.contains(char::is_lowercase)
}

/// Whether a call in a catch only tidies up, reports, or helps to word the failure. Any other may be a fallback.
pub fn names_aftermath(function: &str) -> bool {
    let verbs = "rollback remove unlink rm rmtree delete pop discard release cancel abort kill disconnect reset clear \
        dispose destroy stop exists suggest suggestions similar hint help format dumps stringify str string repr len type \
        join basename append add push put set text content result response of isinstance";
    names_failure(function) || names_bookkeeping(function) || words(function).iter().any(|word| is_in(verbs, word))
}

/// Whether a constant is the state of something that has failed. "error" is also what an API says of a bad call.
pub fn names_failed_state(constant: &str) -> bool {
    ["failed", "failure", "失败"].iter().any(|state| constant.eq_ignore_ascii_case(state))
}

/// Whether a variable holds something that may fail by itself, whatever becomes of the call that asks about it.
pub fn names_undertaking(variable: &str) -> bool {
    let nouns = "job task build run order payment deployment pipeline workflow execution transaction";
    words(variable).last().is_some_and(|word| is_in(nouns, word))
}
