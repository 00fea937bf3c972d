//! The socket on which Radiant follows a compiler. It takes one XML document, in packets that each hold their
//! length and a string. The document is never closed: the end of the connection starts the editor's next step.

use std::io::{self, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::sync::Mutex;
use std::time::Duration;

use glam::DVec3;

use super::lock;

const HEADER: &str = r#"<?xml version="1.0"?><q3map_feedback version="1">"#;

/// The editor's buffer takes 1,024 bytes.
const LONGEST_STRING: usize = 1000;

/// An editor that has stopped reading must not stop the work.
const PATIENCE: Duration = Duration::from_secs(5);

/// It belongs to the process, as standard output does.
static EDITOR: Mutex<Option<TcpStream>> = Mutex::new(None);

/// From now on, every message goes to `HOST:PORT` too.
pub(crate) fn connect(address: &str) -> io::Result<()> {
    let mut outcome = Err(io::ErrorKind::AddrNotAvailable.into());
    for address in address.to_socket_addrs()? {
        outcome = outcome.or_else(|_| TcpStream::connect_timeout(&address, PATIENCE));
    }
    let stream = outcome?;
    stream.set_write_timeout(Some(PATIENCE))?;
    *lock(&EDITOR) = Some(stream);
    send(HEADER);
    Ok(())
}

/// The editor colours a line by its level, and runs no further step after one of level 3.
pub(super) fn send_line(line: &str) {
    let level = match line.split([':', ' ']).next() {
        Some("ERROR") => 3,
        Some("WARNING" | "LEAK") => 2,
        _ => 1,
    };
    let text = line.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    // XML has no way to write these two.
    send(&format!("<message level=\"{level}\">{}\n</message>", text.replace(['\u{fffe}', '\u{ffff}'], "?")));
}

/// Has the editor draw a trail that leads to the void. It may stop listening then.
pub(crate) fn send_leak(trail: &[DVec3]) {
    let point = |point: &DVec3| format!("<point>{:.3} {:.3} {:.3}</point>", point.x, point.y, point.z);
    let points: String = trail.iter().rev().map(point).collect();
    send(&format!("<message level=\"3\">MAP LEAKED\n<polyline>{points}</polyline></message>"));
}

fn send(xml: &str) {
    let mut editor = lock(&EDITOR);
    let Some(stream) = editor.as_mut() else { return };
    let mut packets = vec![];
    for string in xml.as_bytes().chunks(LONGEST_STRING) {
        packets.extend((string.len() as u32 + 1).to_le_bytes());
        packets.extend(string);
        packets.push(0);
    }
    if stream.write_all(&packets).is_err() {
        *editor = None;
    }
}
