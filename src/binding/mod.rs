//! The napi layer: the only module that knows Node. It converts and forwards, and decides nothing.

mod convert;
mod host;

use std::collections::HashMap;
use std::future::Future;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use convert::Json;
use host::{Callback, JsHost};
use napi::bindgen_prelude::{Either, Object};
use napi::{Env, Error, Result};
use napi_derive::napi;
use serde::Serialize;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use crate::effects::host_tools::{self, HostTool};
use crate::engine::{CallKey, Engine};
use crate::gates::Services;
use crate::sys::call::Call;
use crate::sys::runtime::{lock, runtime};
use crate::sys::writer;
use crate::workspace::path;
use crate::{cli, tools};

/// The value itself when the work took microseconds, else a promise of it.
type Eventually<'env> = Result<Either<Value, Object<'env>>>;

/// Polls `work` once on the event loop. If it suspends, tokio finishes it, unless `stop` comes
/// first.
fn eventually<'env, T: Serialize + Send + 'static, S: Future<Output = ()> + Send + 'static>(
    env: &'env Env,
    work: impl Future<Output = T> + Send + 'static,
    stop: impl FnOnce() -> S,
) -> Eventually<'env> {
    let mut work = Box::pin(work);
    if let Poll::Ready(value) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
        return Ok(Either::A(json!(value)));
    }
    let runtime = runtime()
        .map_err(|error| Error::from_reason(format!("cannot start worker threads: {error}")))?;
    let (deferred, promise) =
        env.create_deferred::<Value, Box<dyn FnOnce(Env) -> Result<Value> + Send>>()?;
    let (work, stop) = (AbortOnDropHandle::new(runtime.spawn(work)), stop());
    runtime.spawn(async move {
        let outcome = tokio::select! {
            done = work => done.map(|value| json!(value)).map_err(|error| error.to_string()),
            () = stop => Err("the call was cancelled".to_owned()),
        };
        deferred.resolve(Box::new(move |_| outcome.map_err(Error::from_reason)));
    });
    Ok(Either::B(promise))
}

fn services(callback: Callback, home: &str, data_home: Option<String>) -> Services {
    let data_home = data_home.map(|folder| path::from_native(folder.as_ref()));
    Services::new(JsHost::new(callback), path::from_native(home.as_ref()), data_home.as_deref())
}

fn abandoning(engine: &Arc<Engine>, call: &Call) -> impl FnOnce() + use<> {
    let (engine, key) = (engine.clone(), CallKey::of(call));
    move || engine.abandon(&key)
}

/// The suspended hooks, by the ticket that JavaScript gave each.
type Tickets = Arc<Mutex<HashMap<u32, CancellationToken>>>;

struct SuspendedHook(Tickets, u32);

impl Drop for SuspendedHook {
    fn drop(&mut self) {
        lock(&self.0).remove(&self.1);
    }
}

/// One mounted plugin. `host/native.d.ts` describes its methods.
#[napi]
pub struct Guard {
    /// `None` once closed, so that a reload frees the engine without waiting for the garbage
    /// collector.
    engine: Option<Arc<Engine>>,
    closing: CancellationToken,
    tickets: Tickets,
}

#[napi]
impl Guard {
    #[napi(constructor, catch_unwind)]
    pub fn new(callback: Callback, home: String, data_home: Option<String>) -> Self {
        let engine = Engine::new(services(callback, &home, data_home));
        Self {
            engine: Some(Arc::new(engine)),
            closing: CancellationToken::new(),
            tickets: Tickets::default(),
        }
    }

    fn engine(&self) -> Result<Arc<Engine>> {
        self.engine.clone().ok_or_else(|| Error::from_reason("the guard is being reloaded"))
    }

    fn hook<'env, T: Serialize + Send + 'static>(
        &self,
        env: &'env Env,
        ticket: u32,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Eventually<'env> {
        self.stoppable(env, ticket, work, || {})
    }

