package printing

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"ncpd/internal/printing/convert"
	"ncpd/ncp"
	"ncpd/qms"
)

const firstReport = "00000001-SUPERVISOR-Report"

func TestPDFHasTheText(t *testing.T) {
	dir, pdftotext := t.TempDir(), tool(t, "pdftotext")
	o, queue := serve(t, Settings{Output: "pdf:" + dir, CodePage: 850})
	o.printed(o.submit(queue, "\x1b@\xc9\xcd\xbb \x1bEK\x9bbenhavn\x1bF\r\n", record(ncp.PrintRecord{Copies: 2, Flags: ncp.PrintBanner, BannerUser: "ANN"})))
	text, err := exec.Command(pdftotext, "-layout", filepath.Join(dir, "00000001-SUPERVISOR-Report.pdf"), "-").Output()
	check(t, err)
	pages := strings.Split(strings.TrimSuffix(string(text), "\f"), "\f")
	equal(t, "pages", len(pages), 3)
	contains(t, pages[0], "ANN")
	contains(t, pages[1], "╔═╗ København")
	equal(t, "the second copy", pages[2], pages[1])
}

// poppler returns what one of Poppler's tools says of the first job's PDF.
func poppler(t *testing.T, name, dir string, more ...string) string {
	t.Helper()
	said, err := exec.Command(tool(t, name), append([]string{filepath.Join(dir, firstReport+".pdf")}, more...)...).Output()
	check(t, err)
	return string(said)
}

func TestPCLGetsItsBannerAndCopies(t *testing.T) {
	dir := t.TempDir()
	o, queue := serve(t, Settings{Output: "pdf:" + dir, Paper: "a4"})
	id := o.submit(queue, "\x1b%-12345X@PJL ENTER LANGUAGE=PCL\r\n\x1bEDear Ann\x1b%-12345X", record(ncp.PrintRecord{Copies: 2, Flags: ncp.PrintBanner}))
	o.printed(id)
	equal(t, "files", files(dir), firstReport+".pdf")
	contains(t, poppler(t, "pdfinfo", dir), "Pages:           3", "(A4)")
	equal(t, "copies", strings.Count(poppler(t, "pdftotext", dir, "-"), "Dear Ann"), 2)
}

func TestABannerDoesNotAlterHowAJobIsRead(t *testing.T) {
	for content, want := range map[string]string{
		"one\rtwo\rthree\rfour\r": "one\ntwo\nthree\nfour\n\f",
		"\r\fHello\r\n\f":         "Hello\n\f",
		"\ufeffé":                 "é\n\f",
		"":                        "",
	} {
		dir := t.TempDir()
		o, queue := serve(t, Settings{Output: "pdf:" + dir})
		o.printed(o.submit(queue, content, record(ncp.PrintRecord{Flags: ncp.PrintBanner, BannerUser: "ANN"})))
		banner, rest, _ := strings.Cut(poppler(t, "pdftotext", dir, "-layout", "-"), "\f")
		contains(t, banner, "ANN")
		equal(t, "after the banner", rest, want)
	}
}

func TestTheQueuesSwitchesOverrideTheClientsUsualRecord(t *testing.T) {
	dir := t.TempDir()
	o, queue := serve(t, Settings{Output: "pdf:" + dir, Lines: 72, Pins: 24})
	o.printed(o.submit(queue, "\x1b3\x1e"+strings.Repeat("line\r\n", 3*72), record(ncp.PrintRecord{Lines: 66, Columns: 132})))
	contains(t, poppler(t, "pdfinfo", dir), "Pages:           3", "612 x 864")
}

