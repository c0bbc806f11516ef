"""The model gate: does a language model with a short memory need fewer experiments with us?"""
