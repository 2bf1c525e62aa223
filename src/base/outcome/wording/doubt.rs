//! Whether the evidence for a failure agrees.
//!
//! Words alone do not show that a call has failed: a report, a fallback or an explanation has the same words. So a
//! failure is sure only if nothing speaks against it in the rest of its words, in its place, or in the tool's purpose.
//! A doubt makes the finding a warning, and its fix unsafe.

use serde_json::Value;

use super::good_news::tells_of_work_done;
use super::lead::{heads_a_report, is_untroubled, leads_with_other_news};
use super::purpose::words;
use super::vocabulary::{CAUSE_FIELDS, FAILURE_MARKS, SURE_OPENINGS, VERDICT_FIELDS};
use super::{HOLE, Purpose, failure_in_text, fields_of, is_wrapper, opening, opens_with};

/// Where in its tool an exit stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// In a catch for every exception, or for an outage.
    Outage,
    /// In a catch for one kind of exception.
    Catch,
    /// In a catch that gives the same input to other code.
    Fallback,
    /// In a catch, and the tool's only other answer is "yes".
    OnlyNo,
    /// In a call of the project's own helper for good answers.
    Success,
    /// Under a test that an argument is missing.
    Rejection,
    /// Under a test that a job or an order has failed.
    FailedState,
    /// In a table of sentences, from which the input picks one.
    Row,
    /// Under a test whose other side is only another sentence, so that it skips no work.
    Fork,
    /// No test leads here, and the tool has no other answer.
    MainPath,
    Elsewhere,
}

pub struct Evidence<'a> {
    pub text: &'a str,
    pub place: Place,
    pub purpose: Purpose,
    /// The names of the tool's inputs, and those in the test that leads here.
    pub inputs: &'a [&'a str],
}

pub(super) fn has_any(text: &str, all: &[&str]) -> bool {
    all.iter().any(|word| text.contains(word))
}

