title: Ablations
layout: descent
protocol: {splits: 20}
datasets: [circle, spirals, liver]
methods: [sumsep, {model: sumsep, params: {reg: global}}]
# In the next three parts one parameter is fixed at each value. The others are still selected.
parts:
  rank:
    vary: {rank: [1, 2, 4, 8]}
  level:
    vary: {level: [0, 1, 2, 3, 4, 5]}
  lambda:
    vary: {lam: [1e-9, 1e-7, 1e-5, 1e-3, 1e-1]}
  # One objective and one start for all.
  descent:
    protocol: {splits: 1}
    datasets: [circle, spirals]
    methods:
      - model: sumsep
        name: amp
        params: {reg: global, rank: 4, level: 3, lam: 1e-4, max_sweeps: 32}
      - model: sumsep
        name: gmp
        params: {reg: global, rank: 4, level: 3, lam: 1e-4, max_sweeps: 32, procedure: gmp}
        vary: {solver: [bfgs, lbfgs, cg, trust]}
    vary: {solver: [newton, bfgs, lbfgs, cg, trust]}
quick: {splits: 2, datasets: [circle]}
