# Writes rows.csv, and what cv.glmnet finds on them: curve.csv and coefficients.csv.
# Run it in this folder. The stored files are from glmnet 5.0.
suppressMessages(library(glmnet))
set.seed(14)
n <- 240
x <- matrix(rnorm(n * 8), n) %*% chol(0.6^abs(outer(1:8, 1:8, "-")))
x <- round(sweep(x, 2, c(1, 2, 0.5, 1, 3, 1, 1, 1), "*") + 1, 2)
colnames(x) <- paste0("x", 1:8)
y <- rbinom(n, 1, plogis(x %*% c(1, -0.5, 0, 0, 0.2, 0, 0, 0) - 1))
w <- sample(1:3, n, replace = TRUE)
fold <- sample(rep(1:5, length.out = n))
write.csv(data.frame(x, y, w, fold), "rows.csv", row.names = FALSE, quote = FALSE)

curve <- coefficients <- NULL
for (alpha in c(0, 0.5, 1)) {
  cv <- cv.glmnet(x, y, weights = w, family = "binomial", alpha = alpha, foldid = fold,
                  lambda = c(0.3, 0.1, 0.03, 0.01, 0.003, 0.001), standardize = FALSE, control = list(thresh = 1e-18))
  # Its deviance is twice the log loss.
  curve <- rbind(curve, data.frame(l1_ratio = alpha, lambda = cv$lambda, mean = cv$cvm / 2,
                                   standard_error = cv$cvsd / 2, nonzeros = cv$nzero))
  for (select in c("best", "one-se")) {
    lambda <- if (select == "best") cv$lambda.min else cv$lambda.1se
    coefficients <- rbind(coefficients, data.frame(l1_ratio = alpha, select, lambda,
                                                   value = coef(cv, s = lambda)[c(2:9, 1)]))
  }
}
write.csv(curve, "curve.csv", row.names = FALSE, quote = FALSE)
write.csv(coefficients, "coefficients.csv", row.names = FALSE, quote = FALSE)
