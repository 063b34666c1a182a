package filecalls

import (
	"cmp"
	"errors"
	"math"

	"ncpd/internal/files/volume"
	"ncpd/ncp"
	"ncpd/ncp/server/internal/station"
)

// Function 87's calls that open, describe and change files and directories.

// What an open may do, and what it has done.
const (
	mayOpen, mayReplace, mayCreate = 0x01, 0x02, 0x08
	opened, created, replaced      = 0x01, 0x02, 0x04
)

type opening struct {
	target
	may                uint8
	search, attributes volume.Attributes
	access             uint16 // for a new directory, its mask
	done               uint8
}

func openOrCreate(c *station.Call) (err error) {
	var o opening
	space := readNameSpace(c)
	o.may, o.search = c.In.U8(), volume.Attributes(c.In.U16LE())
	wanted := c.In.U32LE()
	o.attributes, o.access = volume.Attributes(c.In.U32LE()), c.In.U16LE()
	if o.target, err = space.read(c); err != nil {
		return err
	}
	var handle uint32
	var info volume.Info
	switch {
	case o.pattern != nil:
		return ncp.ErrBadFileName
	case o.attributes&volume.Directory != 0:
		info, err = o.directory(c.VolumeUser())
	default:
		handle, info, err = c.Open(o.file)
	}
	if err != nil {
		return err
	}
	c.Out.U32LE(handle)
	c.Out.Bytes([]byte{o.done, 0})
	if err = space.putFound(c, c.VolumeUser(), info, wanted); err != nil && handle != 0 {
		_ = c.Close(handle) // the station never learns of it
	}
	return err
}

func (o *opening) directory(u volume.User) (volume.Info, error) {
	o.done = opened
	if _, err := u.DirectoryRights(o.Path); err != nil || o.may&mayOpen == 0 {
		if o.may&mayCreate == 0 {
			return volume.Info{}, cmp.Or[error](err, ncp.ErrFailure)
		}
		o.done = created
		if err := u.Spelling(o.spelling).MakeDirectoryWith(o.Path, volume.Rights(o.access), o.attributes); err != nil {
			return volume.Info{}, err
		}
	}
	return volume.Operator.Describe(o.Path) // its own mask may close it to its maker
}

func (o *opening) file(u volume.User) (*volume.File, volume.Info, error) {
	const accessBits = 0x1F
	mode, u := volume.Mode(o.access&accessBits), u.Spelling(o.spelling)
	if o.may&(mayOpen|mayReplace) == mayOpen {
		o.done = opened
		if file, info, err := u.Open(o.Path, o.search&evenHidden, mode); !errors.Is(err, ncp.ErrFailure) || o.may&mayCreate == 0 {
			return file, info, err
		}
	}
	switch {
	case o.may&mayReplace != 0 && u.Finds(o.Path):
		o.done = replaced
		return u.CreateShared(o.Path, o.attributes, true, mode)
	case o.may&mayCreate == 0:
		return nil, volume.Info{}, ncp.ErrFailure
	}
	o.done = created
	file, info, err := u.CreateShared(o.Path, o.attributes, o.may&mayReplace != 0, mode)
	switch {
	case !errors.Is(err, ncp.ErrNoReplaceRights) || o.may&mayReplace != 0:
		return file, info, err
	case o.may&mayOpen != 0: // another station has just made it
		o.done = opened
		return u.Open(o.Path, o.search&evenHidden, mode)
	}
	return nil, info, ncp.ErrFailure
}

func getInformation(c *station.Call) error {
	return describeAfter(c, func(volume.Info) error { return nil })
}

func getRightsAndInformation(c *station.Call) error {
	return describeAfter(c, func(info volume.Info) error {
		rights, err := c.VolumeUser().Rights(info.Path())
		c.Out.U16LE(newRights(rights))
		return err
	})
}

func describeAfter(c *station.Call, first func(volume.Info) error) error {
	space, shownIn, search, wanted := readNameSpace(c), readNameSpace(c), volume.Attributes(c.In.U16LE()), c.In.U32LE()
	const everyOldBit = 0x00FF // with which ncpfs's library and FreeBSD look up files too
	if search == everyOldBit {
		search |= volume.AnyKind
	}
	info, err := space.readFirst(c, search)
	if err = cmp.Or(err, shownIn.check()); err != nil {
		return err
	}
	return cmp.Or(first(info), shownIn.putFound(c, c.VolumeUser(), info, wanted))
}

// changeEach goes on past refusals.
func (space nameSpace) changeEach(c *station.Call, search volume.Attributes, change func(volume.User, volume.Info) error) error {
	u := c.VolumeUser()
	t, err := space.read(c)
	if err != nil {
		return err
	}
	found, err := t.matchesBy(u, u.DescribeToChange, search, math.MaxInt)
	var tally volume.Tally
	for _, info := range found {
		tally.Add(change(u, info))
	}
	return cmp.Or(err, tally.Err())
}

func modifyInformation(c *station.Call) error {
	space, _, search, changes := readNameSpace(c), c.In.U8(), volume.Attributes(c.In.U16LE()), c.In.U32LE()
	var sent wholeEntry
	sent.Attributes = volume.Attributes(c.In.U32LE())
	sent.Created, sent.Owner = readDateAndClock(&c.In), c.In.ID()
	sent.Modified, sent.Updater = readDateAndClock(&c.In), c.In.ID()
	sent.Archived, sent.Archiver = readDateAndClock(&c.In), c.In.ID()
	sent.Accessed = ncp.NewStamp(c.In.U16LE(), 0)
	granted, revoked := volume.Rights(c.In.U16LE()), volume.Rights(c.In.U16LE())
	sent.spaceLimit = c.In.U32LE()
	return space.changeEach(c, search, func(u volume.User, info volume.Info) error {
		if err := sent.limit(u, info, changes); err != nil {
			return err
		}
		return u.Alter(info.Path(), func(d *volume.Details) {
			sent.Mask = d.Mask&^revoked | granted
			sent.apply(changes, d)
		})
	})
}

func deleteEntries(c *station.Call) error {
	space, _, search := readNameSpace(c), c.In.U8(), volume.Attributes(c.In.U16LE())
	return space.changeEach(c, search, func(u volume.User, info volume.Info) error {
		if info.Attributes&volume.Directory != 0 {
			return u.RemoveDirectory(info.Path())
		}
		return u.Erase(info.Path(), search&evenHidden)
	})
}

func renameEntry(c *station.Call) error {
	const toItself = 0x01 // is no error
	space, flags, search := readNameSpace(c), c.In.U8(), volume.Attributes(c.In.U16LE())
	source, destination := readBase(c), readBase(c)
	from, err := space.readNames(c, source)
	if err != nil {
		return err
	}
	to, err := space.readNames(c, destination)
	switch {
	case err != nil:
		return err
	case space == longNameSpace && (from.pattern != nil || to.pattern != nil):
		return ncp.ErrBadFileName
	case from.Path == to.Path && to.spelling == "" && flags&toItself != 0:
		_, err := from.matches(c.VolumeUser(), search, 1)
		return err
	}
	return c.VolumeUser().Spelling(to.spelling).Rename(from.Path, search, to.Path)
}
