# Generated from Setting and StageParam by: mvn test -Dtest=GeneratedFilesTest -Dregenerate
# ruff: noqa: E501
# fmt: off
"""The parameters of Java's stages."""

from pyspark.ml.linalg import Matrix, Vector
from pyspark.ml.param import TypeConverters
from pyspark.ml.param.shared import HasWeightCol

from stillpoint.parameter import Parameter, Parameters, accessors


class OfAll(Parameters, HasWeightCol):
    regParam: Parameter[float] = Parameter(TypeConverters.toFloat, "The strength of the penalty. With named columns, a fit learns one for each unless it is set. It is a number from 0 up.", 0.0)
    getRegParam, setRegParam = accessors(regParam)

    elasticNetParam: Parameter[float] = Parameter(TypeConverters.toFloat, "The share of L1 in the penalty; the rest is L2. It is a number from 0 to 1.", 0.0)
    getElasticNetParam, setElasticNetParam = accessors(elasticNetParam)

    fitIntercept: Parameter[bool] = Parameter(TypeConverters.toBoolean, "Whether to fit an intercept.", True)
    getFitIntercept, setFitIntercept = accessors(fitIntercept)

    standardization: Parameter[bool] = Parameter(TypeConverters.toBoolean, "Whether the penalty is on unit-variance features. With named columns, only if it is set.", True)
    getStandardization, setStandardization = accessors(standardization)

    weightCol: Parameter[str] = Parameter(TypeConverters.toString, "The column of row weights; unset or empty for none.", None)
    getWeightCol, setWeightCol = accessors(weightCol)

    maxIter: Parameter[int] = Parameter(TypeConverters.toInt, "The budget in epochs, unless steps is set. It is a whole number from 0.", 100)
    getMaxIter, setMaxIter = accessors(maxIter)

    tol: Parameter[float] = Parameter(TypeConverters.toFloat, "The relative gap to the optimum at which to stop. It is a number from 0 up.", 1.0E-6)
    getTol, setTol = accessors(tol)

    aggregationDepth: Parameter[int] = Parameter(TypeConverters.toInt, "Accepted as in MLlib, and without effect. It is a whole number from 2.", 2)
    getAggregationDepth, setAggregationDepth = accessors(aggregationDepth)

    maxBlockSizeInMB: Parameter[float] = Parameter(TypeConverters.toFloat, "Accepted as in MLlib, and without effect. It is a number from 0 up.", 0.0)
    getMaxBlockSizeInMB, setMaxBlockSizeInMB = accessors(maxBlockSizeInMB)

    handleInvalid: Parameter[str] = Parameter(TypeConverters.toString, "What transform does with an unseen value or a bad cell. It is \"auto\" or \"error\" or \"skip\" or \"keep\".", "auto")
    getHandleInvalid, setHandleInvalid = accessors(handleInvalid)

    loss: Parameter[str] = Parameter(TypeConverters.toString, "For a classifier logistic, softmax, hinge or squared-hinge; for a regressor squaredError or huber:WIDTH; or the name of a class of your own.", None)
    getLoss, setLoss = accessors(loss)

    standardErrors: Parameter[str] = Parameter(TypeConverters.toString, "\"model\", \"robust\", \"cluster:COLUMN\" or \"none\".", None)
    getStandardErrors, setStandardErrors = accessors(standardErrors)

    batchSize: Parameter[int] = Parameter(TypeConverters.toInt, "The rows in a step; 0 for all, which is gradient descent. It is a whole number from 0.", None)
    getBatchSize, setBatchSize = accessors(batchSize)

    learnPenalty: Parameter[bool] = Parameter(TypeConverters.toBoolean, "Whether to learn a strength for each column, in place of regParam. The classifier and the regressor do so by default with named columns.", None)
    getLearnPenalty, setLearnPenalty = accessors(learnPenalty)

    reasonsCol: Parameter[str] = Parameter(TypeConverters.toString, "The column for each row's largest contributions to its score; unset or empty for none.", None)
    getReasonsCol, setReasonsCol = accessors(reasonsCol)

    numReasons: Parameter[int] = Parameter(TypeConverters.toInt, "The most contributions in reasonsCol. It is a whole number from 1.", 3)
    getNumReasons, setNumReasons = accessors(numReasons)

    validationFraction: Parameter[float] = Parameter(TypeConverters.toFloat, "The share of the rows to hold out and measure. It is a number above 0 and below 1.", None)
    getValidationFraction, setValidationFraction = accessors(validationFraction)

    seed: Parameter[int] = Parameter(TypeConverters.toInt, "Fixes every random draw.", 0)
    getSeed, setSeed = accessors(seed)

    checkpointDir: Parameter[str] = Parameter(TypeConverters.toString, "A folder for checkpoints and results, from which the same fit resumes.", None)
    getCheckpointDir, setCheckpointDir = accessors(checkpointDir)

    checkpointSeconds: Parameter[float] = Parameter(TypeConverters.toFloat, "The time between checkpoints. It is a number from 0 up.", None)
    getCheckpointSeconds, setCheckpointSeconds = accessors(checkpointSeconds)

    overwrite: Parameter[bool] = Parameter(TypeConverters.toBoolean, "Whether a fit may replace a different one in checkpointDir.", None)
    getOverwrite, setOverwrite = accessors(overwrite)

    offsetCol: Parameter[str] = Parameter(TypeConverters.toString, "A column that is added to the margin, in training and in scoring.", None)
    getOffsetCol, setOffsetCol = accessors(offsetCol)

    classWeight: Parameter[str] = Parameter(TypeConverters.toString, "\"balanced\" gives every class the same total weight, and \"none\" leaves the weights as they are. Default: \"none\".", None)
    getClassWeight, setClassWeight = accessors(classWeight)

    references: Parameter[list[str]] = Parameter(TypeConverters.toListString, "COLUMN=VALUE: Without a penalty, the value that gets no coefficient. For bins, give a number in the range. Default: the value of most weight, or of most exposure.", None)
    getReferences, setReferences = accessors(references)

    strengths: Parameter[list[str]] = Parameter(TypeConverters.toListString, "COLUMN=S: Set a column's penalty, as a summary lists it, in place of learning it. Give one for each column.", None)
    getStrengths, setStrengths = accessors(strengths)

    penaltyScale: Parameter[str] = Parameter(TypeConverters.toString, "Which features the penalty takes in standard deviations: \"none\", \"numbers\" or \"all\". Default: numbers where the penalty is learnt or a search makes its own grid, and else none.", None)
    getPenaltyScale, setPenaltyScale = accessors(penaltyScale)

    nonconvex: Parameter[float] = Parameter(TypeConverters.toFloat, "LAMBDA: Add LAMBDA sum x^2/(1 + x^2). It is a number from 0 up.", None)
    getNonconvex, setNonconvex = accessors(nonconvex)

    project: Parameter[str] = Parameter(TypeConverters.toString, "Keep the weights in \"l2-ball:R\", \"l1-ball:R\", \"box:LOW:HIGH\" or \"simplex:R\".", None)
    getProject, setProject = accessors(project)

    bounds: Parameter[list[str]] = Parameter(TypeConverters.toListString, "FEATURE=LOW:HIGH: Keep a coefficient, or all of a text column's, within limits. LOW or HIGH may be empty.", None)
    getBounds, setBounds = accessors(bounds)

    prior: Parameter[str] = Parameter(TypeConverters.toString, "Pull each coefficient towards an earlier run's model, as strongly as its data held it.", None)
    getPrior, setPrior = accessors(prior)

    forget: Parameter[float] = Parameter(TypeConverters.toFloat, "Weaken the pull of prior by this share, from 0 to 1. Default: 0. It is a number from 0 to 1.", None)
    getForget, setForget = accessors(forget)

    hidden: Parameter[list[int]] = Parameter(TypeConverters.toListInt, "The widths of the hidden layers, such as 32 or 32,16. Default: none, a linear model.", None)
    getHidden, setHidden = accessors(hidden)

    activation: Parameter[str] = Parameter(TypeConverters.toString, "\"tanh\", \"softplus\", \"relu\" or \"identity\". Default: \"tanh\".", None)
    getActivation, setActivation = accessors(activation)

    rescale: Parameter[bool] = Parameter(TypeConverters.toBoolean, "Take the steps as if features and labels had size 1; the objective stays the same. Default: on where they are far from it, unless stepSize or init is about the weights as given.", None)
    getRescale, setRescale = accessors(rescale)

    method: Parameter[str] = Parameter(TypeConverters.toString, "\"svrg\", \"lbfgs\", \"sgd\", \"adam\", \"adagrad\" or \"auto\", which takes sgd if the objective is not convex or an option of sgd is given, and else lbfgs or, in some cases, svrg. Default: \"auto\".", None)
    getMethod, setMethod = accessors(method)

    init: Parameter[str] = Parameter(TypeConverters.toString, "Where to start: \"zero\", \"normal:SIGMA\", \"constant:V\", or the folder of an earlier run or model. Default: zero for a linear model, random for a network.", None)
    getInit, setInit = accessors(init)

    stepSize: Parameter[float] = Parameter(TypeConverters.toFloat, "The step size. Default: from the data's constants. It is a number above 0.", None)
    getStepSize, setStepSize = accessors(stepSize)

    momentum: Parameter[float] = Parameter(TypeConverters.toFloat, "B: Step along v, which each batch's gradient g changes to B v + g. Default: 0. It is a number from 0 to below 1.", None)
    getMomentum, setMomentum = accessors(momentum)

    nesterov: Parameter[bool] = Parameter(TypeConverters.toBoolean, "Nesterov's form of momentum, by default with B = 0.9.", None)
    getNesterov, setNesterov = accessors(nesterov)

    stepRule: Parameter[str] = Parameter(TypeConverters.toString, "A step rule of your own, by the name of its class.", None)
    getStepRule, setStepRule = accessors(stepRule)

    clip: Parameter[float] = Parameter(TypeConverters.toFloat, "C: Scale a batch's gradient down to the length C if it is longer. It is a number above 0.", None)
    getClip, setClip = accessors(clip)

    localSteps: Parameter[int] = Parameter(TypeConverters.toInt, "H: In each step, every partition takes H steps on its own rows, and their results are averaged. Default: 1. It is a whole number from 1 to 1000000.", None)
    getLocalSteps, setLocalSteps = accessors(localSteps)

    schedule: Parameter[str] = Parameter(TypeConverters.toString, "How the step size changes: \"constant\", \"linear\", \"inverse-sqrt\", \"inverse-time\", \"slow-inverse-time\", \"pl\", or \"backtracking\" with batchSize=0. Default: constant, but linear for a network or adam with no stepSize.", None)
    getSchedule, setSchedule = accessors(schedule)

    sampling: Parameter[str] = Parameter(TypeConverters.toString, "How batches are drawn: \"with-replacement\", \"without-replacement\", \"bernoulli\", \"importance\", or \"reshuffle\" for a new order in each epoch. Default: \"with-replacement\".", None)
    getSampling, setSampling = accessors(sampling)

    compress: Parameter[str] = Parameter(TypeConverters.toString, "Each partition sends K random entries of its gradient (\"rand-k:K\"), or all, rounded at random to S levels (\"dither:S\"). Default: none.", None)
    getCompress, setCompress = accessors(compress)

    iterate: Parameter[str] = Parameter(TypeConverters.toString, "Which point to return: \"last\", \"average\", \"tail-average\", \"weighted-average\", \"best\" or \"best-validation\". Default: best-validation with patience; tail-average for a convex objective with noisy steps; else last.", None)
    getIterate, setIterate = accessors(iterate)

    targetEpsilon: Parameter[float] = Parameter(TypeConverters.toFloat, "E: The target for min E|grad f|. KR23's plan for it sets the step size and the steps, unless those are given. It is a number above 0.", None)
    getTargetEpsilon, setTargetEpsilon = accessors(targetEpsilon)

    lowerBound: Parameter[float] = Parameter(TypeConverters.toFloat, "Your own lower bound on the objective f, which tightens KR23's bound. It is taken on trust. Default: 0. It is a number from 0 up.", None)
    getLowerBound, setLowerBound = accessors(lowerBound)

    plConstant: Parameter[float] = Parameter(TypeConverters.toFloat, "M: Your own M in the PL condition |grad f|^2 >= 2 M (f - f*), taken on trust. Default: from regParam, with fitIntercept=False. It is a number above 0.", None)
    getPlConstant, setPlConstant = accessors(plConstant)

    steps: Parameter[int] = Parameter(TypeConverters.toInt, "The budget in steps. It is a whole number from 0.", None)
    getSteps, setSteps = accessors(steps)

    tolerance: Parameter[float] = Parameter(TypeConverters.toFloat, "T: Stop when the exact gradient norm (or gradient mapping) is at most T. It is a number above 0.", None)
    getTolerance, setTolerance = accessors(tolerance)

    gap: Parameter[float] = Parameter(TypeConverters.toFloat, "G: Stop when the objective f is near its minimum f*: the bound on (f - f*)/f is at most G. Default: 1e-6, or 1e-3 for hinge; none for sgd, or with a budget or tolerance. It is a number above 0.", None)
    getGap, setGap = accessors(gap)

    patience: Parameter[int] = Parameter(TypeConverters.toInt, "N: Stop after N measurements without a lower validation loss. It is a whole number from 1.", None)
    getPatience, setPatience = accessors(patience)

    measureEvery: Parameter[int] = Parameter(TypeConverters.toInt, "Steps between sgd's exact measurements of the objective and its gradient. Default: spaced by the work done. It is a whole number from 1.", None)
    getMeasureEvery, setMeasureEvery = accessors(measureEvery)

    weightKind: Parameter[str] = Parameter(TypeConverters.toString, "\"frequency\": a weight counts observations. \"variance\": a row is one observation, more precise the heavier it is. Default: frequency if all weights are whole numbers.", None)
    getWeightKind, setWeightKind = accessors(weightKind)

    curvature: Parameter[bool] = Parameter(TypeConverters.toBoolean, "Estimate the Hessian's extreme eigenvalues at each measurement, and say whether the end is a minimum or a saddle.", None)
    getCurvature, setCurvature = accessors(curvature)

    numPartitions: Parameter[int] = Parameter(TypeConverters.toInt, "How many partitions the rows are cached in. The same number gives the same bits. Default: about one for each task slot. It is a whole number from 1 to 100000.", None)
    getNumPartitions, setNumPartitions = accessors(numPartitions)

    engine: Parameter[str] = Parameter(TypeConverters.toString, "\"resident\" keeps tasks running between rounds, \"jobs\" starts a Spark job for each round, and \"auto\" is resident where possible. The result is the same. Default: \"auto\".", None)
    getEngine, setEngine = accessors(engine)


