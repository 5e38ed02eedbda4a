//! Bad requests, limits, other origins, and stopping.

#[cfg(unix)]
use std::io::Read;
use std::io::Write;
use std::net::{TcpListener, TcpStream};

use crownhead::Variant;
use serde_json::json;

use crate::client::{Response, Server};
use crate::{common, tables};

#[test]
fn errors_name_the_item_at_fault() {
    let server = Server::start(tables(), &[]);
    for (path, status, item, reason) in [
        ("/english", 400, "fen", "missing"),
        ("/english?fen=W:W55:B1", 400, "fen", "square 55"),
        ("/english?fen=%FF", 400, "fen", "side to move"),
        ("/english?fen=W:W9:B1&fen=W:W9:B2", 400, "fen", "twice"),
        ("/english?fen=W:W9:B1&clock=-1", 400, "clock", "from 0"),
        ("/english?fen=W:W9:B1&move-limit=0", 400, "move_limit", "from 1"),
        ("/english?fen=W:W9:B1&clok=1", 400, "clok", "takes no"),
        ("/english/mainline?fen=W:W21-32:B1-12", 404, "fen", "24 pieces"),
        ("/english/explain?fen=W:W9:B1&from=9&to=99", 400, "to", "square 99"),
        ("/english/puzzle?date=2030-02-29", 400, "date", "2030-12-31"),
        ("/english/stats/2Q", 400, "material", "not material"),
        ("/english/stats/4Mv4M", 404, "material", "not built"),
        ("/english/stats/%FF", 400, "path", "UTF-8"),
        ("/chess?fen=W:W9:B1", 404, "variant", "choose from"),
        ("/english/nothing", 404, "path", "no route"),
        ("/english/batch", 405, "method", "GET"),
    ] {
        server.get(path).assert_refused(status, item, reason);
    }
    server.post("/english/batch", "W:W9:B1").assert_refused(400, "body", "JSON object");
    server.post("/english/batch", json!({ "fens": [1] })).assert_refused(400, "fens", "list of strings");
    let game = json!({ "fen": "W:W29:B4", "moves": ["29-25", "4-3"] });
    server.post("/english/game", game).assert_refused(400, "moves[1]", "not a legal move");
}

#[test]
fn requests_past_a_limit_are_refused() {
    let server = Server::start(tables(), &[]);
    server.get(&format!("/english?fen={}", "9".repeat(9000))).assert_refused(414, "url", "8192");
    server.send("POST /english/batch", &["Content-Length: 1048577"]).assert_refused(413, "body", "1048576");
    let mut stream = server.begin("POST /english/batch", &["Transfer-Encoding: chunked"]);
    stream.write_all(format!("100001\r\n{}", " ".repeat(0x100001)).as_bytes()).unwrap();
    Response::read(stream).assert_refused(413, "body", "1048576");
    let batch = |length| server.post("/english/batch", json!({ "fens": vec!["W:W9:B1"; length] }));
    batch(1001).assert_refused(413, "fens", "the limit is 1000");
    assert_eq!(batch(1000).status, 200);
}

#[test]
fn other_origins_need_the_flag() {
    let (origin, host) = ("Origin: https://club.example", "Host: club.example");
    let closed = Server::start(tables(), &[]);
    assert!(closed.address.starts_with("127.0.0.1:"));
    closed.send("GET /health", &[origin]).assert_refused(403, "Origin", "--allow-origin");
    closed.send("GET /health", &[host]).assert_refused(403, "Host", "--allow-origin");
    assert_eq!(closed.send("GET /", &["Host: localhost:81", "Origin: http://localhost:81"]).status, 200);

    let open = Server::start(tables(), &["--allow-origin", "https://Club.example:443/"]);
    for (request, status) in [("GET /health", 200), ("OPTIONS /english/batch", 204), ("GET /english", 400)] {
        let response = open.send(request, &[origin, host]);
        assert_eq!(response.status, status);
        assert!(response.head.contains("access-control-allow-origin: https://club.example"));
    }
    assert_eq!(open.send("GET /health", &["Origin: https://other.example"]).status, 403);
}

#[test]
fn an_origin_is_taken_whole_or_refused() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port().to_string();
    for origin in [
        "http://localhost:99999",
        "http://localhost:0",
        "http://localhost:",
        "http://localhost:+81",
        "http://localhost:8o",
        "http://localhost:81:82",
        "http://club.example@other.example",
        "http://club.example/page",
        "http://club.example?page",
        "http://club.example/#page",
        "http://*.club.example",
        "http://club.example,other.example",
        "http://[::1]x",
        "http://",
        "club.example",
        "null",
    ] {
        // The port is in use, so the command ends even if it takes the origin.
        let flags = ["serve", "--port", &port, "--allow-origin", origin];
        let refusal = common::crownhead(tables()).args(flags).assert().code(2);
        assert!(String::from_utf8_lossy(&refusal.get_output().stderr).contains(origin));
    }
    let server =
        Server::start(tables(), &["--allow-origin=http://[0:0::1]:81", "--allow-origin=http://a.example:82"]);
    let status = |origin: &str| server.send("GET /health", &[&format!("Origin: {origin}")]).status;
    assert_eq!(["http://[::1]:81", "http://a.example:82", "http://a.example"].map(status), [200, 200, 403]);
    server.send("OPTIONS /english/batch", &[]).assert_refused(405, "method", "OPTIONS");
}

