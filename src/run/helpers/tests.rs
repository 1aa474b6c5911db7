use super::text::is_like;
use super::*;

#[test]
fn like_agrees_with_sqlite_on_every_short_pattern() {
    let connection = rusqlite::Connection::open_in_memory().expect("it opens");
    let words = |alphabet: &str| {
        let mut words = vec![String::new()];
        for length in 0..4 {
            let shorter: Vec<String> = words.iter().filter(|word| word.len() == length).cloned().collect();
            words.extend(shorter.iter().flat_map(|word| alphabet.chars().map(move |letter| format!("{word}{letter}"))));
        }
        words
    };
    let mut like = connection.prepare("SELECT ?1 LIKE ?2").expect("it is SQL");
    for pattern in words("ab%_") {
        for text in words("ab") {
            let expected: bool = like.query_row([&text, &pattern], |row| row.get(0)).expect("it runs");
            assert_eq!(is_like(&text, &pattern, None, false), expected, "'{text}' LIKE '{pattern}'");
        }
    }
    assert!(is_like("a_", "a\\_", Some('\\'), false) && !is_like("ab", "a\\_", Some('\\'), false));
    assert!(is_like("É", "é", None, true) && !is_like("É", "é", None, false));
}

#[test]
fn decimals_come_out_exact() {
    let exact = |operator| Helper::Calculate(operator, Numbers::Exact);
    let cases = [
        (exact(Arithmetic::Add), [0.1, 0.2], 0.3),
        (exact(Arithmetic::Subtract), [1_000_000.1, 1_000_000.0], 0.1),
        (exact(Arithmetic::Subtract), [0.06, 0.01], 0.05),
        (exact(Arithmetic::Multiply), [1.1, 1.1], 1.21),
        (Helper::Divide { truncates: false, places: None, zero_gives_null: false }, [0.3, 0.1], 3.0),
        (Helper::Remainder { zero_gives_null: false }, [0.3, 0.1], 0.0),
        (Helper::Round(Rounding::HalfAwayFromZero), [1.005, 2.0], 1.01),
        (Helper::Calculate(Arithmetic::Add, Numbers::Floats), [0.1, 0.2], 0.1 + 0.2),
    ];
    for (helper, operands, expected) in cases {
        assert_eq!(
            compute(helper, &operands.map(Value::Real)),
            Ok(Value::Real(expected)),
            "{helper:?} of {operands:?}"
        );
    }
}
