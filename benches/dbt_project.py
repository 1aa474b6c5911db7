"""Times `explain` on a generated dbt project of 2,000 models, whole and for one model.

python benches/dbt_project.py [PATH_TO_EXPLAIN]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SOURCES = 800
JOINS = 700
MARTS = 500
UNUSED_MACROS = 500
ROUNDS = 5
COLUMNS = [f"attribute_{number}" for number in range(12)]

SETTINGS = """name: big
vars: {first_day: '2025-01-01'}
models: {big: {marts: {+materialized: table}}}
"""
MACROS = """
{% macro cleaned(columns) %}{{ return(adapter.dispatch('cleaned', 'big')(columns)) }}{% endmacro %}
{% macro default__cleaned(columns) %}
  {% for column in columns %}cast({{ column }} as {{ dbt.type_string() }}) as {{ column }},{% endfor %}
{% endmacro %}
{% macro recent(column) %}{{ column }} >= date '{{ var("first_day") }}'{% endmacro %}
"""


def staging(number: int) -> str:
    return f"""with source as (select * from {{{{ source('raw', 'table_{number}') }}}})
select id, parent_id, day, {{{{ cleaned({COLUMNS}) }}}} amount
from source
where not is_deleted
"""


def joined(number: int) -> str:
    return f"""select a.id, a.day, a.attribute_0, b.attribute_1, a.amount + coalesce(b.amount, 0) as amount
from {{{{ ref('stg_{number}') }}}} a
left join {{{{ ref('stg_{number * 7 % SOURCES}') }}}} b on b.id = a.parent_id
where a.amount > 0
"""


def mart(number: int) -> str:
    return f"""{{{{ config(materialized='incremental', partition_by={{'field': 'day'}}) }}}}
select a.day, a.attribute_0, sum(a.amount) as amount, count(*) as pairs
from {{{{ ref('int_{number}') }}}} a
join {{{{ ref('int_{number * 3 % JOINS}') }}}} b on b.id = a.id
where {{{{ recent('a.day') }}}} and b.attribute_1 = 'x'
{{% if is_incremental() %}} and a.day >= (select max(t.day) from {{{{ this }}}} t) {{% endif %}}
group by a.day, a.attribute_0
"""


def properties(model: str) -> str:
    columns = "".join(f"      - name: {name}\n        description: What {name} holds.\n" for name in COLUMNS)
    return f"models:\n  - name: {model}\n    columns:\n{columns}"


def project() -> dict[str, str]:
    """Each model has a property file. A mart reads through two joins and four staging views."""
    tables = "".join(f"      - name: table_{number}\n" for number in range(SOURCES))
    files = {
        "dbt_project.yml": SETTINGS,
        "macros/used.sql": MACROS,
        "models/sources.yml": f"sources:\n  - name: raw\n    tables:\n{tables}",
    }
    for number in range(UNUSED_MACROS):
        files[f"macros/unused_{number}.sql"] = f"{{% macro unused_{number}() %}}{mart(number)}{{% endmacro %}}"
    layers = [("staging", "stg", SOURCES, staging), ("joins", "int", JOINS, joined), ("marts", "mart", MARTS, mart)]
    for folder, prefix, count, model in layers:
        for number in range(count):
            files[f"models/{folder}/{prefix}_{number}.sql"] = model(number)
            files[f"models/{folder}/{prefix}_{number}.yml"] = properties(f"{prefix}_{number}")
    return files


def measure(command: list[str], folder: str) -> tuple[float, float, float]:
    """Seconds from start to exit, CPU seconds, and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command} failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    explain = str(Path(sys.argv[1] if len(sys.argv) > 1 else "target/dist/explain").resolve())
    with tempfile.TemporaryDirectory() as folder:
        for name, text in project().items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        for target in ["models", "models/marts/mart_7.sql"]:
            rounds = [measure([explain, target], folder) for _ in range(ROUNDS)]
            seconds, cpu, megabytes = (statistics.median(figures) for figures in zip(*rounds, strict=True))
            print(f"explain {target}: {seconds:.2f} s, {cpu:.2f} s of CPU, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
