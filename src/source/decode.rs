//! Bytes to text, whatever the editor saved them as.

use anyhow::{Result, bail};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Decodes a file, and turns every kind of line ending into `\n`.
pub fn decode(bytes: &[u8]) -> Result<String> {
    if bytes.starts_with(&[0xFF, 0xFE, 0, 0]) || bytes.starts_with(&[0, 0, 0xFE, 0xFF]) {
        bail!("it is saved as UTF-32; save it as UTF-8");
    }
    let encoding = Encoding::for_bom(bytes).map_or_else(|| guess(bytes), |(encoding, _)| encoding);
    let (text, _) = encoding.decode_with_bom_removal(bytes);
    // DOS tools end a file with Ctrl-Z, and some editors pad it with NULs.
    let text = text.trim_end_matches(['\u{1a}', '\0']);
    if text.contains('\0') {
        bail!("it is not a text file (it holds NUL bytes)");
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() })
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    // SQL is mostly ASCII, so in UTF-16 every other byte is zero.
    let zeros = |parity: usize| bytes.iter().skip(parity).step_by(2).take(500).filter(|&&byte| byte == 0).count();
    let half = (bytes.len() / 2).min(500) / 2;
    match (zeros(0) > half, zeros(1) > half) {
        (false, true) => UTF_16LE,
        (true, false) => UTF_16BE,
        _ if std::str::from_utf8(bytes).is_ok() => UTF_8,
        _ => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, true);
            detector.guess(None, Utf8Detection::Deny)
        }
    }
}
