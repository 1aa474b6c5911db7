//! `explain rules` and `explain learn`.

use crate::support::{Project, explain, list, repository_file, run, sql_files};

#[test]
fn a_rules_page_has_every_part() {
    run(&["rules"]).exits(0).says("Pushdown").says("Hands a filter to the scan below it.");
    run(&["rules", "--format", "markdown"]).says("[narrow-outer-join](#narrow-outer-join)").says("all but hive");
    let page = run(&["rules", "narrow-outer-join"]).exits(0);
    page.says("LeftJoin").says("InnerJoin").says("Sound when").says("Otherwise").says("spark EliminateOuterJoin");
    run(&["rules", "narrow-outer-joins"]).exits(2).says("did you mean");
}

#[test]
fn every_lesson_is_given_with_rows_an_exercise_and_its_solution() {
    let files = sql_files("queries/lessons");
    assert_eq!(files.len(), 14);
    for (file, number) in files.iter().zip(1..) {
        let name = file["queries/lessons/01-".len()..].trim_end_matches(".sql");
        let lesson = run(&["learn", &number.to_string(), "--width", "80", "--solutions"]).exits(0);
        let lesson = lesson.says("Result").says("Try it").says(" Solution ");
        assert!(!lesson.has("No counterexample") && !lesson.has("shaped differently"), "{name}");
        assert!(lesson.out.lines().all(|line| line.chars().count() <= 80), "{name} is too wide");
        assert_eq!(run(&["learn", name, "--source"]).out.replace("\r\n", "\n"), repository_file(file));
        run(&["learn"]).says(name);
    }
    assert!(!run(&["learn", "1"]).has("Solution"));
    run(&["learn", "15"]).exits(2).says("lists all 14");
}

#[test]
fn every_exercise_runs_away_from_the_repository_and_is_short() {
    let project = Project::new(&[]);
    for number in 1..=14 {
        project.run(&["learn", &number.to_string(), "--exercise", "-o", "try.sql"]).exits(0);
        assert!(!project.read("try.sql").contains("@solution"));
        let output = project.run(&["learn", "try.sql"]).exits(0).says("Result").out;
        assert!(output.lines().count() < 100, "{output}");
    }
}

/// The prose of these lessons makes claims about where conditions end up.
#[test]
fn the_lessons_show_what_their_prose_says() {
    let lesson = |number: &str| run(&["learn", number, "--width", "200", "--solutions"]).exits(0);
    lesson("6").says("scan of shops s and orders o").says("pushed; join turns right").says("pushed; join turns inner");
    lesson("7")
        .says("where id > 10")
        .says("where total > 200")
        .says("stays above the LIMIT")
        .says("stays above the window");
    lesson("8").says("shop_id < 3 (inferred)");
    lesson("13").says("infer-across-join").says("shop_id IS NOT NULL");
    lesson("14").says("(was InnerJoin)").says("Not a semi join").says("SemiJoin d.shop_id = s.id");
}

#[test]
fn the_course_is_one_page() {
    let page = run(&["learn", "all", "--format", "html", "--solutions"]).exits(0).out;
    assert_eq!(page.matches("<h1 id=\"lesson-").count(), 14);
    assert_eq!(page.matches("<summary>Solution</summary>").count(), 14);
    assert_eq!(page.matches("<!doctype").count(), 1);
}

#[test]
fn with_no_terminal_a_quiz_is_questions_and_then_a_key() {
    let output = run(&["learn", "5", "--quiz"]).exits(0).out;
    let (questions, key) = output.split_once("Answer key").expect("there is a key");
    assert!(
        questions.contains("2. Where does o.total <> 40 end up?") && questions.contains("b)  at the scan of orders o")
    );
    assert!(!questions.contains("Step") && !questions.contains("stays above"), "{questions}");
    for told in [
        "1. a: an inner join.",
        "Step 1  narrow-outer-join",
        "3. b: a left join.",
        "4. e: stays above",
        "Done anyway",
        "Result",
    ] {
        assert!(key.contains(told), "no {told} in\n{key}");
    }
    let course = run(&["learn", "--quiz"]).exits(0);
    assert_eq!(course.out.matches("══ Lesson ").count(), 14);
    course.says("c: a null-aware anti join").says("d: a mark join");
}

