# The 17 classifiers of Meyer, Leisch and Hornik (2003), as an example of methods in R.
#
#   sumsep data export liver --splits 2 -o splits
#   Rscript meyer.R splits
#   sumsep import splits/predictions
#   sumsep run liver --splits 2 --model r-svm --model r-fda.mars --model svm
#
# It takes one or more folders of splits with two classes, and writes one file for each method and
# split. Files that exist are kept, so an interrupted run resumes; delete those of a method that
# you change. The grids are ours, not Meyer's.

PACKAGES <- c("class", "e1071", "gbm", "ipred", "MASS", "mda", "nnet", "randomForest", "rpart")
suppressMessages(library(mda))  # It finds its own helpers only when attached.

# `fit(x, y, ...)` gets a standardised matrix, a factor and one value from each axis of `grid`. It
# returns a function that predicts labels, which gets one value from each axis of `stages`: those
# parameters need no new fit. Ties go to the first candidate.
method <- function(fit, grid = list(), stages = list()) {
  list(fit = fit, grid = combinations(grid), stages = combinations(stages))
}

combinations <- function(axes) {
  if (length(axes) == 0) list(list()) else .mapply(list, expand.grid(axes), NULL)
}

# For the models that were fitted through a formula.
on_frames <- function(model) {
  force(model)
  function(x) predict(model, data.frame(x))
}

bagging <- function(x, y, comb = NULL) {
  # Surrogate and competing splits cost time, and change nothing without missing values.
  control <- rpart::rpart.control(minsplit = 2, cp = 0, xval = 0, maxcompete = 0, maxsurrogate = 0)
  on_frames(ipred::ipredbagg(y, data.frame(x), nbagg = 25, control = control, comb = comb))
}

with_bruto <- function(discriminant, x, y) {
  # Its smoothing splines can loop for ever on such a column.
  if (any(apply(x, 2, function(column) length(unique(column))) < 4)) {
    stop("bruto needs four distinct values in every column")
  }
  on_frames(discriminant(y ~ ., data.frame(x, y), method = bruto))
}

METHODS <- list(
  svm = method(
    function(x, y, cost, gamma) {
      model <- e1071::svm(x, y, cost = cost, gamma = gamma / ncol(x), scale = FALSE,
                          fitted = FALSE, na.action = identity)
      function(x) predict(model, x, na.action = identity)
    },
    grid = list(cost = c(0.25, 1, 8, 64, 512), gamma = 4^(-2:2))
  ),
  rpart = method(
    function(x, y, minbucket) {
      model <- rpart::rpart(y ~ ., data.frame(x, y), minbucket = minbucket, cp = 0, xval = 0,
                            maxcompete = 0, maxsurrogate = 0)
      function(x, cp) predict(rpart::prune(model, cp), data.frame(x), type = "class")
    },
    grid = list(minbucket = c(7, 1)),
    stages = list(cp = c(0.03, 0.01, 0))
  ),
  lda = method(function(x, y) {
    model <- MASS::lda(x, y)
    function(x) predict(model, x)$class
  }),
  qda = method(function(x, y) {
    model <- MASS::qda(x, y)
    function(x) predict(model, x)$class
  }),
  nnet = method(
    function(x, y, size, decay) {
      model <- nnet::nnet(x, y == levels(y)[2], size = size, decay = decay, entropy = TRUE,
                          maxit = 100, trace = FALSE)
      function(x) levels(y)[1 + (predict(model, x) > 0.5)]
    },
    grid = list(size = c(2, 8), decay = c(1, 0.1, 0.01))
  ),
  glm = method(function(x, y) {
    model <- glm(y ~ ., binomial, data.frame(x, y))
    function(x) levels(y)[1 + (predict(model, data.frame(x)) > 0)]
  }),
  multinom = method(function(x, y) {
    on_frames(nnet::multinom(y ~ ., data.frame(x, y), trace = FALSE))
  }),
  knn = method(
    function(x, y, k) function(new) class::knn(x, new, y, k),
    grid = list(k = c(1, 3, 5, 9, 15, 25))
  ),
  lvq = method(
    function(x, y, size) {
      codebook <- class::olvq1(x, y, class::lvqinit(x, y, size))
      function(x) class::lvqtest(codebook, x)
    },
    grid = list(size = c(2, 4, 8, 16, 32, 64))
  ),
  fda.mars = method(
    function(x, y, degree) on_frames(fda(y ~ ., data.frame(x, y), method = mars, degree = degree)),
    grid = list(degree = 1:2)
  ),
  fda.bruto = method(function(x, y) with_bruto(fda, x, y)),
  mda.mars = method(function(x, y) on_frames(mda(y ~ ., data.frame(x, y), method = mars))),
  mda.bruto = method(function(x, y) with_bruto(mda, x, y)),
  bagging = method(bagging),
  dbagging = method(function(x, y) {
    discriminant <- list(
      model = function(formula, data) MASS::lda(data[names(data) != "y"], data$y),
      predict = function(object, newdata) predict(object, newdata[rownames(object$scaling)])$x
    )
    bagging(x, y, comb = list(discriminant))
  }),
  randomForest = method(
    function(x, y, mtry) {
      mtry <- min(ncol(x), max(1, round(mtry * sqrt(ncol(x)))))
      model <- randomForest::randomForest(x, y, mtry = mtry, ntree = 200)
      function(x) predict(model, x)
    },
    grid = list(mtry = c(1, 0.5))
  ),
  mart = method(
    function(x, y, splits) {
      model <- gbm::gbm.fit(x, as.integer(y) - 1, n.trees = 200, interaction.depth = splits,
                            shrinkage = 0.1, n.minobsinnode = 5, keep.data = FALSE, verbose = FALSE)
      function(x, trees) levels(y)[1 + (predict(model, data.frame(x), trees) > 0)]
    },
    grid = list(splits = c(1, 4)),
    stages = list(trees = c(25, 50, 100, 200))
  )
)

