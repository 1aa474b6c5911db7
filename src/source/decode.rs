//! Bytes to text.

use anyhow::{Result, bail};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

/// Decodes a file, and turns every kind of line ending into `\n`.
pub fn decode(bytes: &[u8]) -> Result<String> {
    Ok(with_line_feeds(&decode_as_written(bytes)?.0))
}

pub(super) fn decode_as_written(bytes: &[u8]) -> Result<(String, &'static Encoding)> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, encoding, _) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    if text.contains('\0') {
        bail!("it is not a text file (it holds NUL bytes); if it is UTF-32 or unmarked UTF-16, save it as UTF-8");
    }
    Ok((text.into_owned(), encoding))
}

pub(super) fn with_line_feeds(text: &str) -> String {
    // Ctrl-Z is how DOS tools end the last line.
    let text = text.trim_end_matches('\u{1a}');
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::decode;

    const TEXT: &str = "-- 按地区筛选订单，然后连接两个表\nSELECT 1\n";

    #[test]
    fn utf8_marked_utf16_and_gbk_give_the_same_text() {
        let marked = format!("\u{feff}{TEXT}");
        let saved: [Vec<u8>; 6] = [
            TEXT.into(),
            TEXT.replace('\n', "\r\n").into(),
            marked.clone().into(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            encoding_rs::GBK.encode(TEXT).0.into(),
        ];
        for bytes in saved {
            assert_eq!(decode(&bytes).expect("it is text"), TEXT);
        }
    }

    #[test]
    fn what_is_not_text_is_refused_with_the_cause() {
        let unmarked: Vec<u8> = "SELECT 1".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let utf32: Vec<u8> = "\u{feff}SELECT 1".chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
        for bytes in [unmarked, utf32, b"PAR1\x15\x00\x15".to_vec()] {
            assert!(decode(&bytes).expect_err("it is not text").to_string().contains("NUL bytes"));
        }
    }
}
