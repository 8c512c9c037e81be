# The oldest JDK that the Java client supports. The main environment's is Bazel's.
name: randend-java
channels:
  - conda-forge
dependencies:
  - maven=3.9.16
  - openjdk=17
