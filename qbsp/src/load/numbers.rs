//! The numbers in the keys that qbsp reads. They are put right once, so that the rest of qbsp, and the
//! engine too, reads what the mapper meant.

use brushwork_common::number::read_numbers;
use brushwork_common::{Diagnostic, Entity, Error, Result};
use bstr::ByteSlice;

/// The keys that qbsp reads, each with the counts of numbers that it may have.
const OWN_KEYS: [(&str, &[usize]); 13] = [
    ("origin", &[3]),
    ("_chop", &[1]),
    ("_chop_order", &[1]),
    ("_external_map_angle", &[1]),
    ("_external_map_angles", &[3]),
    ("_external_map_scale", &[1, 3]),
    ("_hulls", &[1]),
    ("_litwater", &[1]),
    ("_mirrorinside", &[1]),
    ("_noclipfaces", &[1]),
    ("_nofill", &[1]),
    ("_omitbrushes", &[1]),
    ("_splitturb", &[1]),
];

/// The keys that the game reads as numbers, with their counts. A mod may read them as it likes, so a
/// value that is not plainly that many numbers is left alone.
const GAME_KEYS: [(&str, usize); 10] = [
    ("angle", 1),
    ("angles", 3),
    ("mangle", 3),
    ("delay", 1),
    ("dmg", 1),
    ("health", 1),
    ("height", 1),
    ("lip", 1),
    ("speed", 1),
    ("wait", 1),
];

/// Rewrites each number whose meaning is plain but that would be misread, and refuses any other.
pub(crate) fn settle(entity: &mut Entity, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    for (key, counts) in OWN_KEYS {
        let Some(value) = entity.get(key) else { continue };
        if is_plain(value, counts) {
            continue;
        }
        let mut numbers = entity.meant_numbers(key)?;
        let wanted = counts[counts.len() - 1];
        if !numbers.is_empty() && !counts.contains(&numbers.len()) {
            let fault = format!("\"{key}\" has {} numbers where it needs {wanted}", numbers.len());
            // Engines take 0 for a missing number, and so it has always built. With commas it is a guess.
            if value.contains(&b',') || counts.len() > 1 {
                return Err(Error::malformed(fault).at_line(entity.line_of(key)));
            }
            numbers.resize(wanted, 0.0);
            let message = format!("{fault}; it is read as {}", text(&numbers));
            warnings.push(Diagnostic::warning("number-count", message).at_line(entity.line_of(key)));
        }
        entity.set(key, text(&numbers));
    }
    for (key, value) in &mut entity.pairs {
        // Engines end a number at a comma.
        if value.contains(&b',')
            && let Some((_, count)) = GAME_KEYS.iter().find(|(name, _)| key == name)
            && let Ok(numbers) = read_numbers(value)
            && numbers.len() == *count
        {
            *value = text(&numbers).into();
        }
    }
    Ok(())
}

/// Whether engines read a value rightly. They part numbers at each single space.
fn is_plain(value: &[u8], counts: &[usize]) -> bool {
    let is_number = |word: &[u8]| word.to_str().is_ok_and(|word| word.parse().is_ok_and(f32::is_finite));
    let words = || value.trim_ascii_end().split_str(" ");
    words().all(is_number) && counts.contains(&words().count())
}

pub(super) fn text(numbers: &[f64]) -> String {
    // Adding zero turns -0 into 0.
    numbers.iter().map(|number| (number + 0.0).to_string()).collect::<Vec<_>>().join(" ")
}
