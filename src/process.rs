//! Child processes that never outlive their call: Lean, pwsh, bash and the commands that people configure.

use std::collections::HashSet;
use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::time::Duration;

use tokio::task::{JoinHandle, spawn_blocking};
use tokio::time::{Instant, sleep, timeout};

use crate::host::{Host, Request};
use crate::messages::{self, Text};
use crate::runtime::{blocking, lock};

/// Kept per stream; the rest is read and dropped.
const MAX_OUTPUT_BYTES: u64 = 4 << 20;

#[derive(Debug, Clone, Default)]
pub(crate) struct Job {
    pub argv: Vec<String>,
    pub cwd: Option<String>,
    pub env: Vec<(&'static str, String)>,
    pub stdin: String,
    pub timeout: Duration,
}

#[derive(Debug)]
pub(crate) struct Finished {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub(crate) fn output(&self) -> String {
        format!("{}\n{}", self.stdout.trim_end(), self.stderr.trim_end()).trim().to_owned()
    }
}

/// Why a process gave no exit code.
#[derive(Debug)]
pub(crate) enum Unfinished {
    /// The program is missing, or the system or the sandbox would not start it.
    NotStarted(String),
    /// It ran for this long and was killed.
    TimedOut(Duration),
    /// A signal ended it.
    Killed,
}

impl Unfinished {
    pub(crate) fn text(&self, program: &str) -> Text {
        match self {
            Self::NotStarted(cause) => messages::limits::not_started(program, cause),
            Self::TimedOut(limit) => messages::limits::timed_out(program, limit.as_millis()),
            Self::Killed => messages::limits::killed(program),
        }
    }
}

/// The live children of one engine, so that unloading can end them before the process exits.
#[derive(Debug, Default)]
pub(crate) struct Children(Mutex<HashSet<u32>>);

impl Children {
    pub(crate) fn kill_all(&self) {
        lock(&self.0).iter().copied().for_each(kill_tree);
    }

    /// Dropping the future kills the process and everything that it started.
    pub(crate) async fn run(&self, job: Job) -> Result<Finished, Unfinished> {
        let not_started = |error: io::Error| Unfinished::NotStarted(error.to_string());
        let child = blocking(|| spawn(&job)).await.map_err(not_started)?;
        lock(&self.0).insert(child.id());
        let mut running = Running { child, children: self };
        if let Some(mut stdin) = running.child.stdin.take() {
            spawn_blocking(move || stdin.write_all(job.stdin.as_bytes()));
        }
        let (stdout, stderr) =
            (drain(running.child.stdout.take()), drain(running.child.stderr.take()));
        let started = Instant::now();
        // Polled, because tokio's own waiting installs a SIGCHLD handler, and that signal belongs to Node.
        let status = loop {
            match running.child.try_wait().map_err(not_started)? {
                Some(status) => break status,
                None if started.elapsed() >= job.timeout => {
                    return Err(Unfinished::TimedOut(job.timeout));
                }
                None => sleep((started.elapsed() / 8).min(Duration::from_millis(20))).await,
            }
        };
        drop(running);
        let code = status.code().ok_or(Unfinished::Killed)?;
        Ok(Finished { code, stdout: collect(stdout).await, stderr: collect(stderr).await })
    }

    /// Runs a command that executes the agent's code, under the sandbox policy of the agent's own shell.
    pub(crate) async fn run_as_agent(
        &self,
        host: &(dyn Host + 'static),
        session: &str,
        mut job: Job,
    ) -> Result<Finished, Unfinished> {
        // Found here, since inside the sandbox a missing program is only an exit code.
        let program = blocking(|| locate(&job))
            .await
            .map_err(|error| Unfinished::NotStarted(error.to_string()))?;
        job.argv.splice(..1, [program]);
        let request =
            Request::Confine { session: session.to_owned(), argv: job.argv, writable: None };
        job.argv = host.ask(request).await.map_err(Unfinished::NotStarted)?;
        self.run(job).await
    }
}

fn locate(job: &Job) -> io::Result<String> {
    let program = job.argv.first().ok_or(io::ErrorKind::InvalidInput)?;
    let found =
        which::which_in(program, std::env::var_os("PATH"), job.cwd.as_deref().unwrap_or("."));
    Ok(found.map_err(io::Error::other)?.to_string_lossy().into_owned())
}

fn spawn(job: &Job) -> io::Result<Child> {
    let mut command = Command::new(locate(job)?);
    command.args(job.argv.iter().skip(1)).envs(job.env.iter().cloned());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    if let Some(cwd) = &job.cwd {
        command.current_dir(cwd);
    }
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    command.spawn()
}

fn drain(stream: Option<impl Read + Send + 'static>) -> JoinHandle<String> {
    spawn_blocking(move || {
        let mut kept = Vec::new();
        if let Some(mut stream) = stream {
            let _ = stream.by_ref().take(MAX_OUTPUT_BYTES).read_to_end(&mut kept);
            let _ = io::copy(&mut stream, &mut io::sink());
        }
        String::from_utf8_lossy(&kept).into_owned()
    })
}

/// A daemon that left the process group can hold the pipe open for ever.
async fn collect(output: JoinHandle<String>) -> String {
    timeout(Duration::from_secs(5), output).await.ok().and_then(Result::ok).unwrap_or_default()
}

struct Running<'a> {
    child: Child,
    children: &'a Children,
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        if cfg!(unix) || matches!(self.child.try_wait(), Ok(None)) {
            kill_tree(self.child.id());
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
        lock(&self.children.0).remove(&self.child.id());
    }
}

#[cfg(unix)]
fn kill_tree(pid: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(group) = i32::try_from(pid).ok().and_then(Pid::from_raw) {
        let _ = kill_process_group(group, Signal::KILL);
    }
}

#[cfg(windows)]
const CREATE_NO_WINDOW: u32 = 0x0800_0000;

#[cfg(windows)]
fn kill_tree(pid: u32) {
    use std::os::windows::process::CommandExt;
    let _ = Command::new("taskkill")
        .args(["/T", "/F", "/PID", &pid.to_string()])
        .creation_flags(CREATE_NO_WINDOW)
        .output();
}
