//! What one run of a program costs.

use std::io::{self, Read, Seek};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    /// Peak resident memory, where the system reports it.
    pub megabytes: Option<f64>,
    /// Of all threads, where the system reports it.
    pub cpu_seconds: Option<f64>,
    /// Whether the program was stopped before its end, so that it needs more than `seconds`.
    pub was_stopped: bool,
}

/// Runs `command` to its end, or for `most_seconds`. If it fails, the error holds what it printed.
pub fn cost(command: &mut Command, most_seconds: Option<f64>) -> crate::Result<Cost> {
    let mut output = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output.try_clone()?);
    forget_own_peak();
    let started = Instant::now();
    let mut child = command.spawn().map_err(|error| format!("{command:?}: {error}"))?;
    let (status, usage) = match most_seconds {
        None => wait(child)?,
        Some(seconds) => match wait_until(&mut child, started + Duration::from_secs_f64(seconds))? {
            Some(status) => (status, None),
            None => return Ok(Cost { seconds, megabytes: None, cpu_seconds: None, was_stopped: true }),
        },
    };
    let seconds = started.elapsed().as_secs_f64();
    if !status.success() {
        let mut printed = vec![];
        output.rewind()?;
        output.read_to_end(&mut printed)?;
        return Err(format!("{command:?} failed:\n{}", String::from_utf8_lossy(&printed)).into());
    }
    let (megabytes, cpu_seconds) = usage.unzip();
    Ok(Cost { seconds, megabytes, cpu_seconds, was_stopped: false })
}

/// `None` if the child had to be stopped.
fn wait_until(child: &mut Child, deadline: Instant) -> io::Result<Option<ExitStatus>> {
    while Instant::now() < deadline {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    child.kill()?;
    child.wait()?;
    Ok(None)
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
