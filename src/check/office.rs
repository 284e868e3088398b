//! Word, Excel and PowerPoint files, which are zip archives of XML parts.

use std::collections::HashSet;
use std::io::{Cursor, Read};

use percent_encoding::percent_decode_str;
use quick_xml::escape::{resolve_xml_entity, unescape};
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;
use zip::result::ZipError;

use super::damage::Damage;
use crate::messages::{Text, syntax as say};
use crate::sys::parse_guard::{self, LimitExceeded, Limits};
use crate::sys::text::{cut, without_bom};
use crate::workspace::path;

/// Of the file, and of the parts that are unpacked from it.
pub(crate) const MAX_BYTES: usize = 64 << 20;
const MAX_PARTS: usize = 20_000;
/// An ordinary edit can halve fewer paragraphs or formulas than this.
const LEAST_ITEMS: usize = 10;
const EXTENSIONS: [&str; 10] =
    ["docx", "docm", "dotx", "xlsx", "xlsm", "xltx", "pptx", "pptm", "potx", "ppsx"];
/// How a file with a password starts, and a pointer of Git LFS. Neither is an archive.
const OTHER_FORMATS: [&[u8]; 2] = [b"\xD0\xCF\x11\xE0", b"version https://git-lfs"];
const REQUIRED_PARTS: [&str; 2] = ["[Content_Types].xml", "_rels/.rels"];
/// The relationships whose target must exist. Office itself leaves some others dangling.
const REQUIRED_TARGETS: [&str; 4] = ["/officeDocument", "/worksheet", "/sharedStrings", "/slide"];

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

/// Office keeps a lock file such as `~$book.xlsx` beside each open document.
pub(crate) fn is_office_file(file: &str) -> bool {
    EXTENSIONS.contains(&path::extension(file).as_str()) && !path::name(file).starts_with("~$")
}

/// What is wrong with a file that was not wrong `before`, if it existed and that is known.
pub(crate) fn damage(
    before: Option<Vec<u8>>,
    after: Vec<u8>,
) -> Result<Option<Damage>, LimitExceeded> {
    let limits = Limits { max_bytes: MAX_BYTES, ..Limits::DATA };
    parse_guard::run(limits, after.len(), move || {
        let found = fault(&after);
        if let Ok(Some(why)) = found {
            let was_broken =
                before.is_some_and(|old| !old.is_empty() && matches!(fault(&old), Ok(Some(_))));
            return Ok((!was_broken).then_some(Damage::Unopenable(why)));
        }
        let lost = |old: Vec<u8>| lost_pages(&old, &after).or_else(|| lost_content(&old, &after));
        match before.and_then(lost) {
            Some(lost) => Ok(Some(lost)),
            None => found.map(|_| None),
        }
    })
}

/// Why Office would not open the file.
fn fault(bytes: &[u8]) -> Result<Option<Text>, LimitExceeded> {
    if OTHER_FORMATS.iter().any(|start| bytes.starts_with(start)) {
        return Ok(None);
    }
    let Ok(mut archive) = Archive::new(Cursor::new(bytes)) else {
        return Ok(Some(say::no_archive()));
    };
    if archive.len() > MAX_PARTS {
        return Err(LimitExceeded::TooLarge(MAX_BYTES));
    }
    let names: Vec<_> = archive.file_names().map(|name| name.unwrap_or_default().into()).collect();
    let (mut needed, mut room) = (Vec::from(REQUIRED_PARTS.map(String::from)), MAX_BYTES);
    let mut is_all_read = true;
    for (index, name) in names.iter().map(String::as_str).enumerate() {
        let content = match unpack(&mut archive, index, &mut room) {
            Part::Whole(content) => content,
            Part::Corrupt => return Ok(Some(say::part_corrupt(cut(name, 100)))),
            Part::NotRead => {
                is_all_read = false;
                continue;
            }
        };
        let is_xml = name.ends_with(".xml") || name.ends_with(".rels");
        // A part may also be UTF-16, which Office writes only for a document's custom data.
        let Some(text) = str::from_utf8(&content).ok().filter(|_| is_xml) else { continue };
        let visited = visit_elements(text, |_, element| {
            needed.extend(required_target(name, element));
        });
        if visited.is_none() {
            return Ok(Some(say::part_malformed(cut(name, 100))));
        }
    }
    let present: HashSet<_> = names.iter().map(|name| part_key(name)).collect();
    match needed.iter().find(|name| !present.contains(&part_key(name))) {
        Some(name) => Ok(Some(say::part_missing(cut(name, 100)))),
        None if is_all_read => Ok(None),
        None => Err(LimitExceeded::TooLarge(MAX_BYTES)),
    }
}

enum Part {
    Whole(Vec<u8>),
    /// It does not have the length or the checksum that the archive lists for it.
    Corrupt,
    /// There is no room left for it, or it is packed in a way that is not built in.
    NotRead,
}

/// No more is unpacked than the archive admits to, so a zip bomb cannot take more than `room`.
fn unpack(archive: &mut Archive, index: usize, room: &mut usize) -> Part {
    let part = match archive.by_index(index) {
        Ok(part) => part,
        Err(ZipError::InvalidArchive(_) | ZipError::Io(_)) => return Part::Corrupt,
        Err(_) => return Part::NotRead,
    };
    let size = part.size();
    let Some(left) = usize::try_from(size).ok().and_then(|size| room.checked_sub(size)) else {
        return Part::NotRead;
    };
    *room = left;
    let mut content = Vec::new();
    match part.take(size + 1).read_to_end(&mut content) {
        Ok(length) if length as u64 == size => Part::Whole(content),
        _ => Part::Corrupt,
    }
}

