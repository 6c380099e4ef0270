"""Statistics, tables and figures of the experiment. The caller supplies the trials as `Observation`s."""
