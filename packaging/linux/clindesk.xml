<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-clindesk-study">
    <comment>ClinDesk study</comment>
    <comment xml:lang="it">Studio ClinDesk</comment>
    <icon name="clindesk"/>
    <glob pattern="*.clindesk"/>
  </mime-type>
  <mime-type type="application/x-clindesk-model">
    <comment>ClinDesk model</comment>
    <comment xml:lang="it">Modello ClinDesk</comment>
    <icon name="clindesk"/>
    <glob pattern="*.clindesk-model"/>
  </mime-type>
</mime-info>
