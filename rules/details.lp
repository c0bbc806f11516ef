% More that the rules are told about results. These facts can be many, so they are stated only
% when some rule reads them.

%= value(Node, Name, Number): {Node} measured {Name} at {Number} in its standing result
#defined value/3.
%= measured(Id, Name, Number): result {Id} measured {Name} at {Number}
#defined measured/3.
%= label(Id, Key, Text): result {Id} is labelled {Key} {Text}
#defined label/3.
%= mentions(Id, Text): result {Id} mentions the exact text {Text}
#defined mentions/2.
%= age_days(Id, Days): result {Id} is {Days} days old
#defined age_days/2.
%= discount(Id, Why): result {Id} is discounted for the reason {Why}
#defined discount/2.
