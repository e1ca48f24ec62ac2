from clindesk.tables.cleaning.recipe import step_for


def answers(finding):
    """The cleaning steps that a finding of reading offers."""
    return [step_for(remedy) for remedy in finding.definition.remedies(finding)]
