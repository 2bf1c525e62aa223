//! Good news beside the bad: a part of the work was done, or all of it in another way.

use serde_json::{Map, Value};

use super::purpose::words;
use super::{HOLE, claims_success, failure_in_text, fields_of, is_in, names_failure, opening};
use crate::base::text::names;

/// Later lines are details or advice.
const MAX_LINES: usize = 4;
const MAX_CHARS: usize = 400;

const DONE: &str = "added applied completed converted copied created deleted delivered downloaded exported fetched \
    finished generated imported indexed inserted installed kept loaded migrated moved parsed passed processed published \
    queued recovered removed renamed restored saved scheduled sent stored succeeded switched synced treated updated \
    uploaded used written wrote";
const DONE_IN_CHINESE: &str = "删除 保存 完成 添加 创建 发送 更新";
/// At the start of a clause, these say what the tool does in place of what has failed. "Use …" is only advice.
const OTHER_WAYS: &str = "using showing returning returned serving falling fell defaulting defaulted continuing \
    proceeding saving treating partial partially";
const CONTRASTS: &str = "but so however anyway instead still default fallback other others rest remaining successfully";
/// The labels of the other figures in a tally.
const COUNTED: &str = "ok success successful total skipped";
/// With one of these, a clause denies its verb, or only supposes it.
const DENIALS: &str = "no not nothing none never cannot unable failed fails error invalid missing required requires \
    must be already if when after before until unless without ensure check verify make please try use 0";

fn is_figure(word: &str) -> bool {
    word.chars().all(|c| c == HOLE || c.is_ascii_digit())
}

pub fn tells_of_work_done(text: &str) -> bool {
    match fields_of(text) {
        Some(fields) => claims_success(text) || in_fields(&fields),
        None => !text.starts_with(['{', '[']) && in_sentences(text),
    }
}

/// Whether an exception may only end the work early, as `UpToDate` and `NoResultsError` do. It is a failure if its message
/// complains, or if its class says so and neither reads as an answer.
pub fn may_carry_answer(class: &str, message: &str) -> bool {
    let name = words(class).join(" ");
    let subject = name.trim_end_matches(" error").trim_end_matches(" exception");
    let names_trouble = names_failure(class) || failure_in_text(&name).is_some();
    failure_in_text(message).is_none() && (!names_trouble || reads_as_answer(subject) || reads_as_answer(message))
}

/// Whether the text has no complaint, and says that nothing matched or that the work is done, now or before.
fn reads_as_answer(text: &str) -> bool {
    let opening = opening(text);
    let after_already = opening.split_once("already ").and_then(|(_, rest)| names(rest).find(|word| *word != "been"));
    let after_chinese = opening.split_once('已').map(|(_, rest)| rest.trim_start_matches(['经', '被']));
    let was_done = after_already.is_some_and(|verb| is_in(DONE, verb))
        || after_chinese.is_some_and(|rest| DONE_IN_CHINESE.split(' ').any(|verb| rest.starts_with(verb)));
    (was_done || claims_success(text) || tells_of_work_done(text)) && failure_in_text(text).is_none()
}

fn in_fields(fields: &Map<String, Value>) -> bool {
    fields.iter().any(|(name, value)| {
        let name = words(name);
        let is_count = || match &name[..] {
            [verb] => is_in(DONE, verb),
            [verb, count] => count == "count" && (is_in(DONE, verb) || verb == "success"),
            _ => false,
        };
        let is_stand_in = |word: &str| is_in("cache cached fallback stale partial", word);
        match value {
            Value::Bool(true) => name.last().is_some_and(|word| is_in(DONE, word) || is_stand_in(word)),
            Value::Number(count) => count.as_i64() != Some(0) && is_count(),
            Value::String(own) if own.chars().eq([HOLE]) => is_count(),
            Value::String(own) if name == ["source"] => is_stand_in(own),
            Value::String(own) => is_in("message msg warning note error", &name.concat()) && in_sentences(own),
            _ => false,
        }
    })
}

fn in_sentences(text: &str) -> bool {
    let lines = text.trim().split_inclusive('\n').take(MAX_LINES);
    let head: String = lines.flat_map(str::chars).take(MAX_CHARS).collect();
    let head = head.to_lowercase().replace("n't", " not").replace(" but ", ",but ").replace(" and ", ",");
    head.split_inclusive(|c| ",.;:()|—\n✅✓，。；：（）".contains(c))
        .any(|clause| in_english(clause) || in_chinese(clause))
}

fn in_english(clause: &str) -> bool {
    let is_break = |c: char| !c.is_alphanumeric() && c != HOLE && c != '_';
    let all: Vec<&str> = clause.split(is_break).filter(|word| !word.is_empty()).collect();
    let has = |list: &str| all.iter().any(|word| is_in(list, word));
    // "3 of 10 rows" leaves seven.
    let is_share = |own: &[&str]| {
        is_figure(own[0]) && own[1] == "of" && is_figure(own[2]) && (own[3].ends_with('s') || own[3] == "failed")
    };
    if all.windows(4).any(is_share) && !has("attempts retries is was has does") {
        return true;
    }
    if all.starts_with(&["nothing", "to"]) && has("do delete remove undo") {
        return true;
    }
    let Some(first) = all.first().filter(|_| !has(DENIALS)) else { return false };
    // A word by itself is an item of a list, unless it labels a figure.
    if all.len() == 1 && !clause.ends_with([':', '(']) {
        return false;
    }
    // "The order was sent" may be the reason for a refusal, so a verb alone is not enough.
    is_in(DONE, first)
        || is_in(OTHER_WAYS, first)
        || (has(DONE) && (is_figure(first) || has(CONTRASTS) || has("succeeded")))
        || (has(COUNTED) && all.iter().filter(|word| !is_figure(word)).count() == 1)
        || all.starts_with(&["but", "here"])
        || all.windows(2).any(|own| own == ["still", "running"])
}

fn in_chinese(clause: &str) -> bool {
    if clause.is_ascii() {
        return false;
    }
    let has = |all: &str| all.split(' ').any(|word| clause.contains(word));
    let has_figure = clause.contains(|c: char| c == HOLE || c.is_ascii_digit());
    let done = clause.trim().trim_start_matches(['但', '现']).strip_prefix('已');
    let verbs = "保存 改 加入 使用 采用 切换 返回 写入 导入 转 跳过 自动";
    !has("未 不 没 沒 无法 無法 请 請 建议 是否 可 需")
        && (has("部分失败")
            || (has("成功") && (has_figure || !has("失败 失敗")))
            || (has_figure && has("通过 跳过") && has("个 条 项"))
            || (!has("失败") && has("改用 降级 回退到 使用默认 使用缓存 返回缓存"))
            || done.is_some_and(|rest| verbs.split(' ').any(|verb| rest.starts_with(verb))))
}
