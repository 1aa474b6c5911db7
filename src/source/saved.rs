//! A text together with how its file was saved, so that an edit of the text can be made in the file.

use std::ops::Range;

use anyhow::Result;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::decode::{decode_as_written, with_line_feeds};

pub struct Saved {
    /// As [`super::decode`] gives it.
    pub text: String,
    pub bytes: Vec<u8>,
    encoding: &'static Encoding,
    /// The text with the file's own line endings.
    written: String,
    /// The offset in `text` of each `\n` that was `\r\n`.
    long_line_ends: Vec<usize>,
}

/// Replaces a range of a file's bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct FileEdit {
    pub range: Range<usize>,
    /// With the file's line endings.
    pub text: String,
}

impl Saved {
    pub fn new(bytes: Vec<u8>) -> Result<Saved> {
        let (written, encoding) = decode_as_written(&bytes)?;
        let long_line_ends = written.match_indices("\r\n").enumerate().map(|(before, (at, _))| at - before).collect();
        Ok(Saved { text: with_line_feeds(&written), bytes, encoding, written, long_line_ends })
    }

    /// The edit that puts `text` in place of a range of [`Self::text`]. `None` if the encoding cannot hold it.
    pub fn edit(&self, range: Range<usize>, text: &str) -> Option<FileEdit> {
        let text = if self.long_line_ends.is_empty() { text.to_owned() } else { text.replace('\n', "\r\n") };
        self.encoded(&text)?;
        Some(FileEdit { range: self.file_offset(range.start)?..self.file_offset(range.end)?, text })
    }

    /// The file after these edits, which must not overlap.
    pub fn edited(&self, edits: &[FileEdit]) -> Result<Saved> {
        let mut edits: Vec<&FileEdit> = edits.iter().collect();
        edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
        let mut bytes = Vec::new();
        let mut copied = 0;
        for edit in edits {
            bytes.extend(&self.bytes[copied..edit.range.start]);
            bytes.extend(self.encoded(&edit.text).unwrap_or_default());
            copied = edit.range.end;
        }
        bytes.extend(&self.bytes[copied..]);
        Saved::new(bytes)
    }

    /// `None` if what comes before does not encode to the file's own bytes, as when some were invalid.
    fn file_offset(&self, offset: usize) -> Option<usize> {
        let before = self.written.get(..offset + self.long_line_ends.partition_point(|&end| end < offset))?;
        let mark = Encoding::for_bom(&self.bytes).map_or(0, |(_, length)| length);
        let encoded = self.encoded(before)?;
        self.bytes[mark..].starts_with(&encoded).then_some(mark + encoded.len())
    }

    fn encoded(&self, text: &str) -> Option<Vec<u8>> {
        if self.encoding == UTF_8 {
            Some(text.into())
        } else if self.encoding == UTF_16LE {
            Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect())
        } else if self.encoding == UTF_16BE {
            Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect())
        } else {
            let (bytes, _, has_failed) = self.encoding.encode(text);
            if has_failed { None } else { Some(bytes.into_owned()) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Saved;

    #[test]
    fn an_edit_leaves_every_other_byte_as_it_was() {
        let ways: [fn(&str) -> Vec<u8>; 5] = [
            |text| text.into(),
            |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
            |text| {
                format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect()
            },
            |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
            |text| encoding_rs::GBK.encode(text).0.into(),
        ];
        let text = "-- 按地区筛选订单，然后连接两个表\n\nold\n-- 完\n";
        for save in ways {
            let saved = Saved::new(save(text)).expect("it is text");
            let start = saved.text.find("old").expect("it is there");
            let edit = saved.edit(start..start + 3, "新\nlines").expect("it can be made");
            assert_eq!(saved.edited(&[edit]).expect("it is text").bytes, save(&text.replace("old", "新\nlines")));
        }
    }

    #[test]
    fn there_is_no_edit_past_bytes_that_did_not_decode() {
        let saved = Saved::new(b"\xef\xbb\xbf-- \xff\nold".to_vec()).expect("it is text");
        assert_eq!(saved.edit(saved.text.len() - 3..saved.text.len(), "new"), None);
    }
}
