//! Asks the model: a quick look, and a thinking one only when the first is unsure.

use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};

use super::prompt::Prompt;
use super::say::{self, SECOND_LOOK, SYSTEM};
use super::verdict::{self, Verdict};
use crate::messages::Text;
use crate::sys::host::{Host, ModelFailure, ModelReply, ModelRequest, Request, Route, Usage};
use crate::sys::text::cut;

const MAX_TOKENS: u32 = 400;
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

/// Both looks and the one retry share `limit`.
pub(crate) async fn review(
    host: &(dyn Host + 'static),
    route: &Route,
    prompt: &Prompt,
    limit: Duration,
) -> Review {
    let (started, mut tokens) = (Instant::now(), Usage::default());
    let looks = async {
        let (mut think, mut retried) = (false, false);
        loop {
            let text =
                if think { format!("{}{SECOND_LOOK}", prompt.text) } else { prompt.text.clone() };
            let request = ModelRequest {
                route: route.clone(),
                system: SYSTEM,
                prompt: text,
                think,
                max_tokens: MAX_TOKENS,
                max_tokens_thinking: MAX_TOKENS_THINKING,
            };
            let reply: ModelReply = host
                .ask(Request::Model(request))
                .await
                .map_err(|cause| NoVerdict::Unavailable(Text::same(cut(&cause, 300))))?;
            tokens += reply.usage;
            if let Some(failure) = reply.failure {
                if retried || !is_transient(&failure) {
                    let status =
                        failure.status.map(|status| format!(" {status}")).unwrap_or_default();
                    return Err(NoVerdict::Unavailable(Text::same(format!(
                        "{}{status}: {}",
                        failure.code,
                        cut(&failure.message, 300)
                    ))));
                }
                retried = true;
                sleep(RETRY_PAUSE.min(limit / 10)).await;
                continue;
            }
            match verdict::parse(&reply.text, prompt.planted).ok_or(NoVerdict::Unreadable)? {
                Verdict::Unsure(_) if !think => think = true,
                verdict => return Ok(verdict),
            }
        }
    };
    let verdict = timeout(limit, looks)
        .await
        .unwrap_or_else(|_| Err(NoVerdict::Unavailable(say::timed_out(limit.as_millis()))));
    Review { verdict, tokens, ms: started.elapsed().as_millis() as u64 }
}
