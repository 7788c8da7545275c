//! Unpacks a workbook in a process of its own, with a cap on its memory and its time.
//!
//! A parser cannot be stopped from outside, and a file of a kilobyte can make one allocate gigabytes. This way, that
//! ends one import and not the instance.

use std::io::{self, BufWriter, Read, Write};
use std::process::{Command, ExitCode, Stdio};

use crate::domain::limits::WORKBOOK_BYTES;
use crate::domain::{Code, Error, Result};
use crate::sheets::workbook;

/// The hidden command that the child runs.
pub const COMMAND: &str = "unpack-workbook";
const CPU_SECS: u64 = 60;
const MOST_MEMORY: usize = 192 << 20;
const INVALID: u8 = 10;
const TOO_LARGE: u8 = 11;

/// What the child may allocate.
pub fn memory_for(file: &[u8]) -> usize {
    if workbook::is_read_whole(file) {
        MOST_MEMORY
    } else {
        (16 * file.len() + (48 << 20)).min(MOST_MEMORY)
    }
}

/// Blocks until the child has ended.
pub fn unpack(file: &[u8], sheet: Option<&str>) -> Result<String> {
    if file.len() > WORKBOOK_BYTES {
        return Err(Code::TooLarge.because(format!(
            "a workbook is over the limit of {} MiB",
            WORKBOOK_BYTES >> 20
        )));
    }
    // Unlike its path, this is still the running program after an upgrade has replaced the file.
    let program = if cfg!(target_os = "linux") {
        Ok("/proc/self/exe".into())
    } else {
        std::env::current_exe()
    };
    let mut command = Command::new(program.map_err(Error::internal)?);
    command
        .arg(COMMAND)
        .args(sheet.map(|name| format!("--sheet={:.200}", name.replace('\0', ""))));
    command.arg(format!("--bytes={}", file.len()));
    // It needs no secret. The allocator would reserve a gigabyte at once, which counts against the cap.
    command.env_clear().env("MIMALLOC_ARENA_RESERVE", "32MiB");
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().map_err(Error::internal)?;
    // It reads all before it writes. If it dies first, its status says so.
    let _ = child.stdin.take().map(|mut input| input.write_all(file));
    let output = child.wait_with_output().map_err(Error::internal)?;
    let said = String::from_utf8_lossy(&output.stderr);
    match output.status.code().and_then(|code| u8::try_from(code).ok()) {
        Some(0) => String::from_utf8(output.stdout).map_err(Error::internal),
        Some(INVALID) => Err(Code::Invalid.because(said)),
        Some(TOO_LARGE) => Err(Code::TooLarge.because(said)),
        Some(_) => Err(workbook::unreadable("the reader gave up")),
        None => Err(Code::TooLarge.because(format!(
            "the workbook takes more than the limit of {} MiB or {CPU_SECS} s to read; save the sheet alone, or as CSV",
            memory_for(file) >> 20
        ))),
    }
}

/// The child's side: from standard input to standard output.
pub fn run(bytes: usize, sheet: Option<&str>) -> anyhow::Result<ExitCode> {
    let mut file = vec![0; bytes];
    io::stdin().read_exact(&mut file)?;
    #[cfg(unix)]
    {
        use rlimit::Resource;
        for (resource, most) in [
            (Resource::CORE, 0),
            (Resource::CPU, CPU_SECS),
            (Resource::DATA, memory_for(&file) as u64),
        ] {
            let most = most.min(resource.get_hard()?);
            resource.set(most, most)?;
        }
    }
    let Err(error) = workbook::unpack(
        &file,
        sheet,
        BufWriter::with_capacity(64 << 10, io::stdout().lock()),
    ) else {
        return Ok(ExitCode::SUCCESS);
    };
    write!(io::stderr(), "{error}")?;
    Ok(ExitCode::from(if error.code == Code::TooLarge {
        TOO_LARGE
    } else {
        INVALID
    }))
}
