//! Shows a job's progress: a bar on a terminal, an occasional percentage on a pipe.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use brushwork_common::Progress;
use clap::builder::styling::Style;
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use super::{Console, Stream, lock, text};

/// A job that ends sooner than this shows no bar: it would only flicker.
const BAR_DELAY: Duration = Duration::from_millis(100);
const PIPE_INTERVAL: Duration = Duration::from_secs(2);
/// How many times in a step the display is brought up to date.
const UPDATES: u64 = 200;

pub(crate) struct Meter<'a> {
    console: &'a Console,
    label: String,
    started: Instant,
    done: AtomicU64,
    /// The count at which the display is next updated. Below it, advancing takes no lock.
    next_update: AtomicU64,
    step: Mutex<Option<Step>>,
}

struct Step {
    name: String,
    total: u64,
    started: Instant,
    last_printed: Instant,
    bar: Option<ProgressBar>,
}

impl<'a> Meter<'a> {
    pub(super) fn new(console: &'a Console, label: &str) -> Self {
        Self {
            console,
            label: if label.is_empty() { String::new() } else { format!("{label}: ") },
            started: Instant::now(),
            done: AtomicU64::new(0),
            next_update: AtomicU64::new(u64::MAX),
            step: Mutex::new(None),
        }
    }

    fn update(&self, step: &mut Step, done: u64) {
        self.next_update.store(done + (step.total / UPDATES).max(1), Relaxed);
        if Stream::Errors.is_terminal() {
            if self.started.elapsed() >= BAR_DELAY {
                step.bar.get_or_insert_with(|| self.new_bar(&step.name, step.total)).set_position(done);
            }
        } else if step.last_printed.elapsed() >= PIPE_INTERVAL {
            step.last_printed = Instant::now();
            let line = format!("{}: {}%", step.name, (done * 100 / step.total.max(1)).min(100));
            self.console.show(self.console.messages, Style::new(), &line);
        }
    }

    fn new_bar(&self, name: &str, total: u64) -> ProgressBar {
        let style = ProgressStyle::with_template("{msg:32!} [{bar:30}] {percent:>3}%  {eta} left")
            .expect("the template is valid")
            .progress_chars("=> ");
        let bar = ProgressBar::hidden().with_style(style).with_message(text::printable(name));
        bar.set_length(total);
        self.console.bars.get_or_init(MultiProgress::new).add(bar)
    }

    fn replace_step(&self, next: Option<Step>) {
        let Some(step) = std::mem::replace(&mut *lock(&self.step), next) else { return };
        if let Some(bar) = step.bar {
            bar.finish_and_clear();
        }
        self.console.detail(format_args!("{:9.4} s  {}", step.started.elapsed().as_secs_f64(), step.name));
    }
}

impl Progress for Meter<'_> {
    fn begin(&self, step: &str, total: u64) {
        let now = Instant::now();
        let name = format!("{}{step}", self.label);
        self.replace_step(Some(Step { name, total, started: now, last_printed: now, bar: None }));
        self.done.store(0, Relaxed);
        self.next_update.store(if self.console.verbosity.percent { 0 } else { u64::MAX }, Relaxed);
    }

    fn advance(&self, units: u64) {
        let done = self.done.fetch_add(units, Relaxed) + units;
        if done >= self.next_update.load(Relaxed)
            && let Ok(mut step) = self.step.try_lock()
            && let Some(step) = step.as_mut()
        {
            self.update(step, done);
        }
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        self.replace_step(None);
    }
}
