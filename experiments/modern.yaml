title: Modern methods
layout: modern
protocol: {splits: 10}
# As auto tunes itself.
inner: cv
select_by: logloss
datasets:
  [circle, spirals, twonorm, threenorm, ringnorm, cancer, liver, credit, ionosphere, diabetis]
methods:
  - auto
  - {model: sumsep, params: {loss: ll, reg: local}}
  - {model: sumsep, params: {loss: hh, reg: local}}
  - {model: sumsep, params: {loss: ll, reg: global}}
  - {model: sumsep, params: {loss: hh, reg: global}}
  - svm
  - rforest
  - lightgbm
  - catboost
  - {model: ebm, splits: 2}
parts:
  raetsch:
    protocol: {kind: splits, splits: 10}
    datasets:
      - raetsch/banana
      - raetsch/breast_cancer
      - raetsch/diabetis
      - raetsch/flare_solar
      - raetsch/german
      - raetsch/heart
      - raetsch/image
      - raetsch/ringnorm
      - raetsch/splice
      - raetsch/thyroid
      - raetsch/titanic
      - raetsch/twonorm
      - raetsch/waveform
  large:
    protocol: {splits: 3}
    datasets: [magic, adult]
  # Meyer's eleven further sets, which played no part in the design of auto.
  held-out:
    datasets:
      [cards, heart1, housevotes84, sonar, chess, hepatitis, monks3, musk, promotergene,
       tictactoe, titanic]
  # Garcke's ten sets again, against the 15 baselines.
  baselines:
    methods: [auto]
    baselines: true
  # And with all 100 runs.
  ten:
    protocol: {}
    methods: [auto, svm]
quick:
  splits: 2
  datasets: [circle, threenorm, liver, ionosphere, banana, raetsch/heart, sonar, heart1]
  methods:
    [auto, sumsep-ll-local-cv-logloss, svm-cv-logloss, rforest-cv-logloss, lightgbm-cv-logloss]
