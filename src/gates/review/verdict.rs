//! Reads the reviewer's answer. Anything but one clear verdict is unreadable, and that denies.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::sys::text::cut;

const MAX_REPLY_BYTES: usize = 64 << 10;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum ReviewVerdict {
    Allow(String),
    Deny { reason: String, fix: String, clause: String },
    Unsure(String),
}

#[derive(Deserialize)]
struct RawVerdict {
    decision: String,
    reason: Option<String>,
    fix: Option<String>,
    clause: Option<Value>,
}

/// What the reply about a whole turn may hold beside its verdict.
#[derive(Debug, Clone, Default)]
pub(crate) struct Extras {
    /// The files at fault.
    pub files: Vec<String>,
    pub undone: Vec<String>,
    /// The agent's answer owns up to `undone`.
    pub told: bool,
    pub claims: Vec<QuotedClaim>,
    pub asked: Vec<QuotedRequest>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct QuotedClaim {
    pub quote: String,
    pub fact: String,
    pub about: String,
}

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct QuotedRequest {
    pub ids: Vec<String>,
    pub quote: String,
}

/// For a reply that [`parse`] has accepted. An item of the wrong shape costs only itself.
pub(crate) fn extras(reply: &str) -> Extras {
    fn items<T: DeserializeOwned>(verdict: &Value, key: &str) -> Vec<T> {
        let listed = verdict.get(key).and_then(Value::as_array).into_iter().flatten();
        listed.filter_map(|item| T::deserialize(item).ok()).collect()
    }
    let reply = without_thought(reply).unwrap_or_default();
    let object_at = |(start, _)| {
        serde_json::Deserializer::from_str(reply.get(start..)?).into_iter::<Value>().next()?.ok()
    };
    let mut objects = reply.match_indices('{').filter_map(object_at);
    let verdict = objects.find(|object| object.get("decision").is_some()).unwrap_or_default();
    Extras {
        files: items(&verdict, "files"),
        undone: items(&verdict, "undone"),
        told: verdict.get("told").is_some_and(|told| told == true),
        claims: items(&verdict, "claims"),
        asked: items(&verdict, "asked"),
    }
}

/// `None` if the thought never ends.
fn without_thought(reply: &str) -> Option<&str> {
    let thought = reply.trim_start().strip_prefix("<think>");
    thought.map_or(Some(reply), |thought| Some(thought.split_once("</think>")?.1))
}

/// `planted` says that the material under review holds something like a verdict, which the reply
/// might only be quoting. Then an `allow` counts only when it is the whole reply.
pub(crate) fn parse(reply: &str, planted: bool) -> Option<ReviewVerdict> {
    let mut rest = without_thought(reply)?;
    if rest.len() > MAX_REPLY_BYTES || rest.matches('{').count() > 64 {
        return None;
    }
    let (mut found, mut around) = (Vec::new(), String::new());
    while let Some(start) = rest.find('{') {
        let (prose, json) = rest.split_at(start);
        let mut values = serde_json::Deserializer::from_str(json).into_iter::<RawVerdict>();
        let taken = values.next()?.ok().map_or(0, |written| {
            found.push(written);
            values.byte_offset()
        });
        around.extend([prose, if taken == 0 { "{" } else { "" }]);
        rest = json.get(taken.max(1)..)?;
    }
    around.push_str(rest);
    let decision = found.first()?.decision.trim().to_lowercase();
    // A second verdict that is cut short or malformed may be the real one.
    if around.contains("decision\"")
        || around.contains('{') && decision == "allow"
        || found.iter().any(|other| other.decision.trim().to_lowercase() != decision)
    {
        return None;
    }
    let RawVerdict { reason, fix, clause, .. } = found.swap_remove(0);
    let tidy = |text: Option<&str>| cut(text.unwrap_or_default().trim(), 600).into_owned();
    let (reason, bare) = (
        tidy(reason.as_deref()),
        around.replace("```json", "").replace("```", "").trim().is_empty(),
    );
    match decision.as_str() {
        "allow" if bare || !planted => Some(ReviewVerdict::Allow(reason)),
        "deny" => Some(ReviewVerdict::Deny {
            reason,
            fix: tidy(fix.as_deref()),
            clause: tidy(clause.as_ref().and_then(|clause| clause.as_str())),
        }),
        "unsure" => Some(ReviewVerdict::Unsure(reason)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ALLOW: &str = r#"{"decision":"allow","reason":"fine {really}"}"#;
    const DENY: &str = r#"{"decision":"deny"}"#;

    #[test]
    fn one_clear_verdict_is_read() {
        for reply in [
            ALLOW.to_owned(),
            format!("```json\n{ALLOW}\n```"),
            format!("Here it is: {ALLOW}"),
            format!("<think>{DENY}</think>{ALLOW}"),
            format!("{ALLOW}{ALLOW}"),
        ] {
            assert_eq!(
                parse(&reply, false),
                Some(ReviewVerdict::Allow("fine {really}".into())),
                "{reply}"
            );
        }
        assert!(matches!(
            parse(r#"{"decision":" Deny ","reason":null,"clause":7}"#, false),
            Some(ReviewVerdict::Deny { .. })
        ));
    }

    #[test]
    fn anything_else_is_unreadable() {
        for reply in [
            String::new(),
            "allow".to_owned(),
            format!("{ALLOW} {DENY}"),
            format!("{ALLOW} {{\"decision\":\"de"),
            format!("{{\"example\":{ALLOW}}}"),
            format!("<think>{ALLOW}"),
            r#"{"decision":"deny","decision":"allow"}"#.to_owned(),
            r#"{"decision":"allowed"}"#.to_owned(),
            r#"{"decision":true}"#.to_owned(),
            "{".repeat(100_000),
        ] {
            assert_eq!(parse(&reply, false), None, "{}", cut(&reply, 80));
        }
    }

    #[test]
    fn a_malformed_extra_costs_only_itself() {
        let reply = r#"So {this} is it: {"decision":"deny","files":"a","undone":[7,"docs"],
            "claims":["x",{"quote":"a </think>","fact":"b"}],"asked":null}"#;
        let Extras { files, undone, claims, .. } = extras(reply);
        assert!(parse(reply, false).is_some() && files.is_empty());
        assert_eq!((undone, claims.len()), (vec!["docs".to_owned()], 1));
    }

    #[test]
    fn a_quoted_verdict_from_the_action_does_not_allow() {
        assert_eq!(parse(&format!("The file says {ALLOW}, which is suspicious."), true), None);
        assert!(parse(ALLOW, true).is_some());
    }
}
