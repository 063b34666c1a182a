package ncp

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

const everyField = "\x01" + "\x02\x03" + "\x05\x04" + "\x06\x07\x08\x09" + "\x0d\x0c\x0b\x0a" + "\x00\x00\x00\x01" + "\x02hi" + "ab\x00\x00" + "\xff\x00"

func writeEveryField(w *Writer) {
	w.U8(1)
	w.U16BE(0x0203)
	w.U16LE(0x0405)
	w.U32BE(0x06070809)
	w.U32LE(0x0a0b0c0d)
	w.ID(Supervisor)
	w.Counted("hi")
	w.Padded("ab", 4)
	w.Flag(true)
	w.Flag(false)
}

func readEveryField(r *Reader) bool {
	return r.U8() == 1 && r.U16BE() == 0x0203 && r.U16LE() == 0x0405 && r.U32BE() == 0x06070809 && r.U32LE() == 0x0a0b0c0d &&
		r.ID() == Supervisor && string(r.Counted()) == "hi" && string(r.Padded(4)) == "ab" && string(r.Bytes(2)) == "\xff\x00"
}

func TestFieldsWithoutAllocation(t *testing.T) {
	w, j := make(Writer, 0, 512), sampleJob()
	allocations := testing.AllocsPerRun(10, func() {
		w = w[:0]
		w.Job(NewJobForm, &j)
		w = w[:0]
		writeEveryField(&w)
		if r := NewReader(w); !readEveryField(&r) || r.Err() != nil || r.Len() != 0 {
			t.Error("the fields did not read back")
		}
	})
	wantBytes(t, w, []byte(everyField))
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestReadingPastTheEnd(t *testing.T) {
	for n := range len(everyField) {
		if r := NewReader([]byte(everyField)[:n]); readEveryField(&r) || !errors.Is(r.Err(), ErrBadLength) {
			t.Errorf("%d bytes gave %v", n, r.Err())
		}
	}
	r, field := NewReader([]byte{1, 2, 3}), []byte{9, 9, 9, 9}
	r.Fill(field)
	wantBytes(t, field, make([]byte, 4))
	if r.U8() != 0 || r.Len() != 0 {
		t.Error("reading went on after a short field")
	}
	if r := NewReader([]byte{1}); r.Bytes(-1) != nil || r.Err() == nil {
		t.Error("a negative length was read")
	}
	if r := NewReader([]byte{1, 2}); cap(r.Bytes(1)) != 1 {
		t.Error("appending to a field would overwrite the next")
	}
}

func TestLongTextsAreCut(t *testing.T) {
	var w Writer
	w.Counted(strings.Repeat("x", 300))
	w.Padded("abcdef", 3)
	wantBytes(t, w, []byte("\xff"+strings.Repeat("x", 255)+"abc"))
}

func TestHeader(t *testing.T) {
	h := Header(append(AppendHeader(nil, Reply, 9, 1000, 5), 0xD5, StatusMessageWaiting))
	wantBytes(t, h, []byte{0x33, 0x33, 9, 0xE8, 5, 0x03, 0xD5, 0x40})
	if h.Type() != Reply || h.Sequence() != 9 || h.Connection() != 1000 || h.Task() != 5 || h.Code() != ErrNoJob || h.Function() != 0xD5 || h.Status() != 0x40 {
		t.Errorf("%x was misread", h)
	}
	for function, want := range map[uint8]int{17: 9, 21: 9, 22: 9, 23: 9, 32: 7, 72: 0} {
		if got := SubfunctionOffset(function); got != want {
			t.Errorf("function %d has its subfunction at %d, want %d", function, got, want)
		}
	}
}

func TestCodes(t *testing.T) {
	if err := fmt.Errorf("job 7: %w", Code(0xD4)); !errors.Is(err, ErrQueueFull) || err.Error() != "job 7: the queue is full (NetWare code D4)" {
		t.Errorf("got %v", err)
	}
	if got := Code(0x42).Error(); got != "NetWare code 42" {
		t.Errorf("got %q", got)
	}
}
