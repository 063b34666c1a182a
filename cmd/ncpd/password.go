package main

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
	"golang.org/x/text/encoding"

	"ncpd/internal/host/hosttext"
)

const supervisorPasswordVariable = "NCPD_SUPERVISOR_PASSWORD"

type passwordFlag struct {
	Password *string `empty:"" help:"The password, which may be empty. Without this flag it is asked for, or read from standard input."`
}

func (f passwordFlag) get(a *app) (string, error) {
	if f.Password != nil {
		return *f.Password, nil
	}
	return a.askPassword()
}

func (a *app) askPassword() (string, error) {
	if file, ok := a.stdin.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return a.promptTwice(file)
	}
	line, err := bufio.NewReader(hosttext.NewReader(io.LimitReader(a.stdin, 4096))).ReadString('\n')
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		return "", errors.New("the password is not UTF-8, nor UTF-16 with a byte order mark: save it as UTF-8")
	}
	if line = strings.TrimRight(line, "\r\n\x1a"); line == "" {
		return "", errors.New(`standard input has no password on its first line: give one, or --password "" for an empty one`)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return line, err
}

func (a *app) promptTwice(terminal *os.File) (string, error) {
	// In raw mode Ctrl-C ends the prompt, and cannot leave the terminal without echo.
	state, err := term.MakeRaw(int(terminal.Fd()))
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(int(terminal.Fd()), state) }() // fails only if the terminal is gone
	return readTwice(terminal, a.stderr)
}

func readTwice(keys io.Reader, screen io.Writer) (password string, err error) {
	prompt := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keys, screen}, "")
	var typed [2]string
	for i, question := range []string{"Password: ", "Again: "} {
		if typed[i], err = prompt.ReadPassword(question); err != nil {
			return "", fmt.Errorf("no password was given, so nothing was changed: %w", err)
		}
	}
	if typed[0] != typed[1] {
		return "", errors.New("the two passwords differ, so nothing was changed: try again")
	}
	if typed[0] == "" {
		return "", errors.New(`no password was typed, so nothing was changed: type one, or give --password "" to let anyone log in`)
	}
	return typed[0], nil
}

func givenFirstPassword() string {
	return withoutLineEnd(os.Getenv(supervisorPasswordVariable))
}

func (a *app) firstPassword() string {
	if given := givenFirstPassword(); given != "" {
		return given
	}
	made := newPassword()
	a.showFirstPassword(made)
	return made
}

func (a *app) showFirstPassword(password string) {
	// If nobody reads this, `ncpd user passwd SUPERVISOR` sets another.
	_ = a.say("SUPERVISOR's password is %s. It is shown only this once.", password)
}

// newPassword returns 60 random bits that any DOS keyboard can type.
func newPassword() string { return rand.Text()[:12] }
