package escp

import (
	"bufio"
	"io"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// An input reads a job. After its end or an error it yields zeros, so that a
// truncated command needs no handling of its own.
type input struct {
	*bufio.Reader
	cutOff bool // it has ended within a command's data
}

const byteOrderMark = "\ufeff"

func (in *input) next() int {
	b, _ := in.ReadByte()
	return int(b)
}

// withAccents joins a letter with the accents that follow it in UTF-8, since the
// fonts have no accents of their own.
func (in *input) withAccents(letter rune) rune {
	for {
		ahead, _ := in.Peek(utf8.UTFMax)
		accent, size := utf8.DecodeRune(ahead)
		if !unicode.Is(unicode.Mn, accent) {
			return letter
		}
		joined := []rune(norm.NFC.String(string([]rune{letter, accent})))
		if len(joined) != 1 {
			return letter
		}
		letter = joined[0]
		_, _ = in.Discard(size) // it has been peeked
	}
}

// word reads a number that is sent low byte first.
func (in *input) word() int { return in.next() + in.next()<<8 }

func (in *input) signedWord() int { return int(int16(in.word())) }

// flag reads a switch, which may be 0 and 1 or "0" and "1".
func (in *input) flag() bool { return in.next()&1 == 1 }

// ahead returns the byte that is n places after the next one, without reading it.
func (in *input) ahead(n int) int {
	if b, _ := in.Peek(n + 1); len(b) > n {
		return int(b[n])
	}
	return 0
}

func (in *input) skip(n int) { _, _ = in.Discard(n) }

// bytes reads n bytes, or as many as are left.
func (in *input) bytes(n int) []byte {
	data := make([]byte, n)
	n, _ = io.ReadFull(in, data)
	in.cutOff = in.cutOff || n < len(data)
	return data[:n]
}

// parameters reads a command's data, and fills it up with zeros to a length.
func (in *input) parameters(size, length int) []byte {
	data := in.bytes(size)
	return append(data, make([]byte, max(length-len(data), 0))...)
}

// accept reads prefix if it comes next.
func (in *input) accept(prefix string) bool {
	if b, _ := in.Peek(len(prefix)); string(b) != prefix {
		return false
	}
	in.skip(len(prefix))
	return true
}

// stops reads a list of tab stops, which ends with NUL or any step backwards.
func (in *input) stops(unit int) []int {
	stops := []int{}
	for last := 0; ; {
		n := in.next()
		if n == 0 || n < last {
			return stops
		}
		if n > last {
			stops = append(stops, n*unit)
		}
		last = n
	}
}

// skipPCL skips a stray PCL command, such as a LaserJet's setup string. Read as
// ESC/P, its letters would be a length that swallows pages of text.
func (in *input) skipPCL(code byte) bool {
	b := in.ahead(0)
	group, digit := b >= 'a' && b <= 'z', b >= '0' && b <= '9'
	switch {
	case (code == '&' || code == '*') && group:
	case (code == '(' || code == ')') && (b == 's' || digit):
	default:
		return false
	}
	// It ends with a capital letter or @.
	for in.ahead(0) > ' ' {
		if b := in.next(); b >= '@' && b <= 'Z' {
			break
		}
	}
	return true
}
