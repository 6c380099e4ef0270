"""The tables and figures of a report. Each is a function of the setups."""
