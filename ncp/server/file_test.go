package server

import (
	"bytes"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ncpd/ncp"
)

// Access bytes.
const (
	forReading = 1
	forWriting = 2
)

// putFile makes a host file on SYS, dated 2001-02-03 04:05:06.
func (r *rig) putFile(name, text string) {
	host := filepath.Join(r.sys, name)
	check(r.t, os.MkdirAll(filepath.Dir(host), 0o777))
	check(r.t, os.WriteFile(host, []byte(text), 0o666))
	for _, dated := range []string{host, filepath.Dir(host)} {
		check(r.t, os.Chtimes(dated, time.Time{}, time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC)))
	}
}

func (r *rig) hostFile(name string) []byte {
	data, err := os.ReadFile(filepath.Join(r.sys, name))
	check(r.t, err)
	return data
}

// openPath and createPath return the six bytes of a handle.
func (s *testStation) openPath(path string, access int) []byte {
	s.rig.t.Helper()
	return s.must(76, 0, 6, access, path)[:6]
}

func (s *testStation) createPath(path string) []byte {
	s.rig.t.Helper()
	return s.must(67, 0, 0, path)[:6]
}

func (s *testStation) writeText(handle []byte, offset uint32, text string) ncp.Code {
	return s.code(73, 0, handle, offset, uint16(len(text)), []byte(text))
}

// wantHex checks a reply against hex digits, which spaces may group.
func (s *testStation) wantHex(want string, function uint8, fields ...any) {
	s.rig.t.Helper()
	if got := hex.EncodeToString(s.must(function, fields...)); got != strings.ReplaceAll(want, " ", "") {
		s.rig.t.Errorf("call %d %v = %s, want %s", function, fields, got, want)
	}
}

func TestFileHandlesDifferAfterARestart(t *testing.T) {
	// Two connections draw the same series once in 65,536 times, but not all three.
	handles := map[string]bool{}
	for range 3 {
		t.Run("", func(t *testing.T) { handles[string(clerks(t, 1)[0].file)] = true })
	}
	if len(handles) == 1 {
		t.Error("after each start, the first file has the same handle")
	}
}

func TestReadAFileBeforeLogin(t *testing.T) {
	r := newRig(t)
	r.putFile("LOGIN/a.txt", "hello")
	r.putFile("PUBLIC/b.txt", "secret")
	s := r.attach()
	opened := s.must(76, 1, 6, 0x11, "A\xAETXT")
	series := opened[4:6] // it is random
	equal(t, "the reply", []byte(hex.EncodeToString(opened)), []byte("00000100"+hex.EncodeToString(series)+
		strings.ReplaceAll("0000 412e545854000000000000000000 20 00 00000005 2a43 2a43 2a43 20a3", " ", "")))
	handle := append([]byte{0xAB, 0xCD, 1, 0}, series...)
	s.wantHex("00000005", 71, 0, handle)
	s.wantHex("0005 68656c6c6f", 72, 0, handle, uint32(0), uint16(512))
	s.wantHex("0002 00 656c", 72, 0, handle, uint32(1), uint16(2))
	s.wantHex("0000", 72, 0, handle, uint32(0xFFFFFFFE), uint16(512))
	s.want(ncp.ErrNoWriteRights, s.writeText(handle, 0, "x"))
	s.want(ncp.ErrNoWriteRights, s.writeText(handle, 0, ""))
	s.must(66, 0, handle)
	s.want(ncp.ErrBadFileHandle, s.code(66, 0, handle))

	s.must(65, 1, 0, "A.TXT")
	s.want(ncp.ErrFailure, s.code(76, 1, 6, forReading, "NONE"))
	s.want(ncp.ErrBadPath, s.code(76, 1, 6, forReading, `..\PUBLIC\B.TXT`))
	s.want(ncp.ErrBadDirHandle, s.code(76, 9, 6, forReading, "A.TXT"))
	s.want(ncp.ErrNoCreateRights, s.code(67, 1, 0, "A.TXT"))
	s.want(0, s.tryLogin(ncp.TypeUser, "ALICE", "ALICE"))
	s.openPath("SYS:PUBLIC/B.TXT", forReading)
	s.want(ncp.ErrNoWriteRights, s.code(76, 0, 6, forWriting, "SYS:PUBLIC/B.TXT"))
}

