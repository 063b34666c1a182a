package printing

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"ncpd/ncp"
)

// format returns the documents that a job becomes, with | between them.
func format(t *testing.T, kind ncp.ObjectType, settings Settings, r ncp.PrintRecord, content string) (pages string) {
	inFakeTime(t, func(t *testing.T, o *office) {
		p, own := o.printer()
		settings.Output = own.Output
		queue, err := o.createQueue(kind, "LASER", settings)
		check(t, err)
		id := o.submit(queue, content, record(r))
		o.start()
		pass(0)
		o.printed(id)
		pages = p.pages()
	})
	return pages
}

func TestFlagsAndOverrides(t *testing.T) {
	const noFeed = ncp.PrintNoFormFeed
	type asks = ncp.PrintRecord
	for name, c := range map[string]struct {
		settings      Settings
		record        asks
		content, want string
	}{
		"zero client area":       {content: everyByte(300), want: everyByte(300)},
		"no flag but 08":         {record: asks{Flags: noFeed, TabSize: 8, Copies: 1}, content: everyByte(3), want: everyByte(3)},
		"form feed, 0 copies":    {record: asks{TabSize: 8}, content: "a", want: "a\f"},
		"page already ejected":   {record: asks{Copies: 1}, content: "a\f\r\x1b@\x1a", want: "a\f\r\x1b@\x1a"},
		"empty":                  {record: asks{Copies: 2}},
		"copies":                 {record: asks{Copies: 3}, content: "a", want: "a\fa\fa\f"},
		"too many copies":        {record: asks{Copies: 65535, Flags: noFeed}, content: "a", want: strings.Repeat("a", 999)},
		"tabs":                   {record: asks{Flags: noFeed | ncp.PrintExpandTabs, TabSize: 4}, content: "a\tb", want: "a   b"},
		"tabs of size 0":         {record: asks{Flags: noFeed | ncp.PrintExpandTabs}, content: "a\tb", want: "a       b"},
		"overrides on":           {settings: Settings{Copies: 2, ExpandTabs: On, FormFeed: On}, content: "1234567\tb", want: "1234567 b\f1234567 b\f"},
		"overrides off":          {Settings{Copies: 1, Banner: Off, ExpandTabs: Off, FormFeed: Off}, asks{Copies: 5, Flags: ncp.PrintBanner | ncp.PrintExpandTabs}, "a\tb", "a\tb"},
		"PCL keeps its tabs":     {record: asks{Flags: ncp.PrintExpandTabs}, content: pclJob, want: pclJob + "\f"},
		"one late PCL code":      {record: asks{Flags: noFeed | ncp.PrintExpandTabs}, content: strings.Repeat("a\tb\r\n", 9999) + "\x1b(s3B", want: strings.Repeat("a\tb\r\n", 9999) + "\x1b(s3B"},
		"PCL that ends in reset": {record: asks{Copies: 1}, content: pclJob + "\x1bE", want: pclJob + "\x1bE"},
		"PostScript":             {record: asks{Copies: 2, Flags: ncp.PrintExpandTabs}, content: postScriptJob, want: postScriptJob + "|" + postScriptJob},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, "printed", format(t, ncp.TypePrintQueue, c.settings, c.record, c.content), c.want)
		})
	}
}

func TestOtherQueuesHaveNoPrintRecord(t *testing.T) {
	const jobQueue = 10
	equal(t, "printed", format(t, jobQueue, Settings{}, ncp.PrintRecord{Copies: 3, Flags: ncp.PrintBanner}, "a"), "a")
}

func TestBanner(t *testing.T) {
	r := ncp.PrintRecord{Flags: ncp.PrintBanner, Copies: 2, BannerUser: "ANN", BannerText: "x\x1b@\f) show", FileName: "PAY.TXT"}
	banner, rest, _ := strings.Cut(format(t, ncp.TypePrintQueue, Settings{}, r, "a"), "\f")
	contains(t, banner, "ANN", "x?@?) show", "PAY.TXT", "SUPERVISOR", "LASER", "OFFICE", "Report")
	equal(t, "after the banner", rest, "a\fa\f")

	equal(t, "PCL's starts with", format(t, ncp.TypePrintQueue, Settings{Banner: On}, ncp.PrintRecord{}, pclJob)[:3], "\x1bE*")

	banner, rest, _ = strings.Cut(format(t, ncp.TypePrintQueue, Settings{}, r, postScriptJob), "|")
	contains(t, banner, "%!PS\n", fmt.Sprintf("%x> show", ") show"), "showpage")
	equal(t, "after the banner", rest, postScriptJob+"|"+postScriptJob)

	pages := format(t, ncp.TypePrintQueue, Settings{Banner: On}, ncp.PrintRecord{}, "%PDF-job")
	banner, found := strings.CutSuffix(pages, "|%PDF-job")
	equal(t, "a PDF's banner is a PDF", found && strings.HasPrefix(banner, "%PDF-"), true)
}

