package config

import (
	"strconv"
	"strings"

	"ncpd/nic"
)

// An Impairment makes the links worse on purpose.
type Impairment struct{ nic.Impairment }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (i *Impairment) UnmarshalText(text []byte) error {
	*i = Impairment{}
	shares := map[string]*float64{"loss": &i.Loss, "duplicate": &i.Duplicate, "reorder": &i.Reorder}
	for part := range strings.FieldsSeq(strings.ReplaceAll(strings.ToLower(string(text)), ",", " ")) {
		key, value, _ := strings.Cut(part, "=")
		number, percent := strings.CutSuffix(value, "%")
		share, err := strconv.ParseFloat(number, 64)
		if percent {
			share /= 100
		}
		valid := err == nil && shares[key] != nil && share >= 0 && share <= 1
		if valid {
			*shares[key] = share
		} else if i.Seed, err = strconv.ParseUint(value, 10, 64); key != "seed" || err != nil {
			return refuse(text, `%q is no impairment: give shares up to 100%% and a seed, as in "loss=5%%,duplicate=1%%,reorder=0.01,seed=7"`, part)
		}
	}
	return nil
}
