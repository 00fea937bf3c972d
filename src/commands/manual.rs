//! `brushwork manual`: documents made from the flags' declarations.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use brushwork_common::{Error, Result};
use clap::{Arg, Command, CommandFactory, ValueEnum};
use clap_complete::{Generator, Shell};

use super::Cli;
use crate::console::Console;
use crate::flags::help::{self, Group};
use crate::flags::{SHARED_FOREIGN, Shared};
use crate::outputs::Outputs;
use crate::program::Program;
use crate::stage;
use crate::{files, flags, light, q3map2, qbsp, utilities, vis};

const REFERENCE_HEAD: &str = "# Flags

`brushwork manual reference` prints this page from the flags' declarations.

The flags of `qbsp`, `vis`, `light` and `q3map2` take one dash or two, and may be repeated: the last value wins.
A switch may be followed by `0` or `1`. The keys that light reads are in [lighting.md](lighting.md).
";

#[derive(clap::Args)]
pub(crate) struct Flags {
    #[command(subcommand)]
    document: Document,
}

#[derive(clap::Subcommand)]
enum Document {
    /// Write a man page for each program and subcommand
    Pages {
        /// The folder to write them in, such as ~/.local/share/man/man1
        folder: PathBuf,
    },
    /// Write each program's shell completions
    Completions {
        /// The folder to write them in
        folder: PathBuf,
        /// Write them for this shell alone
        #[arg(long)]
        shell: Option<Shell>,
    },
    /// Print the reference of every flag, as Markdown
    Reference,
}

pub(crate) fn run(flags: &Flags, console: &Console) -> Result<ExitCode> {
    match &flags.document {
        Document::Pages { folder } => write_pages(folder, console)?,
        Document::Completions { folder, shell } => {
            write_completions(
                folder,
                shell.as_ref().map_or(Shell::value_variants(), std::slice::from_ref),
                console,
            )?;
        }
        Document::Reference => console.print_bytes(reference().as_bytes()),
    }
    Ok(ExitCode::SUCCESS)
}

/// The three stages and `brushwork`, in the form that clap's generators describe truly.
fn programs() -> [Command; 4] {
    fn stage<P: Program>() -> Command {
        let note = "Flags take one dash or two. A switch may be followed by 0 or 1. \
                    -help also lists the flags of ericw-tools that are accepted with a note, or refused.";
        flags::spelled_out(stage::command::<P>()).after_help(note)
    }
    [stage::<qbsp::Flags>(), stage::<vis::Flags>(), stage::<light::Flags>(), Cli::command()].map(
        |mut program| {
            program = program.disable_help_subcommand(true);
            program.set_bin_name(program.get_name().to_owned());
            program.build();
            program
        },
    )
}

fn utility_pages() -> [Command; 3] {
    utilities::ALL.map(|utility| {
        let mut page = flags::spelled_out(utility.command()).bin_name(utility.name);
        page.build();
        page
    })
}

/// A page for each of q3map2's modes. The first has the program's own name.
fn q3map2_modes() -> Vec<Command> {
    let page = |(place, mode): (usize, &q3map2::ModeRow)| {
        let name = if place == 0 { "q3map2".into() } else { format!("q3map2-{}", mode.name) };
        let command =
            flags::spelled_out((mode.command)()).name(name).bin_name(format!("q3map2 -{}", mode.name));
        command.after_help(q3map2::modes_note())
    };
    q3map2::MODES.iter().enumerate().map(page).collect()
}

/// All of q3map2's flags at once, for completions.
fn q3map2_whole() -> Command {
    let mut whole = Command::new("q3map2").bin_name("q3map2");
    for (mode, page) in q3map2::MODES.iter().zip(q3map2_modes()) {
        let about = page.get_about().cloned().unwrap_or_default();
        whole = whole.arg(Arg::new(mode.name).long(mode.name).num_args(0).help(about));
        for arg in page.get_arguments() {
            if whole.get_arguments().all(|known| known.get_id() != arg.get_id()) {
                whole = whole.arg(arg.clone());
            }
        }
    }
    whole.build();
    whole
}

/// `command`, then all the subcommands below it.
fn family(command: &Command) -> Vec<&Command> {
    let mut commands = vec![command];
    commands.extend(command.get_subcommands().flat_map(family));
    commands
}

