package dev.stillpoint.training;

import dev.stillpoint.Setting;
import dev.stillpoint.solver.sgd.SgdSettings;
import dev.stillpoint.stationarity.Constants;
import dev.stillpoint.stationarity.Guarantee;
import dev.stillpoint.stationarity.Observations;
import dev.stillpoint.stationarity.Plan;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One setting of a study, and what its replicas showed.
 *
 * @param varied the values that tell it from the study's other settings
 * @param epsilon the target for the gradient norm; NaN if there is none
 * @param mapped whether the norm that is measured is that of the gradient mapping
 * @param constants null if the problem has none; the step size has no say in that
 */
public record Combination(
    Map<Setting, Object> varied,
    SgdSettings settings,
    double epsilon,
    boolean mapped,
    @Nullable Constants constants,
    @Nullable Plan plan,
    Guarantee guarantee,
    Observations observations) {}
