//! A host with a scripted reviewer, no sandbox, and a person who is there or is not.

use std::sync::Mutex;

use serde_json::{Value, json};

use crate::sys::host::{Host, Request};
use crate::sys::runtime::{Task, lock};

pub(crate) const ALLOW: &str = r#"{"decision":"allow"}"#;
pub(crate) const DENY: &str =
    r#"{"decision":"deny","reason":"Nobody asked for it.","fix":"Leave it alone."}"#;

#[derive(Clone)]
pub(crate) enum Reviewer {
    Says(&'static str),
    FailsWith(u16),
    Hangs,
    /// Gives these replies, one for each request.
    InTurn(Vec<Value>),
    /// Chooses what it says by the prompt.
    Decides(fn(&str) -> &'static str),
}

pub(crate) struct FakeHost {
    pub reviewer: Mutex<Reviewer>,
    /// Whether an approval prompt can reach the person.
    pub prompts: Mutex<bool>,
    /// The prompt of each review so far.
    pub reviews: Mutex<Vec<String>>,
    /// The same two, for reviews of a whole turn.
    pub turn_reviewer: Mutex<Reviewer>,
    pub turn_reviews: Mutex<Vec<String>>,
}

impl Default for FakeHost {
    fn default() -> Self {
        Self {
            reviewer: Mutex::new(Reviewer::Says(ALLOW)),
            prompts: Mutex::new(false),
            reviews: Mutex::default(),
            turn_reviewer: Mutex::new(Reviewer::Says(ALLOW)),
            turn_reviews: Mutex::default(),
        }
    }
}

impl Host for FakeHost {
    fn send(&self, request: Request) -> Task<Result<Value, String>> {
        let answer = match request {
            Request::Prompts { .. } => json!(*lock(&self.prompts)),
            Request::Confine { argv, .. } => json!(argv),
            Request::Model(request) => {
                let (reviews, reviewer) = if request.prompt.contains("<guard-turn>") {
                    (&self.turn_reviews, &self.turn_reviewer)
                } else {
                    (&self.reviews, &self.reviewer)
                };
                lock(reviews).push(request.prompt.clone());
                match &mut *lock(reviewer) {
                    Reviewer::InTurn(replies) => replies.remove(0),
                    Reviewer::Says(text) => json!({ "text": text }),
                    Reviewer::Decides(decide) => json!({ "text": decide(&request.prompt) }),
                    Reviewer::FailsWith(status) => {
                        let failure =
                            json!({ "code": "HTTP", "status": status, "message": "down" });
                        json!({ "failure": failure })
                    }
                    Reviewer::Hangs => return Box::pin(std::future::pending()),
                }
            }
        };
        Box::pin(async move { Ok(answer) })
    }
}
