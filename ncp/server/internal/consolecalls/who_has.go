package consolecalls

import (
	"math"

	"ncpd/internal/files/lock"
	"ncpd/internal/files/volume"
	"ncpd/ncp"
	"ncpd/ncp/server/internal/station"
)

// The calls that tell a console operator who has which file, lock and semaphore.

// The bits of a lock's type. For a handle, the second means that it keeps nobody out.
const (
	typeLocked        = 0x01
	typeShareable     = 0x02
	typeLogged        = 0x04
	typeOpenNormally  = 0x08
	typeRetained      = 0x40 // also a bit of a handle's access
	typeTransactional = 0x80
)

const (
	lockedByFileLock = 0xFE
	dataFork         = 0 // the only one that a file has
	dosNameSpace     = 0
)

func bitIf(condition bool, bit uint8) uint8 {
	if condition {
		return bit
	}
	return 0
}

func stationAsked(c *station.Call, question *ncp.Reader) (*station.Station, error) {
	other := c.Server.Station(uint32(question.U16LE()))
	if other == nil {
		return nil, ncp.ErrBadStation
	}
	return other, nil
}

// allSeeing is whose rights apply to files' numbers here: an operator is told of every open file.
func allSeeing(c *station.Call) volume.User {
	u := c.Server.Volumes.User(ncp.Supervisor)
	u.BeforeWait = c.Detach
	return u
}

// fileAsked reads a fork, a volume and an entry's number, and returns the full DOS path.
func fileAsked(c *station.Call, question *ncp.Reader) (string, error) {
	fork, volumeNumber, number := question.U8(), question.U8(), volume.EntryNumber(question.U32LE())
	top, err := c.Server.Volumes.Root(volumeNumber)
	if err != nil {
		return "", err
	}
	if fork != dataFork {
		return "", ncp.ErrBadPath
	}
	p, err := c.Server.Volumes.Entry(allSeeing(c), top, number)
	if err != nil {
		return "", err
	}
	return p.String(), nil
}

func getTasks(c *station.Call) error {
	other, err := stationAsked(c, &c.In)
	if err != nil {
		return err
	}
	c.Detach()
	active, waiting := other.Locks.Tasks()
	if waiting {
		return ncp.ErrFailure // the reply would say what it waits for, in a layout that no source gives
	}
	tracked, state := other.Transaction()
	active[tracked] = active[tracked] || state != station.NoTransaction
	const notWaiting, mostTasks = 0, (pageSize - 2) / 3
	var tasks ncp.Writer
	count := uint8(0)
	for task, isActive := range active {
		if isActive && count < mostTasks {
			count++
			tasks.U16LE(uint16(task))
			tasks.U8(bitIf(task == int(tracked), uint8(state)))
		}
	}
	c.Out.U8(notWaiting)
	c.Out.U8(count)
	c.Out.Bytes(tasks)
	return nil
}

func isLocked(h lock.Hold) bool { return h.Exclusive || h.Shared }

func putFileUse(out *ncp.Writer, use lock.FileUse) {
	denies := use.Access&(lock.DenyRead|lock.DenyWrite) != 0
	out.U16LE(uint16(use.Task))
	out.U8(bitIf(isLocked(use.FileLock), typeLocked) | bitIf(use.FileLock.Logged, typeLogged) | bitIf(use.FileLock.Retained, typeRetained) |
		bitIf(use.IsOpen && !denies, typeShareable) | bitIf(denies, typeOpenNormally) | bitIf(use.Tracked, typeTransactional))
	out.U8(uint8(use.Access) | bitIf(use.Retained, typeRetained))
	out.U8(bitIf(isLocked(use.FileLock), lockedByFileLock))
}

// numberOf gives a number that names nothing to an entry that has gone since it was opened.
func numberOf(c *station.Call, p volume.Path) uint32 {
	number, err := c.Server.Volumes.NumberOf(allSeeing(c), p)
	if err != nil {
		return math.MaxUint32
	}
	return uint32(number)
}

func listOpenFiles(c *station.Call, question *ncp.Reader) (station.Listing, error) {
	other, err := stationAsked(c, question)
	if err != nil {
		return station.Listing{}, err
	}
	type openFile struct {
		use  lock.FileUse
		path volume.Path
	}
	var files []openFile
	for _, use := range other.Locks.Files() {
		p, err := c.Server.Volumes.ParseText(use.Path)
		if err != nil {
			return station.Listing{}, err
		}
		files = append(files, openFile{use, p})
	}
	return listingOf(files, onlyNext, func(c *station.Call, f openFile) {
		volumeNumber, _ := f.path.Volume()
		names := f.path.Names()
		putFileUse(&c.Out, f.use)
		c.Out.U8(volumeNumber)
		c.Out.U32LE(numberOf(c, f.path.Parent()))
		c.Out.U32LE(numberOf(c, f.path))
		c.Out.U8(dataFork)
		c.Out.U8(dosNameSpace)
		c.Out.Counted(names[len(names)-1])
	}), nil
}

