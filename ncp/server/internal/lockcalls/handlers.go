// Package lockcalls answers the calls on locks, semaphores and transactions. Taking a lock needs
// a login, or a stranger could shut everyone out of SYS:LOGIN.
package lockcalls

import (
	"ncpd/internal/files/lock"
	"ncpd/ncp/server/internal/station"
)

// Handlers lists them.
var Handlers = station.Handlers{
	"3":      logFile,
	"4":      lockFileSet,
	"5":      undoFile(lock.Release),
	"6":      undoSet(lock.WholeFile, lock.Release),
	"7":      undoFile(lock.Clear),
	"8":      undoSet(lock.WholeFile, lock.Clear),
	"9":      tracked(logLogicalRecord),
	"10":     tracked(lockSet(lock.Logical, 0x03)), // NETX sends 0 for exclusive and 1 for shared
	"11":     tracked(undoLogicalRecord(lock.Clear)),
	"12":     tracked(undoLogicalRecord(lock.Release)),
	"13":     tracked(undoSet(lock.Logical, lock.Release)),
	"14":     tracked(undoSet(lock.Logical, lock.Clear)),
	"26":     tracked(logPhysicalRecord),
	"27":     tracked(lockSet(lock.Physical, 0x02)),
	"28":     tracked(undoPhysicalRecord(lock.Release)),
	"29":     tracked(undoSet(lock.Physical, lock.Release)),
	"30":     tracked(undoPhysicalRecord(lock.Clear)),
	"31":     tracked(undoSet(lock.Physical, lock.Clear)),
	"32/0":   openSemaphore,
	"32/1":   examineSemaphore,
	"32/2":   waitOnSemaphoreOld,
	"32/3":   signalSemaphore,
	"32/4":   closeSemaphore,
	"34/0":   isTrackingAvailable,
	"34/1":   beginTransaction,
	"34/2":   endTransaction,
	"34/3":   abortTransaction,
	"34/4":   isTransactionWritten,
	"34/5":   getProgramThresholds,
	"34/6":   setProgramThresholds,
	"34/7":   getStationThresholds,
	"34/8":   setStationThresholds,
	"34/9":   getTransactionBits,
	"34/10":  setTransactionBits,
	"23/207": enableTracking(false),
	"23/208": enableTracking(true),
	"23/213": getTrackingStatistics,
	"105":    withCompletion(logFile),
	"106":    withCompletion(lockFileSet),
	"107":    withCompletion(tracked(logLogicalRecord)),
	"108":    withCompletion(tracked(lockSet(lock.Logical, 0x03))),
	"109":    withCompletion(tracked(logPhysicalRecord)),
	"110":    withCompletion(tracked(lockSet(lock.Physical, 0x02))),
	"111/0":  openSemaphore,
	"111/1":  examineSemaphore,
	"111/2":  waitOnSemaphoreNew,
	"111/3":  signalSemaphore,
	"111/4":  closeSemaphore,
	"112":    getCompletion,
}
