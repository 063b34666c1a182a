package printing

import (
	"io"
	"strings"

	"golang.org/x/text/transform"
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

func expandTabs(r io.Reader, size int) io.Reader {
	return transform.NewReader(r, &tabExpander{size: size})
}

func (t *tabExpander) Reset() { t.column, t.state = 0, inText }

func (t *tabExpander) Transform(dst, src []byte, _ bool) (written, read int, err error) {
	for i, b := range src {
		count := 1
		if b == '\t' && t.state == inText {
			b, count = ' ', t.size-t.column%t.size
		}
		if written+count > len(dst) {
			return written, i, transform.ErrShortDst
		}
		for range count {
			dst[written] = b
			written++
			t.advance(b)
		}
	}
	return written, len(src), nil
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
