"""Figures for groups of patients: subgroups, centres and risk groups."""
