package pdf

import (
	"io"
	"testing"

	"ncpd/internal/printing/page"
	"ncpd/internal/printing/typeface"
)

func TestAPageWithoutASizeIsRefused(t *testing.T) {
	if err := New(io.Discard).Add(&page.Page{}); err == nil {
		t.Error("it was written")
	}
}

func TestWideGapsInTinyTypeTakeLittleRoom(t *testing.T) {
	const lines = 2000
	tiny := page.Font{Face: typeface.Mono[0], Size: page.Size{Width: page.Point / 5, Height: page.Point / 5}}
	p := &page.Page{Size: page.Letter}
	for y := range lines {
		p.Type(page.Place{Y: y}, tiny, page.Ink{}, 'a', nil)
		p.Type(page.Place{X: 8 * page.Inch, Y: y}, tiny, page.Ink{}, 'a', nil)
	}
	d := New(io.Discard)
	if err := d.Add(p); err != nil || len(d.content) > 2*maxSpaces+100*lines {
		t.Errorf("the content has %d bytes, %v", len(d.content), err)
	}
}
