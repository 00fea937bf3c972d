//! From tokens to classes. Each editor has its own additions to the format, so whatever is not a class, its
//! bases, a key or a choice is passed over.

use super::lexer::{Token, tokens};
use super::{ClassDefinition, ClassKind, KeyDefinition, ValueKind};
use brushwork_common::{Error, Result};
use bstr::{BString, ByteSlice};

pub(super) enum Statement {
    Include { file: BString, line: u32 },
    Class(ClassDefinition),
}

pub(super) fn statements(text: &[u8]) -> Result<Vec<Statement>> {
    let tokens = tokens(text)?;
    let mut statements = vec![];
    for run in tokens.chunk_by(|_, (next, _)| !matches!(next, Token::Directive(_))) {
        let (Token::Directive(directive), line) = run[0] else { continue };
        let rest: Vec<Token> = run[1..].iter().map(|&(token, _)| token).collect();
        let kind = match directive.to_ascii_lowercase().as_slice() {
            b"include" => {
                let Some(&(Token::Quoted(file) | Token::Word(file))) = rest.first() else {
                    return Err(Error::malformed("@include names no file").at_line(line));
                };
                statements.push(Statement::Include { file: file.into(), line });
                continue;
            }
            b"baseclass" => ClassKind::Base,
            b"solidclass" => ClassKind::Solid,
            other if other.ends_with(b"class") => ClassKind::Point,
            _ => continue,
        };
        statements.push(Statement::Class(class(kind, &rest).map_err(|error| error.at_line(line))?));
    }
    Ok(statements)
}

/// `base(A, B) size(...) = name : "description" [ keys ]`
fn class(kind: ClassKind, mut rest: &[Token]) -> Result<ClassDefinition> {
    let mut bases = vec![];
    let name = loop {
        rest = match rest {
            [Token::Mark(b'='), Token::Word(name) | Token::Quoted(name), ..] => break name.as_bstr(),
            [Token::Word(helper), Token::Mark(b'('), after @ ..] => {
                let unclosed = || Error::malformed("a class has a ( that is never closed");
                let (arguments, after) = enclosed(after, b'(', b')').ok_or_else(unclosed)?;
                if helper.eq_ignore_ascii_case(b"base") {
                    bases.extend(arguments.iter().filter_map(text));
                }
                after
            }
            [] | [Token::Mark(b'['), ..] => {
                return Err(Error::malformed("a class has no name; write = and the name before its ["));
            }
            [_, after @ ..] => after,
        };
    };
    let mut keys = vec![];
    if let Some(open) = rest.iter().position(|&token| token == Token::Mark(b'[')) {
        let unclosed = || Error::malformed(format!("{name} has a [ that is never closed"));
        keys = keys_in(enclosed(&rest[open + 1..], b'[', b']').ok_or_else(unclosed)?.0);
    }
    Ok(ClassDefinition { kind, name: name.into(), bases, keys })
}

/// Any number of `name(type) : "title" : default : "help"`, of which some end in `= [ choices ]`.
fn keys_in(mut rest: &[Token]) -> Vec<KeyDefinition> {
    let mut keys = Vec::<KeyDefinition>::new();
    loop {
        rest = match rest {
            [] => return keys,
            [Token::Word(name), Token::Mark(b'('), Token::Word(kind), Token::Mark(b')'), after @ ..] => {
                keys.push(KeyDefinition { name: (*name).into(), kind: value_kind(kind), choices: vec![] });
                after
            }
            [Token::Mark(b'['), after @ ..] => {
                let (list, after) = enclosed(after, b'[', b']').unwrap_or((after, &[]));
                if let Some(key) = keys.last_mut() {
                    key.choices = choices_in(list);
                }
                after
            }
            [_, after @ ..] => after,
        };
    }
}

/// Any number of `value : "title"`, each with further parts after more colons.
fn choices_in(list: &[Token]) -> Vec<BString> {
    let mut choices = vec![];
    for (at, token) in list.iter().enumerate() {
        let continues_another = at > 0 && matches!(list[at - 1], Token::Mark(b':' | b'+'));
        if !continues_another && list.get(at + 1) == Some(&Token::Mark(b':')) {
            choices.extend(text(token));
        }
    }
    choices
}

fn value_kind(name: &[u8]) -> ValueKind {
    match name.to_ascii_lowercase().as_slice() {
        b"integer" | b"int" | b"float" | b"boolean" | b"vector" | b"color255" | b"color1" => {
            ValueKind::Numbers
        }
        b"choices" => ValueKind::Choice,
        b"flags" => ValueKind::Flags,
        _ => ValueKind::Text,
    }
}

fn text(token: &Token) -> Option<BString> {
    match *token {
        Token::Word(text) | Token::Quoted(text) => Some(text.into()),
        Token::Directive(_) | Token::Mark(_) => None,
    }
}

/// Of the tokens after an opening bracket: those before its partner, and those after.
fn enclosed<'a, 'text>(
    tokens: &'a [Token<'text>],
    open: u8,
    close: u8,
) -> Option<(&'a [Token<'text>], &'a [Token<'text>])> {
    let mut depth = 1;
    for (at, &token) in tokens.iter().enumerate() {
        if token == Token::Mark(open) {
            depth += 1;
        } else if token == Token::Mark(close) {
            depth -= 1;
        }
        if depth == 0 {
            return Some((&tokens[..at], &tokens[at + 1..]));
        }
    }
    None
}
