//! Files as people and their tools save them.

use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use crate::support::{Project, explain, filtered, joins, json, operators, repository_file, sql_files, text};

type Save<'a> = &'a dyn Fn(&str) -> Vec<u8>;

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn the_examples_give_the_same_plans_however_they_are_saved() {
    let files = [sql_files("queries"), sql_files("queries/rules"), sql_files("queries/lessons")].concat();
    let plans = |save: Save| {
        let project = Project::new(&[]);
        files.iter().for_each(|file| project.write(file, save(&repository_file(file))));
        let plan = |query: &Value| operators(query).iter().map(|node| text(&node["label"]).to_lowercase()).collect();
        project.run(&[".", "--format", "json"]).exits(0).queries().iter().map(plan).collect::<Vec<Vec<String>>>()
    };
    let noted = |text: &str| format!("-- 按地区筛选订单，然后连接两个表\n{text}");
    let ways: [(&str, Save); 13] = [
        ("a byte-order mark", &|text| format!("\u{feff}{text}").into()),
        ("CRLF", &|text| text.replace('\n', "\r\n").into()),
        ("UTF-16 LE", &|text| utf16(&format!("\u{feff}{}", noted(text)), u16::to_le_bytes)),
        ("UTF-16 BE", &|text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes)),
        ("GBK", &|text| encoding_rs::GBK.encode(&noted(text)).0.into()),
        ("Windows-1252", &|text| encoding_rs::WINDOWS_1252.encode(&format!("-- déjà payé\n{text}")).0.into()),
        ("no-break spaces", &|text| text.replace(' ', "\u{a0}").into()),
        ("upper case", &|text| text.to_uppercase().into()),
        ("lower case", &|text| text.to_lowercase().into()),
        ("no last semicolon", &|text| text.trim_end().trim_end_matches(';').into()),
        ("GO", &|text| format!("USE shop\nGO\n{}", text.replace(";\n", "\nGO\n")).into()),
        ("psql", &|text| format!("\\timing on\n\\set ON_ERROR_STOP 1\nSET search_path = shop;\n{text}\\q\n").into()),
        ("a template", &|text| format!("{{{{ config(materialized='view') }}}}\n{{# note #}}\n{text}").into()),
    ];
    let clean = plans(&|text| text.into());
    assert!(clean.len() > files.len());
    for (way, save) in ways {
        let saved = plans(save);
        saved.iter().zip(&clean).for_each(|(saved, clean)| assert_eq!(saved, clean, "{way}"));
        assert_eq!(saved.len(), clean.len(), "{way}");
    }
}

#[test]
fn each_dialect_is_read_with_no_flag() {
    let scripts = [
        "SELECT c.name::text FROM customers c WHERE c.region ILIKE $1",
        "# note\nSELECT `name` FROM `customers` WHERE `region` = \"north\" LIMIT 5, 10",
        "PRAGMA foreign_keys = ON;\nSELECT name FROM [customers] WHERE region GLOB 'n*'",
        "FROM customers SELECT * EXCLUDE (name) WHERE region = 'north'",
        "ADD JAR udf.jar;\nINSERT OVERWRITE TABLE out PARTITION (day = '1') SELECT name FROM customers WHERE region \
         RLIKE 'n'",
        "SELECT /*+ BROADCAST(b) */ c.name FROM customers c LEFT ANTI JOIN bans b ON b.id = c.id WHERE c.region <=> \
         'north'",
        "SELECT approx_distinct(name), filter(tags, t -> t > 1) FROM hive.shop.customers WHERE region = 'north' \
         GROUP BY 2",
        "SELECT * EXCEPT (name) FROM `my-project.shop.customers` WHERE region = @region",
        "USE WAREHOUSE small;\nSELECT IFF(c.data:vip::boolean, 1, 0) FROM customers c WHERE c.region = 'north' // note",
        "CREATE TABLE out DISTKEY (name) AS SELECT dateadd(day, 1, born), name FROM customers WHERE region = 'north'",
        "DECLARE @r varchar(9) = 'north'\nSELECT TOP 5 [name] FROM dbo.customers WITH (NOLOCK) WHERE [region] = @r\nGO",
    ];
    for script in scripts {
        assert_eq!(filtered(&json(script, &[])), ["customers.region"], "{script}");
    }
}