func listFileUsers(c *station.Call, question *ncp.Reader) (station.Listing, error) {
	path, err := fileAsked(c, question)
	if err != nil {
		return station.Listing{}, err
	}
	uses := c.Server.Locks.FileUsers(path)
	var counts ncp.Writer
	putCount(&counts, len(uses))
	counts.U16LE(countOf(uses, func(use lock.FileUse) bool { return use.IsOpen }))
	for _, bit := range []lock.Access{lock.Read, lock.Write, lock.DenyRead, lock.DenyWrite} {
		counts.U16LE(countOf(uses, func(use lock.FileUse) bool { return use.Access&bit != 0 }))
	}
	counts.Bool(countOf(uses, func(use lock.FileUse) bool { return use.FileLock.Exclusive }) > 0)
	counts.U8(dataFork)
	return listingOf(uses, nextAnd(counts), func(c *station.Call, use lock.FileUse) {
		c.Out.U16LE(use.Connection)
		putFileUse(&c.Out, use)
	}), nil
}

func nextAnd(counts []byte) func(*ncp.Writer, uint16) {
	return func(out *ncp.Writer, next uint16) {
		out.U16LE(next)
		out.Bytes(counts)
	}
}

func putTaskAndHold(out *ncp.Writer, use lock.RecordUse) {
	out.U16LE(uint16(use.Task))
	out.U8(bitIf(use.Exclusive, typeLocked) | bitIf(use.Shared, typeShareable) | bitIf(!isLocked(use.Hold), typeLogged) | bitIf(use.Retained, typeRetained))
}

// putRange gives a record's first byte, and the one after its last.
func putRange(out *ncp.Writer, use lock.RecordUse) {
	out.U32LE(uint32(use.Start))
	out.U32LE(uint32(min(use.End, math.MaxUint32)))
}

func listStationsRecords(c *station.Call, question *ncp.Reader) (station.Listing, error) {
	other, err := stationAsked(c, question)
	if err != nil {
		return station.Listing{}, err
	}
	path, err := fileAsked(c, question)
	if err != nil {
		return station.Listing{}, err
	}
	return listingOf(c.Server.Locks.Records(path, other.Locks), onlyNext, func(c *station.Call, use lock.RecordUse) {
		putTaskAndHold(&c.Out, use)
		putRange(&c.Out, use)
	}), nil
}

func listFilesRecords(c *station.Call, question *ncp.Reader) (station.Listing, error) {
	path, err := fileAsked(c, question)
	if err != nil {
		return station.Listing{}, err
	}
	uses := c.Server.Locks.Records(path, nil)
	logged, shared := map[[2]uint64]uint16{}, map[[2]uint64]uint16{}
	rangeOf := func(use lock.RecordUse) [2]uint64 { return [2]uint64{use.Start, use.End} }
	for _, use := range uses {
		logged[rangeOf(use)]++
		if use.Shared {
			shared[rangeOf(use)]++
		}
	}
	return listingOf(uses, onlyNext, func(c *station.Call, use lock.RecordUse) {
		c.Out.U16LE(logged[rangeOf(use)])
		c.Out.U16LE(shared[rangeOf(use)])
		putRange(&c.Out, use)
		c.Out.U16LE(use.Connection)
		putTaskAndHold(&c.Out, use)
	}), nil
}

func listLogicalRecords(c *station.Call, question *ncp.Reader) (station.Listing, error) {
	other, err := stationAsked(c, question)
	if err != nil {
		return station.Listing{}, err
	}
	return listingOf(other.Locks.LogicalRecords(), onlyNext, func(c *station.Call, use lock.RecordUse) {
		putTaskAndHold(&c.Out, use)
		c.Out.Counted(use.Name)
	}), nil
}

func listLogicalRecordUsers(c *station.Call, name string) station.Listing {
	uses := c.Server.Locks.LogicalRecordUsers(name)
	shared := countOf(uses, func(use lock.RecordUse) bool { return use.Shared })
	exclusive := countOf(uses, func(use lock.RecordUse) bool { return use.Exclusive })
	putHead := func(out *ncp.Writer, next uint16) {
		putCount(out, len(uses))
		out.U16LE(shared)
		out.Bool(exclusive > 0)
		out.U16LE(next)
	}
	return listingOf(uses, putHead, func(c *station.Call, use lock.RecordUse) {
		c.Out.U16LE(use.Connection)
		putTaskAndHold(&c.Out, use)
	})
}

func putSemaphore(out *ncp.Writer, use lock.SemaphoreUse) {
	putCount(out, use.Opens)
	out.U16LE(uint16(use.Value)) // below 0 it counts the waiters
}

func listSemaphores(c *station.Call, question *ncp.Reader) (station.Listing, error) {
	other, err := stationAsked(c, question)
	if err != nil {
		return station.Listing{}, err
	}
	return listingOf(other.Locks.Semaphores(), onlyNext, func(c *station.Call, use lock.SemaphoreUse) {
		putSemaphore(&c.Out, use)
		c.Out.U16LE(uint16(use.Task))
		c.Out.Counted(use.Name)
	}), nil
}

func listSemaphoreUsers(c *station.Call, name string) station.Listing {
	uses := c.Server.Locks.SemaphoreUsers(name)
	var semaphore lock.SemaphoreUse
	if len(uses) > 0 {
		semaphore = uses[0]
	}
	var counts ncp.Writer
	putSemaphore(&counts, semaphore)
	return listingOf(uses, nextAnd(counts), func(c *station.Call, use lock.SemaphoreUse) {
		c.Out.U16LE(use.Connection)
		c.Out.U16LE(uint16(use.Task))
	})
}
