title: Solvers
layout: solvers
protocol: {splits: 40}
datasets: [circle, spirals]
# One objective and one grid for all. A name is the procedure, then the solver.
methods:
  - &newton
    model: sumsep
    name: amp-newton
    params: {loss: ll, reg: global, procedure: amp, solver: newton}
    grid: &same {rank: [4], level: [1, 3], lam: [1e-2, 1e-4, 1e-6]}
  - model: sumsep
    name: amp-bfgs
    params: {loss: ll, reg: global, procedure: amp, solver: bfgs}
    grid: *same
  - &alternating
    model: sumsep
    name: amp-lbfgs
    params: {loss: ll, reg: global, procedure: amp, solver: lbfgs}
    grid: *same
  - model: sumsep
    name: amp-cg
    params: {loss: ll, reg: global, procedure: amp, solver: cg}
    grid: *same
  - model: sumsep
    name: amp-trust
    params: {loss: ll, reg: global, procedure: amp, solver: trust}
    grid: *same
  - model: sumsep
    name: gmp-bfgs
    params: {loss: ll, reg: global, procedure: gmp, solver: bfgs}
    grid: *same
  - &global
    model: sumsep
    name: gmp-lbfgs
    params: {loss: ll, reg: global, procedure: gmp, solver: lbfgs}
    grid: *same
  - model: sumsep
    name: gmp-cg
    params: {loss: ll, reg: global, procedure: gmp, solver: cg}
    grid: *same
  - model: sumsep
    name: gmp-trust
    params: {loss: ll, reg: global, procedure: gmp, solver: trust}
    grid: *same
  - model: sumsep
    name: amp+gmp-lbfgs
    params: {loss: ll, reg: global, procedure: amp+gmp, solver: lbfgs}
    grid: *same
parts:
  # The paper's other eight sets. Of SciPy's solvers, only L-BFGS is quick enough here.
  higher:
    protocol: {splits: 20}
    datasets: [twonorm, threenorm, ringnorm, cancer, liver, credit, ionosphere, diabetis]
    methods: [*newton, *alternating, *global]
quick: {splits: 2, datasets: [circle, spirals]}
