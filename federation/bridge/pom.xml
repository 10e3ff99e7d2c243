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

  <artifactId>waybill-bridge</artifactId>
  <description>Bridges to other brokers</description>

  <properties>
    <!-- Later modules wait for these tests, so their classes run side by side. -->
    <forkCount>2</forkCount>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.waybill</groupId>
      <artifactId>waybill-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.waybill</groupId>
      <artifactId>waybill-security</artifactId>
    </dependency>
    <dependency>
      <groupId>io.waybill</groupId>
      <artifactId>waybill-config</artifactId>
    </dependency>
    <dependency>
      <groupId>io.waybill</groupId>
      <artifactId>waybill-transport</artifactId>
    </dependency>
    <dependency>
      <groupId>io.waybill</groupId>
      <artifactId>waybill-openwire</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>io.waybill</groupId>
      <artifactId>waybill-body</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Warnings about broken links are expected, so no logger is on the class path. -->
          <systemPropertyVariables>
            <slf4j.internal.verbosity>ERROR</slf4j.internal.verbosity>
          </systemPropertyVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <!-- The simulation joins its brokers with the network in memory. -->
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
