// NOVWHO calls NOVLIB's functions that say who has a file, a record or a semaphore.
// SUPERVISOR must be logged in. Stations 1 and 2 hold what who_has_linux_test.go says.

#include "novlib.ch"

procedure Main()
   local cFile := "SYS:PUBLIC\STOCK.DBF", n
   for n := 1 to 3
      Say("user " + AsText(n), WhoHasFile(cFile, n))
   next
   Say("idle", WhoHasFile("SYS:PUBLIC\HELLO.TXT", 1))
   Say("files of 1", Listed({|n| WhoHasFile(1, n)}))
   Say("files of 2", Listed({|n| WhoHasFile(2, n)}))
   for n := 2 to 6
      Say("record " + AsText(n), LockConn(cFile, n))
   next
   Say("record 139", LockConn(cFile, 139))
   Say("seats", WhoHasSem("SEATS"))
   Say("first seat", WhoHasSem())
   Say("second seat", WhoHasSem())
   Say("semaphores of 1", ConSemRecs(1))
   Say("semaphores of 2", ConSemRecs(2))
   Say("first name", ConSemName(2))
   Say("second name", ConSemName())
   Say("third name", ConSemName())
   Say("task", ConTaskNum(2))
   Done()
return
