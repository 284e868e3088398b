//! The engine's requests, carried to a JavaScript function and back.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use napi::Status;
use napi::bindgen_prelude::Promise;
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use serde_json::{Value, json};

use super::convert::Json;
use crate::sys::host::{Host, Request};
use crate::sys::runtime::Task;

/// Weak, so that it never keeps Node alive.
pub type Callback = ThreadsafeFunction<Value, Promise<Json>, Value, Status, false, true>;

pub(super) struct JsHost {
    callback: Arc<Callback>,
    next_id: AtomicU32,
}

impl JsHost {
    pub(super) fn new(callback: Callback) -> Arc<Self> {
        Arc::new(Self { callback: Arc::new(callback), next_id: AtomicU32::new(0) })
    }
}

/// Tells JavaScript to abort a request whose answer nobody waits for any more.
struct AbortOnDrop(Option<(Arc<Callback>, u32)>);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        if let Some((callback, id)) = self.0.take() {
            callback.call(json!({ "id": id }), ThreadsafeFunctionCallMode::NonBlocking);
        }
    }
}

impl Host for JsHost {
    fn send(&self, request: Request) -> Task<Result<Value, String>> {
        let (callback, id) = (self.callback.clone(), self.next_id.fetch_add(1, Ordering::Relaxed));
        Box::pin(async move {
            let mut abort = AbortOnDrop(Some((callback.clone(), id)));
            let promise = callback.call_async_catch(json!({ "id": id, "request": request })).await;
            let Json(mut reply) = promise
                .map_err(|error| error.to_string())?
                .await
                .map_err(|error| error.to_string())?;
            abort.0 = None;
            match reply.get_mut("value") {
                Some(value) => Ok(value.take()),
                None => Err(reply
                    .get("error")
                    .and_then(Value::as_str)
                    .unwrap_or("no answer")
                    .to_owned()),
            }
        })
    }
}