    /// `on_stop` runs if, and only if, JavaScript is told that the hook was cancelled.
    fn stoppable<'env, T: Serialize + Send + 'static>(
        &self,
        env: &'env Env,
        ticket: u32,
        work: impl Future<Output = T> + Send + 'static,
        on_stop: impl FnOnce() + Send + 'static,
    ) -> Eventually<'env> {
        eventually(env, work, || {
            let token = self.closing.child_token();
            lock(&self.tickets).insert(ticket, token.clone());
            let ticket = SuspendedHook(self.tickets.clone(), ticket);
            async move {
                let _ticket = ticket;
                token.cancelled().await;
                on_stop();
            }
        })
    }

    #[napi(catch_unwind)]
    pub fn configure(&self, rows: Json, profile: Option<String>) -> Result<Vec<Value>> {
        Ok(tools::declarations(
            &self.engine()?.configure(&rows.into::<Vec<_>>()?, profile.as_deref()),
        ))
    }

    #[napi(catch_unwind)]
    pub fn host_lacks(&self, gaps: Json, profile: Option<String>) -> Result<()> {
        self.engine()?.builder.services.host_gaps.set(gaps.into()?, profile.as_deref());
        Ok(())
    }

    #[napi(catch_unwind)]
    pub fn knows(&self, session: String) -> Result<bool> {
        Ok(self.engine()?.knows(&session))
    }

    #[napi(catch_unwind)]
    pub fn observe(&self, session: String, events: Json) -> Result<()> {
        self.engine()?.observe(&session, events.into()?);
        Ok(())
    }

    #[napi(catch_unwind)]
    pub fn review_early<'env>(&self, env: &'env Env, ticket: u32, place: Json) -> Eventually<'env> {
        let (engine, place) = (self.engine()?, place.into()?);
        self.hook(env, ticket, async move { engine.review_early(place).await })
    }

    #[napi(catch_unwind)]
    pub fn before<'env>(&self, env: &'env Env, ticket: u32, call: Json) -> Eventually<'env> {
        let (engine, call) = (self.engine()?, call.into()?);
        let on_stop = abandoning(&engine, &call);
        self.stoppable(env, ticket, async move { engine.before(call).await }, on_stop)
    }

    #[napi(catch_unwind)]
    pub fn start<'env>(&self, env: &'env Env, ticket: u32, call: Json) -> Eventually<'env> {
        let (engine, call) = (self.engine()?, call.into()?);
        let on_stop = abandoning(&engine, &call);
        self.stoppable(env, ticket, async move { engine.start(call).await }, on_stop)
    }

    #[napi(catch_unwind)]
    pub fn job_ended<'env>(&self, env: &'env Env, ticket: u32, job: String) -> Eventually<'env> {
        let engine = self.engine()?;
        self.hook(env, ticket, async move { engine.job_ended(job).await })
    }

    #[napi(catch_unwind)]
    pub fn turn_stopping<'env>(
        &self,
        env: &'env Env,
        ticket: u32,
        place: Json,
    ) -> Eventually<'env> {
        let (engine, place) = (self.engine()?, place.into()?);
        self.hook(env, ticket, async move { engine.turn_stopping(place).await })
    }

    #[napi(catch_unwind)]
    pub fn command<'env>(&self, env: &'env Env, ticket: u32, typed: Json) -> Eventually<'env> {
        let (engine, typed) = (self.engine()?, typed.into()?);
        self.hook(env, ticket, async move { tools::command::run(&engine, typed).await })
    }

    #[napi(catch_unwind)]
    pub fn after<'env>(
        &self,
        env: &'env Env,
        ticket: u32,
        call: Json,
        outcome: Json,
    ) -> Eventually<'env> {
        let (engine, call, outcome) = (self.engine()?, call.into()?, outcome.into()?);
        self.hook(env, ticket, async move { engine.after(call, outcome).await })
    }

    #[napi(catch_unwind)]
    pub fn mask<'env>(
        &self,
        env: &'env Env,
        ticket: u32,
        call: Json,
        texts: Json,
    ) -> Eventually<'env> {
        let (engine, call, texts) = (self.engine()?, call.into()?, texts.into()?);
        self.hook(env, ticket, async move { engine.mask(call, texts).await })
    }

    #[napi(catch_unwind)]
    pub fn tool<'env>(&self, env: &'env Env, ticket: u32, call: Json) -> Eventually<'env> {
        let (engine, call) = (self.engine()?, call.into()?);
        self.hook(env, ticket, async move { tools::run(&engine, call).await })
    }

    #[napi(catch_unwind)]
    pub fn status<'env>(&self, env: &'env Env, ticket: u32, viewer: Json) -> Eventually<'env> {
        let (engine, viewer) = (self.engine()?, viewer.into()?);
        self.hook(env, ticket, async move { tools::panel::data(&engine, viewer).await })
    }

    #[napi(catch_unwind)]
    pub fn cancel(&self, ticket: u32) {
        if let Some(token) = lock(&self.tickets).get(&ticket) {
            token.cancel();
        }
    }

    #[napi(catch_unwind)]
    pub fn close(&mut self) {
        self.unload();
        writer::finish();
    }

    #[napi(catch_unwind)]
    pub fn unload(&mut self) {
        self.closing.cancel();
        if let Some(engine) = self.engine.take() {
            engine.close();
        }
    }
}

/// The `dsh-strict-guard` command. `host/native.d.ts` describes its methods.
#[napi]
pub struct Command {
    services: Arc<Services>,
}

#[napi]
impl Command {
    #[napi(constructor, catch_unwind)]
    pub fn new(callback: Callback, home: String, data_home: Option<String>) -> Self {
        Self { services: Arc::new(services(callback, &home, data_home)) }
    }

    #[napi(catch_unwind)]
    pub fn run<'env>(
        &self,
        env: &'env Env,
        arguments: Vec<String>,
        addon: String,
    ) -> Eventually<'env> {
        let setting = cli::Invocation { services: self.services.clone(), addon };
        eventually(env, cli::run(arguments, setting), std::future::pending)
    }

    #[napi(catch_unwind)]
    pub fn kill_children(&self) {
        self.services.children.kill_all();
    }
}

/// Blocks until all that unloaded engines have left to write is written.
#[napi]
pub fn finish() {
    writer::finish();
}

/// The host's tools whose results hold the person's words.
#[napi]
pub fn question_tools() -> Vec<&'static str> {
    host_tools::names(HostTool::asks_person).collect()
}

/// The version that this binary was built from.
#[napi]
pub fn version() -> &'static str {
    crate::VERSION
}
