package main

import (
	"errors"
	"strings"

	"ncpd/internal/operate/admin"
)

type fileCommand struct {
	List fileList `cmd:"" help:"List files with their attributes and owners."`
	Flag fileFlag `cmd:"" help:"Set or clear attributes, or give files another owner."`
}

func showFiles(a *app, flag jsonFlag) func([]admin.FileInfo) error {
	return listing(a, flag, "The directory is empty.", row{"PATH", "BYTES", "MODIFIED", "OWNER", "ATTRIBUTES"}, func(f admin.FileInfo) row {
		var size any = f.Size
		if f.Directory {
			size = "<DIR>"
		}
		return row{f.Path, size, f.Modified, f.Owner, strings.Join(f.Attributes, " ")}
	})
}

type fileList struct {
	Path string `arg:"" help:"A directory, a file or a pattern, such as SYS:DATA/*.DBF."`
	jsonFlag
}

func (c *fileList) Run(a *app) error {
	return act(a, admin.ListFiles, c.Path, showFiles(a, c.jsonFlag))
}

type fileFlag struct {
	Path  string   `arg:"" help:"A file, a directory or a pattern, such as SYS:DATA/*.DBF."`
	Set   []string `arg:"" optional:"" help:"Attributes to set: read-only, shareable, transactional, archive, hidden, system, purge, execute-only, delete-inhibit, rename-inhibit. FLAG's letters will do."`
	Clear []string `placeholder:"ATTRIBUTE" help:"Attributes to clear."`
	Owner string   `placeholder:"USER" help:"The new owner."`
	jsonFlag
}

func (c *fileFlag) Run(a *app) error {
	if c.Set == nil && c.Clear == nil && c.Owner == "" {
		return errors.New("say what to change: attributes to set, --clear or --owner")
	}
	return act(a, admin.FlagFiles, admin.Flagging{Path: c.Path, Set: c.Set, Clear: c.Clear, Owner: c.Owner}, showFiles(a, c.jsonFlag))
}
