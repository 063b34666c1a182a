package main

import (
	"errors"
	"strings"
	"time"

	"ncpd/internal/operate/admin"
)

type salvageCommand struct {
	List    salvageList    `cmd:"" help:"List the files that stations have erased or replaced, oldest first."`
	Recover salvageRecover `cmd:"" help:"Bring back the newest erased version of a file, or of each file below a directory."`
	Purge   salvagePurge   `cmd:"" help:"Destroy erased files for good."`
}

type erasedFlags struct {
	Number *uint32        `placeholder:"N" help:"Only the one with this number in the list."`
	Within *time.Duration `placeholder:"TIME" help:"Only those that were erased within this time, such as 90m or 48h."`
}

// Validate is called by kong. It refuses a zero, which a query takes for no filter at all.
func (f erasedFlags) Validate() error {
	if f.Number != nil && *f.Number == 0 {
		return errors.New("no erased file has the number 0: `ncpd salvage list` shows the numbers")
	}
	if f.Within != nil && *f.Within <= 0 {
		return errors.New("--within takes a time above zero, such as 90m or 48h")
	}
	return nil
}

func (f erasedFlags) query(path string) admin.ErasedQuery {
	return admin.ErasedQuery{Path: path, Number: valueOf(f.Number), Since: valueOf(f.Within)}
}

type salvageList struct {
	Path string `arg:"" optional:"" help:"Only those at or below this path."`
	erasedFlags
	jsonFlag
}

func (c *salvageList) Run(a *app) error {
	return act(a, admin.ListErased, c.query(c.Path), listing(a, c.jsonFlag, "No erased files are kept.", row{"NUMBER", "PATH", "BYTES", "OWNER", "ERASED", "BY"},
		func(e admin.ErasedInfo) row {
			return row{e.Number, e.Path, e.Size, e.Owner, localTime(e.Erased), e.ErasedBy}
		}))
}

type salvageRecover struct {
	Path string `arg:"" help:"A file or a directory, as the list shows it."`
	To   string `placeholder:"PATH" help:"Give the file this full path in place of its own."`
	erasedFlags
}

func (c *salvageRecover) Run(a *app) error {
	q := c.query(c.Path)
	q.To = c.To
	return act(a, admin.RecoverErased, q, func(r admin.Recovery) (err error) {
		for _, path := range r.Recovered {
			err = errors.Join(err, a.say("Recovered %s.", path))
		}
		for _, path := range r.Made {
			a.warn("%s was made anew, with a mask that lets nobody in: see `ncpd trustee grant` and `ncpd trustee mask`", path)
		}
		if len(r.Refused) > 0 {
			return errors.New(strings.Join(r.Refused, "\n"))
		}
		return err
	})
}

type salvagePurge struct {
	Path string `arg:"" optional:"" help:"Those at or below this path."`
	All  bool   `help:"Those of every volume."`
	erasedFlags
}

func (c *salvagePurge) Run(a *app) error {
	if c.All == (c.Path != "") {
		return errors.New("name a path, or give --all")
	}
	if c.All && c.Number != nil {
		return errors.New("each volume has its own numbers: name the file or its volume, such as SYS:, in place of --all")
	}
	return act(a, admin.PurgeErased, c.query(c.Path), func(count int) error { return a.say("Purged erased files: %d.", count) })
}
