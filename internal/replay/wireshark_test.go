package replay

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"ncpd/internal/calls"
	"ncpd/internal/replay/capture"
	"ncpd/ncp"
)

// A desk is a supervisor's station with what a kind of call needs.
type desk struct {
	*workstation
	queue, job, dir, file, semaphore string
	name                             string // of a new user, file and directory
}

func newDesk(s *studio, number int, call *calls.Call) *desk {
	d := &desk{workstation: s.attach(), name: fmt.Sprint("N", number), job: zeros(8), file: zeros(7)}
	d.call(23, 20, user("SUPERVISOR")+counted("SECRET"))
	switch sub := call.Code.Subfunction; {
	case call.Code.Function == 23 && sub >= 100 && sub <= 138:
		d.makeQueue()
	case call.Code.Function == 23 && sub >= 20 && sub <= 76:
		d.makeUser()
	default:
		d.makeFiles()
	}
	return d
}

func (d *desk) makeUser() {
	d.call(23, 50, "\x00\x31"+user(d.name))
	d.call(23, 64, user(d.name)+counted("")+counted("OLD"))
	d.call(23, 57, user(d.name)+"\x00\x31"+counted("ITEM"))
	d.call(23, 62, user(d.name)+"\x01\x00"+counted("ITEM")+zeros(128))
	d.call(23, 57, user(d.name)+"\x02\x31"+counted("SET"))
	d.call(23, 65, user(d.name)+counted("SET")+user("SUPERVISOR"))
}

func (d *desk) makeQueue() {
	d.queue = d.call(23, 100, "\x00\x03"+counted(d.name)+"\x00"+counted("SYS:SYSTEM"))
	for _, set := range []string{"Q_USERS", "Q_OPERATORS", "Q_SERVERS"} {
		d.call(23, 65, "\x00\x03"+counted(d.name)+counted(set)+user("SUPERVISOR"))
	}
	d.call(23, 111, d.queue)
	d.job = d.queue + d.call(23, 121, d.queue+d.ticket(ncp.NewJobForm))[38:42]
}

func (d *desk) makeFiles() {
	d.call(22, 10, "\x00\xFF"+counted("SYS:"+d.name))
	d.dir = d.call(22, 18, "\x00G"+counted("SYS:"+d.name))[:1]
	d.call(22, 10, d.dir+"\xFF"+counted("SUB"))
	d.call(22, 39, d.dir+supervisorID+"\xFF\x00"+counted("SUB"))
	d.call(66, 0, "\x00"+d.call(67, 0, d.dir+"\x00"+counted("SHUT"))[:6])
	d.file = "\x00" + d.call(67, 0, d.dir+"\x00"+counted("OPEN"))[:6]
	d.call(73, 0, d.file+zeros(4)+"\x00\x05hello")
	d.semaphore = d.call(32, 0, "\x01"+counted(d.name))[:4]
}

const supervisorID = "\x00\x00\x00\x01"

func zeros(n int) string { return string(make([]byte, n)) }

func (d *desk) ticket(form ncp.JobForm) string {
	return jobBytes(form, ncp.Job{Ticket: ncp.NewTicket("report"), Number: 1})
}

// after makes a call that prepares another, and returns that one's fields.
func (d *desk) after(function, subfunction uint8, first, fields string) string {
	d.Helper()
	d.call(function, subfunction, first)
	return fields
}

func (d *desk) erased(fields string) string {
	return d.after(68, 0, d.after(66, 0, d.file, d.dir+"\x00"+counted("OPEN")), fields)
}

func (d *desk) started(fields string) string { return d.after(23, 127, d.job, fields) }
func (d *desk) serviced(fields string) string {
	return d.after(23, 124, d.started(d.queue+"\xFF\xFF"), fields)
}

