//! What a tool is for. Bad news is the answer of a tool that judges something or reports its state.

use super::doubt::has_any;
use super::{HOLE, is_in, opening};
use crate::base::text::Marks;

/// A label such as 支付失败 or "Payment failed" is no longer than this.
const LABEL_CHARS: usize = 24;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Work,
    /// Says whether something works: `health`, `test_connection`.
    Probe,
    /// Says whether its input is right: `validate_json`, "Say whether …".
    Verdict,
    /// Gives the state of an order or a job: `get_status`, 查询支付状态.
    Status,
    /// Looks for failures in something else: `run_tests`, `check_links`.
    Inspection,
    /// Shows or explains failures: `get_last_error`, `tail_log`, 解释错误码.
    Explanation,
    /// Only reads something: `get_job`.
    LookUp,
    /// The same for all things of a kind: `list_connections`.
    Listing,
}

/// The words of `getOrderStatus`, `get_order_status` or `get-order-status`.
pub(super) fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for c in name.chars() {
        spaced.extend((c.is_uppercase() && last.is_lowercase()).then_some(' '));
        spaced.extend(c.to_lowercase());
        last = c;
    }
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// The purpose of a tool that looks for failures, or has them as its subject.
fn about_failures(name: &[String], description: &str) -> Option<Purpose> {
    let has = |wanted: &str| name.iter().any(|word| is_in(wanted, word));
    let verbs = ["validate", "verif", "lint", "check ", "checks ", "diagnos", "run the tests", "检查", "诊断"];
    let subjects = ["error code", "status code", "last error", "an error message", "错误码", "状态码"];
    if has("create add set update delete remove put start stop in out") {
        None
    } else if has("check test tests pytest typecheck compile diagnose doctor troubleshoot audit scan compare exists")
        || verbs.iter().any(|verb| description.starts_with(verb))
    {
        Some(Purpose::Inspection)
    } else {
        let explains = has("error errors errno exception exceptions failure failures log logs")
            || (has("explain meaning lookup") && has("code codes http"))
            || has_any(description.split(". ").next().unwrap_or_default(), &subjects);
        explains.then_some(Purpose::Explanation)
    }
}

impl Purpose {
    pub fn of(name: &str, description: &str) -> Self {
        static ASKS: Marks = Marks::new(&["whether", "check if", "checks if", "是否", "校验", "验证"]);
        static STATE: Marks = Marks::new(&["status of", "state of", "status.", "状态"]);
        static CHANGES: Marks = Marks::new(&["set ", "update", "change", "修改", "更新", "设置"]);
        let (words, description) = (words(name), opening(description));
        let (joined, has) = (words.concat(), |wanted: &[&str]| words.iter().any(|word| wanted.contains(&&**word)));
        let starts = |wanted: &[&str]| words.first().is_some_and(|word| wanted.contains(&&**word));
        let tries = has(&["test", "check"]) || ["test", "check"].iter().any(|verb| joined.starts_with(verb));
        if ["health", "ping", "serverinfo", "serverstatus"].contains(&&*joined)
            || ["connectionstatus", "healthcheck", "testconnection"].iter().any(|job| joined.ends_with(job))
            || (tries && ["health", "connection", "connectivity"].iter().any(|subject| joined.contains(subject)))
        {
            Self::Probe
        } else if has(&["validate", "verify", "lint", "valid", "syntax"])
            || starts(&["is", "has", "can"])
            || ASKS.any_in(&description)
        {
            Self::Verdict
        } else if (has(&["status", "state"]) || STATE.any_in(&description) || description.ends_with("status"))
            && !has(&["set", "update", "change"])
            && !CHANGES.any_in(&description)
        {
            Self::Status
        } else if let Some(purpose) = about_failures(&words, &description) {
            purpose
        } else if has(&["list"]) {
            Self::Listing
        } else if has(&["get", "show", "describe", "view", "info", "details", "poll"])
            || ["get ", "show ", "look up", "查询", "获取", "查看"].iter().any(|verb| description.starts_with(verb))
        {
            Self::LookUp
        } else {
            Self::Work
        }
    }

    pub fn judges(self) -> bool {
        matches!(self, Self::Verdict | Self::Inspection)
    }

    pub(super) fn has_failures_as_answers(self) -> bool {
        self.judges() || self == Self::Explanation
    }

    /// Why a text that reads like a failure is plainly an answer of the tool with this purpose and name.
    pub fn excuse(self, tool: &str, text: &str) -> Option<&'static str> {
        let is_label = || !text.contains(HOLE) && text.chars().count() <= LABEL_CHARS && !Self::has_own_trouble(text);
        let lists_none = || {
            let (opening, things) = (opening(text), words(tool).pop().unwrap_or_default());
            (opening.starts_with("no ") && opening.contains(&things)) || has_any(&opening, &["没有任何", "到任何"])
        };
        match self {
            _ if text.starts_with('{') => None,
            Self::Status if is_label() => Some("no failure: the tool reports a status, and this is one"),
            Self::Listing if lists_none() && !Self::has_own_trouble(text) && !text.contains("失败") => {
                Some("no failure: it only says that the list is empty")
            }
            _ => None,
        }
    }

    /// Whether the words are about the call itself, and not about what it asks for.
    pub(super) fn has_own_trouble(text: &str) -> bool {
        static OWN_TROUBLE: Marks = Marks::new(&[
            "error",
            "failed to",
            "unable to",
            "could not",
            "cannot",
            "invalid",
            "required",
            "must ",
            "not found",
            "exist",
            "查询",
            "获取",
            "请求",
            "参数",
            "错误",
            "异常",
            "不能",
            "不存在",
            "无法",
            "无效",
        ]);
        OWN_TROUBLE.any_in(&opening(text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_or_the_description_tells_the_purpose() {
        for (name, description, purpose) in [
            ("testConnection", "", Purpose::Probe),
            ("validate_config", "", Purpose::Verdict),
            ("isPrime", "", Purpose::Verdict),
            ("parses", "Say whether the text is a date.", Purpose::Verdict),
            ("order", "查询订单状态", Purpose::Status),
            ("get-job-status", "", Purpose::Status),
            ("update_status", "", Purpose::Work),
            ("order", "修改订单状态", Purpose::Work),
            ("run_tests", "", Purpose::Inspection),
            ("look_up", "Explain an error code.", Purpose::Explanation),
            ("create_test", "", Purpose::Work),
            ("check_out", "", Purpose::Work),
            ("order", "查询订单", Purpose::LookUp),
            ("mysql_list_tables", "", Purpose::Listing),
            ("issue_statement", "Pay an invoice.", Purpose::Work),
        ] {
            assert_eq!(Purpose::of(name, description), purpose, "{name}");
        }
    }
}
