package calls

import (
	"errors"
	"strings"
	"testing"

	"ncpd/ncp"
)

// request returns a packet whose length word, if it has one, is wrong.
func request(code Code, fields string) ncp.Header {
	packet := append(ncp.AppendHeader(nil, ncp.Request, 1, 1, 1), code.Function)
	at := ncp.SubfunctionOffset(code.Function)
	if at != 0 {
		packet = append(packet, make([]byte, at-len(packet))...)
		packet = append(packet, code.Subfunction)
	}
	return append(packet, fields...)
}

func zeros(n int) string { return string(make([]byte, n)) }

func TestEveryCallIsFoundFromItsLeastLength(t *testing.T) {
	for i, call := range All() {
		if call.Index != i || Find(call.Code) != call {
			t.Errorf("%v is not where it belongs", call)
		}
		least := request(call.Code, zeros(call.LeastLength()))
		for length := ncp.RequestHeaderSize; length < len(least); length++ {
			_, _, err := LookUp(least[:length])
			if !errors.Is(err, ncp.ErrBadLength) {
				t.Fatalf("%v in %d bytes: %v", call, length, err)
			}
		}
		for _, stale := range []string{"", "stale bytes"} {
			found, fields, err := LookUp(append(least, stale...))
			if found != call || err != nil || string(fields) != zeros(call.LeastLength())+stale {
				t.Errorf("%v with %q: %v, %q, %v", call, stale, found, fields, err)
			}
		}
	}
}

func TestLookUp(t *testing.T) {
	for _, c := range []struct {
		what   string
		code   Code
		fields string
		want   error
	}{
		{"no such function", Code{200, 0}, "", ncp.ErrUnknownCall},
		{"a gap between subfunctions", Code{23, 25}, "", ncp.ErrUnknownCall},
		{"past the last subfunction", Code{23, 255}, "", ncp.ErrUnknownCall},
		{"a name that runs past the end", Code{23, 51}, "\x00\x01\x09BOB", ncp.ErrBadLength},
		{"a second text that is missing", Code{23, 52}, "\x00\x01\x03BOB", ncp.ErrBadLength},
		{"spool data that runs past the end", Code{17, 0}, "\x05text", ncp.ErrBadLength},
		{"a message that is missing after its connections", Code{21, 0}, "\x02\x01\x02", ncp.ErrBadLength},
		{"NOVLIB's short message", Code{23, 13}, "\x50text", nil},
		{"half of a new job number", Code{23, 127}, zeros(6), nil},
		{"a new job as long as an old one", Code{23, 121}, zeros(4 + 256), nil},
		{"a write, whose data its handler checks", Code{73, 0}, zeros(11) + "\x02\x00", nil},
	} {
		_, _, err := LookUp(request(c.code, c.fields))
		if !errors.Is(err, c.want) {
			t.Errorf("%s: %v, want %v", c.what, err, c.want)
		}
	}
}

func TestLookUpDoesNotAllocate(t *testing.T) {
	for _, call := range All() {
		packet := request(call.Code, zeros(400))
		allocations := testing.AllocsPerRun(1, func() {
			_, _, _ = LookUp(packet)
			_, _, _ = LookUp(packet[:ncp.RequestHeaderSize+3])
		})
		if allocations != 0 {
			t.Errorf("%v: %v allocations", call, allocations)
		}
	}
}

func TestDescribe(t *testing.T) {
	for want, packet := range map[string]ncp.Header{
		"76 Open file 00 06 03 'SYS:PAY.DBF'":                        request(Code{76, 0}, "\x00\x06\x03\x0BSYS:PAY.DBFstale"),
		"73 Write to a file 00 000007000000 00000010 0007":           request(Code{73, 0}, "\x00\x00\x00\x07\x00\x00\x00\x00\x00\x00\x10\x00\x07hunter2"),
		"23/64 Change password (clear text) 0001 'BOB'":              request(Code{23, 64}, "\x00\x01\x03BOB\x03OLD\x03NEW"),
		"23/75 Change password (keyed) 0001 'BOB'":                   request(Code{23, 75}, "response\x00\x01\x03BOB"+zeros(17)),
		"23/62 Write property value 0001 'BOB' 01 00 'ITEM'":         request(Code{23, 62}, "\x00\x01\x03BOB\x01\x00\x04ITEM"+zeros(128)),
		"23/123 Change job 00000000":                                 request(Code{23, 123}, zeros(4+280)),
		"23/253 Send console broadcast 02 01000000 02000000 'Lunch'": request(Code{23, 253}, "\x02\x01\x00\x00\x00\x02\x00\x00\x00\x05Lunch"),
		"23/13 Log network message 'text'":                           request(Code{23, 13}, "\x50text\x00stale"),
		"23/20 Log in (clear text)":                                  request(Code{23, 20}, "\x00\x01\x09BOB"),
		"87/99":                                                      request(Code{87, 99}, "anything"),
	} {
		got := Describe(packet)
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSecretsAndDataArePrivate(t *testing.T) {
	for _, call := range All() {
		for _, v := range call.Request.Split([]byte(strings.Repeat("\x01", 1000))) {
			isStale := v.Kind == Reserved && len(v.Bytes) > 2
			if (v.Kind == Secret || v.Kind == Proof || v.Form == Data || isStale) && !v.private {
				t.Errorf("the trace of %v shows its %s", call, v.Name)
			}
		}
	}
}

func TestOnlyAnEntrysMaskAndOwnerAreLogged(t *testing.T) {
	for changes, want := range map[string]bool{"\x10\x00": true, "\x00\x10": true, "\xEF\xEF": false} {
		got := Find(Code{22, 37}).LogsChange([]byte(zeros(6) + changes + zeros(104)))
		if got != want {
			t.Errorf("the changes % X are logged: %v", changes, got)
		}
	}
	if !Find(Code{23, 51}).LogsChange(nil) || Find(Code{23, 53}).LogsChange(nil) {
		t.Error("of 23/51 and 23/53, only the first is a change")
	}
}

func TestOnlyZerosAndOnesAreBlank(t *testing.T) {
	for value, want := range map[string]bool{
		"\x00\x00\x00\x00": true,
		"\xFF\xFF\xFF\xFF": true,
		"\xFF":             false,
		"\xD0\xC9\xDB\xE4": false, // not UTF-8
	} {
		got := Value{Bytes: []byte(value)}.IsBlank()
		if got != want {
			t.Errorf("IsBlank(% X) = %v, want %v", value, got, want)
		}
	}
}
