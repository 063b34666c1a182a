package filecalls

import (
	"math"

	"ncpd/internal/files/volume"
	"ncpd/ncp"
	"ncpd/ncp/server/internal/station"
)

// The old calls have eight bits, without Supervisory, and know only directories.
// Function 87's are those that ncpfs's tools use.

// newRights adds NetWare 2's Open to Read and Write: PCONSOLE still looks for it.
func newRights(rights volume.Rights) uint16 {
	const open = 0x04
	if rights&(volume.MayRead|volume.MayWrite) != 0 {
		rights |= open
	}
	return uint16(rights)
}

func oldRights(rights volume.Rights) uint8 { return uint8(newRights(rights)) }

// oldAssignment spells Supervisory as all that it gives.
func oldAssignment(rights volume.Rights) uint8 {
	if rights&volume.Supervisory != 0 {
		rights = volume.AllRights
	}
	return oldRights(rights)
}

func modifyMask(c *station.Call) error {
	handle, granted, revoked := c.In.U8(), volume.Rights(c.In.U8()), volume.Rights(c.In.U8())
	dir, _, err := directory(c, handle, c.In.Counted())
	if err != nil {
		return err
	}
	return c.VolumeUser().Alter(dir, func(d *volume.Details) { d.Mask = d.Mask&^revoked | granted })
}

func addTrusteeOld(c *station.Call) error {
	handle, trustee := c.In.U8(), volume.Trustee{ID: c.In.ID(), Rights: volume.Rights(c.In.U8())}
	dir, _, err := directory(c, handle, c.In.Counted())
	if err != nil {
		return err
	}
	return c.VolumeUser().Grant(dir, trustee)
}

func readTrustee(c *station.Call) volume.Trustee {
	return volume.Trustee{ID: c.In.ID(), Rights: volume.Rights(c.In.U16LE())}
}

func addTrustee(c *station.Call) error {
	handle, trustee := c.In.U8(), readTrustee(c)
	p, err := c.Path(handle, c.In.Counted())
	if err != nil {
		return err
	}
	return c.VolumeUser().Grant(p, trustee)
}

func removeTrustee(c *station.Call) error {
	handle, id, _ := c.In.U8(), c.In.ID(), c.In.U8()
	p, err := c.Path(handle, c.In.Counted())
	if err != nil {
		return err
	}
	return c.VolumeUser().Revoke(p, id)
}

func getEffectiveRights(c *station.Call) error { return putRightsOf(c, c.VolumeUser()) }

func getObjectRights(c *station.Call) error {
	other := c.Server.Volumes.User(c.In.ID())
	if other.ID == 0 {
		return ncp.ErrNoSuchObject
	}
	return putRightsOf(c, other)
}

func putRightsOf(c *station.Call, other volume.User) error {
	p, err := c.Path(c.In.U8(), c.In.Counted())
	if err != nil {
		return err
	}
	rights, err := c.VolumeUser().RightsOf(other, p)
	c.Out.U16LE(newRights(rights))
	return err
}

// scanTrusteePaths starts at 0 or FFFF, and ends with a reply of zeros.
func scanTrusteePaths(c *station.Call, top volume.Path) error {
	index, id := int(c.In.U16BE())%math.MaxUint16, c.In.ID()
	p, rights, err := c.VolumeUser().Assignment(top, id, index)
	if p.IsZero() {
		c.Out.Zeros(8)
		return err
	}
	c.Out.U16BE(uint16(index + 1))
	c.Out.ID(id)
	c.Out.U8(oldAssignment(rights))
	c.Out.Counted(p.String())
	return nil
}

// trusteeSet reads a count, a path in a field of fixed size, and the trustees.
func trusteeSet(c *station.Call, space nameSpace) (p volume.Path, trustees []volume.Trustee, err error) {
	const pathField = 307
	count, fields := int(c.In.U16LE()), c.In
	if p, err = space.readPath(c); err != nil {
		return p, nil, err
	}
	c.In = fields
	c.In.Bytes(pathField)
	for len(trustees) < count && c.In.Err() == nil {
		trustees = append(trustees, readTrustee(c))
	}
	c.Details = []any{"at", p.String()}
	return p, trustees, c.In.Err()
}

func addTrusteeSet(c *station.Call) error {
	space, _, rights := readNameSpace(c), c.In.Bytes(3), c.In.U16LE()
	p, trustees, err := trusteeSet(c, space)
	if err != nil {
		return err
	}
	if rights != math.MaxUint16 { // which says that each has its own
		for i := range trustees {
			trustees[i].Rights = volume.Rights(rights)
		}
	}
	return c.VolumeUser().Grant(p, trustees...)
}

func removeTrusteeSet(c *station.Call) error {
	space, _ := readNameSpace(c), c.In.U8()
	p, trustees, err := trusteeSet(c, space)
	if err != nil {
		return err
	}
	var objects []ncp.ObjectID
	for _, t := range trustees {
		objects = append(objects, t.ID)
	}
	return c.VolumeUser().Revoke(p, objects...)
}
