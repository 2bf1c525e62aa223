//! Cuts a stream of bytes into lines, in bounded memory.

use std::io::{self, ErrorKind, Read};

/// The limit on one frame, and on one line of a log.
pub const MAX_FRAME_MIB: usize = 16;
pub const MAX_FRAME_BYTES: usize = MAX_FRAME_MIB << 20;
pub const CHUNK_BYTES: usize = 64 << 10;

/// The pieces, joined, are the stream.
#[derive(Debug, PartialEq)]
pub enum Piece<'a> {
    /// With its line end, if it has one.
    Line(&'a [u8]),
    /// The start of a line that is past the limit.
    TooLong(&'a [u8]),
    /// More of that line.
    Rest(&'a [u8]),
}

#[derive(Default)]
pub struct Lines {
    unfinished: Vec<u8>,
    past_limit: bool,
}

impl Lines {
    /// An empty `chunk` is the end of the stream.
    pub fn feed(&mut self, chunk: &[u8], mut each: impl FnMut(Piece)) {
        if chunk.is_empty() && !self.unfinished.is_empty() {
            each(Piece::Line(&std::mem::take(&mut self.unfinished)));
        }
        let mut rest = chunk;
        while !rest.is_empty() {
            let end = memchr::memchr(b'\n', rest);
            let part;
            (part, rest) = rest.split_at(end.map_or(rest.len(), |at| at + 1));
            if !self.past_limit && self.unfinished.len() + part.len() > MAX_FRAME_BYTES {
                each(Piece::TooLong(&std::mem::take(&mut self.unfinished)));
                self.past_limit = true;
            }
            if self.past_limit {
                each(Piece::Rest(part));
                self.past_limit = end.is_none();
            } else if end.is_none() {
                self.unfinished.extend_from_slice(part);
            } else if self.unfinished.is_empty() {
                each(Piece::Line(part));
            } else {
                self.unfinished.extend_from_slice(part);
                each(Piece::Line(&std::mem::take(&mut self.unfinished)));
            }
        }
    }
}

/// Hands over each chunk as it arrives, and an empty one at the end.
pub fn for_each_chunk(mut stream: impl Read, mut each: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    let mut chunk = vec![0; CHUNK_BYTES];
    loop {
        match stream.read(&mut chunk) {
            Ok(0) => return each(&[]),
            Ok(length) => each(&chunk[..length])?,
            Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
            Err(cause) => return Err(cause),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_byte_is_lost_and_the_line_after_an_outsized_one_is_whole() {
        let stream = [b"one\r\n".as_slice(), &vec![b'x'; MAX_FRAME_BYTES + 9], b"\ntwo\nthree"].concat();
        let (mut lines, mut joined, mut whole) = (Lines::default(), Vec::new(), Vec::new());
        let mut take = |piece: Piece| {
            let (Piece::Line(bytes) | Piece::TooLong(bytes) | Piece::Rest(bytes)) = piece;
            joined.extend_from_slice(bytes);
            if let Piece::Line(line) = piece {
                whole.push(String::from_utf8(line.to_vec()).unwrap());
            }
        };
        stream.chunks(4099).chain([&[][..]]).for_each(|chunk| lines.feed(chunk, &mut take));
        assert!(joined == stream);
        assert_eq!(whole, ["one\r\n", "two\n", "three"]);
    }
}
