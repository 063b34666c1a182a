package filecalls

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"ncpd/internal/files/volume"
	"ncpd/ncp"
	"ncpd/ncp/server/internal/station"
)

// How function 87 names and describes files. Every volume has two name spaces.

type nameSpace uint8

const (
	dosNameSpace  nameSpace = 0
	longNameSpace nameSpace = 4 // OS/2's, which Windows uses too
)

var nameSpaces = []byte{byte(dosNameSpace), byte(longNameSpace)}

func (space nameSpace) check() error {
	if !slices.Contains(nameSpaces, byte(space)) {
		return ncp.ErrBadNameSpace
	}
	return nil
}

func readNameSpace(c *station.Call) nameSpace { return nameSpace(c.In.U8()) }

func (space nameSpace) nameOf(info volume.Info) string {
	if space == longNameSpace {
		return info.LongName()
	}
	return info.Name
}

func (space nameSpace) namesOf(p volume.Path) []string {
	if space == longNameSpace {
		return p.LongNames()
	}
	return p.Names()
}

func (space nameSpace) filter(c *station.Call, dir volume.Path, wire []byte) (volume.Filter, error) {
	if space == longNameSpace {
		pattern, _ := volume.ReadMarked(wire)
		return dir.LongFilter(pattern), nil
	}
	pattern, err := dir.Pattern(c.Server.Volumes.Unmark(wire))
	return pattern.Filter(), errors.Join(space.check(), err)
}

// A target is what a request names: a path, or else a pattern in a directory.
type target struct {
	volume.Path
	spelling string // for the host, if the last name is a long one
	pattern  *volume.Filter
}

// A base is where a path starts, with the number of its names.
type base struct {
	volume, kind, names uint8
	number              uint32
}

// The kinds of base. With any other there is none.
const byHandle, byNumber = 0, 1

func readBase(c *station.Call) (b base) {
	b.volume, b.number, b.kind, b.names = c.In.U8(), c.In.U32LE(), c.In.U8(), c.In.U8()
	return b
}

// path is zero if the first name is the volume's.
func (b base) path(c *station.Call) (p volume.Path, err error) {
	switch {
	case b.kind == byNumber:
		if p, err = c.Server.Volumes.Root(b.volume); err == nil {
			p, err = c.Server.Volumes.Entry(c.VolumeUser(), p, volume.EntryNumber(b.number))
			c.Reached = p
		}
	case b.kind == byHandle && uint8(b.number) != 0:
		dir, err := c.Files.Dir(uint8(b.number))
		if err != nil {
			return p, err
		}
		return dir.Path, nil
	}
	return p, err
}

// mostRestarts keeps a station that renames without pause from holding up a call whose path is really bad.
const mostRestarts = 100

// followingBases has function 87's calls start again if they lose their way while a directory
// is renamed. Their bases are still good, but the paths that were looked up for them are not.
func followingBases(handlers station.Handlers) station.Handlers {
	for code, handle := range handlers {
		if !strings.HasPrefix(code, "87/") {
			continue
		}
		handlers[code] = func(c *station.Call) error {
			in, out := c.In, len(c.Out)
			for range mostRestarts {
				moves := c.Server.Volumes.DirectoryMoves()
				if err := handle(c); !errors.Is(err, ncp.ErrBadPath) || moves == c.Server.Volumes.DirectoryMoves() {
					return err
				}
				c.In, c.Out, c.Reached = in, c.Out[:out], volume.Path{}
			}
			return ncp.ErrBadPath
		}
	}
	return handlers
}

func (space nameSpace) read(c *station.Call) (target, error) { return space.readNames(c, readBase(c)) }

// readNames reads the names that follow a base. An empty one leads up.
func (space nameSpace) readNames(c *station.Call, b base) (t target, err error) {
	if err := space.check(); err != nil {
		return t, err
	}
	t.Path, err = b.path(c)
	for range b.names {
		switch wire := ncp.BeforeNUL(c.In.Counted()); {
		case err != nil:
		case c.In.Err() != nil:
			err = c.In.Err()
		case t.pattern != nil:
			err = ncp.ErrBadPath
		default:
			t, err = space.step(c, t.Path, wire)
		}
	}
	if err == nil && t.IsZero() {
		err = ncp.ErrBadPath
	}
	return t, err
}