// fieldsFor returns a request that should succeed. Where it knows none, zeros may do.
func (d *desk) fieldsFor(code string, least int) string {
	me, self, old := user(d.name), string([]byte{byte(d.connection), byte(d.connection >> 8), 0, 0}), d.job[:6]
	shut, sub, region := counted("SHUT"), counted("SUB"), d.file[1:]+zeros(7)+"\x01"
	path := "\x00" + d.dir + zeros(3) + "\x00\x01" + sub
	trusteeSet := path + zeros(307-len(path)) + supervisorID + "\x03\x00"
	const first, all = "\xFF\xFF\xFF\xFF", "\xFF\x0F\x00\x00"
	scan := "\x00\x00\xFF\x0F\x00\x00" + first + "\x00" + d.dir + zeros(5)
	scanned := func() string {
		reply := d.call(87, 16, d.erased(scan))
		return zeros(2) + reply[:4] + reply[12:20]
	}
	switch code {
	case "3", "105":
		return d.dir + "\x00\x00\x00" + counted("OPEN")
	case "5", "7":
		return d.after(3, 0, d.dir+"\x01\x00\x00"+shut, d.dir+shut)
	case "9", "107":
		return "\x01\x00\x00" + counted(d.name)
	case "11", "12":
		return d.after(9, 0, "\x01\x00\x00"+counted(d.name), counted(d.name))
	case "26", "109":
		return "\x01" + region + "\x00\x00"
	case "28", "30":
		return d.after(26, 0, "\x01"+region+"\x00\x00", "\x00"+region)
	case "23/230":
		return supervisorID
	case "23/234":
		return self[:2]
	case "23/235", "23/241":
		return self[:2] + zeros(2)
	case "23/236", "23/238":
		return d.after(26, 0, "\x01"+region+"\x00\x00", "\x00"+d.call(23, 244, d.dir+counted("OPEN"))+zeros(2))
	case "23/237":
		return self[:2] + d.fieldsFor("23/238", 0)
	case "23/239":
		return d.after(9, 0, "\x01\x00\x00"+counted(d.name), self[:2]+zeros(2))
	case "23/240", "23/242":
		return d.after(9, 0, "\x01\x00\x00"+counted(d.name), zeros(2)+counted(d.name))
	case "32/0", "111/0":
		return "\x01" + counted("OTHER")
	case "32/1", "32/3", "32/4", "111/1", "111/3", "111/4":
		return d.semaphore
	case "32/2", "111/2":
		return d.semaphore + "\x00\x00"
	case "17/0", "21/9", "23/13":
		return counted("text")
	case "17/1":
		return d.after(17, 0, counted("text"), "\x00")
	case "17/3":
		return d.dir + shut
	case "17/9":
		return d.dir + counted("SPOOL")
	case "21/0", "23/209":
		return "\x01" + self[:1] + counted("Lunch")
	case "21/10":
		return "\x01\x00" + self + counted("Lunch")
	case "23/253":
		return "\x01" + self + counted("Lunch")
	case "21/1", "21/11":
		return d.after(21, 0, "\x01"+self[:1]+counted("Lunch"), "")
	case "23/19", "23/22", "23/210":
		return self[:1]
	case "23/26", "23/28", "23/254":
		return self
	case "23/211":
		return "\xFF"
	case "33":
		return "\x04\x00"
	case "97":
		return "\x05\xDC\x00"
	case "101":
		return "ABCD\x00\x00\x05\xDC\x40\x10\x00\x00\x40\x00\x00\x00\x40\x00"

	case "23/20", "23/63":
		return me + counted("OLD")
	case "23/64":
		return me + counted("OLD") + counted("NEW")
	case "23/24", "23/74":
		return d.proved(d.name, "OLD")
	case "23/75":
		return d.changing(d.name, "OLD", "NEW")
	case "23/21":
		return user("SUPERVISOR")
	case "23/27":
		return zeros(4) + user("SUPERVISOR")
	case "23/50":
		return "\x00\x31" + user("MADE")
	case "23/51", "23/53":
		return me
	case "23/52":
		return me + counted("RENAMED")
	case "23/54", "23/72":
		return supervisorID
	case "23/55":
		return "\xFF\xFF\xFF\xFF" + user("*")
	case "23/56":
		return "\x33" + me
	case "23/57":
		return me + "\x00\x31" + counted("MADE")
	case "23/58":
		return me + counted("ITEM")
	case "23/59":
		return me + "\x33" + counted("ITEM")
	case "23/60":
		return me + "\xFF\xFF\xFF\xFF" + counted("*")
	case "23/61":
		return me + "\x01" + counted("SET")
	case "23/62":
		return me + "\x01\x00" + counted("ITEM") + zeros(128)
	case "23/65":
		return me + counted("SET") + user("ALICE")
	case "23/66", "23/67":
		return me + counted("SET") + user("SUPERVISOR")
	case "23/76":
		return "\xFF\xFF\xFF\xFF" + me + counted("SET")

	case "23/100":
		return "\x00\x03" + counted("MADE") + "\x00" + counted("SYS:SYSTEM")
	case "23/101", "23/102", "23/107", "23/111", "23/112", "23/125":
		return d.queue
	case "23/103":
		return d.queue + "\x01"
	case "23/126", "23/129":
		return d.queue + "\x01\x00\x00\x00"
	case "23/104", "23/109":
		return d.queue + d.ticket(ncp.OldJobForm)
	case "23/121", "23/123":
		return d.queue + d.ticket(ncp.NewJobForm)
	case "23/105", "23/106", "23/108", "23/120":
		return old
	case "23/122", "23/127", "23/128", "23/135":
		return d.job
	case "23/110":
		return old + "\x01"
	case "23/130":
		return d.job + "\x01\x00\x00\x00"
	case "23/113", "23/124":
		return d.started(d.queue + "\xFF\xFF")
	case "23/114":
		return d.serviced(old + zeros(4))
	case "23/115", "23/116":
		return d.serviced(old)
	case "23/131":
		return d.serviced(d.job + zeros(4))
	case "23/132", "23/133":
		return d.serviced(d.job)
	case "23/118":
		return d.queue + supervisorID + self[:1]
	case "23/134":
		return d.queue + supervisorID + self
	case "23/150":
		return d.account()
	case "23/151":
		return "\x00\x07\x00\x00\x00\x05" + zeros(4) + d.account()[:2] + "\x80\x00" + counted("SUPERVISOR") + counted("Pages")
	case "23/152":
		return "\x00\x00\x00\x05" + d.account()
	case "23/153":
		return "\x00\x07" + d.account()[:2] + "\x80\x00" + counted("SUPERVISOR") + counted("Jam")
	case "23/119":
		return d.queue + zeros(64)
	case "23/136":
		return d.started(d.job + d.laser())
	case "23/137", "23/138":
		return d.started(d.queue + "\x01\x00\x00\x00\x01\x00\x00\x00\x00\x00")

	case "22/1", "22/20", "22/21", "22/23", "22/31", "22/35", "22/45":
		return d.dir
	case "22/0":
		return d.dir + d.dir + sub
	case "22/2":
		return d.dir + "\x00\x01" + counted("*")
	case "22/3", "22/42", "62", "23/244":
		return d.dir + sub
	case "22/4":
		return d.dir + "\x01\x02" + sub
	case "22/5":
		return counted("SYS")
	case "22/10":
		return d.dir + "\xFF" + counted("MADE")
	case "22/11", "22/18", "22/19", "22/22", "22/38":
		return d.dir + "\x00" + sub
	case "22/12":
		return d.dir + "\x01" + sub
	case "22/13", "22/14", "22/43":
		return d.dir + supervisorID + "\x03" + sub
	case "22/39":
		return d.dir + supervisorID + "\x03\x00" + sub
	case "22/15":
		return d.dir + sub + counted("RENAMED")
	case "22/24":
		return d.call(22, 23, d.dir)
	case "22/25":
		return d.dir + "\x1C\x6E\x79\x2D" + supervisorID + "\xFF" + sub
	case "22/17":
		return d.erased(d.dir)
	case "22/27":
		return d.erased(d.dir + first)
	case "22/28":
		return d.dir + d.call(22, 27, d.erased(d.dir+first))[:4] + counted("OPEN") + counted("BACK")
	case "22/29":
		return d.dir + d.call(22, 27, d.erased(d.dir+first))[:4]
	case "87/16":
		return d.erased(scan)
	case "87/17":
		return scanned() + counted("BACK")
	case "87/18":
		return scanned()
	case "22/33":
		return "\x00" + supervisorID + "\x00\x00\x01\x00"
	case "22/36":
		return d.dir + "\x00\x01\x00\x00"
	case "34/2", "34/3":
		return d.after(34, 1, "", "")
	case "34/4":
		return d.call(34, 2, d.after(34, 1, "", ""))
	case "22/30", "22/40":
		return d.dir + "\x00\xFF\xFF\xFF\xFF" + shut
	case "22/37":
		entry := d.call(22, 30, d.dir+"\x00\xFF\xFF\xFF\xFF"+shut)
		return d.dir + "\x00" + entry[:4] + "\x02\x00\x00\x00" + entry[4:]
	case "22/34", "22/41", "23/14":
		return "\x00" + supervisorID
	case "22/46":
		return d.dir + "\x00\x01" + shut + d.dir + "\x01" + counted("RENAMED")
	case "22/48", "23/243":
		return d.call(23, 244, d.dir+sub) + "\x00"
	case "22/49":
		return "\x00" + d.dir + "\x00\x01" + shut
	case "22/50":
		return supervisorID + d.dir + sub
	case "23/71":
		return zeros(3) + supervisorID
	case "87/5":
		return "\x00\x00\x06\x80" + zeros(4) + path
	case "87/1":
		return "\x04\x09\x06\x00" + all + zeros(4) + "\x03\x00\x00" + d.dir + zeros(4) + "\x01" + counted("A long name")
	case "87/2", "87/22":
		return "\x04" + zeros(map[string]int{"87/2": 1, "87/22": 3}[code]) + path
	case "87/3":
		return "\x04\x00\x06\x80" + all + d.call(87, 2, "\x04\x00\x00"+d.dir+zeros(5)) + counted("\xFF*")
	case "87/20":
		return "\x04\x00\x06\x80" + all + "\x09\x00" + d.call(87, 2, "\x04\x00\x00"+d.dir+zeros(5)) + counted("\xFF*")
	case "87/4":
		return "\x04\x00\x16\x00" + path[:7] + path[:7] + sub + counted("A long name")
	case "87/6", "87/29":
		return "\x04\x04\x06\x80" + all + path
	case "87/7":
		return "\x04\x00\x06\x80\x02\x00\x00\x00\x02" + zeros(37) + path
	case "87/8":
		return "\x04\x00\x06\x80" + path
	case "87/9":
		return "\x04\x00" + d.dir + "\x00" + path
	case "87/12":
		return "\x04\x00\x01\x00" + path
	case "87/19":
		return "\x00\x04\x00\x00" + d.call(87, 22, zeros(4)+path)[:4] + "\x93\x34\x00\x00" // all but the times
	case "87/25":
		return "\x00\x04\x00" + d.call(87, 22, zeros(4)+path)[:4] + "\x01\x00\x00\x00" + counted("A long name")
	case "87/21":
		return "\x04" + d.dir
	case "87/28":
		return "\x04\x04\x00\x00" + first + first + path
	case "86/2":
		return zeros(24) + "\x01\x00K"
	case "86/3", "86/4":
		return zeros(20)
	case "87/10":
		return "\x00\x00\x06\x80\xFF\xFF\x01\x00" + trusteeSet
	case "87/11":
		return "\x00\x00\x01\x00" + trusteeSet
	case "23/15", "64":
		return "\xFF\xFF" + d.dir + "\x00" + shut
	case "23/16":
		return d.call(23, 15, "\xFF\xFF"+d.dir+"\x00"+shut)[16:] + d.dir + "\x00" + shut
	case "63":
		return d.call(62, 0, d.dir+"\x00")[:5] + "\x00" + shut
	case "59", "61", "66", "71":
		return d.file
	case "65", "68":
		return d.dir + "\x00" + shut
	case "67", "77":
		return d.dir + "\x00" + counted("MADE")
	case "69":
		return d.dir + "\x00" + shut + d.dir + counted("RENAMED")
	case "70", "79":
		return "\x00" + d.dir + "\x00" + shut
	case "76":
		return d.dir + "\x00\x01" + shut
	case "72":
		return d.file + zeros(4) + "\x02\x00"
	case "73":
		return d.file + zeros(4) + "\x00\x02Hi"
	case "74":
		return d.file + d.file[1:] + zeros(7) + "\x05\x00\x00\x00\x05"
	case "75":
		return d.file + "\x79\x2D\x1C\x6E"
	}
	return zeros(least)
}