#[test]
fn syntax_that_the_parser_lacks_is_read_with_its_meaning() {
    let cases = [
        ("SELECT a FROM t WHERE b = %(day)s AND c = %s AND a % s = 1", "t.b = :day AND t.c = $1 AND t.a % t.s = 1"),
        ("SELECT a FROM t WHERE b IS NOT '' AND c ISNULL", "t.b IS DISTINCT FROM '' AND t.c IS NULL"),
        ("SELECT top, t.7d_total FROM t INDEXED BY i WHERE top = 1 LOCK IN SHARE MODE", "where t.top = 1"),
        ("SELECT * FROM t INNER HASH JOIN u ON t.k = u.k WHERE t.k = 1", "where u.k = 1"),
        ("FROM t WHERE EXISTS (FROM u WHERE u.k = t.k)", "SemiJoin u.k = t.k"),
        ("SELECT ARRAY<STRUCT<k INT64>>[(1)], checks.null(a) FROM `p.d.t` WHERE a = 1", "where t.a = 1"),
        ("SELECT * FROM ML.PREDICT(MODEL d.m, TABLE d.t) WHERE a = 1", "We do not model"),
        ("SELECT n FROM t, UNNEST(t.xs) x\nWITH OFFSET AS n WHERE t.a = 1", "numbered from 0 as n"),
        ("SELECT level FROM t WHERE b = 1 START WITH a = 1 CONNECT BY b = PRIOR a", "We do not model the CONNECT BY"),
        ("SELECT x FROM (SELECT TRANSFORM(a) USING 'cat' AS (x INT, y) FROM t WHERE a = 1) d", "where t.a = 1"),
        ("FROM t INSERT INTO x SELECT a WHERE a = 1\nINSERT INTO y SELECT b WHERE b = 2", "where t.b = 2"),
        ("WITH w AS (SELECT payload.* EXCEPT (a) FROM t) SELECT * FROM w WHERE b = 1", "where t.payload.b = 1"),
        ("WITH w AS (SELECT a, b FROM t) SELECT to_json(w) FROM w", "to_json(ROW(w.a, w.b))"),
        ("CREATE TABLE t (a INT); CREATE PROCEDURE p (IN n INT) BEGIN\nSELECT a FROM t WHERE a = n; END", "t.a = n"),
        ("CREATE TABLE t (k INT); SELECT t.k FROM t, t u GROUP BY k", "Aggregate by t.k"),
        ("CREATE TABLE t (\"a b\" TEXT); SELECT instr(\"a b\", \"north\") FROM t", "instr(t.\"a b\", 'north')"),
        (
            "SELECT a FROM t {% if day is defined %} WHERE day = {{ day }} {% endif %}",
            "`day is defined` is taken as false",
        ),
        ("SELECT a FROM t WHERE a MOD 2 > = 1 GROUP BY a DESC INTO OUTFILE 'a.txt'", "where t.a % 2 >= 1"),
        ("SELECT rank() OVER (DISTRIBUTE BY a SORT BY b) FROM t", "PARTITION BY t.a ORDER BY t.b"),
        (
            "SELECT * FROM t LATERAL VIEW OUTER explode(t.m) e AS k, v JOIN u ON u.k = e.k WHERE t.a = 1",
            "where t.a = 1",
        ),
        ("WITH w AS (SELECT a FROM t) DELETE FROM w WHERE a = 1", "where t.a = 1"),
        ("COPY (SELECT a FROM t WHERE a = 1) TO 'a.csv'", "where t.a = 1"),
        ("CREATE TABLE t (a INT); SELECT geo.parse(a).city FROM t", "geo.parse(t.a).city"),
        ("SELECT (SELECT ',' + u.v FROM u WHERE u.k = t.k FOR XML PATH('')) FROM t", "we have no join for that"),
    ];
    for (sql, expected) in cases {
        explain(sql, &["--format", "json"]).exits(0).says(&expected.replace('"', "\\\""));
    }
}

