package station

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"ncpd/bindery"
	"ncpd/internal/account"
	"ncpd/internal/account/password"
	"ncpd/internal/files/lock"
	"ncpd/internal/files/volume"
	"ncpd/ipx"
	"ncpd/ncp"
	"ncpd/qms"
)

// A Connection is all that a handler can ask of a station's connection.
type Connection interface {
	// Detach lets the link go on without the running call, which is about to wait.
	Detach()
	// Notify tells the station that a message waits.
	Notify()
	// Keep stops the connection from giving way to a new one. It reports false
	// if that would leave no room for a supervisor.
	Keep(isSupervisor bool) bool
	// Clear ends the connection. The channel is closed once all that it held is free.
	Clear() <-chan struct{}
}

// An Origin is where a station is.
type Origin struct {
	// Address is what calls report. Over IP, the network is the last four
	// bytes of the IP address, and the node is 0.
	Address ipx.Addr
	OverIP  bool
	Name    string       // for the log
	Machine fmt.Stringer // comparable; stays the same when the station connects again
}

// A Station is what one connection holds.
type Station struct {
	Server     *Server
	Connection Connection
	Context    context.Context // ends with the connection; a call that waits long watches it
	Number     uint16
	Origin     Origin
	Attached   time.Time

	// Other stations may use these.
	Mailbox     Mailbox
	Refused     atomic.Pointer[Refusal] // nil unless the last login failed
	login       atomic.Pointer[Login]
	transaction atomic.Uint32 // see [Station.Transaction]

	// These belong to the running call.
	Key      *password.Key
	Files    Handles
	Locks    *lock.Station
	Tracker  *volume.Tracker
	Queues   *qms.Session
	Borrowed BorrowedRights
	Spool    Spool
	Listing  Listing
	JobTypes []uint16 // reused, so that polling a queue allocates nothing

	LockCompleted bool // the last of the calls 105-110 succeeded, and 112 has not asked

	detach func() // Connection.Detach, bound once
}

// A Login says who is at a station.
type Login struct {
	Object ncp.ObjectID
	Since  time.Time
	Proof  bindery.Proof
}

// A Refusal is why a station's last login failed.
type Refusal struct {
	Name string
	Err  error
}

// BorrowedRights are those of a job's creator, which its job server has taken.
// They count for files only, and end with the job's service, however that ends.
type BorrowedRights struct {
	Creator ncp.ObjectID
	Job     *qms.File
}

// Active reports whether the station has them now.
func (b BorrowedRights) Active() bool { return b.Job != nil && !b.Job.Revoked() }

// Attach returns a new station, where nobody is logged in.
func (s *Server) Attach(ctx context.Context, number uint16, origin Origin, connection Connection) *Station {
	st := &Station{
		Server: s, Connection: connection, Context: ctx, Number: number, Origin: origin, Attached: s.Now(),
		Locks: s.Locks.Station(number), detach: connection.Detach,
	}
	st.Tracker = s.Volumes.Tracker(st.Locks, st.detach)
	st.Files.series = uint16(rand.Uint32())
	st.resetFiles()
	st.startSession(0)
	return st
}

func (s *Station) startSession(user ncp.ObjectID) {
	s.Queues = s.Server.Queues.Session(user, uint32(s.Number))
	s.Queues.BeforeWait = s.detach
}

// Login returns nil if nobody is logged in.
func (s *Station) Login() *Login { return s.login.Load() }

// User returns who is logged in, or 0.
func (s *Station) User() ncp.ObjectID {
	if login := s.Login(); login != nil {
		return login.Object
	}
	return 0
}

// Bindery returns the bindery as the station's user sees it.
func (s *Station) Bindery() bindery.View { return s.Server.Bindery.As(s.User()) }

// Attempt describes a try at an object's password from this station.
func (s *Station) Attempt(ref bindery.Ref, proof bindery.Proof) account.Attempt {
	return account.Attempt{
		Ref: ref, Proof: proof, Place: account.Place(ipx.AppendAddr(nil, s.Origin.Address)), Origin: s.Origin.Machine, Fleeting: s.Origin.OverIP,
	}
}

// LogIn makes an object that the gate has let through the station's user.
func (s *Station) LogIn(id ncp.ObjectID, proof bindery.Proof) error {
	if !s.Connection.Keep(s.Server.Bindery.As(id).IsSupervisor()) {
		return ncp.ErrNoFreeSlot
	}
	if s.User() != 0 {
		s.LogOut()
	}
	s.login.Store(&Login{Object: id, Since: s.Server.Now(), Proof: proof})
	// An account that was disabled since the gate looked has not found this login to end it.
	if s.IsShutOut() {
		s.login.Store(nil)
		return ncp.ErrAccountDisabled
	}
	s.Refused.Store(nil)
	s.startSession(id)
	return nil
}

// IsShutOut reports whether the station is logged in to an account that is deleted, disabled or expired.
func (s *Station) IsShutOut() bool {
	id := s.User()
	return id != 0 && s.Server.Gate.ShutsOut(s.Server.Bindery.As(ncp.Supervisor), id)
}

// LogOut settles the station's jobs, and frees all that it holds.
func (s *Station) LogOut() {
	s.interruptSpool()
	if err := s.Queues.Close(); err != nil {
		s.Server.Log.Error("cannot settle a station's jobs", "connection", s.Number, "error", err)
	}
	s.release()
}

// ShutDown is LogOut for a server that stops. Jobs stay as they are: a shutdown
// is not a job server's failure, which could remove one.
func (s *Station) ShutDown() {
	s.interruptSpool()
	s.release()
}

func (s *Station) release() {
	s.DiscardSpool()
	s.resetFiles()
	s.Server.binderyCloser.CompareAndSwap(s, nil)
	s.releaseHolds(s.login.Swap(nil))
	s.Mailbox.clear()
	s.Borrowed = BorrowedRights{}
	s.Listing = Listing{}
	s.LockCompleted = false
	s.startSession(0)
}

// releaseHolds frees what an account server has set aside, once it is logged in nowhere.
func (s *Station) releaseHolds(ended *Login) {
	if ended == nil || !s.Server.Accounting.HasHolds(ended.Object) {
		return
	}
	for other := range s.Server.Stations() {
		if other.User() == ended.Object {
			return
		}
	}
	s.Server.Accounting.ReleaseHolds(ended.Object)
}