// account turns accounting on as SYSCON would, and returns the name of an object that has a balance.
func (d *desk) account() string {
	server, supervisor := "\x00\x04"+counted(strings.TrimRight(d.call(23, 17, "")[:48], "\x00")), "\x00\x01"+counted("SUPERVISOR")
	d.try(23, 57, server+"\x02\x31"+counted("ACCOUNT_SERVERS"))
	d.try(23, 65, server+counted("ACCOUNT_SERVERS")+supervisor)
	d.try(23, 57, supervisor+"\x00\x32"+counted("ACCOUNT_BALANCE"))
	d.call(23, 62, supervisor+"\x01\x00"+counted("ACCOUNT_BALANCE")+"\x00\x00\x01\x00"+zeros(124))
	return supervisor
}

// everyCall records one call for each row of the call table, each from a new
// station. It returns the recording, and the calls that did not succeed.
func everyCall(t *testing.T) (recording string, refused []string) {
	rows := calls.All()
	down := slices.IndexFunc(rows, func(c *calls.Call) bool { return c.Code.Function == 23 && c.Code.Subfunction == 211 })
	rows = slices.Concat(rows[:down], rows[down+1:], rows[down:down+1])
	return record(t, t.TempDir(), nil, func(s *studio) {
		s.furnish()
		for i, call := range rows {
			d, code := newDesk(s, i, call), call.Code.String()
			if code == "112" {
				d.call(107, 0, d.fieldsFor("107", 0))
			}
			if d.try(call.Code.Function, call.Code.Subfunction, d.fieldsFor(code, call.LeastLength())).Code() != 0 {
				refused = append(refused, code)
			}
			if code == "23/203" {
				d.call(23, 204, "")
			}
			if code != "23/211" {
				d.write(append(ncp.AppendHeader(nil, ncp.DestroyConnection, d.sequence+1, d.connection, 0), 0))
				d.read()
			}
		}
	}), refused
}

