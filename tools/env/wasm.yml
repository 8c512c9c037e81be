# The C and C++ standard libraries for WebAssembly. The compiler is that of cxx.yml, so
# Emscripten's own programs are left out.
name: randend-wasm
channels:
  - conda-forge
dependencies:
  - emscripten=4.0.9
# The solver takes the highest version of each, so these are higher than any real one.
left_out:
  - binaryen=117.99
  - clang=21.99
  - clangxx=21.99
  - lld=21.99
  - llvm-tools=21.99
  - nodejs=99
  - python=99
  - zlib=99