func TestWriteDateRenameAndErase(t *testing.T) {
	r := newRig(t)
	s := r.login("SUPERVISOR")
	created := s.must(77, 1, 0, "V.TXT")
	s.must(66, 0, created[:6])
	s.want(ncp.ErrNoReplaceRights, s.code(77, 1, 0, "V.TXT"))
	handle := s.openPath("SYS:LOGIN/V.TXT", 0x0A)
	s.must(73, 0, handle, uint32(0), uint16(6), []byte("abcdef and stale bytes"))
	s.want(ncp.ErrBadLength, s.code(73, 0, handle, uint32(0), uint16(6), []byte("cut")))
	s.want(ncp.ErrNoReadRights, s.code(72, 0, handle, uint32(0), uint16(1)))
	s.want(0, s.writeText(handle, 4, ""))
	s.must(59, 0, handle)
	s.must(61, 0, handle)
	s.must(75, 0, handle, uint16(0x8D90), uint16(0x5D99))
	s.must(66, 0, handle)
	equal(t, "file", r.hostFile("LOGIN/V.TXT"), []byte("abcd"))

	s.must(69, 1, 0, "V.TXT", 1, "W.*")
	s.must(70, 0x21, 1, 6, "W\xAETXT")
	s.wantHex("0000 0000 572e545854000000000000000000 21 00 00000004"+hex.EncodeToString(created[28:30])+"5d99 5d99 8d90", 64, uint16(0xFFFF), 1, 6, "W\xAETXT")
	s.want(ncp.ErrAllReadOnly, s.code(68, 1, 0, "W.TXT"))
	s.must(70, 0x20, 1, 6, "W.TXT")
	s.must(68, 1, 0, "\xAA\xAE\xAA")
	s.want(ncp.ErrFailure, s.code(64, uint16(0xFFFF), 1, 6, "*.*"))
}

func TestReadsKeepToTheBufferAndNothingAllocates(t *testing.T) {
	r := newRig(t)
	r.putFile("BIG", strings.Repeat("x", 4000))
	s := r.login("SUPERVISOR")
	handle := s.openPath("SYS:BIG", forReading|forWriting)
	for _, size := range []int{512, 1432} {
		s.must(33, uint16(size))
		want := append([]byte{byte(size >> 8), byte(size), 0}, strings.Repeat("x", size)...)
		equal(t, "read", s.must(72, 0, handle, uint32(1), uint16(0xFFFF)), want)
	}
	for name, count := range map[string]float64{
		"read":         s.allocations(72, 0, handle, uint32(1), uint16(1024)),
		"read the end": s.allocations(72, 0, handle, uint32(3990), uint16(1024)),
		"write":        s.allocations(73, 0, handle, uint32(0), uint16(1024), make([]byte, 1024)),
		"size":         s.allocations(71, 0, handle),
	} {
		if count != 0 {
			t.Errorf("%s allocates %v times", name, count)
		}
	}
}

func TestServerSideCopy(t *testing.T) {
	r := newRig(t)
	text := strings.Repeat("0123456789", (1<<20)/4)
	r.putFile("FROM", text)
	s := r.login("SUPERVISOR")
	from, to := s.openPath("SYS:FROM", forReading), s.createPath("SYS:TO")
	const all = uint32(0xFFFFFFFF)
	s.wantHex("00000003", 74, 0, from, to, uint32(2), uint32(1), uint32(3))
	s.wantHex("00000004", 74, 0, to, to, uint32(0), uint32(4), all)
	s.wantHex("00000000", 74, 0, from, to, all, uint32(0), all)
	equal(t, "copy", r.hostFile("TO"), []byte("\x00234\x00234"))
	s.wantHex("00280000", 74, 0, from, to, uint32(0), uint32(0), all)
	if !bytes.Equal(r.hostFile("TO"), []byte(text)) {
		t.Error("the long copy differs")
	}
	s.want(ncp.ErrNoWriteRights, s.code(74, 0, to, from, uint32(0), uint32(0), all))
}

