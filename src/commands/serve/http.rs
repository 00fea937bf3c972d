//! As much of HTTP as one page on this machine needs: one `GET` for each connection, on a thread of its own.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde::Serialize;

/// Browsers send a server the cookies of every port of its host, so a request can be this long.
const LONGEST_REQUEST: usize = 64 << 10;
const MOST_HEADERS: usize = 64;
const MOST_CONNECTIONS: usize = 128;
/// For each read and each write.
const PATIENCE: Duration = Duration::from_secs(10);
/// The port that browsers leave out of `Host`.
const DEFAULT_PORT: u16 = 80;
/// No other site may frame an answer, load it as a script or a picture, or find it in a cache.
const FIXED_HEADERS: &str = "Cache-Control: no-store\r\n\
    Connection: close\r\n\
    Cross-Origin-Resource-Policy: same-origin\r\n\
    X-Content-Type-Options: nosniff\r\n\
    X-Frame-Options: DENY\r\n";

pub(super) struct Reply {
    status: &'static str,
    content_type: &'static str,
    body: Arc<Vec<u8>>,
}

impl Reply {
    pub(super) fn ok(content_type: &'static str, body: Arc<Vec<u8>>) -> Self {
        Self { status: "200 OK", content_type, body }
    }

    pub(super) fn json(value: &impl Serialize) -> Self {
        let body = serde_json::to_vec(value).expect("answers have only strings as keys");
        Self::ok("application/json", body.into())
    }

    pub(super) fn refusal(status: &'static str, why: impl Into<String>) -> Self {
        Self { status, content_type: "text/plain; charset=utf-8", body: why.into().into_bytes().into() }
    }

    pub(super) fn malformed() -> Self {
        Self::refusal("400 Bad Request", "The request is malformed")
    }
}

/// Gives `answer` the path and query of each request that is allowed. It never returns.
pub(super) fn serve(listener: &TcpListener, port: u16, answer: impl Fn(&str) -> Reply + Sync) {
    let open = AtomicUsize::new(0);
    std::thread::scope(|threads| {
        for stream in listener.incoming().flatten() {
            if open.load(Ordering::Relaxed) >= MOST_CONNECTIONS {
                continue;
            }
            open.fetch_add(1, Ordering::Relaxed);
            threads.spawn(|| {
                // A tab that closes is no fault.
                _ = converse(stream, port, &answer);
                open.fetch_sub(1, Ordering::Relaxed);
            });
        }
    });
}

fn converse(mut stream: TcpStream, port: u16, answer: impl Fn(&str) -> Reply) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    stream.set_nodelay(true)?;
    let (mut received, mut length) = (vec![0; LONGEST_REQUEST], 0);
    let Reply { status, content_type, body } = loop {
        match stream.read(&mut received[length..])? {
            0 => return Ok(()),
            count => length += count,
        }
        let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        match request.parse(&received[..length]) {
            Ok(httparse::Status::Complete(_)) => {
                break refusal(&request, port).unwrap_or_else(|| answer(request.path.unwrap_or_default()));
            }
            Ok(httparse::Status::Partial) if length < LONGEST_REQUEST => {}
            _ => break Reply::malformed(),
        }
    };
    let length = body.len();
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\nContent-Length: {length}\r\n{FIXED_HEADERS}\r\n"
    );
    stream.write_all(head.as_bytes())?;
    stream.write_all(&body)
}

/// Any site that the mapper visits can send requests here. It shows in `Origin` or `Sec-Fetch-Site`, or in
/// `Host` if it has pointed a name of its own at this machine.
fn refusal(request: &httparse::Request, port: u16) -> Option<Reply> {
    let values = |name: &str| -> Vec<String> {
        let named = request.headers.iter().filter(|header| header.name.eq_ignore_ascii_case(name));
        named.map(|header| String::from_utf8_lossy(header.value).to_ascii_lowercase()).collect()
    };
    let suffix = if port == DEFAULT_PORT { String::new() } else { format!(":{port}") };
    let is_ours = match &values("Host")[..] {
        [host] if matches!(host.strip_suffix(&suffix), Some("127.0.0.1" | "localhost")) => {
            values("Origin").iter().all(|origin| origin.strip_prefix("http://") == Some(host))
        }
        _ => false,
    };
    // A link to the page may be anywhere.
    let is_asked_by_page = request.path == Some("/")
        || values("Sec-Fetch-Site").iter().all(|site| site == "same-origin" || site == "none");
    if !is_ours || !is_asked_by_page {
        Some(Reply::refusal("403 Forbidden", "Open the address that brushwork serve printed"))
    } else if request.method != Some("GET") {
        Some(Reply::refusal("405 Method Not Allowed", "Only GET is served"))
    } else {
        None
    }
}
