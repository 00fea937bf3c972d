//! What one run of a program costs.

use std::io::{self, Read, Seek};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Instant;

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    /// Peak resident memory, where the system reports it.
    pub megabytes: Option<f64>,
    /// Of all threads, where the system reports it.
    pub cpu_seconds: Option<f64>,
}

/// Runs `command` to its end. If it fails, the error holds what it printed.
pub fn cost(command: &mut Command) -> crate::Result<Cost> {
    let mut output = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output.try_clone()?);
    forget_own_peak();
    let started = Instant::now();
    let (status, usage) = wait(command.spawn().map_err(|error| format!("{command:?}: {error}"))?)?;
    let seconds = started.elapsed().as_secs_f64();
    if !status.success() {
        let mut printed = vec![];
        output.rewind()?;
        output.read_to_end(&mut printed)?;
        return Err(format!("{command:?} failed:\n{}", String::from_utf8_lossy(&printed)).into());
    }
    let (megabytes, cpu_seconds) = usage.unzip();
    Ok(Cost { seconds, megabytes, cpu_seconds })
}

/// On Linux a child starts out with its parent's peak, which would hide a smaller one of its own.
fn forget_own_peak() {
    if cfg!(target_os = "linux") {
        _ = std::fs::write("/proc/self/clear_refs", "5");
    }
}

/// Also gives the peak megabytes and the CPU seconds.
#[cfg(unix)]
#[allow(unsafe_code)]
fn wait(child: Child) -> io::Result<(ExitStatus, Option<(f64, f64)>)> {
    use std::os::unix::process::ExitStatusExt;

    let mut status = 0;
    // SAFETY: `rusage` is plain integers, and both pointers outlive the call.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        if libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) < 0 {
            return Err(io::Error::last_os_error());
        }
        usage
    };
    let units_per_megabyte = if cfg!(target_os = "macos") { 1024.0 * 1024.0 } else { 1024.0 };
    let busy = [usage.ru_utime, usage.ru_stime].map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6);
    Ok((ExitStatus::from_raw(status), Some((usage.ru_maxrss as f64 / units_per_megabyte, busy[0] + busy[1]))))
}

#[cfg(not(unix))]
fn wait(mut child: Child) -> io::Result<(ExitStatus, Option<(f64, f64)>)> {
    Ok((child.wait()?, None))
}