fn write_pages(folder: &Path, console: &Console) -> Result<()> {
    files::create_folder(folder)?;
    let mut outputs = Outputs::default();
    for command in programs().iter().flat_map(family).chain(&q3map2_modes()).chain(&utility_pages()) {
        let page =
            clap_mangen::Man::new(command.clone()).source(format!("brushwork {}", crate::record::VERSION));
        let (path, mut text) = (folder.join(page.get_filename()), vec![]);
        page.render(&mut text).map_err(|error| Error::io(&path, &error))?;
        outputs.write(path, text)?;
    }
    outputs.commit(console)
}

fn write_completions(folder: &Path, shells: &[Shell], console: &Console) -> Result<()> {
    files::create_folder(folder)?;
    let mut outputs = Outputs::default();
    for program in programs().into_iter().chain([q3map2_whole()]).chain(utility_pages()) {
        for shell in shells {
            let mut script = vec![];
            shell.generate(&program, &mut script);
            outputs.write(folder.join(shell.file_name(program.get_name())), script)?;
        }
    }
    outputs.commit(console)
}

fn reference() -> String {
    let mut page = format!("{REFERENCE_HEAD}\n## Shared by qbsp, vis and light\n");
    let shared = flags::id_style(<Shared as clap::Args>::augment_args(Command::new("shared")));
    push_groups(&mut page, help::groups(&shared, &[SHARED_FOREIGN]));
    push_stage::<qbsp::Flags>(&mut page);
    push_stage::<vis::Flags>(&mut page);
    push_stage::<light::Flags>(&mut page);
    push_q3map2(&mut page);
    for utility in utilities::ALL {
        let command = utility.own_command();
        let about = command.get_about().map(ToString::to_string).unwrap_or_default();
        _ = write!(page, "\n## {}\n\n{about}.\n\n    {}\n", utility.name, help::usage(&command));
        push_groups(&mut page, help::groups(&command, &[utility.foreign]));
    }
    let [.., brushwork] = programs();
    for command in family(&brushwork) {
        push_command(&mut page, command, command.get_name() == brushwork.get_name());
    }
    page
}

fn push_stage<P: Program>(page: &mut String) {
    _ = write!(page, "\n## {}\n\n{}.\n\n    {}\n", P::NAME, P::ABOUT, help::usage(&stage::command::<P>()));
    let own = flags::id_style(P::augment_args(Command::new(P::NAME)));
    push_groups(page, help::groups(&own, &[P::FOREIGN]));
}

fn push_q3map2(page: &mut String) {
    _ = write!(page, "\n## q3map2\n\n{} An unknown flag gets a warning.\n", q3map2::modes_note());
    let common = <q3map2::common::Common as clap::Args>::augment_args(Command::new("common"));
    push_groups(page, help::groups(&flags::id_style(common), &[q3map2::common::FOREIGN]));
    for mode in &q3map2::MODES {
        let (own, usage) = ((mode.own_flags)(), help::usage(&(mode.command)()));
        let about = own.get_about().map(ToString::to_string).unwrap_or_default();
        _ = write!(page, "\n## {}\n\n{about}.\n\n    {usage}\n", own.get_name());
        push_groups(page, help::groups(&own, &[mode.foreign]));
    }
}

fn push_command(page: &mut String, command: &Command, with_global: bool) {
    let name = command.get_bin_name().unwrap_or_default();
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    let usage = command.clone().render_usage().to_string();
    _ = write!(page, "\n## {name}\n\n{about}.\n\n    {}\n", usage.trim_start_matches("Usage: "));
    let shown = |arg: &&Arg| {
        !arg.is_hide_set()
            && (with_global || !arg.is_global_set())
            && !matches!(arg.get_long(), Some("help" | "version"))
    };
    let row = |arg: &Arg| {
        let short = arg.get_short().map(|short| format!("-{short}, ")).filter(|_| arg.get_long().is_some());
        (format!("{}{arg}", short.unwrap_or_default()), help::meaning(arg))
    };
    let rows: Vec<_> = command.get_arguments().filter(shown).map(row).collect();
    if !rows.is_empty() {
        push_groups(page, [Group { heading: "Argument".to_owned(), rows }]);
    }
}

fn push_groups(page: &mut String, groups: impl IntoIterator<Item = Group>) {
    for Group { heading, rows } in groups {
        _ = write!(page, "\n| {heading} | Meaning |\n|---|---|\n");
        for (spelling, meaning) in rows {
            _ = writeln!(page, "| `{}` | {} |", spelling.replace('|', "\\|"), meaning.replace('|', "\\|"));
        }
    }
}
