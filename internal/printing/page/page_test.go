package page

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestParsePaper(t *testing.T) {
	for text, want := range map[string]Size{
		"": {}, "A4": A4, " Letter ": Letter, "8.5x14": Legal, "8,5 X 14 in": Legal, "210x297mm": A4, "21cmx29.7cm": A4, "8.5×3.5": Inches(8.5, 3.5),
	} {
		if got, err := ParsePaper(text); got != want || err != nil {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{"b4": "give a4", "210x297": "210x99mm", "0x5": "from 1 to 44", "8inx200mm": "is no paper", "NaNx5": "is no paper"} {
		if _, err := ParsePaper(text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestOnlyWhatDoesNotFitTurnsOrShrinks(t *testing.T) {
	const quarter = Inch / 4
	landscape := Inches(11, 8.5)
	for name, c := range map[string]struct {
		marks, sheet Size
		left         int
		scale        float64
	}{
		"80 columns":           {Inches(8, 11), Letter, quarter, 1},
		"the margin gives way": {Inches(8.4, 11), Letter, Inch / 20, 1},
		"wide and short":       {Inches(10, 4), landscape, quarter, 1},
		"a little too wide":    {Inches(9, 11), Letter, quarter, 8.0 / 9},
		"132 columns":          {Inches(13.2, 11), landscape, quarter, 8.5 / 11},
		"too long":             {Inches(8, 12), Letter, quarter, 11.0 / 12},
	} {
		p := Page{Size: Letter}
		p.Fit(Extent{Right: c.marks.Width, Bottom: c.marks.Height}, quarter, 0)
		if p.Size != c.sheet || p.Left != c.left || p.Top != 0 || math.Abs(1-p.Shrink-c.scale) > 1e-6 {
			t.Errorf("%s: got %+v", name, p)
		}
	}
}

func TestMarksJoinInEveryDirection(t *testing.T) {
	for turn := range 4 {
		var p Page
		at, dot := Place{Inch, Inch, turn}, Size{10, 10}
		for _, offset := range []int{0, 100, 50} { // the last goes back
			p.Type(at.Moved(offset, 0), Font{}, Ink{}, 'a', nil)
		}
		for _, down := range []int{0, 30, 45} { // the last is off the grid
			p.Dots(at.Moved(0, down), []byte{1}, 8, dot, Ink{})
		}
		if len(p.Marks) != 4 || p.Marks[0].(*Text).Glyphs[1].Offset != 100 || len(p.Marks[2].(*Image).Rows) != 4 {
			t.Errorf("turned by %d: %+v", turn, p.Marks)
		}
	}
}