func TestExpandTabs(t *testing.T) {
	for text, want := range map[string]string{
		"\ta\r\nab\tc\f\t":           "    a\r\nab  c\f    ",
		"a\b_\tb":                    "a\b_   b",
		"\x1bEa\x1b-1\tb":            "\x1bEa\x1b-1   b",
		"\x1b3\t\ta":                 "\x1b3\t    a",
		"\t\x1bK\x02\x00\t\t":        "    \x1bK\x02\x00\t\t",
		strings.Repeat("\t", 10_000): strings.Repeat(" ", 40_000),
	} {
		for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			got, err := io.ReadAll(expandTabs(r, 4, 0))
			check(t, err)
			equal(t, "expanded", string(got), want)
		}
	}
}

func TestSettingsAreValidated(t *testing.T) {
	for _, output := range []string{
		"", "dir:/out", "PDF:out", "device:/dev/lp0", "socket://localhost", "socket://[::1]:9101/",
		"ipp://localhost", "ipps://ann:pw@localhost/printers/a", "lpd://localhost/lp", `command:sh -c 'a | b'`,
	} {
		s := Settings{Output: output, Copies: 2, Banner: Off, CodePage: 850, Paper: "a4", Lines: 72, Pins: 24}
		check(t, s.Validate())
		decoded, err := DecodeSettings(s.Encode())
		check(t, err)
		equal(t, "decoded", decoded, s)
	}
	for s, want := range map[Settings]string{
		{Output: "/dev/lp0"}:                        "is not an output: use dir:PATH",
		{Output: "smb://ann:secret@localhost/a"}:    "is not an output",
		{Output: "dir:"}:                            "needs a path",
		{Output: "socket:localhost"}:                "write socket://HOST:9100",
		{Output: "socket://localhost:70000"}:        "1 to 65535",
		{Output: "socket://localhost/a"}:            "no user, path",
		{Output: "ipp://ann:secret#@localhost"}:     "%XX",
		{Output: "lpd://localhost"}:                 "lpd://HOST/QUEUE",
		{Output: "lpd://localhost/a%0Ab"}:           "lpd://HOST/QUEUE",
		{Output: "command: "}:                       "name a program",
		{Output: "command:cat > out"}:               "without a shell",
		{Output: "dir:" + strings.Repeat("a", 5e3)}: "longer than 4096",
		{Converter: "gs 'a"}:                        "close the quote",
		{Copies: 1000}:                              "1 to 999",
		{FormFeed: "yes"}:                           "use on or off",
		{Lines: 256}:                                "6 to 255",
		{Pins: 12}:                                  "9 or 24",
		{Paper: "210x297"}:                          "210x99mm",
		{CodePage: 1}:                               "437",
	} {
		why := fmt.Sprint(s.Validate())
		contains(t, why, want)
		equal(t, "shows the password", strings.Contains(why, "secret"), false)
	}
}

func TestParseCommand(t *testing.T) {
	words, err := parseCommand(` lp  -t "a b"'c"' '' $HOME *`)
	check(t, err)
	equal(t, "words", strings.Join(words, "|"), `lp|-t|a bc"||$HOME|*`)
}

func TestAbsoluteOutput(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	for output, want := range map[string]string{"PDF:out": "pdf:" + filepath.Join(dir, "out"), "command:lp": "command:lp", "": ""} {
		got, err := AbsoluteOutput(output)
		check(t, err)
		equal(t, output, got, want)
	}
	_, err := AbsoluteOutput("dir:~/out")
	contains(t, fmt.Sprint(err), "$HOME")
}
