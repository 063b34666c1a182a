package printing

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// strayTime is how long a command's children may keep its output open after it exits.
const strayTime = 2 * time.Second

// exitTryLater is EX_TEMPFAIL of sysexits.h. By it a command says that it has printed nothing.
const exitTryLater = 75

// inherited is all of the server's environment that a command sees.
var inherited = []string{"PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "TZ", "SystemRoot", "PATHEXT", "ComSpec", "USERPROFILE"}

// A command is a program and its arguments. It reads a document on its standard input.
type command []string

// An exitError is a command that ran and failed.
type exitError struct{ error }

func (c command) send(ctx context.Context, j *job, d document) error { return c.run(ctx, j, d, nil) }

func (c command) run(ctx context.Context, j *job, d document, stdout io.Writer) error {
	scratch, err := makeScratch(j.config.ScratchDir)
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	stdin, feed, err := os.Pipe()
	if err != nil {
		return err
	}
	j.progress.follow(feed, unread)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var stderr complaint
	cmd := exec.CommandContext(ctx, c[0], c[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &stderr
	cmd.Env, cmd.WaitDelay = j.environment(d, scratch), strayTime

	var feeder sync.WaitGroup
	var written int64
	feeder.Go(func() {
		// A command that saw its input end would print half a job, so it is killed instead.
		var err error
		if written, err = io.Copy(feed, j.read(ctx, d)); err != nil {
			cancel(err)
		} else {
			feed.Close()
		}
	})
	err = runConfined(cmd)
	interruption := context.Cause(ctx)
	// The reading end stayed open until now, so a command that exits early breaks no write.
	feed.Close()
	left, _ := io.Copy(io.Discard, stdin)
	stdin.Close()
	feeder.Wait()

	_, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay) && stdout == nil:
		return nil
	case interruption != nil:
		err = interruption
	case exited:
		err = exitError{fmt.Errorf("%s ended with %w%s", filepath.Base(c[0]), err, stderr.ending())}
	default:
		return fmt.Errorf("cannot run the command: %w", err)
	}
	if written > left && cmd.ProcessState.ExitCode() != exitTryLater {
		return breakOff{err}
	}
	return err
}

func makeScratch(parent string) (string, error) {
	if parent != "" {
		if err := os.MkdirAll(parent, 0o700); err != nil {
			return "", err
		}
	}
	return os.MkdirTemp(parent, "print")
}

func (j *job) environment(d document, scratch string) []string {
	env := []string{
		"TMPDIR=" + scratch, "TMP=" + scratch, "TEMP=" + scratch,
		"NCPD_SERVER=" + j.show(j.serverName),
		"NCPD_QUEUE=" + j.show(j.queueName),
		"NCPD_JOB_ID=" + fmt.Sprint(j.ID),
		"NCPD_JOB_NUMBER=" + fmt.Sprint(j.Number),
		"NCPD_JOB_USER=" + j.show(j.Owner),
		"NCPD_JOB_DESCRIPTION=" + j.show(j.description),
		"NCPD_JOB_TYPE=" + fmt.Sprint(j.Type),
		"NCPD_JOB_SIZE=" + fmt.Sprint(j.content.Size()),
		"NCPD_JOB_FILE=" + j.show(j.record.FileName),
		"NCPD_JOB_FORM=" + j.show(j.record.FormName),
		"NCPD_JOB_LANGUAGE=" + d.Name,
		"NCPD_JOB_CLIENT_AREA=" + fmt.Sprintf("%x", j.ClientArea),
	}
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// A complaint keeps the last of a command's standard error, where the cause usually is.
type complaint struct{ text []byte }

func (c *complaint) Write(p []byte) (int, error) {
	c.text = append(c.text, p...)
	c.text = c.text[max(len(c.text)-2*maxSetting, 0):]
	return len(p), nil
}

func (c *complaint) ending() string {
	// Passwords go before the cut, which could leave one without its URL.
	text := []rune(strings.TrimSpace(Redact(string(c.text))))
	if len(text) == 0 {
		return ""
	}
	return ": " + string(text[max(len(text)-maxReason*3/4, 0):])
}
