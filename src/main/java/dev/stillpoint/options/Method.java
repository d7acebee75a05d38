package dev.stillpoint.options;

/** The optimisers. */
public enum Method {
  /** {@link #SGD} where the options need it; otherwise SVRG or L-BFGS, whichever is faster. */
  AUTO,
  SVRG,
  LBFGS,
  SGD
}
