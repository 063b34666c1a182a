package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"

	"ncpd/internal/daemon"
	"ncpd/internal/host/datadir"
	"ncpd/internal/host/staging"
	"ncpd/internal/operate/admin"
	"ncpd/internal/operate/importer"
	"ncpd/internal/operate/importer/nwfs"
	"ncpd/ncp"
	"ncpd/ncp/client"
)

type importCommand struct {
	Disks    []string `arg:"" optional:"" name:"disk" type:"path" help:"Images or devices with NetWare 386 partitions. Name all that the server had."`
	Bindery  string   `type:"path" placeholder:"FOLDER" help:"Take the bindery from this copy of SYS:SYSTEM."`
	Server   string   `short:"S" placeholder:"NAME" help:"Read this server, which still runs, over one of the links below."`
	User     string   `short:"U" default:"SUPERVISOR" placeholder:"NAME" help:"Who to log in to it as (default: SUPERVISOR)."`
	Password string   `empty:"" short:"P" env:"NCPD_PASSWORD" help:"That user's password. Other users of this host can see a flag, but not the variable."`
	DryRun   bool     `help:"Show what would come in, and make no data folder."`
	quietFlag
	linkFlags
}

func (c *importCommand) Run(a *app) error {
	old := importer.Server{CodePage: c.CodePage.Page}
	switch {
	case len(c.Disks) == 0 && c.Bindery == "" && c.Server == "":
		return errors.New("name the old server's disks, or a copy of its bindery with --bindery, or a server that runs with --server")
	case len(c.Disks) > 0 && c.Server != "":
		return errors.New("a server is read from its disks or over the wire: leave out the disks or --server")
	}
	dir, err := a.dataDir()
	if err != nil {
		return err
	}
	// These two come first, since a refusal at the end would cost a second reading of the old server.
	if !c.DryRun {
		if err := staging.CheckEmpty(dir); err != nil {
			return err
		}
	}
	if _, err := admin.EncodePassword(c.CodePage.Page, givenFirstPassword()); err != nil {
		return fmt.Errorf("%s: %w", supervisorPasswordVariable, err)
	}
	if c.Bindery != "" {
		if err := old.ReadBinderyIn(c.Bindery); err != nil {
			return err
		}
	}
	if c.Server != "" {
		login := loginFlags{c.linkFlags, c.Server, c.User, c.Password, ncp.TypeUser}
		return login.loggedIn(a, func(conn *client.Conn) error {
			if err := old.ReadLive(a.ctx, conn); err != nil {
				return err
			}
			return c.bringIn(a, old, dir)
		})
	}
	if len(c.Disks) > 0 {
		disks, err := nwfs.Open(c.Disks...)
		if err != nil {
			return err
		}
		defer disks.Close()
		old.ReadDisks(a.ctx, disks)
	}
	return c.bringIn(a, old, dir)
}

func (c *importCommand) bringIn(a *app, old importer.Server, dir string) error {
	plan := importer.NewPlan(a.ctx, old)
	if err := plan.Check(); err != nil {
		return err
	}
	if c.Ethernet != "" {
		plan.Ethernet = []string{c.Ethernet}
	}
	if c.DryRun {
		err := errors.Join(plan.Rehearse(), plan.WriteAll(a.stdout), a.say(""), a.say("Nothing was written. The files' bytes were not read, so an import may find more damage."))
		return errors.Join(err, lossIn(plan))
	}
	password, err := c.fill(a, plan, dir)
	if err != nil {
		return err
	}
	if !c.Quiet || plan.Damage != nil {
		dirNamed := a.data != "" || os.Getenv(dataVariable) != ""
		err = errors.Join(plan.WriteShort(a.stdout),
			a.say(""), a.say("The server is in %s, with this report as %s.", dir, datadir.Report),
			a.say("%s", startAdvice(dir, serviceFolder(), dirNamed, plan.Ethernet != nil)))
	}
	if password != "" {
		a.showFirstPassword(password)
	}
	return errors.Join(err, lossIn(plan))
}

// startAdvice says how to start the imported server. The packaged service takes no flags, and root cannot serve its folder.
func startAdvice(dir, serviceDir string, dirNamed, hasLink bool) string {
	const start = "Start it, while the old one is off, with: "
	if dir != serviceDir {
		return fmt.Sprintf("%sncpd serve%s%s", start, when(dirNamed, " --data "+dir), when(!hasLink, " --ethernet IFACE"))
	}
	link := "Name the stations' interface in its " + datadir.Settings + ", as ethernet. "
	return fmt.Sprintf("%s%ssystemctl enable --now ncpd", when(!hasLink, link), start)
}

// fill returns SUPERVISOR's password, if it has had to make one.
func (c *importCommand) fill(a *app, plan *importer.Plan, dir string) (made string, err error) {
	target, owner := &staging.Target{Path: dir}, otherOwner(dir)
	if err = target.Make(); err == nil && owner != nil {
		err = os.Chown(dir, owner.UID, owner.GID)
	}
	if err != nil {
		return "", errors.Join(fmt.Errorf("cannot make the data folder: %w: name another with --data", err), target.Abandon())
	}
	password := givenFirstPassword()
	if password == "" {
		password = newPassword()
		made = password
	}
	progress := a.newProgress("Importing", c.Quiet)
	err = asOwnerOf(dir, func() error {
		return plan.Run(a.ctx, target, progress.show, func(staged string) error {
			_, done, err := daemon.Reach(staged, func() string { return password }, a.logger(slog.LevelError))
			if err != nil {
				return err
			}
			return done()
		})
	})
	progress.end(err)
	return made, err
}

func lossIn(plan *importer.Plan) error {
	if plan.Damage == nil {
		return nil
	}
	return fmt.Errorf("not all of the old server is whole: see the report's lines under \"Lost or not whole\" (%d)", len(plan.Damage))
}
