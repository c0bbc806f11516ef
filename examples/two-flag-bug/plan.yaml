# An export survives a round trip with the old settings (the first answers), and not with the
# new ones (the last). Which of the eight changes broke it? From this folder:
#
#   hypotree run plan.yaml --diagnose --env -- python3 round_trip.py

questions:
  delimiter: [comma, tab]
  encoding: [utf-8, utf-16]
  quoting: [minimal, all]
  newline: [lf, crlf]
  compression: [none, gzip]
  header: [no, yes]
  writes: [once, by-row]
  order: [given, sorted]
