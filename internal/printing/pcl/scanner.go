package pcl

import (
	"bufio"
	"io"
)

const (
	esc = 0x1b

	maxValue = 32767
	// maxData is the most bytes after one command. The language allows 32,767, but drivers send more.
	maxData = 16 << 20
	// exitLanguage is the value of ESC % X that ends a job in any language.
	exitLanguage = -12345
)

// A command is one of an escape sequence, named by its characters without the value,
// as in "&lO" or "E". One without a name is a stretch of text.
type command struct {
	name     string
	value    float64
	relative bool // the value has a sign
	data     []byte
}

func (c command) int() int { return int(c.value) }

// cost is about the bytes that a macro takes to keep the command, or the work to obey it.
func (c command) cost() int { return 64 + len(c.data) }

// A scanner splits a job into commands.
type scanner struct {
	in     *bufio.Reader
	prefix string // of the sequence that is being read, if it has more commands
}

// next returns a command, whose data is valid until the next call.
func (s *scanner) next() (command, error) {
	for {
		if s.prefix != "" {
			if c, ok, err := s.parameter(); ok || err != nil {
				return c, err
			}
		}
		if _, err := s.in.Peek(1); err != nil {
			return command{}, err
		}
		text, _ := s.in.Peek(s.in.Buffered())
		if n := lengthOfText(text); n > 0 {
			_, err := s.in.Discard(n)
			return command{data: text[:n]}, err
		}
		_, _ = s.in.Discard(1) // it has been peeked
		if code, ok := s.take('0', '~'); ok {
			return command{name: string(code)}, nil
		}
		if kind, ok := s.take('!', '/'); ok {
			s.prefix = string(kind)
			if group, ok := s.take('`', '~'); ok {
				s.prefix += string(group)
			}
		}
	}
}

func lengthOfText(b []byte) (n int) {
	for n < len(b) && b[n] != esc {
		n++
	}
	return n
}

// take reads the next byte if it is from low to high.
func (s *scanner) take(low, high byte) (rune, bool) {
	next, _ := s.in.Peek(1)
	if len(next) == 0 || next[0] < low || next[0] > high {
		return 0, false
	}
	b, _ := s.in.ReadByte()
	return rune(b), true
}

// parameter reads a value and its letter. Any other byte ends the sequence, and is read again.
func (s *scanner) parameter() (c command, ok bool, err error) {
	prefix := s.prefix
	c.value, c.relative = s.value()
	letter, more := s.take('`', '~')
	if more {
		letter -= 'a' - 'A'
	} else {
		s.prefix = ""
		if letter, ok = s.take('@', '^'); !ok {
			return c, false, nil
		}
	}
	c.name = prefix + string(letter)
	if letter == 'W' && prefix != "&k" || c.name == "&pX" || c.name == "*bV" {
		c.data, err = io.ReadAll(io.LimitReader(s.in, int64(c.value)))
	}
	c.value = min(max(c.value, -maxValue), maxValue)
	return c, true, err
}

func (s *scanner) value() (value float64, signed bool) {
	for more := true; more; {
		_, more = s.take(' ', ' ')
	}
	_, negative := s.take('-', '-')
	_, positive := s.take('+', '+')
	for digit, ok := s.take('0', '9'); ok; digit, ok = s.take('0', '9') {
		value = min(10*value+float64(digit-'0'), maxData)
	}
	if _, ok := s.take('.', '.'); ok {
		place := 0.1
		for digit, ok := s.take('0', '9'); ok; digit, ok = s.take('0', '9') {
			value, place = value+place*float64(digit-'0'), place/10
		}
	}
	if negative {
		value = -value
	}
	return value, negative || positive
}
