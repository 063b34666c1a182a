// Package pdf writes pages as a PDF with selectable text. It writes each page
// as it comes, which the PDF libraries do not, so that memory does not grow with pages.
package pdf

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf16"

	"ncpd/internal/printing/page"
	"ncpd/internal/printing/typeface"
)

// A Document is a PDF that is being written.
type Document struct {
	file    *file
	tree    ref
	pages   []ref
	fonts   []*outlineFont // in the order of their first use
	byFace  map[*typeface.Face]*outlineFont
	content []byte // of the latest page, kept for its room
	lacked  []rune
}

// New starts a PDF.
func New(w io.Writer) *Document {
	f := newFile(w)
	return &Document{file: f, tree: f.reserve(), byFace: map[*typeface.Face]*outlineFont{}}
}

// Pages returns how many pages the PDF has so far.
func (d *Document) Pages() int { return len(d.pages) }

// Size returns how many bytes it has so far.
func (d *Document) Size() int64 { return d.file.size }

// Lacked returns the first few characters that are drawn as boxes, since no font has them.
func (d *Document) Lacked() string { return string(d.lacked) }

// Add writes a page and its copies.
func (d *Document) Add(p *page.Page) error {
	if p.Width <= 0 || p.Height <= 0 {
		return fmt.Errorf("page %d has no size", len(d.pages)+1)
	}
	c := newCanvas(d, p)
	for _, mark := range p.Marks {
		c.draw(mark)
	}
	d.content = c.content
	entries := fmt.Sprintf("/Type/Page/Parent %v/MediaBox[0 0 %s]/Resources<<%s>>/Contents %v",
		d.tree, numbers(points(p.Width), points(p.Height)), c.resourceEntries(), d.file.add("", c.content))
	for range cmp.Or(p.Copies, 1) {
		d.pages = append(d.pages, d.file.add(entries, nil))
	}
	return d.file.err
}

// Close writes the fonts and the end of the PDF, which must have a page.
func (d *Document) Close(title string, created time.Time) error {
	for _, font := range d.fonts {
		font.write(d.file)
	}
	var kids strings.Builder
	for _, r := range d.pages {
		fmt.Fprintln(&kids, r)
	}
	d.file.define(d.tree, fmt.Sprintf("/Type/Pages/Count %d/Kids[%s]", len(d.pages), &kids), nil)
	catalog := d.file.add(fmt.Sprintf("/Type/Catalog/Pages %v/ViewerPreferences<</PrintScaling/None>>", d.tree), nil)
	info := d.file.add(fmt.Sprintf("/Title<FEFF%s>/Creator(ncpd)/CreationDate(D:%sZ)", hexUTF16(title), created.UTC().Format("20060102150405")), nil)
	return d.file.end(catalog, info)
}

func hexUTF16(text string) string {
	var digits strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		fmt.Fprintf(&digits, "%04X", unit)
	}
	return digits.String()
}

func points(length int) float64 { return float64(length) / page.Point }
