//! Sits on the stdio between a real client and a server.
//!
//! Each stream has a thread that blocks on it, so a frame costs one read and one write.

use std::collections::VecDeque;
use std::io::{self, IsTerminal, Read, Write};
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::driver::cannot_start;
use super::frame::{self, Side};
use super::guard::{self, OnEmpty};
use super::lines::{self, Lines, Piece};
use super::record::{Entry, Recorder};
use super::signals;
use crate::base::error::{Error, Result};
use crate::base::process::Launch;
use crate::base::{printable, text};

const MAX_WAITING: usize = 4096;
const MAX_SCHEMAS: usize = 1000;
/// How long the pipes may stay silent after the server's exit. A process that it started may hold them open.
const DRAIN_GRACE: Duration = Duration::from_secs(1);

pub struct Proxy {
    pub program: String,
    pub arguments: Vec<String>,
    pub record: Option<PathBuf>,
    pub guard: Option<OnEmpty>,
    /// Takes a line for the user: a repair, a stray line, a failure to record.
    pub tell: fn(&str),
}

struct Shared {
    recorder: Option<Recorder>,
    /// The id and the tool of each call that has no answer yet.
    waiting: VecDeque<(String, String)>,
    /// The output schema of each tool that has one.
    schemas: FxHashMap<String, Value>,
    /// Output is on its way to a client that may be slow to take it.
    delivering: bool,
}

#[derive(Clone)]
struct Tap {
    shared: Arc<Mutex<Shared>>,
    guard: Option<OnEmpty>,
    tell: fn(&str),
}

impl Proxy {
    /// Gives the server's exit code.
    pub fn run(self) -> Result<i32> {
        let mut recorder = self.record.as_ref().map(|_| Recorder::new());
        if let (Some(recorder), Some(path)) = (&mut recorder, &self.record) {
            recorder.append(path)?;
            crate::base::secrets::learn_command(&self.arguments, &[], None);
            recorder.begin_session(&crate::base::secrets::masked_command(&self.program, &self.arguments));
        }
        let is_terminal = io::stderr().is_terminal();
        let stderr = if recorder.is_some() || is_terminal { Stdio::piped() } else { Stdio::inherit() };
        let mut command = Launch::new(&self.program, self.arguments).command();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr);
        let mut child = command.spawn().map_err(|cause| cannot_start(&self.program, &cause))?;
        signals::forward_to(child.id());

        let shared = Shared { recorder, waiting: VecDeque::new(), schemas: FxHashMap::default(), delivering: false };
        let tap = Tap { shared: Arc::new(Mutex::new(shared)), guard: self.guard, tell: self.tell };
        // Nothing is sent on it: it disconnects when both of the server's streams have ended.
        let (open, drained) = mpsc::channel::<()>();
        if let Some(stdin) = child.stdin.take() {
            let tap = tap.clone();
            thread::spawn(move || copy(io::stdin(), stdin, false, |piece| tap.client_wrote(piece)));
        }
        if let Some(stderr) = child.stderr.take() {
            let (tap, open) = (tap.clone(), open.clone());
            let record = move |piece: Piece| tap.record(&Entry::of_stderr(piece));
            thread::spawn(move || (copy(stderr, io::stderr(), is_terminal, record), open).0);
        }
        if let Some(stdout) = child.stdout.take() {
            let tap = tap.clone();
            thread::spawn(move || (tap.relay_stdout(stdout), open).0);
        }
        let status =
            child.wait().map_err(|cause| Error::new(format!("cannot wait for the server: {cause}"), "try again"))?;
        while drained.recv_timeout(DRAIN_GRACE) == Err(mpsc::RecvTimeoutError::Timeout) && tap.lock().delivering {}
        tap.record(&[Entry::Closed { closed: format!("the server {}", signals::describe(status)) }]);
        Ok(signals::exit_code(status))
    }
}

/// Passes each chunk on, after `watch` has seen the lines that it completes.
fn copy(from: impl Read, mut to: impl Write, is_terminal: bool, mut watch: impl FnMut(Piece)) -> io::Result<()> {
    let (mut lines, mut terminal) = (Lines::default(), is_terminal.then(Terminal::default));
    lines::for_each_chunk(from, |chunk| {
        lines.feed(chunk, &mut watch);
        pass_on(chunk, chunk.is_empty(), &mut to, &mut terminal)
    })
}

/// A client gets every byte. A terminal gets none that could steer it.
fn pass_on(bytes: &[u8], is_last: bool, mut to: impl Write, terminal: &mut Option<Terminal>) -> io::Result<()> {
    match terminal {
        Some(terminal) => to.write_all(printable::inert(&terminal.text_of(bytes, is_last)).as_bytes())?,
        None => to.write_all(bytes)?,
    }
    to.flush()
}

/// A read may end inside a character, so what follows the last line break or space waits, unless it is ASCII.
#[derive(Default)]
struct Terminal {
    waiting: Vec<u8>,
}

impl Terminal {
    fn text_of(&mut self, bytes: &[u8], is_last: bool) -> String {
        self.waiting.extend(bytes);
        let word = self.waiting.iter().rposition(u8::is_ascii_whitespace).map_or(0, |at| at + 1);
        let is_whole = is_last || self.waiting[word..].is_ascii() || self.waiting.len() > lines::CHUNK_BYTES * 2;
        let rest = self.waiting.split_off(if is_whole { self.waiting.len() } else { word });
        text::of_output(&std::mem::replace(&mut self.waiting, rest))
    }
}

