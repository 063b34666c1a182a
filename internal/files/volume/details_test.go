package volume

import (
	"fmt"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"ncpd/ncp"
)

func TestOwnersReachTheStoreWithoutBeingWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "D/X")
		f.grant("D", clerk.ID, AllRights)
		stored := func() bool {
			found, err := f.config.Store.Read(f.volumes[0].records.bucket, key("D/B"), new(record).fields)
			f.ok(err)
			return found
		}
		f.ok(f.tryCreate(clerk, "D/A", false))
		f.ok(clerk.Rename(f.at("D/A"), 0, f.at("D/B")))
		equal(t, stored(), false)
		time.Sleep(2 * syncDelay)
		equal(t, stored(), true)

		file := f.open("D/B", Write)
		f.ok(file.Truncate(BlockSize + 1))
		f.ok(file.Close())
		f.restart()
		info := f.info("D/B", 0)
		equal(t, [2]ncp.ObjectID{info.Owner, info.Updater}, [2]ncp.ObjectID{clerk.ID, ncp.Supervisor})
		equal(t, info.Created, ncp.StampOf(time.Date(2000, 1, 1, 5, 0, 0, 0, time.UTC))) // the zone's clock
		usage, err := clerk.Usage(f.at(""), clerk.ID)
		f.ok(err)
		equal(t, usage, Usage{Files: 1, Blocks: 2})
	})
}

func TestDetailsAreKept(t *testing.T) {
	f := newFixture(t, "A")
	day := func(year int) Stamp { return ncp.StampOf(time.Date(year, 12, 31, 0, 0, 0, 0, time.UTC)) }
	want := Details{
		Attributes: Shareable | DeleteInhibit | RenameInhibit, Mask: Supervisory | MayRead, Owner: clerk.ID, Updater: everyone, Archiver: ncp.Supervisor,
		Created: day(1999) + 1, Modified: day(2038) + 2, Accessed: day(2079), Archived: day(2000) + 3,
	}
	f.ok(supervisor.Alter(f.at("A"), func(d *Details) { *d = want }))
	f.restart()
	equal(t, f.info("A", 0).Details, want)
	f.is(supervisor.Erase(f.at("A"), 0), ncp.ErrNoDeleteRights)
	f.is(f.tryCreate(supervisor, "A", true), ncp.ErrNoReplaceRights)
	f.is(supervisor.Rename(f.at("A"), 0, f.at("B")), ncp.ErrNoRenameRights)
	f.is(supervisor.Alter(f.at("A"), func(d *Details) { d.Owner = 999 }), ncp.ErrNoSuchObject)
	equal(t, (ReadOnly | DeleteInhibit | Extended).WithDOS(0), Extended)
	equal(t, (ExecuteOnly | Hidden).WithDOS(uint8(ReadOnly)), ExecuteOnly|ReadOnly) // as ATTRIB +R sends it
}

func TestRecordsOfWhatTheHostCollectsDoNotPileUp(t *testing.T) {
	f := newFixture(t, "OUT/KEPT")
	f.grant("OUT/KEPT", clerk.ID, MayRead)
	f.ok(os.Remove(f.host("OUT/KEPT")))
	for i := range 300 {
		name := fmt.Sprint("OUT/", i)
		f.ok(f.tryCreate(supervisor, name, false))
		f.ok(os.Remove(f.host(name)))
	}
	f.restart()
	equal(t, f.volumes[0].records.tree.records < 100, true)
	equal(t, f.restricted(), "OUT/KEPT")
}

// BenchmarkCreate includes the store's work in the background.
func BenchmarkCreate(b *testing.B) {
	f := newFixture(b)
	for i := 0; b.Loop(); i++ {
		if i%1000 == 0 {
			f.ok(supervisor.MakeDirectory(f.at(fmt.Sprint(i/1000)), AllRights))
		}
		f.ok(f.tryCreate(supervisor, fmt.Sprint(i/1000, "/", i), false))
	}
}