#[test]
fn the_manuals_lesson_can_be_given() {
    let page = repository_file("docs/course.md");
    let example = page.split("```sql\n").nth(1).and_then(|rest| rest.split("```").next()).expect("there is an example");
    let project = Project::new(&[("course/1.sql", example), ("course/2.sql", OWN_LESSON)]);
    project.run(&["learn", "course", "--solutions"]).exits(0).says("Done anyway").says("goes in WHERE").says("Boats");
    project.run(&["learn", "course/1.sql", "--quiz"]).exits(0).says("a: an inner join");
    project
        .run(&["learn", "course/1.sql", "--exercise"])
        .exits(0)
        .says("-- Keep only the red boats. -- @summary SELECT");
}

const OWN_LESSON: &str = "\
-- Boats
--
-- Some prose,
-- in two lines.
-- - a point
-- - another

CREATE TABLE boats (id INT PRIMARY KEY, colour TEXT);
INSERT INTO boats VALUES (1, 'red'), (2, 'green');
CREATE VIEW red AS SELECT * FROM boats WHERE colour = 'red';
-- @tables boats

-- # A view
SELECT id
-- no prose, since it is in a query
FROM red WHERE id < 5;

-- @solution
-- It is a secret.
";

#[test]
fn a_teachers_lesson_is_given_however_it_is_saved() {
    let project = Project::new(&[("boats.sql", OWN_LESSON)]);
    let lesson =
        project.run(&["learn", "boats.sql"]).exits(0).says("══ Boats").says("Some prose, in two lines. - a point");
    let lesson = lesson.says("- another").says("│ 2 │ green").says("A view ──").says("scan of boats");
    assert_eq!((lesson.out.matches("\nBefore\n").count(), lesson.out.matches("no prose").count()), (1, 1));
    assert!(!lesson.has("secret"));
    project.run(&["learn", "boats.sql", "--solutions"]).says("It is a secret.");
    project.run(&["learn", "boats.sql", "--quiz"]).exits(0).says("Where does id < 5 end up?");

    let windows = format!("\u{feff}{}", OWN_LESSON.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [windows.into_bytes(), utf16] {
        project.write("boats.sql", saved);
        assert_eq!(project.run(&["learn", "boats.sql"]).exits(0).out, lesson.out);
    }
    project.run(&["learn", "boats.sql", "-o", "boats.sql"]).exits(2).says("is an input");
}

#[test]
fn a_fault_in_a_lesson_has_its_line_and_stops_nothing_else() {
    for (fault, cause) in [
        ("-- @trcae\nSELECT id FROM t;", "did you mean `trace`"),
        ("-- @trace sprak\nSELECT id FROM t;", "`sprak` is no option"),
        ("-- @tables missing", "cannot show missing"),
        ("-- @rows\n\n-- Prose.", "no query follows"),
        ("SELECT nothing FROM t;", "nothing"),
        ("SELECT id FROM t WHERE;", "syntax error"),
    ] {
        let text = format!(
            "-- Title\nCREATE TABLE t (id INT); INSERT INTO t VALUES (7);\n\n{fault}\n\n-- @rows\nSELECT id + 1 FROM t;"
        );
        let project = Project::new(&[("l.sql", &text)]);
        project.run(&["learn", "l.sql"]).exits(2).says("l.sql:4:").says(cause).says("│ 8 ");
    }
}

#[test]
fn no_lessons_query_differs() {
    for file in sql_files("queries/lessons") {
        let queries = explain(repository_file(&file), &["--verify", "--format", "json"]).exits(0).queries();
        assert!(queries.iter().flat_map(|query| list(&query["steps"])).any(|step| step["check"] == "same"), "{file}");
    }
}
