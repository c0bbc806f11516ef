% What is read back once the rules for discount have run.

#show.
#show discounted(Node, Id, Why) : discount(Id, Why), recorded(Node, Id, _).