class OfColumns(Parameters):
    validationPath: Parameter[str] = Parameter(TypeConverters.toString, "Files of rows on which to measure the model, with the same columns.", None)
    getValidationPath, setValidationPath = accessors(validationPath)

    labelMap: Parameter[list[str]] = Parameter(TypeConverters.toListString, "FROM=TO: Read the label FROM as TO.", None)
    getLabelMap, setLabelMap = accessors(labelMap)

    featuresCols: Parameter[list[str]] = Parameter(TypeConverters.toListString, "The only columns to use. Default: all but the label, weight and row ids.", None)
    getFeaturesCols, setFeaturesCols = accessors(featuresCols)

    excludeCols: Parameter[list[str]] = Parameter(TypeConverters.toListString, "Columns to leave out.", None)
    getExcludeCols, setExcludeCols = accessors(excludeCols)

    categoricalCols: Parameter[list[str]] = Parameter(TypeConverters.toListString, "Columns of codes: each number, or each exact spelling, gets a feature.", None)
    getCategoricalCols, setCategoricalCols = accessors(categoricalCols)

    textCols: Parameter[list[str]] = Parameter(TypeConverters.toListString, "Columns of prose: each word gets a feature, which is 1 where a cell holds it. Default: the columns of sentences.", None)
    getTextCols, setTextCols = accessors(textCols)

    ngrams: Parameter[int] = Parameter(TypeConverters.toInt, "N: In prose, each run of up to N words gets a feature. With 0, only the columns of textCols are prose. Default: 1. It is a whole number from 0 to 5.", None)
    getNgrams, setNgrams = accessors(ngrams)

    crossCols: Parameter[list[str]] = Parameter(TypeConverters.toListString, "A:B: A feature for each pair of values of two text columns; a slope for each value where one is a number; a product where both are.", None)
    getCrossCols, setCrossCols = accessors(crossCols)

    logCols: Parameter[list[str]] = Parameter(TypeConverters.toListString, "Take sign(v) ln(1 + |v|) in place of these columns' numbers.", None)
    getLogCols, setLogCols = accessors(logCols)

    binCols: Parameter[list[str]] = Parameter(TypeConverters.toListString, "A,B,...:N: A feature for each of N quantile ranges of these columns, and one for missing values.", None)
    getBinCols, setBinCols = accessors(binCols)

    edges: Parameter[list[str]] = Parameter(TypeConverters.toListString, "COLUMN=A,B,C: Bins with these edges. A number on an edge is in the bin that ends there.", None)
    getEdges, setEdges = accessors(edges)

    hashBits: Parameter[int] = Parameter(TypeConverters.toInt, "BITS: Hash the values of text columns and crosses into 2^BITS features. Default: a feature for each value. It is a whole number from 1 to 27.", None)
    getHashBits, setHashBits = accessors(hashBits)

    missing: Parameter[str] = Parameter(TypeConverters.toString, "\"mean\" replaces a missing number with its column's mean; \"error\" refuses any missing value. Default: \"mean\".", None)
    getMissing, setMissing = accessors(missing)

    missingValue: Parameter[list[str]] = Parameter(TypeConverters.toListString, "One more spelling of a missing value, such as -999.", None)
    getMissingValue, setMissingValue = accessors(missingValue)

    dateFormat: Parameter[list[str]] = Parameter(TypeConverters.toListString, "COLUMN=PATTERN: A java.time pattern, such as dd/MM/yyyy, for dates that can be read in two ways.", None)
    getDateFormat, setDateFormat = accessors(dateFormat)


