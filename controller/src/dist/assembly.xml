<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>distribution</id>
  <formats>
    <format>dir</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>

  <files>
    <file>
      <source>src/dist/bin/roundtrip</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${project.build.directory}/${project.build.finalName}.jar</source>
      <outputDirectory>lib</outputDirectory>
      <destName>roundtrip.jar</destName>
    </file>
    <file>
      <source>${tools.home}/bin/helm</source>
      <outputDirectory>libexec</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${tools.home}/bin/kustomize</source>
      <outputDirectory>libexec</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${tools.home}/bin/sops</source>
      <outputDirectory>libexec</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
  </files>

  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
    </dependencySet>
  </dependencySets>

  <fileSets>
    <!-- conda-forge's JDK has no jmods, so jlink cannot cut it down. Its cacerts is the JDK's own, not the machine's. -->
    <fileSet>
      <directory>${java.home}</directory>
      <outputDirectory>libexec/java</outputDirectory>
      <includes>
        <include>conf/**</include>
        <include>legal/**</include>
        <include>lib/**</include>
        <include>release</include>
      </includes>
      <excludes>
        <exclude>lib/src.zip</exclude>
        <exclude>lib/ct.sym</exclude>
        <exclude>lib/fonts/**</exclude>
        <exclude>lib/jspawnhelper</exclude>
        <exclude>lib/server/classes.jsa</exclude>
        <exclude>lib/server/classes_nocoops.jsa</exclude>
      </excludes>
    </fileSet>
    <fileSet>
      <directory>${java.home}</directory>
      <outputDirectory>libexec/java</outputDirectory>
      <fileMode>0755</fileMode>
      <includes>
        <include>bin/java</include>
        <include>lib/jspawnhelper</include>
      </includes>
    </fileSet>
    <!-- The RPATH of bin/java reaches its lib/, so these need no LD_LIBRARY_PATH. -->
    <fileSet>
      <directory>${tools.home}/lib</directory>
      <outputDirectory>libexec/java/lib</outputDirectory>
      <includes>
        <include>libstdc++.so.6*</include>
        <include>libgcc_s.so.1*</include>
        <include>libz.so.1*</include>
      </includes>
    </fileSet>
  </fileSets>
</assembly>
