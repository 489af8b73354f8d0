"""An experiment's definition, plan, result and provenance."""
