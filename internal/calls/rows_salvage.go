package calls

import "ncpd/ncp"

var (
	erasedNumber = little("erased", 4).as(Serial)
	erasure      = group(entryTime("erased_at"), objectID.named("eraser"))
	scanned      = group(nameSpace, reserved(1), erasedNumber, little("volume", 4), baseNumber)
	limit        = little("limit", 4)
)

var salvageCalls = []Call{
	{Code: Code{22, 16}, Name: "Purge own erased files"},
	{Code: Code{22, 17}, Name: "Recover own erased file", Request: Layout{dirHandle}, Reply: Layout{padded("name", 15), padded("new_name", 15)}},
	{Code: Code{22, 27}, Name: "Scan salvageable files", Request: Layout{dirHandle, erasedNumber},
		Reply: Layout{handedOut(erasedNumber), fileDetails, little("erased_second", 4).as(Space), erasure, reserved(16)}},
	{Code: Code{22, 28}, Name: "Recover salvageable file", Request: Layout{dirHandle, erasedNumber, text("name"), text("new_name")}},
	{Code: Code{22, 29}, Name: "Purge salvageable file", Request: Layout{dirHandle, erasedNumber}},
	{Code: Code{23, 206}, Name: "Purge all erased files", Who: Access{ConsoleOperator, ncp.ErrNoConsoleRights}, Change: true},
	{Code: Code{87, 16}, Name: "Scan salvageable files",
		Request: Layout{nameSpace, big("stream", 1), hex("wanted", 4), erasedNumber, handlePath},
		Reply:   Layout{handedOut(erasedNumber), erasure, little("volume", 4), handedOut(baseNumber.named("directory")), information}},
	{Code: Code{87, 17}, Name: "Recover salvageable file", Request: Layout{scanned, text("new_name")}},
	{Code: Code{87, 18}, Name: "Purge salvageable file", Request: Layout{scanned}},
}

var quotaCalls = []Call{
	{Code: Code{22, 32}, Name: "Scan volume's user disk restrictions",
		Request: Layout{volume, little("after", 4)}, Reply: Layout{count(big("count", 1)), list(objectID, limit)}},
	{Code: Code{22, 33}, Name: "Add user disk space restriction", Change: true, Request: Layout{volume, objectID, limit}},
	{Code: Code{22, 34}, Name: "Remove user disk space restriction", Change: true, Request: Layout{volume, objectID}},
	{Code: Code{22, 35}, Name: "Get directory disk space restrictions",
		Request: Layout{dirHandle}, Reply: Layout{count(big("count", 1)), list(big("level", 1), limit, little("left", 4))}},
	{Code: Code{22, 36}, Name: "Set directory disk space restriction", Change: true, Request: Layout{dirHandle, limit}},
	{Code: Code{22, 41}, Name: "Get object disk usage and restrictions", Request: Layout{volume, objectID}, Reply: Layout{limit, little("blocks", 4)}},
}
