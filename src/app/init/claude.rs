//! The deny and ask lists of Claude Code's settings, as hard rules.

use serde_json::Value;

use super::{Draft, Survey, say};
use crate::effects::host_tools::is_tool_pattern;
use crate::messages::Text;
use crate::project::rule_set::RuleSet;
use crate::project::spellings;
use crate::workspace::Cover;

pub(super) fn add(survey: &Survey, drafts: &mut Vec<Draft>, left_out: &mut Vec<Text>) {
    let text = survey.text(".claude/settings.json");
    let settings: Value = match serde_json::from_str(&text) {
        Ok(settings) => settings,
        Err(_) if text.trim().is_empty() => return,
        Err(error) => return left_out.push(say::unreadable_settings(error)),
    };
    for list in ["deny", "ask"] {
        let items = settings.pointer(&format!("/permissions/{list}")).and_then(Value::as_array);
        let mut items: Vec<_> = items.into_iter().flatten().filter_map(Value::as_str).collect();
        for effect in ["read", "write", "run"] {
            let draft =
                |matched| Draft::new(say::from_claude(list), &format!("{list}: {effect}"), matched);
            let fits = |item: &mut &str| {
                let of_tool = || is_tool_pattern(item).then_some("run");
                spellings::permission(item).map_or_else(of_tool, |(own, _)| own) == Some(effect)
                    && is_sound(&draft(vec![(*item).to_owned()]))
            };
            let matched: Vec<_> = items.extract_if(.., fits).map(str::to_owned).collect();
            drafts.extend((!matched.is_empty()).then(|| draft(matched)));
        }
        left_out.extend(items.into_iter().map(say::not_carried));
    }
}

/// Whether it would load, and could match something.
fn is_sound(draft: &Draft) -> bool {
    let parsed = RuleSet::parse(&format!("rules:\n{}", draft.yaml()), &Cover::default());
    parsed.is_ok_and(|set| set.rules.iter().all(|rule| rule.dead_patterns().is_empty()))
}