impl Shared {
    fn note_schemas(&mut self, tools: &Value) {
        for tool in tools.as_array().into_iter().flatten() {
            let Some(name) = tool["name"].as_str() else { continue };
            self.schemas.remove(name);
            if let Some(schema) = tool.get("outputSchema").filter(|_| self.schemas.len() < MAX_SCHEMAS) {
                self.schemas.insert(name.to_owned(), schema.clone());
            }
        }
    }
}

impl Tap {
    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn record(&self, entries: &[Entry]) {
        let mut shared = self.lock();
        let Some(recorder) = &mut shared.recorder else { return };
        entries.iter().for_each(|entry| recorder.record(entry));
        if let Some(failure) = recorder.take_failure() {
            shared.recorder = None;
            drop(shared);
            (self.tell)(&format!("the recording stops here: {failure}"));
        }
    }

    fn client_wrote(&self, piece: Piece) {
        let Piece::Line(line) = piece else { return };
        let Some(message) = serde_json::from_slice(line).ok().filter(frame::is_message) else { return };
        if self.guard.is_some() {
            let frames = Value::as_array(&message).map_or(std::slice::from_ref(&message), Vec::as_slice);
            let calls = frames.iter().filter(|frame| frame["method"] == "tools/call");
            let mut shared = self.lock();
            shared
                .waiting
                .extend(calls.filter_map(|call| Some((frame::id(call)?, call["params"]["name"].as_str()?.into()))));
            let excess = shared.waiting.len().saturating_sub(MAX_WAITING);
            shared.waiting.drain(..excess);
        }
        self.record(&[Entry::frame(Side::Client, message)]);
    }

    fn relay_stdout(&self, stdout: impl Read) -> io::Result<()> {
        let (mut lines, mut guarded) = (Lines::default(), Vec::new());
        let mut terminal = io::stdout().is_terminal().then(Terminal::default);
        let watched = self.guard.is_some() || self.lock().recorder.is_some();
        lines::for_each_chunk(stdout, |chunk| {
            self.lock().delivering = true;
            guarded.clear();
            if watched {
                lines.feed(chunk, |piece| self.server_wrote(piece, &mut guarded));
            }
            let bytes = if self.guard.is_some() { &guarded } else { chunk };
            let written = pass_on(bytes, chunk.is_empty(), io::stdout().lock(), &mut terminal);
            self.lock().delivering = false;
            written
        })
    }

    /// Records what the server sent. With the guard on, adds what the client is to get to `guarded`.
    fn server_wrote(&self, piece: Piece, guarded: &mut Vec<u8>) {
        let (Piece::Line(bytes) | Piece::TooLong(bytes) | Piece::Rest(bytes)) = piece;
        let entries = Entry::of_stdout(piece);
        self.record(&entries);
        let Some(on_empty) = self.guard else { return };
        match entries.into_iter().find(|entry| !matches!(entry, Entry::NotUtf8 { .. })) {
            Some(Entry::Frame { mut frame, glued, .. }) => {
                if !glued.is_empty() {
                    self.divert(&glued);
                }
                let is_whole = !guard::has_rounded_integer(&frame, bytes);
                if self.repair(&mut frame, on_empty, is_whole) {
                    guarded.extend(format!("{frame}\n").bytes());
                } else if glued.is_empty() {
                    guarded.extend(bytes);
                } else {
                    let line = String::from_utf8_lossy(bytes);
                    guarded.extend(line[frame::split(&line).0.len()..].bytes());
                }
            }
            // A client's parser may accept a frame that this one refuses.
            Some(Entry::Stdout { stdout })
                if let line = String::from_utf8_lossy(bytes)
                    && !frame::is_broken(&line) =>
            {
                self.divert(&stdout);
                if let Some(stray) = frame::before_lenient_frame(&line) {
                    guarded.extend(line[stray.len()..].bytes());
                }
            }
            _ => guarded.extend(bytes),
        }
    }

    fn divert(&self, stray: &str) {
        (self.tell)(&format!("kept from stdout: {stray}"));
    }

    /// Gives whether the changed frame is to be sent. One that has lost digits never is.
    fn repair(&self, frame: &mut Value, on_empty: OnEmpty, is_whole: bool) -> bool {
        if let Value::Array(batch) = frame {
            return batch.iter_mut().filter_map(|frame| self.repair(frame, on_empty, is_whole).then_some(())).count()
                > 0;
        }
        let Some(id) = frame::id(frame).filter(|_| frame::is_response(frame)) else { return false };
        let mut shared = self.lock();
        let asked =
            shared.waiting.iter().position(|(waiting, _)| *waiting == id).and_then(|at| shared.waiting.remove(at));
        if asked.is_none() {
            shared.note_schemas(&frame["result"]["tools"]);
        }
        let schema = asked.as_ref().and_then(|(_, tool)| shared.schemas.get(tool).cloned());
        drop(shared);
        let is_error = !frame["error"].is_null();
        let (Some((_, tool)), Some(result), false) = (asked, frame.get_mut("result"), is_error) else { return false };
        let repairs = guard::repair(result, &tool, schema.as_ref(), on_empty);
        if !is_whole && !repairs.is_empty() {
            (self.tell)(&format!("{tool}, id {id}: not repaired, since that would round an integer past 64 bits"));
            return false;
        }
        for repair in &repairs {
            let repair = format!("{tool}, id {id}: {repair}");
            (self.tell)(&repair);
            self.record(&[Entry::Repair { repair }]);
        }
        !repairs.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terminal_gets_whole_characters_wherever_a_read_ends() {
        let said = "log: 读取失败\n完";
        for at in 0..said.len() {
            let (mut terminal, (first, second)) = (Terminal::default(), said.as_bytes().split_at(at));
            let parts = [terminal.text_of(first, false), terminal.text_of(second, false), terminal.text_of(&[], true)];
            assert_eq!(parts.concat(), said);
        }
    }
}