class OfClassifier(OfAll):
    indexLabels: Parameter[bool] = Parameter(TypeConverters.toBoolean, "Whether transform writes the label and the prediction as class numbers, which Spark's evaluators need. If unset, text labels are numbered only inside CrossValidator and TrainValidationSplit.", None)
    getIndexLabels, setIndexLabels = accessors(indexLabels)

    family: Parameter[str] = Parameter(TypeConverters.toString, "auto, binomial or multinomial.", "auto")
    getFamily, setFamily = accessors(family)

    threshold: Parameter[float] = Parameter(TypeConverters.toFloat, "Predict 1 above this probability; for a hinge above this margin, by default 0.", 0.5)
    getThreshold, setThreshold = accessors(threshold)

    lowerBoundsOnCoefficients: Parameter[Matrix] = Parameter(TypeConverters.toMatrix, "The least coefficients, with a row for each output.", None)
    getLowerBoundsOnCoefficients, setLowerBoundsOnCoefficients = accessors(lowerBoundsOnCoefficients)

    upperBoundsOnCoefficients: Parameter[Matrix] = Parameter(TypeConverters.toMatrix, "The greatest coefficients, with a row for each output.", None)
    getUpperBoundsOnCoefficients, setUpperBoundsOnCoefficients = accessors(upperBoundsOnCoefficients)

    lowerBoundsOnIntercepts: Parameter[Vector] = Parameter(TypeConverters.toVector, "The least intercepts.", None)
    getLowerBoundsOnIntercepts, setLowerBoundsOnIntercepts = accessors(lowerBoundsOnIntercepts)

    upperBoundsOnIntercepts: Parameter[Vector] = Parameter(TypeConverters.toVector, "The greatest intercepts.", None)
    getUpperBoundsOnIntercepts, setUpperBoundsOnIntercepts = accessors(upperBoundsOnIntercepts)

    positiveLabel: Parameter[str] = Parameter(TypeConverters.toString, "The positive class. Default: the larger number, or the label that means true, or else the class of less weight.", None)
    getPositiveLabel, setPositiveLabel = accessors(positiveLabel)


