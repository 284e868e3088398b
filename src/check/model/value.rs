//! The types that a linked function may have, and how its values travel.
//!
//! An input is plain JSON, in which a tuple is an array and `none` is `null`. So is an answer, but
//! for these objects:
//!
//! | Answer | Means |
//! |---|---|
//! | `{"big": "9007199254740992"}` | An integer that JSON's readers would round |
//! | `{"threw": "…"}` | The code raised an exception |
//! | `{"other": "…"}` | It returned a value of no listed type |
//! | `{"either": [a, b]}` | What JavaScript gave for `none` as `null`, and as `undefined` |

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Shape {
    Nat,
    Int,
    Bool,
    String,
    List(Box<Self>),
    Option(Box<Self>),
    Pair(Box<[Self; 2]>),
}

impl Shape {
    /// `None` if one is outside the list.
    pub(super) fn all_of(signature: &[Value]) -> Option<Vec<Self>> {
        let shape = |json| Self::deserialize(json).ok().filter(Self::is_plain);
        signature.iter().map(shape).collect()
    }

    /// The code could not tell `none` from `some none`.
    fn is_plain(&self) -> bool {
        match self {
            Self::Option(inner) => !matches!(**inner, Self::Option(_)) && inner.is_plain(),
            Self::List(inner) => inner.is_plain(),
            Self::Pair(parts) => parts.iter().all(Self::is_plain),
            Self::Nat | Self::Int | Self::Bool | Self::String => true,
        }
    }

    /// `A × B × C` is one tuple of three.
    pub(super) fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Pair(pair) => {
                let [first, rest] = &**pair;
                [vec![first], rest.parts()].concat()
            }
            other => vec![other],
        }
    }
}

pub(super) fn agrees(code: &Value, model: &Value) -> bool {
    match code.get("either").and_then(Value::as_array) {
        Some(answers) => answers.contains(model),
        None => code == model,
    }
}

pub(super) fn has_big_number(answer: &Value) -> bool {
    match answer {
        Value::Array(items) => items.iter().any(has_big_number),
        other => other.get("big").is_some(),
    }
}

/// Orders inputs from small to large.
pub(super) fn size(input: &Value) -> u64 {
    match input {
        Value::Number(number) => {
            let number = number.as_i64().unwrap_or_default();
            2 * number.unsigned_abs() + u64::from(number < 0)
        }
        Value::Bool(value) => u64::from(*value),
        Value::String(text) => 4 * text.len() as u64 + 1,
        Value::Array(items) => items.iter().map(|item| size(item) + 1).sum(),
        Value::Null | Value::Object(_) => 0,
    }
}

pub(super) fn show(value: &Value) -> String {
    match value {
        Value::Null => "none".to_owned(),
        Value::Array(items) => format!("[{}]", show_each(items)),
        Value::Object(fields) => match fields.values().next() {
            Some(Value::String(text)) => text.clone(),
            Some(Value::Array(either)) => either.first().map(show).unwrap_or_default(),
            _ => value.to_string(),
        },
        plain => plain.to_string(),
    }
}

pub(super) fn show_each(values: &[Value]) -> String {
    values.iter().map(show).collect::<Vec<_>>().join(", ")
}
