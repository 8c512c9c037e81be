# The oldest Node that the TypeScript client supports.
name: randend-node
channels:
  - conda-forge
dependencies:
  - nodejs=20
