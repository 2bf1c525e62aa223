//! How a text begins. A failure leads with its complaint, and a report leads with something else.

use super::doubt::has_any;
use super::purpose::words;
use super::vocabulary::FAILURE_MARKS;
use super::{HOLE, failure_in_text, is_in, opening, says_no_match};

/// Starts of words that say that something is amiss, although not that the call has failed.
const TROUBLE: &str = "err fail exception problem issue trouble wrong sorry oops bad cannot unable invalid illegal miss \
    time den refus reject block forbid limit exceed expire abort cancel crash broke lost lock conflict unk unav unex unre \
    unsup unauth too must need requir please provide only empty insuffic imposs";
const CHINESE_TROUBLE: &[&str] =
    &["错", "錯", "败", "敗", "异常", "无", "無", "不", "未", "没", "超", "请", "拒", "缺", "空", "抱歉"];

fn has_trouble(clause: &str) -> bool {
    let is_trouble = |word: &String| {
        ["no", "not", "nothing", "t"].contains(&&**word)
            || word.ends_with("error")
            || TROUBLE.split(' ').any(|start| word.starts_with(start))
    };
    words(clause).iter().any(is_trouble)
        || has_any(clause, CHINESE_TROUBLE)
        || failure_in_text(clause).is_some()
        || says_no_match(clause)
}

/// The first clause of the opening, and whether more follows.
fn first_clause(text: &str) -> (String, bool) {
    let mut opening = opening(text);
    let ends = [", ", "; ", ". ", "! ", " but ", " (", "，", "；", "。", "！", "（"];
    let end = ends.iter().filter_map(|end| opening.find(end)).min();
    opening.truncate(end.unwrap_or(opening.len()));
    (opening, end.is_some())
}

/// Whether the text has words before its complaint, and nothing is amiss in them: "Done, but the mail failed".
pub(super) fn leads_with_other_news(text: &str) -> bool {
    let (clause, goes_on) = first_clause(text);
    // After a bare value, a complaint may be about that value.
    let is_news = clause.contains(char::is_alphabetic) || opening(text).starts_with(&format!("{HOLE} ("));
    goes_on && is_news && !text.starts_with(FAILURE_MARKS) && !has_trouble(&clause)
}

/// Whether the text has words of its own, and nothing is amiss in them.
pub(super) fn is_untroubled(text: &str) -> bool {
    let opening = opening(text);
    opening.starts_with(char::is_alphabetic) && !text.starts_with(FAILURE_MARKS) && !has_trouble(&opening)
}

/// Whether the word of failure only describes or counts things: "Failed pods: …", "3 tests failed", 异常交易.
pub(super) fn heads_a_report(text: &str) -> bool {
    let opening = opening(text);
    if let Some(rest) = ["失败", "异常", "错误"].iter().find_map(|word| opening.strip_prefix(word)) {
        let goes_on = ["信息", "原因", "的", "了", "详情", "代码", "提示"].iter().any(|word| rest.starts_with(word));
        return rest.starts_with(char::is_alphabetic) && !goes_on;
    }
    let links =
        "to for with without after because due on at in from of while when during occurred response message is was";
    let is_noun = |word: &str| {
        word.chars().all(|c| c.is_ascii_alphabetic() || c == ':')
            && word.len() > 2
            && !word.trim_end_matches(':').ends_with("ing")
            && !is_in(links, word.trim_end_matches(':'))
    };
    match opening.split(' ').take(3).collect::<Vec<_>>()[..] {
        ["error", "handling:", ..] => true,
        ["failed" | "failure" | "error" | "exception", next, ..] => is_noun(next),
        [count, things, verb] if count.chars().all(|c| c == HOLE || c.is_ascii_digit()) && things.ends_with('s') => {
            verb.starts_with("failed") && !things.ends_with("ss")
        }
        _ => has_any(&opening, &["个失败", "条失败", "项失败"]) && !has_any(&opening, &["全部", "所有"]),
    }
}
