//! The client, behind a proxy that misbehaves.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Output;
use std::sync::mpsc::{self, Receiver};

use assert_cmd::assert::OutputAssertExt;

use super::{Served, each};
use crate::sandbox::{Sandbox, assert_contains, regression, stderr};

#[derive(Clone, Copy)]
enum Fault {
    /// The server gets the request, and the client no answer.
    DropAnswer,
    /// The server gets nothing.
    Status(&'static str),
}

const BUSY: Fault = Fault::Status("503 Busy\r\nRetry-After: 0");

/// Each POST meets the next fault, while there are any. Gives the proxy's address, and a message for each POST.
fn proxy(
    server: &Served,
    faults: impl IntoIterator<Item = Fault, IntoIter: Send + 'static>,
) -> (String, Receiver<()>) {
    let (listener, mut faults) = (TcpListener::bind("127.0.0.1:0").unwrap(), faults.into_iter());
    let url = format!("http://{}", listener.local_addr().unwrap());
    let (address, (sender, posts)) = (server.url.replace("http://", ""), mpsc::channel());
    std::thread::spawn(move || {
        for mut client in listener.incoming().map(Result::unwrap) {
            let request = read_request(&client);
            let is_post = request.starts_with(b"POST") && sender.send(()).is_ok();
            let forward = || {
                let (mut server, mut answer) = (TcpStream::connect(&address).unwrap(), Vec::new());
                server.write_all(&request).and_then(|()| server.read_to_end(&mut answer)).unwrap();
                answer
            };
            match is_post.then(|| faults.next()).flatten() {
                None => client.write_all(&forward()).unwrap(),
                Some(Fault::DropAnswer) => drop(forward()),
                Some(Fault::Status(status)) => {
                    write!(client, "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n")
                        .unwrap();
                }
            }
        }
    });
    (url, posts)
}

/// Adds `Connection: close`.
fn read_request(client: &TcpStream) -> Vec<u8> {
    let mut reader = BufReader::new(client);
    let head: Vec<_> =
        reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut request = (head.join("\r\n") + "\r\nconnection: close\r\n\r\n").into_bytes();
    reader.take(length.unwrap_or(0)).read_to_end(&mut request).unwrap();
    request
}

fn ingest(url: &str, patience: &str) -> Output {
    let client = Sandbox::new();
    client.write_run(&[("parse", 1.0)]);
    let mut command =
        client.stepwatch(&format!("ingest run.csv --commit c1 --artifact a=run.csv --server {url}"));
    command.env("STEPWATCH_SERVER_PATIENCE", patience).output().unwrap()
}

#[test]
fn an_upload_is_sent_until_it_is_answered_and_is_stored_once() {
    let server = Served::new();
    let (url, posts) = proxy(&server, [BUSY, Fault::DropAnswer, Fault::Status("502 Bad Gateway")]);
    let output = ingest(&url, "90s").assert().success();
    assert_eq!(stderr(output.get_output()).matches("trying again").count(), 1);
    assert_eq!(posts.try_iter().count(), 4);
    let runs = server.home.json("runs")["runs"].take();
    assert_eq!((runs.as_array().unwrap().len(), runs[0]["artifacts"].as_array().unwrap().len()), (1, 1));
}

#[test]
fn the_client_waits_as_long_as_it_is_asked_to_but_no_longer_than_its_patience() {
    let server = Served::new();
    let (url, posts) = proxy(&server, std::iter::repeat(Fault::Status("503 Busy\r\nRetry-After: 3600")));
    assert_contains(&stderr(ingest(&url, "1s").assert().code(2).get_output()), "503");
    assert!((1..=2).contains(&posts.try_iter().count()));
}

#[test]
fn a_refusal_that_will_not_pass_is_not_sent_again() {
    let server = Served::new();
    let (url, posts) = proxy(&server, [Fault::Status("400 Bad Request")]);
    assert_contains(
        &stderr(ingest(&url, "90s").assert().code(2).get_output()),
        "did not answer as a stepwatch server",
    );
    assert_eq!(posts.try_iter().count(), 1);
}

#[test]
fn a_split_whose_answer_is_lost_is_not_made_twice() {
    let server = Served::new();
    server.home.import(0..60, &[("a/1", regression), ("a/2", regression), ("a/3", regression)], "");
    server.home.text("analyze");
    let (url, posts) = proxy(&server, [BUSY, Fault::DropAnswer]);
    let doubt = server.home.error(&format!("triage 1 --split --benchmark a/2 --server {url}"));
    assert_contains(&doubt, "look before you try again");
    assert_eq!(posts.try_iter().count(), 2);
    assert_eq!(each(&server.read("incidents")["items"], "series_count"), serde_json::json!([2, 1]));
}
