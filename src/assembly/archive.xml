<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>archive</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <files>
    <file>
      <source>${project.build.directory}/stillpoint.jar</source>
      <outputDirectory>lib</outputDirectory>
    </file>
    <!-- From this the launcher fetches Spark, where SPARK_HOME is not set. -->
    <file>
      <source>pom.xml</source>
      <outputDirectory>lib</outputDirectory>
    </file>
  </files>
  <fileSets>
    <fileSet>
      <directory>submit-scripts</directory>
      <fileMode>0755</fileMode>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}</directory>
      <outputDirectory/>
      <includes>
        <include>conf/**</include>
        <include>docs/**</include>
        <include>examples/**</include>
        <include>README.md</include>
        <include>CHANGELOG.md</include>
      </includes>
    </fileSet>
  </fileSets>
</assembly>
