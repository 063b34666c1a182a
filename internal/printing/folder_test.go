package printing

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ncpd/qms"
)

// files lists a folder, hidden files too.
func files(dir string) string {
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	for i := range paths {
		paths[i] = filepath.Base(paths[i])
	}
	return strings.Join(paths, " ")
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return string(content)
}

func TestDirNamesItsFilesSafelyAndReplacesNone(t *testing.T) {
	dir := t.TempDir()
	o, queue := serve(t, Settings{Output: "dir:" + dir})
	o.printed(o.submit(queue, everyByte(1000), described("../../Caf\x82\n: a\\b")))
	equal(t, "content", read(t, dir, "00000001-SUPERVISOR-Café-a-b.prn"), everyByte(1000))

	check(t, os.WriteFile(filepath.Join(dir, "00000002-SUPERVISOR-Report.pcl"), []byte("older"), 0o600))
	o.printed(o.submit(queue, pclJob))
	equal(t, "the older file", read(t, dir, "00000002-SUPERVISOR-Report.pcl"), "older")
	equal(t, "the newer", read(t, dir, "00000002-SUPERVISOR-Report.2.pcl"), pclJob)
}

// slowly has a real output read its documents at a chunk a second.
func slowly(out output) output {
	return outputFunc(func(ctx context.Context, j *job, d document) error {
		return out.send(ctx, j, document{d.Language, func() io.Reader {
			content := d.open()
			return readerFunc(func(p []byte) (int, error) {
				time.Sleep(time.Second)
				return content.Read(p)
			})
		}})
	})
}

func TestDirFilesAppearWholeBeforeTheJobIsFinished(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		const name = "00000001-SUPERVISOR-Report.prn"
		dir, content := t.TempDir(), everyByte(100)
		o.printers["dir:slow"] = outputFunc(func(ctx context.Context, j *job, d document) error {
			defer time.Sleep(time.Minute)
			return slowly(folder(dir)).send(ctx, j, d)
		})
		queue := o.queue("LASER", Settings{Output: "dir:slow"})
		id := o.submit(queue, content)
		o.start()
		pass(3 * time.Second)
		equal(t, "halfway", files(dir), "."+name+".part")
		pass(30 * time.Second)
		equal(t, "content", read(t, dir, name), content)
		equal(t, "outcome before the output returns", o.job(id).Outcome, 0)
		pass(time.Minute - 25*time.Second)
		o.printed(id)

		id = o.submit(queue, content)
		pass(3 * time.Second)
		check(t, o.host().Remove(qms.Ref{ID: id}))
		pass(time.Hour)
		equal(t, "after a removal", files(dir), name)
	})
}

func TestDirThatCannotBeWrittenKeepsTheJob(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		dir := filepath.Join(t.TempDir(), "out")
		check(t, os.WriteFile(dir, nil, 0o600))
		id := o.submit(o.queue("LASER", Settings{Output: "dir:" + dir}), "job")
		o.start()
		pass(0)
		o.kept(id, dir)
		check(t, os.Remove(dir))
		check(t, os.Mkdir(dir, 0o700))
		pass(firstRetry)
		o.printed(id)
	})
}

func TestNothingIsPrintedUnderABareMountPoint(t *testing.T) {
	for _, kind := range []string{"dir:", "pdf:"} {
		inFakeTime(t, func(t *testing.T, o *office) {
			mountPoint := t.TempDir()
			dir := filepath.Join(mountPoint, "invoices")
			id := o.submit(o.queue("LASER", Settings{Output: kind + dir}), "job")
			o.start()
			pass(time.Hour)
			o.kept(id, dir, "mount its disk")
			equal(t, "under the mount point", files(mountPoint), "")
			check(t, os.Mkdir(dir, 0o700))
			pass(longestRetry)
			o.printed(id)
		})
	}
}
