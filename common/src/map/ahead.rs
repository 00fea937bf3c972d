//! Parses brushes and point entities on all threads, ahead of the grammar.
//!
//! A thread that starts in mid-file cannot know what a brace opens, so it guesses. The grammar
//! takes a guess from here only if it comes to that very brace, and so reads what it would have read alone.

use super::Brush;
use super::lexer::Lexer;
use super::parse;
use crate::Entity;
use bstr::ByteSlice;
use rayon::prelude::*;
use std::iter::{Flatten, Peekable};

/// About how much text one thread takes at a time.
const CHUNK_BYTES: usize = 64 << 10;

/// Some whole lines.
struct Chunk<'a> {
    text: &'a [u8],
    first_line: u32,
    /// How many bytes follow it.
    after: usize,
}

/// Places are counted in bytes from the end of the text, as a lexer knows them.
struct Guess {
    /// Just after its braces.
    start: usize,
    end: usize,
    item: Item,
    last_line: u32,
}

enum Item {
    Brush(Brush),
    /// One without brushes.
    Entity(Entity),
}

/// In file order.
pub(super) struct Ahead(Peekable<Flatten<std::vec::IntoIter<Vec<Guess>>>>);

impl Ahead {
    pub fn of(mut text: &[u8]) -> Self {
        let (mut chunks, mut first_line) = (vec![], 1);
        // Each ends with a line, since no token's meaning depends on a later one.
        while let Some(line_end) = text.get(CHUNK_BYTES..).and_then(|later| later.find_byte(b'\n')) {
            let (chunk, rest) = text.split_at(CHUNK_BYTES + line_end + 1);
            chunks.push(Chunk { text: chunk, first_line, after: rest.len() });
            (text, first_line) = (rest, first_line + line_ends(chunk));
        }
        if !chunks.is_empty() {
            chunks.push(Chunk { text, first_line, after: 0 });
        }
        let guesses: Vec<_> = chunks.par_iter().with_max_len(1).map(guess).collect();
        Self(guesses.into_iter().flatten().peekable())
    }

    /// The brush whose opening brace the lexer has just passed, if it is ready. The lexer moves past it.
    pub fn brush(&mut self, lexer: &mut Lexer) -> Option<Brush> {
        match self.take(lexer, |item| matches!(item, Item::Brush(_)))? {
            Item::Brush(brush) => Some(brush),
            Item::Entity(_) => None,
        }
    }

    /// The same for an entity.
    pub fn entity(&mut self, lexer: &mut Lexer) -> Option<Entity> {
        match self.take(lexer, |item| matches!(item, Item::Entity(_)))? {
            Item::Entity(entity) => Some(entity),
            Item::Brush(_) => None,
        }
    }

    fn take(&mut self, lexer: &mut Lexer, is_wanted: impl Fn(&Item) -> bool) -> Option<Item> {
        while self.0.next_if(|guess| guess.start > lexer.rest.len()).is_some() {}
        let guess = self.0.next_if(|guess| guess.start == lexer.rest.len() && is_wanted(&guess.item))?;
        *lexer = Lexer { rest: &lexer.rest[guess.start - guess.end..], line: guess.last_line };
        Some(guess.item)
    }
}

/// What is in a chunk, up to the first fault.
fn guess(chunk: &Chunk) -> Vec<Guess> {
    let (mut lexer, mut guesses) = (Lexer { rest: chunk.text, line: chunk.first_line }, vec![]);
    while let Some(brace) = lexer.rest.find_byte(b'{') {
        let (line, rest) = (lexer.line + line_ends(&lexer.rest[..brace]), &lexer.rest[brace + 1..]);
        lexer = Lexer { rest, line };
        let item = if lexer.peek() == Some(b'(') || lexer.rest.starts_with(b"brushDef") {
            let Ok(brush) = parse::brush(&mut lexer, line) else { break };
            Item::Brush(brush)
        } else if lexer.peek() == Some(b'"') {
            let mut entity = Entity::at_line(line);
            if parse::pairs(&mut lexer, &mut entity).is_err() {
                break;
            } else if !lexer.eat(b'}') {
                continue;
            }
            Item::Entity(entity)
        } else {
            continue;
        };
        let [start, end] = [rest, lexer.rest].map(|rest| rest.len() + chunk.after);
        guesses.push(Guess { start, end, item, last_line: lexer.line });
    }
    guesses
}

fn line_ends(text: &[u8]) -> u32 {
    // Sums that fit a byte are made sixteen or more at a time.
    let in_run = |run: &[u8]| u32::from(run.iter().map(|&c| u8::from(c == b'\n')).sum::<u8>());
    text.chunks(128).map(in_run).sum()
}
