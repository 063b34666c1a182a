package main

import (
	"encoding/json"
	"fmt"
	"log/slog"

	"ncpd/internal/replay"
)

type replayCommand struct {
	File  string `arg:"" help:"A pcap or pcapng file. With --data, it is played at a copy of that folder."`
	Setup string `placeholder:"FILE" help:"The users, files and settings that the recording needs (default: the .toml file beside it)."`
	JSON  bool   `name:"json" help:"Print one JSON object for each difference."`
}

func (c *replayCommand) Run(a *app) error {
	// NCPD_DATA does not count, or a recording would pass in one shell and fail in another.
	options := replay.Options{Data: a.data, Setup: c.Setup, Log: a.logger(slog.LevelError)}
	result, err := replay.Run(a.ctx, c.File, options, func(d replay.Difference) error {
		if c.JSON {
			return json.NewEncoder(a.stdout).Encode(d)
		}
		return a.say("%s", d)
	})
	a.warnAbout(c.File, result.Warnings)
	switch {
	case err != nil:
		return err
	case result.Differing > 0:
		return fmt.Errorf("%s: %d of %d replies differ", c.File, result.Differing, result.Replies)
	case c.JSON:
		return nil
	}
	return a.say("%s: all %d replies are as recorded.", c.File, result.Replies)
}
