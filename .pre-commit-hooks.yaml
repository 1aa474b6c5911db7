# pre-commit builds the wheel once, which needs a C compiler. maturin fetches Rust if there is none.
- id: explain-check
  name: explain check
  description: Fails a commit that stops a filter from bounding a scan
  entry: explain check --base HEAD --regressions-only
  language: python
  # A schema, a macro or an upstream model changes the plans of other files.
  pass_filenames: false
  always_run: true

- id: explain-lint
  name: explain lint
  description: Reports the filters that cannot prune, and the joins that lose rows
  entry: explain lint
  language: python
  types: [sql]
  require_serial: true
