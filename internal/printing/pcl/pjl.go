package pcl

import (
	"bufio"
	"bytes"
	"strconv"
	"strings"
)

// Exit ends a job in any language, after which a printer reads lines of PJL.
const Exit = "\x1b%-12345X"

// ReadPJL reads the lines of PJL that come next, in capitals and without their prefix, up to the one that
// enters a language. It returns that language, or "" if the printer is left to guess.
func ReadPJL(in *bufio.Reader, each func(words []string)) (language string) {
	const prefix = "@PJL"
	for {
		ahead, _ := in.Peek(2 * len(prefix))
		line := bytes.TrimLeft(ahead, "\r\n")
		if !bytes.HasPrefix(line, []byte(prefix)) {
			return ""
		}
		_, _ = in.Discard(len(ahead) - len(line) + len(prefix)) // they have been peeked
		words := strings.Fields(strings.ReplaceAll(strings.ToUpper(restOfLine(in)), "=", " "))
		if len(words) >= 3 && words[0] == "ENTER" {
			return words[2]
		}
		each(words)
	}
}

// restOfLine returns the start of a line that it reads to its end, or to an escape code.
func restOfLine(in *bufio.Reader) string {
	const longest = 256
	var line []byte
	for {
		b, err := in.ReadByte()
		if b == esc {
			_ = in.UnreadByte()
		}
		if err != nil || b == '\n' || b == esc {
			return string(line)
		}
		if len(line) < longest {
			line = append(line, b)
		}
	}
}

// A panel is the settings that a reset returns to: the printer's own, or those of PJL.
type panel struct {
	paper       paper
	orientation int
	lines       int
	copies      int
	symbolSet   symbolSetID
}

var (
	pjlPapers     = map[string]int{"EXECUTIVE": 1, "LETTER": 2, "LEGAL": 3, "LEDGER": 6, "A5": 25, "A4": 26, "A3": 27, "MONARCH": 80, "COM10": 81, "DL": 90, "C5": 91, "B5": 100}
	pjlSymbolSets = map[string]string{"ROMAN8": "8U", "PC8": "10U", "PC8DN": "11U", "PC850": "12U", "PC852": "17U", "ISOL1": "0N", "ISOL2": "2N", "WINL1": "19U", "WIN30": "9U"}
)

// enterLanguage reads PJL, and skips what is in any language but PCL.
func (p *printer) enterLanguage() {
	if !p.inJob {
		p.panel = p.switches
	}
	language := ReadPJL(p.scanner.in, p.obeyPJL)
	if p.foreign = language != "" && language != "PCL"; p.foreign {
		p.tray.LeaveOut("a part in " + otherLanguage(language))
	}
	p.reset()
}

// otherLanguage returns what people call a language that PJL has entered.
func otherLanguage(language string) string {
	name, known := map[string]string{"PCLXL": "PCL XL", "POSTSCRIPT": "PostScript", "PDF": "PDF", "HPGL2": "HP-GL/2"}[language]
	if !known {
		return "another printer's language"
	}
	return name
}

func (p *printer) obeyPJL(words []string) {
	if len(words) > 0 && (words[0] == "JOB" || words[0] == "EOJ") {
		p.inJob = words[0] == "JOB"
	}
	if len(words) < 3 || words[0] != "SET" {
		return
	}
	value := words[len(words)-1]
	number, _ := strconv.Atoi(value)
	switch name := words[len(words)-2]; {
	case name == "PAPER" && pjlPapers[value] != 0:
		p.panel.paper = papers[pjlPapers[value]]
	case name == "ORIENTATION" && value == "LANDSCAPE":
		p.panel.orientation = 1
	case name == "ORIENTATION":
		p.panel.orientation = 0
	case name == "FORMLINES" && number >= 5 && number <= 128:
		p.panel.lines = number
	case name == "COPIES":
		p.panel.copies = min(max(number, 1), maxCopies)
	case name == "SYMSET" && pjlSymbolSets[value] != "":
		p.panel.symbolSet = idOf(pjlSymbolSets[value])
	}
}
