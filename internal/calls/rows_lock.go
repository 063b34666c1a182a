package calls

import "ncpd/ncp"

var (
	mayLock = loggedIn(ncp.ErrFailure)

	timeout   = big("timeout", 2).as(Timeout)
	record    = text("record")
	region    = group(big("offset", 4), big("length", 4))
	semaphore = hex("semaphore", 4).as(Semaphore)
)

var lockCalls = []Call{
	{Code: Code{3, 0}, Name: "Log file", Who: mayLock, Request: Layout{dirHandle, mode, timeout, path}},
	{Code: Code{4, 0}, Name: "Lock file set", Who: mayLock, Request: Layout{timeout}},
	{Code: Code{5, 0}, Name: "Release file", Request: Layout{dirHandle, path}},
	{Code: Code{6, 0}, Name: "Release file set"},
	{Code: Code{7, 0}, Name: "Clear file", Request: Layout{dirHandle, path}},
	{Code: Code{8, 0}, Name: "Clear file set"},
	{Code: Code{9, 0}, Name: "Log logical record", Who: mayLock, Request: Layout{mode, timeout, record}},
	{Code: Code{10, 0}, Name: "Lock logical record set", Who: mayLock, Request: Layout{mode, timeout}},
	{Code: Code{11, 0}, Name: "Clear logical record", Request: Layout{record}},
	{Code: Code{12, 0}, Name: "Release logical record", Request: Layout{record}},
	{Code: Code{13, 0}, Name: "Release logical record set"},
	{Code: Code{14, 0}, Name: "Clear logical record set"},
	{Code: Code{26, 0}, Name: "Log physical record", Who: mayLock, Request: Layout{mode, fileHandle, region, timeout}},
	{Code: Code{27, 0}, Name: "Lock physical record set", Who: mayLock, Request: Layout{mode, timeout}},
	{Code: Code{28, 0}, Name: "Release physical record", Request: Layout{openFile, region}},
	{Code: Code{29, 0}, Name: "Release physical record set"},
	{Code: Code{30, 0}, Name: "Clear physical record", Request: Layout{openFile, region}},
	{Code: Code{31, 0}, Name: "Clear physical record set"},
}

// 105-110 are 3, 4, 9, 10, 26 and 27 again. Wireshark reads their numbers as little-endian, but ncpfs sends them as the older calls'.
var newLockCalls = []Call{
	{Code: Code{105, 0}, Name: "Log file (new)", Who: mayLock, Request: Layout{dirHandle, mode, timeout, path}},
	{Code: Code{106, 0}, Name: "Lock file set (new)", Who: mayLock, Request: Layout{timeout}},
	{Code: Code{107, 0}, Name: "Log logical record (new)", Who: mayLock, Request: Layout{mode, timeout, record}},
	{Code: Code{108, 0}, Name: "Lock logical record set (new)", Who: mayLock, Request: Layout{mode, timeout}},
	{Code: Code{109, 0}, Name: "Log physical record (new)", Who: mayLock, Request: Layout{mode, fileHandle, region, timeout}},
	{Code: Code{110, 0}, Name: "Lock physical record set (new)", Who: mayLock, Request: Layout{mode, timeout}},
	{Code: Code{112, 0}, Name: "Clear and get waiting lock completion"},
}

// Function 111 is 32 with a little-endian timeout.
var semaphoreCalls = []Call{
	{Code: Code{32, 0}, Name: "Open semaphore (old)", Who: mayLock,
		Request: Layout{big("value", 1), text("name")}, Reply: Layout{handedOut(semaphore), big("opens", 1)}},
	{Code: Code{32, 1}, Name: "Examine semaphore (old)", Request: Layout{semaphore}, Reply: Layout{big("value", 1), big("opens", 1)}},
	{Code: Code{32, 2}, Name: "Wait on semaphore (old)", Request: Layout{semaphore, timeout}},
	{Code: Code{32, 3}, Name: "Signal semaphore (old)", Request: Layout{semaphore}},
	{Code: Code{32, 4}, Name: "Close semaphore (old)", Request: Layout{semaphore}},
	{Code: Code{111, 0}, Name: "Open semaphore", Who: mayLock,
		Request: Layout{big("value", 1), text("name")}, Reply: Layout{handedOut(semaphore), big("opens", 1)}},
	{Code: Code{111, 1}, Name: "Examine semaphore", Request: Layout{semaphore}, Reply: Layout{big("value", 1), big("opens", 1)}},
	{Code: Code{111, 2}, Name: "Wait on semaphore", Request: Layout{semaphore, little("timeout", 2).as(Timeout)}},
	{Code: Code{111, 3}, Name: "Signal semaphore", Request: Layout{semaphore}},
	{Code: Code{111, 4}, Name: "Close semaphore", Request: Layout{semaphore}},
}
