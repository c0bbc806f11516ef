only a new library on an old Python is ruled out:
  given:
    numpy1.26: {exclusion_group: numpy, param_config: {numpy: "1.26.4"}}
    numpy2.1: {exclusion_group: numpy, param_config: {numpy: "2.1.0"}}
    python3.9: {exclusion_group: python, param_config: {python: "3.9"}}
    python3.10: {exclusion_group: python, param_config: {python: "3.10"}}
  holds:
    - incompatible(numpy2.1, python3.9, needs_newer_python)
  lacks:
    - incompatible(numpy1.26, _, _)
    - incompatible(_, python3.10, _)
