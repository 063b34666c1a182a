package main

import (
	"fmt"
	"strings"

	"ncpd/internal/dosfiles"
)

type dosCommand struct {
	Copy dosCopy `cmd:"" help:"Copy LOGIN, NPRINT and the rest to a folder, for a DOSBox drive or a boot floppy."`
}

type dosCopy struct {
	Folder  string `arg:"" type:"path" help:"It is made if there is none."`
	Replace bool   `help:"Overwrite .COM files of the same names, such as older copies."`
}

func (c *dosCopy) Run(a *app) error {
	copied, inTheWay, err := dosfiles.Copy(c.Folder, c.Replace)
	if err != nil {
		return fmt.Errorf("cannot copy the DOS programs: %w: name a folder that you can write", err)
	}
	if len(copied) > 0 {
		err = a.say("Copied to %s: %s.", c.Folder, strings.Join(copied, " "))
	}
	if len(inTheWay) > 0 {
		return fmt.Errorf("kept %s in place of ours: move them away or, for older copies of ours, add --replace", strings.Join(inTheWay, " "))
	}
	return err
}
