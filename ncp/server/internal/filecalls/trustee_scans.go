package filecalls

import (
	"math"
	"slices"

	"ncpd/internal/files/volume"
	"ncpd/ncp"
	"ncpd/ncp/server/internal/station"
)

const (
	oldTrusteesAtOnce = 5
	trusteesAtOnce    = 20

	// maxTrusteeScans is how many scans a connection remembers, for a program that walks a tree.
	maxTrusteeScans = 16
)

// resumeScan forgets the running call's scan of p. It returns where that stood
// if the sequence number continues it, and otherwise start.
func resumeScan(c *station.Call, p volume.Path, sequence uint8, start int) int {
	c.Files.Scans = slices.DeleteFunc(c.Files.Scans, func(s station.TrusteeScan) bool {
		same := s.Subfunction == c.Row.Code.Subfunction && s.Task == c.Task && s.Path == p
		if same && slices.Contains(s.Sequences, sequence) {
			start = s.Next
		}
		return same
	})
	return start
}

func rememberScan(c *station.Call, p volume.Path, next int, sequences ...uint8) {
	if len(c.Files.Scans) == maxTrusteeScans {
		c.Files.Scans = slices.Delete(c.Files.Scans, 0, 1)
	}
	c.Files.Scans = append(c.Files.Scans, station.TrusteeScan{
		Subfunction: c.Row.Code.Subfunction, Task: c.Task, Path: p, Sequences: sequences, Next: next,
	})
}

// trusteesFrom returns p's trustees from one on, and ErrBadPath past the last.
func trusteesFrom(c *station.Call, p volume.Path, start int) ([]volume.Trustee, error) {
	all, err := c.VolumeUser().Trustees(p)
	if err != nil {
		return nil, err
	}
	if start >= len(all) {
		return nil, ncp.ErrBadPath
	}
	return all[start:], nil
}

func putTrusteeIDs(c *station.Call, trustees []volume.Trustee, room int) {
	for _, t := range trustees {
		c.Out.ID(t.ID)
	}
	c.Out.Zeros(4 * (room - len(trustees)))
}

// scanTrusteesOld counts pages, from 1 or from 0.
func scanTrusteesOld(c *station.Call) error {
	handle, sequence, u := c.In.U8(), c.In.U8(), c.VolumeUser()
	dir, err := c.Path(handle, c.In.Counted())
	if err == nil {
		dir, err = u.First(dir, volume.Directory|evenHidden)
	}
	if err == nil {
		_, err = u.DirectoryRights(dir) // which refuses a file
	}
	if err != nil {
		return err
	}
	start := resumeScan(c, dir, sequence, int(max(sequence, 1)-1)*oldTrusteesAtOnce)
	trustees, err := trusteesFrom(c, dir, start)
	if err != nil {
		return err
	}
	trustees = trustees[:min(len(trustees), oldTrusteesAtOnce)]
	rememberScan(c, dir, start+len(trustees), sequence+1)
	info, err := u.Describe(dir)
	c.Out.Padded(info.Name, 16)
	putDirectoryOrigin(c, info)
	putTrusteeIDs(c, trustees, oldTrusteesAtOnce)
	for _, t := range trustees {
		c.Out.U8(oldAssignment(t.Rights))
	}
	c.Out.Zeros(oldTrusteesAtOnce - len(trustees))
	return err
}

// scanTrustees counts entries, as Novell documents, or pages, as mars_nwe does. Both begin at 0.
func scanTrustees(c *station.Call) error {
	handle, sequence := c.In.U8(), c.In.U8()
	p, err := c.Path(handle, c.In.Counted())
	if err == nil {
		p, err = c.VolumeUser().First(p, evenHidden, volume.Directory|evenHidden)
	}
	if err != nil {
		return err
	}
	start := int(sequence)
	if sequence < trusteesAtOnce {
		start *= trusteesAtOnce // as a count of entries, it would be past the last too
	}
	start = resumeScan(c, p, sequence, start)
	trustees, err := trusteesFrom(c, p, start)
	if err != nil {
		return err
	}
	trustees = trustees[:min(len(trustees), trusteesAtOnce)]
	rememberScan(c, p, start+len(trustees), sequence+1, sequence+uint8(len(trustees)), sequence+trusteesAtOnce)
	c.Out.U8(uint8(len(trustees)))
	putTrusteeIDs(c, trustees, trusteesAtOnce)
	for _, t := range trustees {
		c.Out.U16LE(uint16(t.Rights))
	}
	c.Out.Zeros(2 * (trusteesAtOnce - len(trustees)))
	return nil
}

// scanTrusteeSet tells the caller which page to ask for next.
func scanTrusteeSet(c *station.Call) error {
	const noMore = math.MaxUint32
	space, _, search, page := readNameSpace(c), c.In.U8(), volume.Attributes(c.In.U16LE()), min(c.In.U32LE(), volume.MaxTrustees)
	t, err := space.read(c)
	p := t.Path
	if err == nil && t.pattern != nil {
		var found []volume.Info
		if found, err = t.matches(c.VolumeUser(), search, 1); err == nil {
			p = found[0].Path()
		}
	}
	if err != nil {
		return notFoundAsBadPath(err)
	}
	trustees, err := trusteesFrom(c, p, int(page)*trusteesAtOnce)
	if err != nil {
		return err
	}
	next := uint32(noMore)
	if len(trustees) > trusteesAtOnce {
		next, trustees = page+1, trustees[:trusteesAtOnce]
	}
	c.Out.U32LE(next)
	c.Out.U16LE(uint16(len(trustees)))
	for _, t := range trustees {
		c.Out.ID(t.ID)
		c.Out.U16LE(uint16(t.Rights))
	}
	return nil
}
