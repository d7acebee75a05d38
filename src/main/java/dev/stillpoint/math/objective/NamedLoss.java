package dev.stillpoint.math.objective;

/** All that a model keeps of a user's loss. Scoring needs no more, so it runs none of its code. */
public record NamedLoss(String name, Loss.Target target) implements ScalarLoss {
  @Override
  public double value(double z, double y) {
    throw noFormulas();
  }

  @Override
  public double slope(double z, double y) {
    throw noFormulas();
  }

  @Override
  public double curvature(double z, double y) {
    throw noFormulas();
  }

  private UnsupportedOperationException noFormulas() {
    return new UnsupportedOperationException("A model keeps only the name of " + name);
  }

  @Override
  public String toString() {
    return name;
  }
}
