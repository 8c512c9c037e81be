# shellcheck shell=bash
# Write the Java client's jar and its POM to dist/
source tools/env/java.sh
source tools/env/notice.sh
rm -rf client/java/target
maven package -Dmaven.test.skip -Dnotice.directory="$RANDEN_NOTICE_DIR"
install -D -m644 client/java/target/randend.jar "dist/randend-$(<VERSION).jar"
install -D -m644 client/java/pom.xml "dist/randend-$(<VERSION).pom"
