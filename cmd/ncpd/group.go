package main

import (
	"cmp"
	"strings"

	"github.com/alecthomas/kong"

	"ncpd/internal/operate/admin"
)

type groupCommand struct {
	Add    groupAdd     `cmd:"" help:"Add a group."`
	List   groupList    `cmd:"" help:"List the groups."`
	Show   groupShow    `cmd:"" help:"Show a group's members."`
	Set    groupSet     `cmd:"" help:"Change a group's full name or managers."`
	Join   groupMembers `cmd:"" help:"Put users in a group."`
	Leave  groupMembers `cmd:"" help:"Take users out of a group."`
	Rename groupRename  `cmd:"" help:"Rename a group."`
	Remove groupRemove  `cmd:"" help:"Delete a group. Its members stay."`
}

type groupSet struct {
	nameArg
	FullName  *string `empty:"" placeholder:"TEXT"`
	ManagedBy *string `empty:"" placeholder:"NAME,..." help:"Who may change this group as a supervisor would."`
}

func (c *groupSet) change() admin.GroupChange {
	return admin.GroupChange{Name: c.Name, FullName: c.FullName, ManagedBy: words(c.ManagedBy)}
}

func (c *groupSet) Run(a *app) error {
	return act(a, admin.SetGroup, c.change(), details(a, jsonFlag{}, groupRows))
}

type groupAdd struct {
	groupSet
	Users []string `arg:"" optional:"" help:"Its first members."`
}

func (c *groupAdd) Run(a *app) error {
	change := c.change()
	change.Join = c.Users
	return act(a, admin.AddGroup, change, func(g admin.GroupInfo) error { return a.say("Added group %s.", g.Name) })
}

type groupMembers struct {
	Group string   `arg:""`
	Users []string `arg:""`
}

func (c *groupMembers) Run(a *app, line *kong.Context) error {
	change := admin.GroupChange{Name: c.Group, Join: c.Users}
	if line.Selected().Name == "leave" {
		change.Join, change.Leave = nil, c.Users
	}
	return act(a, admin.SetGroup, change, details(a, jsonFlag{}, groupRows))
}

type (
	groupRename struct{ renameArgs }
	groupRemove struct{ nameArg }
	groupList   struct{ jsonFlag }
	groupShow   struct {
		nameArg
		jsonFlag
	}
)

func (c *groupRename) Run(a *app) error { return c.run(a, admin.RenameGroup) }

func (c *groupRemove) Run(a *app) error {
	return act(a, admin.RemoveGroup, c.Name, saying[admin.None](a, "Removed group %s.", strings.ToUpper(c.Name)))
}

func (c *groupList) Run(a *app) error {
	return act(a, admin.ListGroups, admin.None{}, listing(a, c.jsonFlag, "No groups. `ncpd group add NAME` adds one.", row{"NAME", "ID", "MEMBERS", "FULL NAME"},
		func(g admin.GroupInfo) row { return row{g.Name, g.ID, len(g.Members), g.FullName} }))
}

func (c *groupShow) Run(a *app) error {
	return act(a, admin.ShowGroup, c.Name, details(a, c.jsonFlag, groupRows))
}

func groupRows(g admin.GroupInfo) []row {
	return []row{
		{"Group", g.Name}, {"ID", g.ID}, {"Full name", g.FullName},
		{"Members", cmp.Or(strings.Join(g.Members, " "), "none")}, {"Managed by", strings.Join(g.ManagedBy, " ")},
	}
}
