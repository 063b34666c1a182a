package calls

import "ncpd/ncp"

var (
	accountServer = ownRights(ncp.ErrNoAccountRights)

	amount      = big("amount", 4)
	service     = big("service", 2)
	commentedOn = group(big("type", 2), big("comment_type", 2), text("name"), text("comment"))
)

var accountingCalls = []Call{
	{Code: Code{23, 150}, Name: "Get account status", Who: accountServer, UsesBindery: true, Request: Layout{object},
		Reply: Layout{big("balance", 4), big("credit_limit", 4), reserved(120), places(16, objectID.named("holder"), amount)}},
	{Code: Code{23, 151}, Name: "Submit account charge", Who: accountServer, UsesBindery: true,
		Request: Layout{service, amount, big("cancel_hold", 4), commentedOn}},
	{Code: Code{23, 152}, Name: "Submit account hold", Who: accountServer, UsesBindery: true, Request: Layout{amount, object}},
	{Code: Code{23, 153}, Name: "Submit account note", Who: accountServer, UsesBindery: true, Request: Layout{service, commentedOn}},
}
