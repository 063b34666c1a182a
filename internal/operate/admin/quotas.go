package admin

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"ncpd/bindery"
	"ncpd/internal/cure"
	"ncpd/internal/files/volume"
	"ncpd/ncp"
)

// The actions on limits of disk space.
var (
	ListQuotas = action("quota/list", reads, hostOnly, (*Admin).listQuotas)
	SetQuota   = action("quota/set", changes, hostOnly, (*Admin).setQuota)
)

// QuotaInfo describes a limit, in bytes. Its JSON is the command line's.
type QuotaInfo struct {
	Path  string `json:"path"`
	User  string `json:"user,omitempty"`
	Limit int64  `json:"limit"`
	Used  int64  `json:"used"`
}

// A QuotaChange limits a directory or, if it names one, a user on a volume.
type QuotaChange struct {
	Path, User string
	Bytes      *int64 // nil removes the limit
}

func (a *Admin) listQuotas(None) (list []QuotaInfo, err error) {
	for _, top := range a.Volumes.Roots() {
		for _, q := range top.AllQuotas() {
			info := QuotaInfo{Path: top.Spelled(), Limit: q.Limit * volume.BlockSize, Used: q.Used * volume.BlockSize}
			if q.Owner != 0 {
				info.User = a.nameOf(q.Owner)
			} else {
				info.Path = q.Directory.Spelled()
			}
			list = append(list, info)
		}
	}
	return list, a.Volumes.Present()
}

var typedSize = regexp.MustCompile(`^([0-9]{1,10}(?:\.[0-9]+)?) ?([KMGT])(?:I?B)?$|^(0)$`)

// SizeUnits are the letters for 1,024 bytes and its powers.
const SizeUnits = "KMGT"

// ParseSize reads a limit as it is typed.
func ParseSize(typed string) (bytes int64, err error) {
	parts := typedSize.FindStringSubmatch(strings.ToUpper(strings.TrimSpace(typed)))
	if parts == nil {
		return 0, fmt.Errorf("%q is no size: give a number and a unit, such as 500K, 20M or 1.5G", typed)
	}
	number, _ := strconv.ParseFloat(parts[1]+parts[3], 64) // the pattern has checked it
	return int64(min(number*float64(int64(1024)<<(10*strings.Index(SizeUnits, parts[2]))), 1<<60)), nil
}

// A QuotaResult says what a QuotaChange did.
type QuotaResult struct {
	Limit int64 // in bytes, rounded up to whole blocks

	Effect
}

func (a *Admin) setQuota(c QuotaChange) (QuotaResult, error) {
	p, err := a.existingPath(c.Path)
	var user bindery.Object
	switch {
	case err == nil && c.User != "" && !p.IsTop():
		err = fmt.Errorf("a user's limit is for a whole volume: name %s, or %w", p.Top().Spelled(), cure.Either("leave --user out", "name no user"))
	case err == nil && c.User != "":
		user, err = users.find(a, c.User)
	}
	if err != nil {
		return QuotaResult{}, err
	}
	return limit(volume.Operator, p, user.ID, c.Bytes)
}

// limit sets an owner's limit on p's volume or, if that is 0, the directory's.
func limit(by volume.User, p volume.Path, owner ncp.ObjectID, bytes *int64) (QuotaResult, error) {
	blocks := int64(volume.Unlimited)
	if bytes != nil {
		blocks = volume.BlocksOf(*bytes)
		if blocks >= volume.Unlimited || blocks < 0 || blocks == 0 && owner == 0 {
			return QuotaResult{}, errors.New("a limit must be under 4 TiB, and a directory's at least 4 KiB")
		}
	}
	const sameLimit = "the limit is set that way already"
	result := QuotaResult{Limit: blocks * volume.BlockSize}
	if owner != 0 {
		if old, err := by.QuotaOf(p, owner); err == nil && old.Limit == blocks {
			result.Unchanged = sameLimit
		}
		return result, by.LimitUser(p, owner, uint32(blocks))
	}
	old, err := by.Describe(p)
	if err != nil {
		return result, err
	}
	if !isFolder(old) {
		return result, fmt.Errorf("%s is a file: name a directory", p.Spelled())
	}
	if int64(cmp.Or(old.Limit, volume.Unlimited)) == blocks {
		result.Unchanged = sameLimit
	}
	return result, by.LimitDirectory(p, uint32(blocks))
}
