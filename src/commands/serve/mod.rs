//! `brushwork serve`: builds a map in memory whenever it is saved, and keeps a page in step with it.
//!
//! [`builds`] makes each [`shown::ShownMap`] and puts it on the [`board`], from which [`routes`] answers the page.

mod board;
mod builds;
mod http;
mod notices;
mod routes;
mod scenery;
mod shown;
mod spot;

use std::io::ErrorKind::AddrInUse;
use std::net::{Ipv4Addr, TcpListener};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::process::ExitCode;

use brushwork_common::files::search;
use brushwork_common::{Error, ErrorKind, Result};

use super::build::listing::ListedMap;
use super::build::settings::BuildSettings;
use crate::console::Console;
use crate::files::{self, Files};
use crate::machine::Machine;
use board::Board;
use routes::Site;

/// The first that is free is taken, so that an open tab finds the server again after a restart.
const USUAL_PORTS: RangeInclusive<u16> = 26900..=26919;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The map to show
    map: PathBuf,
    /// Listen on this port, or on any if it is 0 [default: the first free one from 26900]
    #[arg(long, short, value_name = "N")]
    port: Option<u16>,
    #[command(flatten)]
    settings: BuildSettings,
}

/// Returns only if it cannot start.
pub(crate) fn run(flags: &Flags, machine: &Machine, console: &Console) -> Result<ExitCode> {
    let map = ListedMap { path: Files::resolve(&flags.map, None).map, found_in: None };
    if search::locate(&map.path).is_none() {
        return Err(Error::new(ErrorKind::Io, "there is no such file").in_file(&map.path));
    }
    let (listener, port) = listen(flags.port).map_err(|error| {
        Error::new(ErrorKind::Io, format!("cannot listen ({error}); name another port with --port"))
    })?;
    let page = brushwork_viewer::served_html();
    let board = Board::new(&page, &files::one_spelling(&map.path));
    let site = Site { page, board: &board, machine };

    console.print(format_args!("http://{}:{port}/", Ipv4Addr::LOCALHOST));
    console.status(format_args!("Open that address. It follows {}; Ctrl+C stops", map.path.display()));
    std::thread::scope(|threads| {
        threads.spawn(|| http::serve(&listener, port, |target| site.answer(target)));
        builds::keep_building(&map, &flags.settings, machine, console, &board)
    })
}

fn listen(port: Option<u16>) -> std::io::Result<(TcpListener, u16)> {
    let mut outcome = Err(AddrInUse.into());
    for port in port.map_or(USUAL_PORTS, |port| port..=port) {
        outcome = outcome.or_else(|_| TcpListener::bind((Ipv4Addr::LOCALHOST, port)));
    }
    let listener = outcome?;
    let port = listener.local_addr()?.port();
    Ok((listener, port))
}
