//! Each code's page in `explain rules`.

use super::code::Code;
use crate::render::{Block, Table};

pub struct Page {
    pub summary: &'static str,
    pub why: &'static str,
    /// It has just this finding, and `instead` has none.
    pub example: &'static str,
    pub instead: &'static str,
    pub quiet_when: &'static str,
}

impl Page {
    pub fn of(code: Code) -> Page {
        match code {
            Code::OuterJoinMadeInner => Page {
                summary: "A condition drops the rows that an outer join pads with NULLs.",
                why: "The join keeps rows that have no match, and the condition then removes them all. Either the \
                      condition belongs in the join's ON, or an inner join was meant.",
                example: "SELECT o.id, r.amount\nFROM orders o LEFT JOIN refunds r ON r.order_id = o.id\nWHERE r.amount > 5;",
                instead: "SELECT o.id, r.amount\nFROM orders o LEFT JOIN refunds r ON r.order_id = o.id AND r.amount > 5;",
                quiet_when: "The condition is IS NOT NULL, which says what it means, the join is with UNNEST, or it is \
                             inside a view, CTE or derived table that the query only reads.",
            },
            Code::NullableNotIn => Page {
                summary: "NOT IN reads a subquery that may return NULL.",
                why: "One NULL makes NOT IN unknown for every row that has no match, so none passes. Engines must also \
                      plan a slower, null-aware join for it.",
                example: "SELECT * FROM shops s\nWHERE s.id NOT IN (SELECT o.shop_id FROM orders o);",
                instead: "SELECT * FROM shops s\nWHERE NOT EXISTS (SELECT 1 FROM orders o WHERE o.shop_id = s.id);",
                quiet_when: "The subquery's column is declared NOT NULL, or its own conditions rule NULL out.",
            },
            Code::WrappedColumn => Page {
                summary: "A filter tests a function of a column that the table prunes on.",
                why: "Partitions, statistics and indexes describe the column itself, so the engine is likely to read \
                      every row to work the function out.",
                example: "CREATE TABLE orders (id INT, day DATE);\nCREATE INDEX by_day ON orders (day);\n\
                          SELECT * FROM orders WHERE extract(year FROM day) = 2024;",
                instead: "CREATE TABLE orders (id INT, day DATE);\nCREATE INDEX by_day ON orders (day);\n\
                          SELECT * FROM orders WHERE day >= DATE '2024-01-01' AND day < DATE '2025-01-01';",
                quiet_when: "The table is arranged by that very function, or the engine is known to prune through it. \
                             Without --all-columns, also when the column is not known to prune.",
            },
            Code::UnboundedPartition => Page {
                summary: "Nothing bounds a partitioned table's partition column.",
                why: "The scan reads every partition, so its cost grows with the table's whole history.",
                example: "CREATE TABLE visits (id INT, day DATE) PARTITION BY RANGE (day);\n\
                          SELECT * FROM visits WHERE id = 1;",
                instead: "CREATE TABLE visits (id INT, day DATE) PARTITION BY RANGE (day);\n\
                          SELECT * FROM visits WHERE id = 1 AND day >= DATE '2025-01-01';",
                quiet_when: "The query defines a view, which its readers may bound, or a dbt model that is rebuilt \
                             whole or in microbatches, or it only aggregates the partition column. A bound that is wrapped or held back is reported under its own code.",
            },
            Code::CrossJoin => Page {
                summary: "No condition relates the two sides of a join.",
                why: "Every row of one side is paired with every row of the other. With a comma, or an ON that reads \
                      one side, a condition has most likely been left out.",
                example: "SELECT o.id, s.city FROM orders o, shops s WHERE o.total > 5;",
                instead: "SELECT o.id, s.city FROM orders o, shops s WHERE o.total > 5 AND s.id = o.shop_id;",
                quiet_when: "It is written as CROSS JOIN or ON TRUE, its ON looks up a constant, one side has at most \
                             one row, or one side reads no table, as with UNNEST or VALUES.",
            },
            Code::FilterHeldBack => Page {
                summary: "A filter on a column that the table prunes on does not reach its scan.",
                why: "An operator between them needs the rows that the filter would remove, so the scan reads them all. \
                      If the answer that you want allows it, filter below that operator.",
                example: "CREATE TABLE visits (who INT, day DATE) PARTITION BY RANGE (day);\n\
                          SELECT * FROM (SELECT who, day, rank() OVER (PARTITION BY who ORDER BY day) AS n FROM visits) v\n\
                          WHERE day >= DATE '2025-01-01';",
                instead: "CREATE TABLE visits (who INT, day DATE) PARTITION BY RANGE (day);\n\
                          SELECT who, day, rank() OVER (PARTITION BY who ORDER BY day) AS n FROM visits\n\
                          WHERE day >= DATE '2025-01-01';",
                quiet_when: "Another filter bounds the column at that scan in the same way. Without --all-columns, also \
                             when the column is not known to prune.",
            },
        }
    }
}

pub fn list() -> Block {
    let rows = Code::ALL.map(|code| vec![code.name().into(), Page::of(code).summary.into()]);
    Block::Table(Table::new(&["Code", "Finding"], rows.into()))
}

pub fn page(code: Code) -> Vec<Block> {
    let page = Page::of(code);
    let silenced =
        format!("A comment on its line or the line above silences one finding: -- explain: allow {}", code.name());
    vec![
        Block::Title(code.name().into()),
        Block::Paragraph(page.summary.into()),
        Block::section("Why it matters", vec![Block::Paragraph(page.why.into())]),
        Block::section("Example", vec![Block::Code(page.example.into())]),
        Block::section("Instead", vec![Block::Code(page.instead.into())]),
        Block::section("Not reported when", vec![Block::Paragraph(page.quiet_when.into()), Block::Paragraph(silenced)]),
    ]
}