# Drops the columns that are constant in `x`, and standardises the others by `x` alone.
train <- function(method, x, y, params) {
  spread <- apply(x, 2, sd)
  used <- spread > 0
  standardise <- function(rows) t((t(rows[, used]) - colMeans(x)[used]) / spread[used])
  classify <- do.call(method$fit, c(list(quote(standardise(x)), quote(y)), params))
  function(rows, stage) as.character(do.call(classify, c(list(quote(standardise(rows))), stage)))
}

# Fits each candidate without the rows `held`, and returns the one with the fewest errors on them.
select <- function(method, x, y, held) {
  best <- list(params = method$grid[[1]], stage = method$stages[[1]], errors = Inf)
  if (length(method$grid) * length(method$stages) == 1) {
    return(best)
  }
  for (params in method$grid) {
    classify <- try(train(method, x[!held, ], y[!held], params), silent = TRUE)
    if (inherits(classify, "try-error")) next
    for (stage in method$stages) {
      errors <- sum(classify(x[held, ], stage) != y[held])
      if (isTRUE(errors < best$errors)) {
        best <- list(params = params, stage = stage, errors = errors)
      }
    }
  }
  best
}

# One method's predictions for the test rows. mda fails from an occasional random start, so a method
# gets three attempts. Then its predictions are NA, as qda's are on a singular covariance.
run_method <- function(method, training, test, seed) {
  set.seed(seed)
  y <- training$y
  held <- ave(runif(length(y)), y, FUN = function(u) rank(u) <= round(length(u) / 3)) == 1
  for (attempt in 1:3) {
    prediction <- try(silent = TRUE, suppressWarnings({
      best <- select(method, training$x, y, held)
      train(method, training$x, y, best$params)(test$x, best$stage)
    }))
    if (!inherits(prediction, "try-error")) {
      return(prediction)
    }
  }
  message("  ", conditionMessage(attr(prediction, "condition")))
  rep(NA, nrow(test$x))
}

# The class is the last column. It is read as text, so that a label such as 01 or NA stays as it is.
read_part <- function(folder, split, part) {
  file <- file.path(folder, sprintf("split-%03d-%s.csv", split, part))
  cells <- read.csv(file, colClasses = "character", na.strings = NULL, encoding = "UTF-8")
  labels <- cells[[ncol(cells)]]
  list(x = sapply(cells[-ncol(cells)], as.numeric),
       y = factor(labels, sort(unique(labels), method = "radix")))
}

run_split <- function(folder, split) {
  files <- file.path(folder, "predictions", sprintf("%s-%03d.csv", names(METHODS), split))
  if (all(file.exists(files))) {
    return()
  }
  message(folder, ", split ", split)
  training <- read_part(folder, split, "train")
  test <- read_part(folder, split, "test")
  for (i in which(!file.exists(files))) {
    time <- system.time(prediction <- run_method(METHODS[[i]], training, test, split), FALSE)
    result <- data.frame(method = paste0("r-", names(METHODS)[i]), split,
                         row = seq_along(prediction), prediction, seconds = round(time[[1]], 3))
    # Renamed when complete, so that an interruption leaves no half-written file.
    write.csv(result, paste0(files[i], ".part"))
    file.rename(paste0(files[i], ".part"), files[i])
  }
}

invisible(lapply(PACKAGES, loadNamespace))
versions <- c(R = format(getRversion()), sapply(PACKAGES, packageDescription, fields = "Version"))
for (folder in commandArgs(trailingOnly = TRUE)) {
  tests <- list.files(folder, "^split-[0-9]+-test[.]csv$")
  if (length(tests) == 0) stop(folder, " has no splits. Run `sumsep data export --splits` first.")
  dir.create(file.path(folder, "predictions"), showWarnings = FALSE)
  writeLines(paste(names(versions), versions), file.path(folder, "predictions", "versions.txt"))
  for (split in seq_along(tests) - 1) run_split(folder, split)
}
