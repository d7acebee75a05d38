# glmnet on the rows that encoded.py prepared: Rscript glmnet.R FOLDER FAMILY RIDGE
suppressMessages(library(glmnet))
given <- commandArgs(trailingOnly = TRUE)
input <- file(file.path(given[1], "train.bin"), "rb")
size <- readBin(input, "integer", 3)
starts <- readBin(input, "integer", size[2] + 1)
places <- readBin(input, "integer", size[3])
rows <- new("dgCMatrix", Dim = size[1:2], p = starts, i = places, x = readBin(input, "double", size[3]))
if (size[3] > 0.5 * prod(size[1:2])) rows <- as.matrix(rows)
labels <- readBin(input, "double", size[1])
weights <- readBin(input, "double", size[1])

# Its manual advises a short path to the wanted penalty over a single fit.
lambda <- as.numeric(given[3]) / sum(weights) * c(100, 10, 1)
fit <- suppressWarnings(
  glmnet(rows, labels, given[2], weights, alpha = 0, lambda = lambda, standardize = FALSE)
)
last <- length(fit$lambda)
writeLines(as.character(c(fit$beta[, last], fit$a0[last])), file.path(given[1], "glmnet.model"))
