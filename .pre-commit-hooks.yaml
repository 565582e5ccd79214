- id: linreg-spec
  name: linreg-spec
  description: Check linear regression by gradient descent against its mathematics.
  entry: linreg-spec check
  language: python
  # Any other file would be "not checked", so a project names its own with `files`.
  files: (regression|descent)[^/]*\.(py|ipynb)$
  require_serial: true
