title: Maji's Figure 1, the exact solver and Pegasos
layout: maji-solvers
protocol: {kind: splits, splits: 5}
datasets:
  [raetsch/banana, raetsch/breast_cancer, raetsch/diabetis, raetsch/flare_solar, raetsch/german,
   raetsch/heart, raetsch/image, raetsch/ringnorm, raetsch/splice, raetsch/thyroid,
   raetsch/titanic, raetsch/twonorm, raetsch/waveform]
methods:
  - {model: additive, name: additive-exact, params: {solver: exact}}
  - {model: additive, name: additive-pegasos}
parts:
  # The verdicts rest on five splits, as in the paper. More splits show how noisy that is.
  longer:
    protocol: {kind: splits, splits: 20}
quick:
  splits: 2
  datasets: [raetsch/banana, raetsch/heart, raetsch/ringnorm, raetsch/thyroid]
