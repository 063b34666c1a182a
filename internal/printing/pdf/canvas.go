package pdf

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"ncpd/internal/printing/page"
)

// A canvas draws the marks of one page.
type canvas struct {
	*Document
	content   []byte
	sheet     matrix                       // from the marks' space to the sheet's
	resources map[string]map[string]string // by kind and name
	ink       page.Ink
	spaces    int // that have been set

	shapeFonts []*shapeFont
	shapeCodes map[shapeUse]shapeCode
}

// A matrix is a PDF's transformation. Its y axis points up.
type matrix [6]float64

// placed returns the matrix that draws at a place, with units of a width and a height in points.
func placed(at page.Place, width, height float64) matrix {
	right := page.Place{Turn: at.Turn}.Moved(1, 0)
	cos, sin := float64(right.X), float64(-right.Y)
	return matrix{cos * width, sin * width, -sin * height, cos * height, points(at.X), points(-at.Y)}
}

// imageMatrix returns the matrix that draws a bitmap with its top left corner at a place.
func imageMatrix(at page.Place, b *page.Bitmap) matrix {
	height := len(b.Rows) * b.Dot.Height
	return placed(at.Moved(0, height), points(b.Width*b.Dot.Width), points(height))
}

func newCanvas(d *Document, p *page.Page) *canvas {
	scale := 1 - p.Shrink
	c := &canvas{
		Document: d, content: d.content[:0], sheet: matrix{scale, 0, 0, scale, points(p.Left), points(p.Height - p.Top)},
		resources: map[string]map[string]string{}, shapeCodes: map[shapeUse]shapeCode{},
	}
	c.operate("cm", c.sheet[:]...)
	return c
}

func (c *canvas) operate(operator string, operands ...float64) {
	c.content = append(append(appendNumbers(c.content, operands...), operator...), '\n')
}

// use lists a resource under a name, and returns that.
func (c *canvas) use(kind, name, value string) string {
	if c.resources[kind] == nil {
		c.resources[kind] = map[string]string{}
	}
	c.resources[kind][name] = value
	return name
}

func (c *canvas) useObject(kind string, r ref) string {
	return c.use(kind, fmt.Sprintf("/R%d", int(r)), r.String())
}

func (c *canvas) resourceEntries() string {
	for _, font := range c.shapeFonts {
		c.use("Font", font.name, font.write(c.file).String())
	}
	var entries strings.Builder
	for _, kind := range slices.Sorted(maps.Keys(c.resources)) {
		fmt.Fprintf(&entries, "/%s<<", kind)
		for _, name := range slices.Sorted(maps.Keys(c.resources[kind])) {
			fmt.Fprint(&entries, name, " ", c.resources[kind][name])
		}
		entries.WriteString(">>")
	}
	return entries.String()
}

func (c *canvas) draw(mark page.Mark) {
	switch m := mark.(type) {
	case *page.Text:
		c.setInk(m.Ink)
		c.drawText(m)
	case *page.Fill:
		if m.Ink.Pattern != nil && m.Ink.Opaque {
			c.drawFill(m, page.Ink{Color: page.White, Opaque: true})
		}
		c.drawFill(m, m.Ink)
	case *page.Image:
		c.setInk(m.Ink)
		c.operate("q")
		transform := imageMatrix(m.Place, &m.Bitmap)
		c.operate("cm", transform[:]...)
		c.operate(c.useObject("XObject", c.shareBitmap(&m.Bitmap)) + " Do Q")
	}
}

func (c *canvas) drawFill(f *page.Fill, ink page.Ink) {
	c.setInk(ink)
	far := f.Moved(f.Width, f.Height)
	c.operate("re f", points(f.X), points(-f.Y), points(far.X-f.X), points(f.Y-far.Y))
}

// blends reports whether an ink must be mixed with what lies under it. Black never need be.
func blends(ink page.Ink) bool { return !ink.Opaque && ink.Color != page.Color{} }

func (c *canvas) setInk(ink page.Ink) {
	if ink == c.ink {
		return
	}
	if blends(ink) != blends(c.ink) {
		mode := "/Normal"
		if blends(ink) {
			mode = "/Multiply"
		}
		c.operate(c.use("ExtGState", mode, "<</BM"+mode+">>") + " gs")
	}
	c.ink = ink
	if ink.Pattern != nil {
		c.operate("/Pattern cs " + c.useObject("Pattern", c.sharePattern(ink)) + " scn")
		return
	}
	c.operate("rg", float64(ink.Color[0])/255, float64(ink.Color[1])/255, float64(ink.Color[2])/255)
}

// packed returns a bitmap's rows at their full length.
func packed(b *page.Bitmap) []byte {
	stride := b.Stride()
	dots := make([]byte, stride*len(b.Rows))
	for i, row := range b.Rows {
		copy(dots[i*stride:][:stride], row)
	}
	return dots
}

func (c *canvas) shareBitmap(b *page.Bitmap) ref {
	return c.file.share(fmt.Sprintf("/Subtype/Image/ImageMask true/Decode[1 0]/Width %d/Height %d", b.Width, len(b.Rows)), packed(b))
}

// sharePattern writes a tile. Its matrix leads to the sheet, whatever the page has set.
func (c *canvas) sharePattern(ink page.Ink) ref {
	b, scale := ink.Pattern, c.sheet[0]
	m := placed(ink.Origin, points(b.Dot.Width)*scale, points(b.Dot.Height)*scale)
	m[4], m[5] = m[4]*scale+c.sheet[4], m[5]*scale+c.sheet[5]
	return c.file.share(
		fmt.Sprintf("/PatternType 1/PaintType 1/TilingType 1/BBox[0 0 %d %d]/XStep %[1]d/YStep %[2]d/Matrix[%s]/Resources<</XObject<</Tile %v>>>>",
			b.Width, len(b.Rows), numbers(m[:]...), c.shareBitmap(b)),
		fmt.Appendf(nil, "0 g %d 0 0 %d 0 0 cm /Tile Do", b.Width, len(b.Rows)))
}
