"""Times to an event, in numpy alone: risk curves, censoring weights, concordance, Cox."""