class OfRegressor(OfAll):
    loss: Parameter[str] = Parameter(TypeConverters.toString, "squaredError or huber:WIDTH; or the name of a class of your own.", "squaredError")

    solver: Parameter[str] = Parameter(TypeConverters.toString, "The solver of MLlib whose scaling of the penalty to follow. It is \"auto\" or \"normal\" or \"l-bfgs\".", "auto")
    getSolver, setSolver = accessors(solver)


class OfGeneralized(OfAll):
    standardization: Parameter[bool] = Parameter(TypeConverters.toBoolean, "Put the penalty on unit-variance features. Coefficients stay in the original scale.", False)

    family: Parameter[str] = Parameter(TypeConverters.toString, "gaussian, binomial, poisson, gamma or tweedie.", "gaussian")
    getFamily, setFamily = accessors(family)

    link: Parameter[str] = Parameter(TypeConverters.toString, "identity for gaussian, logit for binomial, and log for poisson and gamma.", None)
    getLink, setLink = accessors(link)

    variancePower: Parameter[float] = Parameter(TypeConverters.toFloat, "For tweedie, the power of the mean in the variance.", 0.0)
    getVariancePower, setVariancePower = accessors(variancePower)

    linkPower: Parameter[float] = Parameter(TypeConverters.toFloat, "For tweedie, 0 for the log link.", None)
    getLinkPower, setLinkPower = accessors(linkPower)

    linkPredictionCol: Parameter[str] = Parameter(TypeConverters.toString, "The column for the margin; unset or empty for none.", None)
    getLinkPredictionCol, setLinkPredictionCol = accessors(linkPredictionCol)

    solver: Parameter[str] = Parameter(TypeConverters.toString, "Accepted as in MLlib, and without effect. It is \"irls\".", "irls")
    getSolver, setSolver = accessors(solver)

    exposureCol: Parameter[str] = Parameter(TypeConverters.toString, "A column whose logarithm is added to the margin, such as the years insured. It needs a log link.", None)
    getExposureCol, setExposureCol = accessors(exposureCol)


