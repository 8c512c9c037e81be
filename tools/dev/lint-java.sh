# shellcheck shell=bash
# Run Checkstyle on the Java client, its benchmark and the shop
source tools/env/java.sh
# A quiet Maven would not list the faults.
mvn --batch-mode --strict-checksums --file client/java/pom.xml checkstyle:check | sed '/^\[INFO\]/d'