func TestFilesBelongToTasks(t *testing.T) {
	r := newRig(t)
	s := r.login("SUPERVISOR")
	parents := s.createPath("SYS:PARENT")
	s.task = 2
	childs := s.createPath("SYS:CHILD")
	s.must(66, 0, parents)
	s.must(24)
	s.want(0, s.writeText(parents, 0, "still open"))
	s.want(ncp.ErrBadFileHandle, s.writeText(childs, 0, "x"))
	s.task = 0
	s.must(66, 0, parents)
	s.want(ncp.ErrBadFileHandle, s.writeText(parents, 0, "x"))
}

func TestEndOfJobFromTaskZeroEndsEveryTask(t *testing.T) {
	r := newRig(t)
	s, other := r.login("SUPERVISOR"), r.login("SUPERVISOR")
	permanent := s.must(22, 18, 0, 7, "SYS:PUBLIC")[0]
	var temporary []uint8
	names := []string{"SYS:A", "SYS:B"}
	for i, name := range names {
		s.task = uint8(i + 1)
		s.createPath(name)
		s.must(9, 1, uint16(0), name)
		other.want(ncp.ErrFailure, other.code(9, 1, uint16(0), name))
		temporary = append(temporary, s.must(22, 19, 0, 27, "SYS:")[0])
	}
	s.task = 0
	s.must(24)
	for i, name := range names {
		other.must(68, 0, 0, name)
		other.must(9, 1, uint16(0), name)
		s.want(ncp.ErrBadDirHandle, s.code(22, 1, temporary[i]))
	}
	s.wantPath(permanent, "SYS:PUBLIC")
}

func TestLogoutAndDisconnectCloseFiles(t *testing.T) {
	r := newRig(t)
	other := r.login("SUPERVISOR")
	for _, leave := range []func(*testStation){func(s *testStation) { s.must(25) }, (*testStation).disconnect} {
		s := r.login("SUPERVISOR")
		s.createPath("SYS:A")
		other.want(ncp.ErrAllFilesInUse, other.code(68, 0, 0, "SYS:A"))
		leave(s)
		other.must(68, 0, 0, "SYS:A")
	}
}

func TestOpenFileLimitEmptiesNothing(t *testing.T) {
	r := newRig(t)
	r.putFile("A", "kept")
	s := r.login("SUPERVISOR")
	var handle []byte
	for range 1000 {
		handle = s.openPath("SYS:A", forReading)
	}
	s.want(ncp.ErrOutOfHandles, s.code(67, 0, 0, "SYS:A"))
	equal(t, "file", r.hostFile("A"), []byte("kept"))
	s.must(66, 0, handle)
	if bytes.Equal(handle, s.openPath("SYS:A", forReading)) {
		t.Error("a handle was used again at once")
	}
}

func TestJobFilesShareTheHandleTable(t *testing.T) {
	r := newRig(t)
	r.putFile("PUBLIC/REPORT", " and more")
	s := r.login("SUPERVISOR")
	queue := s.must(23, 100, ncp.ObjectType(3), "LASER", 1, "../SYSTEM")
	var record ncp.Writer
	record.Job(ncp.OldJobForm, &ncp.Job{Ticket: ncp.NewTicket("test")})
	head := s.must(23, 104, queue, []byte(record))
	number, job := head[22:24], head[42:48]

	s.want(0, s.writeText(job, 0, "text"))
	if count := s.allocations(73, 0, job, uint32(0), uint16(4), []byte("text")); count != 0 {
		t.Errorf("a write allocates %v times", count)
	}
	s.must(24)
	s.wantHex("00000009", 74, 0, s.openPath("SYS:PUBLIC/REPORT", forReading), job, uint32(0), uint32(4), uint32(0xFFFFFFFF))
	s.wantHex("0000000d", 71, 0, job)
	equal(t, "job", s.must(72, 0, job, uint32(0), uint16(512)), []byte("\x00\x0dtext and more"))
	s.must(66, 0, job)
	s.want(ncp.ErrBadFileHandle, s.writeText(job, 0, "x"))
	s.must(23, 105, queue, number)
}
