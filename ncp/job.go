package ncp

// JobFlags are a queue job's control flags.
type JobFlags uint8

// The control flags.
const (
	JobAutoStart    JobFlags = 0x08 // keep the job if its creator is lost while writing it
	JobRestart      JobFlags = 0x10 // keep the job if its job server aborts or is lost
	JobOpen         JobFlags = 0x20 // still being written
	JobUserHold     JobFlags = 0x40
	JobOperatorHold JobFlags = 0x80
)

// QueueFlags are a queue's status bits.
type QueueFlags uint8

// The status bits.
const (
	QueueNoNewJobs    QueueFlags = 0x01
	QueueNoNewServers QueueFlags = 0x02
	QueueNoService    QueueFlags = 0x04
)

// AnyJobType asks for a job of any type.
const AnyJobType = 0xFFFF

// A Ticket is the part of a job that its creator supplies and may change.
type Ticket struct {
	TargetServer ObjectID // AnyObject for any
	TargetTime   Time     // AtOnce for no delay
	Type         uint16   // for printing, the form number
	Flags        JobFlags
	Description  [50]byte  // ends at the first NUL
	ClientArea   [152]byte // opaque to the server; a print job has a PrintRecord here
}

// NewTicket returns a ticket for any job server at any time, whose job
// survives a failed job server. The description is cut to 49 bytes.
func NewTicket(description string) Ticket {
	t := Ticket{TargetServer: AnyObject, TargetTime: AtOnce, Flags: JobRestart}
	copy(t.Description[:len(t.Description)-1], description)
	return t
}

// A JobStation is the connection that created a job, or the one that services it.
type JobStation struct {
	Connection uint32
	Task       uint32
	Object     ObjectID
}

// A Job is a queue entry as it travels.
type Job struct {
	Ticket
	Number   uint16
	Next     uint16 // the following job's number, or 0; in the new form only
	Position uint16 // 1 is first
	Entered  Time
	Client   JobStation
	Server   JobStation // zero unless the job is in service
	FileName string
	Handle   uint32 // of the job's file, in a reply to create or service
}

// A JobForm is one of the two layouts of a job and of the numbers around it.
type JobForm uint8

// The two forms: NetWare 2.1's, of 256 bytes, and that of 3.11 and later, of 280.
const (
	OldJobForm JobForm = iota
	NewJobForm
)

// JobNumber reads a job number. The new form has the old one's two bytes and
// two more, which NETX fills with rubbish and some clients leave out.
func (r *Reader) JobNumber(f JobForm) uint16 {
	number := r.U16BE()
	if f == NewJobForm {
		r.Bytes(min(2, r.Len()))
	}
	return number
}

// JobNumber appends a job number.
func (w *Writer) JobNumber(f JobForm, number uint16) {
	w.U16BE(number)
	if f == NewJobForm {
		w.Zeros(2)
	}
}

// Count reads a number that is one byte in the old form and a little-endian
// long word in the new.
func (r *Reader) Count(f JobForm) uint32 {
	if f == OldJobForm {
		return uint32(r.U8())
	}
	return r.U32LE()
}

// Count appends such a number. In the old form it stops at 255.
func (w *Writer) Count(f JobForm, n uint32) {
	if f == OldJobForm {
		w.U8(uint8(min(n, 255)))
	} else {
		w.U32LE(n)
	}
}

// FileHandle reads a six-byte file handle. Clients invent its first two bytes.
func (r *Reader) FileHandle() uint32 {
	r.Bytes(2)
	return r.U32LE()
}

// FileHandle appends a six-byte file handle.
func (w *Writer) FileHandle(handle uint32) {
	w.Zeros(2)
	w.U32LE(handle)
}

func (r *Reader) station(f JobForm) JobStation {
	return JobStation{Connection: r.Count(f), Task: r.Count(f), Object: r.ID()}
}

func (w *Writer) station(f JobForm, s JobStation) {
	w.Count(f, s.Connection)
	w.Count(f, s.Task)
	w.ID(s.Object)
}

// JobHead reads a job up to its description, which is all that a reply to
// create or service carries.
func (r *Reader) JobHead(f JobForm) (j Job) {
	if f == NewJobForm {
		r.Bytes(6)
		j.Next = r.JobNumber(f)
	}
	j.Client = r.station(f)
	j.TargetServer = r.ID()
	r.Fill(j.TargetTime[:])
	r.Fill(j.Entered[:])
	j.Number = r.JobNumber(f)
	j.Type = r.U16BE()
	if f == OldJobForm {
		j.Position, j.Flags = uint16(r.U8()), JobFlags(r.U8())
		j.FileName = string(r.Padded(14))
		j.Handle = r.FileHandle()
	} else {
		j.Position, j.Flags = r.U16LE(), JobFlags(r.U16LE())
		length, name := int(r.U8()), r.Bytes(13)
		j.FileName = string(name[:min(length, len(name))])
		j.Handle = r.U32LE()
	}
	j.Server = r.station(f)
	return j
}

// Job reads a whole job.
func (r *Reader) Job(f JobForm) Job {
	j := r.JobHead(f)
	r.Fill(j.Description[:])
	r.Fill(j.ClientArea[:])
	return j
}

// JobHead appends a job up to its description.
func (w *Writer) JobHead(f JobForm, j *Job) {
	if f == NewJobForm {
		w.U16BE(0xFFFF) // record in use
		w.Zeros(4)      // previous record, which no client follows
		w.JobNumber(f, j.Next)
	}
	w.station(f, j.Client)
	w.ID(j.TargetServer)
	w.Bytes(j.TargetTime[:])
	w.Bytes(j.Entered[:])
	w.JobNumber(f, j.Number)
	w.U16BE(j.Type)
	if f == OldJobForm {
		w.Count(f, uint32(j.Position))
		w.U8(uint8(j.Flags))
		w.Padded(j.FileName, 13)
		w.U8(0)
		w.FileHandle(j.Handle)
	} else {
		w.U16LE(j.Position)
		w.U16LE(uint16(j.Flags))
		w.U8(uint8(min(len(j.FileName), 13)))
		w.Padded(j.FileName, 13)
		w.U32LE(j.Handle)
	}
	w.station(f, j.Server)
}

// Job appends a whole job.
func (w *Writer) Job(f JobForm, j *Job) {
	w.JobHead(f, j)
	w.Bytes(j.Description[:])
	w.Bytes(j.ClientArea[:])
}
