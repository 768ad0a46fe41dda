"""Libraries of solved cases, and the regressions that answer in the optimiser's place.

A `library` holds solved `case`s. A `model` fits two `regression`s to them: the paper's `grnn`, and a
`gaussian_process`.
"""