/// Calls `visit` with each element and its depth, from 0. `None` if the XML is not well-formed. A
/// sheet can be too large for the tree that `xml.rs` builds, so this reads it as a stream.
fn visit_elements(text: &str, mut visit: impl FnMut(usize, &BytesStart)) -> Option<()> {
    let is_forbidden = |byte: u8| byte < b' ' && !b"\t\r\n".contains(&byte);
    if text.bytes().any(is_forbidden) {
        return None;
    }
    let mut reader = quick_xml::Reader::from_str(without_bom(text));
    let (mut depth, mut roots) = (0_usize, 0);
    loop {
        let event = reader.read_event().ok()?;
        match &event {
            Event::Start(element) | Event::Empty(element) => {
                for attribute in element.attributes() {
                    let value = attribute.ok()?.value;
                    unescape(&value).ok().filter(|_| !value.contains('<'))?;
                }
                visit(depth, element);
                roots += usize::from(depth == 0);
                depth += usize::from(matches!(event, Event::Start(_)));
            }
            Event::End(_) => depth = depth.checked_sub(1)?,
            Event::Text(text) if depth == 0 && !text.trim().is_empty() => return None,
            Event::GeneralRef(name) if name.resolve_char_ref().ok()?.is_none() => {
                resolve_xml_entity(name)?;
            }
            Event::Eof => return (depth == 0 && roots == 1).then_some(()),
            _ => {}
        }
    }
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    Some(unescape(&element.try_get_attribute(name).ok()??.value).ok()?.into_owned())
}

/// The part that an element of `part` needs, if that is a list of relationships.
fn required_target(part: &str, element: &BytesStart) -> Option<String> {
    let (folder, _) = part.strip_suffix(".rels")?.rsplit_once("_rels/")?;
    let (kind, target) = (attribute(element, "Type")?, attribute(element, "Target")?);
    // Only the lists of the package, the workbook and the presentation say what the file holds.
    let is_required = folder.matches('/').count() <= 1
        && REQUIRED_TARGETS.iter().any(|end| kind.ends_with(end))
        && attribute(element, "TargetMode").is_none_or(|mode| mode != "External");
    is_required.then(|| if target.starts_with('/') { target } else { format!("{folder}{target}") })
}

/// The same for all the ways to spell one part's name.
fn part_key(name: &str) -> String {
    let name = percent_decode_str(name).decode_utf8_lossy().to_lowercase();
    let mut steps = Vec::new();
    for step in name.split(['/', '\\']) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}

/// Only a lower count is a loss, since a sheet that is gone under one name may have got another.
fn lost_pages(before: &[u8], after: &[u8]) -> Option<Damage> {
    let fewer = |part, list| {
        let (old, new) = (items(before, part, list)?, items(after, part, list)?);
        (new.len() < old.len()).then_some((old, new))
    };
    if let Some((old, new)) = fewer("xl/workbook.xml", "sheets") {
        let (from, to, kept) = (old.len(), new.len(), HashSet::<_>::from_iter(new));
        let names = old.into_iter().filter(|name| !kept.contains(name)).collect();
        return Some(Damage::SheetsLost { from, to, names });
    }
    let (old, new) = fewer("ppt/presentation.xml", "sldIdLst")?;
    Some(Damage::SlidesLost { from: old.len(), to: new.len() })
}

/// Styles make up most of a small file, so its size hardly shows that its content has gone.
fn lost_content(before: &[u8], after: &[u8]) -> Option<Damage> {
    let fewer = |parts, element| {
        let from = count(before, parts, element).filter(|from| *from >= LEAST_ITEMS)?;
        Some((from, count(after, parts, element).filter(|to| to * 2 < from)?))
    };
    if let Some((from, to)) = fewer("word/document.xml", "p") {
        return Some(Damage::ParagraphsLost { from, to });
    }
    fewer("xl/worksheets/", "f").map(|(from, to)| Damage::FormulasLost { from, to })
}

/// How many elements of this name there are in the parts whose names start with `parts`.
fn count(bytes: &[u8], parts: &str, name: &str) -> Option<usize> {
    let mut archive = Archive::new(Cursor::new(bytes)).ok()?;
    let names = archive.file_names().map(Result::unwrap_or_default).enumerate();
    let indices = names.filter(|(_, part)| part.starts_with(parts) && part.ends_with(".xml"));
    let (mut count, mut room) = (0, MAX_BYTES);
    for index in indices.map(|(index, _)| index).collect::<Vec<_>>() {
        let Part::Whole(content) = unpack(&mut archive, index, &mut room) else { return None };
        visit_elements(str::from_utf8(&content).ok()?, |_, element| {
            count += usize::from(element.local_name().into_inner() == name);
        })?;
    }
    Some(count)
}

/// The name of each item in the element `list`, which is a child of the root of `part`.
fn items(bytes: &[u8], part: &str, list: &str) -> Option<Vec<String>> {
    let mut archive = Archive::new(Cursor::new(bytes)).ok()?;
    let (index, mut room) = (archive.index_for_name(part)?, Limits::DATA.max_bytes);
    let Part::Whole(content) = unpack(&mut archive, index, &mut room) else { return None };
    let (mut names, mut is_in_list) = (Vec::new(), false);
    visit_elements(str::from_utf8(&content).ok()?, |depth, element| match depth {
        1 => is_in_list = element.local_name().into_inner() == list,
        2 if is_in_list => names.push(attribute(element, "name").unwrap_or_default()),
        _ => {}
    })?;
    Some(names)
}
