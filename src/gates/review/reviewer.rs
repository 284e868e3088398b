//! Asks the model: a quick look, and a thinking one only when the first is unsure.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};

use super::prompt::Prompt;
use super::say::{self, ONCE_MORE, SECOND_LOOK, SYSTEM};
use super::verdict::{self, Verdict};
use crate::messages::Text;
use crate::sys::host::{Host, ModelFailure, ModelReply, ModelRequest, Request, Route, Usage};
use crate::sys::text::cut;

const MAX_TOKENS: u32 = 400;
/// After an answer that could not be read, which may have been cut at the cap.
const MAX_TOKENS_AGAIN: u32 = 1200;
const MAX_TOKENS_THINKING: u32 = 8192;
const RETRY_PAUSE: Duration = Duration::from_millis(250);

/// Why there is no verdict.
#[derive(Debug, Clone)]
pub(crate) enum NoVerdict {
    /// The model answered with something else.
    Unreadable,
    /// The model failed or timed out.
    Unavailable(Text),
}

#[derive(Debug, Clone)]
pub(crate) struct Review {
    pub verdict: Result<Verdict, NoVerdict>,
    pub tokens: Usage,
    pub ms: u64,
}

fn is_transient(failure: &ModelFailure) -> bool {
    match failure.status {
        Some(status) => status == 408 || status == 429 || status >= 500,
        None => matches!(
            failure.code.as_str(),
            "RATE_LIMIT" | "SERVER" | "TIMEOUT" | "TRANSPORT" | "EMPTY_RESPONSE" | "STREAM_CLOSED"
        ),
    }
}

/// Whether `unsure` gets a second, thinking look.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Looks {
    One,
    Two,
}

#[derive(Clone)]
pub(crate) struct Reviewer {
    pub host: Arc<dyn Host>,
    pub route: Route,
    /// For a whole review, with its second look, retries and waits.
    pub limit: Duration,
    /// Set once the route has answered only without `temperature`.
    pub rejects_temperature: Arc<AtomicBool>,
}

impl Reviewer {
    pub(crate) async fn review(&self, prompt: &Prompt, looks: Looks) -> Review {
        let (started, mut tokens) = (Instant::now(), Usage::default());
        let verdict = timeout(self.limit, self.decide(prompt, looks, started, &mut tokens)).await;
        let timed_out = || NoVerdict::Unavailable(say::timed_out(self.limit.as_millis()));
        let verdict = verdict.unwrap_or_else(|_| Err(timed_out()));
        Review { verdict, tokens, ms: started.elapsed().as_millis() as u64 }
    }

    async fn decide(
        &self,
        prompt: &Prompt,
        looks: Looks,
        started: Instant,
        tokens: &mut Usage,
    ) -> Result<Verdict, NoVerdict> {
        let (mut think, mut was_unreadable, mut has_retried) = (false, false, false);
        let mut temperature = (!self.rejects_temperature.load(Ordering::Relaxed)).then_some(0);
        loop {
            let second_look = if think { SECOND_LOOK } else { "" };
            let once_more = if was_unreadable { ONCE_MORE } else { "" };
            let request = ModelRequest {
                route: self.route.clone(),
                system: SYSTEM,
                prompt: format!("{}{second_look}{once_more}", prompt.text),
                think,
                temperature,
                max_tokens: if was_unreadable { MAX_TOKENS_AGAIN } else { MAX_TOKENS },
                max_tokens_thinking: MAX_TOKENS_THINKING,
            };
            let asked = self.host.ask::<ModelReply>(Request::Model(request)).await;
            let reply =
                asked.map_err(|cause| NoVerdict::Unavailable(Text::same(cut(&cause, 300))))?;
            *tokens += reply.usage;
            if let Some(failure) = reply.failure {
                let asked_wait = failure.provider_retry_after_ms.filter(|_| is_transient(&failure));
                match asked_wait.map(|ms| Duration::from_millis(ms as u64).max(RETRY_PAUSE)) {
                    Some(wait) if wait < self.limit.saturating_sub(started.elapsed()) => {
                        sleep(wait).await;
                    }
                    None if failure.status == Some(400) && temperature.is_some() => {
                        temperature = None;
                    }
                    None if is_transient(&failure) && !has_retried => {
                        has_retried = true;
                        sleep(RETRY_PAUSE.min(self.limit / 10)).await;
                    }
                    _ => return Err(unavailable(&failure)),
                }
                continue;
            }
            self.rejects_temperature.fetch_or(temperature.is_none(), Ordering::Relaxed);
            match verdict::parse(&reply.text, prompt.planted) {
                None if was_unreadable => return Err(NoVerdict::Unreadable),
                None => was_unreadable = true,
                Some(Verdict::Unsure(_)) if !think && looks == Looks::Two => think = true,
                Some(verdict) => return Ok(verdict),
            }
        }
    }
}

fn unavailable(ModelFailure { code, status, message, .. }: &ModelFailure) -> NoVerdict {
    let status = status.map(|status| format!(" {status}")).unwrap_or_default();
    NoVerdict::Unavailable(Text::same(format!("{code}{status}: {}", cut(message, 300))))
}
