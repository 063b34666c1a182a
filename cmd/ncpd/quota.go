package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"ncpd/internal/operate/admin"
)

type quotaCommand struct {
	List   quotaList   `cmd:"" help:"List the limits, and what is used of each."`
	Set    quotaSet    `cmd:"" help:"Limit the space of a directory, or of a user on a volume."`
	Remove quotaRemove `cmd:"" help:"Take a limit away."`
}

type quotaList struct{ jsonFlag }

func (c *quotaList) Run(a *app) error {
	return act(a, admin.ListQuotas, admin.None{}, listing(a, c.jsonFlag, "No limits. `ncpd quota set PATH SIZE` sets one.", row{"PATH", "USER", "LIMIT", "USED"},
		func(q admin.QuotaInfo) row { return row{q.Path, q.User, showSize(q.Limit), showSize(q.Used)} }))
}

type quotaRemove struct {
	Path string `arg:"" help:"A directory or, with --user, a volume such as SYS:."`
	User string `placeholder:"NAME" help:"The limit is for the files that this user owns."`
}

func (c *quotaRemove) Run(a *app) error {
	return act(a, admin.SetQuota, admin.QuotaChange{Path: c.Path, User: c.User}, saying[admin.None](a, "There is no limit now."))
}

type quotaSet struct {
	quotaRemove
	Size string `arg:"" help:"Such as 500K, 20M or 1.5G, in units of 1,024."`
}

var (
	sizeUnits = "KMGT"
	typedSize = regexp.MustCompile(`^([0-9]{1,10}(?:\.[0-9]+)?) ?([KMGT])(?:I?B)?$|^(0)$`)
)

func (c *quotaSet) Run(a *app) error {
	parts := typedSize.FindStringSubmatch(strings.ToUpper(strings.TrimSpace(c.Size)))
	if parts == nil {
		return fmt.Errorf("%q is no size: give a number and a unit, such as 500K, 20M or 1.5G", c.Size)
	}
	number, _ := strconv.ParseFloat(parts[1]+parts[3], 64) // the pattern has checked it
	bytes := int64(min(number*float64(int64(1024)<<(10*strings.Index(sizeUnits, parts[2]))), 1<<60))
	return act(a, admin.SetQuota, admin.QuotaChange{Path: c.Path, User: c.User, Bytes: &bytes}, saying[admin.None](a, "The limit is %s.", showSize(bytes)))
}

func showSize(bytes int64) string {
	size, unit := float64(bytes)/1024, 0
	for ; size >= 1024 && unit < len(sizeUnits)-1; unit++ {
		size /= 1024
	}
	return fmt.Sprintf("%.4g%c", size, sizeUnits[unit])
}
