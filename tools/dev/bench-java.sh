# shellcheck shell=bash
# Print the Java client's rows for ./dev bench, given a daemon's ADDRESS
source tools/env/java.sh
build_java
javac -cp "$RANDEN_JAVA_CLASSPATH" -d client/java/target/bench tests/tools/bench/JavaClient.java
# With -Xbatch the warm-up waits for the JIT compiler, which may have to share its core.
exec java -Xbatch -cp "$RANDEN_JAVA_CLASSPATH:client/java/target/bench" JavaClient "$1"
