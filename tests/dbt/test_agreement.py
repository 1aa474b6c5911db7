"""Builds examples/shop with real dbt, and compares our reading of each model with dbt's."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

ROOT = Path(__file__).resolve().parents[2]
EXPLAIN = ROOT / "target/debug/explain"
MODELS = sorted(path.relative_to(ROOT / "examples/shop") for path in (ROOT / "examples/shop/models").rglob("*.sql"))
SOURCES = """
    create schema raw;
    create table raw.orders (id int, customer_id int, ordered_on date, updated_at timestamp);
    create table raw.payments (order_id int, method text, paid_on date, cents int, is_deleted boolean);
    create table raw.customers (id int, region text, joined_on date, is_deleted boolean);
"""


def dbt(project: Path, *words: str) -> None:
    subprocess.run([Path(sys.executable).with_name("dbt"), "--no-version-check", *words], cwd=project, check=True)


@pytest.fixture(scope="module")
def shop(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The project, with `first/` as dbt compiled it before any table existed, and `later/` and `target/` after."""
    project = shutil.copytree(ROOT / "examples/shop", tmp_path_factory.mktemp("dbt") / "shop")
    with duckdb.connect(project / "shop.duckdb") as database:
        database.execute(SOURCES)
    dbt(project, "deps")
    dbt(project, "build", "--target-path", "first")
    dbt(project, "docs", "generate")
    (project / "later").mkdir()
    shutil.copy(project / "target/manifest.json", project / "later")
    return project


def explain(project: Path, *words: str | Path) -> dict:
    done = subprocess.run([EXPLAIN, "--format", "json", *words], cwd=project, capture_output=True, check=True)
    [query] = json.loads(done.stdout)["queries"]
    return query


def scans(node: dict) -> list[tuple[str, list[str]]]:
    """Each scan's table, with the columns that it filters on."""
    found = [scan for child in node.get("inputs", []) + node.get("subqueries", []) for scan in scans(child)]
    if node["op"] == "scan":
        columns = {column for condition in node.get("conditions", []) for column in condition["columns"]}
        found.append((node["table"], sorted(columns)))
    return sorted(found)


@pytest.mark.parametrize("model", MODELS, ids=lambda path: path.stem)
def test_scans_agree_with_the_compiled_sql(shop: Path, model: Path) -> None:
    ours = explain(shop, model)
    theirs = explain(shop, model, "--manifest", "later/manifest.json")
    assert not [sentence for sentence in theirs["assumptions"] if "manifest.json" in sentence]
    assert scans(ours["after"]["plan"]) == scans(theirs["after"]["plan"]) != []


def test_lines_are_the_models_own(shop: Path) -> None:
    for flags in [], ["--manifest", "target/manifest.json"]:
        conditions = explain(shop, "models/marts/recent_orders.sql", *flags)["conditions"]
        assert [condition["line"] for condition in conditions[:3]] == [3, 4, 5]


def test_a_first_build_is_called_a_full_refresh(shop: Path) -> None:
    query = explain(shop, "models/marts/daily_revenue.sql", "--manifest", "first/manifest.json")
    assert any("is_incremental() false" in sentence for sentence in query["assumptions"])


def test_the_catalog_gives_columns_and_tests_are_stated(shop: Path) -> None:
    query = explain(shop, "models/staging/stg_customers_v2.sql", "--manifest", "target/manifest.json")
    assert query["assumptions"] == [
        "In customers, id is unique and never NULL. dbt tests this, but nothing enforces it."
    ]
