package printing

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestSocketThatHangsUpBeforeTheJobIsNoBreak(t *testing.T) {
	o, gone := newOffice(t), make(chan bool, 1)
	address := listen(t, func(conn *net.TCPConn) {
		conn.Close()
		gone <- true
	})
	results := make(chan error, 1)
	o.printers["socket://busy"] = outputFunc(func(ctx context.Context, j *job, d document) error {
		late := document{d.Language, func() io.Reader { <-gone; return d.open() }}
		results <- socket(address).send(ctx, j, late)
		return nil
	})
	o.submit(o.queue("LASER", Settings{Output: "socket://busy"}), "job")
	o.start()
	equal(t, "result", kindOf(<-results), "failure")
}

func TestDeviceBreaksOnlyAfterItTookSomething(t *testing.T) {
	equal(t, "unplugged", kindOf(result(t, "device:"+filepath.Join(t.TempDir(), "lp0"), "job")), "failure")
	equal(t, "takes nothing", kindOf(result(t, "device:/dev/full", "job")), "failure")

	path, cable := serialPort(t)
	go func() {
		_, _ = io.CopyN(io.Discard, cable, 10_000)
		cable.Close()
	}()
	equal(t, "pulled out halfway", kindOf(result(t, "device:"+path, everyByte(4000))), "break")
}

func TestCommandBreaksOnlyAfterItReadSomething(t *testing.T) {
	for text, want := range map[string]string{
		`exit 1`:                       "failure",
		`head -c 1 >/dev/null; exit 1`: "break",
		`cat >/dev/null; kill -9 $$`:   "break",
		`cat >/dev/null; exit 75`:      "failure",
	} {
		for _, content := range []string{"job", everyByte(1000)} {
			equal(t, text, kindOf(result(t, "command:"+script("", text), content)), want)
		}
	}
}

func TestFolderThatCannotBeSyncedGetsOnlyThreeFiles(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		dropBox := t.TempDir()
		check(t, os.Chmod(dropBox, 0o300)) // syncing it takes the right to read it
		o.printers["dir:drop"] = outputFunc(func(ctx context.Context, j *job, d document) error {
			runtime.LockOSThread() // so that the thread without root's capabilities ends with this goroutine
			return errors.Join(dropCapabilities(), folder(dropBox).send(ctx, j, d))
		})
		id := o.submit(o.queue("LASER", Settings{Output: "dir:drop"}), "job")
		o.start()
		pass(time.Hour)
		check(t, os.Chmod(dropBox, 0o700))
		o.held(id, "cannot be synced")
		equal(t, "files", len(strings.Fields(files(dropBox))), maxBreaks)
	})
}