func TestWhatIsLeftOutIsSaidAndTheOriginalKept(t *testing.T) {
	for _, c := range []struct{ content, extension, why string }{
		{"\x1bEChart\x1b%0BIN;PD100,100;\x1b%0A", ".pcl", "the PDF lacks drawings in HP-GL/2"},
		{"\ufeff東京", ".prn", "the PDF lacks characters that ncpd's fonts lack"},
		{") HP-PCL XL;2;0\n", ".pcl", "there is no PDF, because it is in PCL XL"},
		{"\x1b%-12345X@PJL ENTER LANGUAGE=HPGL2\nIN;\x1b%-12345X", ".pcl", "there is no PDF, because all that it has is a part in HP-GL/2"},
		{"\x1b&f1y0XHEAD\x1b&f1x10X", ".pcl", "there is no PDF, because all that it has is fonts or macros for later jobs"},
		{postScriptJob, ".ps", "there is no PDF, because it is PostScript, which is a program and runs only if you allow it (give --converter gs)"},
		{"PK\x03\x04text", ".prn", "there is no PDF, because it is a zip archive"},
		{strings.Repeat("a\x01\x02\x03\x04\x05\x06\x10\x16", 999), ".prn", "there is no PDF, because it is not text"},
		{"a" + strings.Repeat("\f", 100_001), ".prn", "there is no PDF, because it has over 100000 pages"},
	} {
		dir, o := t.TempDir(), newOffice(t)
		var log bytes.Buffer
		var told string
		o.config.Log, o.config.Tell = slog.New(slog.NewTextHandler(&log, nil)), func(_ ncp.ObjectID, text string) { told = text }
		id := o.submit(o.queue("LASER", Settings{Output: "pdf:" + dir}), c.content, record(ncp.PrintRecord{Copies: 2, Flags: ncp.PrintNotify | ncp.PrintBanner}))
		o.start()
		contains(t, o.attempt(id), c.why, "the original is kept as "+firstReport+c.extension)
		o.close()
		equal(t, "the original", read(t, dir, firstReport+c.extension), c.content)
		hasPDF := strings.HasPrefix(c.why, "the PDF")
		equal(t, c.why+": there is a PDF", strings.Contains(files(dir), ".pdf"), hasPDF)
		equal(t, "the user is told", told, map[bool]string{true: "Report partly printed on LASER", false: "Report not printed on LASER"}[hasPDF])
		contains(t, log.String(), "level=WARN", c.why)

		o.open()
		equal(t, "outcome", o.job(id).Outcome, qms.Finished)
		contains(t, o.job(id).Note, c.why)
	}
}

func TestAPDFIsKeptOnceAndWithoutItsPJL(t *testing.T) {
	const pdf = "%PDF-1.4\nstream \x1b%-12345X endstream\n%%EOF\n"
	for _, content := range []string{pdf, "\x1b%-12345X@PJL JOB\r\n@PJL ENTER LANGUAGE = PDF\r\n" + pdf + "\x1b%-12345X@PJL EOJ\r\n\x1b%-12345X"} {
		dir := t.TempDir()
		o, queue := serve(t, Settings{Output: "pdf:" + dir})
		o.printed(o.submit(queue, content, record(ncp.PrintRecord{Copies: 2, Flags: ncp.PrintBanner})))
		equal(t, "files", files(dir), firstReport+".pdf")
		equal(t, "content", read(t, dir, files(dir)), pdf)
	}
}

func TestGhostscriptGetsPostScriptAndNotPCL(t *testing.T) {
	tool(t, "gs")
	for _, converter := range []string{"gs", "gs -q -dSAFER -sstdout=%stderr -sDEVICE=pdfwrite -o - -"} {
		for _, content := range []string{
			pclJob, postScriptJob, "\x04" + postScriptJob + "\x04", "\x01M" + postScriptJob, "\ufeff" + postScriptJob,
			"\x1bE\x1b%-12345X@PJL ENTER LANGUAGE=POSTSCRIPT\r\n" + postScriptJob + "\x1b%-12345X\x1bE",
		} {
			dir := t.TempDir()
			o, queue := serve(t, Settings{Output: "pdf:" + dir, Converter: converter, Paper: "legal"})
			o.printed(o.submit(queue, content))
			contains(t, poppler(t, "pdftotext", dir, "-"), "hello")
			if converter == "gs" {
				contains(t, poppler(t, "pdfinfo", dir), " 1008 ")
			}
		}
	}
}

func TestFewPDFsAreMadeAtOnceAndWaitingIsNoStall(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		dir := t.TempDir()
		var started atomic.Int32
		o.printers["pdf:slow"] = outputFunc(func(ctx context.Context, j *job, _ document) error {
			left := 10
			return pdfFolder{folder(dir)}.send(ctx, j, document{convert.PCL, func() io.Reader {
				started.Add(1)
				return readerFunc(func(p []byte) (int, error) {
					time.Sleep(stallTimeout / 2)
					if left--; left == 0 {
						return 0, io.EOF
					}
					return copy(p, "text"), nil
				})
			}})
		})
		var ids []qms.JobID
		for i := range maxConversions + 2 {
			ids = append(ids, o.submit(o.queue(fmt.Sprint("Q", i), Settings{Output: "pdf:slow"}), "job"))
		}
		o.start()
		pass(2 * stallTimeout)
		equal(t, "started", started.Load(), maxConversions)
		for _, id := range ids {
			equal(t, "failure", o.scheduler.Status(o.job(id).Queue).Error, "")
		}
		pass(time.Hour)
		equal(t, "started", int(started.Load()), len(ids))
		for _, id := range ids {
			o.printed(id)
		}
	})
}
