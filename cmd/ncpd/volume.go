package main

import (
	"log/slog"
	"strings"

	"ncpd/internal/daemon"
)

type volumeCommand struct {
	Adopt volumeAdopt `cmd:"" help:"Make the folder that is now at a volume's path that volume. The server must be stopped."`
}

type volumeAdopt struct {
	Names []string `arg:"" name:"volume" help:"SYS, or a volume in ncpd.toml. It keeps its trustees and queues."`
}

func volumeName(typed string) string { return strings.TrimSuffix(strings.ToUpper(typed), ":") }

func (c *volumeAdopt) Run(a *app) error {
	dir, err := a.dataDir()
	if err != nil {
		return err
	}
	var names []string
	for _, name := range c.Names {
		names = append(names, volumeName(name))
	}
	if err := asOwnerOf(dir, func() error { return daemon.Adopt(dir, names, a.logger(slog.LevelWarn)) }); err != nil {
		return err
	}
	return a.say("Adopted %s.", strings.Join(names, " and "))
}
