"""Write, check and test this project's own rules.

They are the .lp files in .hypotree/rules, and a saved edit takes effect with
the next command. check, diff and test adopt nothing, so you can look first.
"""
