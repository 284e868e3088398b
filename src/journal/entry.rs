//! One thing that happened, in the shape of a line of the audit log.

use jiff::Timestamp;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use super::{Code, Event, GateName, mask};
use crate::sys::host::Usage;
use crate::sys::text::cut;

const DIGEST_CHARS: usize = 400;
const MESSAGE_CHARS: usize = 2000;

/// Its text is masked as it is serialised, so no secret reaches a file or the panel by oversight.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Entry {
    #[serde(serialize_with = "to_the_millisecond")]
    pub ts: Timestamp,
    pub event: Event,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gate: Option<GateName>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub tool: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub session: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub call: String,
    pub paths: Vec<String>,
    #[serde(
        skip_serializing_if = "String::is_empty",
        serialize_with = "masked::<DIGEST_CHARS, _>"
    )]
    pub digest: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<Code>,
    #[serde(
        skip_serializing_if = "String::is_empty",
        serialize_with = "masked::<MESSAGE_CHARS, _>"
    )]
    pub reason: String,
    #[serde(
        skip_serializing_if = "String::is_empty",
        serialize_with = "masked::<MESSAGE_CHARS, _>"
    )]
    pub fix: String,
    /// The line with which the person would lift a refusal.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub lift: String,
    #[serde(
        skip_serializing_if = "String::is_empty",
        serialize_with = "masked::<DIGEST_CHARS, _>"
    )]
    pub why: String,
    #[serde(flatten)]
    pub cost: Option<Cost>,
}

/// What a review took.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Cost {
    pub ms: u64,
    pub tokens: Usage,
}

impl Entry {
    pub(crate) fn now(event: Event) -> Self {
        Self { ts: Timestamp::now(), event, ..Self::default() }
    }
}

fn to_the_millisecond<S: Serializer>(time: &Timestamp, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{time:.3}"))
}

/// Masks first and cuts after, so that a cut cannot leave half a secret unrecognised.
fn masked<const LIMIT: usize, S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&cut(&mask(text), LIMIT))
}

/// The start of the arguments as JSON, at a cost that does not depend on their size.
pub(crate) fn digest(arguments: &Value) -> String {
    fn shorten(value: &Value) -> Value {
        match value {
            Value::String(text) => cut(text, 2 * DIGEST_CHARS).into(),
            Value::Array(items) => items.iter().take(16).map(shorten).collect(),
            Value::Object(fields) => {
                fields.iter().take(16).map(|(key, value)| (cut(key, 80), shorten(value))).collect()
            }
            other => other.clone(),
        }
    }
    cut(&shorten(arguments).to_string(), 2 * DIGEST_CHARS).into_owned()
}
