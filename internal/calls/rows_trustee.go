package calls

var (
	oldRights = hex("rights", 1) // eight bits, without Supervisory
	rights    = hex("rights", 2)
	trustee   = objectID.named("trustee")
	// trusteeSet has function 87's way to name a file, as in 87/5, in a field of fixed size.
	trusteeSet = group(count(little("count", 2)), data("path", 307), list(trustee, rights))
)

var trusteeCalls = []Call{
	{Code: Code{22, 4}, Name: "Modify maximum rights mask", Change: true, Request: Layout{dirHandle, hex("grant", 1), hex("revoke", 1), path}},
	{Code: Code{22, 12}, Name: "Scan directory for trustees",
		Request: Layout{dirHandle, big("page", 1), path}, Reply: Layout{dirSummary, places(5, trustee), hex("rights", 5)}},
	{Code: Code{22, 13}, Name: "Add trustee to directory", Change: true, Request: Layout{dirHandle, trustee, oldRights, path}},
	{Code: Code{22, 14}, Name: "Delete trustee from directory", Change: true, Request: Layout{dirHandle, trustee, reserved(1), path}},
	{Code: Code{22, 38}, Name: "Scan file or directory for extended trustees",
		Request: Layout{dirHandle, big("sequence", 1), path}, Reply: Layout{big("count", 1), places(20, trustee), data("rights", 40)}},
	{Code: Code{22, 39}, Name: "Add extended trustee to directory or file", Change: true, Request: Layout{dirHandle, trustee, rights, path}},
	{Code: Code{22, 42}, Name: "Get effective rights", Request: Layout{dirHandle, path}, Reply: Layout{rights}},
	{Code: Code{22, 43}, Name: "Remove extended trustee from directory or file", Change: true,
		Request: Layout{dirHandle, trustee, reserved(1), path}},
	{Code: Code{22, 50}, Name: "Get object effective rights", Request: Layout{objectID, dirHandle, path}, Reply: Layout{rights}},
	{Code: Code{23, 71}, Name: "Scan bindery object trustee paths",
		Request: Layout{volume, big("index", 2), objectID}, Reply: Layout{big("index", 2), objectID, oldRights, path}},
	{Code: Code{87, 5}, Name: "Scan file or subdirectory for trustees",
		Request: Layout{nameSpace, reserved(1), hex("attributes", 2), little("page", 4), handlePath},
		Reply:   Layout{little("page", 4), count(little("count", 2)), list(trustee, rights)}},
	{Code: Code{87, 10}, Name: "Add trustee set", Change: true, Request: Layout{nameSpace, reserved(1), hex("attributes", 2), rights, trusteeSet}},
	{Code: Code{87, 11}, Name: "Delete trustee set", Change: true, Request: Layout{nameSpace, reserved(1), trusteeSet}},
}
