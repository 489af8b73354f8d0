title: TabArena
layout: tabarena
protocol: {kind: official, missing: keep}
datasets: [tabarena/all]
methods:
  - auto
quick:
  datasets:
    - tabarena/blood-transfusion-service-center
    - tabarena/maternal_health_risk
    - tabarena/concrete_compressive_strength
