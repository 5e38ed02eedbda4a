//! The shapes of tags, whole and damaged, and of the lines that they start.

use super::tokens::{glyph, is_blank, skip_blanks, split_while, starts_moves, trim_line};

const QUOTES: [char; 3] = ['"', '\u{201c}', '\u{201d}'];
/// The tags that decide which position is answered, and by which rules.
const DECIDING_TAGS: [&str; 3] = ["FEN", "GameType", "Variant"];
/// Other tags that are known by their name alone. `[White wins]` is more likely a remark.
const USUAL_TAGS: [&str; 6] = ["Event", "Site", "Date", "Round", "Result", "SetUp"];

pub(super) fn is_among(name: &str, names: &[&str]) -> bool {
    names.iter().any(|known| known.eq_ignore_ascii_case(name))
}

fn split_name(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = split_while(skip_blanks(text), |c| c.is_alphanumeric() || c == '_');
    name.starts_with(char::is_alphabetic).then(|| (name, skip_blanks(rest)))
}

/// The name after `open`.
fn name_after(text: &str, open: char) -> Option<(&str, &str)> {
    split_name(text.strip_prefix(open)?)
}

/// The name of the tag that `text` starts, even if its value is damaged.
pub(in crate::notation) fn tag_name(text: &str) -> Option<&str> {
    let (name, rest) = name_after(text, '[')?;
    (rest.starts_with(QUOTES) || name.eq_ignore_ascii_case("FEN")).then_some(name)
}

/// A tag's name and value.
pub(in crate::notation) fn tag(line: &str) -> Option<((&str, String), &str)> {
    let (name, rest) = name_after(line, '[')?;
    let (value, rest) = quoted(rest, ']')?;
    // A tag that has lost its closing quote must not swallow one of these from the same line.
    let inside = &line[1..line.len() - rest.len()];
    let is_deciding = |(at, _): (usize, &str)| {
        name_after(&inside[at..], '[').is_some_and(|(name, rest)| {
            is_among(name, &DECIDING_TAGS) && rest.starts_with('"') && !rest.starts_with("\"]")
        })
    };
    (!inside.match_indices('[').any(is_deciding)).then_some(((name, value), rest))
}

/// The FEN in `/FEN "…"/`.
pub(super) fn setup(line: &str) -> Option<(String, &str)> {
    let (_, rest) = name_after(line, '/').filter(|(name, _)| name.eq_ignore_ascii_case("FEN"))?;
    quoted(rest, '/')
}

/// A string that ends at the first quote followed by `close`, since people forget to escape those inside.
fn quoted(text: &str, close: char) -> Option<(String, &str)> {
    let ends: &[char] = if text.starts_with('"') { &['"'] } else { &QUOTES };
    let mut letters = text.strip_prefix(QUOTES)?.chars();
    let mut value = String::new();
    let mut at_escaped_quote = None;
    while let Some(next) = letters.next().filter(|&next| next != '\n') {
        let escaped = next == '\\' && letters.as_str().starts_with(['"', '\\']);
        let next = if escaped { letters.next()? } else { next };
        if ends.contains(&next)
            && let Some(rest) = skip_blanks(letters.as_str()).strip_prefix(close)
        {
            if !escaped {
                return Some((value, rest));
            }
            at_escaped_quote = Some((value.len(), rest));
        }
        value.push(next);
    }
    // `[Site "C:\games\"]`
    at_escaped_quote.map(|(end, rest)| (format!("{}\\", &value[..end]), rest))
}

/// What can be made of a tag that lacks a bracket or a quote, or has one too many.
pub(super) struct DamagedTag<'a> {
    pub name: &'a str,
    pub value: &'a str,
    /// Whether a quote or bracket shows that the value is all there.
    is_closed: bool,
    pub rest: &'a str,
}

impl DamagedTag<'_> {
    /// Whether a wrong answer could come of reading it: a FEN that is cut short may still be a position.
    pub fn is_unsafe(&self) -> bool {
        !self.is_closed && is_among(self.name, &DECIDING_TAGS)
    }
}

/// The damaged tag with which `line` starts.
pub(super) fn damaged_tag(line: &str) -> Option<DamagedTag<'_>> {
    let line = line.split('\n').next()?;
    let (opening, named) = split_while(line, |c| c == '[' || is_blank(c));
    let (name, after_name) = split_name(named)?;
    let has_quote = after_name.trim_start_matches(['\\', '=', ':', ' ']).starts_with(QUOTES);
    let is_known = is_among(name, &DECIDING_TAGS) || is_among(name, &USUAL_TAGS);
    let (value, rest) = after_name.split_at(after_name.find([']', '[']).unwrap_or(after_name.len()));
    let is_tag = if opening.contains('[') {
        has_quote || is_known
    } else {
        has_quote && rest.starts_with(']') && !after_name.starts_with(':')
    };
    let value = trim_line(value);
    let is_closed = rest.starts_with(']') || value.ends_with(QUOTES);
    let is_wrapping = |c| QUOTES.contains(&c) || "'\\=:".contains(c) || is_blank(c);
    let value = value.trim_matches(is_wrapping);
    is_tag.then_some(DamagedTag { name, value, is_closed, rest: rest.trim_start_matches(']') })
}

/// The name of the tag with which `line` starts, however it is damaged.
pub(in crate::notation) fn any_tag_name(line: &str) -> Option<&str> {
    tag_name(line).or_else(|| Some(damaged_tag(line)?.name))
}

/// Whether `line` starts with a move, a result or a set-up.
pub(in crate::notation) fn starts_play(line: &str) -> bool {
    starts_moves(line) || setup(line).is_some()
}

/// Whether `line` starts with play, or has nothing else, once its first brackets, glyphs and comments are passed.
fn leads_into_play(line: &str) -> bool {
    let mut rest = line;
    loop {
        rest = rest.trim_start_matches(|c| c == '(' || c == ')' || is_blank(c));
        let after_comment = || Some(rest.strip_prefix('{')?.split_once('}').map_or("", |(_, after)| after));
        let Some(after) = glyph(rest).map(|(_, after)| after).or_else(after_comment) else {
            return trim_line(rest).is_empty() || starts_play(rest);
        };
        rest = after;
    }
}

/// How much of `line`, standing between games, is a title or the like. A tag may follow stray characters.
pub(in crate::notation) fn prose_length(line: &str) -> usize {
    if line.starts_with(['%', '#', ';']) {
        return line.len();
    }
    let is_tag = any_tag_name(line).is_some() || line.starts_with('[') && line.contains(QUOTES);
    let is_play = starts_play(line) || line.starts_with(['(', '$']) && leads_into_play(line);
    if is_tag || is_play || line.starts_with('{') {
        return 0;
    }
    line.find('[').filter(|&at| tag(&line[at..]).is_some()).unwrap_or(line.len())
}
