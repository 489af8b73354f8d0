title: TabArena
layout: tabarena
protocol: {kind: official, missing: keep}
datasets: [tabarena/all]
methods:
  - auto
  - {model: auto, name: auto-high, params: {effort: high}}
  - {model: auto, name: auto-high-local, params: {effort: high, local_terms: true}}
quick:
  methods: [auto]
  datasets:
    - tabarena/blood-transfusion-service-center
    - tabarena/maternal_health_risk
    - tabarena/concrete_compressive_strength
