package ncp

import (
	"bytes"
	"errors"
	"strings"
	"testing"
)

func sampleJob() Job {
	j := Job{
		Ticket: Ticket{TargetServer: 0x21222324, TargetTime: Time{126, 12, 31, 23, 59, 58}, Type: 0x3132, Flags: JobRestart | JobUserHold},
		Number: 0x0307, Next: 0x0208, Position: 0x41, Entered: Time{126, 1, 2, 3, 4, 5},
		Client: JobStation{0x51, 0x52, 0x53545556}, Server: JobStation{0x61, 0x62, 0x63646566},
		FileName: "0000002A.Q", Handle: 0x74737271,
	}
	copy(j.Description[:], strings.Repeat("d", 49))
	copy(j.ClientArea[:], strings.Repeat("c", 152))
	return j
}

// at builds a structure from its fields' offsets. The rest is zero.
func at(size int, fields map[int]string) []byte {
	data := make([]byte, size)
	for offset, field := range fields {
		copy(data[offset:], field)
	}
	return data
}

var jobLayouts = map[JobForm]struct {
	head  int
	whole []byte
}{
	OldJobForm: {54, at(256, map[int]string{
		0: "\x51", 1: "\x52", 2: "\x53\x54\x55\x56", 6: "\x21\x22\x23\x24",
		10: "\x7e\x0c\x1f\x17\x3b\x3a", 16: "\x7e\x01\x02\x03\x04\x05",
		22: "\x03\x07", 24: "\x31\x32", 26: "\x41", 27: "\x50", 28: "0000002A.Q", 42: "\x00\x00\x71\x72\x73\x74",
		48: "\x61", 49: "\x62", 50: "\x63\x64\x65\x66", 54: strings.Repeat("d", 49), 104: strings.Repeat("c", 152),
	})},
	NewJobForm: {78, at(280, map[int]string{
		0: "\xff\xff", 6: "\x02\x08", 10: "\x51", 14: "\x52", 18: "\x53\x54\x55\x56", 22: "\x21\x22\x23\x24",
		26: "\x7e\x0c\x1f\x17\x3b\x3a", 32: "\x7e\x01\x02\x03\x04\x05",
		38: "\x03\x07", 42: "\x31\x32", 44: "\x41", 46: "\x50", 48: "\x0a0000002A.Q", 62: "\x71\x72\x73\x74",
		66: "\x61", 70: "\x62", 74: "\x63\x64\x65\x66", 78: strings.Repeat("d", 49), 128: strings.Repeat("c", 152),
	})},
}

func wantBytes(t *testing.T, got, want []byte) {
	t.Helper()
	if !bytes.Equal(got, want) {
		t.Errorf("got  %x\nwant %x", got, want)
	}
}

func TestJobLayouts(t *testing.T) {
	for form, layout := range jobLayouts {
		j := sampleJob()
		var whole, head Writer
		whole.Job(form, &j)
		head.JobHead(form, &j)
		wantBytes(t, whole, layout.whole)
		wantBytes(t, head, layout.whole[:layout.head])

		if form == OldJobForm {
			j.Next = 0
		}
		r := NewReader(layout.whole)
		if got := r.Job(form); got != j || r.Err() != nil || r.Len() != 0 {
			t.Errorf("form %d read as %+v, %v, with %d bytes left", form, got, r.Err(), r.Len())
		}
	}
}

func TestAShortJobIsABadLength(t *testing.T) {
	for form, layout := range jobLayouts {
		for n := range layout.whole {
			r := NewReader(layout.whole[:n])
			if r.Job(form); !errors.Is(r.Err(), ErrBadLength) {
				t.Errorf("%d bytes of form %d gave %v", n, form, r.Err())
			}
		}
	}
}

func TestLargeValuesStayInTheirFields(t *testing.T) {
	j := Job{Position: 999, Client: JobStation{Connection: 1000}, FileName: strings.Repeat("N", 20)}
	var old, modern Writer
	old.Job(OldJobForm, &j)
	modern.Job(NewJobForm, &j)
	wantBytes(t, old, at(256, map[int]string{0: "\xff", 26: "\xff", 28: j.FileName[:13]}))
	wantBytes(t, modern, at(280, map[int]string{0: "\xff\xff", 10: "\xe8\x03", 44: "\xe7\x03", 48: "\x0d" + j.FileName[:13]}))

	modern[48] = 0xFF
	if r := NewReader(modern); r.Job(NewJobForm).FileName != j.FileName[:13] {
		t.Error("a file name's length byte was trusted")
	}
}

func TestWhatClientsInventIsIgnored(t *testing.T) {
	for _, number := range []string{"\x00\x07\x00\x00", "\x00\x07\x00\x07", "\x00\x07"} {
		r := NewReader([]byte(number))
		if got := r.JobNumber(NewJobForm); got != 7 || r.Err() != nil || r.Len() != 0 {
			t.Errorf("%x read as job %d, %v", number, got, r.Err())
		}
	}
	if r := NewReader([]byte{6, 0, 5, 0, 0, 0}); r.FileHandle() != 5 {
		t.Error("a handle's first two bytes counted")
	}
}

func TestNewTicket(t *testing.T) {
	ticket := NewTicket(strings.Repeat("x", 60))
	if len(BeforeNUL(ticket.Description[:])) != 49 || ticket.TargetServer != AnyObject || ticket.TargetTime != AtOnce || ticket.Flags != JobRestart {
		t.Errorf("got %+v", ticket)
	}
}

func TestPrintRecordLayout(t *testing.T) {
	record := PrintRecord{
		TabSize: 8, Copies: 0x0102, Flags: PrintBanner | PrintNoFormFeed, Lines: 66, Columns: 132,
		FormName: "FORM", BannerUser: "USER", BannerText: "TEXT", FileName: "FILE.TXT", Directory: "SYS:HOME",
	}
	ticket := sampleJob().Ticket
	ticket.SetPrintRecord(record)
	wantBytes(t, ticket.ClientArea[:], at(152, map[int]string{
		1: "\x08", 2: "\x01\x02", 5: "\x88", 7: "\x42", 9: "\x84", 10: "FORM", 32: "USER", 45: "TEXT", 58: "FILE.TXT", 72: "SYS:HOME",
	}))
	if got := ticket.PrintRecord(); got != record {
		t.Errorf("read back %+v", got)
	}

	long := strings.Repeat("x", 200)
	ticket.SetPrintRecord(PrintRecord{FormName: long, BannerUser: long, BannerText: long, FileName: long, Directory: long})
	wantBytes(t, ticket.ClientArea[:], at(152, map[int]string{10: long[:15], 32: long[:12], 45: long[:12], 58: long[:13], 72: long[:79]}))
}
