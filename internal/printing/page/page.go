// Package page is the model of a printed page. The interpreter of a printer's
// language fills one, and package pdf draws it.
package page

import "ncpd/internal/printing/typeface"

// Lengths are in a unit of which every printer's steps are multiples.
const (
	Inch  = 21600
	Point = Inch / 72
)

// A Size is a width and a height.
type Size struct{ Width, Height int }

// A Place is where a mark starts, from the top left, and by how many quarters it is turned anticlockwise.
type Place struct{ X, Y, Turn int }

// Moved returns the place that lies right of and below p, as its own mark sees those directions.
func (p Place) Moved(right, down int) Place {
	for range p.Turn & 3 {
		right, down = down, -right
	}
	return Place{p.X + right, p.Y + down, p.Turn}
}

// A Bitmap is rows of dots, each byte's highest bit first. A row may be short of the width.
type Bitmap struct {
	Width int
	Rows  [][]byte
	Dot   Size
}

// Stride returns the bytes of a full row.
func (b *Bitmap) Stride() int { return (b.Width + 7) / 8 }

// Cost returns the most bytes of memory that the bitmap takes, or takes to draw.
func (b *Bitmap) Cost() int { return len(b.Rows) * (b.Stride() + 24) }

// A Color has red, green and blue. The zero Color is black.
type Color [3]uint8

// White is the paper's color.
var White = Color{255, 255, 255}

// An Ink is what a mark is made with. Unless it is opaque, it only darkens what lies under it.
type Ink struct {
	Color   Color
	Opaque  bool
	Pattern *Bitmap // if not nil, black dots that repeat from Origin
	Origin  Place
}

// A Mark is a *Text, a *Fill or an *Image.
type Mark interface{ cost() int }

// A Fill is a rectangle, whose Place is its top left corner.
type Fill struct {
	Place
	Size
	Ink Ink
}

// An Image is a bitmap, whose Place is its top left corner. Its blank dots leave the page as it is.
type Image struct {
	Place
	Bitmap
	Ink Ink
}

// A Text is characters on one baseline, which starts at its Place. It has no spaces.
type Text struct {
	Place
	Font   Font
	Ink    Ink
	Glyphs []Glyph
}

// A Font is type of one size, which is that of its em. It has no Face if its glyphs have shapes.
type Font struct {
	Face *typeface.Face
	Size
}

// A Glyph is a character, some way along its Text's baseline.
type Glyph struct {
	Char   rune
	Offset int32
	Shape  *Shape
}

// A Shape is a character that a job has downloaded. It is drawn at its own size
// if its Font is as wide as it is high.
type Shape struct {
	Bitmap
	Corner  Place // the bitmap's top left, from the start of the character's baseline
	Advance int
}

const (
	// MaxCost is the most bytes that a page's marks may take.
	MaxCost = 32 << 20

	markCost, glyphCost = 160, 32
)

// ErrFull refuses a page that is past MaxCost.
var ErrFull = TooLarge(MaxCost>>20, "MiB of text and graphics on one page")

func (*Fill) cost() int    { return markCost }
func (i *Image) cost() int { return markCost + i.Cost() }
func (*Text) cost() int    { return markCost }

// A Page is a sheet and its marks, in the order of their printing.
type Page struct {
	Size
	Marks  []Mark
	Copies int // 0 is 1

	// Fit sets where the marks' top left is on the sheet, and by what part they are shrunk.
	Left, Top int
	Shrink    float64

	cost int
	held map[*Bitmap]bool // patterns and shapes that have been counted in cost
}

// Full reports whether the page has outgrown MaxCost, after which it must get no more marks.
func (p *Page) Full() bool { return p.cost > MaxCost }

func (p *Page) hold(b *Bitmap) {
	if b == nil || p.held[b] {
		return
	}
	if p.held == nil {
		p.held = map[*Bitmap]bool{}
	}
	p.held[b] = true
	p.cost += markCost + b.Cost()
}

func (p *Page) add(m Mark, ink Ink) {
	p.Marks = append(p.Marks, m)
	p.cost += m.cost()
	p.hold(ink.Pattern)
}

// last returns the latest mark, or nil.
func (p *Page) last() Mark {
	if len(p.Marks) == 0 {
		return nil
	}
	return p.Marks[len(p.Marks)-1]
}

// Turn takes the marks along as the page's top left goes to another corner.
func (p *Page) Turn(corner Place) {
	turn := func(places ...*Place) {
		for _, at := range places {
			moved := corner.Moved(at.X, at.Y)
			*at = Place{moved.X, moved.Y, (at.Turn + corner.Turn) & 3}
		}
	}
	for _, mark := range p.Marks {
		switch m := mark.(type) {
		case *Text:
			turn(&m.Place, &m.Ink.Origin)
		case *Fill:
			turn(&m.Place, &m.Ink.Origin)
		case *Image:
			turn(&m.Place, &m.Ink.Origin)
		}
	}
}

// Fill adds a rectangle, unless it is empty.
func (p *Page) Fill(at Place, size Size, ink Ink) {
	if size.Width > 0 && size.Height > 0 {
		p.add(&Fill{at, size, ink}, ink)
	}
}

// Type adds a character. It joins the latest Text if it follows that on its baseline, and returns its Text.
func (p *Page) Type(at Place, font Font, ink Ink, char rune, shape *Shape) *Text {
	text, _ := p.last().(*Text)
	offset, follows := text.offsetOf(at)
	if !follows || text.Font != font || text.Ink != ink {
		text, offset = &Text{Place: at, Font: font, Ink: ink}, 0
		p.add(text, ink)
	}
	p.Extend(text, offset, char, shape)
	return text
}

// Extend adds a character to one of the page's Texts, past its others.
func (p *Page) Extend(text *Text, offset int, char rune, shape *Shape) {
	text.Glyphs = append(text.Glyphs, Glyph{char, int32(offset), shape})
	p.cost += glyphCost
	if shape != nil {
		p.hold(&shape.Bitmap)
	}
}

func (t *Text) offsetOf(at Place) (offset int, follows bool) {
	if t == nil || t.Turn != at.Turn {
		return 0, false
	}
	way := t.Towards(at)
	return way.X, way.Y == 0 && way.X >= int(t.Glyphs[len(t.Glyphs)-1].Offset)
}

// Towards returns how far right of and below p another place is, as its own mark sees those directions.
func (p Place) Towards(other Place) Place {
	return Place{Turn: -p.Turn}.Moved(other.X-p.X, other.Y-p.Y)
}

// maxGap is the most blank rows that an image spans rather than ends at.
const maxGap = 1000

// Dots adds a row of dots, which the page keeps. It joins the latest Image if it lies in its grid,
// since viewers show seams between images.
func (p *Page) Dots(at Place, row []byte, width int, dot Size, ink Ink) {
	image, _ := p.last().(*Image)
	gap, follows := image.gapTo(at)
	if !follows || image.Dot != dot || image.Ink != ink {
		image, gap = &Image{Place: at, Bitmap: Bitmap{Dot: dot}, Ink: ink}, 0
		p.add(image, ink)
	}
	p.cost -= image.cost()
	image.Rows = append(append(image.Rows, make([][]byte, gap)...), row)
	image.Width = max(image.Width, width)
	p.cost += image.cost()
}

func (i *Image) gapTo(at Place) (rows int, follows bool) {
	if i == nil || i.Turn != at.Turn {
		return 0, false
	}
	way := i.Towards(at)
	rows = way.Y/i.Dot.Height - len(i.Rows)
	return rows, way.X == 0 && way.Y%i.Dot.Height == 0 && rows >= 0 && rows <= maxGap
}
