- id: docurator-check
  name: docurator check
  description: Fail when the project's documents are no longer true.
  entry: docurator check
  language: python
  pass_filenames: false
  always_run: true
