# Times cv.glmnet on two cores, for TuneBenchmark. Arguments: the rows as it wrote them, alpha, the
# threshold, and the lambdas. Prints a line when it begins, and then the seconds and the objective on
# all rows at each lambda.
suppressMessages({ library(glmnet); library(doParallel) })
args <- commandArgs(trailingOnly = TRUE)
alpha <- as.numeric(args[2])
lambda <- as.numeric(args[-(1:3)])

input <- file(args[1], "rb")
take <- function(type, count) readBin(input, type, count, endian = "big")
size <- take("integer", 3)
y <- take("double", size[1])
x <- t(sparseMatrix(p = take("integer", size[1] + 1), i = take("integer", size[3]) + 1,
                    x = take("double", size[3]), dims = size[2:1]))
if (size[3] > 0.5 * size[1] * size[2]) x <- as.matrix(x)

registerDoParallel(2)
set.seed(1)
cat("ready\n")
flush(stdout())
seconds <- system.time(
  fit <- cv.glmnet(x, y > 0, family = "binomial", alpha = alpha, lambda = lambda, nfolds = 5,
                   standardize = FALSE, control = list(thresh = as.numeric(args[3])),
                   parallel = TRUE)$glmnet.fit
)[["elapsed"]]

loss <- colMeans(log1p(exp(-y * predict(fit, x))))
penalty <- fit$lambda * (alpha * colSums(abs(fit$beta)) + (1 - alpha) / 2 * colSums(fit$beta^2))
cat(sprintf("%.17g", c(seconds, loss + penalty)), sep = "\n")
