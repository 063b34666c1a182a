// NOVTTS calls NOVLIB's functions for transactions, erased files and volume limits.
// SUPERVISOR must be in SYS:PUBLIC, where T.DAT is transactional and has "0123456789".

#include "novlib.ch"

procedure Main()
   local nID := 0, hFile := fopen("T.DAT", 66), nAlice := UserID("ALICE")
   Say("level", TTSLevel())
   Say("available", TTSAvail())
   Say("begin", TTSBegin())
   Say("again", TTSBegin())
   Say("code", NWError())
   Put(hFile, 7, "grown past the end")
   Say("abort", TTSAbort())
   Say("undone", Whole(hFile))
   Say("abort of none", TTSAbort())
   TTSBegin()
   Put(hFile, 3, "")
   Say("cut", Whole(hFile))
   TTSAbort()
   Say("uncut", Whole(hFile))
   TTSBegin()
   Put(hFile, 1, "ABC")
   Say("end", TTSEnd(nID))
   Say("written", TTSStatus(nID))
   Say("kept", Whole(hFile))
   Say("program", TTSAppThr())
   TTSAppThr(3)
   Say("new program", TTSAppThr())
   TTSWSThr(2)
   Say("new station", TTSWSThr())
   Say("enabled", TTSEnable())
   TTSEnable(.f.)
   Say("after disabling", TTSEnable())
   TTSEnable(.t.)
   Say("after enabling", TTSEnable())
   Say("open", TTSCurrTrn())
   Say("peak", TTSPeakTrn())

   memowrit("GONE.TXT", replicate("x", 9000))
   ferase("GONE.TXT")
   Say("purgeable", VolBlkPur(0))
   Say("purge", Purge("SYS:PUBLIC"))
   Say("purgeable then", VolBlkPur(0))

   Say("no limit", UserVolRes(0, nAlice))
   Say("limit", SetUserVol(0, nAlice, 5))
   Say("new limit", UserVolRes(0, nAlice))
   Say("left", UserVolAvl(0, nAlice))

   TTSBegin() // this one is left open
   Put(hFile, 0, "never")
   Done()
return

static procedure Put(hFile, nAt, cText)
   fseek(hFile, nAt)
   fwrite(hFile, cText)
return

static function Whole(hFile)
   fseek(hFile, 0)
return freadstr(hFile, 100)
