//! Numbers as people type them.
//!
//! A slip whose meaning is plain is read as it was meant: `0,8`, `200;`, `1.5f`, `255, 128, 0`. Anything
//! else is refused, since a guess would give a wrong map in silence.

use bstr::ByteSlice;
use smallvec::SmallVec;

/// The numbers of one value.
pub type Numbers = SmallVec<[f64; 4]>;

/// Marks that stray onto the ends of a number and change nothing.
const STRAY_MARKS: &[char] = &[';', ',', '\'', '`', '(', ')', '[', ']', '{', '}', '\\', '/', '"', ':'];

/// Reads a list of numbers. Empty text is an empty list. The error says what is wrong, without a place.
pub fn read_numbers(text: &[u8]) -> Result<Numbers, String> {
    // Word processors and web pages put these in place of a space and a minus sign.
    let text = crate::text::to_unicode(text).replace('\u{a0}', " ").replace(['\u{2212}', '\u{2013}'], "-");
    let words: SmallVec<[&str; 4]> = text
        .split_whitespace()
        .map(|word| word.trim_matches(STRAY_MARKS))
        .filter(|word| !word.is_empty())
        .collect();
    if let [word] = words[..]
        && word.matches(',').count() >= 2
        && !has_thousands(word)
    {
        return word.split(',').map(read_word).collect();
    }
    // ",5" has lost its comma to the trimming above.
    if let Some(word) = text.split_whitespace().find(|word| starts_with_decimal_comma(word)) {
        return Err(format!("{} is unclear; write it with a point or without the comma", quoted(word)));
    }
    words.into_iter().map(read_word).collect()
}

/// Reads one number.
pub fn read_number(text: &[u8]) -> Result<f64, String> {
    match read_numbers(text)?[..] {
        [number] => Ok(number),
        _ => Err(format!("{} is not one number", quoted(&text.to_str_lossy()))),
    }
}

fn read_word(word: &str) -> Result<f64, String> {
    if has_thousands(word) {
        let (whole, fraction) = (word.replace(',', ""), word.replace(',', "."));
        return Err(match word.matches(',').count() {
            1 => format!("{} could mean {whole} or {fraction}; write one of those", quoted(word)),
            _ => format!("{} could be one number or several; write {whole}, or use spaces", quoted(word)),
        });
    }
    // C's suffix for a float, and a full stop after a fraction.
    let digits = word.strip_suffix(['f', 'F', '.']).unwrap_or(word).replacen(',', ".", 1);
    match digits.parse::<f64>() {
        Ok(number) if number.abs() <= f64::from(f32::MAX) => Ok(number),
        Ok(_) => Err(format!("{} is not a finite number", quoted(word))),
        Err(_) => Err(format!("{} is not a number", quoted(word))),
    }
}

/// Whether a word is written as English writes large numbers. Three channels of a colour are not.
fn has_thousands(word: &str) -> bool {
    let groups: SmallVec<[&str; 4]> = word.trim_start_matches(['-', '+']).split(',').collect();
    let is_digits = |group: &&str| group.bytes().all(|byte| byte.is_ascii_digit());
    let is_channel = |group: &&str| group.parse::<u8>().is_ok_and(|value| value.to_string() == *group);
    let [first, rest @ ..] = &groups[..] else { return false };
    !rest.is_empty()
        && groups.iter().all(is_digits)
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && rest.iter().all(|group| group.len() == 3)
        && !(groups.len() == 3 && groups.iter().all(is_channel))
}

fn starts_with_decimal_comma(word: &str) -> bool {
    matches!(word.as_bytes(), [b',', b'0'..=b'9', ..])
}

fn quoted(word: &str) -> String {
    const SHOWN: usize = 32;
    format!("\"{}\"", word.chars().take(SHOWN).filter(|c| !c.is_control()).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_slips_are_read_as_they_were_meant() {
        let meant: [(&str, &[f64]); 14] = [
            ("", &[]),
            (" 1e1  -.5 +8 ", &[10.0, -0.5, 8.0]),
            ("0,8", &[0.8]),
            ("0,800", &[0.8]),
            ("-12,25", &[-12.25]),
            ("0,9 0,5 0,2", &[0.9, 0.5, 0.2]),
            ("255, 128, 0", &[255.0, 128.0, 0.0]),
            ("255,128,100", &[255.0, 128.0, 100.0]),
            ("1,0.5,0", &[1.0, 0.5, 0.0]),
            ("(1 0 0)", &[1.0, 0.0, 0.0]),
            ("200;", &[200.0]),
            ("1.5f", &[1.5]),
            ("0.5.", &[0.5]),
            ("0\u{a0}\u{2212}90", &[0.0, -90.0]),
        ];
        for (text, numbers) in meant {
            assert_eq!(read_numbers(text.as_bytes()).unwrap()[..], *numbers, "{text}");
        }
    }

    #[test]
    fn what_is_not_plain_is_refused() {
        for text in
            ["1,000", "1,000,000", "2OO", "nan", "inf", "-inf", "1e99", "0x10", "1.2.3", "2k", ",5", "red"]
        {
            assert!(read_numbers(text.as_bytes()).is_err(), "{text}");
        }
        assert!(read_numbers(b"1,000").unwrap_err().contains("1000 or 1.000"));
        assert!(read_number(b"1 2").is_err());
    }
}
