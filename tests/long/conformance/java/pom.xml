<?xml version="1.0" encoding="UTF-8"?>
<!-- What Relay.java and the format check need beyond the client's libraries. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.randen</groupId>
  <artifactId>randen-conformance</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <modules>
    <module>../../../../client/java</module>
  </modules>

  <dependencies>
    <dependency>
      <groupId>com.google.protobuf</groupId>
      <artifactId>protobuf-java-util</artifactId>
      <version>4.33.5</version>
    </dependency>
    <dependency>
      <groupId>com.google.googlejavaformat</groupId>
      <artifactId>google-java-format</artifactId>
      <version>1.28.0</version>
      <classifier>all-deps</classifier>
    </dependency>
  </dependencies>
</project>
