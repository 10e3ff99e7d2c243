<?xml version="1.0" encoding="UTF-8"?>
<!-- Writes the archive's copy of the manual to target/manual. The archive has other paths than a checkout, and no source. -->
<project default="manual">
  <target name="manual">
    <delete dir="target/manual"/>
    <copy todir="target/manual" encoding="UTF-8">
      <fileset dir="../.." includes="README.md, CHANGELOG.md, docs/**/*.md"/>
      <filterchain>
        <tokenfilter>
          <filetokenizer/>
          <replaceregex pattern="&lt;!-- checkout -->.*?&lt;!-- /checkout -->" replace="" flags="gs"/>
          <!-- A link to a file that the archive holds elsewhere leads there. -->
          <replaceregex pattern="\(\.\./\.\./apps/distribution/src/archive/" replace="(../../" flags="g"/>
          <replaceregex pattern="\(\.\./\.\./[\w/]+/waybill\.schema\.json" replace="(../../conf/waybill.schema.json" flags="g"/>
          <!-- A link to the source becomes its path. -->
          <replaceregex
              pattern="\[([^\]]+)\]\(\.\./\.\./((CONTRIBUTING\.md|apps|bench|broker|clustering|federation|integration|management|protocols|tests)[^)#]*)[^)]*\)"
              replace="\1 (`\2` in the source code)" flags="g"/>
        </tokenfilter>
      </filterchain>
    </copy>
    <replace file="target/manual/README.md" encoding="UTF-8" token="./waybill" value="bin/waybill"/>
  </target>
</project>