// step reads one name. It is a pattern only if its wildcards are marked: Linux
// sends Why?.txt as it is, and must not get Why!.txt for it.
func (space nameSpace) step(c *station.Call, dir volume.Path, wire []byte) (t target, err error) {
	if len(wire) == 0 {
		wire = []byte("..")
	}
	if dir.IsZero() && !bytes.Contains(wire, []byte(":")) {
		wire = append(slices.Clip(wire), ':')
	}
	if dir.IsZero() || string(wire) == "." || string(wire) == ".." {
		if t.Path, err = c.Server.Volumes.Parse(dir, c.Server.Volumes.Unmark(wire)); err == nil && t.IsPattern() {
			err = ncp.ErrBadFileName
		}
		return t, err
	}
	name, isPattern := volume.ReadMarked(wire)
	if name != string(wire) { // FF is also a no-break space
		if t, err := space.child(c, dir, string(wire)); err == nil && c.VolumeUser().Finds(t.Path) {
			return t, nil
		}
	}
	if !isPattern {
		return space.child(c, dir, name)
	}
	filter, err := space.filter(c, dir, wire)
	return target{Path: filter.Path(), pattern: &filter}, err
}

// child takes every byte of a name for a character.
func (space nameSpace) child(c *station.Call, dir volume.Path, name string) (t target, err error) {
	if space == dosNameSpace {
		t.Path, err = dir.DOSChild(name)
		return t, err
	}
	if t.Path, t.spelling, err = c.VolumeUser().LongChild(dir, name); err == nil {
		c.Reached = dir
	}
	return t, err
}

// readPath is read for the calls that take no pattern.
func (space nameSpace) readPath(c *station.Call) (volume.Path, error) {
	t, err := space.read(c)
	if err == nil && t.pattern != nil {
		err = ncp.ErrBadPath
	}
	return t.Path, err
}

// matches returns up to most of the files and directories that a target names, and an error for none.
func (t target) matches(u volume.User, search volume.Attributes, most int) ([]volume.Info, error) {
	return t.matchesBy(u, u.Describe, search, most)
}

func (t target) matchesBy(u volume.User, describe func(volume.Path) (volume.Info, error), search volume.Attributes, most int) (found []volume.Info, err error) {
	if t.pattern != nil {
		err = u.List(*t.pattern, search, volume.BeforeFirst, func(info volume.Info, _ uint32) bool {
			found = append(found, info)
			return len(found) < most
		})
	} else if info, missing := describe(t.Path); missing != nil {
		if _, err = u.DirectoryRights(t.Parent()); err == nil && !errors.Is(missing, ncp.ErrBadPath) {
			err = missing
		}
	} else if search.Admits(info.Attributes) {
		found = append(found, info)
	}
	if err == nil && found == nil {
		err = ncp.ErrFailure
	}
	return found, err
}

// readFirst describes the first that a request names.
func (space nameSpace) readFirst(c *station.Call, search volume.Attributes) (volume.Info, error) {
	t, err := space.read(c)
	if err != nil {
		return volume.Info{}, err
	}
	found, err := t.matches(c.VolumeUser(), search, 1)
	if err != nil {
		return volume.Info{}, err
	}
	return found[0], nil
}

// The bits of a request for information that matter. The other fields cost nothing, and are always filled in.
const (
	wantsName   = 0x0001
	wantsNumber = 0x0400
)

// informationSize is that of a description without its name.
const informationSize = 76

// putFound appends the description of a file or directory that exists.
func (space nameSpace) putFound(c *station.Call, u volume.User, info volume.Info, wanted uint32) (err error) {
	number := volume.NoEntry
	if wanted&wantsNumber != 0 {
		number, err = u.Number(info)
	}
	space.putInformation(c, info, number, wanted)
	return err
}

func (space nameSpace) putInformation(c *station.Call, info volume.Info, number volume.EntryNumber, wanted uint32) {
	blocks := uint32(volume.BlocksOf(int64(info.Size)))
	volumeNumber, _ := info.Path().Volume()
	flags := uint16(isPrimaryEntry)
	if info.Attributes&volume.Directory != 0 {
		flags |= isSubdirectory
	}
	c.Out.U32LE(blocks)
	c.Out.U32LE(uint32(info.Attributes))
	c.Out.U16LE(flags)
	c.Out.U32LE(info.Size)
	c.Out.U32LE(blocks)
	c.Out.U16LE(1) // data stream
	c.Out.U32LE(uint32(info.Created))
	c.Out.ID(info.Owner)
	c.Out.U32LE(uint32(info.Modified))
	c.Out.ID(info.Updater)
	c.Out.U16LE(info.Accessed.Date())
	c.Out.U32LE(uint32(info.Archived))
	c.Out.ID(info.Archiver)
	c.Out.U16LE(newMask(info.Mask))
	c.Out.U32LE(uint32(number)) // which is the same in both name spaces
	c.Out.U32LE(uint32(number))
	c.Out.U32LE(uint32(volumeNumber))
	c.Out.Zeros(3 * 4)                 // of extended attributes
	c.Out.U32LE(uint32(longNameSpace)) // in which it was made; Linux would show a DOS file's name in lower case
	if wanted&wantsName == 0 {
		return
	}
	if _, name := info.Path().Volume(); info.Path().IsTop() {
		c.Out.Counted(name)
	} else {
		c.Out.Counted(space.nameOf(info))
	}
}
