package printing

import (
	"bufio"
	"io"
	"strings"
)

const escape = 0x1B

// The ESC/P codes of fixed length that text is commonly printed with.
const (
	codesWithoutParameter = "@EFGH45MPgT012\x0e\x0f"
	codesWithParameter    = "-Ww!xk3AJSRtpU"
)

// A tabExpander turns tabs into spaces. Any escape code but the common ones may
// start graphics or a font, in which 09 is data: from there on nothing changes.
type tabExpander struct {
	in           *bufio.Reader
	from         int64 // the bytes before it only set the column and the state
	done         int64 // bytes of the text that have been passed on in full
	size, column int
	state        tabState
}

type tabState uint8

const (
	inText tabState = iota
	afterEscape
	inParameter
	inUnknown
)

func expandTabs(r io.Reader, size int, from int64) *tabExpander {
	return &tabExpander{in: bufio.NewReader(r), size: size, from: from}
}

func (t *tabExpander) Read(p []byte) (n int, err error) {
	for n < len(p) {
		b, err := t.in.ReadByte()
		if err != nil {
			return n, err
		}
		isTab := b == '\t' && t.state == inText
		if isTab {
			b = ' '
		}
		t.advance(b)
		if t.done >= t.from {
			p[n] = b
			n++
		}
		if isTab && t.column%t.size != 0 {
			_ = t.in.UnreadByte() // it stands for more spaces; this cannot fail after a read
		} else {
			t.done++
		}
	}
	return n, nil
}

func (t *tabExpander) advance(b byte) {
	switch {
	case t.state == inUnknown:
	case t.state == inParameter, t.state == afterEscape && strings.IndexByte(codesWithoutParameter, b) >= 0:
		t.state = inText
	case t.state == afterEscape && strings.IndexByte(codesWithParameter, b) >= 0:
		t.state = inParameter
	case t.state == afterEscape:
		t.state = inUnknown
	case b == escape:
		t.state = afterEscape
	case b == '\r', b == '\n', b == '\f':
		t.column = 0
	case b == '\b':
		t.column = max(t.column-1, 0)
	case b >= ' ':
		t.column++
	}
}
