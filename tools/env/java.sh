# shellcheck shell=bash
# Puts the pinned JDK and Maven on the PATH, and defines `maven` and `build_java`.
java_env=$(env_prefix tools/env/java.yml)
export JAVA_HOME=$java_env/lib/jvm
export PATH=$JAVA_HOME/bin:$java_env/bin:$PATH
# Maven's runs are short, so the optimizing compiler would only take their CPU.
export MAVEN_OPTS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC ${MAVEN_OPTS:-}"
# This JDK has authorities of its own, which lack any that the machine adds for a proxy.
for store in /etc/ssl/certs/java/cacerts /etc/pki/java/cacerts; do
  [[ ! -f $store ]] || MAVEN_OPTS="-Djavax.net.ssl.trustStore=$store $MAVEN_OPTS"
done

maven() { mvn --batch-mode --quiet --strict-checksums --file client/java/pom.xml "$@" >&2; }

# Builds the jar, and puts it and its libraries in RANDEN_JAVA_CLASSPATH.
build_java() {
  maven package dependency:build-classpath -Dmaven.test.skip
  RANDEN_JAVA_CLASSPATH=$RANDEN_ROOT/client/java/target/randend.jar:$(<client/java/target/classpath)
  export RANDEN_JAVA_CLASSPATH
}
