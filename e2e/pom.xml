<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.roundtrip</groupId>
    <artifactId>roundtrip</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>roundtrip-e2e</artifactId>
  <description>The local control plane and Git server, the demo and the user-story tests.</description>

  <dependencies>
    <dependency>
      <groupId>dev.roundtrip</groupId>
      <artifactId>roundtrip-controller</artifactId>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId>
      <artifactId>testcontainers</artifactId>
      <version>2.0.5</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.seleniumhq.selenium</groupId>
      <artifactId>selenium-firefox-driver</artifactId>
      <version>4.53.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Builds the start-up cache, so that the stories test the distribution as it is shipped. It also starts twice as fast. -->
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.5.1</version>
        <executions>
          <execution>
            <phase>pre-integration-test</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <skip>${quick}</skip>
              <executable>${java.home}/bin/java</executable>
              <arguments>
                <argument>-XX:+UseSerialGC</argument>
                <argument>-XX:TieredStopAtLevel=1</argument>
                <argument>-Droundtrip.home=${project.basedir}/../controller/target/roundtrip</argument>
                <argument>-classpath</argument>
                <classpath/>
                <argument>dev.roundtrip.e2e.demo.Training</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <version>3.6.1</version>
        <executions>
          <execution>
            <id>shared</id>
            <goals>
              <goal>integration-test</goal>
            </goals>
            <configuration>
              <excludedGroups>solo</excludedGroups>
              <forkCount>1</forkCount>
            </configuration>
          </execution>
          <!-- A solo story needs a cluster to itself. It cannot keep two cores busy, so two JVMs run them, each with its own cluster. -->
          <execution>
            <id>solo</id>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
            <configuration>
              <groups>solo</groups>
              <forkCount>2</forkCount>
              <reportNameSuffix>solo</reportNameSuffix>
              <systemPropertyVariables>
                <roundtrip.sandbox>solo-${surefire.forkNumber}-sandbox</roundtrip.sandbox>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
        <configuration>
          <!-- The JDK reads the proxy setting once, and the harness makes an HTTP client before Roundtrip's classes can set it. -->
          <argLine>-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xmx1g --enable-native-access=ALL-UNNAMED -Djdk.http.auth.tunneling.disabledSchemes=</argLine>
          <systemPropertyVariables>
            <roundtrip.home>${project.basedir}/../controller/target/roundtrip</roundtrip.home>
          </systemPropertyVariables>
          <environmentVariables>
            <!-- Makes the control plane and kubectl collect garbage less often, which saves processor time. -->
            <GOGC>400</GOGC>
            <GOMEMLIMIT>1GiB</GOMEMLIMIT>
            <!-- Without each of these, Testcontainers pulls an image of its own, and retries for minutes where it cannot. -->
            <TESTCONTAINERS_CHECKS_DISABLE>true</TESTCONTAINERS_CHECKS_DISABLE>
            <TESTCONTAINERS_HOST_OVERRIDE>127.0.0.1</TESTCONTAINERS_HOST_OVERRIDE>
            <TESTCONTAINERS_RYUK_DISABLED>true</TESTCONTAINERS_RYUK_DISABLED>
          </environmentVariables>
          <properties>
            <!-- Classes run concurrently. Within a class, only stories do. -->
            <configurationParameters>
              junit.jupiter.execution.parallel.enabled = true
              junit.jupiter.execution.parallel.mode.classes.default = concurrent
              junit.jupiter.execution.parallel.config.strategy = fixed
              junit.jupiter.execution.parallel.config.fixed.parallelism = 5
              junit.jupiter.execution.parallel.config.fixed.max-pool-size = 5
              junit.jupiter.testclass.order.default = org.junit.jupiter.api.ClassOrderer$OrderAnnotation
            </configurationParameters>
          </properties>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
