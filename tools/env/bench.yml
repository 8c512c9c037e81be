# Peers that ./dev bench measures.
name: randend-bench
channels:
  - conda-forge
dependencies:
  - vault=2.0.1
  - wrk=4.2.0
