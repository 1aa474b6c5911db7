//! Random rows for the typed tables. Each column draws on a few values, some equal and yet not the same.

use fastrand::Rng;

/// The values of each type.
struct Pools {
    integers: &'static [&'static str],
    big_integers: &'static [&'static str],
    decimals: &'static [&'static str],
    amounts: &'static [&'static str],
    floats: &'static [&'static str],
    texts: &'static [&'static str],
    dates: &'static [&'static str],
    times: &'static [&'static str],
}

const POOLS: [Pools; 3] = [
    Pools {
        integers: &["0", "1", "1", "2", "2", "3"],
        big_integers: &["0", "1", "2", "2", "3"],
        decimals: &["1", "1.0", "2", "2.0", "1.5", "0.1", "0"],
        amounts: &["0", "1", "1", "2", "1.5", "0.1"],
        floats: &["0", "1", "1", "2", "1.5", "0.1"],
        texts: &["'a'", "'a'", "'A'", "'a '", "'b'", "'B'", "''"],
        dates: &["'2024-01-01'", "'2024-01-01'", "'2024-01-02'", "'2024-01-03'"],
        times: &["'2024-01-01'", "'2024-01-01 12:00'", "'2024-01-02'", "'2024-01-02 12:00'"],
    },
    // Nearly everything is equal.
    Pools {
        integers: &["1", "1", "0"],
        big_integers: &["1", "1", "0"],
        decimals: &["1", "1.0", "1.00", "0"],
        amounts: &["1", "1", "0"],
        floats: &["1", "0", "'-0'"],
        texts: &["'a'", "'A'", "'a '"],
        dates: &["'2024-01-01'"],
        times: &["'2024-01-01'", "'2024-01-01 12:00'"],
    },
    // Conversions lose something.
    Pools {
        integers: &["1", "2", "2"],
        big_integers: &["2", "9007199254740992", "9007199254740993"],
        decimals: &["2", "2.0", "0.1", "9007199254740992", "9007199254740993"],
        amounts: &["2", "0.1"],
        floats: &["2", "0.1", "9007199254740992"],
        texts: &["'a'", "'A'", "'b'", "'b '"],
        dates: &["'2024-01-01'", "'2024-01-02'"],
        times: &["'2024-01-02'", "'2024-01-01 12:00'"],
    },
];

/// Statements that replace the rows of every table.
pub fn script(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let Pools { integers, big_integers, decimals, amounts, floats, texts, dates, times } =
        POOLS[seed as usize % POOLS.len()];
    let mut shop_ids = vec!["0", "1", "2", "3"];
    rng.shuffle(&mut shop_ids);
    shop_ids.truncate(rng.usize(2..=4));
    let mut script = String::from("DELETE FROM sales; DELETE FROM shops; DELETE FROM visits; DELETE FROM badges;");
    let mut insert = |rng: &mut Rng, table: &str, required: &[&[&str]], optional: &[&[&str]]| {
        let mut cells: Vec<&str> = required.iter().map(|pool| pool[rng.usize(..pool.len())]).collect();
        cells.extend(optional.iter().map(|pool| if rng.u8(..6) == 0 { "NULL" } else { pool[rng.usize(..pool.len())] }));
        script += &format!(" INSERT INTO {table} VALUES ({}) ON CONFLICT DO NOTHING;", cells.join(", "));
    };
    for id in &shop_ids {
        let table = "shops (id, name, zone, nick, code, credit, opened)";
        insert(&mut rng, table, &[&[id], texts], &[integers, texts, texts, decimals, dates]);
    }
    for id in &["1", "2", "0", "3", "4", "5"][..row_count(&mut rng)] {
        insert(
            &mut rng,
            "sales",
            &[&[id], &shop_ids],
            &[&shop_ids, big_integers, amounts, floats, texts, times, dates],
        );
    }
    for _ in 0..row_count(&mut rng) {
        insert(&mut rng, "visits", &[], &[integers, integers, floats, floats, texts, texts, texts, dates, times]);
    }
    // Most of these repeat a value of a unique column, and are dropped.
    for _ in 0..8 * row_count(&mut rng) {
        insert(&mut rng, "badges", &[], &[big_integers, decimals, floats, texts, texts, times, dates]);
    }
    script
}

fn row_count(rng: &mut Rng) -> usize {
    [0, 1, 3, 4, 4, 5, 5, 6, 6, 6, 6, 6][rng.usize(..12)]
}
