//! How a trace reads: its trees, diffs, journeys, notes and closing answer.

use serde_json::json as value;

use crate::support::{Project, explain, json, list, run};

fn shown(sql: &str, flags: &[&str]) -> String {
    explain(sql, &[&["--width", "200"], flags].concat()).exits(0).out
}

/// The lines under a heading, without their indentation.
fn section<'a>(output: &'a str, heading: &str) -> Vec<&'a str> {
    let body = output.lines().skip_while(|line| !line.starts_with(heading)).skip(1);
    let lines: Vec<&str> = body.take_while(|line| line.is_empty() || line.starts_with("  ")).collect();
    assert!(!lines.is_empty(), "no {heading} in\n{output}");
    lines.into_iter().filter_map(|line| line.get(2..)).collect()
}

fn marked<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    lines.iter().copied().filter(|line| ["- ", "+ ", "~ "].iter().any(|sign| line.starts_with(sign))).collect()
}

#[test]
fn select_lists_that_only_pass_columns_fold_into_a_line() {
    let sql = "WITH a AS (SELECT k, v FROM t), b AS (SELECT * FROM a), c AS (SELECT v, k FROM b)
               SELECT count(*) FROM c WHERE v > 1 AND k < 9";
    assert_eq!(
        section(&shown(sql, &[]), "After")[2..],
        [
            "   └─ [CTE c, from CTE b, from CTE a] Scan t  where v > 1",
            "                                                AND k < 9"
        ]
    );
    let whole = shown(sql, &["--columns"]);
    assert!(section(&whole, "Before").iter().any(|line| line.ends_with("Project [CTE a] k, v")), "{whole}");
}

#[test]
fn a_cte_is_drawn_again_only_where_it_differs() {
    let sql = |filter: &str| {
        format!(
            "WITH j AS (SELECT t.k, u.v FROM t JOIN u ON t.k = u.k)
             SELECT a.v, b.v FROM j a JOIN j b ON a.k < b.k {filter}"
        )
    };
    let scans =
        |filter| section(&shown(&sql(filter), &[]), "After").iter().filter(|line| line.contains("Scan")).count();
    assert_eq!(scans(""), 2);
    assert_eq!(scans("WHERE b.v = 1"), 4);
}

#[test]
fn a_column_is_qualified_only_where_that_tells_its_table() {
    let sql = "SELECT 1 FROM orders o JOIN shops s ON s.id = o.shop WHERE o.total > 5 AND EXISTS (SELECT 1 FROM r WHERE r.id = o.id)";
    let output = shown(sql, &[]);
    assert!(
        output.contains("Scan orders o  where total > 5") && output.contains("InnerJoin s.id = o.shop"),
        "{output}"
    );
    assert!(output.contains("Filter r.id = o.id"), "a correlated condition keeps both:\n{output}");

    let tables = "CREATE TABLE part (p_key INT, p_size INT); CREATE TABLE stock (s_part INT, s_count INT);";
    let once = shown(&format!("{tables} SELECT * FROM part JOIN stock ON p_key = s_part"), &[]);
    assert!(once.contains("InnerJoin p_key = s_part"), "{once}");
    let twice = shown(&format!("{tables} SELECT * FROM part a JOIN part b ON a.p_key = b.p_size"), &[]);
    assert!(twice.contains("InnerJoin a.p_key = b.p_size"), "{twice}");
}

#[test]
fn two_columns_never_share_a_name() {
    let counts = "SELECT * FROM t WHERE (SELECT count(*) FROM u WHERE u.k = t.k GROUP BY u.k)
                                      = (SELECT count(*) FROM v WHERE v.k = t.k GROUP BY v.k)";
    let sums =
        "SELECT * FROM t WHERE (SELECT sum(u.x) FROM u WHERE u.k = t.k) = (SELECT sum(v.x) FROM v WHERE v.k = t.k)";
    let aliases =
        "SELECT * FROM t WHERE (SELECT u.x AS m FROM u WHERE u.k = t.k) = (SELECT v.x AS m FROM v WHERE v.k = t.k)";
    for (sql, tautologies) in [
        (counts, ["count(*) = count(*) ", "count(*) = count(*)\""]),
        (sums, ["sum(x) = sum(x) "; 2]),
        (aliases, [" m = m ", " m = m\""]),
    ] {
        for format in ["text", "json"] {
            let output = shown(sql, &["--steps", "--format", format]).replace('\n', " ");
            assert!(tautologies.iter().all(|text| !output.contains(text)), "{output}");
        }
    }
    assert!(shown(aliases, &[]).contains("m = m#2"));
}

