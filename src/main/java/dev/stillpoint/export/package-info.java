/** A model's path from raw columns to its prediction, described once and written as SQL or ONNX. */
package dev.stillpoint.export;
