# llvm-symbolizer, which puts names and lines in the reports of ./dev sanitize and ./dev fuzz.
name: randend-sanitizers
channels:
  - conda-forge
dependencies:
  - llvm-tools=22.1.0
