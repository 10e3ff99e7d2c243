<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.waybill</groupId>
    <artifactId>waybill-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>waybill-simulation</artifactId>
  <description>A seeded simulation of the engine, the store and bridges on faulty disks and links</description>

  <dependencies>
    <dependency>
      <groupId>io.waybill</groupId>
      <artifactId>waybill-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.waybill</groupId>
      <artifactId>waybill-store</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.waybill</groupId>
      <artifactId>waybill-bridge</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.waybill</groupId>
      <artifactId>waybill-bridge</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- The store's warnings about the faults are expected, so no logger is on the class path. -->
          <argLine>-XX:+UseSerialGC -Dslf4j.internal.verbosity=ERROR</argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
