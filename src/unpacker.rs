//! Unpacks a workbook in a process of its own, with a cap on its memory and its time.
//!
//! A parser cannot be stopped from outside, and a file of a kilobyte can make one allocate
//! gigabytes. This way, that ends one import and not the instance.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::process::{Command, ExitCode};

use crate::domain::limits::WORKBOOK_BYTES;
use crate::domain::{Error, ErrorCode, Result};
use crate::sheets::workbook;

/// The hidden command that the child runs.
pub const COMMAND: &str = "unpack-workbook";
const CPU_SECS: u64 = 60;
const MOST_MEMORY: usize = 192 << 20;
const INVALID: u8 = 10;
const TOO_LARGE: u8 = 11;

/// What the child may allocate, for a file of this many bytes that begins so.
pub fn memory_for(head: &[u8], bytes: usize) -> usize {
    if workbook::is_read_whole(head) {
        MOST_MEMORY
    } else {
        (16 * bytes + (48 << 20)).min(MOST_MEMORY)
    }
}

/// Blocks until the child has ended. Returns a temporary file with the workbook's text.
pub fn unpack(file: File, bytes: usize, memory: usize, sheet: Option<&str>) -> Result<File> {
    if bytes > WORKBOOK_BYTES {
        return Err(ErrorCode::TooLarge.because(format!(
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
    command.arg(format!("--bytes={bytes}"));
    // It needs no secret. The allocator would reserve a gigabyte at once, which counts against the
    // cap.
    command.env_clear().env("MIMALLOC_ARENA_RESERVE", "32MiB");
    let text = tempfile::tempfile().map_err(Error::internal)?;
    command
        .stdin(file)
        .stdout(text.try_clone().map_err(Error::internal)?);
    let output = command.output().map_err(Error::internal)?;
    let said = String::from_utf8_lossy(&output.stderr);
    match output
        .status
        .code()
        .and_then(|code| u8::try_from(code).ok())
    {
        Some(0) => Ok(text),
        Some(INVALID) => Err(ErrorCode::Invalid.because(said)),
        Some(TOO_LARGE) => Err(ErrorCode::TooLarge.because(said)),
        Some(_) => Err(workbook::unreadable("the reader gave up")),
        None => Err(ErrorCode::TooLarge.because(format!(
            "the workbook takes more than the limit of {} MiB or {CPU_SECS} s to read; save \
             the sheet alone, or as CSV",
            memory >> 20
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
            (Resource::DATA, memory_for(&file, bytes) as u64),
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
    Ok(ExitCode::from(if error.code == ErrorCode::TooLarge {
        TOO_LARGE
    } else {
        INVALID
    }))
}