impl Evidence<'_> {
    /// Why the exit may be a good answer, as a clause that follows "but".
    pub fn doubt(&self) -> Option<&'static str> {
        let asks_for_flag = self.text.contains("Error\":true") || self.text.contains("_error\":true");
        if asks_for_flag || (self.place == Place::Rejection && self.is_declared()) {
            return None;
        }
        self.by_purpose().or_else(|| self.by_words()).or_else(|| self.by_place())
    }

    fn by_words(&self) -> Option<&'static str> {
        if tells_of_work_done(self.text) {
            Some("it also tells of work that was done")
        } else if self.text.starts_with(['{', '[']) {
            None
        } else if leads_with_other_news(self.text) {
            Some("it begins with other news")
        } else {
            (!self.is_caught() && heads_a_report(self.text)).then_some("it may be the heading of a report")
        }
    }

    fn by_place(&self) -> Option<&'static str> {
        let is_data = self.text.starts_with(['{', '[']);
        match self.place {
            Place::Fallback
                if !self.is_declared() && !has_any(self.text, &["restor", "rolled back", "回滚", "恢复"]) =>
            {
                Some("the code may have done the work in another way")
            }
            Place::Outage | Place::Catch | Place::OnlyNo if self.is_aside() => {
                Some("the exception is only a remark in it")
            }
            Place::Row if self.purpose.has_failures_as_answers() || !(is_data || self.is_declared()) => {
                Some("it is one of a table of answers")
            }
            Place::Fork if !is_data && self.only_states_a_rule() && !self.names_an_input() => {
                Some("it may state a rule that was asked for")
            }
            Place::Fork if self.is_only_marked() => Some("it may be the tool's verdict"),
            Place::Success if !self.is_declared() => Some("the code calls it a success"),
            Place::MainPath if !self.is_stub() => Some("the tool has no other answer"),
            _ => None,
        }
    }

    fn by_purpose(&self) -> Option<&'static str> {
        let (verdict, state) = ("that may be the tool's verdict", "that may be what the call asks about");
        match self.purpose {
            Purpose::Work => None,
            Purpose::Probe => (self.place != Place::Rejection).then_some(verdict),
            Purpose::Verdict => self.may_be_verdict().then_some(verdict),
            Purpose::Inspection => (self.may_be_verdict() && !self.is_about_the_call()).then_some(verdict),
            Purpose::Explanation => (!self.is_caught() && !self.is_about_the_call()).then_some(state),
            Purpose::Status => (self.place == Place::FailedState || self.may_be_state()).then_some(state),
            Purpose::LookUp | Purpose::Listing => (self.place == Place::FailedState).then_some(state),
        }
    }

    fn is_caught(&self) -> bool {
        matches!(self.place, Place::Outage | Place::Catch | Place::Fallback | Place::OnlyNo)
    }

    fn may_be_verdict(&self) -> bool {
        let is_trouble = matches!(self.place, Place::Outage | Place::Fallback)
            || is_wrapper(self.text)
            || self.names_its_work(&["error "]);
        let denies = |(name, value): (&String, &Value)| value == false && !VERDICT_FIELDS.contains(&&**name);
        let is_worded_as_one = match fields_of(self.text) {
            Some(fields) => self.purpose == Purpose::Verdict && fields.iter().any(denies),
            None => gives_verdict(self.text),
        };
        !is_trouble || is_worded_as_one
    }

    /// "Error reading the schema" is about the tool's own work, and "Error: line 3" may be about its input.
    fn names_its_work(&self, openings: &[&str]) -> bool {
        let cause = fields_of(self.text).and_then(|fields| Some(opening(fields.get("error")?.as_str()?)));
        let opening = cause.filter(|_| self.purpose != Purpose::Verdict).unwrap_or_else(|| opening(self.text));
        let opening = after_label(&opening).unwrap_or(&opening);
        openings.iter().any(|start| opening.starts_with(start) && (*start != "error " || opening.contains("ing ")))
            && !gives_verdict(opening)
            && !has_any(opening, &["pars", "validat", "decod", "compil", "connect", "reach", "resolv"])
    }

    /// Whether the complaint is of the call's arguments or its work, and not of what the tool has looked at.
    fn is_about_the_call(&self) -> bool {
        let own_work = ["error ", "failed to ", "unable to ", "could not ", "查询失败", "获取", "请求失败", "读取"];
        let has_cause = |fields: serde_json::Map<_, _>| CAUSE_FIELDS.iter().any(|name| fields.contains_key(*name));
        self.place == Place::Rejection
            || self.names_its_work(&own_work)
            || (self.place != Place::OnlyNo && self.is_declared() && self.names_an_input())
            || (!matches!(self.place, Place::OnlyNo | Place::FailedState)
                && fields_of(self.text).is_some_and(has_cause))
    }

    fn may_be_state(&self) -> bool {
        match fields_of(self.text) {
            Some(fields) => !self.is_caught() && !is_wrapper(self.text) && fields.values().any(|own| own == "failed"),
            None => !(Purpose::has_own_trouble(self.text) || (self.is_caught() && self.text.contains(HOLE))),
        }
    }

    /// Whether the author labels the whole answer as an error: "Error: …", `"success": false`.
    fn is_declared(&self) -> bool {
        match fields_of(self.text) {
            Some(fields) => {
                VERDICT_FIELDS.iter().any(|name| fields.get(*name).is_some_and(|own| own == false))
                    || fields.get("status").is_some_and(super::is_failed_state)
                    || fields.keys().next().is_some_and(|first| CAUSE_FIELDS.contains(&&**first))
            }
            None => after_label(&opening(self.text)).is_some(),
        }
    }

    /// Whether a tool that says nothing else is out of order. A template has no complaint of its own.
    fn is_stub(&self) -> bool {
        let opening = opening(self.text);
        let complains = match fields_of(self.text) {
            Some(_) => true,
            None => after_label(&opening).is_some_and(|rest| failure_in_text(rest).is_some()),
        };
        has_any(&opening, &["tool", "工具", "implement", "实现"])
            || self.text.starts_with('[')
            || (self.is_declared() && (complains || !self.text.contains(HOLE)))
    }

    /// Whether the answer to an exception only mentions it: in a warning, or under a name such as `mail_error`.
    fn is_aside(&self) -> bool {
        if let Some(fields) = fields_of(self.text) {
            let is_news = |name: &String| {
                ["error", "message", "msg", "detail"].iter().any(|own| name.to_lowercase().starts_with(own))
            };
            return fields.len() > 1 && !fields.keys().any(is_news) && failure_in_text(self.text).is_none();
        }
        let is_remark = has_any(&self.text.to_lowercase(), &["warning", "note:", "警告", "注意"]);
        // A narrow catch may expect its exception, as "It is there already" does.
        (is_remark && failure_in_text(self.text).is_none()) || (self.place == Place::Catch && is_untroubled(self.text))
    }

    /// Whether a mark is the only sign, as in "❌ Wrong answer".
    fn is_only_marked(&self) -> bool {
        self.text.starts_with(FAILURE_MARKS) && failure_in_text(&opening(self.text)).is_none()
    }

    /// "A visa is required" has the words of a refusal, and none of a failure.
    fn only_states_a_rule(&self) -> bool {
        let opening = opening(self.text);
        has_any(
            &opening,
            &["required", "must ", "not allowed", "not permitted", "not supported", "cannot be", "不支持"],
        ) && !has_any(&opening, &["error", "fail", "invalid", "empty", "错误", "失败"])
            && !self.text.starts_with(FAILURE_MARKS)
            && !SURE_OPENINGS.iter().any(|word| opens_with(&opening, word))
    }

    fn names_an_input(&self) -> bool {
        let said = words(&opening(self.text));
        let is_said = |name: Vec<String>| {
            !name.is_empty() && (said.contains(&name.concat()) || said.windows(name.len()).any(|own| own == name))
        };
        self.inputs.iter().any(|name| is_said(words(name)))
    }
}

/// What follows "Error:" in an opening.
fn after_label(opening: &str) -> Option<&str> {
    let rest = ["error", "错误", "錯誤"].iter().find_map(|label| opening.strip_prefix(label))?;
    rest.strip_prefix([':', '：']).map(str::trim_start)
}

/// Whether the words judge the input: "Invalid JSON", "Tests failed".
pub fn gives_verdict(text: &str) -> bool {
    let opening = &opening(text);
    let judged = ["test", "tests", "validation", "verification", "lint", "linting", "compilation", "build"];
    has_any(opening, &["invalid", "not valid", "not a valid", "syntax", "malformed", "无效", "不合法", "格式错误"])
        || has_any(opening, &["测试失败", "校验失败", "验证失败", "编译失败", "未通过", "不通过"])
        || words(opening).windows(2).any(|own| judged.contains(&&*own[0]) && ["failed", "errors"].contains(&&*own[1]))
}

/// Whether an answer only says that all is well.
pub fn says_yes(text: &str) -> bool {
    let is_yes = |word: &String| ["valid", "ok", "yes", "true", "pass", "passed", "passes"].contains(&&**word);
    if text.starts_with('{') {
        return !text.contains(HOLE) && failure_in_text(text).is_none();
    }
    !text.contains(HOLE)
        || text.starts_with(['✅', '✓'])
        || words(&opening(text)).iter().any(is_yes)
        || has_any(&opening(text), &["有效", "通过", "正确"])
}