#[test]
fn a_diff_marks_only_the_conjunct_that_moves() {
    let sql = "SELECT * FROM a LEFT JOIN b ON a.k = b.k WHERE a.x = 1 AND (b.y IS NULL OR b.y > 2)";
    let output = shown(sql, &["--steps"]);
    assert_eq!(marked(&section(&output, "Step 1 ")), ["- │  AND a.x = 1", "+    ├─ Filter x = 1"]);
}

#[test]
fn a_join_that_changes_its_kind_is_one_line() {
    let output = shown("SELECT * FROM a LEFT JOIN b ON a.k = b.k WHERE b.y > 2", &["--steps"]);
    assert_eq!(marked(&section(&output, "Step 1 ")), ["~ └─ InnerJoin a.k = b.k  (was LeftJoin)"]);
    assert!(output.contains("the left join of a and b on line 1"), "{output}");
}

#[test]
fn a_journey_names_every_rule_and_gives_a_principle_once() {
    let joins: String = (1..15).map(|n| format!(" JOIN t{n} ON t{n}.k = t{}.j", n - 1)).collect();
    let sql = format!("SELECT * FROM t0{joins} WHERE t0.v = 1");
    let output = shown(&sql, &[]);
    let journey = section(&output, "Steps 1 to 14  (the journey of t0.v = 1)");
    for number in 1..=14 {
        assert!(
            journey.iter().any(|line| line.starts_with(&format!("{number:2}  filter-below-inner-join"))),
            "{output}"
        );
    }
    assert_eq!(output.matches("would fail in every pair").count(), 1);
    assert_eq!(output.matches("t0.v = 1 reads only t0").count(), 1);
    let moved = marked(&journey);
    assert!(
        moved.len() == 2 && moved[0] == "- Filter t0.v = 1" && moved[1].ends_with("Filter v = 1  (step 14)"),
        "{output}"
    );

    assert_eq!(shown(&sql, &["--steps"]).matches("\nStep ").count(), 15);
    assert_eq!(shown(&sql, &["--full"]).matches("would fail in every pair").count(), 14);
    let query = json(&sql, &[]);
    assert!(
        list(&query["steps"])[..14].iter().all(|step| step["why"].to_string().contains("would fail in every pair"))
    );
}

#[test]
fn the_json_says_where_each_conjunct_came_from_and_went() {
    let query = json("SELECT * FROM a JOIN b ON a.k = b.k WHERE a.k = 1 AND b.y = 2", &[]);
    let steps = list(&query["steps"]);
    assert_eq!(steps[0]["path"], value!([0]));
    assert_eq!(
        steps[0]["moves"],
        value!([{"sql": "a.k = 1", "from": [], "to": [[0]]}, {"sql": "b.y = 2", "from": [], "to": [[1]]}])
    );
    assert_eq!(steps[1]["moves"], value!([{"sql": "b.k = 1", "from": null, "to": [[1]]}]));

    let query = json("SELECT * FROM (SELECT x FROM a UNION ALL SELECT y FROM b) u WHERE x > 1", &[]);
    assert_eq!(query["steps"][0]["moves"], value!([{"sql": "u.x > 1", "from": [], "to": [[0], [1]]}]));
}

#[test]
fn a_step_marks_something_even_where_no_operator_changes() {
    for rule in ["merge-filters", "scalar-subquery-to-value"] {
        let page = run(&["rules", rule]).exits(0).out;
        let signs: Vec<char> =
            marked(&section(&page, "Example")).iter().filter_map(|line| line.chars().next()).collect();
        assert!(signs.contains(&'-') && signs.contains(&'+'), "{page}");
    }
}

#[test]
fn no_condition_is_cut_at_any_width() {
    let branches: Vec<String> = (0..6).map(|n| format!("(a.colour = 'shade {n}' AND b.weight > {n}00)")).collect();
    let condition = branches.join(" OR ");
    let sql = format!("SELECT * FROM a, b WHERE a.k = b.k AND ({condition})");
    for width in [40, 80, 160] {
        let output = explain(&sql, &["--width", &width.to_string()]).exits(0).out;
        assert!(!output.contains("..."), "{output}");
        assert!(output.lines().all(|line| line.chars().count() <= width), "{output}");
        let words: String = section(&output, "After").concat().chars().filter(|c| !" │├└─".contains(*c)).collect();
        assert!(words.contains(&condition.replace(' ', "")), "{output}");
    }
}

#[test]
fn a_note_underlines_its_condition_and_its_blocker() {
    let sql = "SELECT *\nFROM (SELECT '東京' AS city, v FROM t\n\tLIMIT 5) few\n\nCROSS JOIN u\nWHERE '東京' = '東京' AND few.v = 1";
    let output = shown(sql, &[]);
    assert_eq!(
        section(&output, "(1) Not pushed")[..5],
        [
            "3 │ LIMIT 5) few",
            "  │ ------- in its way",
            "  :",
            "6 │ WHERE '東京' = '東京' AND few.v = 1",
            "  │                           ^^^^^^^^^"
        ]
    );
}

