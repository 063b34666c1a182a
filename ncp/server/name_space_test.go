package server

import (
	"fmt"
	"strings"
	"testing"

	"ncpd/ncp"
)

const (
	long, anyEntry, everyField = 4, le16(0x8006), le32(0xFFF)
	nameAt, baseAt             = 76, 48 // in a description
)

// inPublic returns function 87's path of names in SYS:PUBLIC.
func inPublic(names ...string) []byte {
	w := ncp.Writer{0, 0, 0, 0, 0, 0xFF, byte(2 + len(names))}
	for _, name := range append([]string{"sys", "public"}, names...) {
		w.Counted(name)
	}
	return w
}

func (s *testStation) openLong(mode int, attributes le32, names ...string) ([]byte, ncp.Code) {
	return s.call(87, 1, long, mode, le16(6), everyField, attributes, le16(0xFF03), inPublic(names...))
}

func TestOpenOrCreateInEveryMode(t *testing.T) {
	r := newRig(t)
	for mode := range 12 {
		r.putFile(fmt.Sprint("PUBLIC/Old file ", mode), "abc")
	}
	s := r.login("SUPERVISOR")
	for mode, want := range map[int]string{
		0: "FF FF", 1: "FF opened 3", 2: "FF replaced 0", 3: "FF replaced 0", 8: "created 0 FF", 9: "created 0 opened 3", 10: "created 0 replaced 0", 11: "created 0 replaced 0",
	} {
		var got []string
		for _, name := range []string{"New file ", "OLD FILE "} {
			if reply, code := s.openLong(mode, 0, fmt.Sprint(name, mode)); code != 0 {
				got = append(got, fmt.Sprintf("%02X", uint8(code)))
			} else {
				got = append(got, fmt.Sprint(map[byte]string{1: "opened ", 2: "created ", 4: "replaced "}[reply[4]], reply[16]))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("mode %d: got %v, want %s", mode, got, want)
		}
	}
	_, code := r.login("ALICE").openLong(8, 0, "Not hers")
	s.want(ncp.ErrNoCreateRights, code)
	_, code = s.openLong(1, 0, "", "", "etc")
	s.want(ncp.ErrBadPath, code)
}

func TestSetsFitTheirPackets(t *testing.T) {
	r := newRig(t)
	want := map[string]bool{}
	for i := range 30 {
		name := fmt.Sprint(strings.Repeat("x", i*8), i)
		r.putFile("PUBLIC/Many/"+name, "")
		want[name] = true
	}
	s := r.login("SUPERVISOR")
	for sequence, more := s.must(87, 2, long, 0, inPublic("MANY")), true; more; {
		reply := s.must(87, 20, long, 0, anyEntry, everyField, le16(99), sequence, "\xFF*")
		if sequence, more = reply[:9], reply[9] != 0; len(reply) > 512 {
			t.Fatalf("a reply has %d bytes", len(reply))
		}
		for rest := reply[12:]; len(rest) > 0; rest = rest[nameAt+1+int(rest[nameAt]):] {
			name := string(rest[nameAt+1:][:rest[nameAt]])
			if !want[name] {
				t.Fatalf("%s is listed twice", name)
			}
			delete(want, name)
		}
	}
	if len(want) > 0 {
		t.Errorf("%v are not listed", want)
	}
}

func TestFullPathsAndHandles(t *testing.T) {
	r := newRig(t)
	a, b := strings.Repeat("a", 250), strings.Repeat("b", 250)
	r.putFile("PUBLIC/Short one/"+a+"/"+b+"/File", "")
	s := r.login("SUPERVISOR")
	base := s.must(87, 6, long, long, anyEntry, everyField, inPublic("short one"))[baseAt:][:4]
	handle := s.must(87, 12, 0, 0, le16(0), 0, base, 1, 0)[0]
	equal(t, "the handle's path", s.must(87, 21, long, handle), []byte("\x14SYS:PUBLIC/Short one"))

	var names []byte
	file := s.must(87, 22, long, 0, le16(0), 0, base, 1, 3, a, b, "file")[:4]
	for cookie := []byte("\xFF\xFF\xFF\xFF"); names == nil || cookie[3] != 0xFF; {
		reply := s.must(87, 28, long, long, le16(0), firstEntry, cookie, 0, file, 1, 0)
		cookie, names = reply[6:10], append(names, reply[14:]...)
	}
	equal(t, "the names", names, []byte("\x04File\xFA"+b+"\xFA"+a+"\x09Short one\x06PUBLIC\x03SYS"))
}

func TestDeletingByALongPatternSparesAliases(t *testing.T) {
	r := newRig(t)
	r.putFile("PUBLIC/Quarterly report.text", "kept")
	r.putFile("PUBLIC/Old paper.tex", "erased")
	s := r.login("SUPERVISOR")
	s.must(87, 8, long, 0, le16(6), inPublic("\xFF*.tex"))
	s.must(87, 6, long, long, anyEntry, everyField, inPublic("quarterly report.text"))
	s.want(ncp.ErrFailure, s.code(87, 6, long, long, anyEntry, everyField, inPublic("old paper.tex")))
	erased := s.must(87, 16, long, 0, everyField, firstEntry, inPublic())
	equal(t, "the erased file", erased[20+nameAt+1:], []byte("Old paper.tex"))
	s.must(87, 17, long, 0, erased[:4], erased[12:20], "Paper again.tex")
	equal(t, "its name", s.must(87, 6, long, long, anyEntry, everyField, inPublic("PAPER AGAIN.TEX"))[nameAt+1:], []byte("Paper again.tex"))
}

// BenchmarkOldCallsAndFunction87 times the server alone. On a cable, each call costs a round trip besides.
func BenchmarkOldCallsAndFunction87(b *testing.B) {
	r := newRig(b)
	for i := range 200 {
		r.putFile(fmt.Sprintf("PUBLIC/D/%d.TXT", i), "text")
	}
	s := r.login("SUPERVISOR")
	s.must(33, uint16(1024)) // as on Ethernet
	handle, base := s.must(22, 18, 0, 0, "SYS:PUBLIC/D")[0], s.must(87, 22, long, 0, le16(0), inPublic("D"))[:4]
	// The requests are put together here, so that the longer one does not count against its call.
	fields := func(fields ...any) []byte { return s.packet(ncp.Request, 76, fields...)[ncp.RequestHeaderSize:] }
	oldOpen := fields(handle, 6, 1, "7.TXT")
	sameOpen := fields(1, 0, 1, le16(6), everyField, le32(0), le16(1), 0, le32(handle), 0, 1, "7.TXT")
	longOpen := fields(1, long, 1, le16(6), everyField, le32(0), le16(1), 0, base, 1, 1, "7.txt")
	for _, work := range []struct {
		name string
		do   func()
	}{
		{"open by 76", func() { s.must(66, 0, s.must(76, oldOpen)[:6]) }},
		{"open by 87.1", func() { s.must(66, 0, le16(0), s.must(87, sameOpen)[:4]) }},
		{"open by 87.1 with a base and a long name", func() { s.must(66, 0, le16(0), s.must(87, longOpen)[:4]) }},
		{"list by 63", func() {
			search := s.must(62, handle, "")
			for at, code := search[3:5], ncp.Code(0); code == 0; {
				at, code = s.call(63, search[:3], at[:2], 0, "*")
			}
		}},
		{"list by 87.20", func() {
			for reply := append(s.must(87, 2, long, 0, 0, base, 1, 0), 1); reply[9] != 0; {
				reply = s.must(87, 20, long, 0, anyEntry, everyField, le16(999), reply[:9], "\xFF*")
			}
		}},
	} {
		b.Run(work.name, func(b *testing.B) {
			for b.Loop() {
				work.do()
			}
		})
	}
}
