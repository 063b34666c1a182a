package filecalls

import (
	"cmp"
	"errors"
	"math"
	"time"

	"ncpd/internal/files/volume"
	"ncpd/ncp"
	"ncpd/ncp/server/internal/station"
)

// The calls on erased files. A file's sequence number is its number in the volume's bin.

const (
	// beforeFirst starts a scan. In a purge it means all files of the directory.
	beforeFirst = math.MaxUint32
	// errNameTaken is these calls' own code for that.
	errNameTaken ncp.Code = 0xFE
)

func scanErased(c *station.Call, dir volume.Path) error {
	const erasureSize = 28 // it takes the place of the entry's reserved end
	e, err := c.VolumeUser().NextErased(dir, c.In.U32LE()+1)
	if err != nil {
		return err
	}
	c.Out.U32LE(e.Number)
	err = putDescribed(c, dir, e.Info)
	c.Out = c.Out[:len(c.Out)-erasureSize]
	c.Out.U32LE(uint32(e.When.Unix()))
	c.Out.U32LE(uint32(e.Stamp()))
	c.Out.ID(e.Eraser)
	c.Out.Zeros(16)
	return err
}

func recoverErased(c *station.Call, dir volume.Path) error {
	number := c.In.U32LE()
	c.In.Counted() // its old name, which the number makes needless
	return recoverAs(c.VolumeUser(), dir, number, c.In.Counted())
}

func recoverAs(u volume.User, dir volume.Path, number uint32, name []byte) error {
	err := u.Recover(dir, number, name)
	if errors.Is(err, ncp.ErrAllNamesExist) {
		return errNameTaken
	}
	return err
}

func purgeErased(c *station.Call, dir volume.Path) error { return purge(c, dir, c.In.U32LE()) }

func purge(c *station.Call, dir volume.Path, number uint32) (refusal error) {
	u := c.VolumeUser()
	if number != beforeFirst {
		return u.Purge(dir, number)
	}
	e, err := u.NextErased(dir, 0)
	for ; err == nil; e, err = u.NextErased(dir, e.Number+1) {
		if err := u.Purge(dir, e.Number); err != nil {
			refusal = err
		}
	}
	if errors.Is(err, ncp.ErrFailure) {
		return refusal
	}
	return err
}

func scanErasedInNameSpace(c *station.Call) error {
	space, _, wanted, after, u := readNameSpace(c), c.In.U8(), c.In.U32LE(), c.In.U32LE(), c.VolumeUser()
	dir, err := space.readPath(c)
	if err != nil {
		return err
	}
	e, err := u.NextErased(dir, after+1)
	if err != nil {
		return err
	}
	base, err := c.Server.Volumes.NumberOf(u, dir)
	volumeNumber, _ := dir.Volume()
	c.Out.U32LE(e.Number)
	c.Out.U32LE(uint32(e.Stamp()))
	c.Out.ID(e.Eraser)
	c.Out.U32LE(uint32(volumeNumber))
	c.Out.U32LE(uint32(base))
	space.putInformation(c, e.Info, volume.NoEntry, wanted)
	return err
}

// readScanned reads the start of a call that names an erased file as the last call described it.
func readScanned(c *station.Call) (space nameSpace, dir volume.Path, number uint32, err error) {
	space, _, number = readNameSpace(c), c.In.U8(), c.In.U32LE()
	dir, err = base{volume: uint8(min(c.In.U32LE(), volume.MaxVolumes)), number: c.In.U32LE(), kind: byNumber}.path(c)
	return space, dir, number, cmp.Or(space.check(), err)
}

func purgeScanned(c *station.Call) error {
	_, dir, number, err := readScanned(c)
	if err != nil {
		return err
	}
	return purge(c, dir, number)
}

func recoverScanned(c *station.Call) error {
	space, dir, number, err := readScanned(c)
	name, u := c.In.Counted(), c.VolumeUser()
	if err == nil && space == longNameSpace && len(name) > 0 {
		var to volume.Path
		var spelling string
		if to, spelling, err = u.LongChild(dir, string(name)); err == nil {
			name, u = []byte(to.Names()[len(dir.Names())]), u.Spelling(spelling)
		}
	}
	if err != nil {
		return err
	}
	return recoverAs(u, dir, number, name)
}

// ownErased is for NetWare 2's calls, which know no directory: it returns what the station's user has erased since logging in there.
func ownErased(c *station.Call, top volume.Path) []volume.Erased {
	login := c.Login()
	c.Detach()
	return top.AllErased(func(_ volume.Path, eraser ncp.ObjectID, when time.Time) bool {
		return login != nil && eraser == login.Object && !when.Before(login.Since)
	})
}

func purgeOwnErased(c *station.Call) error {
	for _, top := range c.Server.Volumes.Roots() {
		for _, e := range ownErased(c, top) {
			_ = c.VolumeUser().Purge(e.Path.Parent(), e.Number) // the call has no code for one that stays
		}
	}
	return nil
}

// recoverOwnErased brings back the newest that it can.
func recoverOwnErased(c *station.Call, dir volume.Path) error {
	own := ownErased(c, dir)
	for i := len(own) - 1; i >= 0; i-- {
		if e := own[i]; c.VolumeUser().Recover(e.Path.Parent(), e.Number, nil) == nil {
			c.Out.Padded(e.Name, 15)
			c.Out.Padded(e.Name, 15)
			return nil
		}
	}
	return ncp.ErrFailure
}

func purgeAllErased(c *station.Call) (err error) {
	c.Detach()
	for _, top := range c.Server.Volumes.Roots() {
		for _, e := range top.AllErased(func(volume.Path, ncp.ObjectID, time.Time) bool { return true }) {
			if failure := top.PurgeErased(e.Number); !errors.Is(failure, ncp.ErrFailure) && failure != nil {
				err = failure
			}
		}
	}
	return err
}
