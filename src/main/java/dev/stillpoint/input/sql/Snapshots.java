package dev.stillpoint.input.sql;

import dev.stillpoint.input.Format;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.jspecify.annotations.Nullable;

/** The versions of Delta and Iceberg tables, as both take them in the option versionAsOf. */
final class Snapshots {
  private static final Pattern CHOICE =
      Pattern.compile("(?i)versionAsOf|timestampAsOf|.*snapshot-id|as-of-timestamp|branch|tag");

  private Snapshots() {}

  /** What the user's own options choose, if anything. */
  static @Nullable String chosenIn(Map<String, String> options) {
    return options.entrySet().stream()
        .filter(option -> CHOICE.matcher(option.getKey()).matches())
        .map(
            option ->
                option.getKey().equalsIgnoreCase("versionAsOf")
                    ? option.getValue()
                    : option.toString())
        .findFirst()
        .orElse(null);
  }

  /** The latest of the table that was loaded from a place; null if it is of another kind. */
  static @Nullable String latest(Dataset<Row> frame, Format format, String place) {
    LogicalPlan plan = frame.queryExecution().analyzed();
    while (plan instanceof SubqueryAlias alias) {
      plan = alias.child();
    }
    if (plan instanceof DataSourceV2Relation relation) {
      String id = relation.table().properties().get("current-snapshot-id");
      return "none".equals(id) ? null : id;
    } else if (plan instanceof LogicalRelation relation
        && relation.relation() instanceof HadoopFsRelation files
        && files.location().getClass().getName().contains(".delta.")) {
      String table =
          format.equals(Format.TABLE) ? place : "delta.`" + place.replace("`", "``") + "`";
      Row last = frame.sparkSession().sql("DESCRIBE HISTORY " + table + " LIMIT 1").first();
      return last.get(last.fieldIndex("version")).toString();
    }
    return null;
  }
}
