"""ClinDesk. Its interface for programs is the command line; every module here is internal."""

__version__ = "0.2.0"
