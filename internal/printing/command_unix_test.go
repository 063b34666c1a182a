//go:build linux || darwin

package printing

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"ncpd/internal/printing/convert"
	"ncpd/ncp"
	"ncpd/qms"
)

// script returns a command that runs shell text, with dir as $0.
func script(dir, text string) string { return fmt.Sprintf("sh -c '%s' '%s'", text, dir) }

func TestCommandGetsTheJobAndItsDetailsButNoSecret(t *testing.T) {
	t.Setenv("NCPD_SUPERVISOR_PASSWORD", "secret")
	t.Setenv("ANY_OTHER_TOKEN", "secret")
	dir := t.TempDir()
	t.Chdir(dir)
	o, queue := serve(t, Settings{Output: "command:" + script(dir, `cat >job; env >env; echo "$#" >count; touch "$TMPDIR/litter"`)})
	description := "'; touch a; $(touch b) `touch c` Caf\x82\nX=1"
	o.printed(o.submit(queue, everyByte(1000), described(description), record(ncp.PrintRecord{Flags: ncp.PrintNoFormFeed, FormName: "A4", FileName: "PAY.TXT"})))
	equal(t, "job", read(t, "job"), everyByte(1000))
	equal(t, "added arguments", read(t, "count"), "0\n")
	equal(t, "files", files(dir), "count env job")
	equal(t, "temporary files", files(o.config.ScratchDir), "")
	env := read(t, "env")
	equal(t, "a secret is inherited", strings.Contains(env, "secret"), false)
	contains(t, env, "NCPD_JOB_DESCRIPTION='; touch a; $(touch b) `touch c` Café?X=1\n",
		"NCPD_SERVER=OFFICE\n", "NCPD_QUEUE=LASER\n", "NCPD_JOB_ID=1\n", "NCPD_JOB_NUMBER=1\n", "NCPD_JOB_USER=SUPERVISOR\n",
		"NCPD_JOB_TYPE=0\n", "NCPD_JOB_SIZE=256000\n", "NCPD_JOB_FILE=PAY.TXT\n", "NCPD_JOB_FORM=A4\n",
		"NCPD_JOB_LANGUAGE=text\n", "NCPD_JOB_CLIENT_AREA=000000000008", "PATH="+os.Getenv("PATH"))
}

func TestCommandsExitStatusDecides(t *testing.T) {
	for command, why := range map[string]string{
		script("", `echo no ipp://ann:secret@localhost >&2; exit 3`): "sh ended with exit status 3: no ipp://ann:xxxxx@localhost",
		script("", `kill -9 $$`):                                     "signal: killed",
		filepath.Join(t.TempDir(), "missing"):                        "cannot run the command",
	} {
		o, queue := serve(t, Settings{Output: "command:" + command})
		o.kept(o.submit(queue, everyByte(1000)), why)
	}
	o, queue := serve(t, Settings{Output: "command:true"})
	o.printed(o.submit(queue, everyByte(1000)))
}

func TestRemovalKillsACommandWithItsChildren(t *testing.T) {
	dir := t.TempDir()
	check(t, syscall.Mkfifo(filepath.Join(dir, "alive"), 0o600))
	o, queue := serve(t, Settings{Output: "command:" + script(dir, `sleep 600 >"$0/alive" & wait`)})
	id := o.submit(queue, everyByte(1000))
	alive, err := os.Open(filepath.Join(dir, "alive"))
	check(t, err)
	defer alive.Close()
	check(t, o.host().Remove(qms.Ref{ID: id}))
	_, err = io.ReadAll(alive) // ends when the child does
	check(t, err)
	await(t, "the turn's end", func() bool { return o.scheduler.Status(queue) == Status{} })
}

func TestCommandNeverSeesHalfAJobEnd(t *testing.T) {
	o, dir := newOffice(t), t.TempDir()
	o.printers["dir:x"] = outputFunc(func(ctx context.Context, j *job, _ document) error {
		return command{"sh", "-c", `cat; touch "$0/printed"`, dir}.send(ctx, j, unreadable)
	})
	id := o.submit(o.queue("LASER", Settings{Output: "dir:x"}), "job")
	o.start()
	o.kept(id, "bad sector")
	equal(t, "files", files(dir), "")
}

var unreadable = document{convert.Text, func() io.Reader {
	return io.MultiReader(strings.NewReader("half"), readerFunc(func([]byte) (int, error) { return 0, errors.New("bad sector") }))
}}

func TestConverter(t *testing.T) {
	dir := t.TempDir()
	o, queue := serve(t, Settings{Output: "pdf:" + dir, Converter: script("", `echo "%PDF-$NCPD_JOB_LANGUAGE"; cat`)})
	for _, content := range []string{pclJob, postScriptJob, "%PDF-own", "text"} {
		o.printed(o.submit(queue, content))
	}
	equal(t, "PCL", read(t, dir, "00000001-SUPERVISOR-Report.pdf"), "%PDF-pcl\n"+pclJob)
	equal(t, "PostScript", read(t, dir, "00000002-SUPERVISOR-Report.pdf"), "%PDF-postscript\n"+postScriptJob)
	equal(t, "PDF", read(t, dir, "00000003-SUPERVISOR-Report.pdf"), "%PDF-own")
	contains(t, read(t, dir, "00000004-SUPERVISOR-Report.pdf"), "%PDF-1.")
}

func TestAFailedConversionHoldsOnlyThatJob(t *testing.T) {
	for converter, why := range map[string]string{
		script("", `echo %PDF-half; echo bad font >&2; exit 1`): "bad font",
		"cat": "wrote no PDF",
	} {
		dir := t.TempDir()
		o, queue := serve(t, Settings{Output: "pdf:" + dir, Converter: converter})
		o.held(o.submit(queue, postScriptJob), why, "the original is kept as "+firstReport+".ps")
		equal(t, "files", files(dir), firstReport+".ps")
		o.printed(o.submit(queue, "text"))
	}
	o, queue := serve(t, Settings{Output: "pdf:" + t.TempDir(), Converter: filepath.Join(t.TempDir(), "missing")})
	o.kept(o.submit(queue, pclJob), "cannot run")
}

func TestAConverterThatNeverEndsHoldsItsJob(t *testing.T) {
	o, dir := newOffice(t), t.TempDir()
	o.printers["pdf:x"] = outputFunc(func(ctx context.Context, j *job, d document) error {
		ctx, cancel := context.WithTimeoutCause(ctx, 5*drainCheck, errStalled)
		defer cancel()
		return pdfFolder{folder(dir)}.send(ctx, j, d)
	})
	id := o.submit(o.queue("LASER", Settings{Output: "pdf:x", Converter: "sleep 600"}), postScriptJob)
	o.start()
	o.held(id, "neither read nor wrote")
	equal(t, "files", files(dir), firstReport+".ps")

	endless := converted{file: io.Discard, size: convert.MaxPDF}
	_, err := endless.Write([]byte("a"))
	contains(t, fmt.Sprint(err), "over 1024 MiB")
}
