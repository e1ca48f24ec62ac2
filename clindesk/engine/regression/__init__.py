"""The unpenalised regression that a paper reports, apart from the models that predict."""
