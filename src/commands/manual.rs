//! `brushwork manual`: documents made from the flags' declarations.

use std::fmt::Write;
use std::process::ExitCode;

use brushwork_common::Result;
use clap::CommandFactory;

use crate::console::Console;
use crate::flags::help::{self, Group};
use crate::stage::{self, Stage};
use crate::{light, qbsp, vis};

#[derive(clap::Args)]
pub(crate) struct Flags {
    #[command(subcommand)]
    document: Document,
}

#[derive(clap::Subcommand)]
enum Document {
    /// Print the reference of every flag, as Markdown
    Reference,
}

pub(crate) fn run(flags: &Flags, console: &Console) -> Result<ExitCode> {
    match flags.document {
        Document::Reference => console.print_bytes(reference().as_bytes()),
    }
    Ok(ExitCode::SUCCESS)
}

fn reference() -> String {
    let mut page = String::from("# Flags\n");
    push_stage::<qbsp::Flags>(&mut page);
    push_stage::<vis::Flags>(&mut page);
    push_stage::<light::Flags>(&mut page);
    _ = super::Cli::command();
    page
}

fn push_stage<S: Stage>(page: &mut String) {
    let command = stage::command::<S>();
    _ = write!(page, "\n## {}\n\n{}.\n\n    {}\n", S::NAME, S::ABOUT, help::usage(&command));
    for Group { heading, rows } in help::groups(&command, &[S::FOREIGN]) {
        _ = write!(page, "\n| {heading} | |\n|---|---|\n");
        for (spelling, meaning) in rows {
            _ = writeln!(page, "| `{spelling}` | {meaning} |");
        }
    }
}