// malformedReplies returns the calls whose replies Wireshark cannot read, and how many replies it has read.
func malformedReplies(t *testing.T, recording string) (codes []string, replies int) {
	out, err := exec.Command("tshark", "-n", "-r", recording, "-Y", "ncp.type == 0x3333 || _ws.malformed", "-T", "fields", "-e", "frame.number", "-e", "ncp.req_frame_num", "-e", "_ws.malformed").Output()
	check(t, err)
	verdicts := map[string]string{}
	for line := range strings.Lines(string(out)) {
		frame, verdict, _ := strings.Cut(line, "\t")
		verdicts[frame] = verdict
	}
	eachPacket(t, recording, func(p *capture.Packet) {
		verdict, read := verdicts[strconv.Itoa(p.Frame)]
		pairedWith, malformed, _ := strings.Cut(verdict, "\t")
		malformed = strings.TrimSpace(malformed)
		switch {
		case read && p.Kind == capture.Reply && p.Asked.Type() == ncp.CreateConnection && pairedWith != "" && pairedWith != strconv.Itoa(p.AskedIn):
			// ncpfs gives 1111 the sequence number 1. Wireshark then takes the reply for that
			// to an earlier connection's first request, and misses the fields of that.
		case p.Kind == capture.Reply && !read:
			t.Errorf("%s: Wireshark sees no reply in frame %d", recording, p.Frame)
		case p.Kind == capture.Reply:
			if replies++; malformed != "" && !slices.Contains(codes, codeOf(p.Asked)) {
				codes = append(codes, codeOf(p.Asked))
			}
		case malformed != "" && p.Kind != capture.Request:
			codes = append(codes, fmt.Sprint("frame ", p.Frame))
		}
	})
	return codes, replies
}