#[test]
fn one_question_quotes_all_that_is_in_the_way_and_says_what_it_assumes() {
    let sql = "SELECT * FROM (SELECT * FROM t LIMIT 9) a\nLEFT JOIN u ON u.k = a.k\nWHERE a.v = 1";
    let answer = explain(sql, &["--why", "3"])
        .exits(0)
        .says("1 │ SELECT * FROM (SELECT * FROM t LIMIT 9) a │ ------- in its way");
    answer.says("3 │ WHERE a.v = 1 │ ^^^^^^^").says("Assumed - no schema for t and u");
}

#[test]
fn a_note_quotes_the_file_of_a_view() {
    let project = Project::new(&[
        ("schema.sql", "CREATE TABLE t (v INT);\nCREATE VIEW few AS SELECT v FROM t LIMIT 5;"),
        ("q.sql", "SELECT * FROM few WHERE v = 1"),
    ]);
    project.run(&["q.sql", "--schema", "schema.sql"]).exits(0).says("In schema.sql:").says("2 │ CREATE VIEW few");
}

#[test]
fn the_output_ends_with_the_filters_that_are_held_back() {
    let output = shown("SELECT * FROM a LEFT JOIN b ON a.k = b.k AND a.vip WHERE a.x = 1", &[]);
    let ending = "1 of 2 filters is held back\n  line 1  a.vip: stays in ON; moving it would change the result (1)\n";
    assert!(output.ends_with(ending), "{output}");
    assert!(shown("SELECT * FROM a WHERE x = 1 AND y = 2", &[]).ends_with("Both filters reach their tables\n"));
}

#[test]
fn a_stopped_trace_says_of_nothing_that_it_stays() {
    for format in ["text", "json", "html"] {
        let output = shown(
            "SELECT * FROM a JOIN b ON a.k = b.k AND b.y = 2 WHERE a.x = 1",
            &["--step", "0", "--format", format],
        );
        assert!(output.contains("above the join of a and b"), "{output}");
        assert!(
            !output.contains("stays above") && !output.contains("stays in") && !output.contains("held back"),
            "{output}"
        );
    }
}

#[test]
fn a_run_over_many_files_ends_with_totals() {
    let project = Project::new(&[
        ("a.sql", "SELECT * FROM t WHERE x = 1"),
        ("b.sql", "SELECT * FROM (SELECT * FROM t LIMIT 1) s\nWHERE y = 2"),
        ("c.sql", "SELECT FROM WHERE"),
    ]);
    let run = project.run(&["."]).exits(2);
    let totals = run.out.split_once("Totals").expect("there are totals").1;
    assert!(totals.contains("2 queries were explained") && run.has("1 of 2 filters is held back"), "{totals}");
    assert!(totals.contains("b.sql:2  y = 2: stays above the LIMIT"), "{totals}");
    assert!(!project.run(&["a.sql"]).has("Totals"));
}

#[test]
fn algebra_has_symbols_in_a_tree_and_latex_in_markdown() {
    let sql = "SELECT a.x FROM a JOIN b ON a.k = b.k WHERE a.x = '50%_{x}\\input' AND NOT EXISTS (SELECT 1 FROM c WHERE c.k = a.k)
               AND b.y IN (SELECT y FROM d)";
    let flags = ["--notation", "algebra", "--dialect", "postgres", "--summary"];
    let text = shown(sql, &flags);
    for symbol in ["π a.x", "σ a.x =", "∧ NOT EXISTS", "⋈ a.k = b.k", "⋉ b.y = d.y", "▷ c.k = a.k"] {
        assert!(text.contains(symbol), "no {symbol} in\n{text}");
    }
    let markdown = shown(sql, &[flags.as_slice(), &["--format", "markdown"]].concat());
    let formula = markdown.rsplit("```math\n").next().and_then(|rest| rest.split("```").next()).expect("a formula");
    for command in [r"\pi", r"\sigma", r"\bowtie", r"\ltimes", r"\rhd", r"50\%\_\{x\}{\backslash}input"] {
        assert!(formula.contains(command), "no {command} in\n{formula}");
    }
    assert!(formula.is_ascii());
}

#[test]
fn a_very_long_line_is_quoted_only_around_its_marks() {
    let others: String = (0..300).map(|n| format!(" AND l.c{n} = {n}")).collect();
    let sql = format!("SELECT * FROM l LEFT JOIN r ON l.k = r.k WHERE TRUE{others} AND r.v IS NULL{others}");
    explain(sql, &["--summary"]).exits(0).says("r.v IS NULL").says("^^^^^^^^^^^").says("---------");
}