class OfSearch(OfAll):
    elasticNetParams: Parameter[list[float]] = Parameter(TypeConverters.toListFloat, "The values of elasticNetParam to try; unset for that one alone.", None)
    getElasticNetParams, setElasticNetParams = accessors(elasticNetParams)

    regParams: Parameter[list[float]] = Parameter(TypeConverters.toListFloat, "The strengths to try, all of them. Default: from the data.", None)
    getRegParams, setRegParams = accessors(regParams)

    numRegParams: Parameter[int] = Parameter(TypeConverters.toInt, "How many strengths to choose from the data instead. The search may stop sooner or go further. Default: three for each power of ten, and at least 20. It is a whole number from 2 to 1000.", None)
    getNumRegParams, setNumRegParams = accessors(numRegParams)

    numFolds: Parameter[int] = Parameter(TypeConverters.toInt, "Random folds, with every class in each. Default: 5. It is a whole number from 2 to 1000.", None)
    getNumFolds, setNumFolds = accessors(numFolds)

    foldCol: Parameter[str] = Parameter(TypeConverters.toString, "Each value of this column is a fold.", None)
    getFoldCol, setFoldCol = accessors(foldCol)

    groupCol: Parameter[str] = Parameter(TypeConverters.toString, "Rows that share a value of this column share a fold.", None)
    getGroupCol, setGroupCol = accessors(groupCol)

    metricName: Parameter[str] = Parameter(TypeConverters.toString, "What to choose by: \"loss\", \"log-loss\", \"accuracy\", \"auc\", \"average-precision\", \"rmse\", \"r2\", \"mae\" or \"deviance\". Default: \"loss\".", None)
    getMetricName, setMetricName = accessors(metricName)

    selection: Parameter[str] = Parameter(TypeConverters.toString, "\"best\", or \"one-se\": the strongest penalty within one standard error of the best. Default: \"best\".", None)
    getSelection, setSelection = accessors(selection)


