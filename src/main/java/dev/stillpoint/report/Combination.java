package dev.stillpoint.report;

import dev.stillpoint.optim.SgdSettings;
import dev.stillpoint.stationarity.Guarantee;
import dev.stillpoint.stationarity.Observations;
import dev.stillpoint.stationarity.Plan;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One setting of a study, and what its replicas showed.
 *
 * @param varied the values, by option name, that tell it from the study's other settings
 * @param epsilon the target for the gradient norm; NaN if there is none
 */
public record Combination(
    Map<String, Object> varied,
    SgdSettings settings,
    double epsilon,
    @Nullable Plan plan,
    Guarantee guarantee,
    Observations observations) {}