#[test]
fn a_client_that_never_reads_is_cut_off() {
    let server = Server::start(tables(), &[]);
    let mut stream = TcpStream::connect(&server.address).unwrap();
    // Once the replies have filled the buffers, only the server's closing ends this.
    while stream.write_all(b"GET /openapi.json HTTP/1.1\r\nHost: localhost\r\n\r\n").is_ok() {}
    assert_eq!(server.get("/health").status, 200);
}

#[test]
fn a_body_that_never_comes_gets_an_error() {
    let response = Server::start(tables(), &[]).send("POST /english/batch", &["Content-Length: 9"]);
    assert_eq!(response.status, 503);
    assert!(response.body["error"].as_str().unwrap().contains("10 s") && response.head.contains("nosniff"));
}

#[test]
fn a_full_server_keeps_no_connection_alive() {
    let server = Server::start(tables(), &[]);
    let mut streams: Vec<_> = (0..512).map(|_| TcpStream::connect(&server.address).unwrap()).collect();
    let mut last = streams.pop().unwrap();
    last.write_all(b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    assert!(Response::read(last).head.contains("connection: close"));
}

#[test]
fn an_error_quotes_only_the_ends_of_a_long_item() {
    let game = json!({ "fen": "W:W29:B4", "moves": ["\u{e9}".repeat(400_000)] });
    let response = Server::start(tables(), &[]).post("/english/game", game);
    assert_eq!(response.status, 400);
    assert!(response.body.to_string().len() < 5000);
}

#[cfg(target_os = "linux")]
#[test]
fn large_requests_and_replies_take_little_memory() {
    let server = Server::start(tables(), &[]);
    let peak_mib = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", server.process.id())).unwrap();
        let kib = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap();
        kib.parse::<u64>().unwrap() >> 10
    };
    let before = peak_mib();
    let kings = "W:WK1,K2,K3,K4,K5,K6,K19,K20,K21,K22,K23,K24,K43,K44,K45,K46,K47,K48,K61:BK72";
    let batch = server.post("/canadian/batch", json!({ "fens": vec![kings; 150], "moves": true }));
    let alone = server.get(&format!("/canadian?fen={kings}")).body;
    assert!(alone["moves"].as_array().unwrap().len() > 100);
    assert!(batch.body["answers"] == json!(vec![alone; 150]));
    let nested = format!("{{\"fens\":[{}[0]]}}", "[0],".repeat(250_000));
    server.post("/english/batch", nested).assert_refused(413, "fens", "250001 entries");
    let items: serde_json::Map<_, _> = (0..80_000).map(|name| (name.to_string(), json!(0))).collect();
    server.post("/english/batch", json!(items)).assert_refused(400, "body", "more than 100 items");
    assert!(peak_mib() - before < 24, "{before} MiB became {}", peak_mib());
}

#[test]
fn a_damaged_table_is_an_error_that_names_it_until_it_is_rebuilt() {
    let directory = common::build(Variant::English, 3, &[]);
    let file = directory.path().join("english/2Kv1K.0-0.wld");
    std::fs::write(&file, &std::fs::read(&file).unwrap()[..40]).unwrap();
    let server = Server::start(directory.path(), &[]);
    let paths = ["/english?fen=W:WK14,K15:BK1", "/english/stats", "/english/puzzle?date=2030-01-01"];
    for path in paths {
        let response = server.get(path);
        assert_eq!(response.status, 500, "{path}");
        assert!(response.body["error"].as_str().unwrap().contains("2Kv1K.0-0.wld"));
    }
    std::fs::remove_file(file).unwrap();
    common::crownhead(&directory).args(["build", "--pieces", "3"]).assert().success();
    assert_eq!(paths.map(|path| server.get(path).status), [200; 3]);
}

#[test]
fn a_port_in_use_is_reported() {
    let server = Server::start(tables(), &[]);
    let port = server.address.split_once(':').unwrap().1;
    let second = common::crownhead(tables()).args(["serve", "--port", port]).assert().code(1);
    assert!(String::from_utf8_lossy(&second.get_output().stderr).contains("--port"));
}

#[cfg(unix)]
#[test]
fn a_signal_lets_the_request_in_flight_finish() {
    let mut server = Server::start(tables(), &[]);
    let body = json!({ "fens": ["W:W9:B1,6"] }).to_string();
    let length = format!("Content-Length: {}", body.len());
    let mut stream = server.begin("POST /english/batch", &[&length, "Expect: 100-continue"]);
    stream.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
    let kill = format!("kill {}", server.process.id());
    assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    stream.write_all(body.as_bytes()).unwrap();
    assert_eq!(Response::read(stream).body["answers"][0]["result"], "win");
    assert!(server.process.wait().unwrap().success());
}
