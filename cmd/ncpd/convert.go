package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"ncpd/internal/codepage"
	"ncpd/internal/host/durable"
	"ncpd/internal/printing"
)

type convertCommand struct {
	File   string `arg:"" type:"path" help:"What a program sent to its printer."`
	Output string `short:"o" placeholder:"FILE" help:"The PDF to write or replace; - for standard output. By default, a new one beside the file."`
	pdfSettings
}

func valueOf[T any](flag *T) T { return *cmp.Or(flag, new(T)) }

func (c *convertCommand) Run(a *app) error {
	settings := printing.Settings{
		Paper: valueOf(c.Paper), Lines: valueOf(c.Lines), Pins: valueOf(c.Pins),
		CodePage: codepage.Page(valueOf(c.CodePage)), Converter: valueOf(c.Converter),
	}
	if err := settings.Validate(); err != nil {
		return err
	}
	// A job is read more than once, which a pipe does not allow.
	info, err := os.Stat(c.File)
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a file: save the job in one, and name that", c.File)
	}
	if err != nil {
		return err
	}
	file, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer file.Close()

	conversion := printing.Conversion{Settings: settings, Content: io.NewSectionReader(file, 0, info.Size()), Title: info.Name(), Created: info.ModTime()}
	var leftOut string
	err = c.write(a, info, func(w io.Writer) (err error) {
		leftOut, err = conversion.WritePDF(a.ctx, w)
		return err
	})
	if printing.IsUnprintable(err) {
		return fmt.Errorf("there is no PDF of %s, because %w", c.File, err)
	}
	if err == nil && leftOut != "" {
		a.complain(fmt.Errorf("the PDF lacks %s, so keep %s", leftOut, c.File))
	}
	return err
}

func (c *convertCommand) write(a *app, job os.FileInfo, fill func(io.Writer) error) (err error) {
	path := c.Output
	switch existing, statErr := os.Stat(path); {
	case path == "-":
		return fill(a.stdout)
	case path == "":
		path, err = printing.FreePath(strings.TrimSuffix(c.File, filepath.Ext(c.File)), ".pdf")
	case statErr == nil && (os.SameFile(existing, job) || !existing.Mode().IsRegular()):
		err = fmt.Errorf("the PDF cannot replace %s: name another file, or - for standard output", path)
	}
	if err != nil {
		return err
	}
	if err := durable.WriteFile(path, 0o666, fill); err != nil {
		return err
	}
	return a.say("Wrote %s.", path)
}