func needTshark(t *testing.T) {
	if _, err := exec.LookPath("tshark"); err != nil && os.Getenv("CI") == "" {
		t.Skip("tshark is not installed")
	}
}

func TestEveryCall(t *testing.T) {
	recording, refused := everyCall(t)
	// 34/0 says yes with the code FF.
	if alwaysRefused := []string{"34/0"}; !slices.Equal(refused, alwaysRefused) {
		t.Errorf("the calls %v are refused, want only %v: give fieldsFor a request for each new one", refused, alwaysRefused)
	}
	t.Run("replays", func(t *testing.T) { play(t, recording, officeSetup, Options{}).mustAgree(t) })
	t.Run("fits its layout", func(t *testing.T) {
		eachPacket(t, recording, func(p *capture.Packet) {
			if p.Kind != capture.Reply {
				return
			}
			if fields := calls.SplitReply(p.Asked, p.Payload); len(fields) > 0 && fields[len(fields)-1].Name == "rest" {
				t.Errorf("frame %d: the layout of %s does not cover its reply", p.Frame, codeOf(p.Asked))
			}
		})
	})
	t.Run("Wireshark", func(t *testing.T) {
		needTshark(t)
		codes, replies := malformedReplies(t, recording)
		t.Logf("%d replies to %d calls", replies, len(calls.All()))
		if len(codes) > 0 {
			t.Errorf("Wireshark finds the replies to %v malformed", codes)
		}
	})
}

func TestWiresharkReadsTheRecordings(t *testing.T) {
	needTshark(t)
	for _, recording := range append(recordings(t), recordOverIP(t)) {
		if codes, replies := malformedReplies(t, recording); len(codes) > 0 || replies == 0 {
			t.Errorf("%s: of %d replies, those to %v are malformed", recording, replies, codes)
		}
	}
}

func codeOf(request ncp.Header) string {
	code, _ := calls.Title(request)
	return code
}
