title: Garcke's remarks on the rank, the hinge and the losses' times
layout: remarks
datasets:
  [circle, spirals, twonorm, threenorm, ringnorm, cancer, liver, credit, ionosphere, diabetis]
# Both ranks are fixed. Selecting the rank would add the holdout's noise to one side only.
methods:
  - {model: sumsep, name: ll-local-rank-7, params: {loss: ll, reg: local, rank: 7}}
  - {model: sumsep, name: ll-local-rank-4, params: {loss: ll, reg: local, rank: 4}}
  - {model: sumsep, name: ll-global-rank-7, params: {loss: ll, reg: global, rank: 7}}
  - {model: sumsep, name: ll-global-rank-4, params: {loss: ll, reg: global, rank: 4}}
parts:
  # His h, and the ends of the range that he calls typical.
  hinge:
    protocol: {splits: 50}
    methods:
      - {model: sumsep, name: h-0.05, params: {loss: hh, reg: local, rank: 4, h: 0.05}}
      - {model: sumsep, name: h-0.01, params: {loss: hh, reg: local, rank: 4, h: 0.01}}
      - {model: sumsep, name: h-0.5, params: {loss: hh, reg: local, rank: 4, h: 0.5}}
  # A general solver, as he used, and our Newton step, which treats the two losses differently.
  times:
    protocol: {splits: 5}
    methods:
      - model: sumsep
        name: ll-lbfgs
        params: {loss: ll, reg: local, solver: lbfgs}
        grid: &same {rank: [4], level: [3], lam: [1e-2, 1e-4]}
      - {model: sumsep, name: hh-lbfgs, params: {loss: hh, reg: local, solver: lbfgs}, grid: *same}
      - {model: sumsep, name: ll-newton, params: {loss: ll, reg: local}, grid: *same}
      - {model: sumsep, name: hh-newton, params: {loss: hh, reg: local}, grid: *same}
  # On circle our variants trail the paper's. These show how much of that is the one small holdout.
  selection:
    datasets: [circle]
    methods:
      - {model: sumsep, params: {loss: ll, reg: local}, inner: cv}
      - {model: sumsep, params: {loss: hh, reg: local}, inner: cv}
      - {model: sumsep, params: {loss: ll, reg: global}, inner: cv}
      - {model: sumsep, params: {loss: hh, reg: global}, inner: cv}
      - {model: sumsep, name: ll-local-rank-4-level-1, params: {rank: 4, level: 1}}
  # The limit on sweeps acts as a regulariser where most fits reach it.
  sweeps:
    datasets: [circle, spirals]
    methods:
      - {model: sumsep, params: {loss: ll, reg: local}}
      - {model: sumsep, name: ll-local-200-sweeps, params: {max_sweeps: 200}}
quick: {splits: 2, datasets: [circle, liver]}
