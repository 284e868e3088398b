//! Child processes that never outlive their call: Lean, pwsh, bash and the commands that people
//! configure.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use process_wrap::std::{ChildWrapper, CommandWrap};
use tokio::task::{JoinHandle, spawn_blocking};
use tokio::time::{Instant, sleep, timeout};

use crate::sys::host::{Host, Request};
use crate::sys::runtime::lock;
use crate::sys::scripts::{self, Script};

/// Kept per stream; the rest is read and dropped.
const MAX_OUTPUT_BYTES: u64 = 4 << 20;

#[derive(Debug, Clone, Default)]
pub(crate) struct Job {
    pub argv: Vec<String>,
    pub cwd: Option<String>,
    pub env: Vec<(&'static str, String)>,
    pub stdin: String,
    pub timeout: Duration,
    /// It prints in the code page of Windows' console, and not in UTF-8.
    pub prints_code_page: bool,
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

/// What a process printed, however it ended.
pub(crate) struct Ended {
    pub code: Result<i32, Unfinished>,
    pub stdout: String,
    pub stderr: String,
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

type Child = Arc<Mutex<Box<dyn ChildWrapper>>>;

/// The live children of one engine, by process id, so that unloading can end them.
#[derive(Debug, Default)]
pub(crate) struct Children(Mutex<HashMap<u32, Child>>);

impl Children {
    pub(crate) fn kill_all(&self) {
        for child in lock(&self.0).values() {
            let _ = lock(child).start_kill();
        }
    }

    /// Dropping the future kills the process and everything that it started.
    pub(crate) async fn run(&self, job: Job) -> Result<Finished, Unfinished> {
        let Ended { code, stdout, stderr } = self.run_for_output(job).await;
        Ok(Finished { code: code?, stdout, stderr })
    }

    /// The same, for a caller that can use what was printed before a timeout or a crash.
    pub(crate) async fn run_for_output(&self, job: Job) -> Ended {
        #[cfg(test)]
        super::faults::at_await().await;
        let not_started = |error: io::Error| Err(Unfinished::NotStarted(error.to_string()));
        let mut child = match spawn(&job) {
            Ok(child) => child,
            Err(error) => {
                let code = not_started(error);
                return Ended { code, stdout: String::new(), stderr: String::new() };
            }
        };
        if let Some(mut stdin) = child.stdin().take() {
            spawn_blocking(move || stdin.write_all(job.stdin.as_bytes()));
        }
        let decode = if job.prints_code_page { scripts::from_code_page } else { from_utf8 };
        let stdout = drain(child.stdout().take(), decode);
        let stderr = drain(child.stderr().take(), decode);
        let running =
            RunningChild { id: child.id(), child: Arc::new(Mutex::new(child)), children: self };
        lock(&self.0).insert(running.id, running.child.clone());
        let started = Instant::now();
        // Polled, because tokio's own waiting installs a SIGCHLD handler, which belongs to Node.
        let code = loop {
            match running.exit_status() {
                Ok(Some(status)) => break status.code().ok_or(Unfinished::Killed),
                Ok(None) if started.elapsed() < job.timeout => {}
                Ok(None) => break Err(Unfinished::TimedOut(job.timeout)),
                Err(error) => break not_started(error),
            }
            sleep((started.elapsed() / 8).min(Duration::from_millis(20))).await;
        };
        drop(running);
        Ended { code, stdout: collect(stdout).await, stderr: collect(stderr).await }
    }

    /// Runs a command that executes the agent's code, under the sandbox policy of the agent's own
    /// shell.
    pub(crate) async fn run_as_agent(
        &self,
        host: &(dyn Host + 'static),
        session: &str,
        mut job: Job,
    ) -> Result<Finished, Unfinished> {
        // Found here, since inside the sandbox a missing program is only an exit code.
        make_startable(&mut job).map_err(|error| Unfinished::NotStarted(error.to_string()))?;
        // A sandbox makes Go's cache read-only. Go can bear that, but for its index of packages.
        let own = std::env::var("GODEBUG").unwrap_or_default();
        job.env.push(("GODEBUG", format!("{own},goindex=0")));
        let request = Request::Confine {
            session: session.to_owned(),
            argv: job.argv,
            writable: None,
            readonly: false,
        };
        job.argv = host.ask(request).await.map_err(Unfinished::NotStarted)?;
        self.run(job).await
    }
}

/// Gives the program by its whole path, and a script to the program that runs it.
fn make_startable(job: &mut Job) -> io::Result<()> {
    let typed = job.argv.first().ok_or(io::ErrorKind::InvalidInput)?;
    // A project's checks are shared between systems, so either slash may part a path.
    let typed = typed.replace('\\', std::path::MAIN_SEPARATOR_STR);
    let (kind, in_folder) =
        (Script::of(&typed), Path::new(job.cwd.as_deref().unwrap_or(".")).join(&typed));
    let (is_projects, is_dependency) = (in_folder.is_file(), typed.contains("node_modules"));
    job.argv.splice(..1, [typed]);
    enter_venv(job);
    // `PATH` comes first, so that a file in the project cannot stand in for `npm.cmd`.
    let program = match locate(job) {
        Err(_) if kind.is_some() && is_projects => {
            std::path::absolute(in_folder)?.to_string_lossy().into_owned()
        }
        found => found?,
    };
    job.argv.splice(..1, [program]);
    match kind {
        Some(Script::PowerShell) => {
            job.argv = scripts::powershell_running(&job.argv);
            let powershell = locate(job)?;
            job.argv.splice(..1, [powershell]);
        }
        // `npm.cmd` and the like only start Node, which prints UTF-8.
        Some(Script::Batch) => job.prints_code_page = is_projects && !is_dependency,
        None => {}
    }
    Ok(())
}

/// If the program is in a Python environment, takes it from the folder that this system has for
/// that, `Scripts` or `bin`. That folder goes first on the child's `PATH`, as on activation.
fn enter_venv(job: &mut Job) -> Option<()> {
    let program = Path::new(job.cwd.as_deref().unwrap_or(".")).join(job.argv.first()?);
    let (typed, name) = (program.parent()?, program.file_name()?.to_str()?);
    let venv = typed.parent().filter(|venv| venv.join("pyvenv.cfg").is_file())?;
    let folders = ["bin", "Scripts"].map(|name| venv.join(name));
    let is_venvs = folders.iter().any(|folder| folder == typed);
    let folder = folders.into_iter().find(|folder| is_venvs && folder.is_dir())?;
    let program = folder.join(name.trim_end_matches(".exe"));
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths([folder].into_iter().chain(std::env::split_paths(&inherited)));
    job.env.push(("PATH", path.ok()?.into_string().ok()?));
    job.argv.splice(..1, [program.to_string_lossy().into_owned()]);
    Some(())
}

/// Whether a check that names this program would find it.
pub(crate) fn can_start(program: &str, cwd: &str) -> bool {
    let (argv, cwd) = (vec![program.to_owned()], Some(cwd.to_owned()));
    make_startable(&mut Job { argv, cwd, ..Job::default() }).is_ok()
}

fn locate(job: &Job) -> io::Result<String> {
    let program = job.argv.first().ok_or(io::ErrorKind::InvalidInput)?;
    let found =
        which::which_in(program, std::env::var_os("PATH"), job.cwd.as_deref().unwrap_or("."));
    let missing = |_| io::Error::other(format!("{program} was not found"));
    Ok(found.map_err(missing)?.to_string_lossy().into_owned())
}

/// Whether dsh keeps a variable of this name from the agent's shell. Our children run the agent's
/// code too, so they must get no more.
fn is_withheld(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_ascii_uppercase();
    name.starts_with("DSH_")
        || ["KEY", "PASSWORD", "SECRET", "TOKEN"].iter().any(|word| name.contains(word))
}

fn spawn(job: &Job) -> io::Result<Box<dyn ChildWrapper>> {
    let mut command = Command::new(locate(job)?);
    for (name, _) in std::env::vars_os().filter(|(name, _)| is_withheld(name)) {
        command.env_remove(name);
    }
    command.args(job.argv.iter().skip(1)).envs(job.env.iter().cloned());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    if let Some(cwd) = &job.cwd {
        command.current_dir(cwd);
    }
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessGroup::leader());
    #[cfg(windows)]
    command
        .wrap(process_wrap::std::CreationFlags(windows::Win32::System::Threading::CREATE_NO_WINDOW))
        .wrap(process_wrap::std::JobObject);
    command.spawn()
}

pub(super) fn from_utf8(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn drain(
    stream: Option<impl Read + Send + 'static>,
    decode: fn(&[u8]) -> String,
) -> JoinHandle<String> {
    spawn_blocking(move || {
        let mut kept = Vec::new();
        if let Some(mut stream) = stream {
            let _ = stream.by_ref().take(MAX_OUTPUT_BYTES).read_to_end(&mut kept);
            let _ = io::copy(&mut stream, &mut io::sink());
        }
        decode(&kept)
    })
}

/// A daemon that left the process group can hold the pipe open for ever.
async fn collect(output: JoinHandle<String>) -> String {
    timeout(Duration::from_secs(5), output).await.ok().and_then(Result::ok).unwrap_or_default()
}

struct RunningChild<'a> {
    id: u32,
    child: Child,
    children: &'a Children,
}

impl RunningChild<'_> {
    /// Of the program itself, whatever it has left running.
    fn exit_status(&self) -> io::Result<Option<ExitStatus>> {
        lock(&self.child).inner_mut().try_wait()
    }
}

impl Drop for RunningChild<'_> {
    fn drop(&mut self) {
        lock(&self.children.0).remove(&self.id);
        let mut child = lock(&self.child);
        let _ = child.start_kill();
        let _ = child.inner_mut().wait();
    }
}

#[test]
fn a_child_gets_the_variables_that_dsh_gives_to_the_shell() {
    for name in ["DEEPSEEK_API_KEY", "npm_token", "PGPASSWORD", "Client_Secret", "dsh_home"] {
        assert!(is_withheld(name.as_ref()), "{name}");
    }
    for name in ["PATH", "HOME", "HTTPS_PROXY", "ELECTRON_RUN_AS_NODE", "MY_DSH_FLAG"] {
        assert!(!is_withheld(name.as_ref()), "{name}");
    }
}
