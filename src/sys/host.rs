//! What the engine asks of dsh. `host/services.js` answers each request.

use std::io::Write;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::sys::runtime::Task;

/// All that the guard says to a model or on stderr starts with this.
pub(crate) const TAG: &str = "[strict-guard]";

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub(crate) enum Request {
    /// Ask a model. Answered with a [`ModelReply`].
    Model(ModelRequest),
    /// Wrap `argv` in the sandbox: with `writable` as its workspace, which `readonly` closes too,
    /// or else as the session's shell is. Answered with the wrapped argv.
    Confine { session: String, argv: Vec<String>, writable: Option<String>, readonly: bool },
    /// Whether an approval prompt can reach the person. Answered with a boolean.
    Prompts { session: String },
}

/// Which model reviews. Unset parts mean the session's own.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Route {
    pub session: String,
    pub provider: Option<String>,
    pub model: Option<String>,
    /// Set by the `eval` command, which talks to a server directly.
    pub base_url: Option<String>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ModelRequest {
    #[serde(flatten)]
    pub route: Route,
    pub system: &'static str,
    pub prompt: String,
    pub think: bool,
    /// Left out for a provider that rejects it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temperature: Option<u8>,
    pub max_tokens: u32,
    /// The cap to use when the model thinks, whether asked to or because it cannot stop.
    pub max_tokens_thinking: u32,
    /// The request is not sent to a model whose context is declared to hold fewer tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_tokens: Option<usize>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ModelReply {
    pub text: String,
    /// It ended at the cap on tokens.
    pub truncated: bool,
    /// The model reasoned before it answered.
    pub thought: bool,
    /// The request was not sent, because of its `context_tokens`.
    pub is_too_long: bool,
    pub usage: Usage,
    pub failure: Option<ModelFailure>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ModelFailure {
    pub code: String,
    pub status: Option<u16>,
    pub message: String,
    /// From the header `Retry-After`.
    pub provider_retry_after_ms: Option<f64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cache_read_tokens: u64,
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.cache_read_tokens = self.cache_read_tokens.saturating_add(other.cache_read_tokens);
    }
}

pub(crate) trait Host: Send + Sync {
    /// Sends one request. Dropping the task cancels it.
    fn send(&self, request: Request) -> Task<Result<Value, String>>;
}

impl dyn Host {
    pub(crate) async fn ask<T: DeserializeOwned>(&self, request: Request) -> Result<T, String> {
        #[cfg(test)]
        super::faults::at_await().await;
        serde_json::from_value(self.send(request).await?).map_err(|error| error.to_string())
    }
}

/// Tells the person, on dsh's stderr.
pub(crate) fn warn(text: &str) {
    let _ = writeln!(std::io::stderr(), "{TAG} {}", super::text::printable(text));
}
