package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ncpd/internal/operate/admin"
)

func TestConvert(t *testing.T) {
	s, dir := newSite(t), t.TempDir()
	save := func(name, content string) string {
		path := filepath.Join(dir, name)
		check(t, os.WriteFile(path, []byte(content), 0o600))
		return path
	}
	job := save("INVOICE.PRN", "Total\r\n")
	s.says("INVOICE.pdf.", "convert", job)
	s.says("INVOICE.2.pdf.", "convert", job)
	s.says("MediaBox[0 0 612 864 ]", "convert -o - --lines 72", job)
	s.says("MediaBox[0 0 612 252 ]", "convert -o - --paper 8.5x3.5in --pins 24 --code-page 895", job)
	s.says("INVOICE.pdf.", "convert", job, "-o", filepath.Join(dir, "INVOICE.pdf"))

	s.fails("cannot replace", "convert", job, "-o", job)
	s.fails("cannot replace", "convert", job, "-o", dir)
	s.fails("is not a file", "convert", dir)
	s.fails("give a4", "convert --paper b7", job)
	s.fails("--converter gs", "convert", save("A.PS", "%!"))
	s.fails("zip archive", "convert", save("A.ZIP", "PK\x03\x04"))
	if _, stderr, status := s.try("convert", save("CHART.PCL", "Chart\x1b%0BPD1,1;")); status != 0 || !strings.Contains(stderr, "lacks drawings in HP-GL/2") {
		t.Errorf("status %d and %q", status, stderr)
	}
	if made, _ := filepath.Glob(filepath.Join(dir, "*.pdf*")); len(made) != 3 {
		t.Errorf("the PDFs are %q", made)
	}
}

func TestAQueuesPDFSettingsAndWhatAJobLacks(t *testing.T) {
	s := newSite(t)
	s.run("queue add LASER --paper A4 --lines 72 --pins 24 --output", "pdf:"+t.TempDir())
	s.fails("9 or 24", "queue set LASER --pins 18")
	s.run("queue set LASER --lines 0")
	if q := decoded[admin.QueueInfo](s, "queue show LASER"); q.Paper != "A4" || q.Lines != 0 || q.Pins != 24 {
		t.Errorf("the settings are %+v", q.Settings)
	}
	s.serve()
	s.stdin = "Chart\x1b%0BPD1,1;"
	s.run("client print LASER -U SUPERVISOR --password SECRET --dosbox", s.address)
	s.comesToSay("finished", "job history")
	s.says("the PDF lacks drawings in HP-GL/2; the original is kept as 00000001-SUPERVISOR", "job show 1")
}
