// BANK moves money between two indexed files, in NOVLIB's transactions.
//   BANK INIT   makes GIRO and SAVE, each with 20 accounts of 1,000 and an index by balance
//   BANK MOVE   moves until it is switched off, notes each move in MOVES, and aborts every seventh

procedure Main(cWhat)
   if cWhat == "INIT"
      Open("GIRO", .t.)
      Open("SAVE", .t.)
      dbCreate("MOVES", {{"AMT", "N", 8, 0}})
      dbCloseAll()
      Done()
   else
      Move()
   endif
return

static procedure Open(cName, lMake)
   local n
   if lMake
      dbCreate(cName, {{"ACCT", "N", 4, 0}, {"BAL", "N", 10, 0}})
      use (cName) new exclusive
      for n := 1 to 20
         append blank
         replace ACCT with n, BAL with 1000
      next
      index on str(FIELD->BAL + 1000000, 10) to (cName)
   else
      use (cName) new shared index (cName)
   endif
return

static procedure Move()
   local n := int(seconds() * 100), nMoves := 0, nAmount, nID := 0
   do while .t.
      if !used()
         Open("GIRO", .f.)
         Open("SAVE", .f.)
         use MOVES new shared
      endif
      n++
      nAmount := n % 97 - 48
      TTSBegin()
      GIRO->(Post(n % 20 + 1, -nAmount))
      SAVE->(Post(n % 19 + 1, nAmount))
      MOVES->(dbAppend())
      MOVES->AMT := nAmount
      dbCommitAll()
      dbUnlockAll()
      if n % 7 == 0
         dbCloseAll() // Clipper's buffers must not outlive what is undone
         TTSAbort()
      else
         TTSEnd(nID)
      endif
      if ++nMoves == 2
         Say("moving", .t.)
      endif
   enddo
return

static procedure Post(nAccount, nAmount)
   dbGoto(nAccount)
   do while !rlock()
   enddo
   replace BAL with FIELD->BAL + nAmount
   dbCommit()
return
