//! Child processes that never outlive the tests.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Write;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

/// Becomes the program, and leaves a watchdog on its stdin. If that pipe closes without a word,
/// because the tests were killed or the server was a static, the watchdog kills the program and
/// removes its folder, `$0`.
const WATCHDOG: &str = r#"exec 3<&0; (read -r _ <&3 || { kill -9 $$; sleep 1; rm -rf "$0"; }) & exec "$@" 3<&- </dev/null"#;

pub struct Process {
    child: Child,
    log: PathBuf,
}

impl Process {
    pub fn command(folder: &Path, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new("sh");
        command
            .args(["-c", WATCHDOG])
            .arg(folder)
            .arg(program)
            .current_dir(folder);
        command
    }

    /// Starts what `Process::command` made, with its output in `log`.
    pub fn start(command: &mut Command, log: PathBuf) -> Self {
        let file = File::create(&log).unwrap();
        let child = command
            .stdin(Stdio::piped())
            .stdout(file.try_clone().unwrap())
            .stderr(file)
            .spawn()
            .unwrap();
        Self { child, log }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        let status = self.child.try_wait().unwrap();
        if status.is_some() {
            self.dismiss_watchdog();
        }
        status
    }

    pub fn assert_running(&mut self) {
        assert!(
            self.exit_status().is_none(),
            "the process ended:\n{}",
            self.log()
        );
    }

    pub fn freeze(&self) {
        self.signal(Signal::SIGSTOP);
    }

    pub fn thaw(&self) {
        self.signal(Signal::SIGCONT);
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.id() as i32), signal).unwrap();
    }

    pub fn kill(&mut self) {
        let _ = self.child.kill();
        self.dismiss_watchdog();
        let _ = self.child.wait();
    }

    fn dismiss_watchdog(&mut self) {
        if let Some(mut pipe) = self.child.stdin.take() {
            let _ = pipe.write_all(b"\n");
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// A port below the ephemeral range, so that no client's socket takes it while its server restarts.
pub fn free_port() -> u16 {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    loop {
        let port =
            (12_000 + (std::process::id() * 997 + TAKEN.fetch_add(1, Relaxed)) % 20_000) as u16;
        if TcpListener::bind(("127.0.0.1", port)).is_ok() {
            return port;
        }
    }
}

/// Runs a program to its end, and returns its stdout.
pub fn output_of(command: &mut Command) -> String {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("{command:?}: {error}; scripts/test installs servers"));
    let text = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(
        output.status.success(),
        "{command:?} failed:\n{text}{}",
        String::from_utf8_lossy(&output.stderr)
    );
    text
}

/// Writes `cert.pem` and `key.pem`, for a name such as `IP:127.0.0.1` or `DNS:localhost`.
pub fn make_certificate(folder: &Path, name: &str) {
    let request = format!(
        "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test \
         -addext subjectAltName={name} -addext basicConstraints=critical,CA:FALSE"
    );
    output_of(
        Command::new("openssl")
            .args(request.split(' '))
            .current_dir(folder),
    );
}
