title: Maji's Figure 2, linear, piecewise-linear and RBF SVM
layout: maji-comparison
protocol: {kind: splits, splits: 20}
datasets:
  [raetsch/banana, raetsch/breast_cancer, raetsch/diabetis, raetsch/flare_solar, raetsch/german,
   raetsch/heart, raetsch/image, raetsch/ringnorm, raetsch/splice, raetsch/thyroid,
   raetsch/titanic, raetsch/twonorm, raetsch/waveform]
methods: [linear-svm, additive, svm]
parts:
  # On every set, so that the runs themselves say on which four the RBF SVM leads most.
  projections:
    methods:
      - {model: additive, params: {projection: rand1}}
      - {model: additive, params: {projection: rand2}}
  # The sets of up to about 1,000 rows. On the others, tuning the RBF SVM is too slow.
  cv:
    protocol: {kind: cv, repeats: 1, folds: 10}
    datasets:
      [raetsch/breast_cancer, raetsch/diabetis, raetsch/flare_solar, raetsch/german,
       raetsch/heart, raetsch/thyroid]
  # The other sets, without the RBF SVM: the paper compares these two by cross-validation.
  cv-large:
    protocol: {kind: cv, repeats: 1, folds: 10}
    datasets:
      [raetsch/banana, raetsch/image, raetsch/ringnorm, raetsch/splice, raetsch/titanic,
       raetsch/twonorm, raetsch/waveform]
    methods: [linear-svm, additive]
quick:
  splits: 2
  datasets: [raetsch/banana, raetsch/heart, raetsch/ringnorm, raetsch/thyroid]
