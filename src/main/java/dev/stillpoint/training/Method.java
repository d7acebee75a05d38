package dev.stillpoint.training;

/** The optimisers. */
public enum Method {
  SVRG,
  SGD
}
