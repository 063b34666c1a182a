package volume

import "strings"

// The shells set the high bit of wildcards and dots to ask for DOS's rules. The
// same bytes are small letters in some code pages: к and о in 866, and ф in 855.
const (
	dosStar     = '*' | 0x80
	dosQuestion = '?' | 0x80
	dosDot      = '.' | 0x80
)

// A shell sends these for the characters that have the codes of dosDot and dosStar.
const (
	escapedDot  = 0x11
	escapedStar = 0x12
)

// foldText returns text in upper case, and takes no high-bit byte for a wildcard or a dot.
func (a *alphabet) foldText(text string) string {
	folded := []byte(text)
	for i, b := range folded {
		folded[i] = a.upper[b]
	}
	return string(folded)
}

// fold returns a name as a shell means it, in upper case and with plain question
// marks. Its dots are plain too, unless it has a dosStar: such a pattern may
// yet turn out to be a file's name, which foldText then spells.
func (a *alphabet) fold(wire string) string {
	text := []byte(wire)
	starred := strings.IndexByte(wire, dosStar) >= 0
	for i, b := range text {
		switch {
		case b == dosStar, b == dosDot && starred:
		case b == dosDot, b == dosQuestion:
			text[i] = b &^ 0x80
		case b == escapedDot && a.isSmall(dosDot):
			text[i] = a.upper[dosDot]
		case b == escapedStar && a.isSmall(dosStar):
			text[i] = a.upper[dosStar]
		default:
			text[i] = a.upper[b]
		}
	}
	return string(text)
}

func (a *alphabet) isSmall(b byte) bool { return a.upper[b] != b }

// stationName folds a name that a station sends for an entry of p. Other clients
// than the shells send к and о as they are, and the other small letters give them away.
func (p Path) stationName(wire string) string {
	a := p.v.alphabet
	shell, letters := a.fold(wire), a.foldText(wire)
	if shell == letters || !legalName(letters) {
		return shell
	}
	small := false
	for _, b := range []byte(wire) {
		if 'a' <= b && b <= 'z' { // which no shell sends
			return letters
		}
		small = small || a.isSmall(b) && b != dosStar && b != dosDot
	}
	// A shell does send small accented or Cyrillic letters if DOS has another code page.
	if small {
		if p.child(letters).Exists() {
			return letters
		}
	}
	return shell
}
