//! The progress bar.

use std::io::{self, IsTerminal};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::text;
use crate::model::Event;

const TICK: Duration = Duration::from_millis(100);
const SPINNER: &str = "{spinner} {wide_msg}";
const BAR: &str = "{spinner} [{bar:24}] {pos}/{len} {elapsed}  {prefix}{wide_msg}";

pub struct Progress {
    bar: ProgressBar,
    /// The highest totals seen: workers report them in any order.
    totals: Mutex<(u64, usize)>,
}

impl Progress {
    /// Draws on standard error, and only if that is a terminal.
    pub fn new() -> Self {
        let visible = io::stderr().is_terminal();
        let target =
            if visible { ProgressDrawTarget::stderr() } else { ProgressDrawTarget::hidden() };
        let bar = ProgressBar::with_draw_target(None, target).with_style(style(SPINNER));
        Self { bar, totals: Mutex::default() }
    }

    pub fn on_event(&self, event: &Event) {
        if self.bar.is_hidden() {
            return;
        }
        match event {
            Event::Preparing(what) => {
                self.bar.set_message(text::line(what));
                self.bar.enable_steady_tick(TICK);
            }
            Event::Scheduled { units } => {
                self.bar.set_length(*units as u64);
                self.bar.set_style(style(BAR));
                self.bar.enable_steady_tick(TICK);
            }
            Event::Started(subject) => self.bar.set_message(text::line(&subject.to_string())),
            Event::Progressed { scenarios, findings } => {
                let mut totals = self.totals.lock().unwrap_or_else(PoisonError::into_inner);
                *totals = (totals.0.max(*scenarios), totals.1.max(*findings));
                let scenarios = text::count(totals.0 as usize, "scenario");
                self.bar.set_prefix(format!("{scenarios}, {}  ", text::count(totals.1, "finding")));
                self.bar.inc(1);
            }
        }
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template)
        .unwrap_or_else(|_| ProgressStyle::default_bar())
        .progress_chars("=> ")
}

#[test]
fn the_templates_parse() {
    assert!([SPINNER, BAR].iter().all(|template| ProgressStyle::with_template(template).is_ok()));
}
