"""The part of input generation that runs in the sandbox, in the reference's module, since strategies are code.

`grader.inputs.generator_steps` sends this package along with the reference. So it imports nothing of the grader, only
`draw`
imports Hypothesis, and it takes and gives plain data.
"""
