//! What `brushwork serve` answers, and to whom. `viewer/web/test/serve.test.js` uses its page.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::process::{Child, Stdio};

use brushwork_testmaps::Source;
use serde_json::Value;

use crate::project::Project;
use crate::q3map2;

struct Server {
    child: Child,
    port: u16,
}

impl Server {
    fn start(project: &Project) -> Self {
        let mut command = project.command("brushwork serve m --port 0");
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let port = address.strip_prefix("http://127.0.0.1:").unwrap().trim_end_matches('/').parse().unwrap();
        Self { child, port }
    }

    /// The status and the body. `PORT` in the request stands for the port.
    fn send(&self, request: &str) -> (u16, String) {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).unwrap();
        let request = request.replace("PORT", &self.port.to_string()).replace('\n', "\r\n");
        stream.write_all(format!("{request}\r\n\r\n").as_bytes()).unwrap();
        let mut answer = vec![];
        stream.read_to_end(&mut answer).unwrap();
        let answer = String::from_utf8_lossy(&answer);
        let (head, body) = answer.split_once("\r\n\r\n").unwrap();
        (head.split(' ').nth(1).unwrap().parse().unwrap(), body.into())
    }

    fn get(&self, target: &str) -> (u16, String) {
        self.send(&format!("GET {target} HTTP/1.1\nHost: 127.0.0.1:PORT"))
    }

    fn wait_for(&self, phase: &str) -> Value {
        let mut state = Value::Null;
        while state["phase"] != phase {
            let (_, body) = self.get(&format!("/state?after={}", state["id"].as_str().unwrap_or_default()));
            state = serde_json::from_str(&body).unwrap();
        }
        state
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn room() -> Source {
    Source::room([-128, -128, 0], [128, 128, 128]).point("light", [0, 0, 64])
}

#[test]
fn only_its_own_page_is_answered() {
    let project = Project::with_map(room());
    let server = Server::start(&project);
    for (headers, status) in [
        ("Host: 127.0.0.1:PORT", 200),
        ("host: LOCALHOST:PORT\nOrigin: http://localhost:PORT\nSec-Fetch-Site: same-origin", 200),
        ("Accept: */*", 403),
        ("Host: other.example:PORT", 403),
        ("Host: localhost.other.example:PORT", 403),
        ("Host: 127.0.0.1", 403),
        ("Host: 127.0.0.1:PORT\nHost: other.example", 403),
        ("Host: 127.0.0.1:PORT\nOrigin: http://other.example", 403),
        ("Host: 127.0.0.1:PORT\nOrigin: http://127.0.0.1:1", 403),
        ("Host: 127.0.0.1:PORT\nOrigin: null", 403),
        ("Host: 127.0.0.1:PORT\nSec-Fetch-Site: cross-site", 403),
    ] {
        assert_eq!(server.send(&format!("GET /state HTTP/1.1\n{headers}")).0, status, "{headers}");
    }
    assert_eq!(server.send("GET / HTTP/1.1\nHost: 127.0.0.1:PORT\nSec-Fetch-Site: cross-site").0, 200);
    assert_eq!(server.send("POST / HTTP/1.1\nHost: 127.0.0.1:PORT").0, 405);
    assert_eq!(server.send("no request at all").0, 400);
}

#[test]
fn no_file_is_served_and_bad_questions_are_refused() {
    let project = Project::with_map(room());
    let server = Server::start(&project);
    let state = server.wait_for("ready");
    let map = state["now"]["id"].as_str().unwrap();
    for (target, status) in [
        (format!("/part?digest={}", state["now"]["parts"]["lightmap"].as_str().unwrap()), 200),
        (format!("/view?map={map}&at=0,0,64"), 200),
        (format!("/spot?map={map}&face=0&at=9000,0,0"), 200),
        (format!("/spot?map={map}&face=99999&at=0,0,0"), 422),
        (format!("/spot?map={map}&face=0&at=NaN,0,0"), 400),
        (format!("/view?map={map}&at=0,0"), 400),
        ("/view?map=old&at=0,0,0".into(), 404),
        ("/m.map".into(), 404),
        ("/../m.map".into(), 404),
        ("/part?digest=m.map".into(), 404),
    ] {
        assert_eq!(server.get(&target).0, status, "{target}");
    }
}

#[test]
fn it_outlives_a_broken_start_and_a_missing_map() {
    let project = Project::with_map("{\n\"classname\"");
    project.write("brushwork.toml", "version = 1\nlite = 2\n");
    let server = Server::start(&project);
    let state = server.wait_for("failed");
    assert!(state["error"].as_str().unwrap().contains("brushwork.toml, line 2"), "{state}");
    assert!(state["now"].is_null());

    project.write("brushwork.toml", "version = 1\n");
    project.write("m.map", room().to_string());
    let good = server.wait_for("ready");
    std::fs::remove_file(project.path("m.map")).unwrap();
    assert_eq!(server.wait_for("failed")["now"], good["now"]);
    project.write("m.map", room().to_string());
    assert!(server.wait_for("ready")["error"].is_null());
}

#[test]
fn a_mistyped_map_or_a_taken_port_is_an_error() {
    let project = Project::with_map(room());
    project.run("brushwork serve other --port 0").exits(2).says("no such file");
    let server = Server::start(&project);
    project.run(&format!("brushwork serve m --port {}", server.port)).exits(2).says("--port");
}

#[test]
fn a_quake_3_map_is_shown_again_when_its_shader_changes_and_when_it_leaks() {
    let project = q3map2::project();
    project.write("m.map", project.read(q3map2::DEMO));
    project
        .write("brushwork.toml", "version = 2\nqbsp = '-fs_game baseq3'\nlight = '-nogrid -samplescale 4'");
    let server = Server::start(&project);
    let first = server.wait_for("ready");
    assert_eq!(first["notices"], serde_json::json!([]), "{first}");
    let spot = server.get(&format!("/spot?map={}&face=0&at=0,0,0", first["now"]["id"].as_str().unwrap()));
    assert_eq!(spot.0, 200);

    q3map2::edit(&project, "baseq3/scripts/demo.shader", "tcMod rotate 10", "tcMod rotate 90");
    let mut state = first.clone();
    while state["now"] == first["now"] {
        state =
            serde_json::from_str(&server.get(&format!("/state?after={}", state["id"].as_str().unwrap())).1)
                .unwrap();
        assert_ne!(state["phase"], "failed", "{state}");
    }
    q3map2::make_leak(&project);
    project.write("m.map", project.read(q3map2::DEMO));
    assert!(server.wait_for("leaked")["notices"][0]["text"].as_str().unwrap().contains("line"));
}