#: For an option of the command, the parameter or the method() of the stages.
COUNTERPARTS = {
    "out": "checkpointDir",
    "overwrite": "overwrite",
    "checkpoint-every": "checkpointSeconds",
    "label": "labelCol",
    "label-map": "labelMap",
    "positive": "positiveLabel",
    "weight": "weightCol",
    "offset": "offsetCol",
    "exposure": "exposureCol",
    "class-weight": "classWeight",
    "features": "featuresCols",
    "exclude": "excludeCols",
    "categorical": "categoricalCols",
    "text": "textCols",
    "ngrams": "ngrams",
    "reference": "references",
    "cross": "crossCols",
    "log": "logCols",
    "bins": "binCols",
    "edges": "edges",
    "hash-bits": "hashBits",
    "missing": "missing",
    "missing-value": "missingValue",
    "date-format": "dateFormat",
    "validation": "validationFraction",
    "loss": "loss",
    "l2": "regParam",
    "strength": "strengths",
    "penalty-scale": "penaltyScale",
    "l1": "elasticNetParam",
    "nonconvex": "nonconvex",
    "no-intercept": "fitIntercept=False",
    "standardize": "standardization",
    "project": "project",
    "bound": "bounds",
    "prior": "prior",
    "forget": "forget",
    "hidden": "hidden",
    "activation": "activation",
    "rescale": "rescale",
    "method": "method",
    "batch-size": "batchSize",
    "init": "init",
    "seed": "seed",
    "step-size": "stepSize",
    "momentum": "momentum",
    "nesterov": "nesterov",
    "step-rule": "stepRule",
    "clip": "clip",
    "local-steps": "localSteps",
    "schedule": "schedule",
    "sampling": "sampling",
    "compress": "compress",
    "iterate": "iterate",
    "epsilon": "targetEpsilon",
    "lower-bound": "lowerBound",
    "pl-constant": "plConstant",
    "steps": "steps",
    "epochs": "maxIter",
    "tolerance": "tolerance",
    "gap": "gap",
    "patience": "patience",
    "measure-every": "measureEvery",
    "standard-errors": "standardErrors",
    "weight-kind": "weightKind",
    "curvature": "curvature",
    "partitions": "numPartitions",
    "engine": "engine",
    "l1-ratio": "elasticNetParams",
    "lambda": "regParams",
    "lambdas": "numRegParams",
    "folds": "numFolds",
    "fold-column": "foldCol",
    "group": "groupCol",
    "metric": "metricName",
    "select": "selection",
    "replicas": "study()",
    "score": "study()",
    "target-gap": "plan()",
    "radius": "plan()",
    "model": "load()",
    "threshold": "threshold",
    "explain": "numReasons",
    "dialect": "toSql()",
    "table": "toSql()",
    "no-weight": "weightCol=\"\"",
    "report": "evaluate()",
}

#: Why some stages, or all, have none.
REASONS = {
    "format": "Spark's reader makes the DataFrame.",
    "read-option": "Spark's reader makes the DataFrame.",
    "no-header": "Spark's reader makes the DataFrame.",
    "positive": "Only a classifier predicts a class.",
    "exposure": "The other stages have no log link.",
    "threshold": "Only a classifier predicts a class.",
    "keep": "transform keeps every column.",
    "config": "A program sets the parameters, and save keeps them.",
    "json": "A stage prints nothing, and returns its results.",
    "master": "The SparkSession has the master.",
    "conf": "The SparkSession has the properties.",
    "verbose": "The program that runs a stage has its own log.",
}
