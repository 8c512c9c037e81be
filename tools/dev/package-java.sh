# shellcheck shell=bash
# Write the Java client's jar and its POM to dist/
source tools/env/java.sh
rm -rf client/java/target
build_java
install -D -m644 client/java/target/randend.jar "dist/randend-$(<VERSION).jar"
install -D -m644 client/java/pom.xml "dist/randend-$(<VERSION).pom"
