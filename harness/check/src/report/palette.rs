//! Whether and how output is coloured.

use annotate_snippets::{Group, Renderer};
use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};

use super::text::LONGEST_LINE;

pub const BOLD: Style = Style::new().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::BrightRed.on_default().bold();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Palette {
    Plain,
    Coloured,
}

impl Palette {
    /// Follows the terminal, `NO_COLOR` and `CLICOLOR_FORCE`.
    pub(super) fn of(stream: &impl anstream::stream::RawStream) -> Self {
        match AutoStream::choice(stream) {
            ColorChoice::Never => Self::Plain,
            _ => Self::Coloured,
        }
    }

    pub(super) fn paint(self, style: Style, text: &str) -> String {
        match self {
            Self::Plain => text.to_owned(),
            Self::Coloured => format!("{style}{text}{style:#}"),
        }
    }

    /// Draws a diagnostic as a compiler would, with a final line feed.
    pub(super) fn draw(self, diagnostic: Group) -> String {
        let renderer = match self {
            Self::Plain => Renderer::plain(),
            Self::Coloured => Renderer::styled(),
        };
        renderer.term_width(LONGEST_LINE).render(&[diagnostic]) + "\n"
    }
}