#[test]
fn the_reading_of_double_quotes_is_printed() {
    let sql = "SELECT name FROM customers WHERE region = \"north\"";
    explain(sql, &[]).says("\"north\" is a string").says("region = 'north'");
    explain(sql, &["--dialect", "postgres"]).says("customers.region = customers.north");
}

#[test]
fn dumps_serve_as_schemas_with_their_keys() {
    let dumps = [
        "SET client_encoding = 'UTF8';\nCREATE TABLE public.shops (\n id integer NOT NULL,\n city character varying(9)\n);\n\
         ALTER TABLE public.shops OWNER TO admin;\nCOPY public.shops (id, city) FROM stdin;\n1\tit's\n\\.\n\
         ALTER TABLE ONLY public.shops\n ADD CONSTRAINT shops_pkey PRIMARY KEY (id);",
        "/*!40101 SET NAMES utf8 */;\nDROP TABLE IF EXISTS `shops`;\nCREATE TABLE `shops` (`id` int unsigned \
         AUTO_INCREMENT, `city` text, PRIMARY KEY (`id`), KEY `by_city` (`city`(4))) ENGINE=InnoDB;\nINSERT INTO \
         `shops` VALUES (1,'it\\'s');",
        "CREATE EXTERNAL TABLE shops (id INT COMMENT 'the; key', tags MAP<STRING, INT>, PRIMARY KEY (id))\n\
         PARTITIONED BY (city STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' STORED AS ORC;",
    ];
    // Hive does not enforce its key, so there the join may repeat a row.
    for (dump, join) in dumps.into_iter().zip(["semi", "semi", "inner"]) {
        let project = Project::new(&[("dump.sql", dump)]);
        let sql = "SELECT o.total FROM orders o JOIN shops s ON s.id = o.shop WHERE city = 'Oslo'";
        let query = project.run(&["-c", sql, "--schema", "dump.sql", "--format", "json"]).exits(0).queries().remove(0);
        assert_eq!((joins(&query), filtered(&query)), (vec![join], vec!["shops.city".into()]), "{dump}");
    }
}

#[test]
fn a_statement_with_no_query_that_does_not_parse_is_only_a_warning() {
    explain("FROBNICATE everything;\nSELECT a FROM t WHERE a = 1", &[]).exits(0).says("warning").says("t.a = 1");
}

#[test]
fn wide_characters_keep_tables_and_carets_aligned() {
    let output = explain("SELECT * FROM 订单 JOIN 客户 ON 订单.客户号 = 客户.编号 WHERE 客户.地区 = '北'", &[]).out;
    let table: Vec<usize> =
        output.lines().filter(|line| line.starts_with(['┌', '│'])).map(|line| line.width()).collect();
    assert!(table.len() > 3 && table.iter().all(|&width| width == table[0]), "{output}");

    let error = explain("CREATE TABLE 订单 (金额 INT);\nSELECT 金额, wrong FROM 订单", &[]).exits(2).err;
    let column = |mark: &str| error.lines().rev().find_map(|line| Some(line.split_once(mark)?.0.width()));
    assert_eq!(column("^"), column("wrong FROM"), "{error}");
}

#[test]
fn indentation_inside_a_string_is_kept() {
    let query = json("  SELECT a FROM t\n    WHERE a = 'x\n    y'\n\tAND b = 1", &[]);
    assert_eq!(query["conditions"][0]["sql"], "a = 'x\n    y'");
    assert_eq!(query["after"]["plan"]["inputs"][0]["conditions"][0]["sql"], "t.a = 'x\n    y'");
    assert_eq!(query["conditions"][1]["line"], 4);
}
