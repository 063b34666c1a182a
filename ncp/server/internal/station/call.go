package station

import (
	"time"

	"ncpd/bindery"
	"ncpd/internal/calls"
	"ncpd/internal/files/volume"
	"ncpd/ncp"
)

// LeastBufferSize is how much file data goes in a packet until a station asks for more.
const LeastBufferSize = 512

// A Call is one request of a station, and its reply.
type Call struct {
	*Station
	Row        *calls.Call
	Task       uint8
	In         ncp.Reader // the request's fields
	Out        ncp.Writer // the reply, after a header that is already there
	BufferSize int        // the most file data in one packet

	// A handler may set these.
	AfterReply func()
	Details    []any       // for the log of changes
	Reached    volume.Path // see [volume.User]

	volumeUser volume.User
}

// A Handler answers a call. It runs on the goroutine that read the request,
// and detaches before it waits. The volumes and the queues detach for it. If it
// returns an error, what it has put in the reply is dropped.
type Handler func(*Call) error

// Handlers are listed under the codes of their calls, such as "23/50".
type Handlers map[string]Handler

// Old makes the handler of a call's NetWare 2 form from one that serves both forms.
func Old(handle func(*Call, ncp.JobForm) error) Handler {
	return func(c *Call) error { return handle(c, ncp.OldJobForm) }
}

// New is Old for the form of NetWare 3.11, in which numbers are wider.
func New(handle func(*Call, ncp.JobForm) error) Handler {
	return func(c *Call) error { return handle(c, ncp.NewJobForm) }
}

// VolumeUser returns whose rights apply to files and directories. It is looked
// up once for each call, so that a change in the bindery counts from the next.
func (c *Call) VolumeUser() volume.User {
	u := &c.volumeUser
	if u.Locks == nil {
		id, borrowed := c.User(), c.Borrowed.Active()
		if borrowed {
			id = c.Borrowed.Creator
		}
		*u = c.Server.Volumes.User(id)
		u.Borrowed, u.Locks, u.Tracker, u.BeforeWait = borrowed, c.Locks, c.Tracker, c.detach
	}
	u.Reached = c.Reached
	return *u
}

// Detach lets the link go on without this call, which is about to wait.
func (c *Call) Detach() { c.Connection.Detach() }

// Room returns how many more bytes fit in the reply. Lists keep within the
// negotiated size, which to some stations includes the headers.
func (c *Call) Room() int {
	const headers = 64
	return ncp.ReplyHeaderSize + max(c.BufferSize-headers, LeastBufferSize) - len(c.Out)
}

// Name reads the name of an object or a property.
func (c *Call) Name() bindery.Name { return c.Server.Bindery.Name(c.In.Counted()) }

// Ref reads an object's type and name.
func (c *Call) Ref() bindery.Ref {
	return bindery.Ref{Type: ncp.ObjectType(c.In.U16BE()), Name: c.Name()}
}

// PutObject appends an object's ID, type and name.
func (c *Call) PutObject(o bindery.Object) {
	c.Out.ID(o.ID)
	c.Out.U16BE(uint16(o.Type))
	c.Out.Padded(o.Name, 48)
}

// PutTime appends a time and its day of the week.
func (c *Call) PutTime(t time.Time) {
	clock := ncp.NewTime(t)
	c.Out.Bytes(clock[:])
	c.Out.U8(uint8(t.Weekday()))
}
